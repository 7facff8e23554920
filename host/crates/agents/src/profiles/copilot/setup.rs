//! GitHub Copilot CLI's settings.

use super::COPILOT;
use crate::profiles::prelude::*;
use hookbox_common::paths;

pub(super) const FILES: Files = Files {
    folder: ".copilot",
    moved_by: Some(moves("COPILOT_HOME", "~/.copilot")),
    hooks: &[
        user("hooks/hookbox.json").for_hookbox(),
        user("hooks/*.json"),
        user("settings.json"),
        shared(".github/hooks/*.json"),
        shared(".github/copilot/settings.json"),
        local(".github/copilot/settings.local.json").for_hookbox(),
    ],
    further_settings: &[".copilot/config.json"],
    logins: &[".config/github-copilot"],
    ..NO_FILES
};

pub(super) const SETUP: Setup = Setup {
    wording: Wording {
        grouping: Grouping::Never,
        timeout: Some(("timeoutSec", 1000)),
        default_seconds: &[("*", 30.0)],
        program: Some("exec"),
        windows_command: Some("powershell"),
        keys: &["cwd", "env", "bash"],
        ..Wording::USUAL
    },
    start: Start::Program,
    fails_closed: FailsClosed::ByDefault,
    rejects: &[Liberty::ByteOrderMark, Liberty::Comment, Liberty::TrailingComma],
    obstacles,
    adjust_imported,
    adjust_exported,
    further_sources,
    ..USUAL_SETUP
};

fn obstacles(machine: &Machine) -> Vec<Obstacle> {
    let agent = Agent(&COPILOT);
    // In a file of hooks alone, the switch covers just that file.
    let files =
        machine.files(agent).into_iter().filter(|file| file.takes_hookbox || file.path.ends_with("settings.json"));
    let paths: Vec<_> = files.map(|file| file.path).collect();
    let mut found = Vec::from_iter(machine.off_by(&paths, "disableAllHooks", true));
    let config = (machine.read)(&machine.folder(agent).join("config.json"));
    let mut trusted = config["trustedFolders"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let is_trusted = trusted.any(|folder| machine.root.starts_with(folder));
    if !is_trusted && machine.registrations(agent).iter().any(|hook| hook.file.scope == Scope::Project) {
        found.push(Obstacle::possible(
            "a project's hooks run only in a folder that Copilot CLI trusts",
            "trust the folder when it asks, or for `copilot -p` set GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true",
        ));
    }
    found
}

fn adjust_imported(hook: &AgentHook, mut imported: CommandHook) -> Result<CommandHook> {
    if hook.matcher() == Some("") || (hook.matcher() == Some("*") && hook.event.starts_with(char::is_lowercase)) {
        bail!("its matcher never matches");
    }
    if matches!(hook.event.as_str(), "userPromptTransformed" | "preMcpToolCall") {
        bail!("Hookbox cannot pass all of its meaning on");
    }
    // The result is the same on every system, since a project's settings are shared.
    match hook.handler["bash"].as_str().or(hook.handler["command"].as_str()) {
        _ if hook.handler.get("exec").is_some() => imported.command_windows = None,
        Some(for_unix) => imported.command = for_unix.into(),
        None => imported.command_windows = Some(imported.command.clone()),
    }
    if hook.handler["bash"].is_string() && imported.command_windows.is_none() {
        imported.command_windows = hook.handler["command"].as_str().map(String::from);
    }
    imported.is_parallel = false;
    imported.args = if hook.handler.get("exec").is_some() { Some(imported.args.unwrap_or_default()) } else { None };
    if hook.handler.to_string().contains("COPILOT_HOOK_DIR") {
        imported.env.insert("COPILOT_HOOK_DIR".into(), hook_folder(hook, &imported)?);
    }
    Ok(imported)
}

/// The folder of a hook's file. A project's is given from the root, so that it can be committed.
fn hook_folder(hook: &AgentHook, imported: &CommandHook) -> Result<String> {
    let folder = hook.file.path.parent().unwrap_or(&hook.file.path);
    if hook.file.scope == Scope::User {
        return Ok(paths::portable(folder));
    }
    if imported.cwd.as_deref() != Some(".") {
        bail!("its COPILOT_HOOK_DIR would have to be a path on this machine");
    }
    Ok(if folder.ends_with("hooks") { ".github/hooks" } else { ".github/copilot" }.into())
}

/// Beside `powershell`, people write the other command as `bash`.
fn adjust_exported(mut item: Value) -> Value {
    if let Some(keys) = item.as_object_mut()
        && keys.contains_key("powershell")
        && let Some(command) = keys.shift_remove("command")
        && keys["powershell"] != command
    {
        keys.shift_insert(1, "bash".into(), command);
    }
    item
}

fn further_sources(machine: &Machine) -> Vec<Source> {
    let marketplaces = entries(&machine.folder(Agent(&COPILOT)).join("installed-plugins"));
    let mut sources = Vec::new();
    for folder in marketplaces.iter().flat_map(|marketplace| entries(marketplace)) {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let manifest = folder.join("plugin.json");
        let stated = json!(["hooks.json", (machine.read)(&manifest)["hooks"]]);
        let of_plugin = plugin_hooks(machine, &folder, &[(manifest, stated)]);
        sources.extend(of_plugin.into_iter().map(|source| source.of_plugin(&name)));
    }
    sources
}
