//! The uncommitted work that git's commands discard.

use super::{Risk, Target, names};
use crate::git::{Checkout, Git, looks_like_path};
use hookbox_sdk::shell::{Options, mark, path};
use hookbox_sdk::undo::{Loss, ResetTo};
use hookbox_sdk::{Command, Host, Word};

pub(super) fn of_command(command: &Command, previous: Option<&Command>, host: &dyn Host) -> Vec<Risk> {
    let Some(git) = Git::of(command) else {
        return Vec::new();
    };
    let Some(folder) = git.folder_from(command.cwd.marked()) else {
        return Vec::new();
    };
    Losses::find(&git, &folder, previous, host)
}

struct Losses<'a> {
    git: &'a Git<'a>,
    folder: &'a str,
    host: &'a dyn Host,
    risks: Vec<Risk>,
}

fn reset_to(commit: &str) -> impl Fn(String) -> Loss {
    move |path| Loss::Reset(ResetTo { path, commit: commit.into() })
}

impl<'a> Losses<'a> {
    fn find(git: &'a Git, folder: &'a str, previous: Option<&Command>, host: &'a dyn Host) -> Vec<Risk> {
        let mut losses = Self { git, folder, host, risks: names::of_command(git, folder) };
        match git.action {
            "reset" => losses.reset(),
            "checkout" | "switch" => losses.checkout(),
            "restore" => losses.restore(),
            "clean" => losses.clean(),
            "apply" => losses.apply(previous),
            "rm" | "mv" | "worktree" | "checkout-index" | "read-tree" => losses.forced(),
            "merge" | "rebase" | "cherry-pick" | "revert" | "am" if git.options("").has("--abort --skip") => {
                losses.add(&[], false, reset_to("HEAD"));
            }
            _ => {}
        }
        if !losses.risks.is_empty() && git.options("").has("--recurse-submodules --pathspec-from-file") {
            losses.risks.iter_mut().for_each(|risk| risk.is_exact = false);
        }
        losses.risks
    }

    /// Adds a loss for each of git's paths, or with none for the whole checkout.
    fn add(&mut self, paths: &[&str], is_exact: bool, loss: impl Fn(String) -> Loss) {
        for word in if paths.is_empty() { &[":/"] } else { paths } {
            let target = if word.starts_with([':', mark::UNKNOWN]) {
                // What such a word picks lies somewhere in the checkout.
                self.host.git(self.folder).map(|checkout| Target { glob: checkout.root, is_exact: *word == ":/" })
            } else {
                Target::seen_from(self.folder, self.git.command, word)
            };
            match target {
                Some(target) => {
                    self.risks.push(Risk::new(loss(path::normalize(&target.glob)), is_exact && target.is_exact))
                }
                // Hookbox cannot tell what this one costs, which a good report on the others must not hide.
                None => self.risks.push(Risk::new(loss(self.folder.into()), false)),
            }
        }
    }

    /// Like [`Self::add`], for files that are taken from a commit that may be known only at run time.
    fn add_reset(&mut self, paths: &[&str], commit: &str) {
        let is_known = !mark::is_in(commit) && commit != "-";
        self.add(paths, is_known, reset_to(if is_known { commit } else { "HEAD" }));
    }

    fn reset(&mut self) {
        let options = self.git.options("--pathspec-from-file");
        if options.has("--har* --merge") {
            self.add_reset(&[], options.operands.first().unwrap_or(&"HEAD"));
        } else if !options.has("--soft --keep") {
            // A first operand may be a commit or a path.
            self.add(options.operands.get(1..).unwrap_or_default(), false, Loss::Unstage);
        }
    }

