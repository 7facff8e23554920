//! `hookbox log`.

mod filters;
mod history;
mod summary;

use crate::ui::{self, BAD, DIM, PLAIN};
use anyhow::Result;
use filters::{Filters, Selection};
use hookbox_agents::{Agent, Verdict};
use hookbox_engine::audit::{HookLine, Line};
use hookbox_engine::store::Dirs;
use std::process::ExitCode;
use std::time::Duration;

pub(crate) use history::History;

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
    /// Sum up by verdict, hook and day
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
    let shown = show_last(&history, &selection, args.limit, args.json)?;
    if shown == 0 && !args.json && !args.follow {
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
        show_last(&history, &selection, 0, args.json)?;
    }
}

/// An agent's last call in a session other than `ignored`.
pub(crate) fn last_call(history: &History, agent: Agent, ignored: &str) -> Option<jiff::Timestamp> {
    let filters = Filters::of_agent(agent);
    Selection::new(&filters).newest_first(history).find(|line| line.session != ignored).map(|line| line.time)
}

fn show_last(history: &History, selection: &Selection, limit: usize, as_json: bool) -> Result<usize> {
    let passing = selection.newest_first(history);
    let lines: Vec<Line> = passing.take(if limit == 0 { usize::MAX } else { limit }).collect();
    let print = |line: &Line| -> Result<()> {
        match as_json {
            true => ui::json_text(&serde_json::to_string(line)?),
            false => show(line),
        }
        Ok(())
    };
    for some in lines.rchunks(BATCH_LINES) {
        ui::batch(|| some.iter().rev().try_for_each(print))?;
    }
    Ok(lines.len())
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
    if let Some(fault) = &line.fault {
        ui::line(&[(BAD, &"    Hookbox failed: "), (PLAIN, fault)]);
    }
    line.hooks
        .iter()
        .filter(|hook| hook.outcome != Verdict::NoOpinion.word() || !hook.effects.is_empty())
        .for_each(show_hook);
    if !line.not_enforced.is_empty() {
        ui::line(&[(BAD, &"    not enforced: "), (PLAIN, &line.not_enforced.join(", "))]);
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
