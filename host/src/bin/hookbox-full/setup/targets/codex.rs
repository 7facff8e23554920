//! Codex's settings. Hookbox reads Codex's record of the hooks that the user has approved, and
//! never writes it.

use super::{AgentHook, File, Finding, Scope, Site, Target, Wanted, Wording, command_entry, group, grouped, settings};
use anyhow::Result;
use hookbox::settings::Entry;
use hookbox::text;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

pub struct Codex;

const HOOK_TYPES: &[&str] = &["command", "mcp_tool", "prompt", "agent"];

impl Target for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn folder(&self, site: &Site) -> PathBuf {
        site.folder("CODEX_HOME", ".codex")
    }

    fn files(&self, site: &Site) -> Vec<File> {
        vec![
            File::user(self.folder(site).join("hooks.json")).for_hookbox(),
            File::shared(site.root.join(".codex/hooks.json")).for_hookbox(),
        ]
    }

    fn item(&self, wanted: &Wanted, _scope: Scope) -> Value {
        group(json!({"type": "command", "command": wanted.invocation.line(), "timeout": wanted.seconds}), wanted)
    }

    fn longest_timeout(&self, event: &str) -> Option<u64> {
        matches!(event, "SessionEnd" | "Interrupt").then_some(3)
    }

    fn flaw(&self, file: &File) -> Option<String> {
        let root = settings::value(&file.path);
        let stray = root.as_object()?.keys().find(|key| !matches!(key.as_str(), "hooks" | "description"));
        (settings::byte_order_mark(file))
            .or_else(|| settings::loose_syntax(file))
            .or_else(|| stray.map(|key| format!("the key `{key}`")))
            .or_else(|| settings::unknown_type(&settings::listed(file), HOOK_TYPES))
    }

    fn obstacles(&self, site: &Site) -> Vec<Finding> {
        let files = super::files(self, site);
        let mut findings = Vec::new();
        let (user_path, project_path) = (self.config(site, Scope::User), self.config(site, Scope::Project));
        let user = toml(&user_path);
        let is_trusted =
            site.root.ancestors().any(|root| user["projects"][&*root.to_string_lossy()]["trust_level"] == "trusted");
        let switch = [project_path, user_path]
            .into_iter()
            .find_map(|path| Some((toml(&path)["features"]["hooks"].as_bool()?, path)));
        if let Some((false, path)) = switch {
            findings.push(settings::switched_off(site, &path, "features.hooks"));
        }
        let requirements = site.system("codex").join("requirements.toml");
        if toml(&requirements)["allow_managed_hooks_only"] == true {
            findings.push(settings::managed_only(&requirements, "allow_managed_hooks_only"));
        }
        let ours: Vec<_> = files.iter().flat_map(settings::listed).filter(AgentHook::is_registration).collect();
        if !is_trusted && ours.iter().any(|hook| hook.file.scope == Scope::Project) {
            findings.push(Finding::fault(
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
            findings.push(Finding::fault(
                format!("Codex silently skips Hookbox until you approve it, on {}", waiting.join(", ")),
                "start `codex` and trust Hookbox's hooks in its review, or under /hooks",
            ));
        }
        findings
    }

    fn caveats(&self) -> &'static [&'static str] {
        &["It fires no event for the early output of a command that is still running, nor for input sent to it."]
    }

    fn off_switch(&self, site: &Site) -> Box<dyn Fn(&AgentHook) -> bool> {
        let config = toml(&self.config(site, Scope::User));
        Box::new(move |hook| state(&config, hook)["enabled"] == false)
    }

    fn wording(&self) -> Wording {
        Wording { description: Some("statusMessage"), keys: &["onFailure"], ..Wording::PLAIN }
    }

    fn import(&self, hook: &AgentHook) -> Result<Entry> {
        let seconds = if self.longest_timeout(&hook.event).is_some() { 1.0 } else { 600.0 };
        command_entry(grouped(hook)?, &["onFailure"], seconds, 1000.0)
    }

    fn unreachable_hooks(&self, site: &Site, scope: Scope) -> Option<PathBuf> {
        let path = self.config(site, scope);
        toml(&path)["hooks"].as_object()?.values().any(Value::is_array).then_some(path)
    }
}

impl Codex {
    fn config(&self, site: &Site, scope: Scope) -> PathBuf {
        let folder = if scope == Scope::User { self.folder(site) } else { site.root.join(".codex") };
        folder.join("config.toml")
    }
}

fn toml(path: &Path) -> Value {
    let bytes = hookbox::store::files::read(path, 16 << 20).unwrap_or_default();
    toml::from_str(&text::decode(&bytes)).unwrap_or_default()
}

fn snake_case(event: &str) -> String {
    let with_break = |letter: char| letter.is_uppercase().then_some('_').into_iter().chain(letter.to_lowercase());
    event.chars().flat_map(with_break).skip(1).collect()
}

fn state<'a>(config: &'a Value, hook: &AgentHook) -> &'a Value {
    let (event, member) = (snake_case(&hook.event), hook.member.unwrap_or(0));
    let key = |path: &Path| format!("{}:{event}:{}:{member}", path.display(), hook.item);
    let states = &config["hooks"]["state"];
    let resolved = || &states[key(&hookbox::paths::resolve(&hook.file.path))];
    states.get(key(&hook.file.path)).unwrap_or_else(resolved)
}

/// What Codex stores on approval: a digest of the hook with its defaults filled in.
fn digest(hook: &AgentHook) -> String {
    let mut handler = json!({"async": false, "timeout": 600});
    for (key, value) in hook.handler.as_object().into_iter().flatten() {
        handler[key] = value.clone();
    }
    let mut identity = json!({"event_name": snake_case(&hook.event), "hooks": [handler]});
    if let Some(matcher) = hook.matcher() {
        identity["matcher"] = matcher.into();
    }
    identity.sort_all_objects();
    format!("sha256:{}", text::sha256(identity.to_string()))
}
