//! One simple command, as a guard sees it.

use crate::{Options, mark, path};
use hookbox_sdk::Shell;

/// A program about to run, with its words expanded.
#[derive(Clone, Copy)]
pub struct Command<'a> {
    /// In lower case, without folder or `.exe`. Empty if there are only redirections.
    pub program: &'a str,
    pub args: &'a [String],
    pub redirects: &'a [Redirect],
    /// What a pipe or here-document feeds it.
    pub stdin: Option<&'a str>,
    pub cwd: &'a str,
    /// The folder that it runs in instead if an earlier `cd`, which nothing checks, has failed.
    pub cwd_if_cd_failed: Option<&'a str>,
    pub machine: &'a Machine,
    pub shell: Shell,
}

/// A file that the shell opens for a command.
pub struct Redirect {
    pub writes: bool,
    pub target: String,
}

/// Where a command runs.
#[derive(Debug, PartialEq, Eq)]
pub enum Machine {
    Local,
    /// Another computer, which starts in [`Machine::HOME`].
    Remote,
    /// A running container, which starts in [`Machine::WORKDIR`].
    Container,
    /// A new container. Only its mounts, as `(inside, outside)`, outlive it.
    Throwaway(Vec<(String, String)>),
}

impl Machine {
    /// Stands for the home folder of another machine.
    pub const HOME: &str = "/home/(remote user)";
    /// Stands for a container's working folder.
    pub const WORKDIR: &str = "/(container folder)";
}

impl<'a> Command<'a> {
    /// Splits the arguments. `valued` lists the options that take a value.
    pub fn options(&self, valued: &str) -> Options<'a> {
        Options::anywhere(self.args, valued)
    }

    /// The word as an absolute path with `/` between folders, unless its start is unknown.
    pub fn path(&self, word: &str) -> String {
        if self.shell == Shell::Posix && !path::has_drive(word) {
            path::join(self.cwd, word)
        } else {
            path::join(self.cwd, &word.replace('\\', "/"))
        }
    }

    /// The program and its first `count` arguments, fit to be quoted in a reason.
    pub fn show(&self, count: usize) -> String {
        let args = self.args.iter().take(count);
        let line = args.fold(self.program.to_owned(), |line, arg| line + " " + &mark::show(arg));
        mark::show(&line)
    }
}
