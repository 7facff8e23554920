//! Command hooks that misbehave, and the answers that they may give.

use super::answering;
use crate::support::*;
use serde_json::{Value, json};

fn decide(hook: Value) -> Value {
    World::new().only("BeforeTool", &[hook]).decide(&shell("ls"))
}

/// A zombie that nobody has reaped yet is not running.
fn is_running(world: &World, pid: &str) -> bool {
    let state = finish(world.program("ps").args(["-o", "stat=", "-p", pid.trim()]), b"").stdout;
    !state.trim().is_empty() && !state.trim().starts_with('Z')
}

#[test]
fn a_failure_names_the_hook_and_the_cause_and_follows_on_failure() {
    let failures = [
        ("kill -9 $$", "SIGKILL"),
        ("echo why >&2; exit 1", "code 1: why"),
        ("no-such-program", "could not be started"),
        ("sleep 9", "timed out after 1000 ms"),
        ("yes", "output limit"),
        ("yes >&2", "output limit"),
        (r#"echo '{"a":'"#, "malformed"),
        (r#"echo '{"decision":"maybe"}'"#, "unknown value"),
    ];
    for (script, cause) in failures {
        let timeout = if script.starts_with("sleep") { 1000 } else { 60_000 };
        let hook = with(command(script), json!({"name": "flaky", "timeout": timeout}));
        let warned = decide(hook.clone());
        assert_verdict(&warned, "no-opinion", &[]);
        assert_has(text(&warned["message"]), &["flaky", cause]);
        assert_verdict(&decide(with(hook, json!({"onFailure": "block"}))), "deny", &["flaky", cause]);
    }
}

#[test]
fn stray_text_never_turns_a_deny_into_a_pass() {
    let deny = r#"'{"decision":"block","reason":"x"}'"#;
    let scripts = [
        format!("echo hi; echo {deny}"),
        format!("printf hi; echo {deny}; echo bye"),
        format!("echo '{{}}'; echo {deny}; echo '{{\"decision\":\"approve\"}}'"),
        format!("echo 'set {{ of things'; echo {deny}"),
        format!(r"printf '\357\273\277'; echo {deny}; printf '\377\r\n'"),
        r#"printf '{\n  "decision": "block",\n  "reason": "x"\n}\n'"#.into(),
        r#"echo '{"decision": "block", "reason": "x is "quoted""}'"#.into(),
    ];
    for script in scripts {
        assert_verdict(&decide(command(&script)), "deny", &["x"]);
    }
}

#[test]
fn echoed_text_cannot_approve() {
    let world = World::new();
    world.only("BeforeTool", &[command(r#"echo checking; jq -r .tool_input.command"#)]);
    assert_verdict(&world.decide(&shell(r#"{"decision":"approve"}"#)), "no-opinion", &[]);
}

#[test]
fn exit_2_denies_with_whatever_was_said() {
    assert_verdict(&decide(with(command("exit 2"), json!({"name": "mute"}))), "deny", &["mute"]);
    assert_eq!(decide(command("echo out; exit 2"))["reason"], "out");
    assert_eq!(decide(command("echo err >&2; exit 2"))["reason"], "err");
    assert_eq!(decide(command(r#"echo '{"reason":"json"}'; exit 2"#))["reason"], "json");
    assert_verdict(&decide(command(r#"echo '{"decision":"approve"}'; exit 2"#)), "deny", &[]);
}

#[test]
fn claude_and_gemini_answers_keep_their_meaning() {
    let specific = |fields| json!({"hookSpecificOutput": fields});
    let cases = [
        (json!({}), json!({"verdict": "no-opinion"})),
        (json!({"decision": "allow"}), json!({"verdict": "no-opinion"})),
        (json!({"decision": "approve"}), json!({"verdict": "approve"})),
        (json!({"decision": "deny", "reason": "r"}), json!({"verdict": "deny", "reason": "r"})),
        (json!({"decision": "ask", "reason": "r"}), json!({"verdict": "ask", "reason": "r"})),
        (json!({"systemMessage": "m"}), json!({"verdict": "no-opinion", "message": "m"})),
        (json!({"continue": false, "stopReason": "r"}), json!({"verdict": "deny", "reason": "r", "halt": true})),
        (specific(json!({"permissionDecision": "allow"})), json!({"verdict": "approve"})),
        (
            specific(json!({"permissionDecision": "ask", "permissionDecisionReason": "r"})),
            json!({"verdict": "ask", "reason": "r"}),
        ),
        (specific(json!({"additionalContext": "c"})), json!({"verdict": "no-opinion", "context": "c"})),
    ];
    for (answer, decision) in cases {
        assert_eq!(decide(answering(answer)), decision);
    }
    for key in ["updatedInput", "tool_input"] {
        assert_eq!(decide(answering(specific(json!({key: {"command": "pwd"}}))))["command"], "pwd");
    }
    assert_eq!(decide(command("echo plain")), json!({"verdict": "no-opinion", "message": "plain"}));
}

#[test]
fn a_large_event_or_one_with_a_nul_arrives_whole() {
    let world = World::new();
    world.only("BeforeTool", &[command("cat > stdin; echo is $(env | grep -q '^HOOK_TOOL_IN' && echo set)")]);
    for (content, variable) in [("x".repeat(2 << 20), "is"), ("a\0b".into(), "is set")] {
        let decision = world.decide(&tool("write_file", json!({"file_path": "a", "content": content})));
        assert_eq!(decision["message"], variable);
        let stdin: Value = serde_json::from_str(&world.read("stdin")).unwrap();
        assert!(stdin["tool_input"]["content"] == content && stdin["hookbox"]["tool"]["text"] == content);
    }
    world.only("AfterTool", &[command("env | grep '^HOOK_TOOL_OUT' || echo unset")]);
    assert_eq!(world.decide(&after_shell("a\0b"))["message"], "unset");
}

#[test]
fn a_hook_need_not_read_its_input() {
    let event = tool("write_file", json!({"file_path": "a", "content": "x".repeat(1 << 20)}));
    assert_eq!(World::new().only("BeforeTool", &[command("exit 0")]).decide(&event), json!({"verdict": "no-opinion"}));
}

#[test]
fn a_background_child_holds_up_neither_the_answer_nor_the_pipes() {
    let world = World::new();
    world.only("BeforeTool", &[command("sleep 300 & echo $! > pid; echo '{}'")]);
    assert_eq!(world.decide(&shell("ls")), json!({"verdict": "no-opinion"}));
    let pid = world.read("pid");
    assert!(is_running(&world, &pid));
    finish(world.program("sh").args(["-c", &format!("kill {pid}")]), b"").succeeds();
}

#[test]
fn a_timeout_kills_the_whole_tree() {
    let world = World::new();
    world.only(
        "BeforeTool",
        &[with(command("trap '' TERM; sleep 300 & echo $! > pid; wait"), json!({"timeout": 1000}))],
    );
    assert_has(text(&world.decide(&shell("ls"))["message"]), &["timed out"]);
    eventually(|| !is_running(&world, &world.read("pid")));
}

#[test]
fn stopping_hookbox_stops_its_hooks() {
    let world = World::new();
    world.only("BeforeTool", &[command("sleep 300 & echo $! > pid; kill $PPID; wait")]);
    assert_eq!(world.run("generic", &shell("ls")).code, Some(2));
    eventually(|| !is_running(&world, &world.read("pid")));
}

#[test]
fn the_deadline_denies_in_time_and_says_why() {
    let world = World::new();
    world.only("BeforeTool", &[with(command("sleep 300"), json!({"name": "slow"}))]);
    let mut run = world.command(&["run", "--agent", "generic", "--deadline", "500"]);
    assert_verdict(&finish(&mut run, shell("ls").to_string().as_bytes()).json(), "deny", &["slow", "deadline"]);
}

#[test]
fn a_folder_name_is_never_read_as_shell() {
    let mut world = World::new();
    world.project = world.home.join("my app; touch marker");
    let script = world.write("h.sh", "#!/bin/sh\necho ran\n");
    finish(world.program("chmod").arg("+x").arg(script), b"").succeeds();
    let without_shell = json!({"type": "command", "command": "${CLAUDE_PROJECT_DIR}/h.sh", "args": []});
    for hook in [command(r#""$CLAUDE_PROJECT_DIR/h.sh""#), without_shell] {
        assert_eq!(world.only("BeforeTool", &[hook]).decide(&shell("$(touch marker)"))["message"], "ran");
        assert!(!world.has("marker") && !world.home.join("marker").exists());
    }
}

#[test]
fn a_command_that_a_hook_quotes_stays_out_of_the_log() {
    let world = World::new();
    world.only("BeforeTool", &[command(r#"echo "Not allowed: $(jq -r .tool_input.command)"; exit 2"#)]);
    assert_verdict(&world.decide(&shell("echo swordfish | sudo -S true")), "deny", &["swordfish"]);
    assert_has(world.read(world.home.join(".local/state/hookbox/log.jsonl")), &["Not allowed: [input]\""]);
}

#[test]
fn args_reach_the_program_untouched_by_any_shell() {
    let hook = json!({"type": "command", "command": "printf", "args": ["%s|", "a b", "$HOME", "; x"]});
    assert_eq!(decide(hook)["message"], "a b|$HOME|; x|");
}

#[test]
fn a_command_starts_in_the_events_folder_unless_it_is_the_projects() {
    let world = World::new();
    let sub = world.write("sub/file", "").parent().unwrap().to_owned();
    let event = with(shell("ls"), json!({"cwd": sub}));
    assert_eq!(world.only("BeforeTool", &[command("pwd")]).decide(&event)["message"], json!(sub));
    world.user_settings(json!({"defaults": false, "trustedProjects": [world.project]}));
    world.project_settings(settings("BeforeTool", &[command("pwd")]));
    assert_eq!(world.decide(&event)["message"], json!(world.project));
}
