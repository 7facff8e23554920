//! The ways in which a call may lose work, and what is said of each. `wit/undo.wit` explains them.

use serde::{Deserialize, Serialize};

/// How many names a report lists.
pub(crate) const NAME_LIMIT: usize = 10;

/// One way in which a call may lose work. Its paths are absolute, and may hold globs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Loss {
    Delete(String),
    Overwrite(String),
    Revert(String),
    Unstage(String),
    Reset { path: String, commit: String },
    Untracked(String),
    Ignored(String),
    Branch { folder: String, name: String },
    Stash { folder: String, name: String },
    Worktree(String),
}

impl Loss {
    /// The path that it is about, or the folder of its repository.
    pub fn path(&self) -> &str {
        match self {
            Self::Delete(path) | Self::Overwrite(path) | Self::Worktree(path) => path,
            Self::Revert(path) | Self::Unstage(path) | Self::Reset { path, .. } => path,
            Self::Untracked(path) | Self::Ignored(path) => path,
            Self::Branch { folder, .. } | Self::Stash { folder, .. } => folder,
        }
    }
}

/// What a loss would cost. Where several apply, the last of them counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Stake {
    #[default]
    Nothing,
    Kept,
    Unknown,
    WholeTree,
    OtherRepository,
    TooMuch,
    Failed,
}

/// What is at stake, and what was kept.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub stake: Stake,
    pub checkpoint: Option<String>,
    /// The first things at stake. Those that are not kept come first.
    pub names: Vec<String>,
    pub count: usize,
    /// Whether they are all files that were made in this turn.
    pub is_scratch: bool,
    pub reason: Option<String>,
}

impl Report {
    /// Names the first of the things at stake, and counts them all.
    pub fn of(stake: Stake, mut names: Vec<String>) -> Self {
        let count = names.len();
        names.truncate(NAME_LIMIT);
        Self { stake, names, count, ..Self::default() }
    }

    /// Says why Hookbox cannot tell.
    pub fn unknown(reason: impl ToString) -> Self {
        Self { stake: Stake::Unknown, reason: Some(reason.to_string()), ..Self::default() }
    }
}
