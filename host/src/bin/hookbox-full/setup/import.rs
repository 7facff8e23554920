//! `hookbox import`.

use super::edits::Edits;
use super::install::{self, Options};
use super::listing::{self, Listed};
use super::site::{Scope, Site};
use super::targets::{self, Target};
use super::undo::{Import, Imports, Item};
use super::{doctor, finding::Finding, registration};
use crate::ui::{self, BOLD, CAUTION, GOOD, PLAIN};
use anyhow::{Result, bail, ensure};
use hookbox::settings::{Definition, parse};
use hookbox::{Agent, matcher, project};
use serde_json::{Value, json};
use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

/// Move an agent's own hooks into Hookbox, and register Hookbox in their place
#[derive(clap::Args)]
pub struct Args {
    /// claude, gemini, codex, copilot, cursor, deepv or claw
    agent: Agent,
    /// Put the hooks back where they were
    #[arg(long)]
    undo: bool,
    #[command(flatten)]
    options: Options,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let (site, target) = (Site::here()?, targets::of(args.agent)?);
    let imports = Imports::load(target, &site, args.options.scope())?;
    if args.undo {
        undo(&imports, target, &site, &args.options)
    } else {
        import(imports, target, &site, &args.options)
    }?;
    Ok(ExitCode::SUCCESS)
}

fn undo(imports: &Imports, target: &dyn Target, site: &Site, options: &Options) -> Result<()> {
    ensure!(!imports.is_empty(), "there is no such import to undo");
    let mut edits = Edits::default();
    imports.reverse(&mut edits, site)?;
    edits.finish(site, options.dry_run)?;
    if !options.dry_run {
        imports.forget(target, site, options.scope())?;
        edits.changes().for_each(|change| ui::say(format_args!("Restored {}", site.show(change.path))));
        if targets::registered(target, site).is_empty() {
            ui::say(format_args!("As before the import, {} does not call Hookbox.", target.title()));
        }
    }
    Ok(())
}

fn import(imports: Imports, target: &dyn Target, site: &Site, options: &Options) -> Result<()> {
    let scope = options.scope();
    if let Some((file, _)) = site.loaded.policy.roots.iter().find(|(_, keys)| keys.command_hooks == Some(false)) {
        bail!("the hooks would stop running, since `commandHooks` in {} switches them off", site.show(file));
    }
    ui::line(&[(BOLD, &target.title())]);
    let moves = choose(target, site, scope)?;
    if moves.is_empty() {
        ui::indented(PLAIN, 2, "It has no hooks here that can move.");
        return Ok(());
    }
    let (hooks, definitions): (Vec<&Listed>, Vec<Definition>) =
        moves.iter().map(|(hook, new)| (hook, new.clone())).unzip();

    // In this order, a crash between two files leaves a hook running twice, and never none.
    let mut edits = Edits::default();
    let file = install::register(&mut edits, target, site, scope, &definitions, &hooks)?;
    let settings = own_settings(site, scope);
    let is_new = !settings.exists();
    let added = add(&mut edits, &settings, target, site, &moves)?;
    for together in hooks.chunk_by(|one, next| one.file.path == next.file.path) {
        let document = edits.document(&together[0].file.path)?;
        listing::remove(document, &as_now_listed(together, &document.value()).iter().collect::<Vec<_>>())?;
    }
    if options.dry_run {
        return edits.finish(site, true);
    }
    let removed =
        hooks.iter().map(|hook| Item { file: hook.file.path.clone(), event: hook.event.clone(), value: hook.alone() });
    let permissions = fs::metadata(&hooks[0].file.path).map(|metadata| metadata.permissions());
    imports.record(Import::new(&edits, removed.collect(), added), || edits.finish(site, false))?;
    // A command may hold a token, which the agent's file kept private.
    if let (true, Ok(permissions)) = (is_new, permissions) {
        fs::set_permissions(&settings, permissions)?;
    }

    let undo = format!("hookbox import {}{} --undo", target.name(), scope.flag());
    let count = ui::count(moves.len(), "hook");
    ui::indented(PLAIN, 2, &format!("Moved {count} to {}. `{undo}` moves them back.", site.show(&settings)));
    if scope == Scope::Project {
        let text = "the hooks do not run until they are approved, here and for each member of the team";
        Finding::warning(text, "run `hookbox trust`; others run `hookbox install` too").show_as("to do");
    }
    install::advise(target, site, &file);
    doctor::policy(&Site::here()?).iter().filter(|finding| finding.fix.is_some()).for_each(Finding::show);
    Ok(())
}

fn own_settings(site: &Site, scope: Scope) -> PathBuf {
    match scope {
        Scope::User => site.loaded.host.dirs().user_settings(),
        Scope::Project => site.root.join(project::SETTINGS),
    }
}

/// Registering may have taken an outdated entry out from between the hooks.
fn as_now_listed(hooks: &[&Listed], settings: &Value) -> Vec<Listed> {
    let is_moving = |now: &Listed| hooks.iter().any(|hook| hook.event == now.event && hook.alone() == now.alone());
    Listed::all(&hooks[0].file, settings).into_iter().filter(is_moving).collect()
}

