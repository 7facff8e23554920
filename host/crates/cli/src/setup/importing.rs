//! Chooses which of an agent's hooks move into Hookbox's settings, and plans the move.

use super::edits::Edits;
use super::record::{Import, Item, Record};
use super::this_machine::ThisMachine;
use super::{agent_files, convert, installing, late_answers, listing, registration, returning};
use crate::edit::Document;
use crate::{concerns, disk};
use anyhow::{Result, bail, ensure};
use hookbox_agents::files::Scope;
use hookbox_agents::setup::{AgentHook, File};
use hookbox_agents::{Agent, matcher};
use hookbox_engine::settings::{Definition, parse};
use serde_json::{Value, json};
use std::collections::HashSet;
use std::path::Path;

/// What becomes of each of the agent's hooks.
#[derive(Default)]
pub(super) struct Choice {
    pub moves: Vec<(AgentHook, Definition)>,
    /// All the hooks, in the order in which the agent lists them.
    pub candidates: Vec<Candidate>,
}

pub(super) struct Candidate {
    pub label: String,
    pub reason_to_stay: Option<String>,
}

pub(super) struct Plan {
    pub edits: Edits,
    /// The agent's file that calls Hookbox.
    pub registered_in: File,
    removed: Vec<Item>,
    added: Vec<Item>,
}

impl Plan {
    pub(super) fn new(agent: Agent, machine: &ThisMachine, scope: Scope, choice: &Choice) -> Result<Self> {
        let hooks: Vec<&AgentHook> = choice.moves.iter().map(|(hook, _)| hook).collect();
        let definitions: Vec<Definition> = choice.moves.iter().map(|(_, definition)| definition.clone()).collect();

        // In this order, a crash between two files leaves a hook running twice, and never none.
        let mut edits = Edits::default();
        let settings = machine.own_settings(scope);
        let added = add(edits.document(&settings)?, &settings, agent, machine, &choice.moves)?;
        let registered_in = match scope {
            Scope::User => installing::plan(&mut edits, agent, machine, scope, &definitions, &hooks)?,
            Scope::Project => installing::plan_shared(&mut edits, agent, machine, &definitions, &hooks)?,
        };
        // A command may hold a token, which the agent's file kept private.
        if hooks.iter().any(|hook| disk::is_private(&hook.file.path, &settings)) {
            edits.document(&settings)?.keep_private();
        }
        for together in hooks.chunk_by(|one, next| one.file.path == next.file.path) {
            let document = edits.document(&together[0].file.path)?;
            listing::remove(document, &as_now_listed(together, document.value()?).iter().collect::<Vec<_>>())?;
        }
        let as_item =
            |hook: &AgentHook| Item { file: hook.file.path.clone(), event: hook.event.clone(), value: hook.alone() };
        Ok(Self { edits, registered_in, removed: hooks.into_iter().map(as_item).collect(), added })
    }

    /// The record is written first, so that even half an import can be undone.
    pub(super) fn write(&self, record: Record) -> Result<()> {
        self.edits.write(|| record.add(Import::new(&self.edits, self.removed.clone(), self.added.clone())))
    }
}

/// Registering may have taken an outdated entry out from between the hooks.
fn as_now_listed(hooks: &[&AgentHook], settings: Value) -> Vec<AgentHook> {
    let identity = |hook: &AgentHook| (hook.event.clone(), hook.alone());
    let moving: HashSet<_> = hooks.iter().copied().map(identity).collect();
    AgentHook::all(&hooks[0].file, settings).into_iter().filter(|now| moving.contains(&identity(now))).collect()
}

/// Picks the hooks that can move, and says why each other one stays.
pub(super) fn choose(agent: Agent, machine: &ThisMachine, scope: Scope) -> Result<Choice> {
    let files = machine.files(agent);
    for file in files.iter().filter(|file| file.scope == scope) {
        // What cannot be read may hold hooks.
        agent_files::registered_in(file)?;
    }
    let mut all: Vec<AgentHook> = files.iter().flat_map(|file| machine.hooks(file)).collect();
    all.retain(|hook| hook.invocation().is_none());
    ensure!(all.len() <= parse::HOOK_LIMIT, "it has more than the limit of {} hooks", parse::HOOK_LIMIT);
    let mut choice = Choice::default();
    let is_off = (agent.setup().off_switch)(machine);
    let native =
        registration::hooks_in_force(agent, machine).map(|hook| &hook.definition).filter(|hook| hook.agent.is_some());
    let mut spellings: HashSet<&str> = native.map(|hook| hook.event.as_str()).collect();
    for hook in all.iter().filter(|hook| hook.file.scope == scope) {
        let converted = check_spelling(agent, hook, &spellings).and_then(|()| {
            ensure!(!is_off(hook), "it is switched off");
            convert(agent, machine, hook, &all)
        });
        let label = format!("{}: {}", hook.event, hook.command().or(hook.handler["type"].as_str()).unwrap_or_default());
        choice.candidates.push(Candidate { label, reason_to_stay: converted.as_ref().err().map(ToString::to_string) });
        if let Ok(definition) = converted {
            spellings.insert(&hook.event);
            choice.moves.push((hook.clone(), definition));
        }
    }
    for (path, why) in (agent.setup().unmovable)(machine, scope) {
        let label = format!("the hooks in {}", machine.show(&path));
        choice.candidates.push(Candidate { label, reason_to_stay: Some(why.into()) });
    }
    Ok(choice)
}

