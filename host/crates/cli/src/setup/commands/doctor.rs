//! `hookbox doctor`.

use crate::log::History;
use crate::setup::called_tools::CalledTools;
use crate::setup::finding::{Finding, Level};
use crate::setup::this_machine::ThisMachine;
use crate::setup::{agent_files, diagnosis, health};
use crate::ui::{self, BAD, BOLD, GOOD};
use anyhow::Result;
use hookbox_agents::Agent;
use serde::Serialize;
use std::process::ExitCode;

/// Prove that each agent calls Hookbox here. It says how to mend what does not
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Look at this agent alone
    agent: Option<Agent>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Section {
    /// An agent's name, or `policy`.
    name: &'static str,
    #[serde(skip)]
    title: &'static str,
    findings: Vec<Finding>,
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let machine = ThisMachine::here()?;
    let chosen = agent_files::chosen(args.agent, &machine)?;
    let history = History::read(machine.loaded.dirs()).unwrap_or_default();
    let called_tools = CalledTools::read(&history);
    let mut general = health::policy(&machine, &called_tools.names());
    general.extend(diagnosis::hooks_without_an_event(&machine));
    general.push(diagnosis::logging(&machine));
    if chosen.is_empty() {
        general.push(Finding::fault("no agent was found on this machine", "run `hookbox install AGENT`"));
    }
    let mut sections = vec![Section { name: "policy", title: "Policy", findings: general }];
    sections.extend(chosen.into_iter().map(|agent| Section {
        name: agent.name(),
        title: agent.title(),
        findings: diagnosis::examine(agent, &machine, &history, &called_tools),
    }));
    let faults = sections.iter().flat_map(|section| &section.findings).filter(|it| it.level == Level::Fault).count();
    if args.json {
        ui::json(&serde_json::json!({"faults": faults, "sections": sections}))?;
    } else {
        for section in &sections {
            ui::line(&[(BOLD, &section.title)]);
            section.findings.iter().for_each(Finding::show);
        }
        ui::line(&[(if faults == 0 { GOOD } else { BAD }, &ui::count(faults, "fault"))]);
    }
    Ok(ui::exit_code(faults == 0))
}
