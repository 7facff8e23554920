//! shell-guard judges by what would be lost. The commands are only judged, except where a test runs one in its own world.
#![cfg(unix)]

mod calls;
mod files;
mod git;
mod scripts;

use crate::support::*;
use serde_json::Value;

/// A world whose project is a repository with one commit and no changes.
fn repository_world() -> World {
    let world = World::new();
    world.write(".gitignore", "*.db\nnode_modules\n");
    world.write("src/a.ts", "a\n");
    world.write("src/b.ts", "b\n");
    git(&world, "init -b main");
    commit_all(&world);
    world
}

#[track_caller]
fn assert_passes(world: &World, command: &str) -> Value {
    let decision = world.decide(&shell(command));
    assert_eq!(decision["verdict"], "no-opinion", "{command}: {decision}");
    decision
}

#[track_caller]
fn assert_stops(world: &World, command: &str, verdict: &str, reason: &[&str]) {
    let decision = world.decide(&shell(command));
    assert_eq!(decision["verdict"], verdict, "{command}: {decision}");
    assert_has(text(&decision["reason"]), reason);
}

/// Asserts that a command passes, and that the user hears how to get `name` back.
#[track_caller]
fn assert_kept(world: &World, command: &str, name: &str) {
    assert_has(assert_passes(world, command).to_string(), &["Kept a copy of", name, "hookbox undo"]);
}
