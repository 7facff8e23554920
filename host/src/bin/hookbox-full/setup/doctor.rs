//! `hookbox doctor`.

use super::edits::Edits;
use super::finding::{Finding, Level};
use super::registration::{self, Registered};
use super::site::{Scope, Site};
use super::targets::{self, Target};
use super::{health, probe};
use crate::log::{self, History};
use crate::ui::{self, BAD, BOLD, GOOD};
use anyhow::Result;
use hookbox::audit::Journal;
use hookbox::store::files;
use hookbox::{Agent, EventKind, paths};
use jiff::Timestamp;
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
    let chosen = targets::chosen(args.agent, &site)?;
    let mut general = health::policy(&site);
    general.push(logging(&site));
    if chosen.is_empty() {
        general.push(Finding::fault("no agent was found on this machine", "run `hookbox install AGENT`"));
    }
    let history = History::read(site.loaded.dirs()).unwrap_or_default();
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

fn examine(target: &dyn Target, site: &Site, history: &History) -> Vec<Finding> {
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
    findings.extend(health::obstacles(target, site));
    let is_before_tool = |entry: &&Registered| {
        let first_of_kind = target.agent().events().iter().find(|spec| spec.kind == EventKind::BeforeTool);
        first_of_kind.is_some_and(|spec| spec.names().any(|name| name == entry.event))
    };
    findings.extend(entries.iter().filter(is_before_tool).map(|entry| test(target, site, entry)));
    findings.push(match log::last_call(history, target.agent(), probe::SESSION) {
        Some(time) => Finding::ok(format!("it last called {} ago", age(time))),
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

/// The time since then, in its largest unit.
fn age(time: Timestamp) -> String {
    let seconds = Timestamp::now().duration_since(time).as_secs().max(0) as usize;
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let (size, unit) = units.into_iter().find(|(size, _)| seconds >= *size).unwrap_or((1, "second"));
    ui::count(seconds / size, unit)
}
