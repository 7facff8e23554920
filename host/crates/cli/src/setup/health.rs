//! What would keep hooks from running. `install`, `import` and `doctor` all report it.

mod storage;

use super::agent_files;
use super::finding::Finding;
use super::ignored_files;
use super::registration::Registered;
use super::replacing;
use super::this_machine::ThisMachine;
use crate::concerns::{self, Severity};
use crate::ui;
use hookbox_agents::Agent;
use hookbox_engine::Policy;
use hookbox_engine::settings::Hook;

/// All that is wrong with the policy, whichever agent calls.
pub(super) fn policy(machine: &ThisMachine, called_tools: &[&str]) -> Vec<Finding> {
    let policy = &machine.loaded.policy;
    let mut findings = readiness(machine);
    let mend = "mend the settings; `hookbox check` says more";
    findings.extend(policy.unapproved_problems.iter().map(|(_, problem)| Finding::fault(problem.to_string(), mend)));
    findings.extend(policy.warnings.iter().map(|ignored| Finding::warning(ignored.to_string(), mend)));
    for concern in concerns::all(&machine.loaded, called_tools) {
        findings.push(match concern.severity {
            Severity::Warning => Finding::warning(concern.text, concern.fix),
            Severity::FaultHere | Severity::Error => Finding::fault(concern.text, concern.fix),
        });
    }
    findings.extend(approvals(policy));
    findings.push(confinement(policy));
    for hook in policy.hooks.iter().filter(|hook| hook.entry().observe) {
        findings.push(Finding::note(format!("`{}` only observes, so it stops nothing", hook.name())));
    }
    findings
}

pub(super) fn approvals(policy: &Policy) -> Vec<Finding> {
    let (mut findings, fix) = (Vec::new(), "run `hookbox trust`");
    let skipped = policy.hooks.iter().filter(|hook| hook.is_skipped()).count();
    if skipped > 0 {
        let text = format!("this project has {} that will not run without your approval", ui::count(skipped, "hook"));
        findings.push(Finding::fault(text, fix));
    }
    if policy.hooks.iter().any(|hook| hook.is_unapproved() && hook.fault.is_none()) {
        findings.push(Finding::warning("this project's rules apply, but the model is not told their reasons", fix));
    }
    findings
}

fn confinement(policy: &Policy) -> Finding {
    match crate::confinement::prove() {
        Ok(()) => {
            Finding::ok("a confined test process wrote its own folder, and reached no other file, port or process")
        }
        Err(fault) if policy.hooks.iter().any(Hook::is_confined) => Finding::fault(
            format!("a test of confinement failed: {fault:#}"),
            "mend that, since tasks and commands with `grants` fail until then",
        ),
        Err(fault) => Finding::note(format!("no hook needs confinement, and a test of it failed: {fault:#}")),
    }
}

/// Compiles every plugin in force, and says what would keep a hook from running.
fn readiness(machine: &ThisMachine) -> Vec<Finding> {
    let (policy, fix) = (&machine.loaded.policy, "mend the settings; `hookbox check` says more");
    let mistakes = policy.faults.iter().chain(&policy.problems);
    let mut findings: Vec<_> = mistakes.map(|mistake| Finding::fault(mistake.to_string(), fix)).collect();
    let mut ready = Vec::new();
    for hook in policy.hooks.iter().filter(|hook| !hook.is_skipped()) {
        match machine.loaded.verify(hook) {
            Ok(_) => ready.push(hook),
            Err(fault) => findings.push(Finding::fault(format!("`{}` cannot run: {fault:#}", hook.name()), fix)),
        }
    }
    findings.extend(storage::findings(machine, &ready));
    let summary = match ready.len() {
        0 => Finding::warning("no hook is in force", "switch `defaults` on, or add a hook"),
        count => Finding::ok(format!("{} ready, with every plugin compiled", ui::count(count, "hook"))),
    };
    findings.insert(0, summary);
    findings
}

/// What keeps a registered Hookbox from being called exactly once.
pub(super) fn obstacles(agent: Agent, machine: &ThisMachine) -> Vec<Finding> {
    let entries = agent_files::registered(agent, machine);
    let mut findings = ignored_files::find(agent, machine, &entries);
    findings.extend((agent.setup().obstacles)(machine).into_iter().map(Finding::from));
    if agent.setup().replaces_lists {
        findings.extend(replacing::hidden_registrations(agent, machine, &entries));
    } else {
        findings.extend(second_registration(agent, machine, &entries));
    }
    findings
}

fn second_registration(agent: Agent, machine: &ThisMachine, entries: &[Registered]) -> Option<Finding> {
    let form =
        |entry: &Registered| (entry.invocation.line(agent.setup().start(entry.file.scope)), entry.invocation.clone());
    let both_run = |one: &Registered, other: &Registered| {
        let are_merged = agent.setup().merges_duplicates && form(one) == form(other);
        one.event == other.event && one.file.path != other.file.path && !are_merged
    };
    let repeat = entries.iter().rfind(|entry| entries.iter().any(|other| both_run(entry, other)))?;
    Some(Finding::fault(
        format!("it is registered a second time in {}, so hooks run twice", machine.show(&repeat.file.path)),
        format!("run `hookbox uninstall {}{}`", agent.name(), repeat.file.scope.flag()),
    ))
}
