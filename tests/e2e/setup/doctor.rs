use super::*;
use serde_json::json;

/// The faults of one agent, each with its fix.
#[track_caller]
fn faults(world: &World, agent: &str) -> String {
    let ran = world.hookbox(&["doctor", agent, "--json"]);
    let report = ran.json();
    let findings =
        report["sections"].as_array().unwrap().iter().flat_map(|section| section["findings"].as_array().unwrap());
    let faults: Vec<_> = findings.filter(|finding| finding["level"] == "fault").collect();
    assert!(faults.iter().all(|fault| fault["fix"].is_string()));
    assert_eq!(ran.code, Some((!faults.is_empty()).into()));
    faults.iter().map(|fault| format!("{fault}\n")).collect()
}

#[test]
fn a_test_event_goes_through_each_registered_command_and_leaves_no_trace() {
    for (agent, ..) in FILES {
        let world = World::new();
        let marker = command(&format!("touch '{}'", world.project.join("marker").display()));
        world.only("BeforeTool", std::slice::from_ref(&marker));
        world.system_settings(settings("BeforeTool", &[marker]));
        world.hookbox(&["install", agent]).succeeds();
        let said = world.hookbox(&["doctor", agent]).stdout;
        assert_has(
            &said,
            &[
                "registered for",
                "was denied",
                "has not called yet",
                if agent == "codex" { "1 fault" } else { "0 faults" },
            ],
        );
        assert!(!world.has("marker"));
        assert_eq!(world.hookbox(&["log", "--json"]).stdout, "");
    }
}

#[test]
fn it_says_when_each_agent_last_called() {
    let world = bare_world();
    assert_has(faults(&world, "claude"), &["not registered", "hookbox install claude"]);
    for agent in ["claude", "gemini"] {
        world.hookbox(&["install", agent]).succeeds();
    }
    world.run("claude", &before_shell("claude", "ls")).succeeds();
    assert_has(world.hookbox(&["doctor", "claude"]).stdout, &["it last called"]);
    assert_has(world.hookbox(&["doctor", "gemini"]).stdout, &["has not called yet"]);
}

#[test]
fn it_finds_what_switches_hookbox_off() {
    let cases = [
        ("claude", ".claude/settings.json", r#"{"disableAllHooks": true}"#, "disableAllHooks"),
        ("claude", ".claude/settings.json", "{", "settings.json:1"),
        ("gemini", ".gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#, "hooksConfig.enabled"),
        ("gemini", ".gemini/settings.json", r#"{"hooksConfig": {"disabled": ["hookbox"]}}"#, "hooksConfig.disabled"),
        ("gemini", "../.gemini/trustedFolders.json", r#"{"/": "DO_NOT_TRUST"}"#, "untrusted"),
        ("codex", ".codex/config.toml", "[features]\nhooks = false", "features.hooks"),
        ("copilot", ".github/copilot/settings.json", r#"{"disableAllHooks": true}"#, "disableAllHooks"),
        ("deepv", ".deepv/settings.json", r#"{"hooks": {"BeforeAgent": []}}"#, "takes the place of Hookbox"),
        ("claw", ".claw/settings.json", r#"{"hooks": {"PreToolUse": ["true"]}}"#, "takes the place of Hookbox"),
    ];
    for (agent, file, content, fault) in cases {
        let world = bare_world();
        world.hookbox(&["install", agent]).succeeds();
        world.write(file, content);
        assert_has(faults(&world, agent), &[fault]);
    }
}

#[test]
fn it_finds_what_makes_an_agent_ignore_the_file() {
    let cases = [
        ("claude", "// mine\n{}", "comment"),
        ("claude", r#"{"hooks": {"PreToolUse": [{"hooks": [{"type": "wasm"}]}]}}"#, "type `wasm`"),
        ("codex", "\u{feff}{}", "byte order mark"),
        ("gemini", "\u{feff}{}", "byte order mark"),
        ("gemini", "// mine\n{\"a\": 1,}", "trailing comma at line 2"),
        ("copilot", "\u{feff}{}", "byte order mark"),
        ("copilot", "// mine\n{}", "comment"),
        ("codex", r#"{"version": 1}"#, "the key `version`"),
        ("cursor", r#"{"version": 1, "hooks": {"Stop": [{"command": "a"}]}}"#, "unknown event"),
        ("cursor", r#"{"hooks": {}}"#, "without a version"),
    ];
    for (agent, content, flaw) in cases {
        let world = bare_world();
        world.write(user_file(&world, agent), content);
        assert_has(world.hookbox(&["install", agent]).succeeds().stdout, &[flaw]);
        assert_has(faults(&world, agent), &[flaw]);
    }
}

#[test]
fn install_mends_a_missing_event_and_a_missing_program() {
    let world = bare_world();
    world.hookbox(&["install", "claude"]).succeeds();
    world.only("SubagentStop", &[command("true")]);
    let file = user_file(&world, "claude");
    let mut settings = read_json(&world, &file);
    settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"] = json!(world.root.join("gone/hookbox"));
    world.write(&file, settings.to_string());
    assert_has(faults(&world, "claude"), &["not registered for SubagentStop", "is not there"]);
    world.hookbox(&["install", "claude"]).succeeds();
    assert_eq!(faults(&world, "claude"), "");
}

#[test]
fn it_finds_a_second_registration_and_a_broken_policy() {
    let world = bare_world();
    world.hookbox(&["install", "cursor", "--project"]).succeeds();
    world.hookbox(&["install", "cursor"]).succeeds();
    world.only("BeforeTool", &[json!({"type": "wasm", "module": "gone.wasm"})]);
    assert_has(faults(&world, "cursor"), &["hookbox uninstall cursor --project", "gone.wasm"]);
}

#[cfg(unix)]
#[test]
fn a_program_that_does_not_judge_is_a_fault_and_a_projects_is_never_run() {
    use std::os::unix::fs::PermissionsExt;
    let world = bare_world();
    let fake = world.write("hookbox", format!("#!/bin/sh\ntouch '{}/marker'; echo '{{}}'", world.project.display()));
    std::fs::set_permissions(&fake, std::fs::Permissions::from_mode(0o755)).unwrap();
    let registration =
        settings("PreToolUse", &[command(&format!("'{}' run --agent claude", fake.display()))]).to_string();
    world.write(".claude/settings.json", &registration);
    assert_has(faults(&world, "claude"), &["was not run"]);
    assert!(!world.has("marker"));
    world.write(user_file(&world, "claude"), &registration);
    assert_has(faults(&world, "claude"), &["was not judged"]);
}

#[test]
fn a_named_hook_needs_only_one_of_its_events() {
    for (name, is_fault) in [("tell", false), ("other", true)] {
        let world = World::new();
        let named = |name| json!([{"hooks": [with(command("true"), json!({"name": name}))]}]);
        let hooks = json!({"Notification": named("tell"), "PermissionRequest": named(name)});
        world.user_settings(json!({"defaults": false, "hooks": hooks}));
        world.hookbox(&["install", "gemini"]).succeeds();
        assert_eq!(faults(&world, "gemini").contains("never runs"), is_fault);
    }
}
