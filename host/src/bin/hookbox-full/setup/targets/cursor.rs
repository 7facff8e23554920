//! Cursor's settings.

use super::{AgentHook, Document, Edits, File, Finding, Scope, Site, Target, Wanted, Wording, command_entry, settings};
use anyhow::{Result, bail};
use hookbox::matcher;
use hookbox::settings::Entry;
use serde_json::{Value, json};
use std::path::PathBuf;

pub struct Cursor;

impl Target for Cursor {
    fn name(&self) -> &'static str {
        "cursor"
    }

    fn title(&self) -> &'static str {
        "Cursor"
    }

    fn folder(&self, site: &Site) -> PathBuf {
        site.home.join(".cursor")
    }

    fn files(&self, site: &Site) -> Vec<File> {
        vec![
            File::user(self.folder(site).join("hooks.json")).for_hookbox(),
            File::shared(site.root.join(".cursor/hooks.json")).for_hookbox(),
        ]
    }

    fn item(&self, wanted: &Wanted, _scope: Scope) -> Value {
        let mut item = json!({"command": wanted.invocation.line(), "timeout": wanted.seconds});
        if wanted.fails_closed {
            item["failClosed"] = true.into();
        }
        item
    }

    fn redundant_events(&self) -> &'static [&'static str] {
        &["afterShellExecution", "afterMCPExecution", "afterFileEdit"]
    }

    /// A new file needs a `version`. It is put last, by which `uninstall` knows it for Hookbox's.
    fn register(&self, edits: &mut Edits, file: &File, wanted: &[Wanted]) -> Result<()> {
        let document = edits.document(&file.path)?;
        let keys: Vec<String> =
            document.value()?.as_object().into_iter().flat_map(|root| root.keys().cloned()).collect();
        let items = wanted.iter().map(|wanted| (wanted.event, self.item(wanted, file.scope)));
        settings::register(document, file, items.collect())?;
        if keys.is_empty() && !wanted.is_empty() {
            document.set(&["version"], &json!(1))?;
        } else if keys == ["hooks", "version"] && document.value()? == json!({"version": 1}) {
            document.remove(&["version"])?;
        }
        Ok(())
    }

    fn flaw(&self, file: &File) -> Option<String> {
        let hooks = settings::listed(file);
        let unknown = hooks.iter().find(|hook| self.agent().event(&hook.event).is_none());
        let invalid = hooks.iter().filter_map(AgentHook::matcher).find(|pattern| matcher::check(pattern).is_err());
        let slashes = hooks.iter().filter_map(AgentHook::command).find(|command| command.contains("//"));
        settings::unknown_type(&hooks, &["command", "prompt"])
            .or(unknown.map(|hook| format!("the unknown event `{}`", hook.event)))
            .or(invalid.map(|pattern| format!("the invalid matcher `{pattern}`")))
            .or(slashes.map(|_| "a `//` in a command, which it takes for a comment".into()))
    }

    fn obstacles(&self, site: &Site) -> Vec<Finding> {
        let lacks_version = |file: &&File| {
            !settings::value(&file.path)["version"].is_u64()
                && settings::listed(file).iter().any(AgentHook::is_registration)
        };
        let finding = |file: &File| {
            Finding::fault(format!("Cursor ignores {} without a version", site.show(&file.path)), r#"add "version": 1"#)
        };
        super::files(self, site).iter().filter(lacks_version).map(finding).collect()
    }

    fn caveats(&self) -> &'static [&'static str] {
        &["It can redact only the output of MCP tools."]
    }

    fn wording(&self) -> Wording {
        Wording { has_groups: false, keys: &["failClosed"], ..Wording::PLAIN }
    }

    fn add_hook(&self, document: &mut Document, event: &str, item: &Value) -> Result<()> {
        if document.value()?["version"].is_null() {
            document.set(&["version"], &json!(1))?;
        }
        document.push(&["hooks", event], item)
    }

    fn import(&self, hook: &AgentHook) -> Result<Entry> {
        if hook.member.is_some() {
            bail!("Cursor has no groups, so it does not run it");
        }
        let entry = command_entry(hook, &["failClosed"], 60.0, 1000.0)?;
        let folder = if hook.file.scope == Scope::User { "~/.cursor" } else { "." };
        Ok(Entry { cwd: Some(folder.into()), ..entry })
    }
}
