//! Finds a checkout's uncommitted changes. It writes nothing, and runs no program that a config names.

use gix::status::{Item, Submodule, UntrackedFiles, tree_index::TrackRenames};
use hookbox_common::project::Head;
use hookbox_common::{Context, Result};
use std::collections::BTreeSet;
use std::path::Path;

/// How many of the changes are needed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wanted {
    /// Any one, which says whether there are some.
    First,
    /// Every changed file.
    All,
}

/// [`list`], or something that has another process call it. A program that never names `list` does
/// not carry the git library.
pub type Lister = fn(&Path, Wanted) -> Result<Vec<String>>;

/// The changed and untracked files of the checkout at `root`, relative to it.
pub fn list(root: &Path, wanted: Wanted) -> Result<Vec<String>> {
    let failed = || format!("cannot tell what is uncommitted in {}", root.display());
    status(root, wanted).map_err(|fault| fault.to_string()).context(failed())
}

fn status(root: &Path, wanted: Wanted) -> std::result::Result<Vec<String>, Box<dyn std::error::Error>> {
    let mut repository = gix::open(root)?;
    // A filter is a program. Without them, a filtered file counts as changed once it has been touched.
    let mut config = repository.config_snapshot_mut();
    let filters: Vec<_> = config.sections_by_name("filter").into_iter().flatten().map(|section| section.id()).collect();
    for filter in filters {
        config.remove_section_by_id(filter);
    }
    config.commit()?;

    let untracked = if wanted == Wanted::All { UntrackedFiles::Files } else { UntrackedFiles::Collapsed };
    // A submodule has a config of its own, so only the commit that it is at is compared.
    let submodules = Submodule::Given { ignore: gix::submodule::config::Ignore::Dirty, check_dirty: false };
    let mut status = repository
        .status(gix::utils::progress::Discard)?
        .untracked_files(untracked)
        .index_worktree_submodules(submodules)
        .index_worktree_rewrites(None)
        .tree_index_track_renames(TrackRenames::Disabled);
    if let Some(head) = Head::around(root)?.filter(Head::uses_reftable) {
        status = status.head_tree(match head.commit_in_reftable()? {
            Some(commit) => repository.find_commit(commit.parse::<gix::ObjectId>()?)?.tree_id()?.detach(),
            None => gix::ObjectId::empty_tree(repository.object_hash()),
        });
    }

    let mut names = BTreeSet::new();
    for item in status.into_iter(None)? {
        let item = item?;
        if matches!(&item, Item::IndexWorktree(change) if change.summary().is_none()) {
            continue;
        }
        names.insert(item.location().to_string());
        if wanted == Wanted::First {
            break;
        }
    }
    Ok(names.into_iter().collect())
}
