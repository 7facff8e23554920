//! `hookbox update`.

use super::destination::{self, Choice, Destination, Placed};
use super::pack::Difference;
use super::package::{self, Package};
use crate::edit::Document;
use crate::ui::{self, BOLD, CAUTION, GOOD, PLAIN};
use anyhow::{Context, Result, bail};
use hookbox_engine::plugin::Description;
use hookbox_engine::settings::module::Source;
use hookbox_engine::settings::{Grant, Grants, Hook};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::process::ExitCode;

/// Review and pin new versions of plugins and packs
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A hook's or pack's name or source [default: every pinned plugin and pack of the user and the project]
    name: Option<String>,
    /// Take it from another source, such as a new tag
    #[arg(long, value_name = "SOURCE", requires = "name")]
    pub(super) to: Option<String>,
    #[command(flatten)]
    choice: Choice,
    /// Agree to new versions without being asked, unless they want more grants
    #[arg(long, short)]
    yes: bool,
    /// With --yes, agree to more grants as well
    #[arg(long)]
    allow_new_grants: bool,
    /// Only show what would change
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    /// Print the changes as JSON. Without --yes, none is made
    #[arg(long)]
    pub(super) json: bool,
}

/// How the source of a plugin or a pack differs from its pin.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Change {
    pub name: String,
    pub file: String,
    pub before: Release,
    pub now: Release,
    pub new_grants: BTreeSet<String>,
    pub dropped_grants: BTreeSet<String>,
    /// A pack's hooks and root keys that differ.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub differences: Vec<Difference>,
    pub is_applied: bool,
}

#[derive(Serialize, PartialEq)]
pub(super) struct Release {
    pub module: String,
    pub sha256: String,
    pub version: String,
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let loaded = args.choice.load();
    let destinations = args.choice.destinations(&loaded)?;
    let (mut known, mut changes, mut is_found, mut is_fine) = (Vec::new(), Vec::new(), false, true);
    for destination in &destinations {
        for placed in destination::packs_in(&destination.open()?)? {
            let name = placed.include.name();
            if args.name.as_ref().is_none_or(|word| placed.is_called(word, &destination.file)) {
                is_found = true;
                if let Err(fault) = super::update_pack::run(args, destination, &placed.include, &mut changes) {
                    ui::error(format_args!("`{name}` was not updated: {fault:#}"));
                    is_fine = false;
                }
            }
            known.push(name);
        }
        let mut listed = destination.hooks()?;
        known.extend(listed.iter().map(|placed| placed.hook.name()));
        listed.retain(|placed| args.name.as_ref().is_none_or(|name| placed.is_called(name)));
        is_found |= !listed.is_empty();
        listed.retain(|placed| has_pin(&placed.group["hooks"][0]));
        while let Some(first) = listed.first().map(|placed| placed.hook.clone()) {
            let entries: Vec<_> = listed.extract_if(.., |placed| identity(&placed.hook) == identity(&first)).collect();
            if let Err(fault) = update(args, destination, &entries, &mut changes) {
                ui::error(format_args!("`{}` was not updated: {fault:#}", first.name()));
                is_fine = false;
            }
        }
    }
    match &args.name {
        Some(name) if !is_found => return Err(destination::not_found(name, &destinations, &known)),
        _ if args.json => ui::json(&changes)?,
        _ if changes.is_empty() && is_fine => ui::say("There is no pinned plugin or pack to update."),
        _ => {}
    }
    Ok(ui::exit_code(is_fine))
}

/// An address needs a pin, so `update` gives it one. A built-in is updated with Hookbox.
fn has_pin(entry: &Value) -> bool {
    let module = entry["module"].as_str().unwrap_or_default();
    module.contains("://") || (entry["sha256"].is_string() && !module.starts_with("builtin:"))
}

/// What the entries of one plugin, one for each event, have in common.
fn identity(hook: &Hook) -> (String, &Option<String>, Option<String>) {
    (hook.name(), &hook.entry().module, package::pin(hook))
}

