//! `hookbox replay`.

use super::rehearsal::Caveats;
use crate::disk;
use crate::loaded::Settings;
use crate::ui::{self, BOLD, DIM, PLAIN};
use anyhow::{Context, Result, ensure};
use hookbox_agents::{Agent, Call, Event, Place, Verdict};
use hookbox_common::paths;
use hookbox_common::project::Project;
use hookbox_common::scrub::scrub;
use hookbox_engine::Hookbox;
use hookbox_engine::audit::{FORMAT_VERSION, HookLine, Journal, Line, Recording};
use hookbox_engine::store::Dirs;
use serde::Serialize;
use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Run the recorded events through today's settings, or new ones, and list the decisions that change
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    settings: Settings,
    /// Only the events of the project around this folder
    #[arg(long)]
    project: bool,
    /// Run command hooks too. By default each is taken to answer as it did then
    #[arg(long)]
    run_commands: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Replay {
    events: usize,
    changes: Vec<Change>,
    warnings: Caveats,
    /// The layers of each project whose policy has been looked at.
    #[serde(skip)]
    projects: HashSet<Vec<PathBuf>>,
}

#[derive(Serialize)]
struct Change {
    time: jiff::Timestamp,
    agent: &'static str,
    project: String,
    event: String,
    /// The tool and its main argument, or the prompt, without secrets.
    input: String,
    before: Gist,
    after: Gist,
}

/// What the hooks made of an event, apart from any fallback for the agent or `hookbox allow`.
#[derive(Default, Serialize)]
struct Gist {
    verdict: Verdict,
    /// Which of `halt`, `rewrite` and `failed` came with it.
    effects: Vec<&'static str>,
    reasons: Vec<String>,
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let journal = Journal::recordings(&Dirs::from_env());
    let host = Hookbox::rehearsal(args.settings.for_many_events(args.run_commands))?;
    let only = args.project.then(|| paths::portable(&Project::here().root));
    let mut replay = Replay::default();
    let spinner = ui::busy("Replaying");
    for file in [&journal.previous(), &journal.current] {
        crate::runtime::block_on(replay.file(&host, file, only.as_deref()))??;
    }
    host.finish();
    drop(spinner);
    if replay.events == 0 || !args.json {
        replay.warnings.show();
    }
    ensure!(
        replay.events > 0,
        r#"no events are recorded{}. Put `"log": {{"record": true}}` in {}, and use an agent for a while"#,
        only.map_or(String::new(), |root| format!(" in {root}")),
        host.dirs().user_settings().display()
    );
    if args.json {
        ui::json(&replay)?;
    } else {
        replay.changes.iter().for_each(Change::show);
        ui::say(format_args!("{} replayed, {} changed", ui::count(replay.events, "event"), replay.changes.len()));
    }
    Ok(ExitCode::SUCCESS)
}

impl Replay {
    async fn file(&mut self, host: &Hookbox, path: &Path, only: Option<&str>) -> Result<()> {
        let file = disk::if_there(path, File::open(path))?;
        for line in file.into_iter().flat_map(|file| BufReader::new(file).split(b'\n')) {
            let line = line.with_context(|| disk::cannot_read(path))?;
            let recording = serde_json::from_slice::<Recording>(&line).ok();
            let recording = recording.filter(|recording| recording.decided.v == FORMAT_VERSION);
            match recording.and_then(|recording| Some((recording.decided.agent.parse().ok()?, recording))) {
                Some((_, recording)) if only.is_some_and(|root| root != recording.decided.project) => {}
                Some((agent, recording)) => self.event(host, agent, recording).await?,
                None => self
                    .warnings
                    .add(format!("lines of {} that are damaged or from another version were left out", path.display())),
            }
        }
        Ok(())
    }

