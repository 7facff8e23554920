//! A team's policy: it stays on, a stop can be lifted, and it can be answered for.
#![cfg(unix)]

mod allowing;
mod exceptions;
mod history;
mod log_lines;
mod report;
mod soak;
mod unapproved;
mod versions;

use crate::pack_sources::{Author, assert_passes, assert_stops, rules};
use crate::support::*;
use serde_json::{Value, json};

const FORCED_PUSH: &str = "git push --force origin wip";

fn approve(world: &World) -> String {
    world.hookbox(&["trust", "--yes"]).succeeds().stdout
}

/// The lines of the log, oldest first.
fn log_of(world: &World) -> Vec<Value> {
    world.read("../.local/state/hookbox/log.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn last_logged(world: &World) -> Value {
    log_of(world).pop().unwrap()
}

/// What `doctor` counts as faults of the policy.
fn doctors_faults(world: &World) -> String {
    let report = world.hookbox(&["doctor"]).stdout;
    report.lines().filter(|line| line.trim_start().starts_with("fault")).collect::<Vec<_>>().join("\n")
}
