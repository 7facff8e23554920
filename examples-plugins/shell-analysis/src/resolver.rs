//! Follows symlinks through the host, and limits how many paths a guard looks at.

use crate::limits::{Allowance, MAX_PATHS};
use crate::path::{MAX_LENGTH, has_drive, normalize};
use crate::{Error, Result};
use hookbox_sdk::{Event, Host};
use std::borrow::Cow;

/// A longer path takes longer to resolve and to match, so it counts once more for each such length.
const ORDINARY_LENGTH: usize = 256;

/// Resolves the paths of one event.
pub struct Resolver<'a> {
    host: &'a dyn Host,
    on_windows: bool,
    paths: Allowance,
}

impl<'a> Resolver<'a> {
    pub fn new(event: &Event, host: &'a dyn Host) -> Self {
        Self { host, on_windows: has_drive(&event.home), paths: Allowance::new(MAX_PATHS, Error::TooManyPaths) }
    }

    /// Counts a path against the limit, and says whether it may still be judged.
    pub fn admits(&self, path: &str) -> bool {
        self.paths.spend(1 + path.len() / ORDINARY_LENGTH).is_ok()
    }

    /// # Errors
    /// If a path was not admitted.
    pub fn check_limit(&self) -> Result<()> {
        self.paths.check()
    }

    /// Resolves an absolute path up to its first glob or mark, and normalizes the rest.
    pub fn resolve(&self, path: &str) -> String {
        let path = self.native(path);
        let end = match path.bytes().position(|byte| byte.is_ascii_control() || matches!(byte, b'*' | b'?')) {
            Some(vague) => path[..vague].rfind('/').unwrap_or(0),
            None => path.len(),
        };
        let (start, rest) = path.split_at(end);
        if start.is_empty() || end > MAX_LENGTH || has_drive(start) != self.on_windows {
            return normalize(&path);
        }
        normalize(&(self.host.resolve(&[start, "/"].concat()) + rest))
    }

    /// Turns Git Bash's `/c/Users` into `C:/Users`.
    fn native<'p>(&self, path: &'p str) -> Cow<'p, str> {
        match path.as_bytes() {
            [b'/', drive] | [b'/', drive, b'/', ..] if self.on_windows && drive.is_ascii_alphabetic() => {
                format!("{}:{}", drive.to_ascii_uppercase() as char, &path[2..]).into()
            }
            _ => path.into(),
        }
    }
}
