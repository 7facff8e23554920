//! `hookbox log`.

use super::{probe, summary};
use crate::ui::{self, BAD, DIM, PLAIN};
use anyhow::{Context, Result, anyhow};
use hookbox::audit::{FORMAT_VERSION, HookLine, Journal, Line};
use hookbox::project::Project;
use hookbox::store::Dirs;
use hookbox::{Agent, EventKind, Verdict, paths};
use jiff::{Span, SpanRelativeTo, Timestamp};
use memchr::memmem::Finder;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

const POLL_INTERVAL: Duration = Duration::from_millis(100);
const VERDICTS: [&str; 4] = ["deny", "ask", "approve", "no-opinion"];

/// Show past decisions, follow new ones, or sum them up
#[derive(clap::Args)]
pub struct Args {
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

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Filters")]
struct Filters {
    /// Calls from this agent
    #[arg(long, value_name = "NAME")]
    agent: Option<Agent>,
    /// This event, such as BeforeTool
    #[arg(long, value_name = "NAME", value_parser = portable_event)]
    event: Option<String>,
    /// This tool, by its portable name
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// This verdict. With --hook it is that hook's own, even if it only observes
    #[arg(long, value_parser = VERDICTS)]
    verdict: Option<String>,
    /// Events that this hook ran on
    #[arg(long, value_name = "NAME")]
    hook: Option<String>,
    /// Events on which a hook or Hookbox failed, or the agent could not enforce the decision
    #[arg(long)]
    failed: bool,
    /// Sessions whose id starts with this
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Events in this project
    #[arg(long)]
    project: bool,
    /// Since a time ago, such as 90m or 7d, a date in UTC, or an RFC 3339 time
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<Timestamp>,
}

fn portable_event(name: &str) -> Result<String> {
    let own = Agent::ALL.into_iter().find_map(|agent| agent.event(name)).map(|spec| spec.kind);
    Ok(EventKind::parse(name).or(own).and_then(EventKind::name).unwrap_or(name).into())
}

fn moment(text: &str) -> Result<Timestamp> {
    if let Ok(span) = text.parse::<Span>() {
        return Ok(Timestamp::now().checked_sub(span.abs().to_duration(SpanRelativeTo::days_are_24_hours())?)?);
    }
    let time = text.parse().or_else(|_| format!("{text}T00:00:00Z").parse());
    time.map_err(|_| anyhow!("expected the like of 90m, 7d, 2027-01-31 or 2027-01-31T09:00:00Z"))
}

/// Filters, ready for many lines.
struct Sieve<'a> {
    filters: &'a Filters,
    root: Option<String>,
    /// Text that a line must hold, which is far quicker to find than the line is to parse.
    signs: Vec<Finder<'static>>,
}

impl<'a> Sieve<'a> {
    fn new(filters: &'a Filters) -> Self {
        let root = filters.project.then(|| paths::portable(&Project::here().root));
        let values = [&filters.event, &filters.tool, &filters.verdict, &filters.hook, &filters.session, &root];
        let values = values.into_iter().flatten().map(String::as_str).chain(filters.agent.map(Agent::name));
        let unclosed = |value| {
            let quoted = serde_json::json!(value).to_string();
            Finder::new(&quoted[..quoted.len() - 1]).into_owned()
        };
        Self { filters, signs: values.map(unclosed).collect(), root }
    }

    /// A line that is cut off, or from a newer Hookbox, passes no filter.
    fn pass<'b>(&self, text: &'b [u8]) -> Option<Line<'b>> {
        if self.signs.iter().any(|sign| sign.find(text).is_none()) {
            return None;
        }
        serde_json::from_slice(text).ok().filter(|line: &Line| line.v == FORMAT_VERSION && self.admits(line))
    }

    fn admits(&self, line: &Line) -> bool {
        let Filters { agent, event, tool, verdict, hook, failed, session, since, .. } = self.filters;
        let is = |wanted: &Option<String>, value: &str| wanted.as_ref().is_none_or(|wanted| wanted == value);
        let has_verdict = match hook {
            Some(name) => line.hooks.iter().any(|hook| hook.name == *name && is(verdict, &hook.outcome)),
            None => is(verdict, line.verdict.word()),
        };
        let has_failed =
            || line.fault.is_some() || !line.not_enforced.is_empty() || line.hooks.iter().any(summary::has_failed);
        has_verdict
            && agent.is_none_or(|agent| agent.name() == line.agent)
            && is(event, &line.event)
            && is(tool, line.tool.as_deref().unwrap_or_default())
            && is(&self.root, &line.project)
            && session.as_ref().is_none_or(|start| line.session.starts_with(start))
            && since.is_none_or(|since| line.time >= since)
            && (!failed || has_failed())
    }
}

