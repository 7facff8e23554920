//! Turning approve-safe on and keeping it off, and what it makes of a real disk.

use crate::support::*;
use serde_json::{Value, json};

fn choosing(choice: Value) -> Value {
    json!({"defaults": {"approve-safe": choice}})
}

fn approving_world() -> World {
    let world = World::new();
    world.user_settings(choosing(json!(true)));
    world
}

#[track_caller]
fn assert_verdicts(world: &World, verdict: &str, commands: &[&str]) {
    for command in commands {
        let decision = world.decide(&shell(command));
        assert_eq!(decision["verdict"], verdict, "{command}: {decision}");
    }
}

#[test]
fn it_is_off_unless_the_user_or_the_system_names_it() {
    let world = World::new();
    assert_verdicts(&world, "no-opinion", &["ls"]);
    world.user_settings(json!({"defaults": true}));
    world.system_settings(json!({"defaults": true}));
    world.project_settings(choosing(json!(true)));
    assert_verdicts(&world, "no-opinion", &["ls"]);
    assert!(!world.hookbox(&["check"]).all().contains("approve-safe"));

    world.system_settings(choosing(json!(true)));
    assert_verdicts(&world, "approve", &["ls"]);
    world.user_settings(choosing(json!(false)));
    assert_verdicts(&world, "no-opinion", &["ls"]);
}

#[test]
fn it_approves_reading_and_the_users_patterns_for_shell_tools_only() {
    let world = World::new();
    world.user_settings(choosing(json!({"also": ["npm test", "cargo test|check"]})));
    assert_verdicts(&world, "approve", &["git status && ls", "cargo check 2>&1 | tail -5", "npm test"]);
    assert_verdicts(&world, "no-opinion", &["npm install", "git diff --output=f", "ls > f"]);
    assert_eq!(world.decide(&tool("ssh__run", json!({"command": "ls"})))["verdict"], "no-opinion");
    assert_eq!(world.decide(&super::read("README.md"))["verdict"], "no-opinion");
    let answer = world.run("claude", &before_shell("claude", "ls")).json();
    assert_eq!(answer["hookSpecificOutput"]["permissionDecision"], "allow");
}

#[test]
fn an_administrator_can_keep_it_off_without_blocking_anything() {
    let world = approving_world();
    for (system, cause) in [
        (choosing(json!(false)), "switches it off"),
        (json!({"defaults": false}), "switches it off"),
        (json!({"allowedGrants": ["read"]}), "`allowedGrants`"),
        (json!({"allowedGrants": {"read": ["docs"]}}), "`allowedGrants`"),
    ] {
        world.system_settings(system);
        assert_verdicts(&world, "no-opinion", &["ls"]);
        assert_has(world.hookbox(&["check"]).all(), &["`approve-safe` stays off", cause, "settings.json"]);
    }
    world.system_settings(json!({"allowedGrants": ["approve"]}));
    assert_verdicts(&world, "approve", &["ls"]);
}

#[test]
fn another_hooks_objection_wins() {
    let world = World::new();
    let asking = answering(json!({"decision": "ask", "reason": "Not today."}));
    world.user_settings(choosing(json!(true)));
    assert_verdicts(&world, "deny", &["cat .env"]);
    world.user_settings(with(settings("BeforeTool", &[asking]), choosing(json!(true))));
    assert_verdicts(&world, "ask", &["ls"]);
}

#[test]
fn a_bad_pattern_is_reported_and_approves_nothing() {
    let world = World::new();
    world.user_settings(choosing(json!({"also": ["npm test && ls"]})));
    assert_has(world.hookbox(&["check"]).fails().all(), &["also", "shell syntax"]);
    assert_verdicts(&world, "no-opinion", &["ls"]);
}

#[cfg(unix)]
#[test]
fn real_symlinks_are_followed_also_behind_globs() {
    let world = approving_world();
    let outside = world.write(world.root.join("elsewhere/notes.txt"), "x");
    let inside = world.write("src/a.txt", "x");
    let docs = world.write("docs/b.txt", "x").with_file_name("");
    std::os::unix::fs::symlink(&inside, inside.with_file_name("near.txt")).unwrap();
    std::os::unix::fs::symlink(&outside, docs.join("far.txt")).unwrap();
    assert_verdicts(&world, "approve", &["cat src/near.txt", "cat src/*.txt", "cat docs/b.txt", "cat *.txt"]);
    assert_verdicts(&world, "no-opinion", &["cat docs/far.txt", "cat docs/*.txt", "cd docs && cat *"]);
    std::os::unix::fs::symlink(&outside, docs.join("../top.txt")).unwrap();
    assert_verdicts(&world, "no-opinion", &["cat *.txt", "find . -exec wc {} +"]);
}
