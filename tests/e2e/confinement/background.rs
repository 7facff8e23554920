//! `"async": true`.

use super::*;

/// It ends only once the test has made the file `go`, and then denies.
fn held_back() -> Value {
    let text = "until [ -e go ]; do sleep 0.05; done; cat >> seen; echo late >&2; exit 2";
    with(command(text), json!({"async": true, "name": "slow"}))
}

fn logged(world: &World) -> Vec<Value> {
    let lines = world.hookbox(&["log", "--json", "--hook", "slow"]).stdout;
    lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["hooks"][0].clone()).collect()
}

#[test]
fn the_agent_does_not_wait_and_the_outcome_is_only_logged() {
    let world = World::new();
    world.only("BeforeTool", &[held_back()]);
    assert_verdict(&world.decide(&shell("ls")), "no-opinion", &[]);
    world.write("go", "");
    eventually(|| !logged(&world).is_empty());
    let run = &logged(&world)[0];
    assert_eq!((&run["outcome"], &run["reason"], &run["async"]), (&json!("deny"), &json!("late"), &json!(true)));
}

#[test]
fn a_stream_answers_on_and_waits_at_its_end() {
    use std::io::{BufRead, Write};
    let world = World::new();
    world.only("BeforeTool", &[held_back()]);
    let mut stream = world.command(&["run", "--agent", "generic", "--stream"]);
    let mut stream = stream.stdin(std::process::Stdio::piped()).stdout(std::process::Stdio::piped()).spawn().unwrap();
    stream.stdin.take().unwrap().write_all(format!("{}\n", shell("ls")).repeat(65).as_bytes()).unwrap();
    let lines = std::io::BufReader::new(stream.stdout.take().unwrap()).lines();
    let answers: Vec<_> = lines.take(65).map(Result::unwrap).collect();
    assert!(!answers[63].contains("did not run"));
    assert_has(&answers[64], &["did not run the `async` hooks", "64 earlier events"]);
    world.write("go", "");
    assert!(stream.wait().unwrap().success());
    assert_eq!(world.read("seen").matches("\"session_id\"").count(), 64);
}

#[test]
fn it_runs_after_a_deny_and_sees_the_output_as_redacted() {
    let world = World::new();
    world.write("go", "");
    let redactor = answering(json!({"hookSpecificOutput": {"updatedToolOutput": "hidden"}}));
    world.only("AfterTool", &[command("exit 2"), held_back(), redactor]);
    assert_eq!(world.decide(&after_shell("private"))["output"], "hidden");
    eventually(|| !logged(&world).is_empty());
    assert!(world.read("seen").contains("hidden") && !world.read("seen").contains("private"));
}

#[test]
fn one_that_cannot_start_is_reported_and_blocks_nothing() {
    let world = World::new();
    world.only("BeforeTool", &[held_back()]).system_settings(r#"{"commandHooks": false}"#);
    let decision = world.decide(&shell("ls"));
    assert_verdict(&decision, "no-opinion", &[]);
    assert_has(text(&decision["message"]), &["switched off"]);
    world.only("BeforeTool", &[with(held_back(), json!({"onFailure": "block"}))]);
    assert_has(world.hookbox(&["check"]).fails().all(), &["cannot block"]);
}
