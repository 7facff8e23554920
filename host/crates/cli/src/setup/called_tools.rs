//! The tools that the log shows agents to have called.

use super::finding::Finding;
use crate::log::History;
use hookbox_agents::Agent;
use hookbox_engine::audit::Line;
use std::collections::BTreeSet;

/// A longer list is cut short.
const SHOWN_LIMIT: usize = 30;

/// Each agent's name, with the portable name of a tool that it has called.
pub(super) struct CalledTools(BTreeSet<(String, String)>);

impl CalledTools {
    pub(super) fn read(history: &History) -> Self {
        let lines = history.newest_first().filter_map(|text| serde_json::from_slice::<Line>(text).ok());
        Self(lines.filter_map(|line| Some((line.agent.into(), line.tool?.into()))).collect())
    }

    pub(super) fn names(&self) -> Vec<&str> {
        self.0.iter().map(|(_, tool)| tool.as_str()).collect()
    }

    /// Lists the agent's tools that Hookbox does not know.
    pub(super) fn unknown(&self, agent: Agent) -> Vec<Finding> {
        let own = self.0.iter().filter(|(name, _)| name == agent.name()).map(|(_, tool)| tool.as_str());
        let (of_mcp, others): (Vec<_>, Vec<_>) =
            own.filter(|tool| !agent.knows_tool(tool)).partition(|tool| tool.contains("__"));
        let mut findings = Vec::new();
        if !others.is_empty() {
            findings.push(Finding::warning(
                format!(
                    "it has called tools that Hookbox does not know, and judges only by their arguments: {}",
                    list(&others)
                ),
                "upgrade Hookbox, or give those tools a hook of their own",
            ));
        }
        if !of_mcp.is_empty() {
            findings.push(Finding::note(format!("these MCP tools were judged by their arguments: {}", list(&of_mcp))));
        }
        findings
    }
}

fn list(tools: &[&str]) -> String {
    match tools.split_at_checked(SHOWN_LIMIT) {
        Some((shown, rest)) if !rest.is_empty() => format!("{}, and {} more", shown.join(", "), rest.len()),
        _ => tools.join(", "),
    }
}
