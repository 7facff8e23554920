//! What hooks did: the stops of each rule, what observers would have done, and what failed.

use super::capped::{Capped, MachineSet, tidy};
use crate::log::{self, RuleCounts};
use hookbox_agents::Verdict;
use hookbox_engine::audit::{HookLine, Line};
use jiff::Timestamp;
use serde::Serialize;

/// The most rows in each of the three lists.
pub(super) const ROW_LIMIT: usize = 2_000;

#[derive(Default)]
pub(super) struct Hooks {
    pub rules: Capped<Rule, ROW_LIMIT>,
    pub observers: Capped<Observer, ROW_LIMIT>,
    pub failures: Capped<Failure, ROW_LIMIT>,
}

/// What a row is about, where it was seen, and its newest example.
#[derive(Default, Serialize)]
pub(super) struct Subject {
    pub hook: String,
    pub rule: Option<String>,
    pub machines: MachineSet,
    pub last: Option<Timestamp>,
    pub reason: Option<String>,
    pub input: Option<String>,
}

#[derive(Default, Serialize)]
pub(super) struct Rule {
    #[serde(flatten)]
    pub subject: Subject,
    #[serde(flatten)]
    pub counts: RuleCounts,
    /// The asks after which the tool ran, so that the user said yes at the agent's prompt.
    pub accepted: u64,
}

#[derive(Default, Serialize)]
pub(super) struct Observer {
    #[serde(flatten)]
    pub subject: Subject,
    /// The runs of the hook. Until the end, only those that named this rule.
    pub runs: u64,
    pub deny: u64,
    pub ask: u64,
    /// The denies and asks on calls that nothing else stopped.
    pub new_stops: u64,
    pub approve: u64,
    pub rewrite: u64,
}

#[derive(Default, Serialize)]
pub(super) struct Failure {
    #[serde(flatten)]
    pub subject: Subject,
    pub count: u64,
}

pub(super) fn is_stop(line: &Line) -> bool {
    line.halt || matches!(line.verdict, Verdict::Ask | Verdict::Deny)
}

pub(super) fn has_failure(line: &Line) -> bool {
    line.fault.is_some() || !line.not_enforced.is_empty() || line.hooks.iter().any(HookLine::has_failed)
}

impl Subject {
    fn new(hook: &str, rule: Option<&str>) -> Self {
        Self { hook: tidy(hook), rule: rule.map(tidy), ..Self::default() }
    }

    /// The rule's id, or else the hook's name.
    pub(super) fn name(&self) -> &str {
        self.rule.as_deref().unwrap_or(&self.hook)
    }

    fn add(&mut self, line: &Line, reason: Option<&str>, machine: Option<usize>) {
        if let Some(machine) = machine {
            self.machines.insert(machine);
        }
        if self.last <= Some(line.time) {
            self.last = Some(line.time);
            self.reason = reason.map(tidy);
            self.input = line.input.as_deref().map(tidy);
        }
    }
}

impl Rule {
    pub(super) fn overridden(&self) -> u64 {
        self.counts.allowed_once + self.accepted
    }
}

impl Observer {
    pub(super) fn actions(&self) -> u64 {
        self.deny + self.ask + self.approve + self.rewrite
    }
}

impl Hooks {
    /// Returns the places of the rules that stopped the call.
    pub(super) fn add(&mut self, line: &Line, machine: Option<usize>) -> Vec<usize> {
        let mut stopped_by = Vec::new();
        for hook in log::stops(line).filter(|hook| !hook.observed) {
            let new = || Rule { subject: Subject::new(&hook.name, hook.rule.as_deref()), ..Rule::default() };
            if let Some(place) = self.rules.place((&hook.name, &hook.rule), new) {
                let rule = &mut self.rules.rows[place];
                rule.counts.add(hook, line);
                rule.subject.add(line, hook.reason.as_deref(), machine);
                if log::lifted_by(hook, line).is_none() {
                    stopped_by.push(place);
                }
            }
        }
        for hook in &line.hooks {
            if hook.has_failed() {
                self.add_failure(&hook.name, hook.reason.as_deref(), line, machine);
            } else if hook.observed && !hook.is_async {
                self.add_observed(hook, line, machine);
            }
        }
        if line.fault.is_some() {
            self.add_failure("Hookbox itself", line.fault.as_deref(), line, machine);
        }
        if !line.not_enforced.is_empty() {
            let name = format!("Not enforced by {}", line.agent);
            self.add_failure(&name, Some(&line.not_enforced.join(", ")), line, machine);
        }
        stopped_by
    }

    fn add_observed(&mut self, hook: &HookLine, line: &Line, machine: Option<usize>) {
        let new = || Observer { subject: Subject::new(&hook.name, hook.rule.as_deref()), ..Observer::default() };
        let Some(observer) = self.observers.row((&hook.name, &hook.rule), new) else {
            return;
        };
        observer.runs += 1;
        let count = match &*hook.outcome {
            "ask" => &mut observer.ask,
            _ if hook.is_stop() => &mut observer.deny,
            "approve" => &mut observer.approve,
            _ if hook.effects.iter().any(|effect| effect == "rewrite") => &mut observer.rewrite,
            _ => return,
        };
        *count += 1;
        observer.new_stops += u64::from(hook.is_stop() && !is_stop(line));
        observer.subject.add(line, hook.reason.as_deref(), machine);
    }

    fn add_failure(&mut self, name: &str, reason: Option<&str>, line: &Line, machine: Option<usize>) {
        if let Some(failure) = self.failures.row(name, || Failure { subject: Subject::new(name, None), count: 0 }) {
            failure.count += 1;
            failure.subject.add(line, reason, machine);
        }
    }
}
