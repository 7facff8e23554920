//! Each kind of loss, in a repository that git itself makes. `tests/e2e/undo` carries the losses out.
#![cfg(unix)]

use crate::{Limits, Loss, Report, Request, Restoration, Stake, Store, Workspace};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

const MIB: u64 = 1 << 20;

struct Project {
    root: PathBuf,
    request: Request,
    _folder: tempfile::TempDir,
}

impl Project {
    /// A repository with `a.txt` and `src/b.txt` committed, after `script` has run in it.
    fn new(script: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = hookbox_common::paths::resolve(folder.path());
        // A root may look like a glob.
        let root = home.join("pro[j]ect");
        std::fs::create_dir(&root).unwrap();
        let store = Store::new(&home.join("state"), Limits { bytes: 8 * MIB, age: Duration::from_secs(3600) });
        let workspace = Workspace::new(&root, &home).unwrap();
        let request = Request { store, workspace, cause: "test".into(), turn_started: None, is_rehearsal: false };
        let mut project = Self { root, request, _folder: folder };
        project.run("git init -qb main; mkdir src; echo a > a.txt; echo b > src/b.txt; echo 'dist\n*.db' > .gitignore");
        project.run(&format!("git add .; git commit -qm first; {script}"));
        project.request.workspace = Workspace::new(&project.root, &home).unwrap();
        project
    }

    #[track_caller]
    fn run(&self, script: &str) -> String {
        let mut shell = Command::new("sh");
        shell.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
        shell.envs([("GIT_AUTHOR_NAME", "A"), ("GIT_COMMITTER_NAME", "A"), ("EMAIL", "a@example.com")]);
        let output = shell.current_dir(&self.root).args(["-ec", script]).output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into()
    }

    fn path(&self, name: &str) -> String {
        format!("{}/{name}", self.root.display())
    }

    fn report(&self, loss: Loss) -> Report {
        self.request.workspace.glance(&loss).unwrap_or_else(|| crate::keep(&self.request, &[loss]).remove(0))
    }

    #[track_caller]
    fn expect(&self, loss: Loss, stake: Stake, names: &[&str]) {
        let report = self.report(loss.clone());
        assert_eq!(
            (report.stake, &report.names),
            (stake, &Report::of(stake, strings(names)).names),
            "{loss:?} {report:?}"
        );
    }

    fn delete(&self, name: &str) -> Loss {
        Loss::Delete(self.path(name))
    }

    fn branch(&self, name: &str) -> Loss {
        Loss::Branch { folder: self.path(""), name: name.into() }
    }

    fn plan(&self) -> Restoration<'_> {
        Restoration::plan(&self.request.store, self.request.store.list().unwrap().remove(0), &[]).unwrap()
    }

    fn kibibytes_stored(&self) -> u64 {
        self.run("du -sk ../state").split('\t').next().unwrap().parse().unwrap()
    }
}

fn strings(names: &[&str]) -> Vec<String> {
    names.iter().map(ToString::to_string).collect()
}

#[test]
fn what_git_or_a_build_brings_back_is_not_at_stake() {
    let project =
        Project::new("mkdir -p dist node_modules/x empty; echo 1 > dist/app.js; echo 1 > node_modules/x/i.js");
    project.run("touch a.txt; echo 1 > src/b.pyc; git clone -q . copy");
    for name in ["a.txt", "src", "dist", "dist/app.js", "node_modules/x", "missing", "*.log", "empty", "copy", "."] {
        project.expect(project.delete(name), Stake::Nothing, &[]);
    }
    assert!(project.request.store.list().unwrap().is_empty());
}

#[test]
fn a_folder_with_the_name_of_build_output_is_work_unless_git_ignores_it() {
    let project = Project::new("mkdir build; echo 1 > build/plan.md");
    project.expect(project.delete("build"), Stake::Kept, &["build/plan.md"]);
}

