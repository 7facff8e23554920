//! What is particular to Windows. `tests/windows/run` runs these under Wine.

#[allow(dead_code, unused_imports, reason = "shared with the end-to-end tests")]
mod support;

use hookbox_common::paths::{absolute, portable, resolve};
use serde_json::json;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use support::{World, assert_has, assert_verdict, command, eventually, shell, text, tool, with};

/// The cache's path must name its drive, which one from a build on Linux does not.
fn world() -> World {
    let mut world = World::new();
    let cache = std::path::absolute(&world.env["XDG_CACHE_HOME"]).unwrap();
    world.env.insert("XDG_CACHE_HOME".into(), cache.into());
    world
}

/// A command that starts this program again, for [`linger_as_hook`].
fn linger() -> String {
    format!("\"{}\" a_timeout_kills", std::env::current_exe().unwrap().display())
}

/// As a hook, it holds the file `alive` locked until the file `release` appears. With `DETACH`, it
/// leaves that to a child and exits.
fn linger_as_hook() {
    if std::env::var_os("DETACH").is_some() {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(std::env::args_os().skip(1)).env_remove("DETACH").stdout(Stdio::null());
        drop(child.spawn().unwrap());
    } else {
        let alive = File::create("alive").unwrap();
        alive.lock().unwrap();
        fs::write("started", "").unwrap();
        eventually(|| Path::new("release").exists());
    }
}

fn is_lingering(world: &World) -> bool {
    File::open(world.project.join("alive")).unwrap().try_lock().is_err()
}

#[test]
fn the_guards_stop_a_command() {
    let world = world();
    assert_has(world.hookbox(&["try", "git reset --hard"]).stdout, &["shell-guard", "git-discard"]);
    assert_verdict(&world.decide(&shell("git reset --hard")), "ask", &["git-discard"]);
    assert_verdict(&world.decide(&shell("git status")), "no-opinion", &[]);
}

#[test]
fn a_batch_file_in_the_user_s_profile_gets_the_event_and_can_deny() {
    let world = world();
    world.write(
        r"..\.deepv\hooks\guard.bat",
        "@echo off\r\nmore > event.json\r\necho no %HOOK_TOOL_NAME%\r\nexit 2\r\n",
    );
    world.only("BeforeTool", &[command(r"cmd /c %USERPROFILE%\.deepv\hooks\guard.bat")]);
    assert_verdict(&world.decide(&shell("dir & echo x > marker")), "deny", &["no run_shell_command"]);
    assert_has(world.read("event.json"), &["dir & echo x > marker"]);
    assert!(!world.has("marker"));
}

