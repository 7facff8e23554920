//! What each agent is told, held against what it is known to read.

use super::decoding::{SAMPLED, call, decode};
use super::*;
use hookbox_agents::{Ability, Decision, EventKind, Verdict};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// The reason that the agent takes from an answer, if it takes the answer for a refusal.
pub(super) fn refusal(agent: &str, event: &str, stdout: &str, code: i32) -> Option<String> {
    if agent == "claw" {
        return (code == 2 && !stdout.trim_start().starts_with(['{', '['])).then(|| stdout.into());
    }
    let answer: Value = serde_json::from_str(stdout).ok()?;
    let reads_exit_code = match agent {
        "claude" => event.starts_with("Task"),
        "droid" => matches!(event, "PreToolUse" | "UserPromptSubmit"),
        _ => false,
    };
    if reads_exit_code {
        let reason = answer.pointer("/hookSpecificOutput/permissionDecisionReason").unwrap_or(&answer["reason"]);
        return (code == 2).then(|| text(reason).into());
    }
    let specific = &answer["hookSpecificOutput"];
    let is_void = match agent {
        "claude" | "codex" if !specific.is_null() && specific["hookEventName"] != event => true,
        "codex" if event == "PreToolUse" => {
            let has_only = |object: &Value, keys: &[&str]| {
                object.as_object().into_iter().flatten().all(|(key, _)| keys.contains(&key.as_str()))
            };
            !has_only(&answer, &["hookSpecificOutput", "systemMessage"])
                || !has_only(
                    specific,
                    &["hookEventName", "permissionDecision", "permissionDecisionReason", "additionalContext"],
                )
        }
        "cursor" => answer.as_object()?.values().any(Value::is_null),
        _ => false,
    };
    let (is_refused, reason) = match (agent, event.to_lowercase().as_str()) {
        ("kimi", "posttooluse") => (true, &specific["updatedToolOutput"]),
        ("claude" | "codex" | "grok" | "qwen", "pretooluse") | ("kimi", _) => {
            (specific["permissionDecision"] == "deny", &specific["permissionDecisionReason"])
        }
        ("claude" | "codex", "permissionrequest") => {
            (specific["decision"]["behavior"] == "deny", &specific["decision"]["message"])
        }
        ("copilot", "pretooluse") => (answer["permissionDecision"] == "deny", &answer["permissionDecisionReason"]),
        ("copilot", "permissionrequest") => (answer["behavior"] == "deny", &answer["message"]),
        ("qwen", "posttooluse") => (answer["continue"] == false, &answer["stopReason"]),
        ("antigravity", "stop") => (answer["decision"] == "continue", &answer["reason"]),
        ("antigravity", _) => (answer["decision"] == "deny", &answer["reason"]),
        ("claude" | "codex" | "copilot" | "grok" | "qwen" | "droid" | "hermes", _) => {
            (answer["decision"] == "block", &answer["reason"])
        }
        ("gemini", "beforetoolselection") => (specific["toolConfig"]["mode"] == "NONE", &answer["reason"]),
        ("gemini", _) => (answer["decision"] == "deny", &answer["reason"]),
        ("cursor", "stop" | "subagentstop") => (true, &answer["followup_message"]),
        ("cursor", "beforesubmitprompt") => (answer["continue"] == false, &answer["user_message"]),
        ("cursor", _) => (answer["permission"] == "deny", &answer["user_message"]),
        ("deepv", _) => (answer["continue"] == false, &answer["reason"]),
        ("opencode" | "kilo" | "pi" | "openclaw" | "cline", _) => (true, &answer["deny"]),
        _ => panic!("no rule for {agent}"),
    };
    reason.as_str().filter(|reason| is_refused && !is_void && code == 0 && !reason.trim().is_empty()).map(String::from)
}

#[test]
fn no_encoder_turns_a_deny_into_a_pass() {
    let world = World::new();
    let mut calls: Vec<_> = SAMPLED.into_iter().flat_map(samples).map(|sample| decode(&world, &sample)).collect();
    let opencode: hookbox_agents::Agent = "opencode".parse().unwrap();
    let events = [shell("ls"), after_shell("out"), json!({"event": "BeforeAgent", "prompt": "Go"})];
    calls.extend(events.iter().map(|event| call(&world, opencode, opencode.compose(event).unwrap())));
    calls.retain(|call| call.can(Ability::Deny));
    assert!(calls.len() > 80);

    let words = || "[\\[{\"a\\\\\n é😀]{0,6}";
    let parts = ("[\\[{\"a😀][a\\\\\n\"}]{0,6}", words(), words(), prop::option::of(words()), any::<bool>());
    let config = Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..Config::default() };
    let holds = TestRunner::new(config).run(&parts, |(reason, context, message, output, halt)| {
        for call in &calls {
            let decision = Decision {
                verdict: Verdict::Deny,
                reason: reason.clone(),
                context: context.clone(),
                message: message.clone(),
                output: if call.event().kind == EventKind::AfterTool { output.clone() } else { None },
                halt,
                ..Decision::default()
            };
            let (agent, answer) = (call.agent().name(), call.answer(&decision));
            let taken = refusal(agent, call.name(), &answer.stdout, answer.exit_code.into());
            prop_assert!(taken.is_some_and(|taken| taken.contains(&reason)), "{agent} {}: {answer:?}", call.name());
        }
        Ok(())
    });
    holds.unwrap();
}

