//! Everything that the command runner of claw-code and mini_claude_code promises.

use crate::support::*;
use serde_json::{Value, json};

fn run(world: &World, event: &str, hooks: &[&str]) -> Ran {
    let listed_under = event.trim_end_matches("Failure");
    world.user_settings(json!({"defaults": false, "hooks": {listed_under: hooks}}));
    world.run("claw", &world.payload(&format!("claw/{event}.json")))
}

#[test]
fn exit_codes_mean_allow_deny_and_warn() {
    let world = World::new();
    let outcome = |hook| {
        let ran = run(&world, "PreToolUse", &[hook]);
        (ran.code.unwrap(), ran.stdout)
    };
    assert_eq!(outcome("exit 0"), (0, String::new()));
    assert_eq!(outcome("echo note"), (0, "note\n".into()));
    assert_eq!(outcome("echo no; exit 2"), (2, "no\n".into()));
    assert_eq!(outcome("echo '[rule] no'; exit 2"), (2, "Hookbox: [rule] no\n".into()));
    for (hook, cause) in [("exit 1", "code 1"), ("no-such-program", "could not be started")] {
        let (code, said) = outcome(hook);
        assert_eq!(code, 0);
        assert_has(said, &[hook, cause]);
    }
}

#[test]
fn hooks_run_in_order_until_one_denies() {
    let world = World::new();
    let ran = run(&world, "PreToolUse", &["sleep 0.1; echo a >> calls", "echo b >> calls; exit 2", "echo c >> calls"]);
    assert_eq!((ran.code, world.read("calls").as_str()), (Some(2), "a\nb\n"));
}

#[test]
fn a_bare_string_runs_in_a_login_shell_for_thirty_seconds() {
    let world = World::new();
    world.write(world.home.join(".profile"), "export FROM_PROFILE=yes\n");
    assert_eq!(run(&world, "PreToolUse", &["echo $FROM_PROFILE"]).stdout, "yes\n");
    assert_eq!(world.hookbox(&["list", "--json"]).json()[0]["entry"]["timeout"], 30_000);
}

#[test]
fn the_variables_describe_the_call() {
    let world = World::new();
    let show = r#"echo "$HOOK_EVENT|$HOOK_TOOL_NAME|$HOOK_TOOL_IS_ERROR|${HOOK_TOOL_OUTPUT-unset}""#;
    assert_eq!(run(&world, "PreToolUse", &[show]).stdout, "PreToolUse|bash|0|unset\n");
    assert_eq!(run(&world, "PostToolUse", &[show]).stdout, "PostToolUse|bash|0|README.md\n");
    assert_has(run(&world, "PostToolUseFailure", &[show]).stdout, &["PostToolUse|read_file|1|No such file"]);
    run(&world, "PreToolUse", &[r#"printf %s "$HOOK_TOOL_INPUT" > input"#]);
    assert_eq!(world.read("input"), text(&world.payload("claw/PreToolUse.json")["tool_input_json"]));
}

#[test]
fn its_payload_fields_are_there_on_every_agent() {
    let world = World::new();
    world.user_settings(
        json!({"defaults": false, "hooks": {"PreToolUse": ["cat > stdin"], "PostToolUse": ["cat > stdin"]}}),
    );
    let cases = [
        ("claw", "PreToolUse.json", Value::Null, false),
        ("claw", "PostToolUse.json", json!("README.md\n"), false),
        ("claude", "PreToolUse.Bash.json", Value::Null, false),
        ("claude", "PostToolUse.Bash.json", json!("hello"), false),
        ("claude", "PostToolUseFailure.Bash.json", json!("Exit code 3\noops"), true),
    ];
    for (agent, sample, output, is_error) in cases {
        let payload = world.payload(&format!("{agent}/{sample}"));
        world.run(agent, &payload).succeeds();
        let stdin: Value = serde_json::from_str(&world.read("stdin")).unwrap();
        assert_eq!((stdin.get("tool_output"), &stdin["tool_result_is_error"]), (Some(&output), &json!(is_error)));
        assert_eq!(serde_json::from_str::<Value>(text(&stdin["tool_input_json"])).unwrap(), payload["tool_input"]);
    }
}
