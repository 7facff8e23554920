//! Codex's settings. Hookbox reads Codex's record of the hooks that the user has approved, and
//! never writes it.

use super::CODEX;
use crate::profiles::prelude::*;
use hookbox_common::{paths, text};
use std::path::{Path, PathBuf};

pub(super) const FILES: Files = Files {
    folder: ".codex",
    moved_by: Some(moves("CODEX_HOME", "~/.codex")),
    hooks: &[user("hooks.json").for_hookbox(), shared(".codex/hooks.json").for_hookbox()],
    further_settings: &[".codex/config.toml", ".codex/hooks", "/etc/codex"],
    logins: &[".codex/auth.json"],
    transcripts: Some(super::history::TRANSCRIPTS),
    ..NO_FILES
};

pub(super) const SETUP: Setup = Setup {
    wording: Wording {
        default_seconds: &[("SessionEnd", 1.0), ("Interrupt", 1.0), ("*", 600.0)],
        description: Some("statusMessage"),
        windows_command: Some("commandWindows"),
        keys: &["onFailure", "async"],
        ..Wording::USUAL
    },
    fails_closed: FailsClosed::OnFailure,
    longest_timeouts: &[("SessionEnd", 3), ("Interrupt", 3)],
    late_text_events: &["SessionStart", "UserPromptSubmit", "SubagentStart"],
    rejects: &[Liberty::ByteOrderMark, Liberty::Comment, Liberty::TrailingComma],
    flaw,
    obstacles,
    off_switch,
    unmovable,
    further_sources,
    ..USUAL_SETUP
};

const HOOK_TYPES: &[&str] = &["command", "mcp_tool", "prompt", "agent"];

fn flaw(settings: &Value, hooks: &[AgentHook]) -> Option<String> {
    let stray = settings.as_object()?.keys().find(|key| !matches!(key.as_str(), "hooks" | "description"));
    stray.map(|key| format!("the key `{key}`")).or_else(|| unknown_type(hooks, HOOK_TYPES))
}

fn obstacles(machine: &Machine) -> Vec<Obstacle> {
    let configs = [config(machine, Scope::User), config(machine, Scope::Project)];
    let user = (machine.read)(&configs[0]);
    let mut found = Vec::from_iter(machine.off_by(&configs, "features.hooks", false));
    let requirements = machine.system.join("codex/requirements.toml");
    if (machine.read)(&requirements)["allow_managed_hooks_only"] == true {
        found.push(Obstacle::managed_only(&requirements, "allow_managed_hooks_only"));
    }
    let ours = machine.registrations(Agent(&CODEX));
    let is_trusted = |root: &Path| user["projects"][&*root.to_string_lossy()]["trust_level"] == "trusted";
    if !machine.root.ancestors().any(is_trusted) && ours.iter().any(|hook| hook.file.scope == Scope::Project) {
        found.push(Obstacle::certain(
            "Codex does not trust this project, so it skips its hooks",
            "start `codex` here and trust the folder",
        ));
    }
    let is_live = |hook: &&AgentHook| {
        let state = state(&user, hook);
        state["trusted_hash"] == digest(hook) && state["enabled"] != false
    };
    let waiting: Vec<_> = ours.iter().filter(|hook| !is_live(hook)).map(|hook| hook.event.as_str()).collect();
    if !waiting.is_empty() {
        found.push(Obstacle::certain(
            format!("Codex silently skips Hookbox until you approve it, on {}", waiting.join(", ")),
            "start `codex` and trust Hookbox's hooks in its review, or under /hooks",
        ));
    }
    found
}

fn off_switch(machine: &Machine) -> OffSwitch {
    let config = (machine.read)(&config(machine, Scope::User));
    Box::new(move |hook| state(&config, hook)["enabled"] == false)
}

fn further_sources(machine: &Machine) -> Vec<Source> {
    let managed = ["requirements.toml", "managed_config.toml", "config.toml", "hooks.json"];
    let mut sources = Vec::from(managed.map(|name| Source::file(machine, machine.system.join("codex").join(name))));
    let cache = machine.folder(Agent(&CODEX)).join("plugins/cache");
    let config = (machine.read)(&config(machine, Scope::User));
    for (id, _) in config["plugins"].as_object().into_iter().flatten().filter(|(_, keys)| keys["enabled"] != false) {
        let (name, marketplace) = id.split_once('@').unwrap_or((id, ""));
        for version in entries(&cache.join(marketplace).join(name)) {
            let manifest = version.join(".codex-plugin/plugin.json");
            let stated = (machine.read)(&manifest)["hooks"].clone();
            let of_plugin = plugin_hooks(machine, &version, &[(manifest, stated)]);
            sources.extend(of_plugin.into_iter().map(|source| source.of_plugin(id)));
        }
    }
    sources
}

fn unmovable(machine: &Machine, scope: Scope) -> Vec<(PathBuf, &'static str)> {
    let path = config(machine, scope);
    let has_hooks = (machine.read)(&path)["hooks"].as_object().is_some_and(|hooks| hooks.values().any(Value::is_array));
    if has_hooks {
        vec![(path, "Codex keeps its approvals in that file, so Hookbox never writes it")]
    } else {
        Vec::new()
    }
}

fn config(machine: &Machine, scope: Scope) -> PathBuf {
    let folder = if scope == Scope::User { machine.folder(Agent(&CODEX)) } else { machine.root.join(".codex") };
    folder.join("config.toml")
}

fn snake_case(event: &str) -> String {
    let with_break = |letter: char| letter.is_uppercase().then_some('_').into_iter().chain(letter.to_lowercase());
    event.chars().flat_map(with_break).skip(1).collect()
}

fn state<'a>(config: &'a Value, hook: &AgentHook) -> &'a Value {
    let (event, member) = (snake_case(&hook.event), hook.member.unwrap_or(0));
    let key = |path: &Path| format!("{}:{event}:{}:{member}", path.display(), hook.item);
    let states = &config["hooks"]["state"];
    let resolved = || &states[key(&paths::resolve(&hook.file.path))];
    states.get(key(&hook.file.path)).unwrap_or_else(resolved)
}

/// What Codex stores on approval: a digest of the hook with its defaults filled in, and this system's command alone.
fn digest(hook: &AgentHook) -> String {
    let mut handler = json!({"async": false, "timeout": 600});
    for (key, value) in hook.handler.as_object().into_iter().flatten() {
        if key != "commandWindows" {
            handler[key] = value.clone();
        }
    }
    if cfg!(windows) && hook.handler["commandWindows"].is_string() {
        handler["command"] = hook.handler["commandWindows"].clone();
    }
    let mut identity = json!({"event_name": snake_case(&hook.event), "hooks": [handler]});
    if let Some(matcher) = hook.matcher() {
        identity["matcher"] = matcher.into();
    }
    identity.sort_all_objects();
    format!("sha256:{}", text::sha256(identity.to_string()))
}
