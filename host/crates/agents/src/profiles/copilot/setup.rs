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
        keys: &["cwd", "env", "bash", "powershell", "comment"],
        ..Wording::USUAL
    },
    start: Start::Program,
    fails_closed: FailsClosed::ByDefault,
    rejects: &[Liberty::ByteOrderMark, Liberty::Comment, Liberty::TrailingComma],
    obstacles,
    adjust_imported,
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
    if hook.handler.get("bash").is_some() && hook.handler.get("powershell").is_some() {
        bail!("it has a command for each of two shells");
    }
    imported.is_parallel = false;
    imported.args = if hook.handler.get("exec").is_some() { Some(imported.args.unwrap_or_default()) } else { None };
    if let Some(folder) = hook.file.path.parent()
        && imported.command.contains("COPILOT_HOOK_DIR")
    {
        imported.env.insert("COPILOT_HOOK_DIR".into(), paths::portable(folder));
    }
    Ok(imported)
}
