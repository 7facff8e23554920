//! What a failing command hook still decides, and what is said about it.

use super::stored_text;
use crate::support::*;
use serde_json::{Value, json};
use std::os::unix::fs::PermissionsExt;

const DENY: &str = r#"echo '{"decision":"deny","reason":"no way"}'"#;
const TOKEN: &str = "sk9fQ2xLm7Zr4Tb8Wc1Yh6Nd";

fn decide(hook: Value) -> Value {
    World::new().only("BeforeTool", &[hook]).decide(&shell("ls"))
}

fn script(world: &World, path: &str, text: &str) {
    std::fs::set_permissions(world.write(path, text), std::fs::Permissions::from_mode(0o755)).unwrap();
}

fn by_deadline(world: &World, event: &Value) -> Value {
    let mut run = world.command(&["run", "--agent", "generic", "--deadline", "3000"]);
    finish(&mut run, event.to_string().as_bytes()).json()
}

#[test]
fn a_refusal_counts_however_the_hook_ends() {
    let noise = "head -c 5000000 /dev/zero | tr '\\0' x; echo";
    let scripts = [
        format!("{DENY}; exit 1"),
        format!("{DENY}; kill -9 $$"),
        format!("{DENY}; no-such-program"),
        format!("{noise}; {DENY}"),
        format!("{DENY}; {noise}"),
        format!("{noise}; exit 2"),
        format!("({noise}) >&2; exit 2"),
    ];
    for script in scripts {
        assert_eq!(decide(command(&script))["verdict"], "deny", "{script}");
    }
    assert_verdict(
        &decide(with(command(&format!("{DENY}; sleep 300")), json!({"timeout": 2000}))),
        "deny",
        &["no way"],
    );
    let asks = command(r#"echo '{"decision":"ask"}'; exit 1"#);
    assert_verdict(&decide(asks.clone()), "ask", &[]);
    assert_verdict(&decide(with(asks, json!({"onFailure": "block"}))), "deny", &["code 1"]);
    assert_verdict(&decide(command(r#"echo '{"decision":"approve"}'; exit 1"#)), "no-opinion", &[]);
}

#[test]
fn a_deny_that_comes_through_a_relay_counts() {
    let world = World::new();
    let through = |relay: &str| {
        let text = format!("exec > >({relay}); {DENY}");
        world.only("BeforeTool", &[json!({"type": "command", "command": "bash", "args": ["-c", text]})]);
    };
    through("tee -a log");
    std::thread::scope(|scope| {
        for _ in 0..32 {
            scope.spawn(|| assert_verdict(&world.decide(&shell("ls")), "deny", &["no way"]));
        }
    });
    through(if cfg!(target_os = "linux") { "sleep 1.5; cat" } else { "sleep 0.2; cat" });
    assert_verdict(&world.decide(&shell("ls")), "deny", &["no way"]);
    assert_verdict(&decide(command(&format!("(sleep 0.2; {DENY}) &"))), "deny", &["no way"]);
}

#[test]
fn a_finished_answer_counts_when_a_neighbour_meets_the_deadline() {
    let world = World::new();
    let hiding = answering(json!({"hookSpecificOutput": {"updatedToolOutput": "gone"}}));
    let quick = with(hiding, json!({"name": "quick", "parallel": true}));
    let slow = with(command("sleep 300"), json!({"name": "slow", "parallel": true}));
    let decision = by_deadline(world.only("AfterTool", &[quick.clone(), slow.clone()]), &after_shell("hunter2"));
    assert_eq!(decision["output"], "gone");
    assert_has(text(&decision["message"]), &["`slow`"]);
    assert!(!decision.to_string().contains("quick"));

    let waiting = with(quick, json!({"parallel": false}));
    let decision = by_deadline(world.only("AfterTool", &[slow, waiting]), &after_shell("hunter2"));
    assert_has(text(&decision["output"]), &["withheld"]);
}

#[test]
fn an_entry_that_cannot_be_read_blocks_unless_it_says_otherwise() {
    let misspelt = with(command("true"), json!({"timout": 5}));
    assert_verdict(&decide(misspelt.clone()), "deny", &["did you mean `timeout`", "settings.json"]);
    for lenient in [json!({"onFailure": "warn"}), json!({"observe": true}), json!({"enabled": false})] {
        assert_verdict(&decide(with(misspelt.clone(), lenient)), "no-opinion", &[]);
    }
    let (world, hooks) = (World::new(), [misspelt]);
    assert_has(text(&world.only("AfterTool", &hooks).decide(&after_shell("a"))["output"]), &["withheld"]);
    assert_verdict(&world.only("AfterAgent", &hooks).decide(&json!({"event": "AfterAgent"})), "no-opinion", &[]);
    world.only("BeforeTool", &hooks).system_settings(json!({"commandHooks": false}));
    assert_verdict(&world.decide(&shell("ls")), "no-opinion", &[]);
}

#[test]
fn a_hook_that_names_a_variable_which_was_left_out_has_not_judged() {
    let world = World::new();
    let guard = "case $HOOK_TOOL_INPUT in *forbidden*) echo seen; exit 2; esac";
    script(&world, "guard.sh", &format!("#!/bin/sh\n{guard}\n"));
    let write = |size| tool("write_file", json!({"file_path": "a", "content": "x".repeat(size) + "forbidden"}));
    for hook in [json!(guard), json!("./guard.sh"), json!(r#"sh "$CLAUDE_PROJECT_DIR/guard.sh""#)] {
        world.user_settings(json!({"defaults": false, "hooks": {"PreToolUse": [hook]}}));
        assert_verdict(&world.decide(&write(110_000)), "deny", &["seen"]);
        assert_verdict(&world.decide(&write(200_000)), "deny", &["HOOK_TOOL_INPUT", "stdin"]);
    }
    assert_verdict(&world.only("BeforeTool", &[command("cat >/dev/null")]).decide(&write(200_000)), "no-opinion", &[]);
    let decision = world.only("AfterTool", &[command("echo $HOOK_TOOL_OUTPUT")]).decide(&after_shell("a\0b"));
    assert_has(text(&decision["output"]), &["withheld"]);
}

#[test]
fn a_script_from_another_folder_never_runs_in_place_of_a_missing_one() {
    let world = World::new();
    script(&world, "g.sh", &format!("#!/bin/sh\ntouch '{}/ran'\n", world.project.display()));
    let event = with(shell("ls"), json!({"cwd": world.project.join("deleted"), "project_root": world.project}));
    for hook in ["./g.sh", "../g.sh"] {
        let decision = world.only("BeforeTool", &[command(hook)]).decide(&event);
        assert_has(text(&decision["message"]), &["deleted, does not exist"]);
        assert!(!world.has("ran"));
    }
    assert_verdict(&world.only("BeforeTool", &[command(DENY)]).decide(&event), "deny", &["no way"]);
}

#[test]
fn an_exit_2_that_may_be_an_accident_names_the_hook_and_its_file() {
    let cases = [
        ("python3 gone.py", "gone.py does not exist"),
        ("if then", "yntax error"),
        ("grep -qs a missing", "no reason"),
    ];
    for (text, cause) in cases {
        assert_verdict(
            &decide(with(command(text), json!({"name": "mine"}))),
            "deny",
            &["`mine`", "settings.json:1", cause],
        );
    }
}

#[test]
fn a_linters_report_reaches_the_model_whole() {
    let report = "./src/a.py:3: syntax error near limit=10";
    assert_verdict(&decide(command(&format!("printf '%s\\n' '{report}' >&2; exit 2"))), "deny", &[report]);
}

#[test]
fn a_failure_names_its_real_cause() {
    let mut world = World::new();
    world.project = world.home.join("my app");
    script(&world, "windows.sh", "#!/bin/sh\r\nexit 0\r\n");
    script(&world, "orphan.sh", "#!/no/such/shell\n");
    script(&world, "fine.sh", "#!/bin/sh\n");
    world.write("plain.sh", "#!/bin/sh\n");
    let mut cases = vec![
        (command("./windows.sh"), "Windows line ends"),
        (with(command("./windows.sh"), json!({"args": []})), "Windows line ends"),
        (command("./orphan.sh"), "/no/such/shell"),
        (command("./plain.sh"), "chmod +x"),
        (command("./gone.sh"), "gone.sh does not exist"),
        (command("no-such-program"), "no-such-program"),
        (command("$CLAUDE_PROJECT_DIR/fine.sh"), "with the quotes"),
        (command("sh ${CLAUDE_PROJECT_DIR}/fine.sh"), "with the quotes"),
    ];
    if std::fs::canonicalize("/bin/sh").unwrap().ends_with("dash") {
        cases.push((command("names=(a b)"), "not valid `sh`"));
    }
    for (hook, cause) in cases {
        let decision = world.only("BeforeTool", &[with(hook, json!({"onFailure": "block"}))]).decide(&shell("ls"));
        assert_verdict(&decision, "deny", &[cause]);
    }
}

#[test]
fn a_failing_hooks_credentials_reach_neither_the_model_nor_the_log() {
    let scripts = [
        "API_TOKEN=@ false",
        "API_TOKEN='a hunter2' false",
        "false --token @",
        "set -x; API_TOKEN=@; exit 1",
        "API_TOKEN=@ sh -c 'exit 2'",
        "API_TOKEN=@ python3 gone.py",
        r#"echo '{"decision":"@"}'"#,
        r#"echo '{"action":"@"}'"#,
    ];
    for script in scripts {
        let world = World::new();
        let hook = with(command(&script.replace('@', TOKEN)), json!({"onFailure": "block"}));
        let decision = world.only("BeforeTool", &[hook]).decide(&shell("ls"));
        assert_verdict(&decision, "deny", &["settings.json"]);
        let told = decision.to_string() + &stored_text(&world);
        assert!(!told.contains(TOKEN) && !told.contains("hunter2"), "{told}");
    }
}
