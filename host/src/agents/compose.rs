//! Makes up payloads as an agent would send them, and guesses whose a saved payload is.

use super::Agent;
use crate::EventKind;
use serde_json::{Value, json};

impl Agent {
    /// The agent that a saved payload most likely came from.
    pub fn guess(payload: &Value) -> Self {
        // The later agents have the more telling signs. Claude Code has none.
        let found = Self::ALL.into_iter().rev().find(|agent| agent.0.recognises(payload));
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
        let names = self.0.tool_names();
        let own_name =
            |name: &str| names.iter().find(|(_, portable)| *portable == name).map_or(name, |(own, _)| own).to_owned();
        let mut payload = json!({
            "hook_event_name": spec.name,
            "session_id": portable["session"],
            "cwd": portable["cwd"],
            "prompt": portable["prompt"],
            "tool_name": tool["name"].as_str().map(own_name),
            "tool_input": tool["arguments"],
            "tool_response": tool["output"],
        });
        if tool["shell"] == "powershell" {
            let powershell = names.iter().find(|(own, _)| own.eq_ignore_ascii_case("powershell"));
            payload["tool_name"] = powershell?.0.into();
        } else if tool["shell"] == "cmd" {
            return None;
        }
        self.0.localise(&mut payload);
        payload.as_object_mut()?.retain(|_, value| !value.is_null());
        Some(payload)
    }
}

pub(super) fn rename(object: &mut Value, from: &str, to: &str) {
    if let Some(value) = object.as_object_mut().and_then(|object| object.shift_remove(from)) {
        object[to] = value;
    }
}

pub(super) fn wrap_output(payload: &mut Value, key: &str) {
    if let Some(output) = payload.get_mut("tool_response").filter(|output| !output.is_null()) {
        *output = json!({key: output.take()});
    }
}
