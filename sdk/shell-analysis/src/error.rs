//! Why a command could not be followed to its end.

use crate::limits::{
    MAX_COMMANDS, MAX_DEPTH, MAX_MOUNTS, MAX_NAMES, MAX_PATHS, MAX_PIECES, MAX_SCRIPT_BYTES, MAX_SCRIPT_DEPTH,
    MAX_SCRIPTS,
};
use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

/// A fault in the text, or a limit that it passes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Error {
    /// The text lacks the named thing.
    Expected(&'static str),
    Unexpected(char),
    TooDeep,
    TooLong,
    TooManyCommands,
    TooManyWords,
    TooManyNames,
    TooManyPaths,
    TooManyMounts,
    TooMuchCode,
    TooMuchText,
    TooManyScripts,
    TooManySteps,
    ScriptsTooDeep,
    ScriptTooLarge,
    UnknownPackages,
}

impl Error {
    /// Whether the text is malformed, rather than past a limit.
    pub fn is_syntax(self) -> bool {
        matches!(self, Self::Expected(_) | Self::Unexpected(_))
    }
}

impl From<shell_syntax::Error> for Error {
    fn from(error: shell_syntax::Error) -> Self {
        match error {
            shell_syntax::Error::Expected(what) => Self::Expected(what),
            shell_syntax::Error::Unexpected(what) => Self::Unexpected(what),
            shell_syntax::Error::TooDeep => Self::TooDeep,
            shell_syntax::Error::TooLong => Self::TooLong,
        }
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
            Self::TooManyWords => f.write_str("it comes to too many words"),
            Self::TooManyNames => write!(f, "it sets more than {MAX_NAMES} variables or functions"),
            Self::TooManyPaths => write!(f, "it names more than {MAX_PATHS} paths, or many long ones"),
            Self::TooManyMounts => write!(f, "it gives a container more than {MAX_MOUNTS} mounts"),
            Self::TooMuchCode => f.write_str("it holds too much code for another interpreter"),
            Self::TooMuchText => f.write_str("its loops and variables expand to too much text"),
            Self::TooManyScripts => write!(f, "it runs more than {MAX_SCRIPTS} scripts"),
            Self::TooManySteps => f.write_str("its scripts run too many commands"),
            Self::ScriptsTooDeep => write!(f, "its scripts run each other more than {MAX_SCRIPT_DEPTH} levels deep"),
            Self::UnknownPackages => f.write_str("it is not known in which packages it runs"),
            Self::ScriptTooLarge => write!(f, "the file is larger than {} KiB", MAX_SCRIPT_BYTES >> 10),
        }
    }
}
