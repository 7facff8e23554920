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
mod error;
mod kept_shell;
mod limits;
pub mod mark;
mod options;
pub mod path;
pub mod policy;
mod resolver;
mod script;
mod walk;

pub use command::{Command, Machine, Redirect};
pub use error::Error;
pub use kept_shell::Session;
pub use options::{Options, is_one_of};
pub use resolver::Resolver;

use error::Result;
use hookbox_sdk::Event;
use limits::Budget;
use std::rc::Rc;

/// Something that the shell would do.
pub enum Step<'a> {
    /// Run a program. A wrapper is reported first, and then what it wraps.
    Run(&'a Command<'a>),
    /// Run code that comes straight from this address.
    RunDownload(&'a str),
    /// Start processes without end.
    ForkBomb,
}

/// Whether the event's command comes from a tool that is not known to be a shell. It may then be
/// SQL, code or prose, so text that is not valid shell is no finding.
pub fn is_guess(event: &Event) -> bool {
    event.tool.as_ref().is_some_and(|tool| tool.name != "run_shell_command")
}

/// Reports each step of the event's shell command, if it has one. It starts in the event's folder;
/// a [`Session`] also knows where earlier commands have left the shell.
///
/// # Errors
/// If the command is malformed or past a limit. The steps before that point have been reported.
pub fn analyse(event: &Event, visit: &mut dyn FnMut(Step)) -> Result<()> {
    analyse_from(event, &event.cwd, visit).0
}

/// Like [`analyse`], from `cwd`. Also gives the folder in which the shell ends.
fn analyse_from(event: &Event, cwd: &str, visit: &mut dyn FnMut(Step)) -> (Result<()>, Rc<str>) {
    let (Some(tool), Some(text)) = (&event.tool, event.command()) else {
        return (Ok(()), cwd.into());
    };
    let budget = Budget::new(text);
    let as_labelled = walk::start(event, text, cwd, tool.shell, &budget, visit);
    match dialect::apparent(text).filter(|shell| *shell != tool.shell) {
        // Either shell may be the one that runs it, so the steps of both readings count.
        Some(shell) if !as_labelled.0.is_err_and(|error| !error.is_syntax()) => {
            match walk::start(event, text, cwd, shell, &budget, visit) {
                (Err(error), _) if error.is_syntax() => as_labelled,
                as_it_looks => as_it_looks,
            }
        }
        _ => as_labelled,
    }
}
