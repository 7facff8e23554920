//! The folders in which work is kept, and the answers that need no look at git.

use crate::targets::{self, has_glob};
use crate::{AnyPath, Loss, Report, build_folders};
use hookbox_common::{paths, project};
use serde::{Deserialize, Serialize};
use std::path::Path;

pub(crate) const OUTSIDE: &str = "it is outside the project";

/// A project's resolved root, and then those of its repository's other worktrees.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Workspace(Vec<AnyPath>);

impl Workspace {
    /// An agent that was started in the home folder, or above it, has no project.
    pub fn new(root: &Path, home: &Path) -> Option<Self> {
        if home.starts_with(root) {
            return None;
        }
        Some(Self(project::in_every_checkout(root, home).into_iter().map(AnyPath).collect()))
    }

    pub fn root(&self) -> &Path {
        self.0.first().map_or(Path::new(""), |root| root)
    }

    /// The innermost root that holds the resolved `path`.
    pub(crate) fn root_of(&self, path: &Path) -> Option<&Path> {
        let holders = self.0.iter().map(|root| &**root).filter(|root| path.starts_with(root));
        holders.max_by_key(|root| root.as_os_str().len())
    }

    /// Whether the resolved `path` lies in the project or one of its worktrees.
    pub fn holds(&self, path: &Path) -> bool {
        self.root_of(path).is_some()
    }

    pub(crate) fn is_root(&self, path: &Path) -> bool {
        self.root_of(path) == Some(path)
    }

    /// What people call a path: from the project's root, unless it is in another worktree.
    pub fn name_of(&self, path: &Path) -> String {
        match path.strip_prefix(self.root()) {
            Ok(inside) if inside != "" => paths::portable(inside),
            _ => paths::portable(path),
        }
    }

    /// The report on a loss, if a glance at the disk gives it.
    pub fn glance(&self, loss: &Loss) -> Option<Report> {
        let path = match loss {
            Loss::Delete(path) | Loss::Overwrite(path) if !has_glob(path) => path,
            _ if self.holds(&targets::split(loss.path()).0) => return None,
            _ => return Some(Report::unknown(OUTSIDE)),
        };
        let target = targets::resolve(Path::new(path), targets::follows_link(loss));
        let Some(inside) = self.root_of(&target).and_then(|root| target.strip_prefix(root).ok()) else {
            return Some(Report::unknown(OUTSIDE));
        };
        let found = target.symlink_metadata();
        let is_missing = found.as_ref().is_err_and(targets::means_missing);
        let folder = if found.is_ok_and(|found| found.is_dir()) { inside } else { inside.parent().unwrap_or(inside) };
        (is_missing || folder.iter().any(build_folders::is_always_generated)).then(Report::default)
    }
}
