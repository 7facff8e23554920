//! Has copies kept of what a call would lose, and decides which of its steps the user hears of.

use crate::review::Step;
use crate::rules;
use crate::stakes::{self, Weighed};
use guard_common::policy::{Findings, Level, Rule};
use hookbox_sdk::scripts::{Script, ScriptKind};
use hookbox_sdk::shell::{mark, path};
use hookbox_sdk::{Host, Outcome};
use std::collections::BTreeMap;

pub fn decide(steps: &[Step], findings: Findings, host: &dyn Host) -> Outcome {
    let is_denied = steps.iter().flat_map(|step| &step.harms).any(|harm| findings.level_of(harm.rule) == Level::Deny);
    let risks = || steps.iter().flat_map(|step| &step.risks);
    // A call that is denied loses nothing.
    let losses: Vec<_> = if is_denied { Vec::new() } else { risks().map(|risk| risk.loss.clone()).collect() };
    let reports = if losses.is_empty() { Vec::new() } else { host.keep(&losses) };
    let weighed: Vec<Weighed> = risks().zip(&reports).collect();

    let mut verdict = Verdict { findings, host, committed: BTreeMap::new() };
    let mut rest = &weighed[..];
    for step in steps {
        let (own, later) = rest.split_at(step.risks.len().min(rest.len()));
        verdict.judge(step, own);
        rest = later;
    }
    let message = if verdict.findings.denies() { None } else { stakes::message(&weighed) };
    Outcome { message, ..verdict.findings.outcome(host) }
}

struct Verdict<'a> {
    findings: Findings<'a>,
    host: &'a dyn Host,
    /// Whether git has each script file as it is. Finding that out is slow.
    committed: BTreeMap<String, bool>,
}

impl Verdict<'_> {
    fn judge(&mut self, step: &Step, weighed: &[Weighed]) {
        let alarm = stakes::alarm(weighed);
        // Where a rule of its own covers the step, that rule's level settles the matter.
        if let (Some(alarm), []) = (&alarm, &step.harms[..]) {
            self.add(&rules::UNSAVED_WORK, &step.subject, alarm, step.script);
        }
        for harm in &step.harms {
            let may_pass = harm.depends_on_stakes && !self.findings.is_stated(harm.rule);
            if !(may_pass && stakes::is_safe(weighed, self.host)) {
                self.add(harm.rule, &harm.subject, alarm.as_deref().unwrap_or(""), step.script);
            }
        }
    }

    fn add(&mut self, rule: &Rule, subject: &str, detail: &str, script: Option<&Script>) {
        let Some(script) = script else {
            return self.findings.add_with_detail(rule, subject, detail);
        };
        let level = self.findings.level_of(rule);
        let denies = level == Level::Deny || rule.level == Level::Deny;
        if level != Level::Off && (denies || !self.is_committed_file(script)) {
            self.findings.add_with_detail(rule, &format!("{subject}, in {},", describe(script)), detail);
        }
    }

    fn is_committed_file(&mut self, script: &Script) -> bool {
        if script.kind != ScriptKind::File || script.is_rewritten {
            return false;
        }
        *self.committed.entry(script.file.clone()).or_insert_with(|| self.host.is_committed(&script.file))
    }
}

fn describe(script: &Script) -> String {
    let (file, name) = (mark::show(path::split(&script.file).1), mark::show(&script.name));
    match script.kind {
        ScriptKind::File => format!("the script `{file}`"),
        ScriptKind::PackageScript => format!("the script `{name}` of `{file}`"),
        ScriptKind::MakeTarget => format!("the target `{name}` of `{file}`"),
    }
}
