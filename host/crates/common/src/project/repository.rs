//! Finds a git repository and its worktrees by reading `.git`. Git itself is never run, since a
//! repository's config can make it run anything.

use crate::{files, paths};
use std::path::{Path, PathBuf};

/// Each of the files that are read here holds one path.
pub(super) const SIZE_LIMIT: usize = 8 << 10;

/// A folder in which a repository's files are checked out.
pub(super) struct Checkout {
    pub root: PathBuf,
    /// The git folder that all of the repository's worktrees share.
    git_folder: PathBuf,
}

impl Checkout {
    /// The checkout that holds the resolved `folder`. A submodule belongs to the checkout around it.
    /// A repository of dotfiles in `home` does not make one project of all that is there.
    pub(super) fn around(folder: &Path, home: &Path) -> Option<Self> {
        let mut outermost = None;
        for root in folder.ancestors().take_while(|root| *root != home && root.parent().is_some()) {
            let marker = root.join(".git");
            let Ok(metadata) = marker.metadata() else {
                continue;
            };
            let git_folder = if metadata.is_dir() { Some(marker.clone()) } else { shared_git_folder(root) };
            if let Some(git_folder) = git_folder {
                return Some(Self { root: root.into(), git_folder });
            }
            outermost = Some(Self { root: root.into(), git_folder: marker });
        }
        outermost
    }

    /// The repository's main checkout, if this is a linked worktree and the repository is not bare.
    pub(super) fn main(&self) -> Option<&Path> {
        let main = self.git_folder.parent()?;
        (self.git_folder.ends_with(".git") && main != self.root).then_some(main)
    }

    /// The folder that stands for the repository, whichever checkout this is.
    pub(super) fn repository(&self) -> &Path {
        match self.git_folder.parent() {
            Some(main) if self.git_folder.ends_with(".git") => main,
            _ => &self.git_folder,
        }
    }

    /// The roots of the repository's other checkouts.
    pub(super) fn others(&self) -> Vec<PathBuf> {
        let mut roots = Vec::from_iter(self.main().map(PathBuf::from));
        for record in self.git_folder.join("worktrees").read_dir().into_iter().flatten().flatten() {
            if let Some(root) = recorded_root(&record.path())
                && root != self.root
                && shared_git_folder(&root).is_some_and(|shared| shared == paths::resolve(&self.git_folder))
            {
                roots.push(root);
            }
        }
        roots
    }
}

/// The git folder of which `root` is a linked worktree. Anyone can write a `.git` file, so the
/// repository's record of the worktree must lead back to it.
pub fn shared_git_folder(root: &Path) -> Option<PathBuf> {
    let record = path_in(&root.join(".git"), "gitdir:")?;
    let records = record.parent()?;
    if !records.ends_with("worktrees") || recorded_root(&record)? != root {
        return None;
    }
    records.parent().map(PathBuf::from)
}

/// Where a repository's record says that its worktree is.
fn recorded_root(record: &Path) -> Option<PathBuf> {
    path_in(&record.join("gitdir"), "")?.parent().map(PathBuf::from)
}

/// The resolved path that follows `prefix` in a file. A relative one starts at the file's folder.
pub(super) fn path_in(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = String::from_utf8(files::read(file, SIZE_LIMIT).ok()?).ok()?;
    Some(paths::resolve(&file.parent()?.join(text.strip_prefix(prefix)?.trim())))
}
