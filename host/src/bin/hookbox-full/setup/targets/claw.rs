//! claw-code's settings.

use super::{AgentHook, File, Invocation, Scope, Site, Target, Wanted, Wording, command_entry};
use anyhow::Result;
use hookbox::settings::{Entry, OnFailure};
use serde_json::Value;
use std::path::PathBuf;

pub struct Claw;

/// claw has no timeout, and Hookbox needs one.
const IMPORTED_SECONDS: f64 = 600.0;

impl Target for Claw {
    fn name(&self) -> &'static str {
        "claw"
    }

    fn title(&self) -> &'static str {
        "claw"
    }

    fn folder(&self, site: &Site) -> PathBuf {
        site.folder("CLAW_CONFIG_HOME", ".claw")
    }

    fn files(&self, site: &Site) -> Vec<File> {
        vec![
            File::user(self.folder(site).with_file_name(".claw.json")),
            File::user(self.folder(site).join("settings.json")).for_hookbox(),
            File::shared(site.root.join(".claw.json")),
            File::shared(site.root.join(".claw/settings.json")),
            File::local(site.root.join(".claw/settings.local.json")).for_hookbox(),
        ]
    }

    fn item(&self, wanted: &Wanted, scope: Scope) -> Value {
        self.line(&wanted.invocation, scope).into()
    }

    fn line(&self, invocation: &Invocation, _scope: Scope) -> Option<String> {
        Some(invocation.line_for_cmd())
    }

    fn replaces_lists(&self) -> bool {
        true
    }

    fn has_regex_matchers(&self) -> bool {
        false
    }

    fn wording(&self) -> Wording {
        Wording { timeout: None, ..Wording::PLAIN }
    }

    /// Every version reads a bare command, and only later ones read a group.
    fn adjust_exported(&self, item: Value) -> Value {
        if item["matcher"].is_null() { item["hooks"][0]["command"].clone() } else { item }
    }

    fn import(&self, hook: &AgentHook) -> Result<Entry> {
        let entry = command_entry(hook, &[], IMPORTED_SECONDS, 1000.0)?;
        // After a tool claw only marks the result, where Hookbox's `block` would withhold it.
        let on_failure = (hook.event == "PreToolUse").then_some(OnFailure::Block);
        Ok(Entry { parallel: false, on_failure, ..entry })
    }
}
