//! Counts events over time.

use jiff::Timestamp;
use serde::Serialize;
use std::collections::BTreeMap;

const HOUR: i64 = 3600;
pub(super) const DAY: i64 = 24 * HOUR;
const WEEK: i64 = 7 * DAY;
/// The first day of 1970 was a Thursday, and weeks start on Monday.
const FIRST_MONDAY: i64 = 4 * DAY;
/// The most bars in the chart.
pub(super) const BAR_LIMIT: i64 = 120;
/// The most different hours that are kept, which is over five years.
const HOUR_LIMIT: usize = 50_000;

/// What came of some events.
#[derive(Default, Clone, Copy, Serialize)]
pub(super) struct Counts {
    pub events: u64,
    /// A halt counts here too.
    pub deny: u64,
    pub ask: u64,
    /// The events that nothing stopped, and that an `observe` hook would have.
    pub observed: u64,
    /// The stops that a person lifted, with `hookbox allow` or at the agent's prompt.
    pub overridden: u64,
    /// The events on which something failed or was not enforced.
    pub failed: u64,
    /// The events on which a hook was skipped.
    pub skipped: u64,
}

impl Counts {
    pub(super) fn add(&mut self, other: &Self) {
        self.events += other.events;
        self.deny += other.deny;
        self.ask += other.ask;
        self.observed += other.observed;
        self.overridden += other.overridden;
        self.failed += other.failed;
        self.skipped += other.skipped;
    }

    pub(super) fn stops(&self) -> u64 {
        self.deny + self.ask
    }
}

/// The counts of each hour, by its first second.
#[derive(Default)]
pub(super) struct Hours(BTreeMap<i64, Counts>);

#[derive(Serialize)]
pub(super) struct Timeline {
    /// `hour`, `day` or `week`.
    pub unit: &'static str,
    pub bars: Vec<Bar>,
}

#[derive(Serialize)]
pub(super) struct Bar {
    pub start: Timestamp,
    #[serde(flatten)]
    pub counts: Counts,
}

impl Hours {
    pub(super) fn add(&mut self, time: Timestamp, counts: &Counts) {
        self.0.entry(time.as_second().div_euclid(HOUR) * HOUR).or_default().add(counts);
        if self.0.len() > HOUR_LIMIT {
            self.0.pop_first();
        }
    }

    /// The bars up to `end`, in the smallest unit in which they fit.
    pub(super) fn timeline(&self, end: Timestamp) -> Timeline {
        let end = end.as_second();
        let mut in_reach = self.0.range(end - (BAR_LIMIT - 1) * WEEK..=end);
        let start = in_reach.next().map_or(end, |(hour, _)| *hour);
        let (unit, length) = match end - start {
            span if span < 3 * DAY => ("hour", HOUR),
            span if span < (BAR_LIMIT - 1) * DAY => ("day", DAY),
            _ => ("week", WEEK),
        };
        let first = start - (start - FIRST_MONDAY).rem_euclid(length);
        let bar = |start: i64| {
            let mut counts = Counts::default();
            self.0.range(start..start + length).for_each(|(_, hour)| counts.add(hour));
            Bar { start: Timestamp::from_second(start).unwrap_or(Timestamp::MIN), counts }
        };
        Timeline { unit, bars: (first..=end).step_by(length as usize).map(bar).collect() }
    }
}
