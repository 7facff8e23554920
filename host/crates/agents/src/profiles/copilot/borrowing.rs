//! How Copilot CLI runs the hooks in a project's settings for Claude Code.

use crate::profiles::claude::lent_tool_name;
use crate::profiles::prelude::*;
use serde_json::Map;

pub(super) const BORROWER: Borrower =
    Borrower { recognises, reads_user_settings: false, translate_payload: Some(translate_payload), ..Borrower::USUAL };

/// Claude Code sends no timestamp, and always a permission mode with a tool.
fn recognises(payload: &Value) -> bool {
    let lacks = |key| payload.get(key).is_none();
    !lacks("timestamp") && lacks("permission_mode") && std::env::var_os("COPILOT_CLI").is_some()
}

/// Under Claude Code's names for events, Copilot spells keys and tools as Claude Code does.
fn translate_payload(call: &Call, event: &str) -> Value {
    if ["PermissionRequest", "SubagentStart", "Notification"].contains(&event) {
        return Value::clone(call.payload());
    }
    let mut payload = with_snake_case_keys(call.payload());
    payload.insert("hook_event_name".into(), event.into());
    let time = call.payload()["timestamp"].as_i64().and_then(|time| jiff::Timestamp::from_millisecond(time).ok());
    if let Some(time) = time {
        payload.insert("timestamp".into(), format!("{time:.3}").into());
    }
    if let Some(name) = lent_tool_name(call) {
        payload.insert("tool_name".into(), name.into());
    }
    if let Some(input) = call.tool_input() {
        payload.shift_remove("tool_args");
        payload.insert("tool_input".into(), input.into_owned());
    }
    if let Some(result) = payload.get_mut("tool_result") {
        *result = with_snake_case_keys(result).into();
    }
    if let Some(reply) = payload.shift_remove("response") {
        payload.insert("last_assistant_message".into(), reply);
    }
    payload.into()
}

fn with_snake_case_keys(object: &Value) -> Map<String, Value> {
    let snake_case = |key: &str| {
        let mut words = String::new();
        for letter in key.chars() {
            if letter.is_ascii_uppercase() {
                words.push('_');
            }
            words.push(letter.to_ascii_lowercase());
        }
        words
    };
    object.as_object().into_iter().flatten().map(|(key, value)| (snake_case(key), value.clone())).collect()
}
