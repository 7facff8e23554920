//! What is at stake in a project that a test case describes. Only a case that says what is committed tells that.

use super::{Loss, Report, Stake};
use crate::facts::{StatedFiles, StatedGit};
use hookbox_common::paths;
use std::path::Path;

pub(super) fn exists(stated: &StatedFiles, root: &Path, path: &Path) -> Option<bool> {
    stated.committed.as_ref()?;
    let inside = path.strip_prefix(root).ok()?;
    Some(stated.texts.keys().any(|name| Path::new(name).starts_with(inside)))
}

pub(super) fn is_committed(stated: &StatedFiles, root: &Path, path: &Path) -> bool {
    stated.committed.iter().flatten().any(|name| root.join(name) == path)
}

pub(super) fn report(stated: &StatedFiles, git: Option<&StatedGit>, root: &Path, loss: &Loss) -> Report {
    let Some(committed) = &stated.committed else {
        return Report::unknown("the case does not say what is `committed`");
    };
    let path = paths::normalise(Path::new(loss.path()));
    let Ok(inside) = path.strip_prefix(root) else {
        return Report::unknown("it is outside the project");
    };
    let (reaches_changed, reaches_untracked) = match loss {
        _ if inside.to_string_lossy().contains(['*', '?', '[']) => return Report::unknown("a case expands no globs"),
        Loss::Delete(_) | Loss::Overwrite(_) => (true, true),
        Loss::Revert(_) | Loss::Reset { .. } => (true, false),
        Loss::Untracked(_) => (false, true),
        Loss::Unstage(_) | Loss::Ignored(_) => (false, false),
        Loss::Branch { .. } | Loss::Stash { .. } | Loss::Worktree(_) => {
            return Report::unknown("a case describes only files");
        }
    };
    let is_reached = |name: &&String| {
        let is_changed = git.is_some_and(|git| git.changed.contains(name));
        let is_of_the_kind = if is_changed { reaches_changed } else { reaches_untracked };
        is_of_the_kind && !committed.contains(name) && Path::new(name).starts_with(inside)
    };
    let names: Vec<String> = stated.texts.keys().filter(is_reached).cloned().collect();
    let stake = if inside == "" { Stake::WholeTree } else { Stake::Kept };
    Report::of(if names.is_empty() { Stake::Nothing } else { stake }, names)
}
