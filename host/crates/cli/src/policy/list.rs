//! `hookbox list`.

use crate::describe;
use crate::loaded::Settings;
use crate::ui::{self, BOLD, DIM, PLAIN};
use anyhow::Result;
use hookbox_common::text;
use hookbox_engine::Policy;
use hookbox_engine::settings::module::Module;
use hookbox_engine::settings::{Definition, Hook, Layer, Standing};
use hookbox_engine::store::Dirs;
use serde_json::json;
use std::process::ExitCode;

/// Show the hooks and rules in force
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
        ui::batch(|| show(policy, dirs));
    }
    loaded.problems().for_each(ui::warning);
    policy.faults.iter().for_each(ui::error);
    Ok(ui::exit_code(policy.faults.is_empty()))
}

fn show(policy: &Policy, dirs: &Dirs) {
    let is_same_file = |one: &Hook, other: &Hook| {
        one.origin.layer == other.origin.layer
            && (one.origin.layer == Layer::BuiltIn || one.origin.file == other.origin.file)
    };
    for hooks in policy.hooks.chunk_by(is_same_file) {
        let origin = &hooks[0].origin;
        match origin.layer {
            Layer::BuiltIn => ui::wrapped(BOLD, 0, "built-in"),
            layer => ui::wrapped(
                BOLD,
                0,
                &format!("{}: {}", json!(layer).as_str().unwrap_or_default(), origin.file.display()),
            ),
        }
        // A built-in guard or a task is one thing to its user, on however many events.
        let is_same_hook = |one: &Hook, other: &Hook| {
            one.name() == other.name() && one.entry().config == other.entry().config && approval(one) == approval(other)
        };
        hooks.chunk_by(is_same_hook).for_each(|listings| show_hook(listings, dirs));
    }
    if !policy.exceptions.is_empty() {
        ui::wrapped(BOLD, 0, "exceptions");
    }
    for placed in &policy.exceptions {
        let state = if placed.is_approved { "" } else { ", waiting for approval" };
        let what = describe::exception(&placed.exception);
        ui::wrapped(PLAIN, 2, &format!("{what} ({}:{}{state})", placed.file.display(), placed.line));
    }
    if policy.hooks.is_empty() {
        ui::say("No hook is in force.");
    }
}

fn show_hook(listings: &[Hook], dirs: &Dirs) {
    let hook = &listings[0];
    let mut notes = Vec::from_iter(hook.definition.pack.as_ref().map(|pack| format!("from the pack {pack}")));
    let states = [
        (approval(hook), !matches!(hook.standing, Standing::Trusted)),
        ("observing", hook.entry().observe),
        ("async", hook.entry().is_async),
        ("broken", hook.fault.is_some()),
    ];
    notes.extend(states.into_iter().filter(|(_, applies)| *applies).map(|(state, _)| state.into()));
    notes.extend(digest(hook, dirs).map(|digest| format!("sha256 {digest:.12}")));
    let notes = if notes.is_empty() { String::new() } else { format!(" ({})", notes.join(", ")) };
    ui::wrapped(PLAIN, 2, &format!("{}{notes}", hook.name()));
    for listing in listings {
        ui::wrapped(DIM, 4, &when_and_grants(listing));
    }
    for line in hook.entry().config.iter().flat_map(describe::config) {
        ui::wrapped(PLAIN, 4, &line);
    }
}

fn when_and_grants(hook: &Hook) -> String {
    let Definition { event, matcher, agent, entry, .. } = &hook.definition;
    let mut line = format!("On {event}");
    if !matcher.is_empty() {
        line += &format!(" of {matcher}");
    }
    line.extend(agent.iter().map(|agent| format!(" in {agent}")));
    let grants: Vec<_> = entry.grants().each().map(|grant| grant.to_string()).collect();
    if hook.starts_programs() && !hook.is_confined() {
        line += ", with all your rights";
    } else if !grants.is_empty() {
        line += &format!(", granted {}", grants.join(", "));
    }
    line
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
