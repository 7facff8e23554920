//! Holds a report against what its case expects.

use super::cases::Case;
use hookbox_agents::{Ability, Event, Outcome, Rewrite, Verdict};
use hookbox_engine::settings::Hook;
use hookbox_engine::{Report, RunResult};
use serde_json::Value;

/// One way in which a case failed.
#[derive(serde::Serialize)]
#[serde(untagged)]
pub(super) enum Mismatch {
    /// Hookbox or a hook failed. The deny that may follow is not the one that a case means.
    Failure {
        failure: String,
    },
    Difference {
        part: &'static str,
        expected: String,
        actual: String,
    },
}

/// `sent` is the event before any hook changed it.
pub(super) fn compare(case: &Case, sent: &Event, report: &Report) -> Vec<Mismatch> {
    let of_hooks = report.runs.iter().filter_map(|run| match &run.result {
        RunResult::Failed(fault) => Some(format!("the hook `{}` failed: {fault}", run.name)),
        _ => None,
    });
    let failures = report.fault.iter().map(ToString::to_string).chain(of_hooks);
    let mut mismatches: Vec<_> = failures.map(|failure| Mismatch::Failure { failure }).collect();
    if !mismatches.is_empty() {
        return mismatches;
    }
    let mut differs = |part, expected: &str, actual: &str| {
        if expected != actual {
            mismatches.push(Mismatch::Difference { part, expected: expected.into(), actual: actual.into() });
        }
    };
    let (verdict, reason) = before_fallback(report);
    differs("verdict", word(case.expect.verdict()), word(verdict));
    match &case.reason {
        Some(part) if !reason.contains(part) => differs("reason", part, &reason),
        None if verdict != case.expect.verdict() => differs("reason", "", &reason),
        _ => {}
    }

    let decision = &report.decision;
    if let Some(rule) = &case.rule {
        differs("rule", rule, decision.rule.as_deref().unwrap_or_default());
    }
    for (part, expected, actual) in
        [("context", &case.context, &decision.context), ("message", &case.message, &decision.message)]
    {
        // Empty text says that there must be none.
        if let Some(expected) = expected.as_ref().filter(|expected| expected.is_empty() || !actual.contains(*expected))
        {
            differs(part, expected, actual);
        }
    }

    let (wanted, after) = (&case.rewrite, report.call.event());
    // Input that is denied never runs, in whatever form.
    if verdict != Verdict::Deny || wanted.command.is_some() || wanted.arguments.is_some() {
        if wanted.arguments.is_none() || wanted.command.is_some() {
            let command = wanted.command.as_deref().or(sent.command());
            differs("command", command.unwrap_or_default(), after.command().unwrap_or_default());
        }
        // Each agent has a shape of its own for arguments.
        let is_portable = report.call.agent() == hookbox_agents::Agent::GENERIC;
        let (before, now) = (arguments(sent), arguments(after));
        match &wanted.arguments {
            Some(wanted) if is_portable => differs("arguments", &pretty(wanted), &pretty(&now)),
            None if sent.command().is_none() => differs("arguments", &pretty(&before), &pretty(&now)),
            _ => {}
        }
    }
    let output = wanted.output.as_deref().or(sent.output());
    differs("output", output.unwrap_or_default(), after.output().unwrap_or_default());
    mismatches
}

fn word(verdict: Verdict) -> &'static str {
    if verdict == Verdict::NoOpinion { "pass" } else { verdict.word() }
}

fn arguments(event: &Event) -> Value {
    event.tool.as_ref().and_then(|tool| serde_json::from_str(&tool.arguments).ok()).unwrap_or_default()
}

fn pretty(value: &Value) -> String {
    let mut value = value.clone();
    value.sort_all_objects();
    format!("{value:#}")
}

/// The verdict and its reason. Where Hookbox had to change them for want of an ability in the
/// agent, they are the hooks' own.
fn before_fallback(report: &Report) -> (Verdict, String) {
    let answers = report.runs.iter().filter(|run| !run.observed).filter_map(|run| match &run.result {
        RunResult::Answered(outcome) => Some(&**outcome),
        _ => None,
    });
    let is_gate = report.call.event().kind.is_gate();
    let verdict_of = |outcome: &Outcome| if outcome.halt && is_gate { Verdict::Deny } else { outcome.verdict };
    let said = answers.clone().map(verdict_of).max().unwrap_or_default();

    let lacks = |ability| !report.call.can(ability);
    let cannot_apply =
        |rewrite: &Rewrite| lacks(if rewrite.changes_input() { Ability::RewriteInput } else { Ability::RewriteOutput });
    let is_fallback = match report.decision.verdict {
        Verdict::Deny => {
            (said == Verdict::Ask && lacks(Ability::Ask))
                || answers.clone().any(|outcome| outcome.halt && !is_gate && lacks(Ability::Halt))
                || answers.clone().any(|outcome| outcome.rewrite.as_ref().is_some_and(cannot_apply))
        }
        Verdict::NoOpinion => said == Verdict::Approve && lacks(Ability::Approve),
        Verdict::Ask | Verdict::Approve => false,
    };
    // The decision leaves out the reasons of rules that are not yet approved.
    let is_veiled = said == report.decision.verdict && report.policy.hooks.iter().any(Hook::is_unapproved);
    if !is_veiled && (!is_fallback || said == report.decision.verdict) {
        return (report.decision.verdict, report.decision.reason.clone());
    }
    let reasons = answers.filter(|outcome| outcome.verdict == said).filter_map(|outcome| outcome.reason.as_deref());
    (said, reasons.collect::<Vec<_>>().join("\n"))
}