    fn checkout(&mut self) {
        let checkout = Checkout::of(self.git);
        if checkout.options.has("-p --patch --ours --theirs") {
            return self.add(&checkout.paths, false, Loss::Revert);
        }
        match (checkout.commit, &checkout.paths[..]) {
            (commit, []) if checkout.options.has("-f --force --discard-changes --pathspec-from-file") => {
                self.add_reset(&[], commit.unwrap_or("HEAD"));
            }
            // What is named like a branch may be a file all the same.
            (Some(name), []) if checkout.is_ambiguous => {
                if self.host.exists(&path::join(self.folder, name)) == Some(true) {
                    self.add(&[name], false, Loss::Revert);
                }
            }
            (_, []) => {}
            (Some(commit), paths) => {
                self.add_reset(paths, commit);
                if checkout.is_ambiguous && self.host.exists(&path::join(self.folder, commit)) == Some(true) {
                    self.risks.clear();
                    self.add(&checkout.options.operands, true, Loss::Revert);
                }
            }
            (None, paths) => self.add(paths, true, Loss::Revert),
        }
    }

    fn restore(&mut self) {
        let options = self.git.options("-s --so* --conflict --pathspec-from-file");
        let paths = &options.operands;
        match (options.has("-S --st*"), options.has("-W --w*"), options.value("-s --so*")) {
            (true, false, _) => self.add(paths, false, Loss::Unstage),
            (false, _, None) => self.add(paths, !options.has("-p --patch --ours --theirs"), Loss::Revert),
            (.., source) => self.add_reset(paths, source.unwrap_or("HEAD")),
        }
    }

    fn clean(&mut self) {
        let options = self.git.options("-e --exclude");
        if options.has("-n --dry-run") || !options.has("-f --force -d -x -X -i") {
            return;
        }
        let paths = if options.operands.is_empty() { &["."] } else { &options.operands[..] };
        if !options.has("-X") {
            self.add(paths, true, Loss::Untracked);
        }
        // With `-X`, `-e` names more files to delete.
        if options.has("-x -X") {
            self.add(paths, !(options.has("-X") && options.has("-e --exclude")), Loss::Ignored);
        }
    }

    fn apply(&mut self, previous: Option<&Command>) {
        let options = self.git.options("-p -C --directory --include --exclude");
        if !options.has("-R --reverse") || options.has("--check --stat --cached") {
            return;
        }
        let is_piped = options.operands.iter().all(|operand| *operand == "-");
        match previous.and_then(Git::of).filter(|diff| is_piped && diff.action == "diff") {
            Some(diff) => {
                let (is_exact, paths) = paths_of_diff(diff.args);
                self.add(&paths, is_exact, Loss::Revert);
            }
            None => self.add(&[], false, Loss::Revert),
        }
    }

    /// These refuse to lose anything unless they are forced.
    fn forced(&mut self) {
        let options = self.git.options("--prefix --pathspec-from-file");
        let is_forced = options.has("-f --force --reset") && !options.has("-n --dry-run --prefix");
        match (self.git.action, &options.operands[..]) {
            // Ignored files go with the worktree in any case.
            ("worktree", ["remove", worktree]) => self.add(&[worktree], is_forced, Loss::Worktree),
            _ if !is_forced => {}
            ("rm", paths) if options.has("--cached") => self.add(paths, false, Loss::Unstage),
            ("rm", paths) => self.add_reset(paths, "HEAD"),
            ("mv", [_, destination]) if !self.host.is_folder(&path::join(self.folder, destination)) => {
                self.add(&[destination], true, Loss::Delete);
            }
            ("mv", [.., destination]) => self.add(&[destination], false, Loss::Overwrite),
            ("checkout-index", paths) => self.add(paths, true, Loss::Revert),
            ("read-tree", [commit]) if options.has("-u") => self.add_reset(&[], commit),
            _ => {}
        }
    }
}

/// The paths that `git diff` is limited to, and whether it surely shows their uncommitted changes.
fn paths_of_diff(args: &[Word]) -> (bool, Vec<&str>) {
    let mut parts = args.splitn(2, |arg| arg == "--");
    let before = Options::anywhere(parts.next().unwrap_or_default(), "").operands;
    let after = parts.next().unwrap_or_default().iter().map(Word::marked);
    let (mut paths, commits): (Vec<_>, Vec<_>) = before.into_iter().partition(|word| looks_like_path(word));
    paths.extend(after);
    (commits.iter().all(|commit| *commit == "HEAD"), paths)
}
