//! The decision log, and the opt-in recording of whole events.
//!
//! The log holds no command, prompt, output or text that a failing hook printed, since any of
//! them may hold a secret. Reasons and names go in only after [`scrub()`].

mod journal;

pub use journal::Journal;

use crate::report::{HookRun, Report, RunResult};
use crate::settings::{Layer, LogSettings};
use crate::store::Dirs;
use hookbox_agents::{Event, Verdict};
use hookbox_common::scrub::scrub;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::borrow::Cow;
use std::time::Duration;

/// The version of the lines in both files.
pub const FORMAT_VERSION: u32 = 1;

/// One line of the decision log.
#[derive(Debug, Serialize, Deserialize)]
pub struct Line<'a> {
    /// The format's version.
    pub v: u32,
    /// When the decision was made.
    pub time: Timestamp,
    /// The calling agent.
    #[serde(borrow)]
    pub agent: Cow<'a, str>,
    /// The event's portable name.
    #[serde(borrow)]
    pub event: Cow<'a, str>,
    /// The agent's session id.
    #[serde(borrow)]
    pub session: Cow<'a, str>,
    /// The project's root.
    #[serde(borrow)]
    pub project: Cow<'a, str>,
    /// The tool's portable name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<Cow<'a, str>>,
    /// What the agent was told.
    pub verdict: Verdict,
    /// The id of the rule behind that verdict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// Whether the agent was halted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub halt: bool,
    /// Why Hookbox itself could not judge the event.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
    /// The parts of the decision that the agent cannot enforce.
    #[serde(default, skip_serializing_if = "<[String]>::is_empty")]
    pub not_enforced: Cow<'a, [String]>,
    /// The time taken, in milliseconds.
    pub ms: f64,
    /// Each run of a hook.
    pub hooks: Vec<HookLine>,
}

/// One run of a hook, in the log.
#[derive(Debug, Serialize, Deserialize)]
pub struct HookLine {
    /// The hook's name.
    pub name: String,
    /// Its layer.
    pub layer: Layer,
    /// Its verdict, or `failed` or `skipped`.
    pub outcome: Cow<'static, str>,
    /// The id of the rule that it named.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// Its reason, or the cause of its failure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Which of `halt`, `rewrite`, `context` and `message` its answer held.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<Cow<'static, str>>,
    /// Whether it only observed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub observed: bool,
    /// Whether it ran after the agent had its answer.
    #[serde(default, rename = "async", skip_serializing_if = "std::ops::Not::not")]
    pub is_async: bool,
    /// Its time, in milliseconds.
    pub ms: f64,
}

/// One recorded event.
#[derive(Debug, Serialize, Deserialize)]
pub struct Recording<'a> {
    /// The decision on it.
    #[serde(borrow)]
    pub decided: Line<'a>,
    /// The agent's own name for the event.
    pub name: Cow<'a, str>,
    /// The folder in which the tool ran.
    pub cwd: Cow<'a, str>,
    /// The event as the agent sent it.
    pub payload: Cow<'a, Value>,
}

fn milliseconds(elapsed: Duration) -> f64 {
    elapsed.as_micros() as f64 / 1000.0
}

impl<'a> Line<'a> {
    /// Sums a report up.
    pub fn of(report: &'a Report) -> Self {
        let event = report.call.event();
        let decision = &report.decision;
        let short = |text: &'a str| Cow::Borrowed(&text[..text.floor_char_boundary(500)]);
        Self {
            v: FORMAT_VERSION,
            time: Timestamp::now(),
            agent: event.agent.into(),
            event: short(&event.name),
            session: short(&event.session),
            project: short(&event.project_root),
            tool: event.tool.as_ref().map(|tool| short(&tool.name)),
            verdict: decision.verdict,
            rule: decision.rule.as_deref().map(scrub),
            halt: decision.halt,
            fault: report.fault.as_ref().map(|fault| fault.summary().into()),
            not_enforced: decision.not_enforced.as_slice().into(),
            ms: milliseconds(report.elapsed),
            hooks: report.runs.iter().map(|run| HookLine::of(run, event)).collect(),
        }
    }
}

impl HookLine {
    fn of(run: &HookRun, event: &Event) -> Self {
        // Hooks often quote what they refuse. The built-in guards leave out the values themselves.
        let quotable = event.command().or(event.prompt.as_deref()).map(str::trim);
        let tidy = |reason: &str| match quotable.filter(|input| input.contains(' ') && run.layer != Layer::BuiltIn) {
            Some(input) => scrub(&reason.replace(input, "[input]")),
            None => scrub(reason),
        };
        let (outcome, reason, effects) = match &run.result {
            RunResult::Skipped => ("skipped", None, Vec::new()),
            RunResult::Failed(fault) => ("failed", Some(fault.summary().into()), Vec::new()),
            RunResult::Answered(outcome) => {
                let effects = [
                    ("halt", outcome.halt),
                    ("rewrite", outcome.rewrite.is_some()),
                    ("context", outcome.context.is_some()),
                    ("message", outcome.message.is_some()),
                ];
                let effects = effects.into_iter().filter(|(_, is_there)| *is_there).map(|(effect, _)| effect.into());
                (outcome.verdict.word(), outcome.reason.as_deref().map(tidy), effects.collect())
            }
        };
        Self {
            name: if run.layer == Layer::BuiltIn { run.name.clone() } else { scrub(&run.name) },
            layer: run.layer,
            outcome: outcome.into(),
            rule: run.rule().map(scrub),
            reason,
            effects,
            observed: run.observed,
            is_async: run.is_async,
            ms: milliseconds(run.elapsed),
        }
    }
}

/// A log that cannot be written changes no decision. `hookbox doctor` reports it.
pub(crate) fn write(dirs: &Dirs, settings: &LogSettings, report: &Report, payload: Option<&Value>) {
    let limit = u64::from(settings.max_mib) << 20;
    if settings.enabled {
        _ = Journal::decisions(dirs).append(&Line::of(report), limit);
    }
    if let Some(payload) = payload
        && report.call.fault().is_none()
    {
        let recording = Recording {
            decided: Line::of(report),
            name: report.call.name().into(),
            cwd: report.call.event().cwd.as_str().into(),
            payload: Cow::Borrowed(payload),
        };
        _ = Journal::recordings(dirs).append(&recording, limit);
    }
}
