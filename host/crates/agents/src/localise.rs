//! The pieces with which a profile turns a made-up payload into what its agent would send.

use serde_json::{Value, json};

/// The parts of a made-up event that only some agents have a place for.
pub(crate) struct Facts<'a> {
    pub permission_mode: Option<&'a str>,
    pub id: Option<&'a str>,
    /// It is set only for a shell command that has run.
    pub exit_code: Option<i32>,
    /// What that command printed.
    pub output: &'a str,
}

/// Adds the permission mode and the call's id under Claude Code's names.
pub(crate) fn add_mode_and_id(payload: &mut Value, facts: &Facts) {
    payload["permission_mode"] = facts.permission_mode.into();
    payload["tool_use_id"] = facts.id.into();
}

/// Turns the event after a tool into Claude Code's event for a tool that has failed.
pub(crate) fn into_failure(payload: &mut Value, error: impl Into<Value>) {
    payload["hook_event_name"] = "PostToolUseFailure".into();
    payload["tool_response"] = Value::Null;
    payload["error"] = error.into();
}

pub(crate) fn rename(object: &mut Value, from: &str, to: &str) {
    if from != to
        && let Some(value) = object.as_object_mut().and_then(|object| object.shift_remove(from))
    {
        object[to] = value;
    }
}

pub(crate) fn wrap_output(payload: &mut Value, key: &str) {
    if let Some(output) = payload.get_mut("tool_response").filter(|output| !output.is_null()) {
        *output = json!({key: output.take()});
    }
}
