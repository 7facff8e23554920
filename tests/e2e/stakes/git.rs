//! Git's commands that discard files, branches, stashes and worktrees.

use super::*;
use serde_json::json;

#[test]
fn nothing_is_at_stake_in_a_clean_tree() {
    let world = repository_world();
    for command in ["git reset --hard", "git checkout -- .", "git clean -fdx", "git rm -rf src", "git checkout -f main"]
    {
        assert!(!assert_passes(&world, command).to_string().contains("Kept"), "{command}");
    }
}

#[test]
fn named_files_are_kept_and_a_whole_tree_is_asked_about() {
    let world = repository_world();
    world.write("src/a.ts", "changed\n");
    world.write("notes.md", "new\n");
    for command in ["git restore src/a.ts", "cd src && git status && git checkout -- a.ts", "git rm -rf src"] {
        assert_kept(&world, command, "src/a.ts");
    }
    assert_kept(&world, "git clean -f notes.md", "notes.md");
    assert_stops(&world, "git reset --hard", "ask", &["[git-discard]", "At stake: `src/a.ts`."]);
    assert_stops(&world, "git clean -fd", "ask", &["[git-discard]", "At stake: `notes.md`."]);
    assert_stops(&world, "git diff | git apply -R", "ask", &["[unsaved-work]", "src/a.ts"]);
    assert_passes(&world, "git stash && git checkout main -- src/a.ts");
    assert_passes(&world, "git stash && git reset --hard");
}

#[test]
fn staged_work_that_an_earlier_step_unstages_comes_back() {
    let world = repository_world();
    world.write("src/a.ts", "staged\n");
    git(&world, "add src/a.ts");
    assert_kept(&world, "git reset && git checkout -- src/a.ts", "src/a.ts");
    git(&world, "reset --hard");
    world.hookbox(&["undo", "last", "--yes"]).succeeds();
    assert_eq!(world.read("src/a.ts"), "staged\n");
}

#[test]
fn an_earlier_step_or_the_settings_keep_the_question() {
    let world = repository_world();
    for command in ["echo x > src/a.ts && git reset --hard", "node generate.js && git checkout ."] {
        assert_stops(&world, command, "ask", &["[git-discard]"]);
    }
    world.user_settings(json!({"defaults": {"shell-guard": {"rules": {"git-discard": "ask"}}}}));
    assert_stops(&world, "git reset --hard", "ask", &["[git-discard]"]);
}

#[test]
fn a_named_branch_or_stash_is_kept() {
    let world = repository_world();
    git(&world, "switch -c fix");
    world.write("src/a.ts", "fixed\n");
    commit_all(&world);
    git(&world, "switch main");
    world.write("src/b.ts", "tried\n");
    git(&world, "stash");
    assert_kept(&world, "git branch -D fix", "branch fix");
    assert_kept(&world, "git stash drop", "stash 0");
    assert_passes(&world, "git stash drop && git stash drop");
    assert_stops(&world, "git stash clear", "ask", &["[git-history]", "stash 0"]);
}

#[test]
fn a_worktree_is_judged_by_what_it_holds() {
    let world = repository_world();
    git(&world, "worktree add ../baseline");
    assert_passes(&world, "git worktree remove --force ../baseline && git branch -D baseline");
    world.write("../baseline/src/a.ts", "changed\n");
    assert_stops(&world, "git worktree remove --force ../baseline", "ask", &["[git-discard]", "a.ts"]);
}

#[test]
fn a_repository_outside_the_project_is_judged_by_the_words() {
    let world = repository_world();
    git(&world, "clone . ../other");
    assert_stops(&world, "git -C ../other reset --hard", "ask", &["[git-discard]"]);
}
