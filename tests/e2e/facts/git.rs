//! The root, the branch and uncommitted work, in real repositories.

use super::*;

fn git(world: &World, folder: &str, args: &str) {
    let mut command = world.program("git");
    command.args([
        "-C",
        folder,
        "-c",
        "user.name=a",
        "-c",
        "user.email=a@example.com",
        "-c",
        "protocol.file.allow=always",
    ]);
    finish(command.args(args.split(' ')), b"").succeeds();
}

/// A repository on `main` with one commit, whose state a rule reports to the model.
fn repository(init: &str) -> World {
    let world = World::new();
    let report = json!({"when": "true", "context": "{{git.root}} {{git.branch}} {{git.dirty}}"});
    world.only("BeforeTool", &[granted(json!([report]))]);
    world.write("src/a.txt", "one");
    world.write(".gitignore", "build/\n");
    for args in [init, "add .", "commit -m first"] {
        git(&world, ".", args);
    }
    world
}

#[track_caller]
fn state(world: &World, cwd: &str, command: &str) -> String {
    let decision = world.decide(&with(shell(command), json!({"cwd": world.project.join(cwd)})));
    assert_eq!(decision["message"], Value::Null, "{decision}");
    text(&decision["context"]).replace(world.home.to_str().unwrap(), "~")
}

#[test]
fn the_branch_is_that_of_the_checkout_in_which_the_command_works() {
    let world = repository("init -b main");
    git(&world, ".", "worktree add -b topic/a ../other");
    git(&world, ".", "worktree add --detach ../detached");
    world.write("../other/src/new.txt", "");
    for (cwd, command, expected) in [
        ("src", "ls", "~/project main false"),
        ("../other/src", "ls", "~/other topic/a true"),
        (".", "cd ../other && git status", "~/other topic/a true"),
        ("../other", "git -C ../project/src status", "~/project main false"),
        ("../detached", "ls", "~/detached  false"),
        ("..", "ls", "  false"),
    ] {
        assert_eq!(state(&world, cwd, command), expected, "{command} in {cwd}");
    }
}

#[test]
fn a_submodule_has_a_branch_of_its_own() {
    let world = repository("init -b main");
    git(&world, "..", "clone project library");
    git(&world, ".", "submodule add ../library lib");
    git(&world, "lib", "switch -c inner");
    git(&world, ".", "commit -m second");
    assert_eq!(state(&world, "lib/src", "ls"), "~/project/lib inner false");
    assert_eq!(state(&world, ".", "ls"), "~/project main false");
}

#[test]
fn it_is_dirty_when_git_would_say_so() {
    type Change = fn(&World);
    let changes: [(&str, Change); 6] = [
        ("false", |world| _ = world.write("build/out", "")),
        ("false", |world| _ = world.write("src/a.txt", "one")),
        ("true", |world| _ = world.write("src/a.txt", "two")),
        ("true", |world| _ = world.write("docs/new.md", "")),
        ("true", |world| std::fs::remove_file(world.project.join("src/a.txt")).unwrap()),
        ("true", |world| git(world, ".", "mv src/a.txt src/b.txt")),
    ];
    for (index, (expected, change)) in changes.iter().enumerate() {
        let world = repository("init -b main");
        change(&world);
        let index_before = std::fs::read(world.project.join(".git/index")).unwrap();
        assert_eq!(state(&world, ".", "ls"), format!("~/project main {expected}"), "change {index}");
        assert_eq!(std::fs::read(world.project.join(".git/index")).unwrap(), index_before);
    }
}

#[test]
fn a_repository_with_sha256_ids_is_read() {
    let world = repository("init -b main --object-format=sha256");
    assert_eq!(state(&world, "src", "ls"), "~/project main false");
    git(&world, ".", "rm src/a.txt");
    assert_eq!(state(&world, ".", "ls"), "~/project main true");
}