/// The whole log, and the open file that it goes on in.
#[derive(Default)]
pub struct History {
    text: Vec<u8>,
    current: Option<File>,
}

impl History {
    pub fn read(dirs: &Dirs) -> Result<Self> {
        let journal = Journal::decisions(dirs);
        let mut history = Self::default();
        for path in [journal.previous(), journal.current] {
            history.current = open(&path)?;
            history.read_on().with_context(|| format!("cannot read {}", path.display()))?;
        }
        Ok(history)
    }

    fn read_on(&mut self) -> io::Result<()> {
        self.current.as_mut().map_or(Ok(()), |file| file.read_to_end(&mut self.text).map(drop))
    }

    /// The length of the text without a last line that is still being written.
    fn whole(&self) -> usize {
        memchr::memrchr(b'\n', &self.text).map_or(0, |end| end + 1)
    }

    fn newest_first(&self) -> impl Iterator<Item = &[u8]> {
        let mut rest = &self.text[..self.whole()];
        std::iter::from_fn(move || {
            let (_, before_end) = rest.split_last()?;
            let start = memchr::memrchr(b'\n', before_end).map_or(0, |end| end + 1);
            rest = &rest[..start];
            Some(&before_end[start..])
        })
    }

    /// When an agent last really called.
    pub fn last_call(&self, agent: &str) -> Option<Timestamp> {
        let filters = Filters { agent: agent.parse().ok(), ..Filters::default() };
        let sieve = Sieve::new(&filters);
        self.newest_first()
            .filter_map(|text| sieve.pass(text))
            .find(|line| line.session != probe::SESSION)
            .map(|line| line.time)
    }

    /// Drops what has been shown and reads what has come since, also across a rotation.
    fn advance(&mut self, path: &Path) -> Result<()> {
        self.text.drain(..self.whole());
        self.read_on()?;
        let position = self.current.as_mut().map(Seek::stream_position).transpose()?;
        if position.is_none() || fs::metadata(path).ok().map(|named| named.len()) < position {
            self.read_on()?;
            self.current = open(path)?;
        }
        Ok(())
    }
}

fn open(path: &Path) -> Result<Option<File>> {
    match File::open(path) {
        Err(fault) if fault.kind() == io::ErrorKind::NotFound => Ok(None),
        file => file.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let dirs = Dirs::from_env();
    let (mut history, sieve) = (History::read(&dirs)?, Sieve::new(&args.filters));
    if args.summary {
        summary::show(history.newest_first().filter_map(|text| sieve.pass(text)), args.json)?;
        return Ok(ExitCode::SUCCESS);
    }
    let shown = show_last(&history, &sieve, args.limit, args.json)?;
    if shown == 0 && !args.json && !args.follow {
        ui::say(match history.whole() {
            0 => "Nothing has been logged yet. `hookbox doctor` shows whether the agents call Hookbox.",
            _ => "No decision passes the filters.",
        });
    }
    if !args.follow {
        return Ok(ExitCode::SUCCESS);
    }
    loop {
        std::thread::sleep(POLL_INTERVAL);
        history.advance(&Journal::decisions(&dirs).current)?;
        show_last(&history, &sieve, 0, args.json)?;
    }
}

fn show_last(history: &History, sieve: &Sieve, limit: usize, as_json: bool) -> Result<usize> {
    let passing = history.newest_first().filter_map(|text| sieve.pass(text));
    let lines: Vec<Line> = passing.take(if limit == 0 { usize::MAX } else { limit }).collect();
    for line in lines.iter().rev() {
        if as_json {
            ui::say(ui::escape_json(&serde_json::to_string(line)?));
        } else {
            show(line);
        }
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
        .chain(hook.observed.then_some("only observing"));
    let reason = hook.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    ui::line(&[(PLAIN, &format_args!("    {} ({}){reason}", hook.name, parts.collect::<Vec<_>>().join(", ")))]);
}

/// The time since then, in its largest unit.
pub fn age(time: Timestamp) -> String {
    let seconds = Timestamp::now().duration_since(time).as_secs().max(0) as usize;
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let (size, unit) = units.into_iter().find(|(size, _)| seconds >= *size).unwrap_or((1, "second"));
    ui::count(seconds / size, unit)
}
