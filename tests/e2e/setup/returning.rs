//! Imported hooks go back to their agent as they now are, whatever has happened since.

use super::*;
use serde_json::json;
use std::fs;

const OWN: &str = "../.config/hookbox/settings.json";
const WAYS_BACK: [&[&str]; 2] = [&["uninstall"], &["import", "--undo"]];

fn guard(text: &str) -> Value {
    json!({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [command(text)]}]}})
}

fn lose_state(world: &World) {
    fs::remove_dir_all(world.home.join(".local/state")).unwrap();
}

fn edit(world: &World, path: &str, change: impl FnOnce(&mut Value)) {
    let mut settings = read_json(world, path);
    change(&mut settings);
    world.write(path, settings.to_string());
}

#[test]
fn every_agent_gets_its_own_words_back_without_the_record() {
    let named = json!({"type": "command", "command": "cat $GEMINI_PROJECT_DIR/a", "timeout": 30, "name": "mine"});
    let cases = [
        (
            "claude",
            "PreToolUse",
            json!({"matcher": "Bash", "hooks": [with(command("a"), json!({"args": ["b c"], "timeout": 5}))]}),
        ),
        ("gemini", "BeforeTool", json!({"sequential": true, "hooks": [named]})),
        ("deepv", "BeforeAgent", json!({"hooks": [command("a")]})),
        ("codex", "PreToolUse", json!({"hooks": [with(command("a"), json!({"onFailure": "block"}))]})),
        ("copilot", "preToolUse", with(command("a"), json!({"timeoutSec": 2, "cwd": "sub", "env": {"A": "b"}}))),
        ("cursor", "afterFileEdit", with(command("a"), json!({"failClosed": true, "matcher": "Write"}))),
        ("claw", "PreToolUse", json!("a")),
        ("claude", "PostToolUse", json!({"hooks": [with(command("a"), json!({"if": "Edit(*.ts)", "shell": "bash"}))]})),
        ("claude", "SessionEnd", json!({"hooks": [with(command("a"), json!({"async": true, "shell": "powershell"}))]})),
        ("claude", "PermissionRequest", json!({"matcher": "Bash", "hooks": [command("a")]})),
        ("codex", "Stop", json!({"hooks": [with(command("a"), json!({"async": true, "commandWindows": "b"}))]})),
        ("copilot", "preToolUse", json!({"type": "command", "bash": "a", "powershell": "b"})),
    ];
    for (agent, event, item) in cases {
        let (world, hooks) = (bare_world(), json!({event: [item]}));
        let file = world.write(user_file(&world, agent), json!({"hooks": hooks}).to_string());
        world.hookbox(&["import", agent]).succeeds();
        lose_state(&world);
        world.hookbox(&["uninstall", agent]).succeeds();
        assert_eq!(read_json(&world, file)["hooks"], hooks, "{agent}");
        assert_eq!(read_json(&world, OWN), json!({"defaults": false}), "{agent}");
    }
}

#[test]
fn a_key_that_was_added_since_goes_back_if_the_agent_has_it() {
    let cases = [
        ("claude", json!({"if": "Bash(git *)", "async": true}), None),
        ("codex", json!({"commandWindows": "other"}), None),
        ("claude", json!({"if": "run_shell_command(git *)"}), Some("portable name")),
        ("codex", json!({"if": "Bash(git *)"}), Some("has no `if`")),
        ("codex", json!({"shell": "powershell"}), Some("has no key")),
    ];
    for (agent, keys, reason) in cases {
        let world = bare_world();
        let file = world.write(user_file(&world, agent), guard("mine").to_string());
        world.hookbox(&["import", agent]).succeeds();
        edit(&world, OWN, |settings| {
            let hook = &mut settings["hooks"]["PreToolUse"][0]["hooks"][0];
            hook.as_object_mut().unwrap().remove("parallel");
            *hook = with(hook.take(), keys.clone());
        });
        let said = world.hookbox(&["uninstall", agent]).succeeds().stdout;
        match reason {
            None => {
                assert_eq!(read_json(&world, file)["hooks"]["PreToolUse"][0]["hooks"][0], with(command("mine"), keys))
            }
            Some(reason) => assert_has(said, &["cannot go back", reason]),
        }
        assert_eq!(world.read(OWN).contains("mine"), reason.is_some());
    }
}

#[test]
fn a_damaged_record_or_a_renamed_project_loses_no_hook() {
    for back in WAYS_BACK {
        let mut world = bare_world();
        let file = world.write(user_file(&world, "claude"), guard("mine").to_string());
        world.write(".claude/settings.json", guard("ours").to_string());
        world.hookbox(&["import", "claude"]).succeeds();
        world.hookbox(&["import", "claude", "--project"]).succeeds();
        world.write(world.home.join(".local/state/hookbox/imports/claude-user.json"), "");
        let renamed = world.home.join("renamed");
        fs::rename(&world.project, &renamed).unwrap();
        world.project = renamed;

        world.hookbox(&[back, &["claude", "--project"]].concat()).succeeds();
        assert_eq!(read_json(&world, ".claude/settings.json"), guard("ours"));
        assert!(!world.has(".hookbox/settings.json"));
        world.hookbox(&[back, &["claude"]].concat()).succeeds();
        assert!(world.read(file).contains("mine") && !world.read(OWN).contains("mine"));
    }
}

