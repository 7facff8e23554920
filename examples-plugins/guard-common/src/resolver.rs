//! Follows symlinks through the host, and limits how many paths a guard looks at.

use hookbox_sdk::shell::path::{self, anchor, has_drive};
use hookbox_sdk::shell::{Error, PathLimit};
use hookbox_sdk::{Event, Host};
use std::cell::OnceCell;

/// Resolves the paths of one event.
pub struct Resolver<'a> {
    event: &'a Event,
    host: &'a dyn Host,
    project_roots: OnceCell<Vec<String>>,
    paths: PathLimit,
}

impl<'a> Resolver<'a> {
    pub fn new(event: &'a Event, host: &'a dyn Host) -> Self {
        Self { event, host, project_roots: OnceCell::new(), paths: PathLimit::default() }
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
        self.paths.admits(path)
    }

    /// # Errors
    /// If a path was not admitted.
    pub fn check_limit(&self) -> Result<(), Error> {
        self.paths.check()
    }

    /// Resolves an absolute path up to its first glob or mark, and normalizes the rest.
    pub fn resolve(&self, path: &str) -> String {
        path::resolve(path, has_drive(&self.event.home), |known| self.host.resolve(known))
    }
}
