use super::*;
use serde_json::json;
use std::fs;

const LIVED_IN: &str = "\u{feff}// mine\r\n{\r\n\t\"theme\": \"dark\", /* keep */\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [\
                        {\"hooks\": [{\"type\": \"command\", \"command\": \"say é\"}]}, // why\r\n\t\t],\r\n\t},\r\n}";

#[test]
fn every_other_byte_is_kept_and_uninstall_restores_the_file() {
    for (agent, ..) in FILES.into_iter().filter(|(agent, ..)| *agent != "opencode") {
        for original in [LIVED_IN, "{}", "", r#"{"version":1,"hooks":{}}"#] {
            let world = bare_world();
            let file = world.write(user_file(&world, agent), original);
            world.hookbox(&["install", agent]).succeeds();
            let installed = world.read(&file);
            let mut rest = installed.chars();
            assert!(original.chars().all(|old| rest.any(|new| new == old)), "{agent}: {installed}");
            assert!(!original.contains('\r') || !installed.replace("\r\n", "").contains('\n'), "{installed:?}");
            assert_has(&installed, &["--deadline"]);

            assert_has(world.hookbox(&["install", agent]).succeeds().stdout, &["Already registered"]);
            assert_eq!(world.read(&file), installed);
            world.hookbox(&["uninstall", agent]).succeeds();
            assert_eq!(world.read(&file), original, "{agent}");
        }
    }
}

#[test]
fn a_file_that_install_made_goes_again_and_a_dry_run_makes_none() {
    for (agent, user, project) in FILES {
        let world = bare_world();
        for (file, flag) in [(world.home.join(user), None), (world.project.join(project), Some("--project"))] {
            let run = |words: &[&str]| world.hookbox(&[words, &[agent], flag.as_slice()].concat()).succeeds();
            let summary = run(&["install", "--dry-run"]).stdout;
            assert!(summary.contains("Would change") && summary.lines().count() < 10, "{summary}");
            assert_has(run(&["install", "--diff"]).stdout, &["Would change", "--agent"]);
            assert!(!world.has(&file));
            run(&["install"]);
            run(&["uninstall", "--dry-run"]);
            assert!(world.has(&file), "{agent}");
            run(&["uninstall"]);
            assert!(!world.has(&file), "{agent}");
        }
    }
}

#[test]
fn each_agent_gets_its_own_units_form_and_switch() {
    let world = bare_world();
    let program = hookbox_common::paths::portable(&hookbox_common::paths::resolve(HOOKBOX.as_ref()));
    let hooks = |agent| {
        world.hookbox(&["install", agent]).succeeds();
        read_json(&world, user_file(&world, agent))["hooks"].take()
    };
    let args = |agent, event| ["run", "--agent", agent, "--event", event, "--deadline", "630000"];

    let claude = hooks("claude");
    let handler = json!({"type": "command", "command": program, "args": args("claude", "PreToolUse"), "timeout": 640, "onFailure": "block"});
    assert_eq!(claude["PreToolUse"], json!([{"hooks": [handler]}]));
    assert!(claude["Stop"][0]["hooks"][0]["onFailure"].is_null());
    assert!(claude["PostToolBatch"].is_array() && claude["PostToolUseFailure"].is_array());
    assert!(claude["PermissionRequest"].is_array() && claude["Notification"].is_array());
    assert!(claude["SubagentStop"].is_null());

    let codex = hooks("codex");
    assert_eq!(codex["PreToolUse"][0]["hooks"][0]["onFailure"], "block");
    assert_eq!(codex["SessionEnd"][0]["hooks"][0]["timeout"], 3);
    assert_has(text(&codex["SessionEnd"][0]["hooks"][0]["command"]), &["--deadline 2500"]);
    assert!(codex["PermissionRequest"].is_array());
    assert!(!world.has(world.home.join(".codex/config.toml")), "approval is Codex's to record");

    assert_eq!(hooks("gemini")["BeforeTool"][0]["hooks"][0]["timeout"], 640_000);
    assert_eq!(hooks("deepv")["BeforeTool"][0]["hooks"][0]["timeout"], 640_000);
    let copilot = json!({"type": "command", "exec": program, "args": args("copilot", "preToolUse"), "timeoutSec": 640});
    assert_eq!(hooks("copilot")["preToolUse"], json!([copilot]));
    assert_eq!(hooks("cursor")["preToolUse"][0]["failClosed"], true);
    assert_eq!(read_json(&world, user_file(&world, "cursor"))["version"], 1);
    assert_has(text(&hooks("claw")["PreToolUse"][0]), &["run --agent claw"]);
}

#[test]
fn it_says_what_is_left_to_do_and_what_cannot_be_enforced() {
    let world = bare_world();
    let said = |agent| world.hookbox(&["install", agent]).succeeds().stdout;
    assert_has(said("codex"), &["until you approve it", "It cannot ask"]);
    assert_has(said("deepv"), &["It cannot stop a tool"]);
    assert_has(said("claude"), &["failed tool's output"]);
    assert_has(world.hookbox(&["install", "generic"]).fails().stderr, &["has no settings"]);
}

