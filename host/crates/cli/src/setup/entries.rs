//! Finds what keeps the entries that call Hookbox from doing their job.

use super::edits::Edits;
use super::finding::Finding;
use super::registration::{self, Registered};
use super::this_machine::ThisMachine;
use super::{agent_files, package};
use crate::ui;
use hookbox_agents::Agent;
use hookbox_agents::setup::{AgentHook, SHARED_PROGRAM, Wanted};
use std::path::Path;

/// With one of these, the agent calls Hookbox only at times, or does not wait for its answer.
const WEAKENING_KEYS: [&str; 4] = ["async", "asyncRewake", "if", "once"];

/// The command that writes the entries anew.
pub(super) fn reinstall(agent: Agent, entry: &Registered) -> String {
    format!("run `hookbox install {}{}`", agent.name(), entry.file.scope.flag())
}

/// A fault if the policy needs events for which Hookbox is not among the `entries`.
pub(super) fn missing_events(agent: Agent, machine: &ThisMachine, entries: &[Registered]) -> Option<Finding> {
    let first = entries.first()?;
    // The event may be for one of the user's hooks, which a team's entries know nothing of.
    let fix =
        if first.is_shared() { format!("run `hookbox install {}`", agent.name()) } else { reinstall(agent, first) };
    let mut missing: Vec<_> = registration::wanted(agent, machine, &[], entries).iter().map(|it| it.event).collect();
    missing.retain(|event| !entries.iter().any(|entry| entry.event == *event));
    let is_hooked = |event: &str| registration::hooks_in_force(agent, machine).any(|it| it.definition.event == event);
    missing.retain(|event| !agent.setup().further_events.contains(event) || is_hooked(event));
    (!missing.is_empty()).then(|| Finding::fault(format!("Hookbox is not registered for {}", missing.join(", ")), fix))
}

/// Describes each agent that calls Hookbox, but not on all the events that the policy needs.
pub(crate) fn unregistered_events() -> Vec<String> {
    let Ok(machine) = ThisMachine::here() else { return Vec::new() };
    let describe = |agent: Agent| {
        let finding = missing_events(agent, &machine, &agent_files::registered(agent, &machine))?;
        Some(format!("{}: {}; {}", agent.title(), finding.text, finding.fix?))
    };
    agent_files::chosen(None, &machine).unwrap_or_default().into_iter().filter_map(describe).collect()
}

/// `entries` must not be empty.
pub(super) fn examine(agent: Agent, machine: &ThisMachine, entries: &[Registered]) -> Vec<Finding> {
    let file = &entries[0].file;
    let of_others = entries.iter().position(|entry| entry.is_shared() != entries[0].is_shared());
    let alike = &entries[..of_others.unwrap_or(entries.len())];
    let wanted = if entries[0].is_shared() {
        registration::wanted_by_project(agent, machine, &[], alike)
    } else {
        registration::wanted(agent, machine, &[], alike)
    };
    let fix = reinstall(agent, &entries[0]);
    let mut findings = Vec::from_iter(missing_events(agent, machine, entries));
    let mut programs: Vec<_> = entries.iter().map(|entry| &entry.invocation.program).collect();
    programs.sort();
    programs.dedup();
    for program in programs.into_iter().filter(|program| which::which(program).is_err()) {
        findings.push(if program == SHARED_PROGRAM {
            not_on_path(agent)
        } else {
            Finding::fault(format!("the registered program {program} is not there"), &fix)
        });
    }
    let starts_copy = entries.iter().any(|entry| Path::new(&entry.invocation.program) == machine.program);
    if starts_copy && machine.packaged.as_ref().is_some_and(|program| !package::outdated(program).is_empty()) {
        findings.push(Finding::warning("it starts a copy of another version of Hookbox than this package's", &fix));
    }
    let listed = machine.files(agent).iter().flat_map(|file| machine.hooks(file)).collect::<Vec<_>>();
    let is_used = |hook: &&AgentHook| entries.iter().any(|it| it.file.path == hook.file.path && it.event == hook.event);
    for hook in listed.iter().filter(is_used).filter(|hook| hook.is_registration() && !hook.has_matcher()) {
        let wanted = wanted.iter().find(|wanted| wanted.event == hook.event);
        if let Some(flaw) = wanted.and_then(|wanted| flaw(agent, machine, hook, wanted)) {
            let text = format!("Hookbox's entry under {} in {} {flaw}", hook.event, machine.show(&hook.file.path));
            findings.push(Finding::fault(text, &fix));
        }
    }
    if !findings.is_empty() {
        return findings;
    }
    let mut edits = Edits::default();
    if agent_files::register(agent, machine, &mut edits, file, &wanted).is_err() || edits.changes().next().is_some() {
        let text = format!("the entries in {} are not those that this Hookbox writes", machine.show(&file.path));
        return vec![Finding::warning(text, fix)];
    }
    vec![Finding::ok(format!("registered for {} in {}", ui::count(wanted.len(), "event"), machine.show(&file.path)))]
}

/// The fault of an entry that starts Hookbox by its name alone, where no shell finds it.
pub(super) fn not_on_path(agent: Agent) -> Finding {
    let mut fix = String::from("put Hookbox's folder on PATH");
    if !agent.setup().replaces_lists {
        fix += &format!(", or run `hookbox install {}`", agent.name());
    }
    Finding::fault("the registered program hookbox is not on PATH", fix)
}

/// What has been changed in an entry so that a decision can be lost.
fn flaw(agent: Agent, machine: &ThisMachine, hook: &AgentHook, wanted: &Wanted) -> Option<String> {
    let invocation = hook.invocation()?;
    let is_set = |key: &&str| !hook.handler[*key].is_null() && hook.handler[*key] != false;
    if let Some(key) = WEAKENING_KEYS.into_iter().find(is_set) {
        return Some(format!("has `{key}`, so the agent does not always wait for a decision"));
    }
    if agent.entry(wanted, hook.file.scope)["hooks"].is_array() && hook.member.is_none() {
        return Some("is not in a group, so the agent does not run it".into());
    }
    if let Some(other) = invocation.option("--agent").filter(|name| *name != agent.name()) {
        return Some(format!("answers as if to `{other}`"));
    }
    let spec = agent.event(&hook.event)?;
    if let Some(event) = invocation.option("--event").filter(|event| !spec.names().any(|name| name == *event)) {
        return Some(format!("takes each event for {event}"));
    }
    let deadline_ms: f64 = invocation.option("--deadline")?.parse().ok()?;
    let (key, unit_ms) = agent.setup().wording.timeout?;
    if hook.handler[key].as_f64().is_some_and(|timeout| timeout * f64::from(unit_ms) <= deadline_ms) {
        return Some("times out before Hookbox's deadline, and the agent then goes on without a decision".into());
    }
    // Where the agent caps the timeout, no entry can give a hook longer.
    let can_be_longer = agent.setup().longest_timeout(spec.name).is_none();
    let mut hooks =
        registration::hooks_in_force(agent, machine).filter(|it| registration::listens(&it.definition, spec));
    let slow =
        hooks.find(|it| can_be_longer && !it.entry().is_async && it.timeout().as_millis() as f64 > deadline_ms)?;
    Some(format!("has a deadline that is shorter than the timeout of `{}`", slow.name()))
}
