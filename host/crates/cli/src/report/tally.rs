//! Adds lines up, one at a time.

use super::capped::tidy;
use super::hooks::{self, Hooks};
use super::machines::{MACHINE_LIMIT, Machines};
use super::rollout::Rollouts;
use super::timeline::{Counts, Hours};
use crate::log;
use hookbox_agents::Verdict;
use hookbox_engine::AllowedBy;
use hookbox_engine::audit::{FORMAT_VERSION, Line};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// A longer line counts as damaged.
pub(super) const LINE_LIMIT: usize = 1 << 20;

/// What became of the lines that were read.
#[derive(Default, Serialize)]
pub(super) struct LineCounts {
    pub counted: u64,
    pub damaged: u64,
    pub first_damaged_in: Option<String>,
    /// Those in a format that this Hookbox does not know.
    pub other_format: u64,
    /// Those that name no machine, which are among the counted ones.
    pub unnamed: u64,
}

#[derive(Default)]
pub(super) struct Tally {
    since: Timestamp,
    pub lines: LineCounts,
    pub total: Counts,
    pub first: Option<Timestamp>,
    pub hours: Hours,
    pub hooks: Hooks,
    pub machines: Machines,
    pub rollouts: Rollouts,
    /// The logs in which some line names its machine.
    pub named_logs: BTreeSet<String>,
}

#[derive(Deserialize)]
struct Versioned {
    v: u32,
}

impl Tally {
    pub(super) fn new(since: Timestamp) -> Self {
        Self { since, ..Self::default() }
    }

    /// `log` is the same for a `file` and its rotated half.
    pub(super) fn add_text(&mut self, text: &[u8], file: &str, log: &str) {
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).trim_ascii();
        // Checking all of it at once is quicker than checking each of its strings.
        let whole = std::str::from_utf8(text).ok().and_then(|text| serde_json::from_str::<Line>(text).ok());
        match whole {
            Some(line) if line.v == FORMAT_VERSION => self.add(&line, log),
            _ if text.is_empty() => {}
            _ if serde_json::from_slice(text).is_ok_and(|line: Versioned| line.v != FORMAT_VERSION) => {
                self.lines.other_format += 1;
            }
            _ => {
                self.lines.damaged += 1;
                self.lines.first_damaged_in.get_or_insert_with(|| tidy(file));
                if let Some(line) = log::line_behind_a_torn_one(text).filter(|line| line.v == FORMAT_VERSION) {
                    self.add(&line, log);
                }
            }
        }
    }

    fn add(&mut self, line: &Line, log: &str) {
        if line.time < self.since {
            return;
        }
        self.lines.counted += 1;
        if line.host.is_empty() && line.user.is_empty() {
            self.lines.unnamed += 1;
        } else if !self.named_logs.contains(log) && self.named_logs.len() < MACHINE_LIMIT {
            self.named_logs.insert(log.into());
        }
        let machine = self.machines.place(line, log);
        let stopped_by = self.hooks.add(line, machine);
        let mut counts = count(line);
        if let Some(machine) = machine {
            if !line.call.is_empty() {
                counts.overridden += u64::from(self.follow_ask(machine, line, stopped_by));
            }
            self.machines.add(machine, line, &counts);
            self.rollouts.add(machine, line);
        }
        self.first = Some(self.first.unwrap_or(line.time).min(line.time));
        self.total.add(&counts);
        self.hours.add(line.time, &counts);
    }

    /// Whether this line shows that a tool has run after an ask. Hookbox is not told of the user's answer.
    fn follow_ask(&mut self, machine: usize, line: &Line, stopped_by: Vec<usize>) -> bool {
        if line.event != "AfterTool" {
            if line.verdict == Verdict::Ask {
                self.machines.add_ask(machine, line, stopped_by);
            }
            return false;
        }
        let Some(rules) = self.machines.take_ask(machine, line) else {
            return false;
        };
        for rule in rules {
            self.hooks.rules.rows[rule].accepted += 1;
        }
        true
    }
}

fn count(line: &Line) -> Counts {
    let is_stop = hooks::is_stop(line);
    let is_ask = line.verdict == Verdict::Ask && !line.halt;
    // The `async` hooks of an event have a line of their own.
    let is_sequel = line.hooks.first().is_some_and(|hook| hook.is_async);
    Counts {
        events: (!is_sequel).into(),
        deny: (is_stop && !is_ask).into(),
        ask: is_ask.into(),
        observed: (!is_stop && !is_sequel && log::stops(line).any(|hook| hook.observed)).into(),
        overridden: line.allowed.iter().any(|stop| stop.by == AllowedBy::Once).into(),
        failed: hooks::has_failure(line).into(),
        skipped: (!line.skipped.is_empty()).into(),
    }
}
