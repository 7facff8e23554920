//! Cursor's settings.

use super::CURSOR;
use crate::profiles::prelude::*;

pub(super) const FILES: Files = Files {
    folder: ".cursor",
    hooks: &[user("hooks.json").for_hookbox(), shared(".cursor/hooks.json").for_hookbox()],
    further_settings: &[".cursor/hooks", "/etc/cursor/hooks.json", "Cursor/hooks.json"],
    ..NO_FILES
};

pub(super) const SETUP: Setup = Setup {
    wording: Wording { grouping: Grouping::Never, fixed: &[], keys: &["failClosed"], ..Wording::USUAL },
    fails_closed: FailsClosed::FailClosed,
    redundant_events: &["afterShellExecution", "afterMCPExecution", "afterFileEdit"],
    needs_version: true,
    flaw,
    obstacles,
    adjust_imported,
    further_sources,
    ..USUAL_SETUP
};

fn flaw(_settings: &Value, hooks: &[AgentHook]) -> Option<String> {
    let unknown = hooks.iter().find(|hook| Agent(&CURSOR).event(&hook.event).is_none());
    let invalid = hooks.iter().filter_map(AgentHook::matcher).find(|pattern| patterns::check(pattern).is_err());
    let slashes = hooks.iter().filter_map(AgentHook::command).find(|command| command.contains("//"));
    unknown_type(hooks, &["command", "prompt"])
        .or(unknown.map(|hook| format!("the unknown event `{}`", hook.event)))
        .or(invalid.map(|pattern| format!("the invalid matcher `{pattern}`")))
        .or(slashes.map(|_| "a `//` in a command, which it takes for a comment".into()))
}

fn obstacles(machine: &Machine) -> Vec<Obstacle> {
    let mut ours = machine.registrations(Agent(&CURSOR));
    ours.dedup_by(|one, other| one.file.path == other.file.path);
    let ignored =
        ours.iter().filter(|hook| !hook.settings["version"].is_u64()).map(|hook| machine.show(&hook.file.path));
    ignored
        .map(|file| Obstacle::certain(format!("Cursor ignores {file} without a version"), r#"add "version": 1"#))
        .collect()
}

fn adjust_imported(hook: &AgentHook, imported: CommandHook) -> Result<CommandHook> {
    if hook.member.is_some() {
        bail!("Cursor has no groups, so it does not run it");
    }
    let folder = if hook.file.scope == Scope::User { "~/.cursor" } else { "." };
    Ok(CommandHook { cwd: Some(folder.into()), ..imported })
}

fn further_sources(machine: &Machine) -> Vec<Source> {
    let folder = match std::env::consts::OS {
        "macos" => "/Library/Application Support/Cursor".into(),
        "windows" => r"C:\ProgramData\Cursor".into(),
        _ => machine.system.join("cursor"),
    };
    vec![Source::file(machine, folder.join("hooks.json"))]
}
