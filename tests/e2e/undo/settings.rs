//! The root key `undo`, the grant, and the commands that only rehearse.

use super::*;

#[test]
fn what_is_too_large_is_said_once_and_costs_no_other_copy() {
    let world = project();
    world.user_settings(json!({"undo": {"maxMiB": 4}}));
    sh(&world, "head -c 2000000 /dev/zero > huge; echo 1 > notes");
    assert_has(text(&start_turn(&world)["message"]), &["no copy of `huge`", "1 MiB", "undo.maxMiB"]);
    assert_eq!(text(&start_turn(&world)["message"]), "");
    let listed = &checkpoints(&world)[0];
    assert_eq!((&listed["kept"], &listed["notKept"]), (&json!(["notes"]), &json!(["huge"])));
    assert_verdict(&world.decide(&shell("rm huge")), "ask", &["huge", "undo.maxMiB"]);
}

#[test]
fn switched_off_it_keeps_nothing_and_the_guards_go_by_the_text() {
    let world = project();
    assert_verdict(&world.decide(&shell("git reset --hard")), "no-opinion", &[]);
    world.user_settings(json!({"undo": {"enabled": false}}));
    assert_verdict(&world.decide(&shell("git reset --hard")), "ask", &[]);
    sh(&world, "echo 1 > notes");
    start_turn(&world);
    assert_verdict(&world.decide(&shell("rm notes")), "no-opinion", &[]);
    assert!(!store(&world).exists());
}

#[test]
fn a_limit_of_nothing_is_a_mistake() {
    let world = project();
    world.user_settings(json!({"undo": {"maxMiB": 0}}));
    assert_has(world.hookbox(&["check"]).fails().all(), &["maxMiB"]);
}

#[test]
fn a_plugin_keeps_copies_only_under_the_grant() {
    let world = project();
    sh(&world, "echo 1 > notes");
    for (grants, count) in [(json!({}), 0), (json!({"undo": true}), 1)] {
        world.only("BeforeTool", &[json!({"type": "wasm", "module": "builtin:undo", "grants": grants})]);
        assert_verdict(&world.decide(&tool("delete_file", json!({"file_path": "notes"}))), "no-opinion", &[]);
        assert_eq!(checkpoints(&world).len(), count);
    }
}

#[test]
fn only_more_than_this_turns_scratch_is_worth_a_message() {
    let world = project();
    sh(&world, "echo 1 > old; echo rows > old.db; sleep 0.05");
    start_turn(&world);
    sh(&world, "echo 1 > scratch; sed -i s/1/2/ old");
    let message = |path| world.decide(&tool("delete_file", json!({"file_path": path})))["message"].clone();
    assert_eq!(text(&message("scratch")), "");
    for path in ["old", "old.db"] {
        assert_has(text(&message(path)), &[path, &format!("hookbox undo {}", text(&checkpoints(&world)[0]["id"]))]);
    }
}

#[test]
fn an_agent_in_the_home_folder_has_no_project_to_copy() {
    let world = project();
    world.write(world.home.join("notes"), "1");
    world.decide(&with(prompt(), json!({"cwd": world.home, "project_root": world.home})));
    assert!(!store(&world).exists());
}

#[test]
fn a_rehearsal_sees_what_is_at_stake_and_keeps_nothing() {
    let world = project();
    sh(&world, "echo new > a.txt");
    let payload = world.write(world.home.join("prompt.json"), prompt().to_string());
    world.hookbox(&["try", "--agent", "generic", "--payload", payload.to_str().unwrap()]).succeeds();
    let shown = world.hookbox(&["try", "git reset --hard"]).succeeds().stdout;
    assert_has(shown, &["Decision: ask", "a.txt", "no copy was made"]);
    assert!(!store(&world).exists());
}

#[test]
fn a_case_sees_only_what_it_supplies() {
    let world = project();
    let (files, git) = (json!({"a.txt": "a"}), json!({"branch": "main"}));
    let changed = json!({"branch": "main", "changed": ["a.txt"]});
    let cases = json!({"version": 1, "cases": [
        {"shell": "git reset --hard", "expect": "ask"},
        {"shell": "git reset --hard", "files": files, "git": git, "expect": "ask"},
        {"shell": "git reset --hard", "files": files, "git": git, "committed": ["a.txt"], "expect": "pass"},
        {"shell": "git reset --hard", "files": files, "git": changed, "committed": [], "expect": "ask", "reason": "a.txt"},
    ]});
    world.write(".hookbox/cases/stakes.jsonc", cases.to_string());
    world.hookbox(&["test"]).succeeds();
    assert!(!store(&world).exists());
}
