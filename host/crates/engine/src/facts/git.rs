//! The state of the repositories that one event touches.

use super::changes::Wanted;
use super::worker::{Job, Worker};
use hookbox_common::project::Head;
use hookbox_common::{Result, paths};
use hookbox_undo::AnyPath;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// One checkout of a repository.
#[derive(Debug, Clone, Serialize)]
pub struct Checkout {
    /// Its resolved top folder.
    pub root: String,
    /// It is absent if no branch is checked out.
    pub branch: Option<String>,
}

/// A repository at the project's root, as a test case describes it.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StatedGit {
    /// Without one, `HEAD` is detached.
    pub branch: Option<String>,
    /// Whether anything is uncommitted.
    pub dirty: bool,
    /// The uncommitted files, relative to the root. With any, it is dirty.
    pub changed: Vec<String>,
}

/// The project's files, as a test case describes them.
#[derive(Debug, Clone, Default)]
pub struct StatedFiles {
    /// Each file's text, by its path from the root.
    pub texts: BTreeMap<String, String>,
    /// Those that git has as they are. Only with this are `texts` all that the project holds.
    pub committed: Option<Vec<String>>,
}

/// Where the facts about repositories come from.
#[derive(Debug)]
pub(crate) enum Git {
    /// They are read from the disk, each at most once.
    OnDisk(Box<OnDisk>),
    /// The project has this root, this repository or none, and these files.
    Stated(PathBuf, Option<StatedGit>, StatedFiles),
}

#[derive(Debug)]
pub(crate) struct OnDisk {
    pub worker: Worker,
    /// A rehearsal reads the disk, and keeps no copies.
    pub is_rehearsal: bool,
    checkouts: Mutex<BTreeMap<PathBuf, Option<Checkout>>>,
    changes: Mutex<BTreeMap<(String, Wanted), Vec<String>>>,
}

impl Git {
    pub(crate) fn on_disk(worker: Worker, is_rehearsal: bool) -> Self {
        Self::OnDisk(Box::new(OnDisk { worker, is_rehearsal, checkouts: Mutex::default(), changes: Mutex::default() }))
    }

    /// The texts of a test case's files, by their paths from the root. A real event has none.
    pub(crate) fn stated_files(&self) -> Option<&BTreeMap<String, String>> {
        match self {
            Self::OnDisk(_) => None,
            Self::Stated(_, _, files) => Some(&files.texts),
        }
    }

    /// The checkout that holds the resolved `path`.
    pub(crate) fn checkout(&self, path: &Path) -> Result<Option<Checkout>> {
        match self {
            Self::OnDisk(disk) => disk.checkout(path),
            Self::Stated(root, Some(stated), _) if path.starts_with(root) => {
                Ok(Some(Checkout { root: paths::portable(root), branch: stated.branch.clone() }))
            }
            Self::Stated(..) => Ok(None),
        }
    }

    pub(crate) async fn is_dirty(&self, path: &Path) -> Result<bool> {
        if let Self::Stated(root, Some(StatedGit { dirty: true, .. }), _) = self {
            return Ok(path.starts_with(root));
        }
        Ok(!self.changes(path, Wanted::First).await?.is_empty())
    }

    /// The uncommitted files of the checkout that holds the resolved `path`.
    pub(crate) async fn changes(&self, path: &Path, wanted: Wanted) -> Result<Vec<PathBuf>> {
        let Some(Checkout { root, .. }) = self.checkout(path)? else {
            return Ok(Vec::new());
        };
        let names = match self {
            Self::OnDisk(disk) => disk.changes(&root, wanted).await?,
            Self::Stated(_, stated, _) => stated.iter().flat_map(|stated| stated.changed.clone()).collect(),
        };
        Ok(names.iter().map(|name| Path::new(&root).join(name)).collect())
    }
}

impl OnDisk {
    fn checkout(&self, path: &Path) -> Result<Option<Checkout>> {
        let mut known = self.checkouts.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(checkout) = known.get(path) {
            return Ok(checkout.clone());
        }
        let head = Head::around(path)?;
        let checkout = head.map(|head| Checkout { root: paths::portable(&head.root), branch: head.branch });
        Ok(known.entry(path.into()).or_insert(checkout).clone())
    }

    async fn changes(&self, root: &str, wanted: Wanted) -> Result<Vec<String>> {
        let key = (root.to_owned(), wanted);
        if let Some(known) = self.changes.lock().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return Ok(known.clone());
        }
        let names = self.worker.ask(Job::ListChanges { root: AnyPath(root.into()), wanted }).await?;
        Ok(self.changes.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert(names).clone())
    }
}
