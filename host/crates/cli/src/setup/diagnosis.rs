//! The checks that only `doctor` makes.

use super::called_tools::CalledTools;
use super::finding::Finding;
use super::registration::{self, Registered};
use super::this_machine::ThisMachine;
use super::{agent_files, entries, gaps, health, outside, probe};
use crate::log::{self, History};
use crate::ui;
use hookbox_agents::files::Scope;
use hookbox_agents::{Agent, EventKind};
use hookbox_common::paths;
use hookbox_engine::audit::Journal;
use hookbox_engine::settings::{Hook, Layer};
use hookbox_engine::store::files;
use jiff::Timestamp;
use std::fs::File;

/// The hooks whose event none of the agents that call Hookbox here ever sends to it.
pub(super) fn hooks_without_an_event(machine: &ThisMachine) -> Vec<Finding> {
    let mut callers = agent_files::chosen(None, machine).unwrap_or_default();
    callers.retain(|agent| !agent_files::registered(*agent, machine).is_empty());
    let mut findings = Vec::new();
    for hook in &machine.loaded.policy.hooks {
        let definition = &hook.definition;
        // One named hook may be listed under several events, so that every agent sends one of them.
        let is_same = |other: &&Hook| {
            let has_same_name = definition.entry.name.is_some() && other.entry().name == definition.entry.name;
            has_same_name && other.origin.file == hook.origin.file
        };
        let mut listings: Vec<&Hook> = machine.loaded.policy.hooks.iter().filter(is_same).collect();
        listings.push(hook);
        let sends_event = |agent: &Agent| {
            let mut events = agent.events().iter().filter(|spec| !agent.setup().never_registered.contains(&spec.name));
            events.any(|spec| listings.iter().any(|listing| registration::listens(&listing.definition, spec)))
        };
        // A group for an agent that does not call Hookbox here is for another machine, or for later.
        let is_meant = |agent: &&Agent| definition.agent.as_ref().is_none_or(|name| name == agent.name());
        let meant: Vec<_> = callers.iter().filter(is_meant).copied().collect();
        if !meant.is_empty() && !meant.iter().any(sends_event) {
            let text =
                format!("`{}` never runs, since no agent here sends {} to Hookbox", hook.name(), definition.event);
            // The system's and the project's settings also serve people with other agents.
            let finding = if hook.origin.layer == Layer::User { Finding::fault } else { Finding::warning };
            findings.push(finding(text, "list it under an event that your agent has"));
        }
    }
    findings
}

pub(super) fn logging(machine: &ThisMachine) -> Finding {
    let dirs = machine.loaded.dirs();
    let path = Journal::decisions(dirs).current;
    if !machine.loaded.policy.log.enabled {
        return Finding::warning("the log is off, so no call can be seen", "set `log.enabled` in the settings");
    }
    let writable = match path.exists() {
        true => File::options().append(true).open(&path),
        false => files::create_private_folder(&dirs.state).and_then(|()| tempfile::tempfile_in(&dirs.state)),
    };
    match writable {
        Ok(_) => Finding::ok(format!("decisions are logged in {}", machine.show(&path))),
        Err(fault) => {
            Finding::fault(format!("{} cannot be written: {fault}", machine.show(&path)), "make it yours to write")
        }
    }
}

pub(super) fn examine(
    agent: Agent,
    machine: &ThisMachine,
    history: &History,
    called_tools: &CalledTools,
) -> Vec<Finding> {
    let files = machine.files(agent);
    let unreadable = files.iter().filter_map(|file| agent_files::registered_in(file).err());
    let mut findings: Vec<_> = unreadable.map(|fault| Finding::fault(format!("{fault:#}"), "mend that file")).collect();
    let entries = agent_files::registered(agent, machine);
    if entries.is_empty() {
        findings.push(Finding::fault("Hookbox is not registered", format!("run `hookbox install {}`", agent.name())));
        findings.extend(outside::hooks(agent, machine));
        return findings;
    }
    findings.extend(entries::examine(agent, machine, &entries));
    findings.extend(health::obstacles(agent, machine));
    let is_before_tool = |entry: &&Registered| {
        let first_of_kind = agent.events().iter().find(|spec| spec.kind == EventKind::BeforeTool);
        first_of_kind.is_some_and(|spec| spec.names().any(|name| name == entry.event))
    };
    findings.extend(entries.iter().filter(is_before_tool).filter_map(|entry| test(agent, machine, entry)));
    findings.push(match log::last_call(history, agent, probe::SESSION) {
        Some(time) => Finding::ok(format!("it last called {} ago", age(time))),
        None => Finding::warning(
            "it has not called yet",
            format!("restart {}, give it a prompt, and look again", agent.title()),
        ),
    });
    findings.extend(outside::hooks(agent, machine));
    findings.extend(called_tools.unknown(agent));
    findings.extend(gaps::of(agent).into_iter().map(Finding::note));
    findings
}

/// A program that is not there has been reported with the entries.
fn test(agent: Agent, machine: &ThisMachine, entry: &Registered) -> Option<Finding> {
    let (fix, program) = (entries::reinstall(agent, entry), &entry.invocation.program);
    let found = which::which(program).ok()?;
    // A repository can name any program, and cloning one runs nothing.
    let is_same_in_any_folder = std::path::Path::new(program).is_absolute() || entry.invocation.is_shared();
    let found = paths::resolve(&found);
    let is_this_one = is_same_in_any_folder && (found == machine.program || Some(&found) == machine.packaged.as_ref());
    if entry.file.scope == Scope::Project && !is_this_one {
        let text = format!("the project registers {program}, which is not this Hookbox and was not run");
        return Some(Finding::fault(text, fix));
    }
    Some(match probe::run(agent, machine, entry) {
        Ok(()) => Finding::ok(format!("a test event sent through {program} was denied")),
        Err(fault) => Finding::fault(format!("a test event sent through {program} was not judged: {fault:#}"), fix),
    })
}

/// The time since then, in its largest unit.
fn age(time: Timestamp) -> String {
    let seconds = Timestamp::now().duration_since(time).as_secs().max(0) as usize;
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let (size, unit) = units.into_iter().find(|(size, _)| seconds >= *size).unwrap_or((1, "second"));
    ui::count(seconds / size, unit)
}