/// Picks the hooks that can move, and says why each other one stays.
fn choose(target: &dyn Target, site: &Site, scope: Scope) -> Result<Vec<(Listed, Definition)>> {
    let files = targets::files(target, site);
    for file in files.iter().filter(|file| file.scope == scope) {
        // What cannot be read may hold hooks.
        target.registered(file)?;
    }
    let mut all: Vec<Listed> = files.iter().flat_map(targets::listed).collect();
    all.retain(|hook| hook.invocation().is_none());
    let mut moves: Vec<(Listed, Definition)> = Vec::new();
    for hook in all.iter().filter(|hook| hook.file.scope == scope) {
        let earlier = registration::hooks_for(target, site).chain(moves.iter().map(|(_, definition)| definition));
        let converted = check_spelling(target, hook, earlier).and_then(|()| convert(target, site, hook, &all));
        let what = format!("{}: {}", hook.event, hook.command().or(hook.handler["type"].as_str()).unwrap_or_default());
        match converted {
            Ok(definition) => {
                ui::line(&[(GOOD, &"  moves    "), (PLAIN, &what)]);
                moves.push((hook.clone(), definition));
            }
            Err(why) => ui::line(&[(CAUTION, &"  stays    "), (PLAIN, &format_args!("{what} ({why})"))]),
        }
    }
    if let Some(path) = target.unreachable_hooks(site, scope) {
        let what = format_args!("the hooks in {} (Hookbox edits only JSON)", site.show(&path));
        ui::line(&[(CAUTION, &"  stays    "), (PLAIN, &what)]);
    }
    Ok(moves)
}

/// Hookbox is registered under one spelling of an event, and gets only that one's payload.
fn check_spelling<'a>(
    target: &dyn Target,
    hook: &Listed,
    mut earlier: impl Iterator<Item = &'a Definition>,
) -> Result<()> {
    let Some(spec) = target.agent().event(&hook.event) else {
        bail!("Hookbox does not know this event");
    };
    ensure!(!target.never_registered().contains(&spec.name), "Hookbox cannot stand in for it");
    let is_other_spelling =
        |other: &Definition| other.event != hook.event && spec.names().any(|name| name == other.event);
    ensure!(
        !earlier.any(|other| other.agent.is_some() && is_other_spelling(other)),
        "other hooks spell this event differently"
    );
    Ok(())
}

fn convert(target: &dyn Target, site: &Site, hook: &Listed, all: &[Listed]) -> Result<Definition> {
    let is_private = |hook: &Listed| hook.file.scope == Scope::Project && !hook.file.is_shared;
    ensure!(!is_private(hook), "its file is private, and the project's Hookbox settings are shared");
    let entry = target.import(hook, site)?;
    ensure!(hook.written["matcher"].is_null() || hook.matcher().is_some(), "its matcher is not text");
    let matcher = hook.matcher().unwrap_or_default();
    ensure!(!target.has_regex_matchers() || matcher::check(matcher).is_ok(), "its matcher is not valid");

    let mut same_event = all.iter().filter(|other| other.event == hook.event);
    let is_twin = |other: &&Listed| other.command() == hook.command() && other.handler["args"] == hook.handler["args"];
    let is_apart =
        |other: &Listed| other.matcher() != hook.matcher() || other.file.scope != hook.file.scope || is_private(other);
    if target.merges_duplicates() && same_event.clone().filter(is_twin).any(is_apart) {
        bail!("it is listed more than once, and could then run twice");
    }
    if target.replaces_lists()
        && same_event
            .rfind(|other| other.file.scope == hook.file.scope)
            .is_some_and(|last| last.file.path != hook.file.path)
    {
        bail!("another file's list takes its place");
    }
    Ok(Definition {
        event: hook.event.clone(),
        matcher: matcher.into(),
        agent: Some(target.name().into()),
        bare: false,
        entry,
    })
}

/// Appends the hooks to Hookbox's settings, in groups as they were, and returns those groups.
fn add(
    edits: &mut Edits,
    settings: &std::path::Path,
    target: &dyn Target,
    site: &Site,
    moves: &[(Listed, Definition)],
) -> Result<Vec<Item>> {
    let document = edits.document(settings)?;
    let mut present: Vec<Definition> =
        parse::parse(settings, document.text())?.hooks.into_iter().map(|hook| hook.definition).collect();
    let mut added = Vec::new();
    for together in moves.chunk_by(|(one, _), (next, _)| one.shares_item_with(next)) {
        let mut entries = Vec::new();
        for (_, definition) in together {
            if !present.contains(definition) {
                entries.push(&definition.entry);
                present.extend(target.merges_duplicates().then(|| definition.clone()));
            }
        }
        let (hook, definition) = &together[0];
        let from = hook.file.path.strip_prefix(&site.root).ok().filter(|_| hook.file.scope == Scope::Project);
        let origin = format!("Imported from {}", site.show(from.unwrap_or(&hook.file.path)));
        let description = hook.written["description"].as_str().filter(|_| hook.member.is_some()).unwrap_or(&origin);
        let mut group = json!({"description": description, "agent": definition.agent});
        if !definition.matcher.is_empty() {
            group["matcher"] = definition.matcher.as_str().into();
        }
        group["hooks"] = json!(entries);
        if !entries.is_empty() {
            document.push(&["hooks", &hook.event], &group)?;
            added.push(Item { file: settings.into(), event: hook.event.clone(), value: group });
        }
    }
    Ok(added)
}
