//! `hookbox report`.

mod capped;
mod hooks;
mod logs;
mod machines;
mod page;
mod rollout;
mod summary;
mod tally;
mod text;
mod timeline;

use crate::{disk, log, ui};
use anyhow::{Context, Result, ensure};
use hookbox_common::paths;
use jiff::Timestamp;
use std::path::PathBuf;
use std::process::ExitCode;
use summary::Summary;
use tally::Tally;

/// Sum up one machine's log or a fleet's. It shows the stops, the noisiest rules, and who is not protected
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Log files, folders that hold them, or - for standard input. By default this user's log
    #[arg(value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// Write the report to this file, as one page that needs nothing else
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Only the lines since a time ago, such as 30d, a date in UTC, or an RFC 3339 time
    #[arg(long, value_name = "WHEN", value_parser = log::moment)]
    since: Option<Timestamp>,
    /// The shared policy that machines should run. By default it is the one that they have moved to
    #[arg(long, value_name = "DIGEST", value_parser = digest)]
    policy: Option<String>,
    /// A machine has gone quiet once it has logged nothing for this many days
    #[arg(long, value_name = "DAYS", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..))]
    quiet_after: u16,
}

fn digest(text: &str) -> Result<String> {
    let is_digest = text.len() == 12 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    ensure!(is_digest, "expected the 12 hex digits that a log line has as `policy_parts.shared`");
    Ok(text.to_ascii_lowercase())
}

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    let logs = logs::find(&args.logs)?;
    if let Some(page) = &args.html {
        let target = paths::resolve(&std::path::absolute(page)?);
        let is_log = logs.contains(&target) || page.extension().is_some_and(|ending| ending == "jsonl");
        ensure!(!is_log, "{} is named like a log; --html takes the page to write, as in report.html", page.display());
    }
    let spinner = ui::busy("Reading");
    let mut tally = Tally::new(args.since.unwrap_or(Timestamp::MIN));
    for log in &logs {
        logs::read(log, &mut tally)?;
    }
    drop(spinner);
    let summary = Summary::of(tally, args.policy.as_deref(), args.quiet_after)?;
    if let Some(path) = &args.html {
        std::fs::write(path, page::render(&summary)).with_context(|| disk::cannot_write(path))?;
    }
    if args.json {
        ui::json(&summary)?;
    } else {
        text::show(&summary)?;
        match &args.html {
            Some(path) => ui::say(format_args!("\nWrote {}", path.display())),
            None => ui::say("\n`--html FILE` writes the whole report as a page."),
        }
    }
    Ok(ExitCode::SUCCESS)
}
