//! Copies of work, and `hookbox undo`. The commands here really run, in a throwaway project.
#![cfg(unix)]

mod command_line;
mod mishaps;
mod settings;
mod ways;

use crate::support::*;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

/// A world whose project is a repository with `a.txt`, `b.txt` and `src/c.txt` committed.
fn project() -> World {
    let mut world = World::new();
    for name in ["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME", "EMAIL"] {
        world.env.insert(name.into(), "tester".into());
    }
    world.env.insert("GIT_CONFIG_NOSYSTEM".into(), "1".into());
    sh(
        &world,
        "mkdir src; echo a > a.txt; echo b > b.txt; echo c > src/c.txt; printf '*.db\\ndata\\ndist\\n' > .gitignore",
    );
    sh(&world, "git init -qb main; git add .; git commit -qm first");
    world
}

/// Runs shell text in the project, and gives its output.
#[track_caller]
fn sh(world: &World, text: &str) -> String {
    finish(world.program("bash").args(["-ec", text]), b"").succeeds().stdout
}

fn prompt() -> Value {
    json!({"event": "BeforeAgent", "session": "s1", "prompt": "Tidy up"})
}

/// Starts a turn, and gives the decision on its first call, which waits for the checkpoint.
#[track_caller]
fn start_turn(world: &World) -> Value {
    assert_verdict(&world.decide(&prompt()), "no-opinion", &[]);
    world.decide(&shell("ls"))
}

fn checkpoints(world: &World) -> Vec<Value> {
    world.hookbox(&["undo", "--json", "-n", "0"]).succeeds().json().as_array().unwrap().clone()
}

fn store(world: &World) -> PathBuf {
    world.home.join(".local/state/hookbox/undo/v1")
}

/// Each file, link and folder below `folder`, with its mode and its bytes or target.
fn files_in(folder: &std::path::Path, with_history: bool) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let walk =
        walkdir::WalkDir::new(folder).into_iter().filter_entry(|entry| with_history || entry.file_name() != ".git");
    let describe = |entry: walkdir::DirEntry| {
        let bytes = match entry.path().read_link() {
            Ok(target) => target.into_os_string().into_encoded_bytes(),
            Err(_) if entry.file_type().is_dir() => Vec::new(),
            Err(_) => std::fs::read(entry.path()).unwrap(),
        };
        (entry.path().into(), (entry.metadata().unwrap().mode(), bytes))
    };
    walk.flatten().map(describe).collect()
}
