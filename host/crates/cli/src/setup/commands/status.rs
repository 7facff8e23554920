//! `hookbox` with no command. It only reads, so that it answers at once. `doctor` also tests.

use crate::setup::finding::{Finding, Level};
use crate::setup::this_machine::ThisMachine;
use crate::setup::{agent_files, entries, health};
use crate::ui::{self, BAD, BOLD, CAUTION, GOOD, PLAIN};
use anyhow::Result;
use hookbox_agents::Agent;
use hookbox_engine::Policy;
use hookbox_engine::settings::{Hook, Layer};
use std::process::ExitCode;

pub(crate) fn run() -> Result<ExitCode> {
    let machine = ThisMachine::here()?;
    let agents = agent_files::chosen(None, &machine)?;
    let mut on_machine: Vec<Finding> = agents.iter().map(|agent| of_agent(*agent, &machine)).collect();
    let has_guarded_agent = on_machine.iter().any(|finding| finding.level != Level::Fault);
    if agents.is_empty() {
        on_machine.push(Finding::fault("no agent was found", "run `hookbox install AGENT`, such as `claude`"));
    }
    let policy = &machine.loaded.policy;
    let here = of_policy(policy);
    let has_fault = on_machine.iter().chain(&here).any(|finding| finding.level == Level::Fault);
    let (style, verdict) = match (has_guarded_agent && !policy.hooks.iter().all(Hook::is_skipped), has_fault) {
        (false, _) => (BAD, "not protected"),
        (true, true) => (CAUTION, "partly protected"),
        (true, false) => (GOOD, "protected"),
    };
    ui::line(&[(BOLD, &concat!("Hookbox ", env!("CARGO_PKG_VERSION"), ": ")), (style, &verdict)]);
    ui::line(&[(BOLD, &"This machine")]);
    on_machine.iter().for_each(Finding::show);
    ui::line(&[(BOLD, &"This project, "), (PLAIN, &machine.show(&machine.loaded.project.root))]);
    here.iter().for_each(Finding::show);
    let has_project_policy = policy.hooks.iter().any(|hook| hook.origin.layer == Layer::Project);
    let mut findings = on_machine.iter().chain(&here);
    match findings.find_map(|finding| finding.fix.as_ref()) {
        Some(fix) => ui::say(format_args!("\nNext: {fix}.")),
        None if has_project_policy => ui::say("\nNext: `hookbox doctor` proves it."),
        None => ui::say("\nNext: `hookbox doctor` proves it, and `hookbox init --project` starts a team's policy."),
    }
    ui::say("`hookbox --help` lists the commands.");
    Ok(ExitCode::SUCCESS)
}

fn of_agent(agent: Agent, machine: &ThisMachine) -> Finding {
    let (title, registered) = (agent.title(), agent_files::registered(agent, machine));
    if registered.is_empty() {
        return Finding::fault(format!("{title} does not call Hookbox"), "run `hookbox install`");
    }
    let mut findings = entries::examine(agent, machine, &registered);
    findings.extend(health::obstacles(agent, machine));
    findings.retain(|finding| finding.fix.is_some());
    findings.sort_by_key(|finding| finding.level != Level::Fault);
    match findings.into_iter().next() {
        Some(worst) => Finding { text: format!("{title}: {}", worst.text), ..worst },
        None => Finding::ok(format!("{title} calls Hookbox")),
    }
}

fn of_policy(policy: &Policy) -> Vec<Finding> {
    let mut findings = Vec::new();
    let layers = [
        (Layer::BuiltIn, "built in"),
        (Layer::System, "the system's"),
        (Layer::User, "yours"),
        (Layer::Project, "the project's"),
    ];
    for (layer, whose) in layers {
        let in_force = policy.hooks.iter().filter(|hook| hook.origin.layer == layer && !hook.is_skipped());
        let mut names: Vec<_> = in_force.filter(|hook| hook.fault.is_none()).map(Hook::name).collect();
        names.dedup();
        match names.len() {
            0 => {}
            1..=5 => findings.push(Finding::ok(format!("{whose}: {}", names.join(", ")))),
            count => findings.push(Finding::ok(format!("{whose}: {count} hooks"))),
        }
    }
    if findings.is_empty() {
        findings.push(Finding::fault("no hook is in force", "switch `defaults` on in your settings"));
    }
    let of_hooks = policy.hooks.iter().filter_map(|hook| hook.fault.as_ref());
    let of_project = policy.unapproved_problems.iter().map(|(_, problem)| problem);
    if let Some(mistake) = policy.faults.iter().chain(&policy.problems).chain(of_hooks).chain(of_project).next() {
        findings.push(Finding::fault(mistake.to_string(), "run `hookbox check`"));
    }
    if policy.hooks.iter().any(|hook| hook.change().is_some()) {
        findings.push(Finding::fault("a hook has changed since you approved it", "run `hookbox trust`"));
    }
    findings.extend(health::approvals(policy));
    findings
}
