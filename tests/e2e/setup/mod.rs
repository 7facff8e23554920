//! Registering with the agents, their protocols, and the log.

mod allow;
mod answers;
mod decoding;
mod docs;
mod doctor;
mod import;
mod install;
mod log;
mod slips;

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

/// A world with the built-in guards off, which spares compiling them.
fn bare_world() -> World {
    let world = World::new();
    world.user_settings(r#"{"defaults": false}"#);
    world
}

fn user_file(world: &World, agent: &str) -> PathBuf {
    world.home.join(FILES.iter().find(|(name, ..)| *name == agent).unwrap().1)
}

fn read_json(world: &World, path: impl AsRef<std::path::Path>) -> Value {
    serde_json::from_str(&world.read(path)).unwrap()
}

/// A command hook that gives this answer.
fn answering(answer: Value) -> Value {
    command(&format!("printf %s {}", shlex::try_quote(&answer.to_string()).unwrap()))
}

/// The agent's event before a shell command, which is only ever judged.
fn before_shell(agent: &str, text: &str) -> Value {
    agent.parse::<hookbox::Agent>().unwrap().compose(&shell(text)).unwrap()
}