#[test]
fn a_quoted_path_with_spaces_runs_and_its_json_is_read() {
    let world = world();
    world.write(r"..\my hooks\ask.cmd", "@echo {\"decision\": \"block\", \"reason\": \"%~1\"}\r\n");
    world.only("BeforeTool", &[command(r#""%USERPROFILE%\my hooks\ask.cmd" "two words""#)]);
    assert_verdict(&world.decide(&shell("dir")), "deny", &["two words"]);
}

#[test]
fn a_timeout_kills_the_whole_tree() {
    if std::env::var_os("HOOK_EVENT").is_some() {
        return linger_as_hook();
    }
    let world = world();
    world.write("nested.bat", format!("@{}\r\n", linger()));
    world.only("BeforeTool", &[with(command("cmd /c nested.bat"), json!({"timeout": 15_000, "onFailure": "block"}))]);
    assert_verdict(&world.decide(&shell("dir")), "deny", &["time"]);
    assert!(world.has("started"));
    // Left alone, it would live for a minute.
    std::thread::sleep(Duration::from_secs(3));
    assert!(!is_lingering(&world));
}

#[test]
fn a_background_child_does_not_hold_the_agent_s_pipes() {
    // With a plugin that may use the network, `hookbox-full` runs the hooks.
    let relayed = json!({"type": "wasm", "module": "builtin:shell-guard", "grants": {"http": ["localhost"]}});
    for others in [vec![], vec![relayed]] {
        let world = world();
        let detaching = with(command(&linger()), json!({"env": {"DETACH": "1"}}));
        world.only("BeforeTool", &[others, vec![detaching]].concat());
        world.decide(&shell("dir"));
        eventually(|| world.has("started"));
        assert!(is_lingering(&world));
        world.write("release", "");
    }
}

#[test]
fn settings_and_state_go_to_the_profile_s_folders() {
    let mut world = world();
    for (variable, folder) in [("APPDATA", "Roaming"), ("LOCALAPPDATA", "Local")] {
        world.env.insert(variable.into(), world.home.join(folder).into());
    }
    let original = "\u{feff}{\r\n  \"defaults\": false\r\n}\r\n";
    let settings = world.write(r"..\Roaming\hookbox\config\settings.json", original);
    let guard =
        hookbox_engine::settings::module::BUILTINS.iter().find(|builtin| builtin.name == "shell-guard").unwrap();
    world.write(r"plugins\guard.wasm", guard.bytes);
    world.hookbox(&["add", r"plugins\guard.wasm", "--yes"]).succeeds();
    assert!(world.has(format!(r"..\Local\hookbox\state\modules\{}.wasm", guard.sha256)));
    assert_verdict(&world.decide(&shell("git reset --hard")), "ask", &["git-discard"]);
    world.hookbox(&["remove", "shell-guard"]).succeeds();
    assert_eq!(world.read(settings), original);
}

#[test]
fn every_spelling_of_a_path_resolves_to_one() {
    let world = world();
    let file = portable(&world.write(r"Sub\Notes.txt", ""));
    let (native, (drive, rest)) = (file.replace('/', r"\"), file.split_once(':').unwrap());
    for written in [
        "sub/NOTES.TXT".into(),
        r"absent\..\Sub\Notes.txt. ".into(),
        r"Sub\Notes.txt::$DATA".into(),
        r"~\project\Sub\Notes.txt".into(),
        native.to_lowercase(),
        format!(r"\\?\{native}"),
        format!(r"\\.\{native}"),
        format!("/{file}"),
        format!("/{}{rest}", drive.to_lowercase()),
        rest.into(),
    ] {
        assert_eq!(portable(&resolve(&absolute(&written, &world.project, &world.home))), file, "{written}");
    }
    assert_eq!(resolve(&world.project.join(r"SUB\New\a.txt")), world.project.join(r"Sub\New\a.txt"));
}

#[test]
fn protected_files_are_protected_in_every_spelling() {
    let mut world = world();
    world.env.insert("APPDATA".into(), world.home.join(r"AppData\Roaming").into());
    let write = |path| world.decide(&tool("write_file", json!({"file_path": path, "content": "{}"})));
    for path in [
        r".hookbox\settings.json",
        r".HookBox.\Settings.JSON",
        r"~\.SSH\id_ed25519",
        r"..\.claude\settings.json::$DATA",
        r"..\appdata\roaming\HOOKBOX\config\settings.json",
    ] {
        assert!(["deny", "ask"].contains(&text(&write(path)["verdict"])), "{path}");
    }
    assert!(!["deny", "ask"].contains(&text(&write(r"src\main.rs")["verdict"])));
}

#[test]
fn an_approval_holds_in_any_letter_case_and_covers_the_script() {
    let world = world();
    world.user_settings(json!({"defaults": false}));
    world.write(r"hooks\guard.bat", "@echo approved\r\n@exit 2\r\n");
    world.project_settings(support::settings("BeforeTool", &[command(r"hooks\guard.bat")]));
    world.hookbox(&["trust", "--yes"]).succeeds();
    let event = with(shell("dir"), json!({"cwd": portable(&world.project).to_uppercase()}));
    assert_verdict(&world.decide(&event), "deny", &["approved"]);
    world.write(r"hooks\guard.bat", "@echo x > marker\r\n");
    assert_has(world.decide(&event).to_string(), &["has changed"]);
    assert!(!world.has("marker"));
}

#[test]
fn a_command_with_grants_runs_only_if_it_is_unconfined() {
    let world = world();
    let hook = with(command("exit 0"), json!({"commandWindows": "echo x> ran", "grants": {"write": ["."]}}));
    world.only("BeforeTool", std::slice::from_ref(&hook));
    assert_verdict(&world.decide(&shell("ls")), "deny", &["cannot be confined", "\"unconfined\": true"]);
    assert!(!world.has("ran"));
    world.only("BeforeTool", &[with(hook, json!({"grants": {"unconfined": true}, "async": true}))]);
    assert_verdict(&world.decide(&shell("ls")), "no-opinion", &[]);
    eventually(|| world.has("ran"));
}

#[test]
fn an_unconfined_task_runs_after_an_edit() {
    let world = world();
    let task = json!({"on": "edit", "run": ["cmd", "/C", "exit", "3"], "grants": {"unconfined": true}});
    world.user_settings(json!({"defaults": false, "tasks": [task]}));
    world.write("src/a.ts", "");
    let edit = with(tool("write_file", json!({"file_path": "src/a.ts", "content": ""})), json!({"event": "AfterTool"}));
    assert_verdict(&world.decide(&edit), "deny", &["exit code 3"]);
}
