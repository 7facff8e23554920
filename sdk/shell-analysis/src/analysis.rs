//! All that some shell text would run.

use crate::Command;
use serde::Serialize;

/// The commands that some shell text would run, and how well they are known.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Analysis {
    /// In running order, with every branch taken and loops unrolled. A wrapper comes before what it wraps.
    pub commands: Vec<Command>,
    pub gaps: Vec<Gap>,
    /// Whether there is no gap, and no word of any command has an unknown or downloaded piece.
    pub understood: bool,
    /// Whether the text is only programs with literal words, joined by `|`, `&&`, `||` and `;`.
    /// Otherwise a word may be an estimate: `$(date)` counts as a number.
    pub exact: bool,
}

/// The analysis of no text at all.
impl Default for Analysis {
    fn default() -> Self {
        Self { commands: Vec::new(), gaps: Vec::new(), understood: true, exact: true }
    }
}

/// Something that would run, and is not among the commands.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Gap {
    /// The rest of the text is malformed or past a limit. This says why, to follow "because".
    Unread(String),
    /// There are more paths than the limit, so the later commands lack theirs. This says so.
    UnlistedPaths(String),
    /// Code that is known only at run time, given to an interpreter other than a shell.
    UnknownCode,
    /// Code that comes straight from a download, at this address if there is no doubt about it.
    DownloadedCode(Option<String>),
    /// Processes that start each other without end.
    ForkBomb,
}

impl Gap {
    /// Whether any command at all could be behind it.
    pub fn hides_commands(&self) -> bool {
        matches!(self, Self::Unread(_) | Self::UnknownCode | Self::DownloadedCode(_))
    }

    /// What it is, to follow "because".
    pub fn cause(&self) -> &str {
        match self {
            Self::Unread(cause) | Self::UnlistedPaths(cause) => cause,
            Self::UnknownCode => "it runs code that is known only at run time",
            Self::DownloadedCode(_) => "it runs code that it downloads",
            Self::ForkBomb => "it starts processes without end",
        }
    }
}
