//! What would keep hooks from running. `install`, `import` and `doctor` all report it.

mod storage;

use super::agent_files;
use super::finding::Finding;
use super::ignored_files;
use super::registration::Registered;
use super::replacing;
use super::site::Site;
use crate::ui;
use hookbox_agents::Agent;
use hookbox_engine::settings::Standing;

/// Compiles every plugin in force, and says what would keep a hook from running.
pub(super) fn policy(site: &Site) -> Vec<Finding> {
    let (policy, fix) = (&site.loaded.policy, "mend the settings; `hookbox check` says more");
    let mistakes = policy.faults.iter().chain(&policy.problems);
    let mut findings: Vec<_> = mistakes.map(|mistake| Finding::fault(mistake.to_string(), fix)).collect();
    let (waiting, in_force): (Vec<_>, Vec<_>) =
        policy.hooks.iter().partition(|hook| matches!(hook.standing, Standing::Waiting));
    let mut ready = Vec::new();
    for hook in &in_force {
        match site.loaded.verify(hook) {
            Ok(_) => ready.push(*hook),
            Err(fault) => findings.push(Finding::fault(format!("`{}` cannot run: {fault:#}", hook.name()), fix)),
        }
    }
    let unapproved = waiting.len() + in_force.iter().filter(|hook| hook.change().is_some()).count();
    if unapproved > 0 {
        let text = format!("this project has {} new or changed since your approval", ui::count(unapproved, "hook"));
        findings.push(Finding::warning(text, "run `hookbox trust`"));
    }
    findings.extend(storage::findings(site, &ready));
    let summary = match ready.len() {
        0 => Finding::warning("no hook is in force", "switch `defaults` on, or add a hook"),
        count => Finding::ok(format!("{} ready, with every plugin compiled", ui::count(count, "hook"))),
    };
    findings.insert(0, summary);
    findings
}

/// What keeps a registered Hookbox from being called exactly once.
pub(super) fn obstacles(agent: Agent, site: &Site) -> Vec<Finding> {
    let entries = agent_files::registered(agent, site);
    let mut findings = ignored_files::find(agent, site, &entries);
    findings.extend((agent.setup().obstacles)(site).into_iter().map(Finding::from));
    if agent.setup().replaces_lists {
        findings.extend(replacing::hidden_registrations(agent, site, &entries));
    } else {
        findings.extend(second_registration(agent, site, &entries));
    }
    findings
}

fn second_registration(agent: Agent, site: &Site, entries: &[Registered]) -> Option<Finding> {
    let form =
        |entry: &Registered| (entry.invocation.line(agent.setup().start(entry.file.scope)), entry.invocation.clone());
    let both_run = |one: &Registered, other: &Registered| {
        let are_merged = agent.setup().merges_duplicates && form(one) == form(other);
        one.event == other.event && one.file.path != other.file.path && !are_merged
    };
    let repeat = entries.iter().rfind(|entry| entries.iter().any(|other| both_run(entry, other)))?;
    Some(Finding::fault(
        format!("it is registered a second time in {}, so hooks run twice", site.show(&repeat.file.path)),
        format!("run `hookbox uninstall {}{}`", agent.name(), repeat.file.scope.flag()),
    ))
}
