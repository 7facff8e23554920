//! Works out what a shell command would run, without running it.
//!
//! [`follow`] parses the text one statement at a time, follows variables, `cd`, functions, loops
//! and pipes, looks inside wrappers such as `sudo` or `sh -c`, and lists each simple command.
//! PowerShell, cmd and one-liners in other languages are listed as the POSIX commands that do
//! the same, so a policy needs one set of rules. A [`Pattern`] picks commands out of that list.
//! [`follow_scripts`] goes on into the script files, package scripts and make targets that they run.
//!
//! The host runs this once for an event. The types mirror the interface `commands` in
//! `wit/hook.wit`, which documents each field in full.

#![deny(unsafe_code)]

mod analysis;
mod command;
mod dialect;
mod error;
mod follow;
pub mod limits;
mod makefile;
pub mod mark;
mod options;
pub mod path;
mod pattern;
mod programs;
mod record;
mod script;
mod script_log;
mod scripts;
mod urls;
mod uses;
mod walk;
mod word;

pub use analysis::{Analysis, Gap};
pub use command::{Access, Assignment, Command, CommandPath, Machine, Mount, Place, Redirect};
pub use error::Error;
pub use follow::{follow, follow_scripts};
pub use options::{Marked, Options, is_one_of};
pub use pattern::{Found, Match, Pattern};
pub use record::{Disk, Followed, Source};
pub use scripts::{Script, ScriptKind, Step};
pub use shell_syntax::Shell;
pub use urls::host_of;
pub use word::{Piece, Word};

use error::Result;
