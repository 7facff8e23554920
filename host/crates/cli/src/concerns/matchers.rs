//! Finds matchers that never fire, or miss tools that they were surely meant for. Either fails in silence.

use super::concern::{Concern, Severity};
use hookbox_agents::{Agent, EventKind, matcher};
use hookbox_common::text;
use hookbox_engine::settings::Hook;

/// An agent's own name for a tool, and the portable one.
type Tool = (&'static str, &'static str);

pub(super) fn concerns(hook: &Hook, called_tools: &[&str]) -> Vec<Concern> {
    let (pattern, event) = (hook.definition.matcher.trim(), hook.definition.event.as_str());
    let agent = hook.definition.agent.as_ref().and_then(|name| name.parse::<Agent>().ok());
    let own_kind = |agent: Agent| agent.event(event).map(|spec| spec.kind);
    let kind = EventKind::parse(event).or_else(|| Agent::ALL.into_iter().find_map(own_kind));
    let is_invalid = matcher::check(pattern).is_err();
    if matches!(pattern, "" | "*") || is_invalid || hook.origin.layer == hookbox_engine::settings::Layer::BuiltIn {
        return Vec::new();
    }
    let group = Group { pattern, event, agent };
    match kind {
        Some(EventKind::BeforeTool | EventKind::AfterTool) if group.is_tried_on_tool_names() => {
            group.mistake(called_tools).into_iter().chain(group.missed_tools()).collect()
        }
        Some(EventKind::SessionStart | EventKind::SessionEnd | EventKind::PreCompress | EventKind::Notification) => {
            Vec::from_iter(group.tools_without_a_tool_event())
        }
        _ => Vec::new(),
    }
}

struct Group<'a> {
    pattern: &'a str,
    event: &'a str,
    agent: Option<Agent>,
}

