//! The decision log, and the opt-in recording of whole events.
//!
//! The log holds no prompt, output or text that a failing hook printed, since any of them may hold
//! a secret. Reasons and names go in only after [`scrub()`], and commands only if the settings ask.

mod journal;
mod machine;
mod redact;

pub use journal::Journal;
pub use redact::Redactor;

use crate::report::{Allowed, HookRun, Report, RunResult, Skipped};
use crate::settings::{Layer, LogSettings};
use crate::store::Dirs;
use hookbox_agents::{Event, EventKind, Verdict};
use hookbox_common::scrub::scrub;
use hookbox_common::text;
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
    /// The user's login name. The lines of Hookbox 0.1 lack it, and `host`, `version` and `policy`.
    #[serde(default, borrow, skip_serializing_if = "str::is_empty")]
    pub user: Cow<'a, str>,
    /// The machine's name.
    #[serde(default, borrow, skip_serializing_if = "str::is_empty")]
    pub host: Cow<'a, str>,
    /// Hookbox's version.
    #[serde(default, borrow, skip_serializing_if = "str::is_empty")]
    pub version: Cow<'a, str>,
    /// The digest of the policy in force, or `default`.
    #[serde(default, borrow, skip_serializing_if = "str::is_empty")]
    pub policy: Cow<'a, str>,
    /// The digests of its parts.
    #[serde(default, borrow, skip_serializing_if = "PolicyParts::is_empty")]
    pub policy_parts: PolicyParts<'a>,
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
    /// The agent's id for the tool call, which joins an ask to the event after the tool.
    #[serde(default, borrow, skip_serializing_if = "str::is_empty")]
    pub call: Cow<'a, str>,
    /// The command, paths or address, without secrets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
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
    /// The project's hooks that did not run as its file has them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<Skipped>,
    /// The stops that a person had lifted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub allowed: Vec<Allowed>,
    /// The time taken, in milliseconds.
    pub ms: f64,
    /// Each run of a hook.
    pub hooks: Vec<HookLine>,
}

/// The digests of a policy's parts. Each is empty if there is no such part.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PolicyParts<'a> {
    /// What a team gives to each machine.
    #[serde(borrow, skip_serializing_if = "str::is_empty")]
    pub shared: Cow<'a, str>,
    /// The project's hooks.
    #[serde(borrow, skip_serializing_if = "str::is_empty")]
    pub project: Cow<'a, str>,
    /// The user's own hooks.
    #[serde(borrow, skip_serializing_if = "str::is_empty")]
    pub own: Cow<'a, str>,
}

