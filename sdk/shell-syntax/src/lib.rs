//! Parses POSIX shell with the extensions of Bash and zsh, fish, PowerShell and cmd, all into one tree.
//!
//! `shell-analysis` walks that tree. Checking a hook's own command needs less, and reads an [`outline`].

#![deny(unsafe_code)]

pub mod outline;
mod parser;
mod qualifiers;
mod tree;

pub use parser::{Parser, is_name};
pub use qualifiers::Qualifiers;
pub use tree::*;

/// How deeply compound commands, substitutions and wrappers may nest.
pub const MAX_DEPTH: usize = 64;
/// How many words and pieces of words one top-level statement may have.
pub const MAX_PIECES: usize = 50_000;

/// The language that some text is written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shell {
    Posix,
    Fish,
    Powershell,
    Cmd,
}

impl Shell {
    /// Whether it is PowerShell or cmd.
    pub fn is_windows(self) -> bool {
        matches!(self, Self::Powershell | Self::Cmd)
    }
}

/// A mistake in the text, or a limit that it passes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Error {
    /// The text lacks the named thing.
    Expected(&'static str),
    Unexpected(char),
    TooDeep,
    TooLong,
}

pub type Result<T> = std::result::Result<T, Error>;

/// Syntax of Bash's that the tree does not keep apart from POSIX shell's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BashSyntax {
    /// `[[ a ]]`.
    DoubleBrackets,
    /// `(( a + 1 ))` as a command.
    DoubleParentheses,
    /// `&>`.
    RedirectionOfBoth,
    /// `declare` or `typeset`.
    Declare,
    /// `${name/a/b}`, `${name:1}` and the like.
    EditedParameter,
}