#[test]
fn a_reftable_gives_its_branch_or_else_an_error() {
    let world = with_rules(json!([{"when": "git.branch == 'main'", "verdict": "ask"}]));
    if finish(world.program("git").args(["init", "-b", "main", "--ref-format=reftable"]), b"").code != Some(0) {
        // Git has had reftables only since 2.45.
        git(&world, ".", "init");
        world.write(".git/HEAD", "ref: refs/heads/.invalid\n");
        return assert_verdict(&world.decide(&shell("ls")), "deny", &["version 2.45"]);
    }
    assert_verdict(&world.decide(&shell("ls")), "ask", &[]);
    world.user_settings(json!({"defaults": false, "rules": [{"when": "git.dirty", "verdict": "ask"}]}));
    assert_verdict(&world.decide(&shell("ls")), "deny", &["git refs migrate"]);
}

#[test]
fn no_program_that_the_repository_names_is_run() {
    let world = repository("init -b main");
    world.write(".gitattributes", "*.txt filter=spy diff=spy\n");
    git(&world, ".", "add .");
    git(&world, ".", "commit -m attributes");
    let mark = world.root.join("ran");
    let spy = format!("touch {}; cat", mark.display());
    let config = format!(
        "[core]\nfsmonitor = \"{spy}\"\n[filter \"spy\"]\nclean = \"{spy}\"\n[diff \"spy\"]\ntextconv = \"{spy}\"\n"
    );
    world.write(".git/config", world.read(".git/config") + &config);
    world.write("src/a.txt", "two");

    assert_eq!(state(&world, ".", "ls"), "~/project main true");
    assert!(!mark.exists());
    git(&world, ".", "status");
    assert!(mark.exists(), "git itself would have run it");
}

#[test]
fn a_damaged_repository_fails_only_the_rule_that_depends_on_it() {
    let world = repository("init -b main");
    world.user_settings(json!({"defaults": false, "rules": [{"when": "runs('make') && git.dirty", "verdict": "ask"}]}));
    world.write(".git/index", "DIRC damaged beyond all reading, and longer than its own checksum");
    assert_eq!(world.decide(&shell("ls")), json!({"verdict": "no-opinion"}));
    assert_verdict(&world.decide(&shell("make")), "deny", &["cannot tell what is uncommitted"]);
}

#[test]
fn a_command_that_asks_git_for_the_branch_is_understood() {
    let world = repository("init -b main");
    world.user_settings(json!({"defaults": false, "rules": [{"when": "runs('git push * main')", "verdict": "deny"}]}));
    let push = shell("git push origin \"$(git branch --show-current)\"");
    assert_verdict(&world.decide(&push), "deny", &[]);
    git(&world, ".", "switch -c topic");
    assert_eq!(world.decide(&push), json!({"verdict": "no-opinion"}));
}

#[test]
fn a_rule_counts_in_each_worktree_that_a_command_reaches() {
    let world = repository("init -b main");
    git(&world, ".", "worktree add -b topic ../other");
    let in_sources = "paths.exists(p, p.access != 'read' && p.resolved.startsWith(project_root + '/src/'))";
    let rules = json!([
        {"when": in_sources, "verdict": "ask", "reason": "Sources."},
        {"when": "runs('git log') && git.branch == 'main'", "verdict": "warn", "reason": "On main."},
        {"when": "runs('git log') && git.branch == 'topic'", "verdict": "warn", "reason": "On topic."},
        {"when": "runs('git tag') && (git.branch == 'topic' || int(git.branch) > 0)", "verdict": "deny", "reason": "Tag."},
    ]);
    world.only("BeforeTool", &[granted(rules)]);
    for command in ["rm ../other/src/a.txt", "cd ../other && rm src/a.txt", "git -C ../other/src rm a.txt"] {
        assert_verdict(&world.decide(&shell(command)), "ask", &["Sources."]);
    }
    assert_has(text(&world.decide(&shell("git log; git -C ../other log"))["message"]), &["On main.", "On topic."]);
    assert_verdict(&world.decide(&shell("git tag a; git -C ../other tag b")), "deny", &["Tag."]);
}
