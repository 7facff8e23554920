//! Plans the entries that have an agent call Hookbox.

use super::edits::Edits;
use super::this_machine::ThisMachine;
use super::{agent_files, program, registration, replacing};
use anyhow::{Result, ensure};
use hookbox_agents::Agent;
use hookbox_agents::files::Scope;
use hookbox_agents::setup::{AgentHook, File};
use hookbox_engine::settings::Definition;

/// Plans the entries that call Hookbox, and returns their file. `more` are hooks that Hookbox is
/// about to get, and `moving` is where they come from.
pub(super) fn plan(
    edits: &mut Edits,
    agent: Agent,
    machine: &ThisMachine,
    scope: Scope,
    more: &[Definition],
    moving: &[&AgentHook],
) -> Result<File> {
    if scope == Scope::Project && shared_file(agent, machine).is_some() {
        return plan_shared(edits, agent, machine, more, moving);
    }
    let original = machine.packaged.as_ref().unwrap_or(&machine.program);
    ensure!(original.is_file(), "{} is missing; install Hookbox again", original.display());
    ensure!(machine.program.to_str().is_some(), "no agent's settings can name {}; move it", machine.program.display());
    // A second registration would have every event judged twice.
    let is_covered = !agent.setup().replaces_lists && is_registered_for_user(agent, machine);
    let file = agent_files::home_of(agent, machine, if is_covered { Scope::User } else { scope })?;
    let earlier = agent_files::registered_in(&file).unwrap_or_default();
    let wanted = registration::wanted(agent, machine, more, &earlier);
    replacing::check_nothing_hidden(agent, machine, &file, &wanted, moving)?;
    agent_files::register(agent, machine, edits, &file, &wanted)?;
    Ok(file)
}

/// Like [`plan`], for entries that a team commits.
pub(super) fn plan_shared(
    edits: &mut Edits,
    agent: Agent,
    machine: &ThisMachine,
    more: &[Definition],
    moving: &[&AgentHook],
) -> Result<File> {
    let usual = agent_files::home_of(agent, machine, Scope::Project)?;
    // Whoever ran the hooks reads the file that they were in.
    let file = match (shared_file(agent, machine), moving.last()) {
        (Some(file), _) => file,
        (None, Some(hook)) if !usual.is_shared => hook.file.clone(),
        (None, _) => usual.clone(),
    };
    let earlier = agent_files::registered_in(&file).unwrap_or_default();
    let wanted = registration::wanted_by_project(agent, machine, more, &earlier);
    replacing::check_nothing_hidden(agent, machine, &file, &wanted, moving)?;
    // A login shell sets a PATH of its own.
    let is_found = program::is_on_path(&machine.program) && !agent.hook_shell().iter().any(|word| word == "-lc");
    // The shared entries give way to the user's own, and need them where the shell may not find this Hookbox.
    if (is_registered_for_user(agent, machine) || !is_found) && !agent.setup().replaces_lists {
        plan(edits, agent, machine, Scope::User, more, &[])?;
    }
    agent_files::register(agent, machine, edits, &file, &wanted)?;
    if usual.path != file.path && !agent.setup().replaces_lists {
        agent_files::register(agent, machine, edits, &usual, &[])?;
    }
    Ok(file)
}

/// The project's file that holds entries for the whole team, if there is one.
fn shared_file(agent: Agent, machine: &ThisMachine) -> Option<File> {
    let mut all = agent_files::all_registered(agent, machine).into_iter();
    all.find(|entry| entry.is_shared()).map(|entry| entry.file)
}

fn is_registered_for_user(agent: Agent, machine: &ThisMachine) -> bool {
    agent_files::registered(agent, machine).iter().any(|entry| entry.file.scope == Scope::User)
}
