//! GitHub Copilot CLI's settings.

use super::{AgentHook, File, Finding, Invocation, Scope, Site, Target, Wanted, Wording, command_entry, settings};
use anyhow::{Result, bail};
use hookbox::paths;
use hookbox::settings::Entry;
use serde_json::{Value, json};
use std::path::PathBuf;

pub struct Copilot;

impl Target for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    fn title(&self) -> &'static str {
        "Copilot CLI"
    }

    fn folder(&self, site: &Site) -> PathBuf {
        site.folder("COPILOT_HOME", ".copilot")
    }

    fn files(&self, site: &Site) -> Vec<File> {
        let (user, project) = (self.folder(site), site.root.join(".github"));
        let mut files = vec![File::user(user.join("hooks/hookbox.json")).for_hookbox()];
        files.extend(settings::json_files(&user.join("hooks")).map(File::user));
        files.push(File::user(user.join("settings.json")));
        files.extend(settings::json_files(&project.join("hooks")).map(File::shared));
        files.push(File::shared(project.join("copilot/settings.json")));
        files.push(File::local(project.join("copilot/settings.local.json")).for_hookbox());
        files
    }

    /// It has no switch to fail closed, but refuses a tool whenever a hook fails to start.
    fn item(&self, wanted: &Wanted, _scope: Scope) -> Value {
        let Invocation { program, args } = &wanted.invocation;
        json!({"type": "command", "exec": program, "args": args, "timeoutSec": wanted.seconds})
    }

    fn line(&self, _invocation: &Invocation, _scope: Scope) -> Option<String> {
        None
    }

    fn flaw(&self, file: &File) -> Option<String> {
        settings::byte_order_mark(file).or_else(|| settings::loose_syntax(file))
    }

    fn obstacles(&self, site: &Site) -> Vec<Finding> {
        let files = super::files(self, site);
        // In a file of hooks alone, the switch covers just that file.
        let counts = |file: &&File| file.takes_hookbox || file.path.ends_with("settings.json");
        let off = settings::switched(files.iter().filter(counts).map(|file| &*file.path), "/disableAllHooks", true);
        let mut findings = Vec::from_iter(off.map(|path| settings::switched_off(site, path, "disableAllHooks")));
        let trusted = settings::value(&self.folder(site).join("config.json"))["trustedFolders"].clone();
        let is_trusted = trusted
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .any(|folder| site.root.starts_with(folder));
        if !is_trusted && super::registered(self, site).iter().any(|entry| entry.file.scope == Scope::Project) {
            findings.push(Finding::warning(
                "a project's hooks run only in a folder that Copilot CLI trusts",
                "trust the folder when it asks, or for `copilot -p` set GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true",
            ));
        }
        findings
    }

    fn off_switch(&self, _site: &Site) -> Box<dyn Fn(&AgentHook) -> bool> {
        Box::new(|hook| hook.settings["disableAllHooks"] == true)
    }

    fn wording(&self) -> Wording {
        Wording {
            has_groups: false,
            timeout: Some(("timeoutSec", 1000)),
            program: Some("exec"),
            description: None,
            keys: &["cwd", "env"],
        }
    }

    fn import(&self, hook: &AgentHook) -> Result<Entry> {
        if hook.matcher() == Some("") || (hook.matcher() == Some("*") && hook.event.starts_with(char::is_lowercase)) {
            bail!("its matcher never matches");
        }
        if matches!(hook.event.as_str(), "userPromptTransformed" | "preMcpToolCall") {
            bail!("Hookbox cannot pass all of its meaning on");
        }
        if hook.handler.get("bash").is_some() && hook.handler.get("powershell").is_some() {
            bail!("it has a command for each of two shells");
        }
        let keys = ["bash", "powershell", "exec", "args", "timeoutSec", "cwd", "env", "comment"];
        let mut entry = command_entry(hook, &keys, 30.0, 1000.0)?;
        entry.parallel = false;
        entry.args = hook.handler.get("exec").map(|_| entry.args.take().unwrap_or_default());
        if hook.command().is_some_and(|command| command.contains("COPILOT_HOOK_DIR")) {
            entry
                .env
                .extend(hook.file.path.parent().map(|folder| ("COPILOT_HOOK_DIR".into(), paths::portable(folder))));
        }
        Ok(entry)
    }
}
