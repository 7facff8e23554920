//! Settings files as people really write them.

use crate::support::*;
use serde_json::json;

const GUARD: &str = r#"{
  // Politik für alle
  "theme": "dark",
  "hooks": {
    "BeforeTool": [
      /* shell */ { "matcher": "run_shell_command", "sequential": true, "enabled": true,
        "hooks": [{ "type": "command", "command": "echo 'нет // 不'; exit 2", "timeout": 60000.0, },], },
    ],
  },
}"#;

fn user_file(world: &World) -> std::path::PathBuf {
    world.home.join(".config/hookbox/settings.json")
}

#[test]
fn comments_commas_and_encodings_change_nothing() {
    let world = World::new();
    let windows = format!("\u{feff}{}", GUARD.replace('\n', "\r\n"));
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(to_bytes).collect::<Vec<u8>>();
    for bytes in [GUARD.into(), windows.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        world.write(user_file(&world), bytes);
        assert_eq!(world.decide(&shell("ls")), json!({"verdict": "deny", "reason": "нет // 不"}));
    }
}

#[test]
fn the_built_in_guards_need_no_settings_and_outlast_unrelated_ones() {
    let world = World::new();
    assert_verdict(&world.decide(&shell("rm -rf /")), "deny", &[]);
    assert_eq!(world.decide(&shell("ls")), json!({"verdict": "no-opinion"}));
    for file in [String::new(), "// nothing yet".into(), settings("SessionEnd", &[command("true")]).to_string()] {
        world.user_settings(file);
        assert_verdict(&world.decide(&shell("rm -rf /")), "deny", &["delete"]);
    }
}

#[test]
fn config_takes_the_place_of_the_guards_and_the_users_hooks() {
    let world = World::new();
    world.user_settings(GUARD);
    world.write("other.json", settings("BeforeTool", &[command("echo other")]).to_string());
    let run = |file| {
        finish(
            &mut world.command(&["run", "--agent=generic", "--config", file]),
            shell("rm -rf /").to_string().as_bytes(),
        )
        .json()
    };
    assert_eq!(run("other.json"), json!({"verdict": "no-opinion", "message": "other"}));
    assert_verdict(&run("missing.json"), "deny", &["missing.json"]);
}

