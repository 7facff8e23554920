//! On some agents a stronger file's list for an event takes the place of a weaker file's.

use super::finding::Finding;
use super::registration::Registered;
use super::this_machine::ThisMachine;
use anyhow::{Result, bail};
use hookbox_agents::Agent;
use hookbox_agents::setup::{AgentHook, File, Wanted};

/// The file whose list counts for an event.
fn deciding<'a>(machine: &ThisMachine, files: &'a [File], event: &str) -> Option<&'a File> {
    files.iter().rfind(|file| (machine.read)(&file.path)["hooks"][event].is_array())
}

/// Refuses to start a list that would switch off the hooks of a weaker file, but for `moving` ones.
pub(super) fn check_nothing_hidden(
    agent: Agent,
    machine: &ThisMachine,
    file: &File,
    wanted: &[Wanted],
    moving: &[&AgentHook],
) -> Result<()> {
    if !agent.setup().replaces_lists {
        return Ok(());
    }
    let mut files = machine.files(agent);
    files.truncate(files.iter().position(|other| other.path == file.path).map_or(0, |index| index + 1));
    for event in wanted.iter().map(|wanted| wanted.event) {
        let Some(weaker) = deciding(machine, &files, event).filter(|other| other.path != file.path) else { continue };
        let is_moving =
            |hook: &AgentHook| moving.iter().any(|other| other.shares_item_with(hook) && other.member == hook.member);
        if machine.hooks(weaker).iter().any(|hook| hook.event == event && !hook.is_registration() && !is_moving(hook)) {
            bail!(
                "a list for {event} in {} would take the place of the one in {}; run `hookbox import {}{}` first",
                machine.show(&file.path),
                machine.show(&weaker.path),
                agent.name(),
                weaker.scope.flag()
            );
        }
    }
    Ok(())
}

/// The files whose lists take the place of those that call Hookbox.
pub(super) fn hidden_registrations(agent: Agent, machine: &ThisMachine, entries: &[Registered]) -> Vec<Finding> {
    let files = machine.files(agent);
    let mut findings = Vec::new();
    for file in &files {
        let is_hidden = |event: &&str| {
            deciding(machine, &files, event).is_some_and(|strongest| strongest.path == file.path)
                && !entries.iter().any(|entry| entry.event == *event && entry.file.path == file.path)
        };
        let events: std::collections::BTreeSet<_> =
            entries.iter().map(|entry| entry.event.as_str()).filter(is_hidden).collect();
        if !events.is_empty() {
            findings.push(Finding::fault(
                format!(
                    "{} takes the place of Hookbox on {}",
                    machine.show(&file.path),
                    Vec::from_iter(events).join(", ")
                ),
                format!("run `hookbox import {}{}`, or remove those lists", agent.name(), file.scope.flag()),
            ));
        }
    }
    findings
}
