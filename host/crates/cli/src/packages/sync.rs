//! `hookbox sync`.

use super::fetch::fetch_pinned;
use super::pack::sync_packs;
use crate::loaded::{Loaded, Settings};
use crate::ui::{self, BAD, GOOD};
use anyhow::Result;
use hookbox_engine::pack;
use serde::Serialize;
use std::collections::HashMap;
use std::process::ExitCode;

/// Fetch and compile the packs and plugins that are pinned. It approves nothing
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    settings: Settings,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Report {
    packs: Vec<String>,
    ready: Vec<String>,
    unapproved: Vec<String>,
    errors: Vec<String>,
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let mut report = Report::default();
    for (name, outcome) in sync_packs(&args.settings.load(), args.settings.config.as_deref()) {
        match outcome {
            Ok(()) => note(&mut report.packs, name),
            Err(fault) => note(&mut report.errors, format!("{fault:#}")),
        }
    }
    // Only now does the policy have the hooks of the packs.
    report.add_plugins(&args.settings.load());
    if args.json {
        ui::json(&report)?;
    } else {
        report.errors.iter().for_each(ui::error);
        if !report.packs.is_empty() {
            let packs = format!("{} ready: {}", ui::count(report.packs.len(), "pack"), report.packs.join(", "));
            ui::line(&[(GOOD, &packs)]);
        }
        let names = if report.ready.is_empty() { String::new() } else { format!(": {}", report.ready.join(", ")) };
        let summary = format!("{} ready{names}", ui::count(report.ready.len(), "plugin"));
        ui::line(&[(if report.errors.is_empty() { GOOD } else { BAD }, &summary)]);
        if !report.unapproved.is_empty() {
            ui::say(format_args!("Waiting for `hookbox trust`: {}", report.unapproved.join(", ")));
        }
    }
    Ok(ui::exit_code(report.errors.is_empty()))
}

impl Report {
    fn add_plugins(&mut self, loaded: &Loaded) {
        let policy = &loaded.policy;
        // Any of these may hide a plugin.
        self.errors.extend(policy.faults.iter().chain(loaded.problems()).map(ToString::to_string));
        // A plugin has an entry for each event, and a dead server should be waited for only once.
        let mut fetched = HashMap::new();
        for hook in policy.hooks.iter().filter(|hook| hook.is_wasm() && !pack::is_stand_in(&hook.definition)) {
            let source = (&hook.origin.file, &hook.entry().module, &hook.entry().sha256, hook.fault.is_some());
            let fetch = || fetch_pinned(hook, loaded.dirs()).map_err(hookbox_common::Error::new);
            let compile = |()| loaded.prepare(hook).map_err(hookbox_common::Error::new);
            match fetched.entry(source).or_insert_with(fetch).clone().and_then(compile) {
                Ok(()) => note(&mut self.ready, hook.name()),
                Err(fault) => note(&mut self.errors, format!("`{}`: {fault}", hook.name())),
            }
            if hook.is_skipped() || hook.is_unapproved() {
                note(&mut self.unapproved, hook.name());
            }
        }
    }
}

fn note(list: &mut Vec<String>, item: String) {
    if !list.contains(&item) {
        list.push(item);
    }
}
