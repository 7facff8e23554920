//! The built-in guards in real repositories.

mod approve_safe;
mod at_stake;
mod caps;
mod kept_shell;
mod known_values;
mod other_tools;
mod projects;
#[cfg(unix)]
mod real_places;

use crate::support::*;
use serde_json::{Value, json};
use std::path::Path;

/// An event before a file is written.
fn write(path: impl AsRef<Path>) -> Value {
    tool("write_file", json!({"file_path": path.as_ref(), "content": "x"}))
}

fn read(path: impl AsRef<Path>) -> Value {
    tool("read_file", json!({"file_path": path.as_ref()}))
}

/// Asserts that an answer holds `expected`, such as a rule's id, or with none that it stops nothing.
#[track_caller]
fn assert_stop(answer: &str, expected: Option<&str>, case: impl std::fmt::Display) {
    match expected {
        Some(expected) => assert!(answer.contains(expected), "expected {expected} for {case:.300}: {answer}"),
        None => assert!(
            !["\"deny\"", "\"ask\"", "\"block\""].iter().any(|word| answer.contains(word)),
            "expected a pass for {case:.300}: {answer}"
        ),
    }
}

/// Sends a portable event from the project's root.
#[track_caller]
fn check(world: &World, event: &Value, expected: Option<&str>) {
    assert_stop(&world.decide(event).to_string(), expected, event.to_string());
}