#[test]
fn each_loss_reaches_its_own_files() {
    let project =
        Project::new("echo 1 > a.txt; echo 2 > src/b.txt; git add src; echo 3 > src/new; echo 4 > src/dev.db");
    let reset = |name| Loss::Reset { path: project.path(name), commit: "HEAD".into() };
    project.expect(project.delete("src"), Stake::Kept, &["src/b.txt", "src/dev.db", "src/new"]);
    project.expect(project.delete("**/*.db"), Stake::Kept, &["src/dev.db"]);
    project.expect(project.delete("*"), Stake::WholeTree, &["a.txt", "src/b.txt", "src/dev.db", "src/new"]);
    project.expect(Loss::Revert(project.path("src")), Stake::Nothing, &[]);
    project.expect(Loss::Revert(project.path(".")), Stake::WholeTree, &["a.txt"]);
    project.expect(reset("*b.txt"), Stake::Kept, &["src/b.txt"]);
    project.expect(reset(""), Stake::WholeTree, &["a.txt", "src/b.txt"]);
    project.expect(Loss::Untracked(project.path("src")), Stake::Kept, &["src/new"]);
    project.expect(Loss::Ignored(project.path("src")), Stake::Kept, &["src/dev.db"]);
    project.expect(Loss::Unstage(project.path("src")), Stake::Nothing, &[]);
    project.run("echo 5 > src/b.txt");
    project.expect(Loss::Unstage(project.path("src")), Stake::Kept, &["src/b.txt (staged)"]);
}

#[test]
fn changes_that_git_status_hides_are_at_stake() {
    let project = Project::new("git update-index --assume-unchanged a.txt; echo x > a.txt; chmod +x src/b.txt");
    project.expect(project.delete("a.txt"), Stake::Kept, &["a.txt"]);
    project.expect(project.delete("src"), Stake::Kept, &["src/b.txt"]);
}

#[test]
fn a_commit_overwrites_the_untracked_files_in_its_way() {
    let project =
        Project::new("git rm -qr src a.txt; git commit -qm gone; echo 1 > src; mkdir a.txt; echo 2 > a.txt/c");
    project.run("echo 3 > other");
    let reset = |commit: &str| Loss::Reset { path: project.path(""), commit: commit.into() };
    project.expect(reset("HEAD"), Stake::Nothing, &[]);
    project.expect(reset("HEAD~1"), Stake::WholeTree, &["a.txt/c", "src"]);
    project.expect(reset("no-such-commit"), Stake::Unknown, &[]);
}

#[test]
fn links_are_followed_as_the_loss_says() {
    let project = Project::new("mkdir ../out; echo 1 > ../out/f; ln -s ../out link; echo 2 > new; ln -s new alias");
    project.expect(project.delete("link"), Stake::Kept, &["link"]);
    project.expect(Loss::Overwrite(project.path("alias")), Stake::Kept, &["new"]);
    for outside in ["link/", "link/f", "l*/f", "../out", "..", ".git/index"] {
        project.expect(project.delete(outside), Stake::Unknown, &[]);
    }
}

#[test]
fn another_repository_counts_if_it_has_work_of_its_own() {
    let project = Project::new("git clone -q . libs/shop; git -C libs/shop commit -q --allow-empty -m own");
    project.expect(project.delete("libs"), Stake::OtherRepository, &["libs/shop/.git"]);
    project.expect(project.delete("libs/shop/.git"), Stake::OtherRepository, &["libs/shop/.git"]);
    project.expect(project.delete("libs/shop/a.txt"), Stake::Nothing, &[]);
    project.run("cd libs/shop; git reset -q --hard HEAD~1; echo 1 > a.txt");
    project.expect(project.delete("libs/shop"), Stake::OtherRepository, &["libs/shop/a.txt"]);
    project.expect(project.delete("libs/shop/a.txt"), Stake::Kept, &["libs/shop/a.txt"]);
}

#[test]
fn a_worktree_counts_by_its_changes_and_its_detached_commits() {
    let project = Project::new("git worktree add -q --detach ../other");
    let removal = Loss::Worktree(project.path("../other"));
    project.expect(removal.clone(), Stake::Nothing, &[]);
    project.run("git -C ../other commit -q --allow-empty -m own");
    project.expect(removal, Stake::WholeTree, &["HEAD"]);
    project.expect(Loss::Worktree(project.path("other")), Stake::Unknown, &[]);
}

#[test]
fn branches_that_go_together_do_not_save_each_other() {
    let project = Project::new("git branch merged; git switch -qc one; echo 1 > a.txt; git commit -qam one");
    project.run("git branch two; git switch -q main");
    project.expect(project.branch("merged"), Stake::Nothing, &[]);
    project.expect(project.branch("one"), Stake::Nothing, &[]);
    let both = crate::keep(&project.request, &[project.branch("one"), project.branch("two")]);
    assert!(both.iter().all(|report| report.stake == Stake::Kept), "{both:?}");
}

