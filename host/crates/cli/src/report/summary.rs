//! The finished report, from which the page, the text and the JSON are all made.

use super::capped::{TEXT_LIMIT, tidy};
use super::hooks::{Failure, Observer, ROW_LIMIT, Rule};
use super::machines::{ASK_LIMIT, MACHINE_LIMIT, Machine, SKIP_LIMIT};
use super::rollout::{DIGEST_LIMIT, Policy, USE_LIMIT};
use super::tally::{LINE_LIMIT, LineCounts, Tally};
use super::timeline::{BAR_LIMIT, Counts, DAY, Timeline};
use anyhow::{Result, bail};
use hookbox_common::text;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::BTreeMap;

#[derive(Serialize)]
pub(super) struct Summary {
    /// The version of this format.
    v: u32,
    pub first: Timestamp,
    /// The time of the newest line whose clock can be believed.
    pub last: Timestamp,
    pub quiet_after_days: u16,
    pub lines: LineCounts,
    pub total: Counts,
    pub timeline: Timeline,
    pub rules: Vec<Rule>,
    pub observers: Vec<Observer>,
    pub failures: Vec<Failure>,
    pub policies: Vec<Policy>,
    pub machines: Vec<Machine>,
    /// Each way in which these logs are not wholly shown, as a sentence.
    pub warnings: Vec<String>,
}

impl Summary {
    /// `policy` is the current shared policy, if the user has named it.
    pub(super) fn of(tally: Tally, policy: Option<&str>, quiet_after_days: u16) -> Result<Self> {
        let mut warnings = warnings(&tally);
        let Tally { lines, total, first, hours, hooks, machines, rollouts, named_logs, .. } = tally;
        let (skips, mut machines) = (machines.skips.rows, machines.machines.rows);
        let (Some(first), Some(last)) = (first, newest_time(&machines)) else {
            bail!("there is no decision to report on. {}", warnings.join(" "));
        };
        let recent = last.checked_sub(days(quiet_after_days.into())).unwrap_or(Timestamp::MIN);
        let standings = rollouts.standings(policy, recent);
        for (place, old) in standings.old {
            machines[place].old_policies.push(old);
        }
        for skip in skips.into_iter().filter(|skip| !skip.is_over) {
            machines[skip.machine].skipped_hooks.push(skip);
        }
        // The older lines of a machine that has since been upgraded are not another machine.
        let named_logs: Vec<String> = named_logs.iter().map(|log| tidy(log)).collect();
        machines.retain(|machine| machine.is_named || !named_logs.contains(&machine.name));
        for machine in &mut machines {
            machine.is_quiet = machine.last < Some(recent);
        }
        machines.sort_by(|one, other| (other.needs_attention(), &one.name).cmp(&(one.needs_attention(), &other.name)));

        let timeline = hours.timeline(last);
        let unshown = total.events - timeline.bars.iter().map(|bar| bar.counts.events).sum::<u64>();
        if unshown > 0 {
            warnings
                .push(format!("Events that are too old for the chart, or dated in the future: {}.", number(unshown)));
        }
        let age = Timestamp::now().duration_since(last);
        if age > days(quiet_after_days.into()) {
            warnings.push(format!("The newest line is {} days old. No machine has logged since.", age.as_secs() / DAY));
        }
        let (mut rules, mut failures) = (hooks.rules.rows, hooks.failures.rows);
        rules.sort_by_key(|rule| Reverse((rule.counts.stops(), rule.counts.excepted)));
        failures.sort_by_key(|failure| Reverse(failure.count));
        Ok(Self {
            v: 1,
            first,
            last,
            quiet_after_days,
            lines,
            total,
            timeline,
            rules,
            observers: observers(hooks.observers.rows),
            failures,
            policies: standings.policies,
            machines,
            warnings,
        })
    }

    pub(super) fn with_old_policy(&self) -> Vec<&Machine> {
        self.machines.iter().filter(|machine| !machine.old_policies.is_empty()).collect()
    }

