//! The limits on a command. They are far beyond what anyone types, and low enough that reaching
//! one takes only a moment.

use crate::{Error, Result};
use std::cell::Cell;

pub use shell_syntax::{MAX_DEPTH, MAX_PIECES};

/// How many commands the text may come to, with its loops unrolled.
pub const MAX_COMMANDS: usize = 20_000;
/// How many times, in all, a word may be read, expanded or given to a program.
pub const MAX_WORDS: usize = 300_000;
/// How many tokens of code in other languages may be read, second looks included.
pub const MAX_TOKENS: usize = 1_000_000;
/// How many variables, or functions, may be defined.
pub const MAX_NAMES: usize = 10_000;
/// How many different paths are looked at.
pub const MAX_PATHS: usize = 2_000;
/// How many mounts a container may have. Each path in it is compared with all of them.
pub const MAX_MOUNTS: usize = 100;

/// How many script files, package scripts and make targets are followed.
pub const MAX_SCRIPTS: usize = 200;
/// How many of them may run inside each other.
pub const MAX_SCRIPT_DEPTH: usize = 8;
/// How large a script, a `package.json` or a makefile may be.
pub const MAX_SCRIPT_BYTES: usize = 256 << 10;
/// How many commands they may come to in all.
pub const MAX_STEPS: usize = 2_000;

/// The bytes that expansion may produce: this many, and a few for each byte of the command.
const BASE_BYTES: usize = 1 << 20;
const BYTES_PER_BYTE: usize = 6;

/// What is left of one limit.
pub(crate) struct Allowance {
    left: Cell<Option<usize>>,
    error: Error,
}

impl Allowance {
    pub fn new(amount: usize, error: Error) -> Self {
        Self { left: Cell::new(Some(amount)), error }
    }

    /// Once this has failed, it always does.
    #[inline]
    pub fn spend(&self, amount: usize) -> Result<()> {
        self.left.set(self.left.get().and_then(|left| left.checked_sub(amount)));
        self.check()
    }

    #[inline]
    pub fn check(&self) -> Result<()> {
        self.left.get().map(drop).ok_or(self.error)
    }
}

/// Limits how many different paths are resolved and judged.
pub struct PathLimit(Allowance);

impl Default for PathLimit {
    fn default() -> Self {
        Self(Allowance::new(MAX_PATHS, Error::TooManyPaths))
    }
}

impl PathLimit {
    /// A longer path takes longer to resolve and to match, so it counts once more for each such length.
    const ORDINARY_LENGTH: usize = 256;

    /// Counts a path against the limit, and says whether it may still be looked at.
    pub fn admits(&self, path: &str) -> bool {
        self.0.spend(1 + path.len() / Self::ORDINARY_LENGTH).is_ok()
    }

    /// # Errors
    /// If a path was not admitted.
    pub fn check(&self) -> Result<()> {
        self.0.check()
    }
}

/// What is left for one command.
pub(crate) struct Budget {
    pub commands: Allowance,
    pub words: Allowance,
    pub tokens: Allowance,
    pub bytes: Allowance,
}

impl Budget {
    pub fn new(command: &str) -> Self {
        let bytes = BASE_BYTES.saturating_add(command.len().saturating_mul(BYTES_PER_BYTE));
        Self {
            commands: Allowance::new(MAX_COMMANDS, Error::TooManyCommands),
            words: Allowance::new(MAX_WORDS, Error::TooManyWords),
            tokens: Allowance::new(MAX_TOKENS, Error::TooMuchCode),
            bytes: Allowance::new(bytes, Error::TooMuchText),
        }
    }
}
