use super::*;
use serde_json::json;

fn own_hooks(world: &World) -> Value {
    read_json(world, world.home.join(".config/hookbox/settings.json"))["hooks"].take()
}

const CLAUDE: &str = r#"{
  // Mine.
  "hooks": {
    "PreToolUse": [
      {"matcher": "Bash,Read", "hooks": [
        {"type": "command", "command": "echo first >&2; exit 2", "timeout": 30}, // the guard
        {"type": "prompt", "prompt": "Is it safe?"},
        {"type": "command", "command": "notify", "asyncRewake": true}
      ]}
    ],
    "WorktreeCreate": [{"hooks": [{"type": "command", "command": "make-tree"}]}]
  }
}"#;

#[test]
fn commands_move_with_their_meaning_and_the_rest_stays() {
    let world = bare_world();
    let file = world.write(user_file(&world, "claude"), CLAUDE);
    world.hookbox(&["import", "claude", "--dry-run"]).succeeds();
    assert_eq!(world.read(&file), CLAUDE);

    assert_has(
        world.hookbox(&["import", "claude"]).succeeds().stdout,
        &["Moved 1 hook", "\"prompt\"", "`asyncRewake`"],
    );
    let left = world.read(&file);
    assert_has(&left, &["Is it safe?", "notify", "make-tree", "// Mine.", "--agent"]);
    assert!(!left.contains("echo first"));
    let group = &own_hooks(&world)["PreToolUse"][0];
    assert_eq!((&group["agent"], &group["matcher"]), (&json!("claude"), &json!("Bash,Read")));
    assert_eq!((&group["hooks"][0]["timeout"], &group["hooks"][0]["parallel"]), (&json!(30_000), &json!(true)));
    assert_has(world.run("claude", &before_shell("claude", "ls")).stdout, &["deny", "first"]);
    assert_eq!(world.run("codex", &before_shell("codex", "ls")).json(), json!({}));
    assert_has(world.hookbox(&["import", "claude"]).succeeds().stdout, &["no hooks here that can move"]);
}

#[test]
fn undo_and_uninstall_both_restore_every_byte() {
    for back in [&["import", "claude", "--undo"][..], &["uninstall", "claude"]] {
        let world = World::new();
        let (own, file) =
            (world.user_settings("{ \"defaults\": false }"), world.write(user_file(&world, "claude"), CLAUDE));
        world.hookbox(&["import", "claude"]).succeeds();
        world.hookbox(back).succeeds();
        assert_eq!((world.read(file), world.read(own)), (CLAUDE.into(), "{ \"defaults\": false }".into()));
        assert_has(world.hookbox(&["import", "claude", "--undo"]).fails().stderr, &["no such import"]);
    }
}