fn update(args: &Args, destination: &Destination, entries: &[Placed], changes: &mut Vec<Change>) -> Result<()> {
    let first = &entries[0].hook;
    let (old_module, old_pin) = (first.entry().module.clone().unwrap_or_default(), package::pin(first));
    let module = args.to.as_ref().map_or(Ok(old_module.clone()), |typed| destination.module(typed))?;
    let source = Source::parse(&module, destination.file.parent().unwrap_or(&destination.file))?;
    if matches!(source, Source::Builtin(_)) {
        bail!("a built-in has no pin; use `hookbox remove` and `hookbox add`");
    }
    let package = Package::fetch(&source, None, first.entry().limits.module_mib)?;
    let about = package.description().with_context(|| module.clone())?;
    let is_same = old_pin.as_ref() == Some(&package.sha256);
    let old_about = if is_same { about.clone() } else { earlier_description(destination, first).unwrap_or_default() };
    let mut change = Change {
        name: first.name(),
        file: destination.file.display().to_string(),
        before: Release { module: old_module, sha256: old_pin.unwrap_or_default(), version: old_about.version.clone() },
        now: Release { module, sha256: package.sha256.clone(), version: about.version.clone() },
        new_grants: BTreeSet::new(),
        dropped_grants: BTreeSet::new(),
        differences: Vec::new(),
        is_applied: false,
    };
    let mut revised = Vec::new();
    for placed in entries {
        let grants = regrant(placed.hook.entry().grants(), &old_about.grants, &about.grants)?;
        revised.push(change.revise(destination, placed, &grants)?);
    }
    if !args.json {
        let matchers = [&old_about, &about].map(|about| about.matcher.clone().unwrap_or_default());
        change.show(&[
            ("Made for (your settings keep their events)", &old_about.events.join(", "), &about.events.join(", ")),
            ("Made for (your settings keep their matcher)", &matchers[0], &matchers[1]),
        ]);
    }
    let mut apply = || {
        revised.iter().try_for_each(|revision| destination.admit(&revision.hook, &package))?;
        if change.before != change.now && args.agrees(&change)? {
            write(destination, &revised, &package)?;
            change.is_applied = true;
        }
        Ok(())
    };
    let result = apply();
    if change.is_applied && !args.json {
        ui::line(&[(GOOD, &format_args!("Updated `{}` in {}.", change.name, change.file))]);
    }
    changes.push(change);
    result
}

/// What the pinned version says of itself, if it can still be had.
fn earlier_description(destination: &Destination, hook: &Hook) -> Option<Description> {
    let dirs = destination.loaded.dirs();
    let kept = Source::File(dirs.module(&package::pin(hook)?));
    super::fetch::fetch_pinned(hook, dirs).ok()?;
    Package::fetch(&kept, None, hook.entry().limits.module_mib).ok()?.description().ok()
}

/// Follows what the plugin has begun or ceased to want. What the user has added or withheld stays so.
fn regrant(held: &Grants, wanted_before: &Grants, wanted: &Grants) -> Result<Grants> {
    let dropped: Vec<_> = wanted_before.beyond(wanted).collect();
    let added = wanted.beyond(wanted_before).filter(|grant| !held.each().any(|held| held == *grant));
    let mut grants = json!({});
    for grant in held.each().filter(|grant| !dropped.contains(grant)).chain(added) {
        let slot = &mut grants[Grant { item: None, ..grant }.to_string()];
        match (grant.item, slot.as_array_mut()) {
            (Some(item), Some(items)) => items.push(item.into()),
            (Some(item), None) => *slot = json!([item]),
            (None, _) => *slot = true.into(),
        }
    }
    Ok(serde_json::from_value(grants)?)
}

impl Args {
    pub(super) fn agrees(&self, change: &Change) -> Result<bool> {
        let widens = !change.new_grants.is_empty();
        if self.dry_run || (self.json && !self.yes) {
            return Ok(false);
        }
        if self.yes && widens && !self.allow_new_grants {
            bail!("it wants more grants, which --yes does not cover; add --allow-new-grants, or leave out --yes");
        }
        if !self.yes && !ui::confirm(if widens { "Update it, with the new grants?" } else { "Update it?" })? {
            bail!("you declined");
        }
        Ok(true)
    }
}