/// Hookbox is registered under one spelling of an event, and gets only that one's payload.
fn check_spelling(agent: Agent, hook: &AgentHook, in_use: &HashSet<&str>) -> Result<()> {
    let Some(spec) = agent.event(&hook.event) else {
        bail!("Hookbox does not know this event");
    };
    ensure!(!agent.setup().never_registered.contains(&spec.name), "Hookbox cannot stand in for it");
    let mut others = spec.names().filter(|name| *name != hook.event);
    ensure!(!others.any(|name| in_use.contains(name)), "other hooks spell this event differently");
    Ok(())
}

fn convert(agent: Agent, machine: &ThisMachine, hook: &AgentHook, all: &[AgentHook]) -> Result<Definition> {
    let is_private = |hook: &AgentHook| hook.file.scope == Scope::Project && !hook.file.is_shared;
    ensure!(!is_private(hook), "its file is private, and the project's Hookbox settings are shared");
    let entry = convert::import(agent, hook)?;
    if entry.is_async {
        late_answers::check(agent, machine, &hook.event, &entry)?;
    }
    let has_tool = concerns::has_tool(Some(agent), &hook.event);
    ensure!(entry.condition.is_none() || has_tool, "it never runs, since it has an `if` and its event has no tool");
    ensure!(hook.written()["matcher"].is_null() || hook.matcher().is_some(), "its matcher is not text");
    let matcher = hook.matcher().unwrap_or_default();
    ensure!(!agent.setup().has_regex_matchers || matcher::check(matcher).is_ok(), "its matcher is not valid");

    let mut same_event = all.iter().filter(|other| other.event == hook.event);
    let command = hook.command();
    let is_repeat = |other: &&AgentHook| {
        other.command() == command && ["args", "if"].iter().all(|key| other.handler[key] == hook.handler[key])
    };
    let is_apart = |other: &AgentHook| {
        other.matcher() != hook.matcher() || other.file.scope != hook.file.scope || is_private(other)
    };
    if agent.setup().merges_duplicates && same_event.clone().filter(is_repeat).any(is_apart) {
        bail!("it is listed more than once, and could then run twice");
    }
    if agent.setup().replaces_lists
        && same_event
            .rfind(|other| other.file.scope == hook.file.scope)
            .is_some_and(|last| last.file.path != hook.file.path)
    {
        bail!("another file's list takes its place");
    }
    Ok(Definition {
        event: hook.event.clone(),
        matcher: matcher.into(),
        agent: Some(agent.name().into()),
        bare: false,
        pack: None,
        entry,
    })
}

/// Appends the hooks to Hookbox's settings, in groups as they were, and returns those groups.
fn add(
    document: &mut Document,
    settings: &Path,
    agent: Agent,
    machine: &ThisMachine,
    moves: &[(AgentHook, Definition)],
) -> Result<Vec<Item>> {
    let mut present: Vec<Definition> =
        parse::parse(settings, document.text())?.hooks.into_iter().map(|hook| hook.definition).collect();
    let mut added = Vec::new();
    for together in moves.chunk_by(|(one, _), (next, _)| one.shares_item_with(next)) {
        let mut entries = Vec::new();
        for (_, definition) in together {
            if !present.contains(definition) {
                entries.push(&definition.entry);
                present.extend(agent.setup().merges_duplicates.then(|| definition.clone()));
            }
        }
        let (hook, definition) = &together[0];
        let origin = returning::origin(machine, &hook.file);
        let description = match hook.written()["description"].as_str() {
            Some(of_group) if hook.member.is_some() => of_group,
            _ => &origin,
        };
        let mut group = json!({"description": description, "agent": definition.agent});
        if !definition.matcher.is_empty() {
            group["matcher"] = definition.matcher.as_str().into();
        }
        group["hooks"] = json!(entries);
        if !entries.is_empty() {
            added.push(Item { file: settings.into(), event: hook.event.clone(), value: group });
        }
    }
    for of_event in added.chunk_by(|one, next| one.event == next.event) {
        let groups: Vec<Value> = of_event.iter().map(|item| item.value.clone()).collect();
        document.extend(&["hooks", &of_event[0].event], &groups)?;
    }
    document.check_as_settings()?;
    Ok(added)
}
