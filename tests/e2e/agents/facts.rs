//! The permission mode, the call's id and the exit code, which only some agents give.

use super::decoding::{call, decode};
use super::*;
use hookbox_agents::{Agent, Call, Rewrite};

fn exit_code(call: &Call) -> Option<i32> {
    call.event().tool.as_ref().unwrap().exit_code
}

/// The permission mode, the id and the exit code in an event's JSON.
fn facts(event: &Value) -> Value {
    json!([event["permission_mode"], event["tool"]["id"], event["tool"]["exit_code"]])
}

#[test]
fn the_samples_give_their_mode_id_and_exit_code() {
    let world = World::new();
    let expected = json!({
        "claude/PostToolUse.Bash": ["default", "call_0001", 0],
        "claude/PostToolUseFailure.Bash": ["default", "call_0002", 3],
        "claude/PreToolUse.Bash": ["default", "call_0001", null],
        "claude/UserPromptSubmit": ["default", null, null],
        "gemini/AfterTool.run_shell_command": [null, null, 0],
        "gemini/AfterTool.run_shell_command.nonzero-exit": [null, null, 3],
        "codex/PostToolUse.Bash.nonzero-exit": ["default", "call_0002", null],
        "codex/PostToolUse.apply_patch": ["default", "call_0003", null],
        "copilot/postToolUse": [null, null, 0],
        "copilot/pascal/PostToolUse": [null, null, 0],
        "cursor/postToolUse": [null, "tool_01", 0],
        "cursor/postToolUseFailure": [null, "tool_01", null],
        "cursor/afterShellExecution": [null, "tool_01", null],
        "opencode/tool.execute.after.bash": [null, null, 0],
        "opencode/tool.execute.after.shell.v2": [null, null, 0],
        "claw/PostToolUse": [null, null, null],
        "grok/PostToolUse.run_terminal_command": ["bypassPermissions", "call_0018", 0],
        "grok/PostToolUse.monitor": ["bypassPermissions", "call_0006", null],
        "qwen/PostToolUse.run_shell_command": ["yolo", "call_0017", 0],
        "qwen/PostToolUseFailure.run_shell_command": ["yolo", "call_0019", 1],
        "kimi/PostToolUse.Bash": [null, "call_0017", 0],
        "kimi/PostToolUseFailure.Bash": [null, "call_0019", 1],
        "kimi/PostToolUseFailure.Bash.blocked": [null, "call_0002", null],
        "kilo/tool.execute.after.bash": [null, null, 0],
        "pi/tool.execute.after.bash": [null, null, 0],
        "openclaw/tool.execute.after.exec": [null, null, 0],
        "cline/tool.execute.after.run_commands": [null, null, 0],
        "hermes/post_tool_call.terminal": [null, "call_0017", 0],
        "hermes/post_tool_call.execute_code": [null, "call_0004", null],
        "antigravity/PostToolUse.run_command": [null, null, null],
        "droid/PostToolUse.Execute": ["auto-low", null, null],
    });
    for (sample, expected) in expected.as_object().unwrap() {
        let agent = sample.split('/').next().unwrap();
        world.write("event.json", world.payload(&format!("{sample}.json")).to_string());
        let report = world.hookbox(&["try", "--json", "--agent", agent, "--payload", "event.json"]).json();
        assert_eq!(&facts(&report["event"]), expected, "{sample}");
    }
}

#[test]
fn only_a_shell_command_that_has_run_has_an_exit_code() {
    let world = World::new();
    for agent in real_agents() {
        for sample in samples(agent.name()) {
            let call = call(&world, agent, with(world.payload(&sample), json!({"exit_code": 0})));
            let Some(tool) = &call.event().tool else { continue };
            let has_run = call.event().name == "AfterTool" && tool.name == "run_shell_command";
            assert_eq!(tool.exit_code.is_some(), has_run, "{sample}");
        }
    }
}

