use super::repository;
use serde_json::{Value, json};

/// A `generic` event before a tool.
pub(crate) fn tool(name: &str, arguments: Value) -> Value {
    json!({"event": "BeforeTool", "session": "s1", "tool": {"name": name, "arguments": arguments}})
}

/// A `generic` event before a shell command. The command is only ever judged.
pub(crate) fn shell(command: &str) -> Value {
    tool("run_shell_command", json!({"command": command}))
}

/// A `generic` event after a shell command.
pub(crate) fn after_shell(output: &str) -> Value {
    let mut event = shell("ls");
    event["event"] = "AfterTool".into();
    event["tool"]["output"] = output.into();
    event
}

/// The names of an agent's sample payloads, for `World::payload`.
pub(crate) fn samples(agent: &str) -> Vec<String> {
    let folder = repository("tests/fixtures/payloads");
    let files = walkdir::WalkDir::new(folder.join(agent)).sort_by_file_name().into_iter().map(Result::unwrap);
    let files = files.filter(|file| file.file_type().is_file());
    let names: Vec<_> =
        files.map(|file| hookbox_common::paths::portable(file.path().strip_prefix(&folder).unwrap())).collect();
    assert!(!names.is_empty(), "{agent} has no samples");
    names
}

/// The text of a field, or nothing if it is absent.
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Asserts a portable decision's verdict, and parts of its reason.
#[track_caller]
pub(crate) fn assert_verdict(decision: &Value, verdict: &str, reason: &[&str]) {
    assert_eq!(decision["verdict"], verdict, "{decision}");
    super::assert_has(text(&decision["reason"]), reason);
}

/// The agent's event before a shell command, which is only ever judged.
pub(crate) fn before_shell(agent: &str, text: &str) -> Value {
    agent.parse::<hookbox_agents::Agent>().unwrap().compose(&shell(text)).unwrap()
}