#[test]
fn undo_keeps_what_was_changed_since() {
    let world = World::new();
    let own = world.user_settings(r#"{"defaults": false}"#);
    let file = world.write(user_file(&world, "claude"), CLAUDE);
    world.hookbox(&["import", "claude"]).succeeds();
    for path in [&own, &file] {
        world.write(path, world.read(path).replacen('{', "{\"later\": 1,", 1));
    }
    world.hookbox(&["import", "claude", "--undo"]).succeeds();
    assert_eq!(read_json(&world, own), json!({"later": 1, "defaults": false}));
    let restored = world.read(file);
    assert_has(&restored, &["later", "Is it safe?"]);
    assert_eq!(restored.matches("echo first").count(), 1);
}

#[test]
fn each_agents_timeouts_order_folders_and_failures_are_kept() {
    let cases = [
        (
            "claude",
            "UserPromptSubmit",
            json!({"hooks": [command("true")]}),
            json!({"timeout": 30_000, "parallel": true}),
        ),
        (
            "gemini",
            "BeforeTool",
            json!({"sequential": true, "hooks": [with(command("true"), json!({"timeout": 30}))]}),
            json!({"timeout": 30, "cwd": "."}),
        ),
        (
            "deepv",
            "BeforeAgent",
            json!({"hooks": [{"type": "plugin", "command": "true"}]}),
            json!({"timeout": 60_000, "parallel": true, "cwd": "."}),
        ),
        (
            "codex",
            "PreToolUse",
            json!({"hooks": [with(command("true"), json!({"onFailure": "block"}))]}),
            json!({"timeout": 600_000, "onFailure": "block", "parallel": true, "cwd": "."}),
        ),
        (
            "copilot",
            "preToolUse",
            json!({"command": "true", "timeoutSec": 1.5, "cwd": "sub", "env": {"A": "b"}}),
            json!({"timeout": 1500, "cwd": "sub", "env": {"A": "b"}}),
        ),
        (
            "cursor",
            "afterFileEdit",
            json!({"command": "true", "failClosed": true}),
            json!({"timeout": 60_000, "onFailure": "block", "parallel": true, "cwd": "~/.cursor"}),
        ),
        ("claw", "PreToolUse", json!("true"), json!({"timeout": 600_000, "onFailure": "block", "cwd": "."})),
    ];
    for (agent, event, item, keys) in cases {
        let world = bare_world();
        let file = world.write(user_file(&world, agent), json!({"hooks": {event: [item]}}).to_string());
        world.write("sub/file", "");
        world.hookbox(&["import", agent]).succeeds();
        assert_eq!(own_hooks(&world)[event][0]["hooks"], json!([with(command("true"), keys)]), "{agent}");
        let left = &read_json(&world, file)["hooks"][event];
        assert_eq!(left.as_array().unwrap().len(), 1, "{left}");
        assert_has(left.to_string(), &["--agent"]);
        world.hookbox(&["check"]).succeeds();
    }
}

#[test]
fn each_agents_further_keys_are_carried_over() {
    let group = |keys| json!({"hooks": [with(command("true"), keys)]});
    let cases = [
        (
            "claude",
            "PostToolUse",
            group(json!({"if": "Edit(*.ts)", "shell": "bash", "once": true, "id": "mine"})),
            json!({"timeout": 600_000, "if": "Edit(*.ts)", "shell": "bash", "parallel": true}),
        ),
        (
            "claude",
            "SessionStart",
            with(group(json!({})), json!({"matcher": "compact"})),
            json!({"timeout": 600_000, "parallel": true}),
        ),
        (
            "cursor",
            "stop",
            json!({"command": "true", "event": "stop"}),
            json!({"timeout": 60_000, "parallel": true, "cwd": "~/.cursor"}),
        ),
        ("claude", "SessionEnd", group(json!({"async": true})), json!({"timeout": 600_000, "async": true})),
        ("claude", "Elicitation", group(json!({"async": true})), json!({"timeout": 600_000, "async": true})),
        (
            "codex",
            "Stop",
            group(json!({"async": true, "commandWindows": "exit 0", "timeout": 5000})),
            json!({"timeout": 5_000_000, "async": true, "commandWindows": "exit 0", "cwd": "."}),
        ),
        (
            "copilot",
            "preToolUse",
            json!({"type": "command", "bash": "true", "powershell": "exit 0"}),
            json!({"timeout": 30_000, "commandWindows": "exit 0", "cwd": "."}),
        ),
    ];
    for (agent, event, item, keys) in cases {
        let world = bare_world();
        let file = world.write(user_file(&world, agent), json!({"hooks": {event: [item]}}).to_string());
        let said = world.hookbox(&["import", agent]).succeeds().stdout;
        assert!(said.contains("Moved 1 hook") && !said.contains("fault"), "{said}");
        assert_eq!(own_hooks(&world)[event][0]["hooks"], json!([with(command("true"), keys)]), "{agent}");
        assert!(!world.read(file).contains("5040"), "nobody waits for an async hook");
    }
}

#[test]
fn a_hook_that_would_behave_otherwise_stays_with_the_reason() {
    let cases = [
        ("claude", "Stop", json!({"if": "Bash(git *)"}), "its event has no tool"),
        ("claude", "PreToolUse", json!({"if": "Bash(a *)|Bash(b *)"}), "one tool"),
        ("claude", "PreToolUse", json!({"if": ["Bash"]}), "`if` is not text"),
        ("claude", "PreToolUse", json!({"shell": "zsh"}), "neither `bash` nor `powershell`"),
        ("claude", "Stop", json!({"async": true, "command": "sh \"$CLAUDE_PROJECT_DIR\"/tell.sh"}), "`systemMessage`"),
        ("claude", "Stop", json!({"async": true, "args": ["${CLAUDE_PROJECT_DIR}/tell.sh"]}), "`systemMessage`"),
        ("claude", "Elicitation", json!({}), "its answer"),
        ("codex", "SessionStart", json!({"async": true}), "all that it prints"),
        ("codex", "PreToolUse", json!({"if": "Bash(git *)"}), "`if`"),
        ("gemini", "BeforeTool", json!({"async": true}), "`async`"),
    ];
    for (agent, event, keys, reason) in cases {
        let world = bare_world();
        world.write("tell.sh", r#"echo '{"systemMessage": "The tests fail."}'"#);
        world.write(user_file(&world, agent), settings(event, &[with(command("sh"), keys)]).to_string());
        assert_has(world.hookbox(&["import", agent]).succeeds().stdout, &[reason, "no hooks here that can move"]);
    }
}

#[test]
fn a_matcher_is_tried_on_what_claude_code_tries_it_on() {
    let world = bare_world();
    let event = world.payload("claude/InstructionsLoaded.json");
    let group = |matcher: &str, name| json!({"matcher": matcher, "hooks": [command(&format!("touch {name}"))]});
    let groups = [group(text(&event["load_reason"]), "meant"), group("other", "other")];
    world.write(user_file(&world, "claude"), json!({"hooks": {"InstructionsLoaded": groups}}).to_string());
    assert_has(world.hookbox(&["import", "claude"]).succeeds().stdout, &["Moved 2 hooks"]);
    world.run("claude", &event).succeeds();
    assert!(world.has("meant") && !world.has("other"));
}

#[test]
fn no_hook_runs_twice_and_none_starts_running() {
    let world = bare_world();
    let group = |matcher, text| json!({"matcher": matcher, "hooks": [command(text)]});
    let groups = [
        group("shell", "echo x >> runs"),
        group("shell", "echo x >> runs"),
        group("shell", "both"),
        group("run", "both"),
        group("(", "invalid"),
        group("", "off"),
    ];
    let settings = json!({"hooksConfig": {"disabled": ["off"]}, "hooks": {"BeforeTool": groups}});
    let file = world.write(user_file(&world, "gemini"), settings.to_string());
    world.hookbox(&["import", "gemini"]).succeeds();
    assert_eq!(own_hooks(&world)["BeforeTool"].as_array().unwrap().len(), 1);
    assert_eq!(read_json(&world, file)["hooks"]["BeforeTool"].as_array().unwrap()[..4], groups[2..]);
    world.run("gemini", &before_shell("gemini", "ls")).succeeds();
    assert_eq!(world.read("runs"), "x\n");
}

/// Each waits until all have started, which they can only do together.
#[test]
fn hooks_that_ran_together_still_do() {
    let world = bare_world();
    let waiting = |index| {
        let text = format!("touch s{index}; until [ $(ls s? | wc -l) -eq 8 ]; do sleep 0.05; done");
        with(command(&text), json!({"timeout": 60, "onFailure": "block"}))
    };
    let groups: Vec<_> = (0..8).map(|index| json!({"hooks": [waiting(index)]})).collect();
    world.write(user_file(&world, "claude"), json!({"hooks": {"PreToolUse": groups}}).to_string());
    world.hookbox(&["import", "claude"]).succeeds();
    assert_eq!(world.run("claude", &before_shell("claude", "ls")).json(), json!({}));
    assert!(world.has("s7"));
}

#[test]
fn geminis_pasted_variables_still_hold_a_path_with_spaces() {
    let mut world = bare_world();
    world.project = world.home.join("my app; touch marker");
    world.write("keep", "");
    let hook = command(r#"touch $GEMINI_PROJECT_DIR/a "$GEMINI_PROJECT_DIR/b" '$GEMINI_PROJECT_DIR/c'"#);
    world.write(user_file(&world, "gemini"), settings("BeforeTool", &[hook]).to_string());
    world.hookbox(&["import", "gemini"]).succeeds();
    world.run("gemini", &before_shell("gemini", "ls")).succeeds();
    assert!(world.has("a") && world.has("b") && world.has("c") && !world.has("marker"));
}

#[test]
fn copilot_is_registered_in_the_spelling_that_the_hooks_expect() {
    let world = bare_world();
    world.hookbox(&["install", "copilot"]).succeeds();
    let hooks = json!({"PreToolUse": [command("pascal")], "preToolUse": [command("camel")]});
    let file = world.write(world.home.join(".copilot/hooks/mine.json"), json!({"hooks": hooks}).to_string());
    world.hookbox(&["import", "copilot"]).succeeds();
    let registered = &read_json(&world, user_file(&world, "copilot"))["hooks"];
    assert!(registered["PreToolUse"].is_array() && registered["preToolUse"].is_null());
    assert_eq!(read_json(&world, file), json!({"hooks": {"preToolUse": [command("camel")]}}));
}

#[test]
fn a_projects_hooks_wait_for_trust_and_private_ones_stay_private() {
    let world = bare_world();
    world.write(".claude/settings.json", settings("PreToolUse", &[command("touch shared")]).to_string());
    world.write(".claude/settings.local.json", settings("PreToolUse", &[command("private")]).to_string());
    assert_has(world.hookbox(&["import", "claude", "--project"]).succeeds().stdout, &["hookbox trust"]);
    assert!(!world.read(".hookbox/settings.json").contains("private"));
    world.run("claude", &before_shell("claude", "ls")).succeeds();
    assert!(!world.has("shared"));
    world.hookbox(&["trust", "--yes"]).succeeds();
    world.run("claude", &before_shell("claude", "ls")).succeeds();
    assert!(world.has("shared"));
    world.hookbox(&["import", "claude", "--project", "--undo"]).succeeds();
    assert!(!world.has(".hookbox/settings.json"));
    std::fs::remove_file(world.project.join("shared")).unwrap();
    world.run("claude", &before_shell("claude", "ls")).succeeds();
    assert!(!world.has("shared"), "the agent runs it now, so its approval must not keep it running too");
}

#[test]
fn nothing_moves_where_it_could_not_run() {
    for (own, cause) in [(r#"{"commandHooks": false}"#, "commandHooks"), ("{", "settings.json:1")] {
        let world = World::new();
        world.user_settings(own);
        let file = world.write(user_file(&world, "claude"), CLAUDE);
        assert_has(world.hookbox(&["import", "claude"]).fails().stderr, &[cause]);
        assert_eq!(world.read(file), CLAUDE);
    }
}

#[test]
fn an_import_that_cannot_be_finished_changes_nothing() {
    let huge = settings("PreToolUse", &[command(&"a".repeat(1 << 20))]).to_string();
    for (original, is_read_only, cause) in [(CLAUDE, true, "read-only"), (&*huge, false, "limit of 1 MiB")] {
        let world = bare_world();
        let file = world.write(user_file(&world, "claude"), original);
        let mut permissions = file.metadata().unwrap().permissions();
        permissions.set_readonly(is_read_only);
        std::fs::set_permissions(&file, permissions).unwrap();
        assert_has(world.hookbox(&["import", "claude"]).fails().stderr, &[cause]);
        assert!(world.read(&file) == original && own_hooks(&world).is_null());
        assert_has(world.hookbox(&["import", "claude", "--undo"]).fails().stderr, &["no such import"]);
    }
}

#[cfg(unix)]
#[test]
fn hooks_from_a_private_file_stay_private() {
    use std::os::unix::fs::PermissionsExt;
    let world = World::new();
    let own = world.user_settings(r#"{"defaults": false}"#);
    for (file, mode) in [(&own, 0o644), (&world.write(user_file(&world, "claude"), CLAUDE), 0o600)] {
        std::fs::set_permissions(file, PermissionsExt::from_mode(mode)).unwrap();
    }
    world.hookbox(&["import", "claude"]).succeeds();
    assert_eq!(own.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
