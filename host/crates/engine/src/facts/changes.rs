//! Finds a checkout's uncommitted changes. It writes nothing, and runs no program that a config names.

use gix::status::plumbing::EntryError;
use gix::status::tree_index::TrackRenames;
use gix::status::{Item, Submodule, UntrackedFiles};
use hookbox_common::project::Head;
use hookbox_common::{Context, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::Path;

/// How many of the changes are needed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Wanted {
    /// Any one, which says whether there are some.
    First,
    /// Every changed file.
    All,
}

/// The changed and untracked files of the checkout at `root`, relative to it.
pub(super) fn list(root: &Path, wanted: Wanted) -> Result<Vec<String>> {
    let failed = format_args!("cannot tell what is uncommitted in {}", root.display());
    status(root, wanted).map_err(|fault| fault.to_string()).context(failed)
}

fn status(root: &Path, wanted: Wanted) -> std::result::Result<Vec<String>, Box<dyn std::error::Error>> {
    if Head::around(root)?.is_some_and(|head| head.uses_reftable) {
        return Err("it keeps its refs in a reftable; `git refs migrate --ref-format=files` changes that".into());
    }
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
    let status = repository
        .status(gix::utils::progress::Discard)?
        .untracked_files(untracked)
        .index_worktree_submodules(submodules)
        .index_worktree_rewrites(None)
        .tree_index_track_renames(TrackRenames::Disabled);

    let mut names = BTreeSet::new();
    for item in status.into_iter(None)? {
        let name = match item {
            Ok(Item::IndexWorktree(change)) if change.summary().is_none() => continue,
            Ok(change) => change.location().to_string(),
            // A file that cannot be compared may well have changed.
            Err(fault) => match fault.error().downcast_ref::<EntryError>().and_then(|file| file.relative_path.as_ref())
            {
                Some(name) => name.to_string(),
                None => return Err(fault.into()),
            },
        };
        names.insert(name);
        if wanted == Wanted::First {
            break;
        }
    }
    Ok(names.into_iter().collect())
}
