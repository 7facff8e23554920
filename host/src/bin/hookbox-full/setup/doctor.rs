//! `hookbox doctor`.

use super::edits::Edits;
use super::finding::{Finding, Level};
use super::registration::{self, Registered};
use super::site::{Scope, Site};
use super::targets::{self, Target};
use super::{install, log, probe};
use crate::ui::{self, BAD, BOLD, GOOD};
use anyhow::Result;
use hookbox::audit::Journal;
use hookbox::settings::Standing;
use hookbox::store::files;
use hookbox::{Agent, EventKind, paths};
use serde::Serialize;
use std::fs::File;
use std::process::ExitCode;

/// Prove that each agent on this machine calls Hookbox here, and say how to mend what does not
#[derive(clap::Args)]
pub struct Args {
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

pub fn run(args: &Args) -> Result<ExitCode> {
    let site = Site::here()?;
    let chosen = install::chosen(args.agent, &site)?;
    let mut general = policy(&site);
    general.push(logging(&site));
    if chosen.is_empty() {
        general.push(Finding::fault("no agent was found on this machine", "run `hookbox install AGENT`"));
    }
    let history = log::History::read(site.loaded.host.dirs()).unwrap_or_default();
    let mut sections = vec![Section { name: "policy", title: "Policy", findings: general }];
    sections.extend(chosen.into_iter().map(|target| Section {
        name: target.name(),
        title: target.title(),
        findings: examine(target, &site, &history),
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

/// Compiles every plugin in force, and says what would keep a hook from running.
pub fn policy(site: &Site) -> Vec<Finding> {
    let (loaded, fix) = (&site.loaded, "mend the settings; `hookbox check` says more");
    let mistakes = loaded.policy.faults.iter().chain(&loaded.policy.problems);
    let mut findings: Vec<_> = mistakes.map(|mistake| Finding::fault(mistake.to_string(), fix)).collect();
    let (waiting, in_force): (Vec<_>, Vec<_>) =
        loaded.policy.hooks.iter().partition(|hook| matches!(hook.standing, Standing::Waiting));
    let mut ready = 0;
    for hook in &in_force {
        let prepared = match &hook.fault {
            Some(fault) => Err(fault.clone().into()),
            None if hook.is_wasm() => loaded.prepare(hook),
            None => Ok(()),
        };
        match prepared {
            Ok(()) => ready += 1,
            Err(fault) => findings.push(Finding::fault(format!("`{}` cannot run: {fault:#}", hook.name()), fix)),
        }
    }
    let unapproved = waiting.len() + in_force.iter().filter(|hook| hook.change().is_some()).count();
    if unapproved > 0 {
        let text = format!("this project has {} new or changed since your approval", ui::count(unapproved, "hook"));
        findings.push(Finding::warning(text, "run `hookbox trust`"));
    }
    findings.insert(
        0,
        match ready {
            0 => Finding::warning("no hook is in force", "switch `defaults` on, or add a hook"),
            _ => Finding::ok(format!("{} ready, with every plugin compiled", ui::count(ready, "hook"))),
        },
    );
    findings
}

fn logging(site: &Site) -> Finding {
    let dirs = site.loaded.host.dirs();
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

/// What keeps a registered Hookbox from being called exactly once.
pub fn obstacles(target: &dyn Target, site: &Site) -> Vec<Finding> {
    let mut findings = target.obstacles(site);
    findings.extend(targets::hidden_registrations(target, site));
    let entries = targets::registered(target, site);
    let is_repeat = |entry: &&Registered| {
        let mut others =
            entries.iter().filter(|other| other.event == entry.event && other.file.path != entry.file.path);
        let form = |entry: &Registered| (target.line(&entry.invocation, entry.file.scope), entry.invocation.clone());
        !target.replaces_lists() && others.any(|other| !target.merges_duplicates() || form(other) != form(entry))
    };
    if let Some(repeat) = entries.iter().rfind(is_repeat) {
        findings.push(Finding::fault(
            format!("it is registered a second time in {}, so hooks run twice", site.show(&repeat.file.path)),
            format!("run `hookbox uninstall {}{}`", target.name(), repeat.file.scope.flag()),
        ));
    }
    findings
}

fn examine(target: &dyn Target, site: &Site, history: &log::History) -> Vec<Finding> {
    let files = targets::files(target, site);
    let unreadable = files.iter().filter_map(|file| target.registered(file).err());
    let mut findings: Vec<_> = unreadable.map(|fault| Finding::fault(format!("{fault:#}"), "mend that file")).collect();
    let entries = targets::registered(target, site);
    let Some(first) = entries.first() else {
        findings.push(Finding::fault("Hookbox is not registered", format!("run `hookbox install {}`", target.name())));
        return findings;
    };
    let reinstall = format!("run `hookbox install {}{}`", target.name(), first.file.scope.flag());
    findings.push(completeness(target, site, &entries, &reinstall));
    findings.extend(obstacles(target, site));
    let is_before_tool = |entry: &&Registered| {
        let first_of_kind = target.agent().events().iter().find(|spec| spec.kind == EventKind::BeforeTool);
        first_of_kind.is_some_and(|spec| spec.names().any(|name| name == entry.event))
    };
    findings.extend(entries.iter().filter(is_before_tool).map(|entry| test(target, site, entry)));
    findings.push(match history.last_call(target.name()) {
        Some(time) => Finding::ok(format!("it last called {} ago", log::age(time))),
        None => Finding::warning(
            "it has not called yet",
            format!("restart {}, give it a prompt, and look again", target.title()),
        ),
    });
    findings
}

fn completeness(target: &dyn Target, site: &Site, entries: &[Registered], reinstall: &str) -> Finding {
    let wanted = registration::wanted(target, site, &[], entries);
    let is_missing = |event: &&str| !entries.iter().any(|entry| entry.event == *event);
    let missing: Vec<_> = wanted.iter().map(|wanted| wanted.event).filter(is_missing).collect();
    if !missing.is_empty() {
        return Finding::fault(format!("Hookbox is not registered for {}", missing.join(", ")), reinstall);
    }
    let (mut edits, file) = (Edits::default(), &entries[0].file);
    if target.register(&mut edits, file, &wanted).is_err() || edits.changes().next().is_some() {
        return Finding::warning(
            format!("the entries in {} are not those that this Hookbox writes", site.show(&file.path)),
            reinstall,
        );
    }
    Finding::ok(format!("registered for {} in {}", ui::count(wanted.len(), "event"), site.show(&file.path)))
}

fn test(target: &dyn Target, site: &Site, entry: &Registered) -> Finding {
    let fix = format!("run `hookbox install {}{}`", target.name(), entry.file.scope.flag());
    let program = &entry.invocation.program;
    let Ok(found) = which::which(program) else {
        return Finding::fault(format!("the registered program {program} is not there"), fix);
    };
    // A repository can name any program, and cloning one runs nothing.
    let is_this_one = std::path::Path::new(program).is_absolute() && paths::resolve(&found) == site.program;
    if entry.file.scope == Scope::Project && !is_this_one {
        return Finding::fault(
            format!("the project registers {program}, which is not this Hookbox and was not run"),
            fix,
        );
    }
    match probe::run(target, site, entry) {
        Ok(()) => Finding::ok(format!("a test event sent through {program} was denied")),
        Err(fault) => Finding::fault(format!("a test event sent through {program} was not judged: {fault:#}"), fix),
    }
}