#[test]
fn a_mistake_in_one_entry_is_reported_and_blocks_and_leaves_the_others_running() {
    let mistakes = [
        (r#"{"matcher": {}, "hooks": [{"type": "command", "command": "touch ran"}]}"#, "`matcher`"),
        (
            r#"{"matcher": "(", "hooks": [{"type": "command", "command": "touch ran"}]}"#,
            "not a valid regular expression",
        ),
        (r#"{"mathcer": "x", "hooks": [{"type": "command", "command": "touch ran"}]}"#, "did you mean `matcher`"),
        (r#"{"agent": "cluade", "hooks": [{"type": "command", "command": "touch ran"}]}"#, "did you mean `claude`"),
        (r#"{"hooks": [{"type": "command", "command": "touch ran", "timout": 5}]}"#, "did you mean `timeout`"),
        (r#"{"hooks": [{"type": "command", "command": "touch ran", "timeout": "5s"}]}"#, "`timeout`"),
        (r#"{"hooks": [{"type": "comand", "command": "touch ran"}]}"#, "did you mean `command`"),
        (r#"{"hooks": [{"type": "command", "command": "touch ran", "command": "b"}]}"#, "given twice"),
        (r#"{"hooks": [{"type": "command", "command": "touch ran", "config": {}}]}"#, "does not apply"),
        (r#"{"hooks": [{"type": "command"}]}"#, "needs a `command`"),
        (r#"{"type": "command", "command": "touch ran"}"#, "inside a group"),
        ("7", "expected a group"),
    ];
    let world = World::new();
    for (group, cause) in mistakes {
        world.user_settings(format!(
            "{{\"defaults\": false, \"hooks\": {{\"BeforeTool\": [\"echo good\",\n{group}]}}}}"
        ));
        let decision = world.decide(&shell("ls"));
        assert_verdict(&decision, "deny", &[cause]);
        assert_has(text(&decision["message"]), &["good", "settings.json:2:", cause]);
        assert_has(world.hookbox(&["check"]).fails().stdout, &["settings.json:2:", cause]);
        assert!(!world.has("ran"));
    }
}

#[test]
fn a_broken_guard_still_blocks_but_only_where_it_would_have_run() {
    let world = World::new();
    let entry = json!({"type": "wasm", "module": "builtin:shell-guard", "confg": {}});
    world.user_settings(
        json!({"defaults": false, "hooks": {"BeforeTool": [{"matcher": "run_shell_command", "hooks": [entry]}]}}),
    );
    assert_verdict(&world.decide(&shell("ls")), "deny", &["did you mean `config`"]);
    assert_verdict(&world.decide(&tool("read_file", json!({"file_path": "a"}))), "no-opinion", &[]);
}

#[test]
fn an_unknown_event_is_reported_with_its_near_spelling() {
    let world = World::new();
    world.user_settings("{\"hooks\": {\n\"beforetool\": []}}");
    assert_has(text(&world.decide(&shell("ls"))["message"]), &["settings.json:2:", "did you mean `BeforeTool`"]);
    world.hookbox(&["check"]).fails();
}

#[test]
fn unreadable_settings_deny_but_never_hold_up_the_end_of_a_turn() {
    let world = World::new();
    let files: [(String, &str); 8] = [
        ("{\n\"hooks\": {".into(), "settings.json:2"),
        ("[]".into(), "must be a JSON object"),
        (r#"{"hooks": []}"#.into(), "object of events"),
        (r#"{"commandHooks": "no"}"#.into(), "`commandHooks`"),
        (r#"{"defaults": {"shel-guard": false}}"#.into(), "did you mean `shell-guard`"),
        (r#"{"version": 2}"#.into(), "newer Hookbox"),
        (format!("{{\"a\": {}", "[".repeat(100_000)), "nesting"),
        (" ".repeat(2 << 20), "1 MiB"),
    ];
    for (file, cause) in files {
        world.user_settings(&file);
        assert_verdict(&world.decide(&shell("ls")), "deny", &["settings.json", cause]);
        assert_verdict(&world.decide(&json!({"event": "AfterAgent"})), "no-opinion", &[]);
    }
}

#[test]
fn the_other_spellings_of_events_work_on_every_agent() {
    let world = World::new();
    let pairs = [
        ("PreToolUse", "BeforeTool"),
        ("PostToolUse", "AfterTool"),
        ("UserPromptSubmit", "BeforeAgent"),
        ("Stop", "AfterAgent"),
        ("PreCompact", "PreCompress"),
    ];
    for (spelling, event) in pairs {
        world.only(spelling, &[command("echo fired")]);
        assert_eq!(world.run("deepv", &world.payload(&format!("deepv/{event}.json"))).json()["systemMessage"], "fired");
    }
    world.only("TaskCreated", &[command("echo fired")]);
    assert_eq!(world.run("claude", &world.payload("claude/TaskCreated.json")).json()["systemMessage"], "fired");
}

#[test]
fn a_matcher_fires_on_the_agents_name_and_on_the_portable_one() {
    let world = World::new();
    for (matcher, fires) in
        [("Bash", true), ("run_shell_command", true), ("Read|Bash", true), ("Bas", false), ("bash", false)]
    {
        world.user_settings(json!({"hooks": {"BeforeTool": [{"matcher": matcher, "hooks": [command("echo fired")]}]}}));
        let answer = world.run("claude", &world.payload("claude/PreToolUse.Bash.json")).json();
        assert_eq!(answer["systemMessage"] == "fired", fires, "{matcher}");
    }
}

#[test]
fn a_file_in_a_legacy_encoding_is_refused_rather_than_misread() {
    let world = World::new();
    world.write(user_file(&world), b"{\"defaults\": {\"path-guard\": {\"readOnly\": [\"caf\xe9\"]}}}");
    assert_verdict(&world.decide(&shell("ls")), "deny", &["settings.json is not valid UTF-8; save it as UTF-8"]);
}

#[test]
fn an_event_outside_hooks_is_reported() {
    let world = World::new();
    world.user_settings(json!({"PreToolUse": [{"hooks": [command("exit 2")]}]}));
    assert_has(text(&world.decide(&shell("ls"))["message"]), &["`PreToolUse` is ignored here", "inside `hooks`"]);
}

#[test]
#[cfg(unix)]
fn a_link_to_settings_that_have_gone_is_not_taken_for_no_settings() {
    for link in [".config/hookbox/settings.json", ".config/hookbox"] {
        let world = World::new();
        let link = world.home.join(link);
        std::fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(world.home.join("dotfiles/moved"), link).unwrap();
        assert_verdict(&world.decide(&shell("ls")), "deny", &["dotfiles/moved, which is missing"]);
    }
}

#[test]
fn a_hookbox_folder_at_home_is_not_the_root_of_every_repository() {
    let world = World::new();
    world.write(".git/HEAD", "");
    world.write(world.home.join(".hookbox/settings.json"), "{}");
    assert_verdict(&world.decide(&shell("rm -rf .")), "deny", &["project"]);
    assert_eq!(world.decide(&shell("rm -rf build"))["verdict"], "no-opinion");
}

#[test]
fn a_missing_working_folder_is_named() {
    let world = World::new();
    world.only("BeforeTool", &[with(command("true"), json!({"cwd": "nowhere"}))]);
    assert_has(text(&world.decide(&shell("ls"))["message"]), &["nowhere, does not exist"]);
}

#[test]
fn a_misspelt_restriction_is_reported_on_every_event() {
    let world = World::new();
    world.system_settings(json!({"comandHooks": false}));
    assert_has(text(&world.decide(&shell("ls"))["message"]), &["did you mean `commandHooks`"]);
    world.hookbox(&["check"]).fails();
}
