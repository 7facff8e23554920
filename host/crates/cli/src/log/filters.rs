//! Picks lines from the log.

use super::history::History;
use anyhow::{Result, anyhow};
use hookbox_agents::{Agent, EventKind, Verdict};
use hookbox_common::paths;
use hookbox_common::project::Project;
use hookbox_engine::audit::{FORMAT_VERSION, HookLine, Line};
use jiff::{Span, SpanRelativeTo, Timestamp};
use memchr::memmem::Finder;

const VERDICTS: [&str; 4] = ["deny", "ask", "approve", "no-opinion"];

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Filters")]
pub(super) struct Filters {
    /// Calls from this agent
    #[arg(long, value_name = "NAME")]
    agent: Option<Agent>,
    /// This event, such as BeforeTool
    #[arg(long, value_name = "NAME", value_parser = portable_event)]
    event: Option<String>,
    /// This tool, such as run_shell_command or Bash
    #[arg(long, value_name = "NAME", value_parser = portable_tool)]
    tool: Option<String>,
    /// This verdict. With --hook it is that hook's own, even if it only observes
    #[arg(long, value_parser = VERDICTS)]
    verdict: Option<String>,
    /// Events that this hook ran on
    #[arg(long, value_name = "NAME")]
    hook: Option<String>,
    /// Events on which a hook named this rule
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
    /// Events on which a hook or Hookbox failed, or the agent could not enforce the decision
    #[arg(long)]
    failed: bool,
    /// Sessions whose id starts with this
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Events in this project
    #[arg(long)]
    project: bool,
    /// Since a time ago, such as 90m or 7d, a date in UTC, or an RFC 3339 time
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<Timestamp>,
}

impl Filters {
    pub(super) fn of_agent(agent: Agent) -> Self {
        Self { agent: Some(agent), ..Self::default() }
    }

    pub(super) fn wants_no_opinion(&self) -> bool {
        self.verdict.as_deref() == Some(Verdict::NoOpinion.word())
    }
}

fn portable_tool(name: &str) -> Result<String> {
    let mut known = Agent::ALL.into_iter().flat_map(Agent::tool_names);
    Ok(known.find(|(own, _)| *own == name).map_or(name, |(_, portable)| portable).into())
}

fn portable_event(typed: &str) -> Result<String> {
    let in_any_case = hookbox_agents::event_names().find(|known| known.eq_ignore_ascii_case(typed));
    let name = hookbox_agents::event_names().find(|known| *known == typed).or(in_any_case).unwrap_or(typed);
    let own = Agent::ALL.into_iter().find_map(|agent| agent.event(name)).map(|spec| spec.kind);
    Ok(EventKind::parse(name).or(own).and_then(EventKind::name).unwrap_or(name).into())
}

/// Reads the value of `--since`.
pub(crate) fn moment(text: &str) -> Result<Timestamp> {
    if let Ok(span) = text.parse::<Span>() {
        return Ok(Timestamp::now().checked_sub(span.abs().to_duration(SpanRelativeTo::days_are_24_hours())?)?);
    }
    let time = text.parse().or_else(|_| format!("{text}T00:00:00Z").parse());
    time.map_err(|_| anyhow!("expected the like of 90m, 7d, 2027-01-31 or 2027-01-31T09:00:00Z"))
}

/// Logs that earlier versions wrote can hold a whole line straight after half of one.
pub(crate) fn line_behind_a_torn_one(text: &[u8]) -> Option<Line<'_>> {
    let start = memchr::memmem::rfind(text, br#"{"v":"#)?;
    serde_json::from_slice(&text[start..]).ok()
}

/// Filters, ready for many lines.
pub(super) struct Selection<'a> {
    filters: &'a Filters,
    root: Option<String>,
    /// Text that a line must hold, which is far quicker to find than the line is to parse.
    needles: Vec<Finder<'static>>,
}

impl<'a> Selection<'a> {
    pub(super) fn new(filters: &'a Filters) -> Self {
        let root = filters.project.then(|| paths::portable(&Project::here().root));
        let values = [&filters.event, &filters.tool, &filters.verdict, &filters.hook, &filters.rule, &filters.session];
        let values =
            values.into_iter().chain([&root]).flatten().map(String::as_str).chain(filters.agent.map(Agent::name));
        let unclosed = |value| {
            let quoted = serde_json::json!(value).to_string();
            Finder::new(&quoted[..quoted.len() - 1]).into_owned()
        };
        Self { filters, needles: values.map(unclosed).collect(), root }
    }

    pub(super) fn newest_first<'b>(&self, history: &'b History) -> impl Iterator<Item = Line<'b>> {
        history.newest_first().filter_map(|text| self.pass(text))
    }

    /// A line that is cut off, or from a newer Hookbox, passes no filter.
    fn pass<'b>(&self, text: &'b [u8]) -> Option<Line<'b>> {
        if self.needles.iter().any(|needle| needle.find(text).is_none()) {
            return None;
        }
        let line: Line = serde_json::from_slice(text).ok().or_else(|| line_behind_a_torn_one(text))?;
        (line.v == FORMAT_VERSION && self.admits(&line)).then_some(line)
    }

    fn admits(&self, line: &Line) -> bool {
        let Filters { agent, event, tool, verdict, hook, rule, failed, session, since, .. } = self.filters;
        let is = |wanted: &Option<String>, value: &str| wanted.as_ref().is_none_or(|wanted| wanted == value);
        let has_verdict = match hook {
            Some(name) => line.hooks.iter().any(|hook| hook.name == *name && is(verdict, &hook.outcome)),
            None => is(verdict, line.verdict.word()),
        };
        let has_failed =
            || line.fault.is_some() || !line.not_enforced.is_empty() || line.hooks.iter().any(HookLine::has_failed);
        has_verdict
            && (rule.is_none() || line.rule == *rule || line.hooks.iter().any(|hook| hook.rule == *rule))
            && agent.is_none_or(|agent| agent.name() == line.agent)
            && is(event, &line.event)
            && is(tool, line.tool.as_deref().unwrap_or_default())
            && is(&self.root, &line.project)
            && session.as_ref().is_none_or(|start| line.session.starts_with(start))
            && since.is_none_or(|since| line.time >= since)
            && (!failed || has_failed())
    }
}