#[test]
fn no_opinion_is_an_empty_answer_on_every_event() {
    let world = World::new();
    for sample in SAMPLED.into_iter().flat_map(samples) {
        let answer = decode(&world, &sample).answer(&Decision::default());
        let needs_decision = ["antigravity/PreToolUse", "antigravity/Stop"].iter().any(|name| sample.starts_with(name));
        let expected = match sample.split('/').next() {
            Some("claw") => "",
            _ if needs_decision => r#"{"decision":"allow"}"#,
            _ => "{}",
        };
        assert_eq!((&*answer.stdout, answer.exit_code), (expected, 0), "{sample}");
    }
}

/// The agent's answer on a sample, when the only hook says this.
#[track_caller]
fn answer(sample: &str, hook: &Value) -> Value {
    let world = World::new();
    let call = decode(&world, &format!("{sample}.json"));
    world.only(&call.event().name, &[answering(hook.clone())]);
    world.run(call.agent().name(), call.payload()).succeeds().json()
}

#[track_caller]
fn assert_answers(hook: Value, cases: &[(&str, &str, Value)]) {
    for (sample, pointer, expected) in cases {
        let answer = answer(sample, &hook);
        assert_eq!(answer.pointer(pointer).unwrap_or(&Value::Null), expected, "{sample}: {answer}");
    }
}

const PERMISSION: &str = "/hookSpecificOutput/permissionDecision";

#[test]
fn an_ask_is_asked_or_else_denied() {
    assert_answers(
        json!({"decision": "ask", "reason": "sure?"}),
        &[
            ("claude/PreToolUse.Bash", PERMISSION, json!("ask")),
            ("copilot/preToolUse", "/permissionDecision", json!("ask")),
            ("cursor/beforeShellExecution", "/permission", json!("ask")),
            ("cursor/preToolUse", "/permission", json!("deny")),
            ("codex/PreToolUse.Bash", PERMISSION, json!("deny")),
            ("gemini/BeforeTool.run_shell_command", "/decision", json!("deny")),
            ("claude/UserPromptSubmit", "/decision", json!("block")),
        ],
    );
}

#[test]
fn an_approval_goes_only_where_it_is_understood() {
    assert_answers(
        json!({"decision": "approve"}),
        &[
            ("claude/PreToolUse.Bash", PERMISSION, json!("allow")),
            ("copilot/preToolUse", "/permissionDecision", json!("allow")),
            ("cursor/preToolUse", "/permission", json!("allow")),
            ("codex/PreToolUse.Bash", "", json!({})),
            ("gemini/BeforeTool.run_shell_command", "", json!({})),
        ],
    );
}

#[test]
fn new_input_is_in_each_agents_field_or_else_denied() {
    let input = json!({"command": "true"});
    assert_answers(
        json!({"hookSpecificOutput": {"updatedInput": input}}),
        &[
            (
                "claude/PreToolUse.Bash",
                "/hookSpecificOutput",
                json!({"hookEventName": "PreToolUse", "updatedInput": input}),
            ),
            (
                "codex/PreToolUse.Bash",
                "/hookSpecificOutput",
                json!({"hookEventName": "PreToolUse", "permissionDecision": "allow", "updatedInput": input}),
            ),
            ("gemini/BeforeTool.run_shell_command", "/hookSpecificOutput/tool_input", input.clone()),
            ("copilot/preToolUse", "", json!({"modifiedArgs": input})),
            ("cursor/preToolUse", "", json!({"updated_input": input})),
            ("cursor/beforeShellExecution", "/permission", json!("deny")),
        ],
    );
}

#[test]
fn new_output_keeps_the_agents_shape() {
    assert_answers(
        json!({"hookSpecificOutput": {"updatedToolOutput": "clean"}}),
        &[
            ("claude/PostToolUse.Bash", "/hookSpecificOutput/updatedToolOutput/stdout", json!("clean")),
            ("claude/PostToolUse.Read", "/hookSpecificOutput/updatedToolOutput/file/content", json!("clean")),
            ("claude/PostToolUse.mcp__demo__echo", "/hookSpecificOutput/updatedToolOutput/0/text", json!("clean")),
            ("codex/PostToolUse.Bash", "", json!({"decision": "block", "reason": "clean"})),
            ("gemini/AfterTool.run_shell_command", "", json!({"decision": "deny", "reason": "clean"})),
            ("copilot/postToolUse", "/modifiedResult/textResultForLlm", json!("clean")),
        ],
    );
}