#[test]
fn neither_output_nor_an_unfinished_command_gives_an_exit_code() {
    let world = World::new();
    let gemini = |text: &str, display: Value| {
        let text = format!("<untrusted_context>\n{text}\n</untrusted_context>");
        json!({"tool_response": {"llmContent": text, "returnDisplay": display}})
    };
    let group = "Process Group PGID: 5";
    let ending = |code| format!("Exit Code: {code}\nSignal: (none)\n{group}");
    let cases = json!({
        "claude/PostToolUse.Bash": [
            [{"tool_response": {"stdout": "Exit code 9", "interrupted": false}}, 0],
            [{"tool_response": {"stdout": "", "interrupted": true}}, null],
            [{"tool_response": {"stdout": "", "interrupted": false, "backgroundTaskId": "b1"}}, null],
            [{"tool_response": {"interrupted": false, "returnCodeInterpretation": "No matches found"}}, null],
        ],
        "claude/PostToolUseFailure.Bash": [
            [{"error": "Exit code 2\nExit code 0"}, 2],
            [{"error": "Exit code 3221225477"}, -1_073_741_819],
            [{"error": "It timed out\nExit code 0"}, null],
            [{"error": "Exit code 137", "is_interrupt": true}, null],
        ],
        "gemini/AfterTool.run_shell_command": [
            [gemini(&format!("Output: a\nExit Code: 9\n{group}"), json!("a\nExit Code: 9")), 0],
            [gemini(&format!("Output: a\nExit Code: 0\nExit Code: 2\n{group}"), json!("a\nExit Code: 0")), 2],
            [gemini(&format!("Output: (empty)\nExit Code: 2\n{group}"), json!("Command exited with code: 2")), 2],
            [gemini(&format!("Output: a\nExit Code: 2\n{group}"), json!([[{"text": "a"}]])), 2],
            [gemini(&format!("Output: a\nExit Code: 9\n{group}"), json!([[{"text": "Exit Code: 9"}]])), null],
            [gemini(&format!("Output: a\nSignal: 9\n{group}"), json!("a")), null],
            [gemini(&format!("Command was cancelled:\nOutput: a\n{}", ending(0)), json!("")), null],
            [gemini("Command is running in background. PID: 5. Initial output:\n", json!("")), null],
        ],
        "qwen/PostToolUseFailure.run_shell_command": [
            [{"error": format!("Command: a\nOutput: {}\nError: (none)\n{}\n\nA note.", ending(0), ending(4))}, 4],
            [{"error": format!("Command timed out. Output:\n{}", ending(0))}, null],
        ],
        "copilot/postToolUse": [
            [{"toolResult": {"textResultForLlm": "<a with exit code 0>\n<shellId: 1 completed with exit code 2>"}}, 2],
            [{"toolResult": {"textResultForLlm": "<a with exit code 0>\n<it is still running>"}}, null],
        ],
        "grok/PostToolUse.run_terminal_command": [
            [{"isBackgrounded": true}, null],
            [{"tool_response": {"type": "Bash", "exit_code": -1, "timed_out": true}}, null],
        ],
        "kimi/PostToolUse.Bash": [
            [{"tool_output": "Command failed with exit code: 9."}, 0],
            [{"tool_output": "task_id: t1\npid: 5\nstatus: running"}, null],
        ],
        "kimi/PostToolUseFailure.Bash": [
            [{"error": {"message": "Command failed with exit code: 0.\nCommand killed by timeout (5s)"}}, null],
        ],
        "hermes/post_tool_call.terminal": [
            [{"extra": {"result": r#"{"output": "Started", "pid": 5, "exit_code": 0}"#}}, null],
            [{"extra": {"result": r#"{"output": "", "exit_code": -1, "error": "Refused"}"#}}, null],
        ],
        "cline/tool.execute.after.run_commands": [
            [{"tool_response": {"result": "a", "error": "Command exited with code 2", "success": false}}, 2],
            [{"tool_response": {"result": "Command exited with code 0", "error": "Killed", "success": false}}, null],
            [{"tool_response": {"result": "[Command is still running. See a.log]", "success": true}}, null],
        ],
        "pi/tool.execute.after.bash": [[{"is_error": true, "exit_code": 2}, 2], [{"is_error": true}, null]],
    });
    for (sample, cases) in cases.as_object().unwrap() {
        let agent: Agent = sample.split('/').next().unwrap().parse().unwrap();
        for case in cases.as_array().unwrap() {
            let payload = with(world.payload(&format!("{sample}.json")), case[0].clone());
            assert_eq!(json!(exit_code(&call(&world, agent, payload))), case[1], "{sample}: {}", case[0]);
        }
    }
}

#[test]
fn a_result_in_a_batch_has_no_exit_code() {
    let world = World::new();
    let mut batch = world.payload("claude/PostToolBatch.json");
    batch["tool_calls"][0]["tool_response"] = "Exit code 9".into();
    assert_eq!(exit_code(&call(&world, Agent::LENDER, batch).batched_results()[0]), None);
}

#[test]
fn a_rewritten_output_keeps_its_exit_code() {
    let world = World::new();
    let mut call = decode(&world, "gemini/AfterTool.run_shell_command.nonzero-exit.json");
    assert!(call.rewrite(Rewrite::Output("Output: all is well".into())).unwrap());
    assert_eq!(exit_code(&call), Some(3));
}

#[test]
fn a_made_up_event_keeps_the_facts_that_the_agent_has_a_place_for() {
    let world = World::new();
    let has_mode = ["claude", "codex", "grok", "qwen", "droid", "generic"];
    let lacks_id = ["gemini", "copilot", "deepv", "claw", "antigravity", "droid"];
    let lacks_code = ["codex", "claw", "antigravity", "droid"];
    for agent in Agent::ALL {
        for code in [0, 3] {
            let mut portable = with(after_shell("out"), json!({"permission_mode": "plan"}));
            portable["tool"] = with(portable["tool"].clone(), json!({"id": "call_7", "exit_code": code}));
            let call = call(&world, agent, agent.compose(&portable).unwrap());
            let is_in = |names: &[&str]| names.contains(&agent.name());
            let expected = json!([
                is_in(&has_mode).then_some("plan"),
                (!is_in(&lacks_id)).then_some("call_7"),
                (!is_in(&lacks_code)).then_some(code),
            ]);
            assert_eq!(facts(&json!(call.event())), expected, "{agent}");
            assert_eq!(call.event().tool.as_ref().unwrap().is_error, code != 0 && !is_in(&lacks_code), "{agent}");
        }
    }
}
