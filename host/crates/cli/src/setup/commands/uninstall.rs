//! `hookbox uninstall`.

use super::options::{Args, Options};
use super::report;
use crate::setup::agent_files;
use crate::setup::finding::Finding;
use crate::setup::this_machine::ThisMachine;
use crate::setup::undo::Undo;
use crate::ui::{self, PLAIN};
use anyhow::Result;
use hookbox_agents::Agent;
use std::process::ExitCode;

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let machine = ThisMachine::here()?;
    let chosen = agent_files::chosen(args.agent, &machine)?;
    if chosen.is_empty() {
        ui::say("No agent was found on this machine.");
    }
    Ok(ui::exit_code(report::for_each_agent(&chosen, |agent| uninstall_from(agent, &machine, &args.options))))
}

fn uninstall_from(agent: Agent, machine: &ThisMachine, options: &Options) -> Result<()> {
    let scope = options.scope();
    let undo = Undo::plan(agent, machine, scope, true)?;
    report::shortfalls(&undo);
    let edits = &undo.edits;
    report::write_or_show(edits, machine, options)?;
    if !options.dry_run {
        undo.finish()?;
        edits.changes().for_each(|change| ui::indented(PLAIN, 2, &format!("Restored {}", machine.show(change.path))));
        undo.stranded_hooks().iter().for_each(Finding::show);
    }
    if edits.changes().next().is_none() {
        ui::indented(PLAIN, 2, "Nothing to take out");
    }
    if let Some(other) = agent_files::registered(agent, machine).iter().find(|entry| entry.file.scope != scope) {
        let fix = format!("run `hookbox uninstall {}{}`", agent.name(), other.file.scope.flag());
        Finding::warning(format!("it is still registered in {}", machine.show(&other.file.path)), fix).show();
    }
    Ok(())
}
