//! The rules by which the `matcher` of a group picks events.

pub use crate::patterns::{check, check_length, listed_names, matches_all};

use crate::patterns::{anywhere, has_anchor, whole};
use crate::{Agent, Call, Event, Place};
use hookbox_common::Result;
use serde_json::json;

/// The portable rule. An event with nothing to match on passes every matcher.
pub fn matches_event(pattern: &str, event: &Event) -> Result<bool> {
    let names: Vec<&str> = match (&event.tool, &event.detail) {
        (Some(tool), _) => tool.sure_names().chain(tool.guessed_names.iter().copied()).collect(),
        (None, Some(detail)) => vec![detail],
        (None, None) => return Ok(true),
    };
    matches_names(pattern, &names)
}

/// The portable rule, for a tool that goes by all of these names.
pub fn matches_names(pattern: &str, names: &[&str]) -> Result<bool> {
    match listed_names(pattern) {
        Some(mut listed) => Ok(listed.any(|name| names.contains(&name))),
        None if has_anchor(pattern) => anywhere(pattern.trim(), names),
        None => whole(pattern.trim(), names),
    }
}

/// The agent's own rule, for a call of one of its tools.
pub fn matches_agents_tool(pattern: &str, agent: Agent, tool: &str) -> Result<bool> {
    let arguments = json!({"command": "true", "file_path": "file", "content": "", "url": "https://example.com"});
    let event = json!({"event": "BeforeTool", "tool": {"name": tool, "arguments": arguments}});
    let call = Call::new(agent, agent.compose(&event).unwrap_or_default(), None, Place::current(agent));
    // The arguments may not suit this tool, and a call that cannot be read has no name to match.
    if call.event().tool.is_none() {
        return matches_names(pattern, &[tool]);
    }
    call.matches_natively(pattern)
}
