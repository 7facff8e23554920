//! Each thing that the first release stored opens whole, and still has its effect.

use super::machine::{PROJECT, STATE, Upgraded, files};
use crate::support::*;
use serde_json::{Value, json};

const IMPORTED: [&str; 7] = ["claude", "gemini", "codex", "copilot", "cursor", "deepv", "claw"];

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn search() -> Value {
    tool("google_web_search", json!({"query": "a"}))
}

#[track_caller]
fn assert_agents_have_their_files_back(machine: &Upgraded) {
    let originals = files("before-import");
    assert_eq!(originals.len(), IMPORTED.len() + 1);
    for (name, text) in originals {
        assert_eq!(machine.world.read(machine.world.root.join(&name)), text, "{name}");
    }
    for file in ["../.config/hookbox/settings.json", ".hookbox/settings.json"] {
        assert!(!machine.world.read(file).contains("Imported from"), "{}", machine.world.read(file));
    }
}

#[test]
fn the_settings_of_every_layer_are_in_force() {
    let machine = Upgraded::new();
    assert_has(machine.hookbox(&["check"]).succeeds().stdout, &["22 hooks, 0 errors"]);
    assert_eq!(machine.decide(&shell("ls")), json!({"verdict": "no-opinion"}));
    assert_verdict(&machine.decide(&shell("publish")), "deny", &["CI publishes."]);
    assert_verdict(&machine.decide(&tool("write_file", json!({"file_path": "vendor/a.c"}))), "deny", &["vendor"]);
    let fetch = tool("web_fetch", json!({"url": "https://example.com/"}));
    assert_verdict(&machine.decide(&fetch), "deny", &[r#"{"from":"user"}"#]);
}

#[test]
fn the_cases_pass() {
    assert_has(Upgraded::new().hookbox(&["test"]).succeeds().stdout, &["13 passed, 0 failed"]);
}

#[test]
fn approved_hooks_still_run() {
    let machine = Upgraded::new();
    assert_eq!(machine.decide(&shell("migrate")), json!({"verdict": "deny", "reason": "from check.sh"}));
    assert_eq!(machine.decide(&shell("release")), json!({"verdict": "ask", "reason": "Ask the team."}));
    assert_eq!(machine.decide(&search()), json!({"verdict": "deny", "reason": r#"{"from":"project"}"#}));
}

#[test]
fn approvals_still_notice_a_change() {
    let machine = Upgraded::new();
    machine.world.write("denier.wasm", "no longer a plugin");
    assert_eq!(machine.decide(&search())["reason"], r#"{"from":"project"}"#, "the approved copy runs");
    machine.world.write("rules.txt", "Changed.\n");
    let decision = machine.decide(&shell("migrate"));
    assert_verdict(&decision, "ask", &["`check`", "rules.txt has changed"]);
    assert_has(machine.hookbox(&["trust", "--show"]).all(), &["Covered by the approval.", "Changed."]);
}

#[test]
fn a_plugin_finds_its_state() {
    let machine = Upgraded::new();
    assert_verdict(&machine.decide(&shell("count")), "ask", &["session 3, project 3"]);
    let elsewhere = with(shell("count"), json!({"session": "new"}));
    assert_verdict(&machine.decide(&elsewhere), "ask", &["session 1, project 4"]);
}

#[test]
fn the_log_lists_every_entry_whole_and_grows() {
    let machine = Upgraded::new();
    let stored = json_lines(&machine.world.read(format!("{STATE}/log.jsonl")));
    let listed = || json_lines(&machine.hookbox(&["log", "--json", "-n", "0"]).succeeds().stdout);
    assert_eq!(stored.len(), 14);
    assert_eq!(listed(), stored);
    assert_has(machine.hookbox(&["log", "--verdict", "deny"]).succeeds().stdout, &["CI publishes.", "from gemini"]);
    machine.decide(&shell("ls"));
    assert_eq!(listed().split_last().unwrap().1, stored);
}

#[test]
fn recorded_events_are_replayed() {
    let machine = Upgraded::new();
    assert_has(machine.hookbox(&["replay"]).succeeds().stdout, &["13 events replayed, 0 changed"]);
    machine.world.system_settings("{}");
    let report = machine.hookbox(&["replay"]).stdout;
    assert_has(report, &["deny -> no-opinion", "publish", "13 events replayed, 1 changed"]);
}

#[test]
fn imported_hooks_still_run() {
    let machine = Upgraded::new();
    for (agent, event, tool, input, reason) in [
        ("claude", "PreToolUse", "Bash", json!({"command": "deploy"}), "from claude"),
        ("claude", "PreToolUse", "Write", json!({"file_path": "a", "content": "deploy"}), "from the project"),
        ("codex", "PreToolUse", "Bash", json!({"command": "deploy"}), "from codex"),
        ("gemini", "BeforeTool", "run_shell_command", json!({"command": "deploy"}), "from gemini"),
    ] {
        let payload = json!({
            "hook_event_name": event, "session_id": "s3", "cwd": PROJECT, "tool_name": tool, "tool_input": input,
        });
        assert_has(machine.run(agent, &payload).all(), &["deny", reason]);
    }
}

#[test]
fn undoing_the_imports_restores_each_file() {
    let machine = Upgraded::new();
    machine.hookbox(&["import", "claude", "--project", "--undo"]).succeeds();
    for agent in IMPORTED.iter().rev() {
        machine.hookbox(&["import", agent, "--undo"]).succeeds();
    }
    assert_agents_have_their_files_back(&machine);
}

#[test]
fn uninstalling_restores_each_file() {
    let machine = Upgraded::new();
    machine.hookbox(&["uninstall", "claude", "--project"]).succeeds();
    for agent in IMPORTED.iter().chain(&["opencode"]) {
        machine.hookbox(&["uninstall", agent]).succeeds();
    }
    assert_agents_have_their_files_back(&machine);
    for file in ["../.copilot/hooks/hookbox.json", "../.config/opencode/plugins/hookbox.js"] {
        assert!(!machine.world.has(file), "{file}");
    }
}

#[test]
fn installing_again_replaces_the_entries_and_keeps_the_way_back() {
    let machine = Upgraded::new();
    for agent in IMPORTED.iter().chain(&["opencode"]) {
        machine.hookbox(&["install", agent]).succeeds();
    }
    let registered = machine.world.read("../.gemini/settings.json");
    assert_eq!(registered.matches("--event BeforeTool ").count(), 1, "{registered}");
    machine.hookbox(&["uninstall", "claude", "--project"]).succeeds();
    for agent in IMPORTED {
        machine.hookbox(&["uninstall", agent]).succeeds();
    }
    assert_agents_have_their_files_back(&machine);
}
