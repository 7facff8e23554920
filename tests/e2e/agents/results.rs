//! What hooks learn from a tool's result, and that no part of one escapes a redactor.

use super::decoding::call;
use super::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

/// The keys that Hookbox treats in some special way, and some that it does not.
#[rustfmt::skip]
const KEYS: &[&str] = &[
    "type", "status", "mode", "filePath", "mimeType", "data", "blob", "base64", "content", "text", "stdout", "error",
    "structuredContent", "returnDisplay", "command", "name", "a \"quoted\"\nkey", "",
];

/// Stands for the token in a generated result.
const PLACE: &str = "<token>";

fn any_result() -> impl Strategy<Value = Value> {
    let text =
        prop::sample::select(&["", "text", "two\nlines", "a\": \"b", "image/png", PLACE, "before <token>\nafter"][..]);
    let leaf = prop_oneof![4 => text.prop_map(Value::from), 1 => Just(json!(7)), 1 => Just(Value::Null)];
    let result = leaf.prop_recursive(4, 24, 4, |inner| {
        let key = prop_oneof![6 => prop::sample::select(KEYS), 1 => Just(PLACE)];
        prop_oneof![
            1 => prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            3 => prop::collection::vec((key, inner), 0..4).prop_map(|entries| entries.into_iter().collect()),
        ]
    });
    result.prop_filter("it holds the token", |result| result.to_string().contains(PLACE))
}

#[test]
fn a_token_in_any_string_or_key_of_any_result_is_redacted() {
    let world = World::new();
    // Each agent's tool, the field that holds its result, and where the answer has the new one.
    let routes = [
        ("claude", "Bash", "tool_response", "/hookSpecificOutput/updatedToolOutput"),
        ("claude", "mcp__server__tool", "tool_response", "/hookSpecificOutput/updatedToolOutput"),
        ("codex", "mcp__server__tool", "tool_response", "/reason"),
        ("cursor", "MCP:tool", "tool_output", "/updated_mcp_tool_output"),
        ("opencode", "some_tool", "tool_response", "/tool_response"),
        ("grok", "server__tool", "tool_response", "/hookSpecificOutput/updatedToolOutput"),
    ];
    for (agent, tool, field, pointer) in routes {
        let mut stream = world.command(&["run", "--agent", agent, "--stream"]);
        let mut stream = stream.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let pipes = (stream.stdin.take().unwrap(), BufReader::new(stream.stdout.take().unwrap()).lines());
        let pipes = std::cell::RefCell::new(pipes);
        let event = agent.parse::<hookbox_agents::Agent>().unwrap().compose(&after_shell("out")).unwrap();
        let config = Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 150, ..Config::default() };
        let holds = TestRunner::new(config).run(&any_result(), |result| {
            let event = with(event.clone(), json!({"tool_name": tool, field: result}));
            let (events, answers) = &mut *pipes.borrow_mut();
            writeln!(events, "{}", event.to_string().replace(PLACE, &token())).unwrap();
            let answer: Value = serde_json::from_str(&answers.next().unwrap().unwrap()).unwrap();
            let redacted = answer.pointer(pointer).map(Value::to_string).unwrap_or_default();
            prop_assert!(
                redacted.contains("[REDACTED:") && !answer.to_string().contains(&token()),
                "{agent}: {answer}"
            );
            Ok(())
        });
        drop(pipes);
        stream.wait().unwrap();
        holds.unwrap();
    }
}

#[test]
fn a_structured_result_is_redacted_as_its_json_is_in_text() {
    let world = World::new();
    let value = ["wJ4lrXUt9FEMI7K", "MDENG2bPxRf1CY8zQ3vLm5Hs6"].concat();
    let results = [
        json!({"Credentials": {"SecretAccessKey": value, "Expiration": "2027-01-01"}, "count": 2}),
        json!({"content": [{"type": "text", "text": token()}], "structuredContent": {"status": {"api_key": value}}}),
    ];
    for result in results {
        let redacted = |result: Value| {
            let event =
                with(world.payload("claude/PostToolUse.mcp__demo__echo.json"), json!({"tool_response": result}));
            world.run("claude", &event).succeeds().json()["hookSpecificOutput"]["updatedToolOutput"].clone()
        };
        let as_text = redacted(result.to_string().into());
        assert!(!text(&as_text).contains(&value), "{as_text}");
        assert_eq!(redacted(result), serde_json::from_str::<Value>(text(&as_text)).unwrap());
    }
}

#[test]
fn groks_results_are_redacted_in_their_own_shapes() {
    let world = World::new();
    let redacted = |changes: Value| {
        let event = with(world.payload("grok/PostToolUse.run_terminal_command.json"), changes);
        world.run("grok", &event).succeeds().json()["hookSpecificOutput"]["updatedToolOutput"].clone()
    };
    let secret = token();
    let command = redacted(
        json!({"tool_response": {"type": "Bash", "output": secret.as_bytes(), "output_for_prompt": secret, "exit_code": 0}}),
    );
    assert_eq!(command["output"], json!([]));
    assert_has(text(&command["output_for_prompt"]), &["[REDACTED:"]);

    let search =
        redacted(json!({"tool_name": "grep", "tool_response": {"type": "GrepSearch", "stdout": secret.as_bytes()}}));
    let bytes: Vec<u8> = serde_json::from_value(search["stdout"].clone()).unwrap();
    assert!(bytes.starts_with(b"[REDACTED:"));

    let cut_off = redacted(json!({"tool_response": r#"{"type":"Bash","output":[1,2,"#, "toolResultTruncated": true}));
    assert_has(text(&cut_off["output_for_prompt"]), &["withheld"]);
}

#[test]
fn a_failed_command_is_an_error_wherever_that_can_be_known() {
    let world = World::new();
    let record = |id, code| json!({"type": "event_msg", "payload": {"type": "item_completed", "item": {"id": id, "exit_code": code}}});
    let transcript = world.write("transcript.jsonl", format!("{}\n{}\n", record("call_3", 3), record("call_0", 0)));
    for code in [0, 3] {
        let gemini_line = if code == 0 { String::new() } else { format!("Exit Code: {code}\n") };
        let cases = [
            (
                "gemini",
                json!({"tool_response": {"llmContent": format!("Output: Exit Code: 9\nend\n{gemini_line}Process Group PGID: 5")}}),
            ),
            ("codex", json!({"transcript_path": transcript, "tool_use_id": format!("call_{code}")})),
            (
                "copilot",
                json!({"toolResult": {"textResultForLlm": format!("a\n<shellId: 1 completed with exit code {code}>")}}),
            ),
            ("cursor", json!({"tool_output": json!({"output": "a", "exitCode": code}).to_string()})),
            ("opencode", json!({"exit_code": code})),
            ("grok", json!({"tool_response": {"type": "Bash", "exit_code": code}})),
        ];
        for (agent, changes) in cases {
            let agent: hookbox_agents::Agent = agent.parse().unwrap();
            let event = with(agent.compose(&after_shell("out")).unwrap(), changes);
            let tool = call(&world, agent, event).event().tool.clone().unwrap();
            assert_eq!((tool.is_error, tool.exit_code), (code != 0, Some(code)), "{agent}");
        }
    }
}
