//! Makes up payloads as an agent would send them, and guesses whose a saved payload is.

use super::Agent;
use super::tools::table::Input;
use crate::{EventKind, Shell};
use serde_json::{Value, json};

impl Agent {
    /// The agent that a saved payload most likely came from.
    pub fn guess(payload: &Value) -> Self {
        // The later agents have the more telling signs, and a payload with no sign is Claude Code's.
        let found = Self::ALL.into_iter().rev().find(|agent| (agent.0.recognises)(payload));
        found.unwrap_or(Self::ALL[0])
    }

    /// Words an event in the `generic` form as this agent would, if it has such an event.
    /// The tool's arguments are taken to be `command`, `file_path`, `content` and `url`.
    pub fn compose(self, portable: &Value) -> Option<Value> {
        if self == Self::GENERIC {
            return Some(portable.clone());
        }
        let kind = EventKind::parse(portable["event"].as_str()?)?;
        let spec = self.events().iter().find(|spec| spec.kind == kind)?;
        let tool = &portable["tool"];
        let own_tool = match tool["shell"].as_str() {
            Some("cmd") => return None,
            Some("powershell") => {
                Some(self.0.tools.iter().find(|row| matches!(row.input, Input::Command(_, Shell::Powershell)))?)
            }
            _ => self.0.tools.iter().find(|row| tool["name"] == row.portable),
        };
        let mut payload = json!({
            "hook_event_name": spec.name,
            "session_id": portable["session"],
            "cwd": portable["cwd"],
            "prompt": portable["prompt"],
            "tool_name": own_tool.map(|row| row.name).or(tool["name"].as_str()),
            "tool_input": tool["arguments"],
            "tool_response": tool["output"],
        });
        let arguments = &mut payload["tool_input"];
        match own_tool.map(|row| row.input) {
            Some(Input::Command(key, _)) => rename(arguments, "command", key),
            Some(Input::File(key, _)) => rename(arguments, "file_path", key),
            Some(Input::Fetch(key)) => rename(arguments, "url", key),
            Some(Input::Edit(path, text)) => {
                rename(arguments, "file_path", path);
                rename(arguments, "content", text);
            }
            _ => {}
        }
        (self.0.localise)(&mut payload);
        payload.as_object_mut()?.retain(|_, value| !value.is_null());
        Some(payload)
    }
}

pub(super) fn rename(object: &mut Value, from: &str, to: &str) {
    if from != to
        && let Some(value) = object.as_object_mut().and_then(|object| object.shift_remove(from))
    {
        object[to] = value;
    }
}

pub(super) fn wrap_output(payload: &mut Value, key: &str) {
    if let Some(output) = payload.get_mut("tool_response").filter(|output| !output.is_null()) {
        *output = json!({key: output.take()});
    }
}
