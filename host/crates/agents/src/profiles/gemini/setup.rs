//! Gemini CLI's settings.

use super::GEMINI;
use crate::profiles::prelude::*;
use hookbox_common::paths;
use std::path::{Path, PathBuf};

pub(super) const FILES: Files = Files {
    folder: ".gemini",
    moved_by: Some(Move { variable: "GEMINI_CLI_HOME", usual: "~", part: ".gemini" }),
    hooks: &[user("settings.json").for_hookbox(), shared(".gemini/settings.json").for_hookbox()],
    further_settings: &[
        ".gemini/hooks",
        ".gemini/trustedFolders.json",
        "/etc/gemini-cli/settings.json",
        "/etc/gemini-cli/system-defaults.json",
        "gemini-cli/settings.json",
        "gemini-cli/system-defaults.json",
        "GeminiCli/settings.json",
        "GeminiCli/system-defaults.json",
    ],
    logins: &[".gemini/oauth_creds.json"],
    further_moves: &[
        moves("GEMINI_CLI_SYSTEM_SETTINGS_PATH", "/etc/gemini-cli/settings.json"),
        moves("GEMINI_CLI_SYSTEM_DEFAULTS_PATH", "/etc/gemini-cli/system-defaults.json"),
        moves("GEMINI_CLI_TRUSTED_FOLDERS_PATH", "~/.gemini/trustedFolders.json"),
    ],
    transcripts: Some(super::history::TRANSCRIPTS),
};

pub(super) const SETUP: Setup = Setup {
    wording: Wording {
        fixed: &[("type", "command"), ("name", HOOK_NAME)],
        timeout: Some(("timeout", 1)),
        description: Some("description"),
        keys: &["name", "env", "sequential"],
        ..Wording::USUAL
    },
    merges_duplicates: true,
    rejects: &[Liberty::ByteOrderMark, Liberty::TrailingComma],
    obstacles,
    off_switch,
    adjust_imported,
    adjust_exported,
    further_sources,
    ..USUAL_SETUP
};

const HOOK_NAME: &str = "hookbox";
/// The agent pastes their values into a command, so its hooks leave them unquoted.
const PASTED_VARIABLES: [&str; 2] = ["$GEMINI_PROJECT_DIR", "$CLAUDE_PROJECT_DIR"];

fn obstacles(machine: &Machine) -> Vec<Obstacle> {
    let all = all_settings(machine);
    let mut found = Vec::from_iter(machine.off_by(&all, "hooksConfig.enabled", false));
    if let Some(path) = all.iter().find(|path| disabled_in(machine, path).contains(&HOOK_NAME.into())) {
        found.push(machine.switched_off(path, "hooksConfig.disabled"));
    }
    let trusts_all = std::env::var_os("GEMINI_CLI_TRUST_WORKSPACE").is_some_and(|value| value == "true")
        || machine.switched(&all[..1], "security.folderTrust.enabled", false).is_some();
    let fix = "trust the folder when Gemini CLI asks, or with its /permissions command";
    match trust_in_project(machine) {
        _ if trusts_all => {}
        Some(true) => {}
        Some(false) => found.push(Obstacle::certain("this folder is untrusted, so no hook runs here", fix)),
        None => found.push(Obstacle::possible("no hook runs in a folder until Gemini CLI trusts it", fix)),
    }
    found
}

fn off_switch(machine: &Machine) -> OffSwitch {
    let names: Vec<Value> = all_settings(machine).iter().flat_map(|path| disabled_in(machine, path)).collect();
    Box::new(move |hook| names.contains(&hook.handler["name"].as_str().or(hook.command()).into()))
}

fn all_settings(machine: &Machine) -> Vec<PathBuf> {
    [machine.paths(Agent(&GEMINI)), vec![system_folder(machine).join("settings.json")]].concat()
}

fn system_folder(machine: &Machine) -> PathBuf {
    match std::env::consts::OS {
        "macos" => "/Library/Application Support/GeminiCli".into(),
        _ => machine.system.join("gemini-cli"),
    }
}

fn further_sources(machine: &Machine) -> Vec<Source> {
    let managed = ["system-defaults.json", "settings.json"].map(|name| system_folder(machine).join(name));
    let mut sources = Vec::from(managed.map(|path| Source::file(machine, path)));
    let extensions = machine.folder(Agent(&GEMINI)).join("extensions");
    let switches = (machine.read)(&extensions.join("extension-enablement.json"));
    for mut folder in entries(&extensions) {
        let installation = (machine.read)(&folder.join(".gemini-extension-install.json"));
        if installation["type"] == "link"
            && let Some(target) = installation["source"].as_str()
        {
            folder = target.into();
        }
        if let Some(name) = (machine.read)(&folder.join("gemini-extension.json"))["name"].as_str()
            && is_extension_enabled(&switches[name]["overrides"], &machine.root)
        {
            sources.extend(plugin_hooks(machine, &folder, &[]).into_iter().map(|source| source.of_plugin(name)));
        }
    }
    sources
}

/// Each rule is a folder, with `*` after it for those below and `!` before it for off. The last that fits counts.
fn is_extension_enabled(rules: &Value, root: &Path) -> bool {
    let fits = |rule: &&str| match rule.trim_start_matches('!').strip_suffix('*') {
        Some(folder) => root.starts_with(folder),
        None => root == Path::new(rule.trim_start_matches('!')),
    };
    let last = rules.as_array().into_iter().flatten().filter_map(Value::as_str).rfind(fits);
    last.is_none_or(|rule| !rule.starts_with('!'))
}

/// The rule for the nearest folder counts.
fn trust_in_project(machine: &Machine) -> Option<bool> {
    let rules = (machine.read)(&machine.folder(Agent(&GEMINI)).join("trustedFolders.json"));
    let covering = rules.as_object()?.iter().filter(|(folder, level)| {
        let mut folder = paths::resolve(Path::new(folder));
        if *level == "TRUST_PARENT" {
            folder.pop();
        }
        machine.root.starts_with(folder)
    });
    covering.max_by_key(|(folder, _)| folder.len()).map(|(_, level)| level != "DO_NOT_TRUST")
}

/// The names of the hooks that a file switches off.
fn disabled_in(machine: &Machine, path: &Path) -> Vec<Value> {
    (machine.read)(path)["hooksConfig"]["disabled"].as_array().cloned().unwrap_or_default()
}

/// One sequential group makes all the hooks of its event run in order.
fn adjust_imported(hook: &AgentHook, imported: CommandHook) -> Result<CommandHook> {
    let is_sequential = hook.neighbours().as_array().into_iter().flatten().any(|group| group["sequential"] == true);
    Ok(CommandHook { is_parallel: !is_sequential, command: with_quoted_variables(&imported.command), ..imported })
}

/// The agent quotes the values that it pastes, so the quotes that an import added must go again.
fn adjust_exported(mut item: Value) -> Value {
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
