//! Replays the events that Hookbox has recorded.

use super::Wanted;
use super::judge::{Change, Found, Judge};
use crate::disk;
use crate::ui::{self, BOLD, DIM, PLAIN};
use anyhow::{Context, Result, ensure};
use hookbox_agents::{Agent, Call, Place};
use hookbox_common::paths;
use hookbox_engine::audit::{FORMAT_VERSION, Journal, Recording};
use hookbox_engine::store::Dirs;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

pub(super) async fn replay(judge: &mut Judge<'_>, wanted: &Wanted) -> Result<()> {
    let journal = Journal::recordings(judge.host().dirs());
    for path in [journal.previous(), journal.current] {
        if let Some(file) = disk::if_there(&path, File::open(&path))? {
            replay_file(judge, file, &path, wanted).await?;
        }
    }
    Ok(())
}

async fn replay_file(judge: &mut Judge<'_>, file: File, path: &Path, wanted: &Wanted) -> Result<()> {
    let root = wanted.project.as_ref().map(|project| paths::portable(&project.root));
    let home = paths::home();
    for line in BufReader::with_capacity(64 << 10, file).split(b'\n') {
        let line = line.with_context(|| disk::cannot_read(path))?;
        let Some((agent, Recording { decided: then, name, cwd, payload })) = parse(&line) else {
            let path = path.display();
            judge.found.warnings.add(format!("lines of {path} that are damaged or from another version were left out"));
            continue;
        };
        let is_elsewhere = root.as_ref().is_some_and(|root| *root != then.project);
        if is_elsewhere || !wanted.has_agent(agent) || then.time < wanted.since {
            continue;
        }
        let project = Some((*then.project).into());
        let place = Place { home: home.clone(), cwd: (*cwd).into(), project, stand_in: None };
        judge.event(Call::new(agent, payload.into_owned(), Some(&name), place), then.time, Some(&then)).await?;
    }
    Ok(())
}

fn parse(line: &[u8]) -> Option<(Agent, Recording<'_>)> {
    let recording: Recording = serde_json::from_slice(line).ok()?;
    let agent = recording.decided.agent.parse().ok()?;
    (recording.decided.v == FORMAT_VERSION).then_some((agent, recording))
}

pub(super) fn show(found: &Found, wanted: &Wanted, dirs: &Dirs, as_json: bool) -> Result<()> {
    ensure!(
        found.events > 0,
        "no events are recorded{}. Put `\"log\": {{\"record\": true}}` in {}, and use an agent for a while. \
         `--history` judges the agents' own transcripts, and needs no recording",
        wanted.in_words(),
        dirs.user_settings().display()
    );
    if as_json {
        return ui::json(found);
    }
    ui::batch(|| found.changes.iter().for_each(show_change));
    ui::say(format_args!("{} replayed, {} changed", ui::count(found.events, "event"), found.changes.len()));
    Ok(())
}

fn show_change(change: &Change) {
    let Change { time, agent, event, project, input, before, after, .. } = change;
    ui::line(&[
        (ui::verdict_style(before.verdict), &before.words()),
        (PLAIN, &" -> "),
        (ui::verdict_style(after.verdict), &after.words()),
        (PLAIN, &"  "),
        (BOLD, input),
    ]);
    ui::line(&[(DIM, &format_args!("  {time:.0}, {agent} {event} in {project}"))]);
    for (when, reasons) in [("was", &before.reasons), ("now", &after.reasons)] {
        reasons.iter().for_each(|reason| ui::line(&[(PLAIN, &format_args!("  {when} {reason}"))]));
    }
    ui::say("");
}
