//! Plans the entries that have an agent call Hookbox.

use super::edits::Edits;
use super::registration::{self, Registered};
use super::this_machine::ThisMachine;
use super::{agent_files, replacing};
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
    ensure!(machine.program.is_file(), "{} is missing; install Hookbox again", machine.program.display());
    ensure!(machine.program.to_str().is_some(), "no agent's settings can name {}; move it", machine.program.display());
    let all = agent_files::registered(agent, machine);
    // A second registration would have every event judged twice.
    let is_covered = !agent.setup().replaces_lists && all.iter().any(|entry| entry.file.scope == Scope::User);
    let file = agent_files::home_of(agent, machine, if is_covered { Scope::User } else { scope })?;
    let earlier: Vec<Registered> = all.into_iter().filter(|entry| entry.file.path == file.path).collect();
    let wanted = registration::wanted(agent, machine, more, &earlier);
    replacing::check_nothing_hidden(agent, machine, &file, &wanted, moving)?;
    agent_files::register(agent, machine, edits, &file, &wanted)?;
    Ok(file)
}
