//! What may keep a policy that loads and compiles from being in force. `check` and `doctor` both report it.

mod commands;
mod concern;
mod conditions;
mod exceptions;
mod matchers;

pub(crate) use concern::{Concern, Severity};
pub(crate) use conditions::has_tool;

use crate::loaded::Loaded;
use hookbox_agents::Agent;
use hookbox_common::{project, text};
use hookbox_engine::settings::Hook;
use hookbox_engine::settings::module::Module;
use hookbox_engine::store::files;
use std::fs;

/// Anything shorter was probably meant as seconds.
const PLAUSIBLE_TIMEOUT_MS: u128 = 100;

/// `called_tools` are the tools that agents have been seen to call.
pub(crate) fn all(loaded: &Loaded, called_tools: &[&str]) -> Vec<Concern> {
    let mut concerns = bad_keys(loaded);
    concerns.extend(misnamed_files(loaded));
    concerns.extend(exceptions::concerns(&loaded.policy));
    for hook in loaded.policy.hooks.iter().filter(|hook| hook.fault.is_none()) {
        let mut of_hook = Vec::from_iter(short_timeout(hook));
        of_hook.extend(event_of_another_agent(hook));
        of_hook.extend(changed_hook(hook));
        of_hook.extend(changed_plugin_file(loaded, hook));
        of_hook.extend(matchers::concerns(hook, called_tools));
        of_hook.extend(conditions::concern(hook, called_tools));
        of_hook.extend(commands::concerns(hook, &loaded.project));
        for mut concern in of_hook {
            concern.text = format!("{}: `{}`: {}", hook.place(), hook.name(), concern.text);
            concerns.push(concern);
        }
    }
    concerns.dedup();
    concerns
}

/// One of these would otherwise show only when a plugin is first verified.
fn bad_keys(loaded: &Loaded) -> Vec<Concern> {
    let mut concerns = Vec::new();
    for (file, root) in &loaded.policy.roots {
        for key in root.trusted_keys.iter().flatten() {
            if minisign_verify::PublicKey::from_base64(key.trim()).is_err() {
                let text = format!("{}: `{key}` in `trustedKeys` is not a minisign public key", file.display());
                concerns.push(Concern::new(Severity::Error, text, "give the second line of the .pub file"));
            }
        }
    }
    concerns
}

/// Files that were meant as settings, such as `Settings.jsonc` or Notepad's `settings.json.txt`.
fn misnamed_files(loaded: &Loaded) -> Vec<Concern> {
    let of_projects = loaded.project.layers.iter().map(|root| root.join(project::SETTINGS));
    let places = [loaded.dirs().system_settings.clone(), loaded.dirs().user_settings()].into_iter().chain(of_projects);
    let stand_in = |place: std::path::PathBuf| {
        let mut files = fs::read_dir(place.parent()?).ok()?.flatten();
        let file = files.find(|file| file.file_name().to_string_lossy().to_lowercase().starts_with("settings.json"))?;
        let text = format!("{} is ignored", file.path().display());
        Some(Concern::new(Severity::FaultHere, text, "rename it to settings.json"))
    };
    places.filter(|place| !place.exists()).filter_map(stand_in).collect()
}

fn short_timeout(hook: &Hook) -> Option<Concern> {
    let timeout = hook.timeout().as_millis();
    let text = format!("`timeout` is in milliseconds, and {timeout} is very short");
    (timeout < PLAUSIBLE_TIMEOUT_MS)
        .then(|| Concern::new(Severity::Warning, text, format!("did you mean {timeout}000?")))
}

/// A group for one agent knows events only by that agent's names.
fn event_of_another_agent(hook: &Hook) -> Option<Concern> {
    let (agent, event) = (hook.definition.agent.as_ref()?.parse::<Agent>().ok()?, &hook.definition.event);
    if agent.event(event).is_some() {
        return None;
    }
    let kind = hookbox_agents::EventKind::parse(event);
    let fix = match agent.events().iter().find(|spec| Some(spec.kind) == kind) {
        Some(spec) => format!("list it under `{}`, or remove the group's `agent`", spec.name),
        None => "remove the group's `agent`, or choose another event".into(),
    };
    Some(Concern::new(Severity::Error, format!("it never runs, since {agent} has no event `{event}`"), fix))
}

/// A plugin that nothing is waiting to replace runs on as it was approved.
fn changed_hook(hook: &Hook) -> Option<Concern> {
    let text = format!("{} has changed since you approved it", hook.change()?);
    let severity = if hook.is_only_outdated() { Severity::Warning } else { Severity::FaultHere };
    Some(Concern::new(severity, text, "see `hookbox trust`"))
}

/// The pinned copy runs in its place, which an author who has just built a new version does not expect.
fn changed_plugin_file(loaded: &Loaded, hook: &Hook) -> Option<Concern> {
    let Ok(Module::File { path, sha256: Some(pinned), copy: Some(copy), limit, .. }) = Module::of(hook, loaded.dirs())
    else {
        return None;
    };
    let has_changed = copy.exists() && text::sha256(files::read(&path, limit).ok()?) != pinned;
    let text = format!("{} has changed, and the pinned version still runs", path.display());
    has_changed.then(|| Concern::new(Severity::Warning, text, "`hookbox update` reviews the new one"))
}
