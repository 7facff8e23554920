//! Reads and changes Hookbox's entries in an agent's files.

use super::edits::Edits;
use super::registration::Registered;
use super::this_machine::ThisMachine;
use super::{listing, plugin};
use crate::edit::Document;
use anyhow::{Context, Result, ensure};
use hookbox_agents::Agent;
use hookbox_agents::files::Scope;
use hookbox_agents::setup::{AgentHook, File, Layout, SHARED_PROGRAM, Wanted};
use serde_json::{Value, json};

/// The agents that Hookbox can be registered with.
pub(super) fn installable() -> impl Iterator<Item = Agent> {
    Agent::ALL.into_iter().filter(|agent| !agent.files().hooks.is_empty())
}

/// The agent that the user has named, or else all that have a folder or a program on this machine,
/// or call Hookbox in this project.
pub(super) fn chosen(agent: Option<Agent>, machine: &ThisMachine) -> Result<Vec<Agent>> {
    if let Some(agent) = agent {
        let has_settings = installable().any(|other| other == agent);
        ensure!(has_settings, "`{agent}` has no settings; its caller runs `hookbox run --agent {agent}` itself");
        return Ok(vec![agent]);
    }
    let is_present = |agent: &Agent| {
        let program = agent.setup().program.unwrap_or(agent.name());
        machine.folder(*agent).is_dir() || which::which(program).is_ok() || !registered(*agent, machine).is_empty()
    };
    Ok(installable().filter(is_present).collect())
}

/// The file that `install` writes to.
pub(super) fn home_of(agent: Agent, machine: &ThisMachine, scope: Scope) -> Result<File> {
    let has_scope = agent.files().hooks.iter().any(|file| file.scope == scope);
    ensure!(has_scope, "{} reads no hooks from a project; leave out --project", agent.title());
    let found = machine.files(agent).into_iter().find(|file| file.scope == scope && file.takes_hookbox);
    found.context("here the project's settings are the user's own; leave out --project, or go to a project")
}

/// The entries through which the agent's events are judged. A shared one may leave that to the user's own.
pub(super) fn registered(agent: Agent, machine: &ThisMachine) -> Vec<Registered> {
    let mut entries = all_registered(agent, machine);
    let event_of = |entry: &Registered| agent.event(&entry.event).map(|spec| spec.name);
    let own_events: Vec<_> = entries.iter().filter(|entry| !entry.file.is_shared).map(event_of).collect();
    if !own_events.is_empty() {
        let can_start = which::which(SHARED_PROGRAM).is_ok();
        entries.retain(|entry| !entry.invocation.gives_way() || (can_start && !own_events.contains(&event_of(entry))));
    }
    entries
}

/// Hookbox's entries in all of the agent's files that can be read.
pub(super) fn all_registered(agent: Agent, machine: &ThisMachine) -> Vec<Registered> {
    machine.files(agent).iter().flat_map(|file| registered_in(file).unwrap_or_default()).collect()
}

/// Hookbox's entries for all tools in one file.
pub(super) fn registered_in(file: &File) -> Result<Vec<Registered>> {
    if let Layout::Plugin(_) = file.layout {
        return plugin::registered(file);
    }
    let hooks = AgentHook::all(file, Document::open(&file.path)?.value()?).into_iter();
    let for_all = hooks.filter(|hook| hook.is_registration() && !hook.has_matcher());
    let entry =
        |hook: AgentHook| Some(Registered { invocation: hook.invocation()?, file: hook.file, event: hook.event });
    Ok(for_all.filter_map(entry).collect())
}

/// Makes the file call Hookbox on these events and no others. Entries that are already right stay
/// where they are, since an agent may tie its approval to the place.
pub(super) fn register(
    agent: Agent,
    machine: &ThisMachine,
    edits: &mut Edits,
    file: &File,
    wanted: &[Wanted],
) -> Result<()> {
    if let Layout::Plugin(source) = file.layout {
        return plugin::register(agent, machine, edits, file, source, wanted);
    }
    let document = edits.document(&file.path)?;
    let before = document.value()?;
    let entry = |wanted: &Wanted| (wanted.event, file.layout.listed(wanted.event, &agent.entry(wanted, file.scope)));
    let mut items: Vec<_> = wanted.iter().map(entry).collect();
    let hooks = AgentHook::all(file, before.clone());
    let mut stale = Vec::new();
    for hook in hooks.iter().filter(|hook| hook.is_registration()) {
        match items.iter().position(|(event, item)| *event == hook.event && item == hook.written()) {
            Some(index) => drop(items.remove(index)),
            None => stale.push(hook),
        }
    }
    listing::remove(document, &stale)?;
    for (event, item) in &items {
        document.push(&file.layout.list_for(&before, event, true), item)?;
    }
    if agent.setup().needs_version {
        keep_version(document, &before, !wanted.is_empty())?;
    }
    Ok(())
}

/// A new file gets its `version` last, by which `uninstall` knows it for Hookbox's.
fn keep_version(document: &mut Document, before: &Value, has_entries: bool) -> Result<()> {
    let keys: Vec<&String> = before.as_object().into_iter().flat_map(|root| root.keys()).collect();
    if keys.is_empty() && has_entries {
        document.set(&["version"], &json!(1))?;
    } else if keys == ["hooks", "version"] && document.value()? == json!({"version": 1}) {
        document.remove(&["version"])?;
    }
    Ok(())
}

/// Appends one of the agent's own hooks to an event's list.
pub(super) fn add_hook(agent: Agent, document: &mut Document, file: &File, event: &str, item: &Value) -> Result<()> {
    let settings = document.value()?;
    if agent.setup().needs_version && settings["version"].is_null() {
        document.set(&["version"], &json!(1))?;
    }
    document.push(&file.layout.list_for(&settings, event, false), &file.layout.listed(event, item))
}
