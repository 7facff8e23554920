//! One simple command, as a hook sees it.

use crate::{Options, Word, mark, path, programs};
use serde::Serialize;

/// One program that would run.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Command {
    /// In lower case, without folder or `.exe`. Empty if there are only redirections.
    pub program: Word,
    /// The program's word as it is, such as `./bin/Deploy`.
    pub written: Word,
    pub args: Vec<Word>,
    pub cwd: Word,
    /// The folder that it runs in instead if an earlier `cd`, which nothing checks, has failed.
    pub cwd_if_cd_failed: Option<Word>,
    /// The variables that the text gives it: in front of it, through `env`, or by `export`.
    pub assignments: Vec<Assignment>,
    pub redirects: Vec<Redirect>,
    pub machine: Machine,
    /// Whether a backslash in its words separates folders.
    pub has_windows_paths: bool,
    pub paths: Vec<CommandPath>,
    /// The addresses that it fetches, each with a scheme.
    pub urls: Vec<Word>,
    /// Absent if the text does not spell the command out.
    pub place: Option<Place>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Assignment {
    pub name: String,
    pub value: Word,
}

/// A file that the shell opens for a command.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Redirect {
    pub writes: bool,
    pub target: Word,
}

/// Where a command runs.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Machine {
    #[default]
    Local,
    /// Another computer, which starts in [`Machine::HOME`].
    Remote,
    /// A running container, which starts in [`Machine::WORKDIR`].
    Container,
    /// A new container. Only what it changes in these folders outlives it.
    NewContainer(Vec<Mount>),
}

impl Machine {
    /// Stands for the home folder of another machine.
    pub const HOME: &str = "/home/(remote user)";
    /// Stands for a container's working folder.
    pub const WORKDIR: &str = "/(container folder)";
}

/// A folder that a new container shares with this machine.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Mount {
    pub inside: Word,
    pub outside: Word,
}

/// A file or folder that a command or one of its redirections names.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct CommandPath {
    pub access: Access,
    pub written: Word,
    /// Absolute. On this machine, symlinks are followed up to the first glob or unknown piece.
    pub resolved: Word,
    /// Whether it may be no path at all, like a plain name given to a program that is not known.
    pub is_guess: bool,
}

/// What a tool call or a command does to a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    Read,
    Write,
    Delete,
}

impl Access {
    /// The Rust kit's bindings use this type for the interface's `access`, and read it through this.
    #[doc(hidden)]
    pub fn _lift(case: u8) -> Self {
        [Self::Read, Self::Write, Self::Delete][usize::from(case)]
    }
}

/// Where a command stands in the shell text, in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Place {
    /// The start of the program's word.
    pub start: usize,
    pub program_end: usize,
    /// The end of the last argument.
    pub end: usize,
}

impl Command {
    /// Splits the arguments. `valued` lists the options that take a value, as in `"-o --output"`.
    pub fn options(&self, valued: &str) -> Options<'_> {
        Options::anywhere(&self.args, valued)
    }

    /// Splits the arguments by what is known of the program's options.
    pub fn known_options(&self) -> Options<'_> {
        programs::options(self.program.marked(), &self.args).0
    }

    /// For `git`, its own options, and the words from its action on.
    pub fn git_options(&self) -> (Options<'_>, &[Word]) {
        Options::leading(&self.args, programs::GIT)
    }

    /// Marked text as an absolute path with `/` between folders, unless its start is unknown.
    pub fn path(&self, word: &str) -> String {
        self.path_from(self.cwd.marked(), word)
    }

    /// Like [`Self::path`], from another working folder.
    pub fn path_from(&self, cwd: &str, word: &str) -> String {
        if self.has_windows_paths || path::has_drive(word) {
            path::join(cwd, &word.replace('\\', "/"))
        } else {
            path::join(cwd, word)
        }
    }

    /// The program and its first `count` arguments, fit to be quoted in a reason.
    pub fn show(&self, count: usize) -> String {
        let mut line = self.program.to_string();
        for arg in self.args.iter().take(count) {
            line = format!("{line} {arg}");
        }
        mark::show(&line)
    }

    /// Whether no word of it could say anything.
    pub fn is_understood(&self) -> bool {
        let values = self.assignments.iter().map(|assignment| &assignment.value);
        let targets = self.redirects.iter().map(|redirect| &redirect.target);
        let mut words = [&self.written, &self.cwd].into_iter().chain(&self.args).chain(values).chain(targets);
        !words.any(Word::is_unknown) && !self.urls.iter().any(Word::is_unknown)
    }
}
