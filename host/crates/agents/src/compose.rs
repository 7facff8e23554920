//! Makes up payloads as an agent would send them.

use super::Agent;
use super::localise::{Facts, rename};
use super::tools::table::{Input, SHELL};
use crate::{EventKind, Shell, exit_code};
use serde_json::{Value, json};

impl Agent {
    /// Words an event in the `generic` form as this agent would, if it has such an event.
    /// The tool's arguments are taken to be `command`, `file_path`, `content` and `url`.
    /// The permission mode, the call's id and the exit code are kept where the agent has a place for them.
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
        let is_finished_command = kind == EventKind::AfterTool && tool["name"] == SHELL;
        let facts = Facts {
            permission_mode: portable["permission_mode"].as_str(),
            id: tool["id"].as_str(),
            exit_code: if is_finished_command { exit_code::in_field(&tool["exit_code"]) } else { None },
            output: tool["output"].as_str().unwrap_or_default(),
        };
        (self.0.add_facts)(&mut payload, &facts);
        payload.as_object_mut()?.retain(|_, value| !value.is_null());
        Some(payload)
    }
}
