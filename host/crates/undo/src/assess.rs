//! Finds what one loss would cost.

use crate::checkout::Checkout;
use crate::scan::{Findings, Reach, Scanner};
use crate::workspace::OUTSIDE;
use crate::{GitResult, Loss, Stake, targets, tips};
use hookbox_common::paths;
use std::path::{Path, PathBuf};
use std::rc::Rc;

impl Scanner<'_> {
    /// `all` are the losses of the whole call: a branch is no safer for another that goes with it.
    pub(crate) fn assess(mut self, loss: &Loss, all: &[Loss]) -> Findings {
        if let Err(fault) = self.look_at(loss, all) {
            self.cannot_tell(Path::new(loss.path()), fault.to_string());
        }
        self.found
    }

    fn look_at(&mut self, loss: &Loss, all: &[Loss]) -> GitResult<()> {
        match loss {
            Loss::Delete(_) => self.look_at_files(loss, Reach::Everything),
            Loss::Overwrite(_) => self.look_at_files(loss, Reach::Contents),
            Loss::Revert(pattern) => self.look_as_git(pattern, Reach::Unstaged),
            Loss::Unstage(pattern) => self.look_as_git(pattern, Reach::Index),
            Loss::Untracked(pattern) => self.look_as_git(pattern, Reach::Untracked),
            Loss::Ignored(pattern) => self.look_as_git(pattern, Reach::Ignored),
            Loss::Reset { path, commit } => {
                let checkout = self.checkout_at(&targets::split(path).0)?;
                let repository = &checkout.repository;
                let tree = if commit == "HEAD" {
                    repository.head_tree_id_or_empty()?.detach()
                } else {
                    repository.rev_parse_single(commit.as_str())?.object()?.peel_to_tree()?.id
                };
                self.look_as_git(path, Reach::Differing(&*repository.index_from_tree(&tree)?))
            }
            Loss::Branch { folder, name } => {
                let doomed = all.iter().filter_map(|loss| match loss {
                    Loss::Branch { name, .. } => Some(name.as_str()),
                    _ => None,
                });
                let checkout = self.checkout_at(&paths::resolve(Path::new(folder)))?;
                self.found.items = tips::of_refs(&checkout, name, &doomed.collect::<Vec<_>>(), self.limits)?;
                Ok(())
            }
            Loss::Stash { folder, name } => {
                if name == "*" {
                    self.found.widen(Stake::WholeTree);
                }
                let checkout = self.checkout_at(&paths::resolve(Path::new(folder)))?;
                self.found.items = tips::of_stashes(&checkout, name, self.limits)?;
                Ok(())
            }
            Loss::Worktree(path) => {
                let root = paths::resolve(Path::new(path));
                if !root.join(".git").is_file() {
                    return Err("there is no linked worktree at that path".into());
                }
                self.found.widen(Stake::WholeTree);
                self.scan(&root, Reach::Worktree);
                self.add_detached_head(&root)
            }
        }
    }

    fn look_at_files(&mut self, loss: &Loss, reach: Reach) -> GitResult<()> {
        let (pattern, follows_link) = (loss.path(), targets::follows_link(loss));
        let (base, rest) = targets::split(pattern);
        if !rest.is_empty() && self.is_whole_tree(&base, &rest) {
            self.found.widen(Stake::WholeTree);
        }
        let mut starts: Vec<PathBuf> =
            targets::expand(pattern)?.iter().map(|path| targets::resolve(path, follows_link)).collect();
        starts.sort();
        starts.dedup_by(|later, earlier| later.starts_with(earlier));
        for start in starts {
            let Some(root) = self.workspace.root_of(&start) else {
                self.cannot_tell(&start, OUTSIDE.into());
                continue;
            };
            let in_history = start.ancestors().take_while(|folder| *folder != root).find(|part| part.ends_with(".git"));
            if in_history.is_some_and(|git| git != start || git.parent() == Some(root)) {
                self.cannot_tell(&start, "it is one of git's own files".into());
                continue;
            }
            if start == root {
                self.found.widen(Stake::WholeTree);
            }
            self.scan(&start, reach);
        }
        Ok(())
    }

    fn look_as_git(&mut self, pattern: &str, reach: Reach) -> GitResult<()> {
        let (start, rest) = targets::split(pattern);
        self.checkout_at(&start)?;
        if self.is_whole_tree(&start, &rest) {
            self.found.widen(Stake::WholeTree);
        }
        self.scan(&start, reach);
        if !rest.is_empty() {
            let is_match = |path: &Path| {
                let inside = paths::portable(path);
                inside == rest || targets::matches(&rest, inside.as_ref())
            };
            let is_named = |path: &Path| path.strip_prefix(&start).is_ok_and(|inside| inside.ancestors().any(is_match));
            self.found.items.retain(|item| is_named(&item.entry.path));
        }
        Ok(())
    }

    /// A removed worktree takes its reflog along, so the commits of a detached `HEAD` go with it.
    fn add_detached_head(&mut self, root: &Path) -> GitResult<()> {
        let checkout = self.checkout_at(root)?;
        if checkout.repository.head_name()?.is_none() {
            self.found.items.extend(tips::of_refs(&checkout, "HEAD", &["HEAD"], self.limits)?);
        }
        Ok(())
    }

    fn is_whole_tree(&self, base: &Path, rest: &str) -> bool {
        let is_top = self.workspace.is_root(base) || (!base.is_symlink() && base.join(".git").exists());
        is_top && targets::matches_all(rest)
    }

    fn checkout_at(&self, path: &Path) -> GitResult<Rc<Checkout>> {
        if !self.workspace.holds(path) {
            return Err(OUTSIDE.into());
        }
        Ok(self.checkouts.around(path).ok_or("there is no repository that Hookbox can read")?)
    }

    fn cannot_tell(&mut self, path: &Path, reason: String) {
        self.found.gaps.push((self.workspace.name_of(path), Stake::Unknown, reason));
    }
}
