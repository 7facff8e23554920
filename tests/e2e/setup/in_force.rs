//! When `check` and `doctor` pass, the policy is in force.

use super::*;
use serde_json::json;

fn installed_with(event: &str, keys: Value) -> World {
    let (world, group) = (World::new(), with(json!({"hooks": [command("true")]}), keys));
    world.user_settings(json!({"defaults": false, "hooks": {event: [group]}}));
    world.hookbox(&["install", "claude"]).succeeds();
    world
}

/// The texts of `doctor`'s findings of one level.
fn findings(world: &World, agent: &str, level: &str) -> String {
    let report = world.hookbox(&["doctor", agent, "--json"]).json();
    let all = report["sections"].as_array().unwrap().iter().flat_map(|section| section["findings"].as_array().unwrap());
    all.filter(|finding| finding["level"] == level).map(|finding| format!("{}\n", text(&finding["text"]))).collect()
}

#[test]
fn a_matcher_that_misses_an_agents_other_tools_is_offered_the_portable_name() {
    let check = |keys| installed_with("PreToolUse", keys).hookbox(&["check"]).succeeds().stdout;
    for matcher in ["Bash", "^Bash$", "Read|Bash", "(Bash|Write)"] {
        assert_has(check(json!({"matcher": matcher})), &["`Monitor`", "`PowerShell`", "match `run_shell_command`"]);
    }
    assert_has(check(json!({"matcher": "Edit"})), &["`NotebookEdit`", "`replace`"]);
    let imported = check(json!({"matcher": "Bash|Monitor", "agent": "claude"}));
    assert_has(imported, &["add `|PowerShell`", "remove the group's `agent`", "`run_shell_command`"]);
    for keys in [
        json!({"matcher": "run_shell_command"}),
        json!({"matcher": "Bash|run_shell_command"}),
        json!({"matcher": "Bash|Monitor|PowerShell", "agent": "claude"}),
        json!({"matcher": "mcp__github__.*", "agent": "claude"}),
        json!({"matcher": "github__create_issue"}),
        json!({"matcher": ".*"}),
    ] {
        assert_has(check(keys), &["0 warnings"]);
    }
}

#[test]
fn a_group_that_can_never_fire_is_a_fault() {
    let cases = [
        ("BeforeTool", json!({"matcher": "git push"}), "matches no tool"),
        ("BeforeTool", json!({"matcher": "Console"}), "matches no tool"),
        ("BeforeTool", json!({"matcher": "Bash(git *)"}), "not its arguments"),
        ("BeforeTool", json!({"matcher": "run_shell_comand"}), "no tool is known"),
        ("PreToolUse", json!({"matcher": "run_shell_command", "agent": "claude"}), "claude has no tool"),
        ("PreToolUse", json!({"matcher": "bash", "agent": "claude"}), "claude has no tool"),
        ("SessionStart", json!({"matcher": "Bash"}), "involves no tool"),
        ("BeforeTool", json!({"agent": "claude"}), "claude has no event `BeforeTool`"),
        ("BeforeModel", json!({}), "no agent here sends BeforeModel"),
        ("WorktreeCreate", json!({}), "no agent here sends WorktreeCreate"),
    ];
    for (event, keys, fault) in cases {
        assert_has(findings(&installed_with(event, keys), "claude", "fault"), &[fault]);
    }
}

#[test]
fn check_fails_for_an_event_that_is_not_registered() {
    let world = installed_with("BeforeTool", json!({}));
    world.only("SubagentStop", &[command("true")]);
    assert_has(
        world.hookbox(&["check"]).fails().stdout,
        &["not registered for SubagentStop", "hookbox install claude"],
    );
    world.hookbox(&["install", "claude"]).succeeds();
    world.hookbox(&["check"]).succeeds();
}

#[test]
fn an_entry_that_has_been_weakened_is_a_fault_until_install_mends_it() {
    let world = installed_with("BeforeTool", json!({}));
    let file = user_file(&world, "claude");
    let cases = [
        ("async", json!(true), "has `async`"),
        ("if", json!("Bash(git *)"), "has `if`"),
        ("timeout", json!(5), "times out before"),
        ("command", json!("/gone/hookbox"), "is not there"),
        ("args", json!(["run", "--agent", "gemini"]), "as if to `gemini`"),
        ("args", json!(["run", "--agent", "claude", "--event", "Stop"]), "takes each event for Stop"),
    ];
    for (key, value, fault) in cases {
        let mut settings = read_json(&world, &file);
        settings["hooks"]["PostToolUse"][0]["hooks"][0][key] = value;
        world.write(&file, settings.to_string());
        assert_has(findings(&world, "claude", "fault"), &[fault]);
        world.hookbox(&["install", "claude"]).succeeds();
    }
    assert_eq!(findings(&world, "claude", "fault"), "");
    world.only("BeforeTool", &[with(command("true"), json!({"timeout": 1_000_000}))]);
    assert_has(findings(&world, "claude", "fault"), &["shorter than the timeout of `true`"]);
}

#[test]
fn doctor_sees_the_settings_that_are_passed_over() {
    let cases = [
        (".hookbox/settings.jsonc", "{}", "settings.jsonc is ignored"),
        (".hookbox/settings.json", "{", "settings.json:1"),
        ("../.config/hookbox/settings.json", r#"{"defaults": false, "trustedKeys": ["RWQ"]}"#, "not a minisign"),
        #[cfg(target_os = "linux")]
        ("../../claude-code/managed-settings.d/1.json", r#"{"allowManagedHooksOnly": true}"#, "allowManagedHooksOnly"),
    ];
    for (file, content, fault) in cases {
        let world = installed_with("BeforeTool", json!({}));
        world.write(file, content);
        assert_has(findings(&world, "claude", "fault"), &[fault]);
    }
}

#[test]
fn doctor_lists_the_tools_that_it_does_not_know() {
    let world = installed_with("BeforeTool", json!({}));
    for name in ["Teleport", "mcp__files__move", "Bash"] {
        world.run("claude", &with(before_shell("claude", "ls"), json!({"tool_name": name}))).succeeds();
    }
    assert_has(
        findings(&world, "claude", "warning"),
        &["does not know, and judges only by their arguments: Teleport\n"],
    );
    assert_has(findings(&world, "claude", "note"), &["MCP tools were judged by their arguments: files__move\n"]);
    // A matcher may name a tool that has been met.
    world.user_settings(
        json!({"defaults": false, "hooks": {"BeforeTool": [{"matcher": "Teleport", "hooks": [command("true")]}]}}),
    );
    assert_eq!(findings(&world, "claude", "fault"), "");
}

#[test]
fn install_and_doctor_state_each_agents_gaps() {
    for (agent, ..) in FILES {
        let world = bare_world();
        let said = world.hookbox(&["install", agent]).succeeds().stdout;
        let limits: Vec<_> = said.lines().filter_map(|line| line.strip_prefix("  limit    ")).collect();
        assert!(!limits.is_empty(), "{said}");
        assert_has(&said, agent.parse::<hookbox_agents::Agent>().unwrap().gaps());
        assert_has(findings(&world, agent, "note"), &limits);
    }
}
