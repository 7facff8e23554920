//! Registering with the agents, their protocols, and the log.

mod allow;
mod conditions;
mod doctor;
#[cfg(unix)]
mod formats;
#[cfg(unix)]
mod hook_commands;
mod import;
mod in_force;
mod install;
#[cfg(target_os = "linux")]
mod interrupted;
#[cfg(unix)]
mod links;
mod log;
mod outside;
mod permission_requests;
mod plugins;
mod returning;
mod slips;
#[cfg(unix)]
mod teams;

use crate::support::*;
use serde_json::Value;
use std::path::PathBuf;

/// Each agent that has settings, with the user's file and the project's that `install` writes.
const FILES: [(&str, &str, &str); 8] = [
    ("claude", ".claude/settings.json", ".claude/settings.local.json"),
    ("gemini", ".gemini/settings.json", ".gemini/settings.json"),
    ("codex", ".codex/hooks.json", ".codex/hooks.json"),
    ("copilot", ".copilot/hooks/hookbox.json", ".github/copilot/settings.local.json"),
    ("cursor", ".cursor/hooks.json", ".cursor/hooks.json"),
    ("opencode", ".config/opencode/plugins/hookbox.js", ".opencode/plugins/hookbox.js"),
    ("deepv", ".deepv/settings.json", ".deepvcode/settings.json"),
    ("claw", ".claw/settings.json", ".claw/settings.local.json"),
];

fn user_file(world: &World, agent: &str) -> PathBuf {
    world.home.join(FILES.iter().find(|(name, ..)| *name == agent).unwrap().1)
}

fn read_json(world: &World, path: impl AsRef<std::path::Path>) -> Value {
    serde_json::from_str(&world.read(path)).unwrap()
}
