//! `hookbox add`, for a pack.

use super::add::{self, Args};
use super::destination::{self, Destination};
use super::pack::{Resolved, Summary, Trial};
use super::package::Package;
use crate::edit::Document;
use crate::ui::{self, BOLD, GOOD, PLAIN};
use anyhow::{Result, bail, ensure};
use hookbox_engine::settings::Include;
use serde_json::json;
use std::process::ExitCode;

pub(super) fn run(args: &Args, destination: &Destination, package: Package) -> Result<ExitCode> {
    ensure!(
        args.event.is_empty() && args.matcher.is_none() && args.plugin_config.is_none(),
        "a pack has its own events, matchers and config, so it takes no --event, --matcher or --plugin-config"
    );
    let (dirs, trial) = (destination.loaded.dirs(), Trial::new(destination)?);
    let mut draft = destination.open()?;
    let keys = trial.trusted_keys(draft.text())?;
    let resolved = Resolved::signed(package, &args.source, &keys, dirs)?;
    let about = &resolved.pack.about;
    let mut include = Include {
        name: args.name.clone(),
        source: destination.module(&args.source)?,
        sha256: Some(resolved.package.sha256.clone()),
    };
    if include.name.is_none() {
        include.name = Some(if about.name.is_empty() { include.name() } else { about.name.clone() });
    }
    let name = include.name();
    put(destination, &mut draft, &include)?;
    resolved.keep(&keys, dirs)?;
    let admitted = trial.admit(draft.text(), &name)?;

    ui::line(&[(BOLD, &name), (PLAIN, &" "), (PLAIN, &about.version)]);
    add::show_origin(&about.description, &include.source, Some(&resolved.package), &keys);
    let summary = Summary::of(resolved.settings())?;
    summary.show();
    if !args.yes && !ui::confirm("Add it?")? {
        ui::say("Nothing was added.");
        return Ok(ExitCode::FAILURE);
    }
    let approvals = admitted.install()?;
    let file = destination.file.display();
    let mut outcome = format!("The pack `{name}` is in {file} already.");
    destination.change(|document| {
        if put(destination, document, &include)? {
            outcome = format!("Added the pack `{name}` to {file}.");
        }
        Ok(())
    })?;
    destination.approve(approvals)?;
    destination.approve_exceptions(summary.exceptions)?;
    ui::line(&[(GOOD, &outcome)]);
    Ok(ExitCode::SUCCESS)
}

/// Returns false if the file has this very entry. Fails if its name is taken.
fn put(destination: &Destination, document: &mut Document, include: &Include) -> Result<bool> {
    match destination::packs_in(document)?.iter().find(|other| other.include.name() == include.name()) {
        None => document.push(&["include"], &json!(include)).map(|()| true),
        Some(other) if other.include.source == include.source && other.include.pin() == include.pin() => Ok(false),
        Some(_) => bail!(
            "{} already has a different `{}`; `hookbox update` takes a new version, and --name adds a second pack",
            destination.file.display(),
            include.name()
        ),
    }
}
