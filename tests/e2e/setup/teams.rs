//! What `import --project` leaves can be committed, and works for whoever clones it.

use super::*;
use serde_json::json;
use std::path::Path;

/// Each agent with its committed file and its event before a tool.
const SHARED: [(&str, &str, &str); 5] = [
    ("claude", ".claude/settings.json", "PreToolUse"),
    ("codex", ".codex/hooks.json", "PreToolUse"),
    ("gemini", ".gemini/settings.json", "BeforeTool"),
    ("copilot", ".github/hooks/ours.json", "preToolUse"),
    ("cursor", ".cursor/hooks.json", "preToolUse"),
];
const COUNT: &str = "echo x >> runs";

fn imported(agent: &str, file: &str, event: &str, is_on_path: bool) -> World {
    let mut world = machine();
    if is_on_path {
        put_on_path(&mut world);
    }
    let hooks = match agent {
        "copilot" | "cursor" => json!({"version": 1, "hooks": {event: [command(COUNT)]}}),
        _ => settings(event, &[command(COUNT)]),
    };
    world.write(file, hooks.to_string());
    world.hookbox(&["import", agent, "--project"]).succeeds();
    world
}

fn machine() -> World {
    let mut world = bare_world();
    world.env.insert("PATH".into(), "/usr/bin:/bin".into());
    world
}

fn put_on_path(world: &mut World) {
    let folder = world.root.join("bin");
    std::fs::create_dir(&folder).unwrap();
    std::os::unix::fs::symlink(HOOKBOX, folder.join("hookbox")).unwrap();
    world.env.insert("PATH".into(), format!("{}:/usr/bin:/bin", folder.display()).into());
}

fn clone_of(origin: &World) -> World {
    let world = machine();
    finish(world.program("cp").arg("-R").arg(origin.project.join(".")).arg("."), b"").succeeds();
    world
}

/// Starts every entry for an event in the user's and the project's file, as the agent would.
fn fire(world: &World, agent: &str, file: &str, event: &str) -> Vec<Ran> {
    let files = [user_file(world, agent), world.project.join(file)];
    let mut payload = before_shell(agent, "ls");
    payload["cwd"] = json!(world.project);
    let mut ran = Vec::new();
    for path in files.iter().filter(|path| path.exists()) {
        for item in read_json(world, path)["hooks"][event].as_array().unwrap() {
            let handler = item["hooks"].get(0).unwrap_or(item);
            let start = text(handler.get("exec").unwrap_or(&handler["command"]));
            let words: Vec<&str> = match handler["args"].as_array() {
                Some(args) => std::iter::once(start).chain(args.iter().map(text)).collect(),
                None => vec!["sh", "-c", start],
            };
            ran.push(finish(world.program(words[0]).args(&words[1..]), payload.to_string().as_bytes()));
        }
    }
    ran
}

#[track_caller]
fn assert_runs_once(world: &World, agent: &str, file: &str, event: &str) {
    world.hookbox(&["trust", "--yes"]).succeeds();
    for ran in fire(world, agent, file, event) {
        ran.succeeds();
    }
    assert_eq!(world.read("runs"), "x\n", "{agent}");
    let said = world.hookbox(&["doctor", agent]).stdout;
    assert_has(&said, &["was denied", if agent == "codex" { "until you approve" } else { "0 faults" }]);
    assert!(!said.contains("not those that") && !said.contains("outside Hookbox"), "{said}");
}

#[test]
fn the_project_holds_no_path_of_this_machine_and_its_hooks_still_run() {
    for (agent, file, event) in SHARED {
        for is_on_path in [true, false] {
            let world = imported(agent, file, event, is_on_path);
            assert_eq!(world.has(user_file(&world, agent)), !is_on_path || agent == "cursor", "{agent}");
            let committed = world.read(file);
            world.hookbox(&["install", agent, "--project"]).succeeds();
            assert_eq!(world.read(file), committed);
            for folder in [&world.root, Path::new(HOOKBOX).parent().unwrap()] {
                let found = finish(world.program("grep").arg("-rlF").arg(folder).arg("."), b"");
                assert_eq!((found.code, &*found.stdout), (Some(1), ""));
            }
            assert_runs_once(&world, agent, file, event);
        }
    }
}

