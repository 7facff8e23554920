//! `hookbox update`, for a pack.

use super::destination::{self, Destination};
use super::pack::{Resolved, Summary, Trial};
use super::package::Package;
use super::update::{Args, Change, Release};
use crate::edit::Document;
use crate::ui::{self, GOOD};
use anyhow::{Context, Result};
use hookbox_engine::pack::Record;
use hookbox_engine::settings::module::Source;
use hookbox_engine::settings::{Definition, Exception, Include, Limits};
use hookbox_engine::store::Dirs;
use hookbox_engine::trust::Approval;
use serde_json::json;
use std::path::Path;

pub(super) fn run(args: &Args, destination: &Destination, old: &Include, changes: &mut Vec<Change>) -> Result<()> {
    let (dirs, file, name) = (destination.loaded.dirs(), &destination.file, old.name());
    let trial = Trial::new(destination)?;
    let mut draft = destination.open()?;
    let keys = trial.trusted_keys(draft.text())?;
    let written = args.to.as_ref().map_or(Ok(old.source.clone()), |typed| destination.module(typed))?;
    let source = Source::parse(&written, file.parent().unwrap_or(file))?;
    let package = Package::fetch(&source, None, Limits::default().module_mib)?;
    let resolved = Resolved::signed(package, &written, &keys, dirs)?;
    resolved.keep(&keys, dirs)?;

    let (old_version, before) = earlier(old, file, dirs);
    let now = Summary::of(resolved.settings())?;
    let (sha256, version) = (resolved.package.sha256.clone(), resolved.pack.about.version.clone());
    let mut change = Change {
        name: name.clone(),
        file: file.display().to_string(),
        before: Release { module: old.source.clone(), sha256: old.pin().unwrap_or_default(), version: old_version },
        now: Release { module: written, sha256, version },
        new_grants: &now.grants - &before.grants,
        dropped_grants: &before.grants - &now.grants,
        differences: now.differences(&before),
        is_applied: false,
    };
    if !args.json {
        change.show(&[]);
    }
    let mut apply = || {
        if change.before == change.now {
            return Ok(());
        }
        repin(&mut draft, old, &change.now)?;
        let admitted = trial.admit(draft.text(), &name)?;
        if args.agrees(&change)? {
            let approvals = admitted.install()?;
            destination.change(|document| repin(document, old, &change.now))?;
            change.is_applied = true;
            carry_approval_over(destination, &name, &before.definitions, approvals)?;
            let is_new = |exception: &&Exception| !before.exceptions.contains(exception);
            destination.approve_exceptions(now.exceptions.iter().filter(is_new).cloned().collect())?;
        }
        Ok(())
    };
    let result = apply();
    if change.is_applied && !args.json {
        ui::line(&[(GOOD, &format_args!("Updated `{name}` in {}.", change.file))]);
    }
    changes.push(change);
    result
}

/// The pinned version and what it does. If that cannot be had any more, all of the new one shows as new.
fn earlier(old: &Include, file: &Path, dirs: &Dirs) -> (String, Summary) {
    let version = Resolved::sync(old, file, &[], dirs).map(|resolved| resolved.pack.about.version);
    let record = old.pin().and_then(|pin| Record::load(dirs, &pin));
    let summary = record.ok().and_then(|record| Summary::of(&record.settings).ok());
    (version.unwrap_or_default(), summary.unwrap_or_default())
}

fn repin(document: &mut Document, old: &Include, now: &Release) -> Result<()> {
    let packs = destination::packs_in(document)?;
    let placed = packs.iter().find(|placed| placed.include == *old).context("its entry has just changed; try again")?;
    let mut keys = vec![("source", json!(now.module)), ("sha256", json!(now.sha256))];
    // A pack without a `name` is called after its source.
    if old.name.is_none() && old.source != now.module {
        keys.push(("name", json!(old.name())));
    }
    keys.iter().try_for_each(|(key, value)| document.set(&["include", &placed.index, key], value))
}

/// The user has seen only the difference, which approves the new version only if the old one was approved.
fn carry_approval_over(destination: &Destination, name: &str, old: &[Definition], new: Vec<Approval>) -> Result<()> {
    let mut was_approved = false;
    destination.change_approvals(|stored| {
        was_approved = old.iter().all(|definition| {
            let definition = Definition { pack: Some(name.into()), ..definition.clone() };
            stored.iter().any(|approval| approval.definition == definition)
        });
    })?;
    if !was_approved {
        return Ok(());
    }
    let kept: Vec<_> = new.iter().map(|approval| approval.definition.clone()).collect();
    destination.approve(new)?;
    destination.change_approvals(|stored| {
        stored.retain(|old| old.definition.pack.as_deref() != Some(name) || kept.contains(&old.definition));
    })
}
