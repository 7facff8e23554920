//! `hookbox install`.

use super::options::{Args, Options};
use super::report;
use crate::setup::edits::Edits;
use crate::setup::finding::Finding;
use crate::setup::record::Record;
use crate::setup::this_machine::ThisMachine;
use crate::setup::{agent_files, health, installing};
use crate::ui::{self, BOLD, PLAIN};
use anyhow::{Result, bail};
use hookbox_agents::Agent;
use hookbox_engine::settings::{Hook, Standing, parse};
use std::path::Path;
use std::process::ExitCode;

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let machine = ThisMachine::here()?;
    let chosen = agent_files::chosen(args.agent, &machine)?;
    if chosen.is_empty() {
        bail!("no agent was found on this machine; name one, as in `hookbox install {}`", Agent::ALL[0]);
    }
    if !args.options.dry_run {
        machine.copy_out_of_package()?;
    }
    let is_done = report::for_each_agent(&chosen, |agent| install_in(agent, &machine, &args.options));
    if !args.options.dry_run {
        let findings = health::policy(&machine, &[]);
        ui::line(&[(BOLD, &"Policy")]);
        findings.iter().for_each(Finding::show);
        compile_rules_ahead(&machine);
        ui::say("Restart any agent that is running. `hookbox doctor` proves that the guard is live.");
    }
    Ok(ui::exit_code(is_done))
}

/// The first event after someone writes or pulls a rule then has nothing to wait for.
fn compile_rules_ahead(machine: &ThisMachine) {
    let policy = &machine.loaded.policy;
    let settings = r#"{"rules": [{"when": "false", "verdict": "off"}]}"#;
    if let (Some(first), Ok(file)) = (policy.hooks.first(), parse::parse(Path::new(""), settings)) {
        for listed in file.hooks {
            _ = machine.loaded.prepare(&Hook::new(listed, &first.origin, Standing::Trusted));
        }
    }
}

fn install_in(agent: Agent, machine: &ThisMachine, options: &Options) -> Result<()> {
    let mut edits = Edits::default();
    let file = installing::plan(&mut edits, agent, machine, options.scope(), &[], &[])?;
    report::write_or_show(&edits, machine, options)?;
    match edits.changes().next() {
        Some(_) if options.dry_run => {
            ui::indented(PLAIN, 2, &format!("It would then start {} for its events", machine.show(&machine.program)));
            return Ok(());
        }
        Some(_) => ui::indented(PLAIN, 2, &format!("Registered in {}", machine.show(&file.path))),
        None => ui::indented(PLAIN, 2, &format!("Already registered in {}", machine.show(&file.path))),
    }
    if let Ok(record) = Record::load(agent, machine, file.scope) {
        record.follow(&edits)?;
    }
    report::users_entries(agent, machine, &edits, &file);
    report::advise(agent, machine, &file);
    Ok(())
}