    pub(super) fn with_skipped_hooks(&self) -> Vec<&Machine> {
        self.machines.iter().filter(|machine| !machine.skipped_hooks.is_empty()).collect()
    }

    pub(super) fn gone_quiet(&self) -> Vec<&Machine> {
        self.machines.iter().filter(|machine| machine.is_quiet).collect()
    }
}

fn days(count: i64) -> SignedDuration {
    SignedDuration::from_secs(count * DAY)
}

/// One machine whose clock is years ahead must not make all the others look quiet.
fn newest_time(machines: &[Machine]) -> Option<Timestamp> {
    let mut times: Vec<Timestamp> = machines.iter().filter_map(|machine| machine.last).collect();
    times.sort_unstable();
    let median = *times.get(times.len().saturating_sub(1) / 2)?;
    let present = median.max(Timestamp::now());
    times.into_iter().rfind(|time| time.duration_since(present) <= days(1))
}

/// Gives each row all its hook's runs. A hook that would have done nothing keeps one row.
fn observers(mut rows: Vec<Observer>) -> Vec<Observer> {
    let mut by_hook = BTreeMap::<String, (u64, u64)>::new();
    for row in &rows {
        let (runs, actions) = by_hook.entry(row.subject.hook.clone()).or_default();
        *runs += row.runs;
        *actions += row.actions();
    }
    rows.retain_mut(|row| {
        let (runs, actions) = by_hook[&row.subject.hook];
        row.runs = runs;
        row.actions() > 0 || actions == 0
    });
    rows.sort_by_key(|row| Reverse((row.deny + row.ask, row.actions())));
    rows
}

fn warnings(tally: &Tally) -> Vec<String> {
    let Tally { lines, hooks, machines, rollouts, .. } = tally;
    let mut warnings = Vec::new();
    if let Some(file) = &lines.first_damaged_in {
        warnings.push(format!("Damaged lines that were left out: {}, the first in {file}.", number(lines.damaged)));
    }
    let rows_refused = hooks.rules.refused + hooks.observers.refused + hooks.failures.refused;
    let counts = [
        (lines.other_format, "Lines in the format of a newer Hookbox that were left out"),
        (lines.unnamed, "Lines from an older Hookbox, which name no machine or policy"),
        (machines.machines.refused, "Lines that count in the totals alone, past the limit on machines"),
        (rows_refused, "Answers of hooks that count in the totals alone, past the limit on rules"),
        (machines.skips.refused, "Events whose skipped hooks are not listed, past the limit on those"),
        (rollouts.refused(), "Policies that were not compared, past the limit on projects"),
    ];
    for (count, what) in counts.into_iter().filter(|(count, _)| *count > 0) {
        warnings.push(format!("{what}: {}.", number(count)));
    }
    warnings
}

/// Every cap on a report, in words.
pub(super) fn limits() -> String {
    let [machines, rows, skips, uses] =
        [MACHINE_LIMIT, ROW_LIMIT, SKIP_LIMIT, USE_LIMIT].map(|most| number(most as u64));
    format!(
        "A report holds up to {machines} machines, {rows} rows each of rules, observers and failures, {skips} projects with \
         skipped hooks and {uses} pairs of a machine and a policy's scope, and warns when it reaches one of these. It \
         remembers a machine's last {ASK_LIMIT} asks and last {DIGEST_LIMIT} policies, charts the last {BAR_LIMIT} weeks, \
         cuts text at {TEXT_LIMIT} bytes, and counts a line of over {} as damaged.",
        text::size(LINE_LIMIT)
    )
}

/// A number with commas between its thousands.
pub(super) fn number(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", number(count / 1000), count % 1000),
    }
}

/// A share in whole percent. The stop that was lifted may be from before the first line.
pub(super) fn percent(part: u64, whole: u64) -> u64 {
    let whole = whole.max(part).max(1);
    (100 * part + whole / 2) / whole
}

pub(super) fn minute(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M").to_string()
}
