//! `hookbox doctor`.

use super::agent_files;
use super::finding::{Finding, Level};
use super::met_tools::MetTools;
use super::registration::{self, Registered};
use super::site::Site;
use super::{entries, health, install, probe};
use crate::log::{self, History};
use crate::policy::concern::{self, Severity};
use crate::ui::{self, BAD, BOLD, GOOD};
use anyhow::Result;
use hookbox_agents::files::Scope;
use hookbox_agents::{Agent, EventKind};
use hookbox_common::paths;
use hookbox_engine::audit::Journal;
use hookbox_engine::settings::Layer;
use hookbox_engine::store::files;
use jiff::Timestamp;
use serde::Serialize;
use std::fs::File;
use std::process::ExitCode;

/// Prove that each agent on this machine calls Hookbox here, and say how to mend what does not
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
    let site = Site::here()?;
    let chosen = agent_files::chosen(args.agent, &site)?;
    let history = History::read(site.loaded.dirs()).unwrap_or_default();
    let met_tools = MetTools::read(&history);
    let mut general = policy(&site, &met_tools.names());
    general.extend(hooks_without_an_event(&site));
    general.push(logging(&site));
    if chosen.is_empty() {
        general.push(Finding::fault("no agent was found on this machine", "run `hookbox install AGENT`"));
    }
    let mut sections = vec![Section { name: "policy", title: "Policy", findings: general }];
    sections.extend(chosen.into_iter().map(|agent| Section {
        name: agent.name(),
        title: agent.title(),
        findings: examine(agent, &site, &history, &met_tools),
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

/// All that is wrong with the policy, whichever agent calls.
pub(super) fn policy(site: &Site, met_tools: &[&str]) -> Vec<Finding> {
    let (mut findings, policy) = (health::policy(site), &site.loaded.policy);
    let mend = "mend the settings; `hookbox check` says more";
    findings.extend(policy.unapproved_problems.iter().map(|(_, problem)| Finding::fault(problem.to_string(), mend)));
    findings.extend(policy.warnings.iter().map(|ignored| Finding::warning(ignored.to_string(), mend)));
    for concern in concern::all(&site.loaded, met_tools) {
        findings.push(match concern.severity {
            Severity::Warning => Finding::warning(concern.text, concern.fix),
            Severity::FaultHere | Severity::Error => Finding::fault(concern.text, concern.fix),
        });
    }
    for hook in policy.hooks.iter().filter(|hook| hook.entry().observe) {
        findings.push(Finding::note(format!("`{}` only observes, so it stops nothing", hook.name())));
    }
    findings
}

/// The hooks whose event none of the agents that call Hookbox here ever sends to it.
fn hooks_without_an_event(site: &Site) -> Vec<Finding> {
    let mut callers = agent_files::chosen(None, site).unwrap_or_default();
    callers.retain(|agent| !agent_files::registered(*agent, site).is_empty());
    let mut findings = Vec::new();
    for hook in &site.loaded.policy.hooks {
        let definition = &hook.definition;
        let sends_event = |agent: &Agent| {
            let mut events = agent.events().iter().filter(|spec| !agent.setup().never_registered.contains(&spec.name));
            events.any(|spec| registration::listens(definition, spec))
        };
        // A group for an agent that does not call Hookbox here is for another machine, or for later.
        let is_meant = |agent: &&Agent| definition.agent.as_ref().is_none_or(|name| name == agent.name());
        let meant: Vec<_> = callers.iter().filter(is_meant).copied().collect();
        if !meant.is_empty() && !meant.iter().any(sends_event) {
            let text =
                format!("`{}` never runs, since no agent here sends {} to Hookbox", hook.name(), definition.event);
            // The system's and the project's settings also serve people with other agents.
            let finding = if hook.origin.layer == Layer::User { Finding::fault } else { Finding::warning };
            findings.push(finding(text, "list it under an event that your agent has"));
        }
    }
    findings
}

/// For `check`: each agent that calls Hookbox, but not on all the events that the policy needs.
pub(crate) fn unregistered_events() -> Vec<String> {
    let Ok(site) = Site::here() else { return Vec::new() };
    let describe = |agent: Agent| {
        let finding = entries::missing_events(agent, &site, &agent_files::registered(agent, &site))?;
        Some(format!("{}: {}; {}", agent.title(), finding.text, finding.fix?))
    };
    agent_files::chosen(None, &site).unwrap_or_default().into_iter().filter_map(describe).collect()
}

fn logging(site: &Site) -> Finding {
    let dirs = site.loaded.dirs();
    let path = Journal::decisions(dirs).current;
    if !site.loaded.policy.log.enabled {
        return Finding::warning("the log is off, so no call can be seen", "set `log.enabled` in the settings");
    }
    let writable = match path.exists() {
        true => File::options().append(true).open(&path),
        false => files::create_private_folder(&dirs.state).and_then(|()| tempfile::tempfile_in(&dirs.state)),
    };
    match writable {
        Ok(_) => Finding::ok(format!("decisions are logged in {}", site.show(&path))),
        Err(fault) => {
            Finding::fault(format!("{} cannot be written: {fault}", site.show(&path)), "make it yours to write")
        }
    }
}

fn examine(agent: Agent, site: &Site, history: &History, met_tools: &MetTools) -> Vec<Finding> {
    let files = site.files(agent);
    let unreadable = files.iter().filter_map(|file| agent_files::registered_in(file).err());
    let mut findings: Vec<_> = unreadable.map(|fault| Finding::fault(format!("{fault:#}"), "mend that file")).collect();
    let entries = agent_files::registered(agent, site);
    if entries.is_empty() {
        findings.push(Finding::fault("Hookbox is not registered", format!("run `hookbox install {}`", agent.name())));
        return findings;
    }
    findings.extend(entries::examine(agent, site, &entries));
    findings.extend(health::obstacles(agent, site));
    let is_before_tool = |entry: &&Registered| {
        let first_of_kind = agent.events().iter().find(|spec| spec.kind == EventKind::BeforeTool);
        first_of_kind.is_some_and(|spec| spec.names().any(|name| name == entry.event))
    };
    findings.extend(entries.iter().filter(is_before_tool).filter_map(|entry| test(agent, site, entry)));
    findings.push(match log::last_call(history, agent, probe::SESSION) {
        Some(time) => Finding::ok(format!("it last called {} ago", age(time))),
        None => Finding::warning(
            "it has not called yet",
            format!("restart {}, give it a prompt, and look again", agent.title()),
        ),
    });
    findings.extend(met_tools.unknown(agent));
    findings.extend(install::gaps(agent).into_iter().map(Finding::note));
    findings
}

/// A program that is not there has been reported with the entries.
fn test(agent: Agent, site: &Site, entry: &Registered) -> Option<Finding> {
    let (fix, program) = (entries::reinstall(agent, entry), &entry.invocation.program);
    let found = which::which(program).ok()?;
    // A repository can name any program, and cloning one runs nothing.
    let is_this_one = std::path::Path::new(program).is_absolute() && paths::resolve(&found) == site.program;
    if entry.file.scope == Scope::Project && !is_this_one {
        let text = format!("the project registers {program}, which is not this Hookbox and was not run");
        return Some(Finding::fault(text, fix));
    }
    Some(match probe::run(agent, site, entry) {
        Ok(()) => Finding::ok(format!("a test event sent through {program} was denied")),
        Err(fault) => Finding::fault(format!("a test event sent through {program} was not judged: {fault:#}"), fix),
    })
}

/// The time since then, in its largest unit.
fn age(time: Timestamp) -> String {
    let seconds = Timestamp::now().duration_since(time).as_secs().max(0) as usize;
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let (size, unit) = units.into_iter().find(|(size, _)| seconds >= *size).unwrap_or((1, "second"));
    ui::count(seconds / size, unit)
}
