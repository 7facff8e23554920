//! Works out what a shell command would run, without running it.
//!
//! [`analyse`] parses the text one statement at a time, follows variables, `cd`, functions, loops
//! and pipes, looks inside wrappers such as `sudo` or `sh -c`, and reports each simple command.
//! PowerShell, cmd and one-liners in other languages are reported as the POSIX commands that do
//! the same, so a guard needs one set of rules.
//!
//! Words are plain strings. What only the running shell could know is a [`mark`] inside them.

mod command;
mod dialect;
pub mod mark;
mod options;
mod parse;
pub mod path;
pub mod policy;
mod script;
mod walk;

pub use command::{Command, Machine, Redirect};
pub use options::{Options, is_one_of};

use hookbox_sdk::Event;
use std::fmt;

/// How deeply compound commands, substitutions and wrappers may nest.
pub const MAX_DEPTH: usize = 64;
/// How many words and pieces of words one top-level statement may have.
pub const MAX_PIECES: usize = 50_000;

/// How many commands the text may come to, with its loops unrolled.
pub const MAX_COMMANDS: usize = 250_000;

/// Something that the shell would do.
pub enum Step<'a> {
    /// Run a program. A wrapper is reported first, and then what it wraps.
    Run(&'a Command<'a>),
    /// Run code that comes straight from this address.
    RunDownload(&'a str),
    /// Start processes without end.
    ForkBomb,
}

/// Why a command could not be followed to its end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Error {
    /// The text lacks the named thing.
    Expected(&'static str),
    Unexpected(char),
    TooDeep,
    TooLong,
    TooManyCommands,
    TooMuchWork,
    TooManyPaths,
}

impl Error {
    /// Whether the text is malformed, rather than past a limit.
    pub fn is_syntax(self) -> bool {
        matches!(self, Self::Expected(_) | Self::Unexpected(_))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Expected(what) => write!(f, "it has a syntax error (expected {what})"),
            Self::Unexpected(what) => write!(f, "it has a syntax error (unexpected `{what}`)"),
            Self::TooDeep => write!(f, "it nests more than {MAX_DEPTH} levels deep"),
            Self::TooLong => write!(f, "one statement has more than {MAX_PIECES} words"),
            Self::TooManyCommands => write!(f, "it runs more than {MAX_COMMANDS} commands"),
            Self::TooMuchWork => f.write_str("its loops and variables expand to too much text"),
            Self::TooManyPaths => write!(f, "it names more than {} paths", path::MAX_LOOKUPS),
        }
    }
}

type Result<T> = std::result::Result<T, Error>;

/// Reports each step of the event's shell command, if it has one.
///
/// # Errors
/// If the command is malformed or past a limit. The steps before that point have been reported.
pub fn analyse(event: &Event, visit: &mut dyn FnMut(Step)) -> Result<()> {
    let (Some(tool), Some(text)) = (&event.tool, event.command()) else {
        return Ok(());
    };
    let as_labelled = walk::start(event, text, tool.shell, visit);
    match dialect::apparent(text).filter(|shell| *shell != tool.shell) {
        // Either shell may be the one that runs it, so the steps of both readings count.
        Some(shell) if !as_labelled.is_err_and(|error| !error.is_syntax()) => {
            let as_it_looks = walk::start(event, text, shell, visit);
            as_labelled.or_else(|error| as_it_looks.map_err(|_| error))
        }
        _ => as_labelled,
    }
}
