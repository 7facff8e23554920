//! What the guard tells Hookbox that each command would lose.

use super::judge;
use hookbox_sdk::testing::{self, FakeHost, PROJECT};
use hookbox_sdk::undo::Loss;

fn host() -> FakeHost {
    let mut host = FakeHost { branch: Some("topic".into()), ..FakeHost::default() };
    host.folders = vec![PROJECT.into(), format!("{PROJECT}/src")];
    host.undo.existing = Some(vec![format!("{PROJECT}/docs")]);
    host
}

/// The losses in short, with `.` for the project's root.
fn losses(command: &str) -> String {
    let host = host();
    judge(&testing::shell(command), &host);
    let describe = |loss: &Loss| match loss {
        Loss::Delete(path) => format!("delete {path}"),
        Loss::Overwrite(path) => format!("overwrite {path}"),
        Loss::Revert(path) => format!("revert {path}"),
        Loss::Unstage(path) => format!("unstage {path}"),
        Loss::Reset(reset) => format!("reset {} to {}", reset.path, reset.commit),
        Loss::Untracked(path) => format!("untracked {path}"),
        Loss::Ignored(path) => format!("ignored {path}"),
        Loss::Branch(branch) => format!("branch {}", branch.name),
        Loss::Stash(stash) => format!("stash {}", stash.name),
        Loss::Worktree(path) => format!("worktree {path}"),
    };
    let all: Vec<_> = host.undo.losses.borrow().iter().map(describe).collect();
    all.join(", ").replace(&format!("{PROJECT}/"), "").replace(PROJECT, ".")
}

#[track_caller]
fn check(table: &[(&str, &str)]) {
    for (command, expected) in table {
        assert_eq!(losses(command), *expected, "{command}");
    }
}

#[test]
fn a_call_that_loses_nothing_or_is_denied_keeps_nothing() {
    for command in [
        "ls -la 2>/dev/null",
        "npm test 2>&1 | tail",
        "git status && git diff",
        "git checkout main",
        "git checkout -b topic origin/main",
        "git clean -nd",
        "git branch -d merged",
        "git rm old.py",
        "git reset --soft HEAD~1",
        "git stash",
        "mkdir -p a && touch a/b && chmod +x a/b",
        "date | tee -a log",
        "cp -n a b",
        "sed s/a/b/ f",
        "set -o pipefail; ps -o pid",
        "ssh host rm -r app/data",
        "rm a; rm -rf ~",
    ] {
        assert_eq!(losses(command), "", "{command}");
    }
}

#[test]
fn programs_that_delete_or_overwrite() {
    check(&[
        ("rm -rf a b/*.png", "delete a, delete b/*.png"),
        ("cd src && sudo rm x", "delete src/x"),
        ("cd missing; rm x", "delete missing/x, delete x"),
        ("rm -r out/$NAME", "delete out/*"),
        ("find src -name '*.orig' -delete", "delete src/**/*.orig"),
        ("python3 -c \"import shutil; shutil.rmtree('renders')\"", "delete renders"),
        ("docker run -v $PWD:/w image rm -r /w/data", "delete data"),
        ("git show HEAD:f > f", "overwrite f"),
        ("sed -i s/a/b/ f g", "overwrite f, overwrite g"),
        ("truncate -s 0 f", "overwrite f"),
        ("dd if=/dev/zero of=f count=1", "overwrite f"),
        ("sort -o list.txt list.txt", "overwrite list.txt"),
        ("cc -o main.c main", "overwrite main.c"),
        ("cp a b", "overwrite b"),
        ("cp a src", "overwrite src/a"),
        ("mv a b", "delete b"),
        ("ln -sf a b", "delete b"),
        ("for f in *.png; do mv $f one.png; done", "delete *.png, delete one.png"),
        ("rsync -a --delete a/ b", "delete b"),
        ("tar xf old.tar -C src", "overwrite src"),
        ("sqlite3 dev.db 'drop table t'", "overwrite dev.db"),
    ]);
}

#[test]
fn git_commands_that_discard() {
    check(&[
        ("git checkout -- a b", "revert a, revert b"),
        ("git checkout docs", "revert docs"),
        ("git checkout docs b", "revert docs, revert b"),
        ("git checkout main a", "reset a to main"),
        ("git checkout -f main", "reset . to main"),
        ("git checkout -B topic main", "branch topic"),
        ("git -C src restore .", "revert src"),
        ("git restore -s HEAD~2 :/", "reset . to HEAD~2"),
        ("git restore --staged a", "unstage a"),
        ("cd src && git reset --hard", "reset . to HEAD"),
        ("git reset --hard origin/main", "branch HEAD, reset . to origin/main"),
        ("git clean -fdx src", "untracked src, ignored src"),
        ("git clean -fX", "ignored ."),
        ("git rm -rf src", "reset src to HEAD"),
        ("git diff | git apply -R", "revert ."),
        ("git diff -- a | git apply -R", "revert a"),
        ("git branch -D a b", "branch a, branch b"),
        ("git branch -M a b", "branch b"),
        ("git tag -d v1", "branch refs/tags/v1"),
        ("git stash drop stash@{2}", "stash 2"),
        ("git stash clear", "stash *"),
        ("git worktree remove -f ../old", "worktree /home/user/old"),
        ("git --git-dir=/other reset --hard", ""),
    ]);
}

#[test]
fn an_earlier_step_adds_to_what_is_lost() {
    check(&[
        ("mv notes /tmp/old && rm -r /tmp/old", "delete /tmp/old, delete /tmp/old, delete notes"),
        ("mv a b; mv b src/; rm -r src", "delete b, delete src/b, delete src, delete b, delete a"),
        ("git reset && git checkout -- a", "unstage ., revert a, reset a to HEAD"),
        ("git add -A && git reset --hard", "reset . to HEAD, untracked ."),
        ("git stash drop && git stash drop", "stash 0, stash 0, stash 1"),
        ("git switch main && git reset --hard v1", "branch main, reset . to v1"),
    ]);
}

#[test]
fn new_folders_are_noted_only_outside_the_project() {
    let host = host();
    let command = "mkdir -p out ~/run; git clone https://example.com/a.git ../copy; cd /srv && git clone host:b/c.git";
    judge(&testing::shell(command), &host);
    assert_eq!(*host.undo.noted_folders.borrow(), ["/home/user/run", "/home/user/copy", "/srv/c"]);
}
