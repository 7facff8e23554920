//! `hookbox install` and `hookbox uninstall`.

use super::agent_files;
use super::edits::Edits;
use super::finding::Finding;
use super::registration::{self, Registered};
use super::replacing;
use super::site::Site;
use super::undo::Undo;
use super::{doctor, health};
use crate::ui::{self, BOLD, DIM, PLAIN};
use anyhow::{Result, bail, ensure};
use hookbox_agents::files::Scope;
use hookbox_agents::setup::{AgentHook, File};
use hookbox_agents::{Ability, Agent, EventKind};
use hookbox_engine::settings::Definition;
use std::process::ExitCode;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(help = super::agent_help("The agent, or by default all that are here"))]
    agent: Option<Agent>,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
pub(super) struct Options {
    /// Change this project's settings, and not the user's
    #[arg(long)]
    project: bool,
    /// Show the changes and make none
    #[arg(long)]
    pub dry_run: bool,
}

impl Options {
    pub(super) fn scope(&self) -> Scope {
        if self.project { Scope::Project } else { Scope::User }
    }
}

pub(super) fn install(args: &Args) -> Result<ExitCode> {
    let site = Site::here()?;
    let chosen = agent_files::chosen(args.agent, &site)?;
    if chosen.is_empty() {
        bail!("no agent was found on this machine; name one, as in `hookbox install {}`", Agent::ALL[0]);
    }
    let is_done = for_each(&chosen, |agent| install_in(agent, &site, &args.options));
    if !args.options.dry_run {
        let findings = doctor::policy(&site, &[]);
        ui::line(&[(BOLD, &"Policy")]);
        findings.iter().for_each(Finding::show);
        ui::say("Restart any agent that is running. `hookbox doctor` proves that the guard is live.");
    }
    Ok(ui::exit_code(is_done))
}

pub(super) fn uninstall(args: &Args) -> Result<ExitCode> {
    let site = Site::here()?;
    let chosen = agent_files::chosen(args.agent, &site)?;
    if chosen.is_empty() {
        ui::say("No agent was found on this machine.");
    }
    Ok(ui::exit_code(for_each(&chosen, |agent| uninstall_from(agent, &site, &args.options))))
}

/// One agent's broken file does not keep the others unguarded. Returns whether all went well.
fn for_each(chosen: &[Agent], work: impl Fn(Agent) -> Result<()>) -> bool {
    let mut is_done = true;
    for agent in chosen {
        ui::line(&[(BOLD, &agent.title())]);
        if let Err(fault) = work(*agent) {
            ui::error(format_args!("{fault:#}"));
            is_done = false;
        }
    }
    is_done
}

fn install_in(agent: Agent, site: &Site, options: &Options) -> Result<()> {
    let mut edits = Edits::default();
    let file = register(&mut edits, agent, site, options.scope(), &[], &[])?;
    edits.finish(site, options.dry_run)?;
    match edits.changes().next() {
        Some(_) if options.dry_run => return Ok(()),
        Some(_) => ui::indented(PLAIN, 2, &format!("Registered in {}", site.show(&file.path))),
        None => ui::indented(PLAIN, 2, &format!("Already registered in {}", site.show(&file.path))),
    }
    advise(agent, site, &file);
    Ok(())
}

/// Plans the entries that call Hookbox, and returns their file. `more` are hooks that Hookbox is
/// about to get, and `moving` is where they come from.
pub(super) fn register(
    edits: &mut Edits,
    agent: Agent,
    site: &Site,
    scope: Scope,
    more: &[Definition],
    moving: &[&AgentHook],
) -> Result<File> {
    ensure!(site.program.is_file(), "{} is missing; install Hookbox again", site.program.display());
    ensure!(site.program.to_str().is_some(), "no agent's settings can name {}; move it", site.program.display());
    let all = agent_files::registered(agent, site);
    // A second registration would have every event judged twice.
    let is_covered = !agent.setup().replaces_lists && all.iter().any(|entry| entry.file.scope == Scope::User);
    let file = agent_files::home_of(agent, site, if is_covered { Scope::User } else { scope })?;
    let earlier: Vec<Registered> = all.into_iter().filter(|entry| entry.file.path == file.path).collect();
    let wanted = registration::wanted(agent, site, more, &earlier);
    replacing::check_nothing_hidden(agent, site, &file, &wanted, moving)?;
    agent_files::register(agent, site, edits, &file, &wanted)?;
    Ok(file)
}

/// Says what is left for the user to do, and what the agent cannot enforce.
pub(super) fn advise(agent: Agent, site: &Site, file: &File) {
    health::obstacles(agent, site).iter().for_each(|finding| finding.show_as("to do"));
    if file.scope == Scope::Project {
        let text = format!("{} now holds a path on this machine", site.show(&file.path));
        Finding::warning(text, "keep that change out of version control").show_as("to do");
    }
    for limit in gaps(agent) {
        ui::line(&[(DIM, &"  limit    "), (PLAIN, &limit)]);
    }
}

/// All that the agent never shows to a hook or cannot enforce, in sentences.
pub(super) fn gaps(agent: Agent) -> Vec<&'static str> {
    [limits(agent).as_slice(), agent.gaps()].concat()
}

/// What the agent's table of events means for a policy.
fn limits(agent: Agent) -> Vec<&'static str> {
    let of_kind = |kind| agent.events().iter().filter(move |spec| spec.kind == kind);
    let can = |kind, ability| of_kind(kind).next().is_some_and(|spec| spec.can(ability));
    let (stops, redacts) =
        (can(EventKind::BeforeTool, Ability::Deny), can(EventKind::AfterTool, Ability::RewriteOutput));
    let limits = [
        (!stops, "It cannot stop a tool: a deny is shown and logged, and the tool runs."),
        (
            stops && !can(EventKind::BeforeTool, Ability::Ask),
            "It cannot ask: such a call is denied, with an id for `hookbox allow`.",
        ),
        (
            stops && !can(EventKind::BeforeTool, Ability::RewriteInput),
            "It cannot change a tool's input: such a call is denied.",
        ),
        (!redacts, "It cannot redact a tool's output."),
        (!can(EventKind::BeforeAgent, Ability::Deny), "It cannot refuse a prompt."),
    ];
    limits.into_iter().filter_map(|(applies, limit)| applies.then_some(limit)).collect()
}

fn uninstall_from(agent: Agent, site: &Site, options: &Options) -> Result<()> {
    let scope = options.scope();
    let undo = Undo::plan(agent, site, scope, true)?;
    let edits = &undo.edits;
    edits.finish(site, options.dry_run)?;
    if !options.dry_run {
        undo.finish()?;
        edits.changes().for_each(|change| ui::indented(PLAIN, 2, &format!("Restored {}", site.show(change.path))));
        undo.warn_of_stranded_hooks();
    }
    if edits.changes().next().is_none() {
        ui::indented(PLAIN, 2, "Nothing to take out");
    }
    if let Some(other) = agent_files::registered(agent, site).iter().find(|entry| entry.file.scope != scope) {
        let fix = format!("run `hookbox uninstall {}{}`", agent.name(), other.file.scope.flag());
        Finding::warning(format!("it is still registered in {}", site.show(&other.file.path)), fix).show();
    }
    Ok(())
}
