//! What is known of each machine. One user on one host counts as a machine.

use super::capped::{Capped, tidy};
use super::rollout::OldPolicy;
use super::timeline::{Counts, DAY};
use crate::log;
use hookbox_engine::audit::Line;
use jiff::Timestamp;
use serde::Serialize;
use std::collections::{BTreeMap, VecDeque};
use std::hash::{BuildHasher, RandomState};

pub(super) const MACHINE_LIMIT: usize = 10_000;
/// The most projects with skipped hooks, over all machines.
pub(super) const SKIP_LIMIT: usize = 20_000;
/// How many of a machine's asks are kept, to see whether the tool then ran.
pub(super) const ASK_LIMIT: usize = 32;
/// For how many days a machine's activity is shown.
pub(super) const RECENT_DAYS: usize = 14;

#[derive(Default)]
pub(super) struct Machines {
    pub machines: Capped<Machine, MACHINE_LIMIT>,
    pub skips: Capped<Skip, SKIP_LIMIT>,
    hasher: RandomState,
}

#[derive(Default, Serialize)]
pub(super) struct Machine {
    /// `user@host`, or the log's path if its lines are from before they named a machine.
    pub name: String,
    pub last: Option<Timestamp>,
    /// The version in its newest line.
    pub version: String,
    /// The digest of the shared policy in its newest line.
    pub shared_policy: String,
    #[serde(flatten)]
    pub counts: Counts,
    pub old_policies: Vec<OldPolicy>,
    pub skipped_hooks: Vec<Skip>,
    pub is_quiet: bool,
    #[serde(skip)]
    pub is_named: bool,
    /// The events on each of its newest days, by the day's number.
    #[serde(skip)]
    pub days: BTreeMap<i64, u64>,
    #[serde(skip)]
    has_skipped: bool,
    /// A hash of each call that was asked about, with the places of the rules that asked.
    #[serde(skip)]
    asks: VecDeque<(u64, Vec<usize>)>,
}

/// The hooks that a machine has skipped in one project.
#[derive(Default, Serialize)]
pub(super) struct Skip {
    pub project: String,
    /// The hooks on the last such event, each with the cause.
    pub hooks: String,
    pub events: u64,
    pub last: Option<Timestamp>,
    #[serde(skip)]
    pub machine: usize,
    /// Whether a later event of the same kind has skipped nothing.
    #[serde(skip)]
    pub is_over: bool,
    /// A hash of the last such event's agent, name and tool.
    #[serde(skip)]
    kind: u64,
}

impl Machine {
    pub(super) fn needs_attention(&self) -> bool {
        self.is_quiet || !self.old_policies.is_empty() || !self.skipped_hooks.is_empty()
    }
}

impl Machines {
    /// The place of a line's machine. `log` is the file that it is from.
    pub(super) fn place(&mut self, line: &Line, log: &str) -> Option<usize> {
        if line.host.is_empty() && line.user.is_empty() {
            return self.machines.place(log, || Machine { name: tidy(log), ..Machine::default() });
        }
        let name = || tidy(&format!("{}@{}", line.user, line.host));
        self.machines.place((&line.user, &line.host), || Machine { name: name(), is_named: true, ..Machine::default() })
    }

    pub(super) fn add(&mut self, place: usize, line: &Line, counts: &Counts) {
        let machine = &mut self.machines.rows[place];
        machine.counts.add(counts);
        *machine.days.entry(line.time.as_second().div_euclid(DAY)).or_default() += counts.events;
        // There is room to spare for the days of a wrong clock.
        if machine.days.len() > 2 * RECENT_DAYS {
            machine.days.pop_first();
        }
        if machine.last <= Some(line.time) {
            machine.last = Some(line.time);
            if machine.version != line.version || machine.shared_policy != line.policy_parts.shared {
                machine.version = tidy(&line.version);
                machine.shared_policy = tidy(&line.policy_parts.shared);
            }
        }
        machine.has_skipped |= !line.skipped.is_empty();
        if machine.has_skipped && counts.events > 0 {
            self.add_skips(place, line);
        }
    }

    fn add_skips(&mut self, machine: usize, line: &Line) {
        let key = (machine, &line.project);
        let kind = self.hasher.hash_one((&line.agent, &line.event, &line.tool));
        if line.skipped.is_empty() {
            if let Some(skip) = self.skips.existing(key) {
                skip.is_over |= skip.kind == kind && skip.last <= Some(line.time);
            }
            return;
        }
        let Some(skip) = self.skips.row(key, || Skip { project: tidy(&line.project), machine, ..Skip::default() })
        else {
            return;
        };
        skip.events += 1;
        if skip.last <= Some(line.time) {
            let hooks = line.skipped.iter().map(|hook| format!("{} ({})", hook.name, log::in_words(hook.cause)));
            skip.hooks = tidy(&hooks.collect::<Vec<_>>().join(", "));
            skip.last = Some(line.time);
            skip.kind = kind;
            skip.is_over = false;
        }
    }

    /// Notes that the agent has put these rules' ask to the user.
    pub(super) fn add_ask(&mut self, place: usize, line: &Line, rules: Vec<usize>) {
        let asks = &mut self.machines.rows[place].asks;
        if asks.len() == ASK_LIMIT {
            asks.pop_front();
        }
        asks.push_back((self.hasher.hash_one((&line.session, &line.call)), rules));
    }

    /// The rules that had asked about the call which this line follows.
    pub(super) fn take_ask(&mut self, place: usize, line: &Line) -> Option<Vec<usize>> {
        let asks = &mut self.machines.rows[place].asks;
        let call = self.hasher.hash_one((&line.session, &line.call));
        let (_, rules) = asks.remove(asks.iter().rposition(|(asked, _)| *asked == call)?)?;
        Some(rules)
    }
}