impl PolicyParts<'_> {
    fn is_empty(&self) -> bool {
        self.shared.is_empty() && self.project.is_empty() && self.own.is_empty()
    }

    /// A digest of all the parts, as long as each of theirs.
    fn whole(&self) -> Cow<'static, str> {
        let parts = [&*self.shared, &self.project, &self.own];
        match parts.iter().find(|part| !part.is_empty()) {
            Some(part) => text::key(parts)[..part.len()].to_owned().into(),
            None => "default".into(),
        }
    }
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
    /// Sums a report up, without the tool's input.
    pub fn of(report: &'a Report, redactor: &Redactor) -> Self {
        let event = report.call.event();
        let decision = &report.decision;
        let short = |text: &'a str| Cow::Borrowed(&text[..text.floor_char_boundary(500)]);
        let digests = report.policy.digests();
        let part = |digest: &'a Option<String>| Cow::Borrowed(digest.as_deref().unwrap_or_default());
        let policy_parts =
            PolicyParts { shared: part(&digests.shared), project: part(&digests.project), own: part(&digests.own) };
        let skipped = |hook: &Skipped| Skipped { name: scrub(&hook.name), cause: hook.cause };
        let allowed =
            |stop: &Allowed| Allowed { hook: scrub(&stop.hook), rule: stop.rule.as_deref().map(scrub), by: stop.by };
        Self {
            v: FORMAT_VERSION,
            time: Timestamp::now(),
            user: short(&machine::USER),
            host: short(&machine::HOST),
            version: env!("CARGO_PKG_VERSION").into(),
            policy: policy_parts.whole(),
            policy_parts,
            agent: event.agent.into(),
            event: short(&event.name),
            session: short(&event.session),
            project: short(&event.project_root),
            tool: event.tool.as_ref().map(|tool| short(&tool.name)),
            call: short(event.tool.as_ref().and_then(|tool| tool.id.as_deref()).unwrap_or_default()),
            input: None,
            verdict: decision.verdict,
            rule: decision.rule.as_deref().map(scrub),
            halt: decision.halt,
            fault: report.fault.as_ref().map(|fault| fault.summary().into()),
            not_enforced: decision.not_enforced.as_slice().into(),
            skipped: report.skipped.iter().map(skipped).collect(),
            allowed: report.allowed.iter().map(allowed).collect(),
            ms: milliseconds(report.elapsed),
            hooks: report.runs.iter().map(|run| HookLine::of(run, event, redactor)).collect(),
        }
    }

    /// Whether every hook that should have run did, and none had anything to say.
    pub fn is_uneventful(&self) -> bool {
        self.verdict == Verdict::NoOpinion
            && !self.halt
            && self.fault.is_none()
            && self.not_enforced.is_empty()
            && self.skipped.is_empty()
            && self.allowed.is_empty()
            && self.hooks.iter().all(HookLine::is_uneventful)
    }
}

impl HookLine {
    /// Whether the hook had nothing to say.
    pub fn is_uneventful(&self) -> bool {
        self.outcome == Verdict::NoOpinion.word() && self.effects.is_empty()
    }

    /// Whether the hook asked, denied or halted, even if it only observes.
    pub fn is_stop(&self) -> bool {
        matches!(&*self.outcome, "ask" | "deny") || self.effects.iter().any(|effect| effect == "halt")
    }

    /// Whether the hook failed.
    pub fn has_failed(&self) -> bool {
        self.outcome == "failed"
    }

    fn of(run: &HookRun, event: &Event, redactor: &Redactor) -> Self {
        // Hooks often quote what they refuse. The built-in guards leave out the values themselves.
        let quotable = event.command().or(event.prompt.as_deref()).map(str::trim);
        let quotable = quotable.filter(|input| input.contains(' ') && run.layer != Layer::BuiltIn);
        let tidy = |reason: &str, verdict| {
            let reason = quotable.map_or_else(|| reason.into(), |input| reason.replace(input, "[input]"));
            // Approvals come with many events, and setting the detectors up would slow each of them.
            if verdict == Verdict::Approve { scrub(&reason) } else { redactor.first_line(&reason) }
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
                let reason = outcome.reason.as_deref().map(|reason| tidy(reason, outcome.verdict));
                (outcome.verdict.word(), reason, effects.collect())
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
        _ = Journal::decisions(dirs).append(&line(report, settings), limit);
    }
    if let Some(payload) = payload
        && report.call.fault().is_none()
    {
        let recording = Recording {
            decided: Line::of(report, &Redactor::default()),
            name: report.call.name().into(),
            cwd: report.call.event().cwd.as_str().into(),
            payload: Cow::Borrowed(payload),
        };
        _ = Journal::recordings(dirs).append(&recording, limit);
    }
}

fn line<'a>(report: &'a Report, settings: &LogSettings) -> Line<'a> {
    let event = report.call.event();
    let plain = Line::of(report, &Redactor::default());
    // The line before the tool has the input already.
    let is_repeat = event.kind == EventKind::AfterTool && plain.is_uneventful();
    match &event.tool {
        Some(tool) if settings.input && !is_repeat => {
            let redactor = Redactor::knowing(&report.facts);
            Line { input: redactor.input(tool), ..Line::of(report, &redactor) }
        }
        _ => plain,
    }
}
