//! Case files that supply files and git state, and expect a rule, context or a message.

use super::*;

fn run_cases(world: &World, cases: Value) -> Ran {
    let file = world.write("cases.jsonc", json!({"version": 1, "cases": cases}).to_string());
    world.hookbox(&["test", file.to_str().unwrap()])
}

fn reporting_world() -> World {
    let world = World::new();
    world.write(".git/HEAD", "ref: refs/heads/real\n");
    let rules = json!([
        {"when": "git.root != ''", "context": "On {{git.branch}}, dirty: {{git.dirty}}."},
        {"id": "into-docs", "when": "paths.exists(p, p.resolved == project_root + '/docs/a')", "verdict": "warn", "reason": "Docs."},
    ]);
    world.user_settings(r#"{"defaults": false}"#);
    world.project_settings(settings("BeforeTool", &[granted(rules)]));
    world.hookbox(&["trust", "--yes"]).succeeds();
    world
}

#[test]
fn a_case_sees_only_the_repository_and_the_files_that_it_supplies() {
    let world = reporting_world();
    let cases = json!([
        {"shell": "cp a docs", "expect": "pass", "context": "", "message": ""},
        {"shell": "ls", "git": {"branch": "main"}, "expect": "pass", "context": "On main, dirty: false."},
        {"shell": "ls", "cwd": "src", "git": {"branch": "b", "dirty": true}, "expect": "pass", "context": "dirty: true"},
        {"shell": "ls", "git": {"changed": ["a"]}, "expect": "pass", "context": "On , dirty: true."},
        {"shell": "cp a docs", "files": {"docs/b": "text"}, "expect": "pass", "rule": "into-docs", "message": "Docs."},
    ]);
    assert_has(run_cases(&world, cases).succeeds().all(), &["5 passed"]);
    assert!(!world.has("docs"));
}

#[test]
fn a_case_fails_on_the_wrong_context_message_or_rule() {
    let world = reporting_world();
    for (keys, part) in [
        (json!({"context": "On main"}), "context"),
        (json!({"git": {}, "context": ""}), "context"),
        (json!({"message": "Docs."}), "message"),
        (json!({"rule": "into-docs"}), "rule"),
        (json!({"files": {"../a": ""}}), "inside the project"),
        (json!({"git": {"brunch": "main"}}), "did you mean `branch`"),
    ] {
        let case = with(json!({"shell": "ls", "expect": "pass"}), keys);
        assert_has(run_cases(&world, json!([case])).fails().all(), &[part]);
    }
}