    async fn event(&mut self, host: &Hookbox, agent: Agent, recording: Recording<'_>) -> Result<()> {
        let Recording { decided: then, name, cwd, payload } = recording;
        let place = Place { cwd: (*cwd).into(), project: Some((*then.project).into()), ..Place::current(agent) };
        let call = Call::new(agent, payload.into_owned(), Some(&name), place);
        if self.projects.insert(call.project().layers.clone()) {
            self.warnings.add_policy(&host.policy(call.project()))?;
        }
        let input = summary(call.event());
        let report = host.run(host.plan(call), None).await;
        let now = Line::of(&report);
        for hook in now.hooks.iter().filter(|hook| hook.outcome == "skipped") {
            self.warnings.add(format!(
                "the command hook `{}` was taken to answer as it did then; --run-commands runs it",
                hook.name
            ));
        }
        self.events += 1;
        let (before, after) = (Gist::of(&then, &then), Gist::of(&now, &then));
        if (before.verdict, &before.effects) != (after.verdict, &after.effects) {
            let (project, event) = (then.project.into(), now.event.into());
            self.changes.push(Change { time: then.time, agent: agent.name(), project, event, input, before, after });
        }
        Ok(())
    }
}

fn summary(event: &Event) -> String {
    let of_tool = event.tool.as_ref().map(|tool| {
        let named = tool.paths.first().map(|path| &path.written).or(tool.urls.first());
        match named {
            Some(named) if tool.command.is_none() => format!("{} {named}", tool.name),
            _ => format!("{} {}", tool.name, tool.command_or_arguments()),
        }
    });
    scrub(&of_tool.or(event.prompt.clone()).unwrap_or_default())
}

impl Gist {
    /// A hook that `line` skipped counts with its answer in `recorded`.
    fn of(line: &Line, recorded: &Line) -> Self {
        let mut gist = Self::default();
        // Hookbox itself failed, or took the decision from the agent's other event for this action.
        if line.hooks.is_empty() {
            gist.verdict = line.verdict;
            gist.reasons.extend(line.fault.clone());
        }
        for hook in line.hooks.iter().filter(|hook| !hook.observed) {
            if hook.outcome == "skipped" {
                let earlier = recorded.hooks.iter().filter(|earlier| earlier.name == hook.name);
                earlier.for_each(|earlier| gist.add(earlier, recorded));
            } else {
                gist.add(hook, line);
            }
        }
        gist.effects.sort_unstable();
        gist.effects.dedup();
        gist
    }

    fn add(&mut self, hook: &HookLine, line: &Line) {
        let has = |effect: &&str| hook.outcome == *effect || hook.effects.iter().any(|own| own == effect);
        self.effects.extend(["failed", "halt", "rewrite"].into_iter().filter(has));
        // The log does not say whether a failure blocked, but a deny that no hook asked for shows it.
        let is_stop = |hook: &HookLine| !hook.observed && ["ask", "deny"].contains(&&*hook.outcome);
        let has_blocked = has(&"failed") && line.verdict == Verdict::Deny && !line.hooks.iter().any(is_stop);
        let stated = [Verdict::Approve, Verdict::Ask, Verdict::Deny].into_iter().find(|verdict| has(&verdict.word()));
        self.verdict = self.verdict.max(if has_blocked { Verdict::Deny } else { stated.unwrap_or_default() });
        self.reasons.extend(hook.reason.iter().map(|reason| format!("{}: {reason}", hook.name)));
    }

    fn words(&self) -> String {
        std::iter::once(self.verdict.word()).chain(self.effects.iter().copied()).collect::<Vec<_>>().join(", ")
    }
}

impl Change {
    fn show(&self) {
        let (before, after) = (&self.before, &self.after);
        ui::line(&[
            (ui::verdict_style(before.verdict), &before.words()),
            (PLAIN, &" -> "),
            (ui::verdict_style(after.verdict), &after.words()),
            (PLAIN, &"  "),
            (BOLD, &self.input),
        ]);
        ui::line(&[(DIM, &format_args!("  {:.0}, {} {} in {}", self.time, self.agent, self.event, self.project))]);
        for (when, reasons) in [("was", &before.reasons), ("now", &after.reasons)] {
            reasons.iter().for_each(|reason| ui::line(&[(PLAIN, &format_args!("  {when} {reason}"))]));
        }
        ui::say("");
    }
}
