//! What a call's earlier git commands do to the index, the branches and the stashes.

use super::Risk;
use super::effects::Reach;
use crate::git::{Checkout, Git};
use hookbox_sdk::Host;
use hookbox_sdk::shell::{is_one_of, mark, path};
use hookbox_sdk::undo::{GitName, Loss, ResetTo};
use std::collections::{BTreeMap, BTreeSet};

/// These only look, or work on what is committed and refuse to lose anything else.
const HARMLESS: &str = "status diff log show fetch pull push remote rev-parse rev-list ls-files ls-tree ls-remote grep \
    blame describe merge-base show-ref for-each-ref symbolic-ref cat-file shortlog cherry config tag clean worktree \
    check-ignore diff-tree name-rev range-diff count-objects reflog gc prune";
/// How many stashes beyond the named one are kept, when earlier steps have changed their numbers.
const MAX_SHIFT: u32 = 20;

#[derive(Default)]
pub(super) struct History {
    has_staged: bool,
    has_unstaged: bool,
    /// The branch that an earlier step has switched to, by the root of its checkout.
    branches: BTreeMap<String, String>,
    /// The branches that have got a new commit or another branch's tip. An empty name stands for any.
    advanced: BTreeSet<String>,
    has_new_stash: bool,
    has_restored_stash: bool,
    dropped_stashes: u32,
    /// The folder in which all changes have been stashed, and whether the untracked files went too.
    stashed: Option<(String, bool)>,
}

impl History {
    /// Takes in a command, and says how much else it may have changed.
    pub(super) fn read(&mut self, git: &Git, host: &dyn Host) -> Reach {
        let current = || host.git(&git.folder_from(git.command.cwd.marked())?);
        let options = git.options("-m --message");
        match git.action {
            "add" if options.has("-f --force") => return Reach::Anything,
            "add" => self.has_staged = true,
            "commit" => self
                .advance(current().and_then(|checkout| self.branches.get(&checkout.root).cloned().or(checkout.branch))),
            "merge" | "rebase" | "cherry-pick" | "revert" if options.has("-x --exec") => return Reach::Anything,
            "merge" | "rebase" | "cherry-pick" | "revert" => {}
            "checkout" | "switch" => {
                let checkout = Checkout::of(git);
                if checkout.paths.is_empty() {
                    let Some(current) = current() else {
                        return Reach::Anything;
                    };
                    self.branches.insert(current.root, checkout.new_branch.or(checkout.commit).unwrap_or("-").into());
                }
            }
            "branch" if options.has("-m -M -c -C --mov* --cop*") => self.advance(None),
            "reset" if options.has("--hard") => {}
            // Moving the branch alone turns what was committed into uncommitted work.
            "reset" if options.operands.first().is_some_and(|first| is_commit(first)) => return Reach::Anything,
            "reset" | "rm" | "restore" => {
                self.has_unstaged |= git.action == "reset" || options.has("-S --st* --cached")
            }
            "stash" => return self.read_stash(git),
            action if action == "branch" || is_one_of(action, HARMLESS) => {}
            _ => return Reach::Anything,
        }
        Reach::NamedPaths
    }

    fn advance(&mut self, branch: Option<String>) {
        self.advanced.insert(branch.filter(|name| is_plain_name(name)).unwrap_or_default());
    }

    fn read_stash(&mut self, git: &Git) -> Reach {
        let options = git.options("-m --message");
        let has_paths = git.args.iter().any(|arg| arg == "--") || options.has("-p --patch -S --staged --pathspec*");
        match options.operands[..] {
            ["list" | "show" | "clear", ..] => {}
            ["drop", ..] => {
                self.dropped_stashes += 1;
                self.stashed = None;
            }
            ["pop" | "apply" | "branch", ..] => {
                self.dropped_stashes += u32::from(options.operands[0] != "apply");
                self.stashed = None;
                self.has_restored_stash = true;
            }
            [] | ["push"] | ["save", ..] if !has_paths => {
                let takes_untracked = options.has("-u --include-untracked -a --all");
                self.stashed = git.folder_from(git.command.cwd.marked()).map(|folder| (folder, takes_untracked));
                self.has_new_stash = true;
            }
            _ => self.has_new_stash = true,
        }
        Reach::NamedPaths
    }

    /// Marks a risk, and gives the further ones that the earlier commands bring about.
    pub(super) fn adjust(&self, risk: &mut Risk, host: &dyn Host) -> Vec<Risk> {
        let further = match &mut risk.loss {
            Loss::Branch(GitName { folder, name }) => {
                if name == "HEAD" {
                    risk.is_foreseeable &= self.advanced.is_empty();
                    if let Some(branch) = host.git(folder).and_then(|checkout| self.branches.get(&checkout.root)) {
                        risk.is_foreseeable &= is_plain_name(branch);
                        name.clone_from(branch);
                    }
                }
                let has_advanced = self.advanced.contains("") || self.advanced.contains(name.as_str());
                risk.is_foreseeable &= !has_advanced;
                Vec::new()
            }
            Loss::Stash(GitName { folder, name }) => {
                risk.is_foreseeable &= !self.has_new_stash && self.dropped_stashes <= MAX_SHIFT;
                let number = name.parse::<u32>().ok();
                let shifts = 1..=self.dropped_stashes.min(MAX_SHIFT);
                let shifted = shifts.filter_map(|shift| Some(number?.checked_add(shift)?.to_string()));
                shifted.map(|name| Loss::Stash(GitName { folder: folder.clone(), name })).collect()
            }
            // What was staged is now in the files alone.
            Loss::Revert(path) | Loss::Untracked(path) if self.has_unstaged => {
                vec![Loss::Reset(ResetTo { path: path.clone(), commit: "HEAD".into() })]
            }
            // What was untracked may now be tracked.
            Loss::Reset(ResetTo { path, .. }) if self.has_staged => vec![Loss::Untracked(path.clone())],
            _ => Vec::new(),
        };
        risk.is_foreseeable &= !self.has_restored_stash || risk.path().is_none();
        risk.is_stashed = self.is_stashed(risk);
        further.into_iter().map(|loss| Risk::new(loss, risk.is_exact)).collect()
    }

    fn is_stashed(&self, risk: &Risk) -> bool {
        let (Some((folder, takes_untracked)), Some(lost)) = (&self.stashed, risk.path()) else {
            return false;
        };
        let is_taken = match risk.loss {
            Loss::Revert(_) | Loss::Reset(_) => true,
            Loss::Untracked(_) => *takes_untracked,
            _ => false,
        };
        is_taken && path::normalize(folder) == lost
    }
}

fn is_plain_name(name: &str) -> bool {
    !name.starts_with(['-', '@']) && !mark::is_in(name)
}

/// Whether the first operand of `git reset` is some commit other than the one that is checked out.
fn is_commit(word: &str) -> bool {
    word != "HEAD" && !crate::git::looks_like_path(word)
}
