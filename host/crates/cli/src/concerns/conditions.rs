//! Finds an `if` that never holds, and so switches its hook off in silence.

use super::concern::{Concern, Severity};
use super::matchers;
use hookbox_agents::{Agent, EventKind};
use hookbox_common::text;
use hookbox_engine::settings::{Hook, condition};

pub(super) fn concern(hook: &Hook, called_tools: &[&str]) -> Option<Concern> {
    let tool = condition::tool(hook.entry().condition.as_deref()?).ok()?;
    let (agent, event) = (hook.definition.agent.as_ref().and_then(|name| name.parse().ok()), &hook.definition.event);
    if !has_tool(agent, event) {
        let text = format!("it never runs, since it has an `if` and {event} involves no tool");
        return Some(Concern::new(Severity::Error, text, "remove the `if`, or use BeforeTool"));
    }
    if matchers::is_known(tool) || called_tools.contains(&tool) {
        return None;
    }
    let near = text::nearest(tool, matchers::known_names())?;
    Some(Concern::new(Severity::Warning, format!("no tool is known as `{tool}`"), format!("did you mean `{near}`?")))
}

/// Whether an event is about one tool call, on this agent or on any.
pub(crate) fn has_tool(agent: Option<Agent>, event: &str) -> bool {
    let agents = Agent::ALL.into_iter().filter(|other| agent.is_none_or(|agent| agent == *other));
    let mut kinds = agents.filter_map(|agent| agent.event(event)).map(|spec| spec.kind).chain(EventKind::parse(event));
    let is_about_permission = event.to_lowercase().starts_with("permission");
    is_about_permission || kinds.any(|kind| matches!(kind, EventKind::BeforeTool | EventKind::AfterTool))
}
