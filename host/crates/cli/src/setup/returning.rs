//! Works out which hooks in Hookbox's settings go back to an agent, to which file, and in what words.

use super::convert;
use super::record::{Item, Record};
use super::this_machine::ThisMachine;
use anyhow::{Context, Result, ensure};
use hookbox_agents::Agent;
use hookbox_agents::files::Scope;
use hookbox_agents::setup::{AgentHook, File};
use hookbox_engine::settings::{Definition, Entry, parse};
use serde_json::{Value, json};
use std::path::Path;

/// A hook on its way back.
pub(super) struct Returning {
    /// The hook as the agent's file is to list it.
    pub item: Item,
    /// What it means in Hookbox's terms.
    pub meaning: Option<Definition>,
}

/// The hooks in Hookbox's `settings` whose group is marked for the agent.
pub(super) fn marked(agent: Agent, path: &Path, scope: Scope, settings: Value) -> Vec<AgentHook> {
    let mut hooks = AgentHook::all(&File::at(path, scope), settings);
    hooks.retain(|hook| hook.written()["agent"] == agent.name());
    hooks
}

/// The hooks that the record says were taken from files that the agent still reads.
pub(super) fn recorded(agent: Agent, machine: &ThisMachine, scope: Scope, record: &Record) -> Vec<Returning> {
    let files = machine.files(agent);
    let folder = if scope == Scope::User { machine.folder(agent) } else { machine.root.clone() };
    let mut all = Vec::new();
    for import in &record.imports {
        // An import that was cut short and run again has recorded its hooks twice.
        all.retain(|earlier: &Returning| !import.removed.contains(&earlier.item));
        for item in &import.removed {
            if item.file.starts_with(&folder) || files.iter().any(|file| file.path == item.file) {
                let hook = AgentHook::alone_in(&file_at(agent, machine, &item.file, scope), &item.event, &item.value);
                all.push(Returning { item: item.clone(), meaning: hook.and_then(|hook| meaning(agent, &hook)) });
            }
        }
    }
    all
}

/// One of the agent's files, which it may no longer read or which may not be there yet.
pub(super) fn file_at(agent: Agent, machine: &ThisMachine, path: &Path, scope: Scope) -> File {
    machine.files(agent).into_iter().find(|file| file.path == path).unwrap_or_else(|| File::at(path, scope))
}

/// What one of the agent's own hooks would be in Hookbox's settings.
pub(super) fn meaning(agent: Agent, hook: &AgentHook) -> Option<Definition> {
    Some(comparable(&hook.event, hook.matcher().unwrap_or_default(), convert::import(agent, hook).ok()?))
}

/// Leaves out `parallel`, which on some agents depends on a hook's neighbours.
fn comparable(event: &str, matcher: &str, entry: Entry) -> Definition {
    let entry = Entry { parallel: false, ..entry };
    Definition { event: event.into(), matcher: matcher.into(), entry, ..Definition::default() }
}

/// A marked hook's own keys. The error says why no agent can run it.
fn definition(hook: &AgentHook) -> Result<Definition> {
    let settings = json!({"hooks": {&hook.event: [hook.alone()]}});
    let listed = parse::parse(&hook.file.path, &settings.to_string())?.hooks.pop();
    let listed = listed.context("its event is unknown")?;
    ensure!(listed.fault.is_none(), "its entry has a mistake, which `hookbox check` shows");
    Ok(listed.definition)
}

/// A marked hook as it is now. One that is as the import left it takes its old words from `recorded`.
pub(super) fn in_agents_words(
    agent: Agent,
    machine: &ThisMachine,
    hook: &AgentHook,
    recorded: &mut Vec<Returning>,
) -> Result<Vec<Returning>> {
    let definition = definition(hook)?;
    let meaning = Some(comparable(&definition.event, &definition.matcher, definition.entry.clone()));
    // Where the agent runs a repeated hook once, the import has made one entry of all its copies.
    let copies = if agent.setup().merges_duplicates { usize::MAX } else { 1 };
    let unchanged: Vec<_> = recorded.extract_if(.., |old| old.meaning == meaning).take(copies).collect();
    if !unchanged.is_empty() {
        return Ok(unchanged);
    }
    let file = destination(agent, machine, hook)?;
    let value = convert::export(agent, &file, &definition)?;
    Ok(vec![Returning { item: Item { file: file.path, event: definition.event, value }, meaning }])
}

/// Whether a marked hook can be put in the agent's words.
pub(super) fn can_return(agent: Agent, machine: &ThisMachine, hook: &AgentHook) -> bool {
    in_agents_words(agent, machine, hook, &mut Vec::new()).is_ok()
}

/// The file that the group's description names, or else the agent's usual one.
fn destination(agent: Agent, machine: &ThisMachine, hook: &AgentHook) -> Result<File> {
    let mut files = machine.files(agent);
    files.retain(|file| file.scope == hook.file.scope);
    let named = files.iter().find(|file| hook.written()["description"] == origin(machine, file));
    let usual = files.iter().rfind(|file| if file.scope == Scope::User { file.takes_hookbox } else { file.is_shared });
    named.or(usual).cloned().context("the agent has no settings of its own here")
}

/// The description that an import gives a group from this file.
pub(super) fn origin(machine: &ThisMachine, file: &File) -> String {
    let path = match file.scope {
        Scope::Project => file.path.strip_prefix(&machine.root).unwrap_or(&file.path),
        Scope::User => &file.path,
    };
    format!("Imported from {}", machine.show(path))
}
