//! Follows symlinks through the host, and limits how many paths a guard looks at.

use crate::limits::{Allowance, MAX_PATHS};
use crate::path::{MAX_LENGTH, anchor, has_drive, normalize};
use crate::{Error, Result};
use hookbox_sdk::{Event, Host};
use std::borrow::Cow;
use std::cell::OnceCell;

/// A longer path takes longer to resolve and to match, so it counts once more for each such length.
const ORDINARY_LENGTH: usize = 256;

/// Resolves the paths of one event.
pub struct Resolver<'a> {
    event: &'a Event,
    host: &'a dyn Host,
    project_roots: OnceCell<Vec<String>>,
    on_windows: bool,
    paths: Allowance,
}

impl<'a> Resolver<'a> {
    pub fn new(event: &'a Event, host: &'a dyn Host) -> Self {
        Self {
            event,
            host,
            project_roots: OnceCell::new(),
            on_windows: has_drive(&event.home),
            paths: Allowance::new(MAX_PATHS, Error::TooManyPaths),
        }
    }

    /// The project's root in each of its worktrees, this one first.
    pub fn project_roots(&self) -> &[String] {
        self.project_roots.get_or_init(|| self.host.project_roots())
    }

    /// A glob from the user's config as absolute ones. A relative glob gives one for each worktree.
    pub fn anchors(&self, glob: &str) -> Vec<String> {
        let Event { home, project_root, .. } = self.event;
        if glob.starts_with('/') || glob.starts_with("~/") || glob.starts_with("**") || has_drive(glob) {
            return vec![anchor(glob, home, project_root)];
        }
        self.project_roots().iter().map(|root| anchor(glob, home, root)).collect()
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
        // The working folder and a path from there may each be of the greatest length.
        if start.is_empty() || end > 2 * MAX_LENGTH + 1 || has_drive(start) != self.on_windows {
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