#[test]
fn pruned_commits_come_back() {
    let project = Project::new("git switch -qc one; echo 1 > src/b.txt; git commit -qam one; git tag -am note v1");
    project.run("git switch -q main; echo 2 > a.txt; git stash -q; echo 3 > new; git stash -qu");
    let all = "git log --all -p --format=%H%d; git stash list --format='%H %gs'; git fsck";
    let before = project.run(all);
    let stashes = Loss::Stash { folder: project.path(""), name: "*".into() };
    crate::keep(&project.request, &[project.branch("one"), project.branch("refs/tags/v1"), stashes]);
    assert!(project.plan().is_empty());
    project.run("git branch -qD one; git tag -d v1; git stash clear");
    project.run("git reflog expire --expire=now --all; git gc -q --prune=now");
    project.run(&project.plan().commands.join("\n"));
    assert_eq!(project.run(all), before);
    assert!(project.plan().is_empty());
}

#[test]
fn a_huge_file_costs_no_other_its_copy() {
    let project = Project::new("head -c 3000000 /dev/zero > huge; echo 1 > small");
    let report = crate::keep_uncommitted(&project.request);
    assert_eq!((report.stake, report.names), (Stake::TooMuch, strings(&["huge"])));
    let kept = project.plan().checkpoint;
    assert_eq!((kept.entries.len(), kept.left_out), (1, strings(&["huge"])));
}

#[test]
fn a_turn_does_not_read_an_unchanged_file_again() {
    let project = Project::new("echo 1 > new; sleep 0.05");
    let first = crate::keep_uncommitted(&project.request).checkpoint;
    // Reading the file would give another digest than the one that the checkpoint now has.
    project.run(
        "cd ../state/undo/v1; old=$(ls copies); mv copies/$old copies/moved; sed -i.old s/$old/moved/ checkpoints/*",
    );
    assert_eq!(crate::keep_uncommitted(&project.request).checkpoint, first);
    project.run("echo 2 > new");
    assert_ne!(crate::keep_uncommitted(&project.request).checkpoint, first);
    assert_eq!(project.request.store.list().unwrap().len(), 2);
}

#[test]
fn the_store_stays_within_its_size_and_shares_equal_contents() {
    let project = Project::new("head -c 1000000 /dev/urandom > one; cp one two");
    project.report(project.delete("one"));
    project.report(project.delete("two"));
    assert!(project.kibibytes_stored() < 1500);
    for _ in 0..20 {
        project.run("head -c 1000000 /dev/urandom > one");
        assert_eq!(project.report(project.delete("one")).stake, Stake::Kept);
        assert!(project.kibibytes_stored() <= 8 << 10);
    }
    assert!(project.request.store.list().unwrap().len() >= 6);
}

#[test]
fn old_checkpoints_go_with_their_copies() {
    let mut project = Project::new("echo 1 > new");
    project.report(project.delete("new"));
    project.run("rm ../state/undo/v1/usage.json");
    project.request.store.tidy().unwrap();
    assert_eq!(project.request.store.list().unwrap().len(), 1);
    project.run("rm ../state/undo/v1/usage.json");
    project.request.store.limits.age = Duration::ZERO;
    project.request.store.tidy().unwrap();
    assert_eq!(project.run("find ../state/undo/v1/c* -type f"), "");
}

#[test]
fn a_damaged_copy_is_not_restored() {
    let project = Project::new("echo 1 > new");
    project.report(project.delete("new"));
    project.run("rm new; for copy in ../state/undo/v1/copies/*; do echo 2 > $copy; done");
    let mut plan = project.plan();
    plan.apply().unwrap();
    assert_eq!(plan.changes[0].obstacle.as_deref(), Some("its copy is damaged"));
    assert_eq!(project.run("git status --porcelain"), "");
}

#[test]
fn a_folder_is_the_agents_own_only_with_nothing_older_in_it() {
    let project = Project::new("mkdir ../old; echo 1 > ../old/f; sleep 0.05");
    let home = project.root.parent().unwrap();
    let notes = project.request.store.notes(&project.root, "generic", "one");
    for folder in ["old", "new/run1"] {
        notes.add_folder(&home.join(folder)).unwrap();
    }
    project.run("mkdir -p ../new/run1; echo 1 > ../new/run1/log");
    assert!(notes.is_agents_own(&home.join("new")) && notes.is_agents_own(&home.join("new/run1")));
    assert!(!notes.is_agents_own(&home.join("old")) && !notes.is_agents_own(home));
    assert!(!project.request.store.notes(&project.root, "generic", "two").is_agents_own(&home.join("new")));
    project.run("mv ../old ../new/run1");
    assert!(!notes.is_agents_own(&home.join("new")));
}