impl Change {
    /// Works out one entry's new keys, and notes how its grants change.
    fn revise<'a>(&mut self, destination: &Destination, placed: &'a Placed, grants: &Grants) -> Result<Revision<'a>> {
        let held = placed.hook.entry().grants();
        self.new_grants.extend(grants.beyond(held).map(ui::grant));
        self.dropped_grants.extend(held.beyond(grants).map(ui::grant));
        let mut keys = vec![("module", json!(self.now.module)), ("sha256", json!(self.now.sha256))];
        keys.extend((grants != held).then(|| ("grants", json!(grants))));
        Revision::new(destination, placed, keys)
    }

    /// Each of `more_facts` is a label with its old and its new value.
    pub(super) fn show(&self, more_facts: &[(&str, &String, &String)]) {
        let (before, now) = (&self.before, &self.now);
        if before == now {
            return ui::line(&[(BOLD, &self.name), (PLAIN, &format_args!(" {} is up to date.", now.version))]);
        }
        ui::line(&[(BOLD, &self.name), (PLAIN, &format_args!(" in {}", self.file))]);
        let facts = [
            ("Version", &before.version, &now.version),
            ("From", &before.module, &now.module),
            ("Digest", &before.sha256, &now.sha256),
        ];
        for (label, before, now) in facts.iter().chain(more_facts).filter(|(_, before, now)| before != now) {
            let [before, now] = [before, now].map(|value| if value.is_empty() { "(not stated)" } else { value });
            ui::line(&[(PLAIN, &format_args!("    {label}: {before} -> {now}"))]);
        }
        self.differences.iter().for_each(Difference::show);
        self.new_grants.iter().for_each(|grant| ui::line(&[(CAUTION, &"  + May: "), (CAUTION, grant)]));
        self.dropped_grants.iter().for_each(|grant| ui::line(&[(PLAIN, &"  - May: "), (PLAIN, grant)]));
        if self.new_grants.is_empty() && self.dropped_grants.is_empty() {
            ui::say("    Grants: unchanged");
        }
    }
}

/// New values for some keys of one entry.
struct Revision<'a> {
    old: &'a Placed,
    keys: Vec<(&'static str, Value)>,
    hook: Hook,
}

impl<'a> Revision<'a> {
    fn new(destination: &Destination, old: &'a Placed, mut keys: Vec<(&'static str, Value)>) -> Result<Self> {
        let revise = |keys: &[(&str, Value)]| {
            let mut group = old.group.clone();
            keys.iter().for_each(|(key, value)| group["hooks"][0][key] = value.clone());
            destination.hook(&old.hook.definition.event, &group)
        };
        // A hook without a `name` is called after its module, and its state goes by its name.
        if revise(&keys)?.name() != old.hook.name() {
            keys.push(("name", old.hook.name().into()));
        }
        Ok(Self { old, hook: revise(&keys)?, keys })
    }

    fn write(&self, destination: &Destination, document: &mut Document) -> Result<()> {
        let is_it = |placed: &Placed| placed.hook.definition == self.old.hook.definition;
        let placed =
            destination.hooks_in(document)?.into_iter().find(is_it).context("its entry has just changed; try again")?;
        self.keys.iter().try_for_each(|(key, value)| document.set(&[&placed.place()[..], &[key]].concat(), value))
    }
}

fn write(destination: &Destination, revised: &[Revision], package: &Package) -> Result<()> {
    let approvals =
        revised.iter().map(|revision| destination.install(&revision.hook, package)).collect::<Result<Vec<_>>>()?;
    destination.change(|document| revised.iter().try_for_each(|revision| revision.write(destination, document)))?;
    // The user has seen only the difference, which approves no hook that was not approved before.
    destination.change_approvals(|stored| {
        for (revision, approval) in revised.iter().zip(approvals) {
            if let Some(old) = stored.iter_mut().find(|old| old.definition == revision.old.hook.definition) {
                *old = approval;
            }
        }
    })
}
