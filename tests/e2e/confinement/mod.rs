//! Confined processes: commands with `grants`, the programs that plugins run, tasks and `async` hooks.
#![cfg(target_os = "linux")]

mod background;
mod commands;
mod programs;
mod tasks;
mod ways_out;

use crate::support::*;
use serde_json::{Value, json};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// A command hook with these grants.
fn confined(text: &str, grants: Value) -> Value {
    with(command(text), json!({"grants": grants}))
}

fn script(world: &World, path: impl AsRef<Path>, text: &str) -> PathBuf {
    let path = world.write(path, format!("#!/bin/sh\n{text}\n"));
    std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap();
    path
}

/// Whether the process whose id is in this file has ended.
fn has_ended(world: &World, file: &str) -> bool {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", world.read(file).trim()));
    stat.map_or(true, |stat| stat.contains(") Z "))
}

/// The words that start a program under `strace`, which changes what one system call returns.
fn with_kernel_answer(call: &str, answer: &str) -> Vec<String> {
    let (trace, inject) = (format!("--trace={call}"), format!("--inject={call}:{answer}"));
    ["strace", "--follow-forks", "--output=/dev/null", &trace, &inject].map(String::from).into()
}
