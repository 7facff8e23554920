//! Gemini CLI's settings.

use super::{AgentHook, File, Finding, Scope, Site, Target, Wanted, Wording, command_entry, grouped, settings};
use crate::setup::registration::OR_REFUSE;
use anyhow::Result;
use hookbox::paths;
use hookbox::settings::Entry;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

pub struct Gemini;

const HOOK_NAME: &str = "hookbox";
/// The agent pastes their values into a command, so its hooks leave them unquoted.
const PASTED_VARIABLES: [&str; 2] = ["$GEMINI_PROJECT_DIR", "$CLAUDE_PROJECT_DIR"];
pub const WORDING: Wording = Wording {
    timeout: Some(("timeout", 1)),
    description: Some("description"),
    keys: &["name", "env", "sequential"],
    ..Wording::PLAIN
};

impl Target for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    fn folder(&self, site: &Site) -> PathBuf {
        site.folder("GEMINI_CLI_HOME", "").join(".gemini")
    }

    fn files(&self, site: &Site) -> Vec<File> {
        vec![
            File::user(self.folder(site).join("settings.json")).for_hookbox(),
            File::shared(site.root.join(".gemini/settings.json")).for_hookbox(),
        ]
    }

    fn item(&self, wanted: &Wanted, _scope: Scope) -> Value {
        // It has no switch to fail closed, and runs the tool if its hook is killed.
        let or_refuse = if wanted.fails_closed && !cfg!(windows) { OR_REFUSE } else { "" };
        let (command, timeout) = (wanted.invocation.line() + or_refuse, wanted.seconds * 1000);
        json!({"hooks": [{"type": "command", "name": HOOK_NAME, "command": command, "timeout": timeout}]})
    }

    fn merges_duplicates(&self) -> bool {
        true
    }

    fn flaw(&self, file: &File) -> Option<String> {
        settings::byte_order_mark(file).or_else(|| settings::trailing_comma(file))
    }

    fn obstacles(&self, site: &Site) -> Vec<Finding> {
        let paths = self.all_settings(site);
        let all = || paths.iter().map(PathBuf::as_path);
        let off = settings::switched(all(), "/hooksConfig/enabled", false).map(|path| (path, "hooksConfig.enabled"));
        let listed =
            all().find(|path| disabled_in(path).contains(&HOOK_NAME.into())).map(|path| (path, "hooksConfig.disabled"));
        let mut findings: Vec<_> =
            off.into_iter().chain(listed).map(|(path, key)| settings::switched_off(site, path, key)).collect();
        let trusts_all = std::env::var_os("GEMINI_CLI_TRUST_WORKSPACE").is_some_and(|value| value == "true")
            || settings::switched(all().take(1), "/security/folderTrust/enabled", false).is_some();
        let fix = "trust the folder when Gemini CLI asks, or with its /permissions command";
        match self.trust_in_project(site) {
            _ if trusts_all => {}
            Some(true) => {}
            Some(false) => findings.push(Finding::fault("this folder is untrusted, so no hook runs here", fix)),
            None => findings.push(Finding::warning("no hook runs in a folder until Gemini CLI trusts it", fix)),
        }
        findings
    }

    fn caveats(&self) -> &'static [&'static str] {
        const CAVEATS: [&str; 2] = [
            "A file named as @path in a prompt reaches the model with no tool event.",
            "It runs the tool if Hookbox is killed before it answers.",
        ];
        if cfg!(windows) { &CAVEATS } else { &CAVEATS[..1] }
    }

    fn off_switch(&self, site: &Site) -> Box<dyn Fn(&AgentHook) -> bool> {
        let names: Vec<Value> = self.all_settings(site).iter().flat_map(|path| disabled_in(path)).collect();
        Box::new(move |hook| names.contains(&hook.handler["name"].as_str().or(hook.command()).into()))
    }

    fn wording(&self) -> Wording {
        WORDING
    }

    fn adjust_exported(&self, item: Value) -> Value {
        with_pasted_variables(item)
    }

    fn import(&self, hook: &AgentHook) -> Result<Entry> {
        entry(hook, &["env"])
    }
}

impl Gemini {
    fn all_settings(&self, site: &Site) -> Vec<PathBuf> {
        let system = match std::env::consts::OS {
            "macos" => "/Library/Application Support/GeminiCli".into(),
            _ => site.system("gemini-cli"),
        };
        self.files(site).into_iter().map(|file| file.path).chain([system.join("settings.json")]).collect()
    }

    /// The rule for the nearest folder counts.
    fn trust_in_project(&self, site: &Site) -> Option<bool> {
        let rules = settings::value(&self.folder(site).join("trustedFolders.json"));
        let covering = rules.as_object()?.iter().filter(|(folder, level)| {
            let folder = paths::resolve(Path::new(folder));
            site.root.starts_with(folder.parent().filter(|_| *level == "TRUST_PARENT").unwrap_or(&folder))
        });
        covering.max_by_key(|(folder, _)| folder.len()).map(|(_, level)| level != "DO_NOT_TRUST")
    }
}

/// The names of the hooks that a file switches off.
fn disabled_in(path: &Path) -> Vec<Value> {
    settings::value(path)["hooksConfig"]["disabled"].as_array().cloned().unwrap_or_default()
}

/// A hook of Gemini CLI's, or of DeepV's, which descends from it.
pub fn entry(hook: &AgentHook, keys: &[&str]) -> Result<Entry> {
    let entry = command_entry(grouped(hook)?, keys, 60_000.0, 1.0)?;
    let mut groups = hook.settings["hooks"][&hook.event].as_array().into_iter().flatten();
    let is_sequential = groups.any(|group| group["sequential"] == true);
    Ok(Entry { parallel: !is_sequential, command: entry.command.as_deref().map(with_quoted_variables), ..entry })
}

/// The agent quotes the values that it pastes, so the quotes that an import added must go again.
pub fn with_pasted_variables(mut item: Value) -> Value {
    let command = &mut item["hooks"][0]["command"];
    for variable in PASTED_VARIABLES {
        *command = command.as_str().unwrap_or_default().replace(&format!("\"{variable}\""), variable).into();
    }
    item
}

/// Hookbox pastes nothing into a command, so the shell must expand these, and as one word.
fn with_quoted_variables(command: &str) -> String {
    let (mut quoted, mut rest, mut open_quote) = (String::new(), command, None);
    while let Some(character) = rest.chars().next() {
        let mut length = character.len_utf8();
        let variable = PASTED_VARIABLES.into_iter().find(|variable| rest.starts_with(variable));
        match (variable, character, open_quote) {
            (Some(variable), _, None | Some('\'')) => {
                let outer = if open_quote.is_some() { "'" } else { "" };
                quoted += &format!("{outer}\"{variable}\"{outer}");
                rest = &rest[variable.len()..];
                continue;
            }
            (_, '\\', None | Some('"')) => length += rest[1..].chars().next().map_or(0, char::len_utf8),
            (_, '"' | '\'', None) => open_quote = Some(character),
            _ if open_quote == Some(character) => open_quote = None,
            _ => {}
        }
        quoted += &rest[..length];
        rest = &rest[length..];
    }
    quoted
}
