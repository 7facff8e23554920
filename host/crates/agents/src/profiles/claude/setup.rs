//! Claude Code's settings.

use super::{CLAUDE, plugins};
use crate::profiles::prelude::*;
use std::path::PathBuf;

pub(super) const FILES: Files = Files {
    folder: ".claude",
    moved_by: Some(moves("CLAUDE_CONFIG_DIR", "~/.claude")),
    hooks: &[
        user("settings.json").for_hookbox(),
        shared(".claude/settings.json"),
        local(".claude/settings.local.json").for_hookbox(),
    ],
    further_settings: &[
        ".claude/hooks",
        ".claude/plugins",
        ".claude.json",
        "/etc/claude-code/managed-settings*",
        "claude-code/managed-settings*",
        "ClaudeCode/managed-settings*",
    ],
    logins: &[".claude/.credentials.json"],
    transcripts: Some(super::history::TRANSCRIPTS),
    ..NO_FILES
};

pub(super) const SETUP: Setup = Setup {
    wording: Wording {
        default_seconds: &[("UserPromptSubmit", 30.0), ("SessionEnd", 1.5), ("*", 600.0)],
        program: Some("command"),
        description: Some("statusMessage"),
        keys: &["onFailure", "async", "if", "shell"],
        // `once` counts only in a skill, and `commandWindows` is Codex's.
        ignored_keys: &["once", "commandWindows"],
        ..Wording::USUAL
    },
    start: Start::Program,
    // Copilot CLI runs a project's hooks too, always as shell text. It would split a program's
    // path at a space, fail, and refuse every tool.
    start_in_project: Some(Start::PosixLine),
    fails_closed: FailsClosed::OnFailure,
    longest_timeouts: &[("SessionEnd", 60)],
    never_registered: &["WorktreeCreate", "WorktreeRemove"],
    further_events: &["PermissionRequest"],
    merges_duplicates: true,
    rejects: &[Liberty::Comment, Liberty::TrailingComma],
    flaw,
    obstacles,
    adjust_imported,
    further_sources,
    ..USUAL_SETUP
};

const HOOK_TYPES: &[&str] = &["command", "http", "mcp_tool", "prompt", "agent"];
/// Their answers do not survive the way through Hookbox.
const UNRELAYED_EVENTS: &[&str] = &["MessageDisplay", "Elicitation", "ElicitationResult", "PreModelSwitch"];
/// The events on which Hookbox does not know what a matcher is tried on.
const UNMATCHED_EVENTS: &[&str] = &["PreModelSwitch", "PostModelSwitch", "DirectoryAdded"];

fn flaw(_settings: &Value, hooks: &[AgentHook]) -> Option<String> {
    unknown_type(hooks.iter().filter(|hook| hook.event == "PreToolUse"), HOOK_TYPES)
}

fn managed_settings(machine: &Machine) -> Vec<PathBuf> {
    let folder = match std::env::consts::OS {
        "macos" => "/Library/Application Support/ClaudeCode".into(),
        "windows" => r"C:\Program Files\ClaudeCode".into(),
        _ => machine.system.join("claude-code"),
    };
    let mut managed = vec![folder.join("managed-settings.json")];
    managed.extend(json_files(&folder.join("managed-settings.d")));
    managed
}

fn obstacles(machine: &Machine) -> Vec<Obstacle> {
    let managed = managed_settings(machine);
    let all = [machine.paths(Agent(&CLAUDE)), managed.clone()].concat();
    let mut found = Vec::from_iter(machine.off_by(&all, "disableAllHooks", true));
    if let Some(path) = machine.switched(&managed, "allowManagedHooksOnly", true) {
        found.push(Obstacle::managed_only(path, "allowManagedHooksOnly"));
    }
    found
}

fn adjust_imported(hook: &AgentHook, imported: CommandHook) -> Result<CommandHook> {
    let event = hook.event.as_str();
    if event == "FileChanged" {
        bail!("its matcher tells the agent which files to watch");
    }
    if UNRELAYED_EVENTS.contains(&event) && !imported.is_async {
        bail!("Hookbox cannot pass its answer on");
    }
    if hook.has_matcher() && UNMATCHED_EVENTS.contains(&event) {
        bail!("Hookbox does not know what its matcher is tried on");
    }
    // Its hooks follow the agent's `cd`, as Hookbox's do.
    Ok(CommandHook { cwd: None, ..imported })
}

fn further_sources(machine: &Machine) -> Vec<Source> {
    let (agent, managed) = (Agent(&CLAUDE), managed_settings(machine));
    let mut sources = plugins::sources(machine, &[machine.paths(agent), managed.clone()].concat());
    sources.extend(managed.into_iter().map(|path| Source::file(machine, path)));
    let mut folders = vec![machine.folder(agent), machine.root.join(".claude")];
    folders.dedup();
    sources.extend(folders.iter().flat_map(|folder| front_matter_hooks(folder)));
    sources
}
