//! `hookbox import`.

use super::options::{Options, agent_help};
use super::report;
use crate::setup::finding::Finding;
use crate::setup::importing::{self, Candidate, Plan};
use crate::setup::record::Record;
use crate::setup::this_machine::ThisMachine;
use crate::setup::undo::Undo;
use crate::setup::{agent_files, health};
use crate::ui::{self, BOLD, CAUTION, GOOD, PLAIN};
use anyhow::{Result, bail, ensure};
use hookbox_agents::Agent;
use hookbox_agents::files::Scope;
use hookbox_agents::setup::AgentHook;
use hookbox_common::paths;
use std::process::ExitCode;

/// Move an agent's own hooks into Hookbox. It is registered in their place
#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(help = agent_help("The agent"))]
    agent: Agent,
    /// Put the hooks back where they were
    #[arg(long)]
    undo: bool,
    #[command(flatten)]
    options: Options,
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let machine = ThisMachine::here()?;
    let agent = agent_files::chosen(Some(args.agent), &machine)?[0];
    if args.undo {
        undo(agent, &machine, &args.options)?;
    } else {
        import(agent, &machine, &args.options)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn undo(agent: Agent, machine: &ThisMachine, options: &Options) -> Result<()> {
    let undo = Undo::plan(agent, machine, options.scope(), false)?;
    report::shortfalls(&undo);
    report::write_or_show(&undo.edits, machine, options)?;
    let has_withdrawn_approvals = !options.dry_run && undo.finish()?;
    ensure!(undo.is_needed() || has_withdrawn_approvals, "there is no such import to undo");
    if !options.dry_run {
        undo.edits.changes().for_each(|change| ui::say(format_args!("Restored {}", machine.show(change.path))));
        if agent_files::registered(agent, machine).is_empty() {
            ui::say(format_args!("As before the import, {} does not call Hookbox.", agent.title()));
        }
        undo.stranded_hooks().iter().for_each(Finding::show);
    }
    Ok(())
}

fn import(agent: Agent, machine: &ThisMachine, options: &Options) -> Result<()> {
    let scope = options.scope();
    let record = Record::load(agent, machine, scope)?;
    record.warning.iter().for_each(ui::warning);
    if let Some((file, _)) = machine.loaded.policy.roots.iter().find(|(_, keys)| keys.restricts_commands()) {
        bail!("the hooks would stop running, since `commandHooks` in {} switches them off", machine.show(file));
    }
    ui::line(&[(BOLD, &agent.title())]);
    let choice = importing::choose(agent, machine, scope)?;
    for Candidate { label, reason_to_stay } in &choice.candidates {
        match reason_to_stay {
            None => ui::line(&[(GOOD, &"  moves    "), (PLAIN, label)]),
            Some(reason) => ui::line(&[(CAUTION, &"  stays    "), (PLAIN, &format_args!("{label} ({reason})"))]),
        }
    }
    if choice.moves.is_empty() {
        ui::indented(PLAIN, 2, "It has no hooks here that can move.");
        return Ok(());
    }
    let plan = Plan::new(agent, machine, scope, &choice)?;
    if options.dry_run {
        return report::write_or_show(&plan.edits, machine, options);
    }
    machine.copy_out_of_package()?;
    plan.write(record)?;

    let undo = format!("hookbox import {}{} --undo", agent.name(), scope.flag());
    let count = ui::count(choice.moves.len(), "hook");
    let settings = machine.show(&machine.own_settings(scope));
    ui::indented(PLAIN, 2, &format!("Moved {count} to {settings}. `{undo}` moves them back."));
    report::users_entries(agent, machine, &plan.edits, &plan.registered_in);
    if choice.moves.iter().any(|(_, definition)| definition.entry.is_async) {
        Finding::note("what an `async` hook answers now goes to `hookbox log` alone, and its timeout counts").show();
    }
    if scope == Scope::Project {
        for (hook, _) in choice.moves.iter().filter(|(hook, _)| names_this_machine(hook, machine)) {
            let text = format!("`{}` holds a path on this machine", hook.command().unwrap_or_default());
            Finding::warning(text, "start it at \"$HOOKBOX_PROJECT_DIR\" or ~ before you commit").show_as("to do");
        }
        let text = "the hooks do not run until they are approved, here and for each member of the team";
        Finding::warning(text, "run `hookbox trust`; others run `hookbox install` too").show_as("to do");
    }
    report::advise(agent, machine, &plan.registered_in);
    let findings = health::policy(&ThisMachine::here()?, &[]);
    findings.iter().filter(|finding| finding.fix.is_some()).for_each(Finding::show);
    Ok(())
}

fn names_this_machine(hook: &AgentHook, machine: &ThisMachine) -> bool {
    let keys = hook.handler.to_string().replace("\\\\", "/");
    [&machine.home, &machine.root].iter().any(|folder| keys.contains(&format!("{}/", paths::portable(folder))))
}
