//! Claude Code's settings.

use super::{
    AgentHook, File, Finding, Invocation, Scope, Site, Target, Wanted, Wording, command_entry, group, grouped, settings,
};
use anyhow::{Result, bail};
use hookbox::EventKind;
use hookbox::settings::Entry;
use serde_json::{Value, json};
use std::path::PathBuf;

pub struct Claude;

const HOOK_TYPES: &[&str] = &["command", "http", "mcp_tool", "prompt", "agent"];

/// Their answers, or the files that their matchers watch, do not survive the way through Hookbox.
const UNRELAYED_EVENTS: &[&str] =
    &["PermissionRequest", "FileChanged", "MessageDisplay", "Elicitation", "ElicitationResult", "PreModelSwitch"];
/// The events without a portable meaning on which Hookbox knows what a matcher is tried on.
const MATCHED_EVENTS: &[&str] =
    &["PermissionDenied", "SubagentStart", "SubagentStop", "Setup", "PostCompact", "ConfigChange"];

impl Target for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn folder(&self, site: &Site) -> PathBuf {
        site.folder("CLAUDE_CONFIG_DIR", ".claude")
    }

    fn files(&self, site: &Site) -> Vec<File> {
        vec![
            File::user(self.folder(site).join("settings.json")).for_hookbox(),
            File::shared(site.root.join(".claude/settings.json")),
            File::local(site.root.join(".claude/settings.local.json")).for_hookbox(),
        ]
    }

    fn item(&self, wanted: &Wanted, scope: Scope) -> Value {
        let Invocation { program, args } = &wanted.invocation;
        let handler = match self.line(&wanted.invocation, scope) {
            Some(line) => json!({"type": "command", "command": line, "timeout": wanted.seconds}),
            None => json!({"type": "command", "command": program, "args": args, "timeout": wanted.seconds}),
        };
        group(handler, wanted)
    }

    /// Copilot CLI runs a project's hooks too, always as shell text. It would split a program's
    /// path at a space, fail, and refuse every tool.
    fn line(&self, invocation: &Invocation, scope: Scope) -> Option<String> {
        (scope == Scope::Project).then(|| invocation.posix_line())
    }

    fn longest_timeout(&self, event: &str) -> Option<u64> {
        (event == "SessionEnd").then_some(60)
    }

    fn never_registered(&self) -> &'static [&'static str] {
        &["WorktreeCreate", "WorktreeRemove"]
    }

    fn merges_duplicates(&self) -> bool {
        true
    }

    fn flaw(&self, file: &File) -> Option<String> {
        let hooks = settings::listed(file);
        let before_tools = hooks.iter().filter(|hook| hook.event == "PreToolUse");
        settings::loose_syntax(file).or_else(|| settings::unknown_type(before_tools, HOOK_TYPES))
    }

    fn obstacles(&self, site: &Site) -> Vec<Finding> {
        let files = super::files(self, site);
        let folder = managed_folder(site);
        let mut managed = vec![folder.join("managed-settings.json")];
        managed.extend(settings::json_files(&folder.join("managed-settings.d")));
        let paths = files.iter().map(|file| &file.path).chain(&managed).map(PathBuf::as_path);
        let off = settings::switched(paths, "/disableAllHooks", true);
        let mut findings = Vec::from_iter(off.map(|path| settings::switched_off(site, path, "disableAllHooks")));
        if let Some(path) = settings::switched(managed.iter().map(PathBuf::as_path), "/allowManagedHooksOnly", true) {
            findings.push(settings::managed_only(path, "allowManagedHooksOnly"));
        }
        findings
    }

    fn caveats(&self) -> &'static [&'static str] {
        &["A file named as @path in a prompt reaches the model with no tool event."]
    }

    fn off_switch(&self, _site: &Site) -> Box<dyn Fn(&AgentHook) -> bool> {
        Box::new(|hook| hook.settings["disableAllHooks"] == true)
    }

    fn wording(&self) -> Wording {
        Wording { program: Some("command"), description: Some("statusMessage"), keys: &["onFailure"], ..Wording::PLAIN }
    }

    fn import(&self, hook: &AgentHook) -> Result<Entry> {
        let event = hook.event.as_str();
        let is_own = self.agent().event(event).is_some_and(|spec| spec.kind == EventKind::Other);
        if UNRELAYED_EVENTS.contains(&event) {
            bail!("Hookbox cannot pass all of its meaning on");
        }
        if is_own && hook.has_matcher() && !MATCHED_EVENTS.contains(&event) {
            bail!("Hookbox does not know what its matcher is tried on");
        }
        let seconds = match event {
            "UserPromptSubmit" => 30.0,
            "SessionEnd" => 1.5,
            _ => 600.0,
        };
        // Its hooks follow the agent's `cd`, as Hookbox's do.
        Ok(Entry { cwd: None, ..command_entry(grouped(hook)?, &["args", "onFailure"], seconds, 1000.0)? })
    }
}

fn managed_folder(site: &Site) -> PathBuf {
    match std::env::consts::OS {
        "macos" => "/Library/Application Support/ClaudeCode".into(),
        "windows" => r"C:\Program Files\ClaudeCode".into(),
        _ => site.system("claude-code"),
    }
}
