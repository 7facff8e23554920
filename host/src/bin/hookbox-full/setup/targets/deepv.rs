//! DeepV Code's settings.

use super::{AgentHook, File, Invocation, Scope, Site, Target, Wanted, Wording, gemini};
use anyhow::Result;
use hookbox::settings::Entry;
use serde_json::{Value, json};
use std::path::PathBuf;

pub struct DeepV;

impl Target for DeepV {
    fn name(&self) -> &'static str {
        "deepv"
    }

    fn title(&self) -> &'static str {
        "DeepV Code"
    }

    fn program(&self) -> &'static str {
        "dvcode"
    }

    fn folder(&self, site: &Site) -> PathBuf {
        site.home.join(".deepv")
    }

    fn files(&self, site: &Site) -> Vec<File> {
        vec![
            File::user(self.folder(site).join("settings.json")).for_hookbox(),
            File::shared(site.root.join(".deepv/settings.json")),
            File::shared(site.root.join(".deepvcode/settings.json")).for_hookbox(),
        ]
    }

    fn item(&self, wanted: &Wanted, scope: Scope) -> Value {
        let command = self.line(&wanted.invocation, scope);
        json!({"hooks": [{"type": "command", "command": command, "timeout": wanted.seconds * 1000}]})
    }

    fn line(&self, invocation: &Invocation, _scope: Scope) -> Option<String> {
        Some(invocation.line_for_cmd())
    }

    fn merges_duplicates(&self) -> bool {
        true
    }

    fn replaces_lists(&self) -> bool {
        true
    }

    fn caveats(&self) -> &'static [&'static str] {
        &["With -p it fires only SessionStart, and its editor extension fires nothing."]
    }

    fn wording(&self) -> Wording {
        Wording { keys: &["name", "sequential"], ..gemini::WORDING }
    }

    fn adjust_exported(&self, item: Value) -> Value {
        gemini::with_pasted_variables(item)
    }

    fn import(&self, hook: &AgentHook) -> Result<Entry> {
        let mut hook = hook.clone();
        if hook.handler["type"] == "plugin" {
            hook.handler["type"] = "command".into();
        }
        // It reads neither switch, so such a hook runs.
        gemini::entry(&hook, &["enabled", "disabled"])
    }
}
