//! The main job: an event in, the hooks in order, one decision out.
#![cfg(unix)]

mod borrowed_hooks;
mod claw_runner;
mod combining;
mod command_line;
mod commands;
mod deepv_guide;
mod events;
mod failures;
mod mutated_events;
mod parity;
mod properties;
mod repeated_events;
mod settings;
mod stress;
mod surroundings;

use crate::support::{World, answering, command};
use hookbox_engine::store::Dirs;
use hookbox_engine::{Hookbox, Options};
use serde_json::Value;

/// A command hook that adds a line to the file `calls`.
fn marking(line: &str) -> Value {
    command(&format!("echo {line} >> calls"))
}

/// The text of all files in the state folder.
fn stored_text(world: &World) -> String {
    let entries = walkdir::WalkDir::new(world.home.join(".local/state")).into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(|file| world.read(file.path())).collect()
}

/// The library, with a world's folders.
fn embedded(world: &World) -> Hookbox {
    let state = world.home.join(".local/state/hookbox");
    let dirs = Dirs {
        system_settings: world.root.join("etc/settings.json"),
        config: world.home.join(".config/hookbox"),
        cache: std::path::Path::new(&world.env["XDG_CACHE_HOME"]).join("hookbox"),
        runtime: state.join("runtime"),
        state,
    };
    Hookbox::new(Options { dirs, ..Options::default() })
}
