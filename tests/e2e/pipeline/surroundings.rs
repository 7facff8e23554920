//! Runs whose limits, signals, pipes or disk are against them.

use crate::support::*;
use serde_json::{Value, json};
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Stdio;

/// Sends an event to a Hookbox that a Bash has started after `setup`.
fn run_after(world: &World, setup: &str, options: &str, event: &Value) -> Ran {
    let script = format!(r#"{setup}; exec "$0" run {options}"#);
    finish(world.program("bash").args(["-c", &script, HOOKBOX]), format!("{event}\n").as_bytes())
}

/// The stream is served by the other executable.
const BOTH_EXECUTABLES: [&str; 2] = ["--agent generic", "--agent generic --stream"];

#[test]
fn a_parent_that_ignores_its_children_costs_no_exit_code() {
    let world = World::new();
    world.only("BeforeTool", &[command("echo no way; exit 2")]);
    for options in BOTH_EXECUTABLES {
        let decision = run_after(&world, "trap '' CHLD", options, &shell("ls")).json();
        assert_eq!(decision, json!({"verdict": "deny", "reason": "no way"}));
    }
}

#[test]
fn a_lack_of_descriptors_blocks_whatever_on_failure_says() {
    let world = bare_world();
    world.write("guard.sh", "exit 2");
    world.project_settings(settings("BeforeTool", &[with(command("sh guard.sh"), json!({"onFailure": "warn"}))]));
    world.hookbox(&["trust", "--yes"]).succeeds();
    let mut reasons = String::new();
    for limit in 4..20 {
        let decision = run_after(&world, &format!("ulimit -n {limit}"), "--agent generic", &shell("ls")).json();
        assert_verdict(&decision, "deny", &[]);
        reasons += text(&decision["reason"]);
    }
    assert_has(reasons, &["Hookbox could not start a process"]);
}

#[test]
fn a_file_size_limit_below_the_log_stops_no_decision_and_still_binds_hooks() {
    let world = World::new();
    world.write(world.home.join(".local/state/hookbox/log.jsonl"), "\n".repeat(10_000));
    world.only("BeforeTool", &[command("head -c 9000 /dev/zero > big; kill -l $?; exit 2")]);
    for options in BOTH_EXECUTABLES {
        assert_verdict(&run_after(&world, "ulimit -f 1", options, &shell("ls")).succeeds().json(), "deny", &["XFSZ"]);
    }
}

#[test]
fn a_failed_commands_secret_ends_the_turn_even_if_nothing_can_be_stored() {
    let redactor =
        r#"case $HOOK_TOOL_OUTPUT in *hunter2*) echo '{"hookSpecificOutput":{"updatedToolOutput":"_"}}'; esac"#;
    // The first leaves room for no byte, and the second for no file.
    for setup in ["ulimit -f 0", "mkdir -p ~/.local; touch ~/.local/state"] {
        for (output, halts) in [("Exit code 1\nhunter2", true), ("Exit code 1\nfine", false)] {
            let world = World::new();
            world.only("AfterTool", &[command(redactor)]);
            let failure = with(world.payload("claude/PostToolUseFailure.Bash.json"), json!({"error": output}));
            let mut batch = world.payload("claude/PostToolBatch.json");
            batch["tool_calls"][0]["tool_response"] = output.into();
            run_after(&world, setup, "--agent claude", &failure).succeeds();
            let answer = run_after(&world, setup, "--agent claude", &batch).json();
            assert_eq!(answer["decision"] == "block", halts, "{setup}: {answer}");
        }
    }
}

#[test]
fn streams_that_do_not_block_carry_the_whole_event_and_answer() {
    let world = World::new();
    world.only("AfterTool", &[command(r#"jq -c '{hookSpecificOutput: {updatedToolOutput: (.tool_output + "!")}}'"#)]);
    let output = "x".repeat(1 << 20);
    for options in BOTH_EXECUTABLES {
        let connect = || {
            let (ours, theirs) = UnixStream::pair().unwrap();
            theirs.set_nonblocking(true).unwrap();
            (ours, Stdio::from(OwnedFd::from(theirs)))
        };
        let ((mut input, stdin), (mut answers, stdout)) = (connect(), connect());
        let mut child = world.command(&["run"]).args(options.split(' ')).stdin(stdin).stdout(stdout).spawn().unwrap();
        // Small pieces keep this side the slower one.
        for piece in format!("{}\n", after_shell(&output)).as_bytes().chunks(64) {
            input.write_all(piece).unwrap();
        }
        drop(input);
        let (mut answer, mut piece) = (Vec::new(), [0; 64]);
        while let size @ 1.. = answers.read(&mut piece).unwrap() {
            answer.extend(&piece[..size]);
        }
        assert!(child.wait().unwrap().success());
        assert!(serde_json::from_slice::<Value>(&answer).unwrap()["output"] == format!("{output}!"));
    }
}

#[test]
fn an_event_whose_output_cannot_be_replaced_ends_neither_a_run_nor_a_stream() {
    let world = bare_world();
    let event = json!({"event": "AfterModel", "model": "gpt-5"});
    assert_verdict(&world.decide(&event), "no-opinion", &[]);
    // The failure withholds the response, and this event has no place for another.
    world.only("AfterModel", &[with(command("exit 1"), json!({"onFailure": "block"}))]);
    assert_verdict(&world.decide(&event), "deny", &["withheld"]);
    let lines = format!("{event}\n{}\n", shell("ls"));
    let ran = finish(&mut world.command(&["run", "--agent", "generic", "--stream"]), lines.as_bytes()).succeeds();
    let verdicts = ran.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["verdict"].clone());
    assert_eq!(verdicts.collect::<Vec<_>>(), ["deny", "no-opinion"]);
}