#[test]
fn a_teammate_gets_the_hooks_once_however_hookbox_is_installed() {
    for (agent, file, event) in SHARED {
        let origin = imported(agent, file, event, true);
        for (is_on_path, is_registered) in [(true, false), (true, true), (false, true)] {
            // Cursor's login shell does not keep this PATH.
            if agent == "cursor" && !is_registered {
                continue;
            }
            let mut teammate = clone_of(&origin);
            if is_on_path {
                put_on_path(&mut teammate);
            }
            if is_registered {
                teammate.hookbox(&["install", agent]).succeeds();
            }
            assert_runs_once(&teammate, agent, file, event);
            assert_eq!(teammate.read(file), origin.read(file));
        }
    }
}

#[test]
fn a_teammate_without_hookbox_is_stopped_and_told_why() {
    for (agent, file, event) in SHARED {
        let teammate = clone_of(&imported(agent, file, event, true));
        let ran = fire(&teammate, agent, file, event).remove(0);
        assert_eq!(ran.code, Some(2), "{agent}");
        assert_has(ran.stderr, &["hookbox install"]);
        assert_has(teammate.hookbox(&["doctor", agent]).fails().stdout, &["not on PATH"]);
    }
    // A refusal would keep the turn from ending.
    let (agent, file, event) = SHARED[0];
    assert_eq!(fire(&clone_of(&imported(agent, file, event, true)), agent, file, "Stop")[0].code, Some(1));
}

#[test]
fn the_shared_entry_does_not_give_way_to_a_file_that_the_agent_ignores() {
    let (agent, file, event) = SHARED[0];
    let world = imported(agent, file, event, true);
    world.hookbox(&["install", agent]).succeeds();
    world.hookbox(&["trust", "--yes"]).succeeds();
    let send = || {
        let mut shared = world.command(&["run", "--agent", agent, "--unless-registered"]);
        finish(&mut shared, before_shell(agent, "ls").to_string().as_bytes()).succeeds();
        world.has("runs")
    };
    assert!(!send());
    let own = user_file(&world, agent);
    world.write(&own, format!("// Mine.\n{}", world.read(&own)));
    assert!(send());
}

#[test]
fn a_teammate_can_move_the_hooks_back() {
    let (agent, file, event) = SHARED[0];
    let origin = imported(agent, file, event, true);
    for back in [&["uninstall", agent, "--project"][..], &["import", agent, "--project", "--undo"]] {
        let teammate = clone_of(&origin);
        teammate.hookbox(back).succeeds();
        assert_eq!(read_json(&teammate, file), settings(event, &[command(COUNT)]));
    }
}

#[test]
fn an_earlier_entry_with_a_path_goes_and_a_hooks_own_path_is_pointed_out() {
    let mut world = machine();
    put_on_path(&mut world);
    world.hookbox(&["install", "claude", "--project"]).succeeds();
    let script = format!("sh {}/check.sh", world.project.display());
    world.write(".claude/settings.json", settings("Stop", &[command(&script)]).to_string());
    assert_has(world.hookbox(&["import", "claude", "--project"]).succeeds().stdout, &["check.sh` holds a path"]);
    assert!(!world.has(".claude/settings.local.json"));

    let hooks = json!({"hooks": {"preToolUse": [command("cat \"$COPILOT_HOOK_DIR/ours.json\"")]}});
    world.write(".github/hooks/ours.json", hooks.to_string());
    world.hookbox(&["import", "copilot", "--project"]).succeeds();
    let moved = &read_json(&world, ".hookbox/settings.json")["hooks"]["preToolUse"][0]["hooks"][0];
    assert_eq!(moved["env"]["COPILOT_HOOK_DIR"], ".github/hooks");
}
