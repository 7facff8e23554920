//! Replays the tool calls in the transcripts that agents have left on disk.

use super::Wanted;
use super::judge::{Change, Found, Judge};
use crate::lines::Lines;
use crate::ui::{self, BOLD, DIM, PLAIN};
use anyhow::{Result, ensure};
use hookbox_agents::transcript::{PastCall, Session, Transcripts};
use hookbox_agents::{Agent, Call, Place};
use hookbox_common::{files, paths, without_panic};
use memchr::memmem::Finder;
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::hash::BuildHasher;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The longest record that is read. Records with images are long, and old sessions of Gemini CLI are one record.
const RECORD_LIMIT: usize = 256 << 20;

/// How much of one agent's history was judged.
#[derive(Serialize)]
pub(super) struct Read {
    agent: &'static str,
    transcripts: usize,
    calls: usize,
}

pub(super) async fn replay(judge: &mut Judge<'_>, wanted: &Wanted) -> Result<Vec<Read>> {
    let mut all = Vec::new();
    for (agent, format) in agents(wanted) {
        let events_before = judge.found.events;
        let mut reader = Reader {
            marks: format.marks.iter().map(Finder::new).collect(),
            here: Place::current(agent),
            seen: HashSet::new(),
            gaps: BTreeMap::new(),
            judge,
            wanted,
            agent,
            format,
        };
        let paths = reader.transcripts();
        for path in &paths {
            reader.replay_file(path).await?;
        }
        for (what, (count, first)) in reader.gaps {
            judge.found.warnings.add(format!("{}: {what}: {count}, the first in {}", agent.title(), first.display()));
        }
        all.push(Read { agent: agent.name(), transcripts: paths.len(), calls: judge.found.events - events_before });
    }
    judge.found.changes.sort_by_key(|change| change.time);
    Ok(all)
}

fn agents(wanted: &Wanted) -> impl Iterator<Item = (Agent, Transcripts)> {
    let agents = Agent::ALL.into_iter().filter(|agent| wanted.has_agent(*agent));
    agents.filter_map(|agent| Some((agent, agent.files().transcripts?)))
}

fn folders(agent: Agent, format: Transcripts) -> impl Iterator<Item = PathBuf> {
    let base = agent.files().folder_in(&paths::home());
    format.folders.iter().map(move |folder| paths::normalise(&base.join(folder)))
}

struct Reader<'a, 'host> {
    judge: &'a mut Judge<'host>,
    wanted: &'a Wanted,
    agent: Agent,
    format: Transcripts,
    marks: Vec<Finder<'static>>,
    here: Place,
    /// A hash of each call so far, since resumed and forked sessions repeat earlier ones.
    seen: HashSet<u64>,
    /// Each way in which the replay falls short, with how often it does and the first file.
    gaps: BTreeMap<String, (usize, PathBuf)>,
}

impl Reader<'_, '_> {
    /// Oldest first, so that a call is judged in the session that made it.
    fn transcripts(&mut self) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for folder in folders(self.agent, self.format).filter(|folder| folder.exists()) {
            for entry in walkdir::WalkDir::new(&folder).follow_links(true) {
                match entry.and_then(|entry| Ok((entry.metadata()?, entry.into_path()))) {
                    Ok((metadata, path)) if metadata.is_file() && (self.format.is_transcript)(&path) => {
                        let changed = metadata.modified().unwrap_or(SystemTime::now());
                        if changed.try_into().is_ok_and(|changed| self.wanted.since <= changed) {
                            found.push((files::birth_time(&path).unwrap_or(changed), path));
                        }
                    }
                    Ok(_) => {}
                    Err(fault) => self.note("folders that cannot be read", fault.path().unwrap_or(&folder)),
                }
            }
        }
        found.sort();
        found.into_iter().map(|(_, path)| path).collect()
    }

    async fn replay_file(&mut self, path: &Path) -> Result<()> {
        let mut session = Session::in_file(path);
        match path.extension().and_then(|ending| ending.to_str()) {
            Some("json") => match files::read(path, RECORD_LIMIT) {
                Ok(record) => self.replay_record(&record, &mut session, path).await?,
                Err(fault) => self.note_unread(&fault, path),
            },
            Some("jsonl") => match File::open(path) {
                Ok(file) => self.replay_lines(Lines::new(file, RECORD_LIMIT), &mut session, path).await?,
                Err(fault) => self.note_unread(&fault, path),
            },
            _ => self.note("compressed or unknown files that were left out", path),
        }
        Ok(())
    }

    async fn replay_lines(&mut self, mut lines: Lines<File>, session: &mut Session, path: &Path) -> Result<()> {
        loop {
            match lines.read() {
                Ok(Some(record)) => self.replay_record(record, session, path).await?,
                Ok(None) => return Ok(()),
                Err(fault) => {
                    self.note_unread(&fault, path);
                    return Ok(());
                }
            }
        }
    }

    async fn replay_record(&mut self, record: &[u8], session: &mut Session, path: &Path) -> Result<()> {
        let record = record.trim_ascii();
        let is_whole = record.starts_with(b"{") && record.ends_with(b"}");
        if record.is_empty() || (is_whole && !self.marks.iter().any(|mark| mark.find(record).is_some())) {
            return Ok(());
        }
        let Some(calls) = (self.format.read)(session, record) else {
            self.note("damaged or unknown records that were left out", path);
            return Ok(());
        };
        for call in calls {
            if call.time >= self.wanted.since && self.is_new(&call) {
                self.replay_call(call, session, path).await?;
            }
        }
        Ok(())
    }

    /// Some models' ids are only numbers that start again, so the input counts too.
    fn is_new(&mut self, call: &PastCall) -> bool {
        let hash = self.seen.hasher().hash_one((&call.id, &call.payload["tool_name"], &call.payload["tool_input"]));
        call.id.is_empty() || self.seen.insert(hash)
    }

    async fn replay_call(&mut self, past: PastCall, session: &Session, path: &Path) -> Result<()> {
        let mut place = Place { project: None, ..self.here.clone() };
        match &session.folder {
            Some(folder) => {
                place.cwd.clone_from(folder);
                place.project = self.agent.project_variable().map(|_| folder.clone());
            }
            None if self.wanted.project.is_some() => {
                self.note("calls from an unknown folder that were left out", path);
                return Ok(());
            }
            None => self.note("calls from an unknown folder that were judged as if made here", path),
        }
        let call = without_panic(|| Call::new(self.agent, past.payload, None, place));
        match call {
            Ok(call) if call.fault().is_none() => {
                if self.wanted.project.as_ref().is_none_or(|project| project.root == call.project().root) {
                    self.judge.event(call, past.time, None).await?;
                }
            }
            // The agent refuses these itself.
            _ => self.note("calls with unusable arguments that were left out", path),
        }
        Ok(())
    }

    fn note_unread(&mut self, fault: &io::Error, path: &Path) {
        self.note(&format!("transcripts that cannot be read ({})", fault.kind()), path);
    }

    fn note(&mut self, what: &str, path: &Path) {
        self.gaps.entry(what.into()).or_insert_with(|| (0, path.into())).0 += 1;
    }
}