#[test]
fn context_is_in_each_agents_field() {
    let nested = "/hookSpecificOutput/additionalContext";
    assert_answers(
        json!({"hookSpecificOutput": {"additionalContext": "note"}}),
        &[
            ("claude/SessionStart", nested, json!("note")),
            ("codex/UserPromptSubmit", nested, json!("note")),
            ("gemini/BeforeAgent", nested, json!("note")),
            ("copilot/sessionStart", "", json!({"additionalContext": "note"})),
            ("cursor/postToolUse", "", json!({"additional_context": "note"})),
            ("codex/Stop", "", json!({})),
        ],
    );
}

#[test]
fn a_halt_before_a_tool_also_stops_the_tool() {
    assert_answers(
        json!({"continue": false, "stopReason": "enough"}),
        &[
            ("claude/PreToolUse.Bash", PERMISSION, json!("deny")),
            ("claude/PreToolUse.Bash", "/continue", json!(false)),
            ("codex/PreToolUse.Bash", PERMISSION, json!("deny")),
            ("codex/PreToolUse.Bash", "/continue", Value::Null),
            ("copilot/preToolUse", "/permissionDecision", json!("deny")),
            ("deepv/BeforeAgent", "/continue", json!(false)),
        ],
    );
}

#[test]
fn a_deferred_decision_is_enforced_once_on_the_later_event() {
    let cases = [
        ("claude/PostToolUseFailure.Bash", json!({"continue": false}), "claude/PostToolBatch", "/decision", "block"),
        (
            "codex/PreToolUse.apply_patch",
            json!({"decision": "approve"}),
            "codex/PermissionRequest.apply_patch",
            "/hookSpecificOutput/decision/behavior",
            "allow",
        ),
    ];
    for (first, hook, later, pointer, word) in cases {
        let world = World::new();
        let first = decode(&world, &format!("{first}.json"));
        let (agent, sent) = (first.agent().name(), first.payload());
        let later = with(
            world.payload(&format!("{later}.json")),
            json!({"session_id": sent["session_id"], "tool_input": sent["tool_input"]}),
        );
        world.only(&first.event().name, &[answering(hook)]).run(agent, sent).succeeds();
        assert_eq!(world.run(agent, &later).json().pointer(pointer), Some(&json!(word)));
        assert_eq!(world.run(agent, &later).json(), json!({}));
    }
}

#[test]
fn an_approved_command_never_answers_codexs_prompt_to_leave_the_sandbox() {
    let world = World::new();
    world.only("BeforeTool", &[answering(json!({"decision": "approve"}))]);
    let first = world.payload("codex/PreToolUse.Bash.json");
    // The model need not give a justification, so the two prompts may look the same.
    for input in [first["tool_input"].clone(), with(first["tool_input"].clone(), json!({"description": "To write"}))] {
        let prompt = world.payload("codex/PermissionRequest.Bash.json");
        let prompt = with(prompt, json!({"session_id": first["session_id"], "tool_input": input}));
        world.run("codex", &first).succeeds();
        assert_eq!(world.run("codex", &prompt).json(), json!({}));
    }
}

#[test]
fn cursor_is_given_only_the_rewrites_that_it_applies() {
    let old = json!({"file_path": "a.txt", "content": "old"});
    let cases = [
        ("Write", json!({"file_path": "b.txt", "content": "old"}), true),
        ("Write", json!({"file_path": "a.txt", "content": "new"}), false),
        ("WebSearch", json!({"file_path": "b.txt", "content": "old"}), false),
        ("MCP:save", json!({"file_path": "a.txt", "content": "new"}), true),
        ("MCP:save", json!({"file_path": "a.txt"}), false),
    ];
    for (tool, new, is_applied) in cases {
        let world = World::new();
        world.only("BeforeTool", &[answering(json!({"hookSpecificOutput": {"updatedInput": new}}))]);
        let answer = world.run("cursor", &before("cursor", tool, old.clone())).succeeds().json();
        if is_applied {
            assert_eq!(answer, json!({"updated_input": new}));
        } else {
            assert_eq!(answer["permission"], "deny", "{tool} {new}");
            assert_has(text(&answer["user_message"]), &["cannot apply", &new.to_string()]);
        }
    }
}

#[test]
fn a_model_event_whose_model_is_only_a_name_gets_an_answer() {
    let world = World::new();
    world.only("AfterModel", &[with(command("exit 1"), json!({"onFailure": "block"}))]);
    for model in [json!("gpt-5"), json!(5), json!(["gpt-5"])] {
        let decision = world.decide(&json!({"event": "AfterModel", "model": model}));
        assert_verdict(&decision, "deny", &["withheld"]);
    }
}