#[test]
fn edited_added_and_removed_hooks_go_back_as_they_now_are() {
    for back in WAYS_BACK {
        let world = bare_world();
        let listed = settings("PreToolUse", &["edited", "kept", "removed"].map(command));
        let file = world.write(user_file(&world, "claude"), listed.to_string());
        world.hookbox(&["import", "claude"]).succeeds();
        edit(&world, OWN, |own| {
            let hooks = &mut own["hooks"]["PreToolUse"][0]["hooks"];
            hooks[0]["command"] = "new form".into();
            hooks[0]["timeout"] = 7000.into();
            hooks[2] = with(command("added"), json!({"env": {"A": "b c"}}));
        });
        world.hookbox(&[back, &["claude"]].concat()).succeeds();
        let groups =
            [with(command("new form"), json!({"timeout": 7})), command("kept"), command("export A='b c'; added")];
        assert_eq!(
            read_json(&world, file),
            json!({"hooks": {"PreToolUse": groups.map(|hook| json!({"hooks": [hook]}))}})
        );
        assert_eq!(read_json(&world, OWN), json!({"defaults": false}));
    }
}

#[test]
fn what_cannot_go_back_stays_and_is_named() {
    let world = World::new();
    let hooks = [json!({"type": "wasm", "module": "builtin:rules"}), with(command("watch"), json!({"observe": true}))];
    let own = json!({"defaults": false, "hooks": {"PreToolUse": [{"agent": "claude", "hooks": hooks}]}});
    world.user_settings(&own);
    let said = world.hookbox(&["uninstall", "claude"]).succeeds().stdout;
    assert_has(said, &["`builtin:rules` under PreToolUse cannot go back", "only observes"]);
    assert_eq!(read_json(&world, OWN), own);
}

#[test]
fn the_original_comes_back_when_the_settings_are_lost_broken_or_made_portable() {
    let portable = settings("BeforeTool", &[command("mine")]).to_string();
    for now in [None, Some("{"), Some(&*portable)] {
        let world = bare_world();
        let file = world.write(user_file(&world, "claude"), guard("mine").to_string());
        world.hookbox(&["import", "claude"]).succeeds();
        fs::remove_file(world.project.join(OWN)).unwrap();
        now.map(|text| world.user_settings(text));
        world.hookbox(&["uninstall", "claude"]).succeeds();
        assert_eq!(read_json(&world, file), guard("mine"));
        assert_eq!(fs::read_to_string(world.project.join(OWN)).ok().as_deref(), now);
    }
}

#[test]
fn uninstall_says_when_a_projects_imported_hooks_stop_running() {
    let world = bare_world();
    world.hookbox(&["install", "claude"]).succeeds();
    world.project_settings(json!({"hooks": {"PreToolUse": [{"agent": "claude", "hooks": [command("true")]}]}}));
    world.hookbox(&["trust", "--yes"]).succeeds();
    let said = world.hookbox(&["uninstall", "claude"]).succeeds().stdout;
    assert_has(said, &["no longer run", "hookbox import claude --project --undo"]);
}

#[cfg(unix)]
#[test]
fn no_command_becomes_readable_by_more_users() {
    use std::os::unix::fs::PermissionsExt;
    let set_mode = |path: &std::path::Path, mode| fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap();
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    for (folder_mode, file_mode, own_mode) in [(0o700, 0o644, 0o600), (0o750, 0o644, 0o600), (0o755, 0o644, 0o644)] {
        let world = World::new();
        let own = world.user_settings(r#"{"defaults": false}"#);
        let file = world.write(user_file(&world, "claude"), guard("TOKEN=abc check").to_string());
        set_mode(&own, 0o644);
        set_mode(&file, file_mode);
        set_mode(file.parent().unwrap(), folder_mode);
        world.hookbox(&["import", "claude"]).succeeds();
        assert_eq!(mode(&own), own_mode);
        world.hookbox(&["import", "claude", "--undo"]).succeeds();
        assert_eq!(mode(&file), file_mode);
    }
    for has_record in [true, false] {
        let world = bare_world();
        let file = world.write(".claude/settings.json", format!("{:#}\n", guard("TOKEN=abc check")));
        set_mode(&file, 0o600);
        world.hookbox(&["import", "claude", "--project"]).succeeds();
        if !has_record {
            lose_state(&world);
        }
        world.hookbox(&["import", "claude", "--project", "--undo"]).succeeds();
        assert_eq!(mode(&file), 0o600);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_is_a_mount_of_its_own_is_written_in_place_or_not_at_all() {
    let world = bare_world();
    let original = guard("mine").to_string();
    let file = world.write(user_file(&world, "claude"), &original);
    let mounted = |options: &str, words: &str| {
        let mounts =
            "for file in ~/.config/hookbox/settings.json ~/.claude/settings.json; do mount --bind $file $file; done";
        let script = format!("{mounts} && mount -o remount,bind,{options} $file && exec \"$0\" {words}");
        finish(world.program("unshare").args(["--map-root-user", "--mount", "sh", "-c", &script, HOOKBOX]), b"")
    };
    assert_has(mounted("ro", "import claude").fails().stderr, &["Read-only"]);
    assert!(world.read(&file) == original && !world.read(OWN).contains("mine"));
    mounted("rw", "import claude").succeeds();
    assert!(world.read(OWN).contains("mine") && !world.read(&file).contains("mine"));
    assert_has(read_json(&world, &file).to_string(), &["--agent"]);
    mounted("rw", "uninstall claude").succeeds();
    assert_eq!((world.read(&file), world.read(OWN)), (original, r#"{"defaults": false}"#.into()));
}

#[test]
fn a_subproject_with_settings_of_its_own_gets_its_hooks_back() {
    let mut world = bare_world();
    world.write(".git/HEAD", "ref: refs/heads/main\n");
    world.project = world.project.join("web");
    world.project_settings(
        json!({"hooks": {"PreToolUse": [{"agent": "claude", "matcher": "Bash", "hooks": [command("ours")]}]}}),
    );
    world.hookbox(&["uninstall", "claude", "--project"]).succeeds();
    assert_eq!(read_json(&world, ".claude/settings.json"), guard("ours"));
}
