//! Looks into the script files, package scripts and make targets that a command runs.

use crate::{Host, Word};
pub use shell_analysis::{Script, ScriptKind, Step};
use std::collections::BTreeMap;

impl dyn Host + '_ {
    /// The scripts that the event's shell text runs, in the order in which they start. One that another
    /// runs has an entry of its own. A script file that the text writes and then runs is among its
    /// [`commands`](Self::commands) instead.
    pub fn scripts(&self) -> Vec<Script> {
        self.facts().followed_scripts()
    }

    /// The files that are only added to, as by `>>`, among the redirections of the command at this index
    /// of [`commands`](Self::commands).
    pub fn appended(&self, index: usize) -> Vec<Word> {
        self.facts().appended_by(index)
    }

    /// Whether the analysis's [`Gap::Unread`](crate::Gap::Unread) is a mistake for which Bash and zsh both
    /// refuse the text. False for a limit, and for text that some shell may understand.
    pub fn has_syntax_error(&self) -> bool {
        self.facts().is_malformed()
    }
}

/// The scripts of a [`FakeHost`](crate::testing::FakeHost), which reads no disk.
#[derive(Debug, Default)]
pub struct Fake {
    /// The text of each script, `package.json` and makefile. A relative path starts at the project's root.
    pub files: BTreeMap<String, String>,
}
