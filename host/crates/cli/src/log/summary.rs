//! Sums the decision log up.

use super::rules::{self, RuleCounts};
use crate::ui;
use anyhow::Result;
use hookbox_engine::audit::{HookLine, Line};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::BTreeMap;

const OUTCOMES: [&str; 5] = ["deny", "ask", "approve", "no-opinion", "failed"];

/// Outcomes and times, of events or of one hook's runs.
#[derive(Default)]
struct Tally {
    counts: [usize; OUTCOMES.len()],
    times: Vec<f64>,
}

#[derive(Serialize)]
struct Row {
    name: String,
    count: usize,
    outcomes: BTreeMap<&'static str, usize>,
    median_ms: f64,
    p95_ms: f64,
    max_ms: f64,
}

#[derive(Serialize)]
struct RuleRow {
    hook: String,
    rule: Option<String>,
    #[serde(flatten)]
    counts: RuleCounts,
}

impl Tally {
    fn add(&mut self, outcome: &str, ms: f64) {
        self.count(outcome);
        self.times.push(ms);
    }

    fn count(&mut self, outcome: &str) {
        if let Some(index) = OUTCOMES.iter().position(|known| *known == outcome) {
            self.counts[index] += 1;
        }
    }

    /// An event has its verdict even if something failed on the way to it.
    fn add_event(&mut self, line: &Line) {
        self.add(line.verdict.word(), line.ms);
        if line.fault.is_some() || line.hooks.iter().any(HookLine::has_failed) {
            self.count("failed");
        }
    }

    fn row(mut self, name: impl ToString) -> Row {
        self.times.sort_unstable_by(f64::total_cmp);
        let count = self.times.len();
        let percentile =
            |share: usize| self.times.get((count * share).div_ceil(100).saturating_sub(1)).map_or(0.0, |ms| *ms);
        Row {
            name: name.to_string(),
            count,
            outcomes: OUTCOMES.into_iter().zip(self.counts).collect(),
            median_ms: percentile(50),
            p95_ms: percentile(95),
            max_ms: percentile(100),
        }
    }
}

pub(super) fn show<'a>(lines: impl Iterator<Item = Line<'a>>, as_json: bool) -> Result<()> {
    let mut total = Tally::default();
    let (mut by_day, mut by_hook) = (BTreeMap::<Date, Tally>::new(), BTreeMap::<String, Tally>::new());
    let mut by_rule = BTreeMap::<(String, Option<String>), RuleCounts>::new();
    for line in lines {
        for hook in rules::stops(&line) {
            by_rule.entry((hook.name.clone(), hook.rule.clone())).or_default().add(hook, &line);
        }
        total.add_event(&line);
        by_day.entry(TimeZone::UTC.to_datetime(line.time).date()).or_default().add_event(&line);
        for hook in line.hooks {
            by_hook.entry(hook.name).or_default().add(&hook.outcome, hook.ms);
        }
    }
    let total = total.row("all");
    let mut days: Vec<Row> = by_day.into_iter().map(|(day, tally)| tally.row(day)).collect();
    let hooks: Vec<Row> = by_hook.into_iter().map(|(name, tally)| tally.row(name)).collect();
    let mut rules: Vec<_> = by_rule.into_iter().map(|((hook, rule), counts)| RuleRow { hook, rule, counts }).collect();
    rules.sort_by_key(|row| Reverse(row.counts.stops()));
    if as_json {
        return ui::json(&serde_json::json!({"total": total, "days": days, "hooks": hooks, "rules": rules}));
    }
    days.push(total);
    table("day (UTC)", "events", &days)?;
    ui::say("");
    table("hook", "runs", &hooks)?;
    if rules.is_empty() {
        return Ok(());
    }
    ui::say("");
    let cells = |RuleRow { hook, rule, counts }: RuleRow| {
        let counts = [counts.deny, counts.ask, counts.allowed_once, counts.excepted, counts.observed];
        [rule.unwrap_or_else(|| "-".into()), hook].into_iter().chain(counts.map(|count| count.to_string())).collect()
    };
    ui::table(&["rule", "hook", "deny", "ask", "allowed once", "excepted", "observed"], rules.into_iter().map(cells))
}

fn table(subject: &str, counted: &str, rows: &[Row]) -> Result<()> {
    let headings = [subject, counted].into_iter().chain(OUTCOMES).chain(["median ms", "p95 ms", "max ms"]);
    let cells = |row: &Row| {
        let counts = OUTCOMES.map(|outcome| row.outcomes[outcome].to_string());
        let times = [row.median_ms, row.p95_ms, row.max_ms].map(|ms| format!("{ms:.2}"));
        [row.name.clone(), row.count.to_string()].into_iter().chain(counts).chain(times).collect()
    };
    ui::table(&headings.collect::<Vec<_>>(), rows.iter().map(cells))
}
