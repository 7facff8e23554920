//! `hookbox import`.

use super::agent_files;
use super::convert;
use super::edits::Edits;
use super::install::{self, Options};
use super::listing;
use super::record::{Import, Item, Record};
use super::site::Site;
use super::undo::Undo;
use super::{doctor, finding::Finding, registration, returning};
use crate::disk;
use crate::edit::Document;
use crate::ui::{self, BOLD, CAUTION, GOOD, PLAIN};
use anyhow::{Result, bail, ensure};
use hookbox_agents::files::Scope;
use hookbox_agents::setup::AgentHook;
use hookbox_agents::{Agent, matcher};
use hookbox_engine::settings::{Definition, parse};
use serde_json::{Value, json};
use std::collections::HashSet;
use std::path::Path;
use std::process::ExitCode;

/// Move an agent's own hooks into Hookbox, and register Hookbox in their place
#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(help = super::agent_help("The agent"))]
    agent: Agent,
    /// Put the hooks back where they were
    #[arg(long)]
    undo: bool,
    #[command(flatten)]
    options: Options,
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let site = Site::here()?;
    let agent = agent_files::chosen(Some(args.agent), &site)?[0];
    if args.undo {
        undo(agent, &site, &args.options)?;
    } else {
        import(agent, &site, &args.options)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn undo(agent: Agent, site: &Site, options: &Options) -> Result<()> {
    let undo = Undo::plan(agent, site, options.scope(), false)?;
    undo.edits.finish(site, options.dry_run)?;
    let has_withdrawn_approvals = !options.dry_run && undo.finish()?;
    ensure!(undo.is_needed() || has_withdrawn_approvals, "there is no such import to undo");
    if !options.dry_run {
        undo.edits.changes().for_each(|change| ui::say(format_args!("Restored {}", site.show(change.path))));
        if agent_files::registered(agent, site).is_empty() {
            ui::say(format_args!("As before the import, {} does not call Hookbox.", agent.title()));
        }
        undo.warn_of_stranded_hooks();
    }
    Ok(())
}

fn import(agent: Agent, site: &Site, options: &Options) -> Result<()> {
    let record = Record::load(agent, site, options.scope())?;
    let scope = options.scope();
    if let Some((file, _)) = site.loaded.policy.roots.iter().find(|(_, keys)| keys.command_hooks == Some(false)) {
        bail!("the hooks would stop running, since `commandHooks` in {} switches them off", site.show(file));
    }
    ui::line(&[(BOLD, &agent.title())]);
    let moves = choose(agent, site, scope)?;
    if moves.is_empty() {
        ui::indented(PLAIN, 2, "It has no hooks here that can move.");
        return Ok(());
    }
    let (hooks, definitions): (Vec<&AgentHook>, Vec<Definition>) =
        moves.iter().map(|(hook, new)| (hook, new.clone())).unzip();

    // In this order, a crash between two files leaves a hook running twice, and never none.
    let mut edits = Edits::default();
    let settings = site.own_settings(scope);
    let added = add(edits.document(&settings)?, &settings, agent, site, &moves)?;
    let file = install::register(&mut edits, agent, site, scope, &definitions, &hooks)?;
    // A command may hold a token, which the agent's file kept private.
    if hooks.iter().any(|hook| disk::is_private(&hook.file.path, &settings)) {
        edits.document(&settings)?.keep_private();
    }
    for together in hooks.chunk_by(|one, next| one.file.path == next.file.path) {
        let document = edits.document(&together[0].file.path)?;
        listing::remove(document, &as_now_listed(together, document.value()?).iter().collect::<Vec<_>>())?;
    }
    if options.dry_run {
        return edits.finish(site, true);
    }
    let removed =
        hooks.iter().map(|hook| Item { file: hook.file.path.clone(), event: hook.event.clone(), value: hook.alone() });
    // The record comes first, so that even half an import can be undone.
    edits.write(|| record.add(Import::new(&edits, removed.collect(), added)))?;

    let undo = format!("hookbox import {}{} --undo", agent.name(), scope.flag());
    let count = ui::count(moves.len(), "hook");
    ui::indented(PLAIN, 2, &format!("Moved {count} to {}. `{undo}` moves them back.", site.show(&settings)));
    if scope == Scope::Project {
        let text = "the hooks do not run until they are approved, here and for each member of the team";
        Finding::warning(text, "run `hookbox trust`; others run `hookbox install` too").show_as("to do");
    }
    install::advise(agent, site, &file);
    doctor::policy(&Site::here()?, &[]).iter().filter(|finding| finding.fix.is_some()).for_each(Finding::show);
    Ok(())
}

/// Registering may have taken an outdated entry out from between the hooks.
fn as_now_listed(hooks: &[&AgentHook], settings: Value) -> Vec<AgentHook> {
    let identity = |hook: &AgentHook| (hook.event.clone(), hook.alone());
    let moving: HashSet<_> = hooks.iter().copied().map(identity).collect();
    AgentHook::all(&hooks[0].file, settings).into_iter().filter(|now| moving.contains(&identity(now))).collect()
}

/// Picks the hooks that can move, and says why each other one stays.
fn choose(agent: Agent, site: &Site, scope: Scope) -> Result<Vec<(AgentHook, Definition)>> {
    let files = site.files(agent);
    for file in files.iter().filter(|file| file.scope == scope) {
        // What cannot be read may hold hooks.
        agent_files::registered_in(file)?;
    }
    let mut all: Vec<AgentHook> = files.iter().flat_map(|file| site.hooks(file)).collect();
    all.retain(|hook| hook.invocation().is_none());
    ensure!(all.len() <= parse::HOOK_LIMIT, "it has more than the limit of {} hooks", parse::HOOK_LIMIT);
    let (mut moves, is_off) = (Vec::new(), (agent.setup().off_switch)(site));
    let native =
        registration::hooks_in_force(agent, site).map(|hook| &hook.definition).filter(|hook| hook.agent.is_some());
    let mut spellings: HashSet<&str> = native.map(|hook| hook.event.as_str()).collect();
    for hook in all.iter().filter(|hook| hook.file.scope == scope) {
        let converted = check_spelling(agent, hook, &spellings).and_then(|()| {
            ensure!(!is_off(hook), "it is switched off");
            convert(agent, hook, &all)
        });
        let what = format!("{}: {}", hook.event, hook.command().or(hook.handler["type"].as_str()).unwrap_or_default());
        match converted {
            Ok(definition) => {
                ui::line(&[(GOOD, &"  moves    "), (PLAIN, &what)]);
                spellings.insert(&hook.event);
                moves.push((hook.clone(), definition));
            }
            Err(why) => ui::line(&[(CAUTION, &"  stays    "), (PLAIN, &format_args!("{what} ({why})"))]),
        }
    }
    for (path, why) in (agent.setup().unmovable)(site, scope) {
        let what = format_args!("the hooks in {} ({why})", site.show(&path));
        ui::line(&[(CAUTION, &"  stays    "), (PLAIN, &what)]);
    }
    Ok(moves)
}

/// Hookbox is registered under one spelling of an event, and gets only that one's payload.
fn check_spelling(agent: Agent, hook: &AgentHook, in_use: &HashSet<&str>) -> Result<()> {
    let Some(spec) = agent.event(&hook.event) else {
        bail!("Hookbox does not know this event");
    };
    ensure!(!agent.setup().never_registered.contains(&spec.name), "Hookbox cannot stand in for it");
    let mut others = spec.names().filter(|name| *name != hook.event);
    ensure!(!others.any(|name| in_use.contains(name)), "other hooks spell this event differently");
    Ok(())
}

fn convert(agent: Agent, hook: &AgentHook, all: &[AgentHook]) -> Result<Definition> {
    let is_private = |hook: &AgentHook| hook.file.scope == Scope::Project && !hook.file.is_shared;
    ensure!(!is_private(hook), "its file is private, and the project's Hookbox settings are shared");
    let entry = convert::import(agent, hook)?;
    ensure!(hook.written()["matcher"].is_null() || hook.matcher().is_some(), "its matcher is not text");
    let matcher = hook.matcher().unwrap_or_default();
    ensure!(!agent.setup().has_regex_matchers || matcher::check(matcher).is_ok(), "its matcher is not valid");

    let mut same_event = all.iter().filter(|other| other.event == hook.event);
    let command = hook.command();
    let is_repeat = |other: &&AgentHook| other.command() == command && other.handler["args"] == hook.handler["args"];
    let is_apart = |other: &AgentHook| {
        other.matcher() != hook.matcher() || other.file.scope != hook.file.scope || is_private(other)
    };
    if agent.setup().merges_duplicates && same_event.clone().filter(is_repeat).any(is_apart) {
        bail!("it is listed more than once, and could then run twice");
    }
    if agent.setup().replaces_lists
        && same_event
            .rfind(|other| other.file.scope == hook.file.scope)
            .is_some_and(|last| last.file.path != hook.file.path)
    {
        bail!("another file's list takes its place");
    }
    Ok(Definition {
        event: hook.event.clone(),
        matcher: matcher.into(),
        agent: Some(agent.name().into()),
        bare: false,
        entry,
    })
}

/// Appends the hooks to Hookbox's settings, in groups as they were, and returns those groups.
fn add(
    document: &mut Document,
    settings: &Path,
    agent: Agent,
    site: &Site,
    moves: &[(AgentHook, Definition)],
) -> Result<Vec<Item>> {
    let mut present: Vec<Definition> =
        parse::parse(settings, document.text())?.hooks.into_iter().map(|hook| hook.definition).collect();
    let mut added = Vec::new();
    for together in moves.chunk_by(|(one, _), (next, _)| one.shares_item_with(next)) {
        let mut entries = Vec::new();
        for (_, definition) in together {
            if !present.contains(definition) {
                entries.push(&definition.entry);
                present.extend(agent.setup().merges_duplicates.then(|| definition.clone()));
            }
        }
        let (hook, definition) = &together[0];
        let origin = returning::origin(site, &hook.file);
        let description = hook.written()["description"].as_str().filter(|_| hook.member.is_some()).unwrap_or(&origin);
        let mut group = json!({"description": description, "agent": definition.agent});
        if !definition.matcher.is_empty() {
            group["matcher"] = definition.matcher.as_str().into();
        }
        group["hooks"] = json!(entries);
        if !entries.is_empty() {
            added.push(Item { file: settings.into(), event: hook.event.clone(), value: group });
        }
    }
    for of_event in added.chunk_by(|one, next| one.event == next.event) {
        let groups: Vec<Value> = of_event.iter().map(|item| item.value.clone()).collect();
        document.extend(&["hooks", &of_event[0].event], &groups)?;
    }
    document.check_as_settings()?;
    Ok(added)
}