#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    found: &'a Found,
    agents: &'a [Read],
    rules: &'a [RuleCount<'a>],
}

#[derive(Serialize)]
struct RuleCount<'a> {
    rule: &'a str,
    stops: usize,
}

pub(super) fn show(found: Found, read: Vec<Read>, wanted: &Wanted, as_json: bool) -> Result<()> {
    let places = agents(wanted).flat_map(|(agent, format)| folders(agent, format));
    let places: Vec<String> = places.map(|folder| folder.display().to_string()).collect();
    ensure!(!places.is_empty(), "only the transcripts of claude, codex and gemini can be read");
    ensure!(found.events > 0, "no tool calls were found{}. Hookbox looked in {}", wanted.in_words(), places.join(", "));
    let rules = count_rules(&found.changes);
    if as_json {
        return ui::json(&Shown { found: &found, agents: &read, rules: &rules });
    }
    ui::batch(|| show_changes(&found.changes));
    if !rules.is_empty() {
        ui::table(&["rule", "stops"], rules.iter().map(|count| vec![count.rule.into(), count.stops.to_string()]))?;
        ui::say("");
    }
    let with_calls = read.iter().filter(|agent| agent.calls > 0);
    let by_agent: Vec<String> = with_calls.map(|agent| format!("{} {}", agent.agent, agent.calls)).collect();
    ui::say(format_args!(
        "{} judged ({}), {} would have been stopped",
        ui::count(found.events, "tool call"),
        by_agent.join(", "),
        found.changes.iter().filter(|change| change.after.is_stop()).count()
    ));
    Ok(())
}

fn count_rules(changes: &[Change]) -> Vec<RuleCount<'_>> {
    let mut counts = BTreeMap::<&str, usize>::new();
    for rule in changes.iter().flat_map(|change| &change.after.rules) {
        *counts.entry(rule).or_default() += 1;
    }
    let mut rules: Vec<_> = counts.into_iter().map(|(rule, stops)| RuleCount { rule, stops }).collect();
    rules.sort_by_key(|count| Reverse(count.stops));
    rules
}

/// A call that was made again and again is shown once, where it was last made.
fn show_changes(changes: &[Change]) {
    let mut repeats = HashMap::<_, (usize, usize)>::new();
    for (index, change) in changes.iter().enumerate() {
        let (last, count) = repeats.entry((&change.project, &change.input, &change.after.reasons)).or_default();
        *last = index;
        *count += 1;
    }
    let mut shown: Vec<_> = repeats.into_values().collect();
    shown.sort_unstable();
    for (index, count) in shown {
        let Change { time, agent, project, input, after, .. } = &changes[index];
        ui::line(&[(ui::verdict_style(after.verdict), &after.words()), (PLAIN, &"  "), (BOLD, input)]);
        let times = if count > 1 { format!("{count} times, last at ") } else { String::new() };
        ui::line(&[(DIM, &format_args!("  {times}{time:.0}, {agent} in {project}"))]);
        after.reasons.iter().for_each(|reason| ui::line(&[(PLAIN, &"  "), (PLAIN, reason)]));
        ui::say("");
    }
}
