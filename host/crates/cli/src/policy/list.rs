//! `hookbox list`.

use crate::loaded::Settings;
use crate::{describe, ui};
use anyhow::Result;
use hookbox_common::text;
use hookbox_engine::settings::module::Module;
use hookbox_engine::settings::{Hook, Standing};
use hookbox_engine::store::Dirs;
use serde_json::json;
use std::process::ExitCode;

const HEADINGS: [&str; 7] = ["HOOK", "LAYER", "EVENT", "MATCHER", "DIGEST", "GRANTS", "APPROVAL"];

/// Show every hook with its layer, digest, grants and approval
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    settings: Settings,
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let loaded = args.settings.load();
    let (policy, dirs) = (&loaded.policy, loaded.dirs());
    if args.json {
        let facts = |hook: &Hook| {
            json!({
                "name": hook.name(), "layer": hook.origin.layer, "file": hook.origin.file.to_string_lossy(), "line": hook.line,
                "event": hook.definition.event, "matcher": hook.definition.matcher, "agent": hook.definition.agent,
                "pack": hook.definition.pack,
                "sha256": digest(hook, dirs), "grants": hook.entry().grants(), "confined": hook.is_confined(), "approval": approval(hook),
                "fault": hook.fault.as_ref().map(ToString::to_string), "entry": hook.entry(),
            })
        };
        ui::json(&policy.hooks.iter().map(facts).collect::<Vec<_>>())?;
    } else {
        ui::table(&HEADINGS, policy.hooks.iter().map(|hook| row(hook, dirs)))?;
        for placed in &policy.exceptions {
            let state = if placed.is_approved { "" } else { ", once approved" };
            let (file, what) = (placed.file.display(), describe::exception(&placed.exception));
            ui::say(format_args!("Exception in {file}:{}{state}: {what}", placed.line));
        }
    }
    loaded.problems().for_each(ui::warning);
    policy.faults.iter().for_each(ui::error);
    Ok(ui::exit_code(policy.faults.is_empty()))
}

fn row(hook: &Hook, dirs: &Dirs) -> Vec<String> {
    let or = |text: String, empty: &str| if text.is_empty() { empty.into() } else { text };
    let grants = hook.entry().grants().each().map(|grant| grant.to_string()).collect::<Vec<_>>().join(", ");
    let notes = [
        (" (observing)", hook.entry().observe),
        (" (async)", hook.entry().is_async),
        (" (broken)", hook.fault.is_some()),
    ];
    let only_on = hook.definition.agent.as_ref().map(|agent| format!(" ({agent})"));
    vec![
        notes.iter().filter(|(_, applies)| *applies).fold(hook.name(), |name, (note, _)| name + note),
        json!(hook.origin.layer).as_str().unwrap_or_default().into(),
        hook.definition.event.clone() + &only_on.unwrap_or_default(),
        or(hook.definition.matcher.clone(), "*"),
        digest(hook, dirs).map_or("-".into(), |digest| digest.chars().take(12).collect()),
        if hook.is_confined() || !hook.starts_programs() { or(grants, "none") } else { "all your rights".into() },
        approval(hook).into(),
    ]
}

/// The digest of the bytes that would run.
fn digest(hook: &Hook, dirs: &Dirs) -> Option<String> {
    if !hook.is_wasm() {
        return None;
    }
    match Module::of(hook, dirs).ok()? {
        Module::Builtin(builtin) => Some(builtin.sha256.into()),
        Module::File { sha256: Some(pinned), .. } => Some(pinned),
        unpinned => Some(text::sha256(unpinned.read().ok()?.0)),
    }
}

fn approval(hook: &Hook) -> &'static str {
    match (&hook.standing, hook.change()) {
        (Standing::Trusted, _) => "not needed",
        (Standing::Unapproved, _) if hook.fault.is_none() => "waiting, applies meanwhile",
        (Standing::Unapproved | Standing::Waiting, _) => "waiting",
        (Standing::Refused, _) => "refused",
        (_, None) => "approved",
        (_, Some(_)) if hook.is_wasm() && !hook.entry().grants().unconfined => "changed, runs as approved",
        (_, Some(_)) => "changed, does not run",
    }
}