#[test]
fn with_no_name_it_finds_the_agents_and_one_broken_file_stops_no_other() {
    let mut world = bare_world();
    world.env.insert("PATH".into(), world.root.join("bin").into());
    assert_has(world.hookbox(&["install"]).fails().stderr, &["no agent was found"]);
    fs::create_dir(world.home.join(".gemini")).unwrap();
    for (broken, cause) in [("{\n\"a\": }", "settings.json:2"), ("[]", "JSON object"), (r#"{"hooks": []}"#, "`hooks`")]
    {
        let file = world.write(user_file(&world, "claude"), broken);
        assert_has(world.hookbox(&["install"]).fails().stderr, &[cause]);
        assert_eq!(world.read(file), broken);
    }
    assert!(world.has(user_file(&world, "gemini")) && !world.has(user_file(&world, "codex")));
}

#[test]
fn events_and_long_timeouts_in_the_settings_are_provided_for() {
    let world = World::new();
    let slow = [json!({"hooks": [with(command("true"), json!({"timeout": 1_000_000}))]})];
    world.user_settings(json!({"defaults": false, "hooks": {"SubagentStop": slow, "WorktreeCreate": slow}}));
    world.project_settings(settings("CwdChanged", &[command("true")]));
    world.hookbox(&["install", "claude"]).succeeds();
    let hooks = &read_json(&world, user_file(&world, "claude"))["hooks"];
    assert_eq!(hooks["SubagentStop"][0]["hooks"][0]["timeout"], 1040);
    assert!(hooks["WorktreeCreate"].is_null(), "any hook there replaces git's worktrees");
    assert!(hooks["CwdChanged"].is_null(), "the project is not approved");
}

#[test]
fn an_old_entry_is_replaced_and_the_users_own_call_stays() {
    let world = bare_world();
    let own = command("hookbox run --agent claude --config mine.json");
    let file = user_file(&world, "claude");
    world.write(
        &file,
        settings("PreToolUse", &[command("'/old place/hookbox' run --agent claude"), own.clone()]).to_string(),
    );
    world.hookbox(&["install", "claude"]).succeeds();
    assert!(!world.read(&file).contains("old place"));
    world.hookbox(&["uninstall", "claude"]).succeeds();
    assert_eq!(read_json(&world, &file), settings("PreToolUse", &[own]));
}

#[test]
fn a_project_install_neither_doubles_hookbox_nor_hides_the_users_hooks() {
    let world = bare_world();
    world.hookbox(&["install", "codex"]).succeeds();
    assert_has(world.hookbox(&["install", "codex", "--project"]).succeeds().stdout, &["Already registered in ~"]);
    assert!(!world.has(".codex"));
    world.write(user_file(&world, "deepv"), settings("BeforeTool", &[command("guard")]).to_string());
    assert_has(world.hookbox(&["install", "deepv", "--project"]).fails().stderr, &["hookbox import deepv"]);
}

#[test]
fn someone_elses_opencode_plugin_is_not_overwritten() {
    let world = bare_world();
    let file = world.write(user_file(&world, "opencode"), "export const mine = 1;");
    world.hookbox(&["install", "opencode"]).fails();
    assert_eq!(world.read(file), "export const mine = 1;");
}

#[test]
fn it_precompiles_the_policy() {
    let world = World::with_own_cache();
    world.only("BeforeTool", &[puppet(json!({"verdict": "deny", "reason": "compiled"}))]);
    world.hookbox(&["install", "claude"]).succeeds();
    // Alone, the small executable can run only what is compiled.
    let alone = world.root.join(std::path::Path::new(HOOKBOX).file_name().unwrap());
    fs::hard_link(HOOKBOX, &alone).or_else(|_| fs::copy(HOOKBOX, &alone).map(drop)).unwrap();
    let ran = finish(world.program(alone).args(["run", "--agent", "generic"]), shell("ls").to_string().as_bytes());
    assert_eq!(ran.json()["reason"], "compiled");
}

#[cfg(unix)]
#[test]
fn modes_and_symlinked_dotfiles_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let world = bare_world();
    let real = world.write(world.home.join("dotfiles/claude.json"), "{}\n");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    let link = user_file(&world, "claude");
    fs::create_dir(link.parent().unwrap()).unwrap();
    symlink(&real, &link).unwrap();
    for (action, is_registered) in [("install", true), ("uninstall", false)] {
        world.hookbox(&[action, "claude"]).succeeds();
        assert!(link.is_symlink());
        assert_eq!(world.read(&real).contains("--agent"), is_registered);
        assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
    }
}

#[cfg(unix)]
#[test]
fn on_gemini_the_shell_refuses_the_tool_if_hookbox_is_killed() {
    let world = World::new();
    world.only("BeforeTool", &[command("kill -9 $PPID")]);
    world.hookbox(&["install", "gemini"]).succeeds();
    let settings = read_json(&world, user_file(&world, "gemini"));
    let line = text(&settings["hooks"]["BeforeTool"][0]["hooks"][0]["command"]);
    let ran = finish(world.program("sh").args(["-c", line]), before_shell("gemini", "ls").to_string().as_bytes());
    assert_eq!((ran.code, &*ran.stdout), (Some(2), ""));
    assert_has(ran.stderr, &["ended without an answer"]);
}