impl Group<'_> {
    /// On an agent's further tool events, its own rule may try a matcher on something else, such as the command.
    fn is_tried_on_tool_names(&self) -> bool {
        let Some(agent) = self.agent else { return true };
        let Some(spec) = agent.event(self.event) else { return false };
        agent.events().iter().find(|first| first.kind == spec.kind).is_some_and(|first| first.name == spec.name)
    }

    fn parts(&self) -> impl Iterator<Item = &str> {
        self.pattern.split(['|', ',']).map(str::trim)
    }

    fn fires_for(&self, (own, portable): (&str, &str)) -> bool {
        let result = match self.agent {
            Some(agent) => matcher::matches_agents_tool(self.pattern, agent, own),
            None => matcher::matches_names(self.pattern, &[own, portable]),
        };
        result.unwrap_or(true)
    }

    fn fires_for_any(&self, called_tools: &[&str]) -> bool {
        let agents = || Agent::ALL.into_iter().filter(|agent| self.agent.is_none_or(|own| own == *agent));
        let is_renamed = |agent: Agent, name| agent.tool_names().any(|(own, portable)| portable == name && own != name);
        let is_sent = |name| agents().any(|agent| agent.knows_tool(name) && !is_renamed(agent, name));
        // An agent may use a portable name as its own, which its table then need not list.
        let as_own = known_names().into_iter().map(|name| (name, name)).filter(|(name, _)| is_portable(name));
        let was_called = |name: &&str| !is_known(name) && matcher::matches_names(self.pattern, &[name]).unwrap_or(true);
        self.parts().any(is_sent)
            || agents().flat_map(Agent::tool_names).chain(as_own).any(|tool| self.fires_for(tool))
            || called_tools.iter().any(was_called)
    }

    fn mistake(&self, called_tools: &[&str]) -> Option<Concern> {
        let fires = self.fires_for_any(called_tools);
        let mut never_called = self.parts().filter(|part| !called_tools.contains(part));
        // An agent's own rule may take a part of a name, in which no mistake can be told.
        if (self.agent.is_none() || !fires)
            && let Some((text, fix)) = never_called.find_map(|part| self.mistake_in(part))
        {
            return Some(Concern::new(if fires { Severity::Warning } else { Severity::FaultHere }, text, fix));
        }
        // Any name may be an MCP tool's, and the agents join its parts with one of these.
        let may_be_for_mcp = self.pattern.contains(['_', '-', ':']) || self.pattern.to_lowercase().contains("mcp");
        if fires || (may_be_for_mcp && !self.pattern.contains([' ', '/'])) {
            return None;
        }
        let is_open_ended = self.pattern.contains(".*") || self.pattern.contains(".+");
        Some(Concern::new(
            if is_open_ended { Severity::Warning } else { Severity::FaultHere },
            format!("the matcher `{}` matches no tool that Hookbox knows", self.pattern),
            "name a tool, such as `run_shell_command`, since a matcher sees no command or path",
        ))
    }

    /// What is wrong with one of the matcher's alternatives, and the fix.
    fn mistake_in(&self, part: &str) -> Option<(String, String)> {
        let is_word = |text: &str| matcher::listed_names(text).is_some();
        if let Some(start) = part.strip_suffix('*').filter(|start| is_word(start) && self.agent.is_none()) {
            return Some((
                "a matcher is a regular expression".into(),
                format!("for `{part}`, did you mean `{start}.*`?"),
            ));
        }
        if let Some((tool, rest)) = part.split_once('(')
            && is_known(tool)
            && rest.contains([' ', ':', '/', '*'])
        {
            let text = format!("a matcher sees a tool's name and not its arguments, so `{part}` never matches");
            return Some((text, format!("match `{tool}`, and have the hook look at the arguments")));
        }
        if let Some(agent) = self.agent {
            let is_meant = |(own, portable): &Tool| *portable == part || own.eq_ignore_ascii_case(part);
            if let Some((own, _)) = agent.tool_names().find(is_meant) {
                return Some((format!("{agent} has no tool `{part}`"), format!("did you mean `{own}`?")));
            }
        }
        if is_known(part) || !is_word(&part.replace(' ', "_")) {
            return None;
        }
        let near = text::nearest(part, known_names())?;
        Some((format!("no tool is known as `{part}`"), format!("did you mean `{near}`?")))
    }

    /// An agent may have several tools for one job, such as three that run commands.
    fn missed_tools(&self) -> Vec<Concern> {
        let mut concerns = Vec::new();
        let words = self.pattern.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let mut reported = Vec::new();
        for word in words {
            let Some((agent, portable)) = self.owner_of(word) else { continue };
            let missed = self.missed_beside(agent, word, portable);
            if missed.is_empty() || reported.contains(&portable) || !self.fires_for((word, portable)) {
                continue;
            }
            reported.push(portable);
            let text = format!("the matcher names `{word}` but misses {agent}'s `{}`", missed.join("` and `"));
            let fix = match self.agent {
                Some(_) => format!(
                    "add `|{}`, or remove the group's `agent` and match `{portable}`, the portable name for them all",
                    missed.join("|")
                ),
                None => format!("match `{portable}`, the portable name for them all"),
            };
            concerns.push(Concern::new(Severity::Warning, text, fix));
        }
        concerns
    }

    /// The agent whose name for a tool this is, and the portable name. Of several agents, the first counts.
    fn owner_of(&self, name: &str) -> Option<(Agent, &'static str)> {
        if self.agent.is_none() && is_portable(name) {
            return None;
        }
        let mut agents = Agent::ALL.into_iter().filter(|agent| self.agent.is_none_or(|own| own == *agent));
        agents.find_map(|agent| Some((agent, agent.tool_names().find(|(own, _)| *own == name)?.1)))
    }

    fn missed_beside(&self, agent: Agent, name: &str, portable: &str) -> Vec<&'static str> {
        // An agent with two spellings of an event spells its tools to match, and sends only one of them.
        let has_two_spellings =
            agent.events().iter().any(|spec| spec.kind == EventKind::BeforeTool && spec.alias.is_some());
        let is_capitalised = |name: &str| name.starts_with(char::is_uppercase);
        let mut others = agent.tool_names().collect::<Vec<_>>();
        others.retain(|tool| tool.1 == portable && !self.fires_for(*tool));
        others.retain(|(own, _)| !has_two_spellings || is_capitalised(own) == is_capitalised(name));
        others.into_iter().map(|(own, _)| own).collect()
    }

    fn tools_without_a_tool_event(&self) -> Option<Concern> {
        // One agent has a tool of that name, but it is also the source of a session that has been compacted.
        let is_for_tools = self.parts().all(|part| part != "compact" && known_names().contains(&part));
        let text = format!("{} involves no tool, so the matcher `{}` cannot select one", self.event, self.pattern);
        is_for_tools.then(|| Concern::new(Severity::FaultHere, text, "remove the matcher, or use BeforeTool"))
    }
}

pub(super) fn known_names() -> Vec<&'static str> {
    Agent::ALL.into_iter().flat_map(Agent::tool_names).flat_map(|(own, portable)| [own, portable]).collect()
}

pub(super) fn is_known(name: &str) -> bool {
    Agent::ALL.into_iter().any(|agent| agent.knows_tool(name))
}

fn is_portable(name: &str) -> bool {
    Agent::ALL.into_iter().flat_map(Agent::tool_names).any(|(own, portable)| portable == name && own != name)
}
