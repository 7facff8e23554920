//! A project on the branch `main`, with a folder `src` and a symlink `link` to `/data`.
#![allow(dead_code, reason = "each test file uses a part")]

use shell_analysis::{Analysis, Command, Disk, Followed, Script, Shell, Source, follow, follow_scripts, path};
use std::io;

const ROOT: &str = "/home/user/project";

/// It holds these files, whose paths start at its root.
struct Project<'a>(&'a [(&'a str, &'a str)]);

impl Disk for Project<'_> {
    fn resolve(&self, path: &str) -> String {
        path::normalize(&path.replace("/home/user/project/link/", "/data/"))
    }

    fn is_folder(&self, path: &str) -> bool {
        matches!(path, "/home/user/project/src" | "/var")
    }

    fn branch(&self, _folder: &str) -> Option<String> {
        Some("main".into())
    }

    fn read(&self, file: &str, limit: usize) -> io::Result<Vec<u8>> {
        match self.0.iter().find(|(name, _)| path::join(ROOT, name) == file) {
            Some((_, text)) if text.len() > limit => Err(io::ErrorKind::FileTooLarge.into()),
            Some((_, text)) => Ok(text.as_bytes().to_vec()),
            None => Err(io::ErrorKind::NotFound.into()),
        }
    }
}

fn source(shell: Shell, text: &str) -> Source<'_> {
    Source::of_tool("run_shell_command", text, shell, "/home/user", ROOT)
}

pub fn follow_in(shell: Shell, text: &str) -> Followed {
    follow(&source(shell, text), &[ROOT], &Project(&[]))
}

pub fn analyse_in(shell: Shell, text: &str) -> Analysis {
    follow_in(shell, text).analysis
}

/// The scripts that the text runs, found as the host finds them.
pub fn scripts_of(text: &str, files: &[(&str, &str)]) -> Vec<Script> {
    let source = source(Shell::Posix, text);
    if !follow(&source, &[ROOT], &Project(files)).may_run_scripts {
        return Vec::new();
    }
    follow_scripts(&source, &[ROOT], &Project(files))
}

/// The program and its arguments, with `~` for the home folder.
pub fn line(command: &Command) -> String {
    let words = command.args.iter().fold(command.program.to_string(), |line, arg| format!("{line} {arg}"));
    words.replace("/home/user", "~")
}
