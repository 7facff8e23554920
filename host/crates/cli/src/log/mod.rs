//! `hookbox log`.

mod filters;
mod history;
mod rules;
mod summary;

use crate::ui::{self, BAD, BOLD, CAUTION, DIM, GOOD, PLAIN};
use anyhow::Result;
use filters::{Filters, Selection};
use hookbox_agents::{Agent, Verdict};
use hookbox_engine::audit::{HookLine, Line};
use hookbox_engine::store::Dirs;
use hookbox_engine::{AllowedBy, SkipCause};
use std::process::ExitCode;
use std::time::Duration;

pub(crate) use filters::{line_behind_a_torn_one, moment};
pub(crate) use history::History;
pub(crate) use rules::{RuleCounts, lifted_by, stops};

const POLL_INTERVAL: Duration = Duration::from_millis(100);
const BATCH_LINES: usize = 500;

/// Show past decisions, follow new ones, or sum them up
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Show the last N decisions that pass the filters, or with 0 all of them
    #[arg(short = 'n', long, value_name = "N", default_value_t = 20)]
    limit: usize,
    /// Go on to show decisions as they are made
    #[arg(short, long)]
    follow: bool,
    /// Also show the events on which nothing happened, as --json always does
    #[arg(short, long)]
    all: bool,
    /// Sum up by day, hook and rule
    #[arg(long, conflicts_with_all = ["follow", "limit"])]
    summary: bool,
    /// Print one JSON object for each decision, or the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filters: Filters,
}

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    let (mut history, selection) = (History::read(&Dirs::from_env())?, Selection::new(&args.filters));
    if args.summary {
        summary::show(selection.newest_first(&history), args.json)?;
        return Ok(ExitCode::SUCCESS);
    }
    let Listed { shown, hidden } = show_last(&history, &selection, args.limit, args)?;
    if hidden > 0 {
        let events = ui::count(hidden, "event");
        ui::line(&[(DIM, &format_args!("Not shown: {events} on which nothing happened. --all shows them."))]);
    } else if shown == 0 && !args.json && !args.follow {
        ui::say(match history.newest_first().next() {
            None => "Nothing has been logged yet. `hookbox doctor` shows whether the agents call Hookbox.",
            Some(_) => "No decision passes the filters.",
        });
    }
    if !args.follow {
        return Ok(ExitCode::SUCCESS);
    }
    loop {
        std::thread::sleep(POLL_INTERVAL);
        history.advance()?;
        show_last(&history, &selection, 0, args)?;
    }
}

/// An agent's last call in a session other than `ignored`.
pub(crate) fn last_call(history: &History, agent: Agent, ignored: &str) -> Option<jiff::Timestamp> {
    let filters = Filters::of_agent(agent);
    Selection::new(&filters).newest_first(history).find(|line| line.session != ignored).map(|line| line.time)
}

/// How many lines were printed, and how many among and after them were left out as uneventful.
struct Listed {
    shown: usize,
    hidden: usize,
}

fn show_last(history: &History, selection: &Selection, limit: usize, args: &Args) -> Result<Listed> {
    let shows_all = args.all || args.json || args.filters.wants_no_opinion();
    let mut lines = Vec::new();
    let mut hidden = 0;
    for line in selection.newest_first(history) {
        if !shows_all && line.is_uneventful() {
            hidden += 1;
            continue;
        }
        lines.push(line);
        if lines.len() == limit {
            break;
        }
    }
    let print = |line: &Line| -> Result<()> {
        match args.json {
            true => ui::json_text(&serde_json::to_string(line)?),
            false => show(line),
        }
        Ok(())
    };
    for some in lines.rchunks(BATCH_LINES) {
        ui::batch(|| some.iter().rev().try_for_each(print))?;
    }
    Ok(Listed { shown: lines.len(), hidden })
}

fn show(line: &Line) {
    let what = format!("{} {}", line.event, line.tool.as_deref().unwrap_or_default());
    let verdict = if line.halt { "halt" } else { line.verdict.word() };
    ui::line(&[
        (DIM, &format_args!("{:.0}  ", line.time)),
        (PLAIN, &format_args!("{:8}  {what:30}  ", line.agent)),
        (ui::verdict_style(if line.halt { Verdict::Deny } else { line.verdict }), &format_args!("{verdict:10}")),
        (DIM, &format_args!("  {:.1} ms", line.ms)),
    ]);
    if let Some(input) = &line.input {
        ui::line(&[(PLAIN, &"    "), (BOLD, input)]);
    }
    if let Some(fault) = &line.fault {
        ui::line(&[(BAD, &"    Hookbox failed: "), (PLAIN, fault)]);
    }
    line.hooks.iter().filter(|hook| !hook.is_uneventful()).for_each(show_hook);
    for stop in &line.allowed {
        let how = match stop.by {
            AllowedBy::Once => "allowed once by the user",
            AllowedBy::Exception => "allowed by an exception",
        };
        ui::line(&[(GOOD, &format_args!("    {how}: ")), (PLAIN, stop.rule.as_ref().unwrap_or(&stop.hook))]);
    }
    for hook in &line.skipped {
        ui::line(&[(CAUTION, &"    skipped: "), (PLAIN, &format_args!("{} ({})", hook.name, in_words(hook.cause)))]);
    }
    if !line.not_enforced.is_empty() {
        ui::line(&[(BAD, &"    not enforced: "), (PLAIN, &line.not_enforced.join(", "))]);
    }
}

/// Why a hook was skipped, to follow its name.
pub(crate) fn in_words(cause: SkipCause) -> &'static str {
    match cause {
        SkipCause::Waiting => "waits for approval",
        SkipCause::Changed => "changed since it was approved",
        SkipCause::Refused => "refused by the user",
    }
}

fn show_hook(hook: &HookLine) {
    let outcome = Some(&*hook.outcome).filter(|outcome| *outcome != Verdict::NoOpinion.word());
    let parts = outcome
        .into_iter()
        .chain(hook.effects.iter().map(|effect| &**effect))
        .chain(hook.observed.then_some(if hook.is_async { "async" } else { "only observing" }));
    let reason = hook.reason.as_ref().or(hook.rule.as_ref()).map(|reason| format!(": {reason}")).unwrap_or_default();
    ui::line(&[(PLAIN, &format_args!("    {} ({}){reason}", hook.name, parts.collect::<Vec<_>>().join(", ")))]);
}
