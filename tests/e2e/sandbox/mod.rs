//! The sandbox, trust, and the files that Hookbox keeps. The tests rely on symlinks, FIFOs and signals.
#![cfg(unix)]

mod bad_modules;
mod cache;
mod covered_files;
mod crashes;
mod damage;
mod grants;
mod guests;
mod http;
mod layers;
mod misbehaviour;
mod root;
mod server;
mod session;
mod shortage;
mod state;
mod terminal;
mod trust;
mod waiting;

use crate::support::*;
use serde_json::Value;
use std::path::{Path, PathBuf};

/// A world whose only hook is this one, before a tool.
fn world_with(hook: Value) -> World {
    let world = World::new();
    world.only("BeforeTool", &[hook]);
    world
}

/// Makes these the project's hooks before a tool, with the built-in guards off.
fn project_with(hooks: &[Value]) -> World {
    let world = World::new();
    world.only("BeforeTool", &[]).project_settings(settings("BeforeTool", hooks));
    world
}

#[track_caller]
fn approve(world: &World) -> String {
    world.hookbox(&["trust", "--yes"]).succeeds().stdout
}

/// What the user is told about an order that the sandbox lets through.
#[track_caller]
fn told(world: &World, order: &str) -> String {
    let decision = world.decide(&shell(order));
    assert_eq!(decision["verdict"], "no-opinion", "{order}: {decision}");
    text(&decision["message"]).into()
}

#[track_caller]
fn assert_denied(world: &World, order: &str, reason: &[&str]) {
    assert_verdict(&world.decide(&shell(order)), "deny", reason);
}

/// Makes a symlink, by default in the project.
fn link(world: &World, path: &str, target: impl AsRef<Path>) {
    let path = world.project.join(path);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(target, path).unwrap();
}

/// The files below a folder whose names end so.
fn files_in(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
    files.filter(|path| path.to_string_lossy().ends_with(ending)).collect()
}

fn make_old(path: &Path, days: u64) {
    let then = std::time::SystemTime::now() - std::time::Duration::from_secs(days * 24 * 3600);
    let times = std::fs::FileTimes::new().set_modified(then).set_accessed(then);
    std::fs::File::open(path).unwrap().set_times(times).unwrap();
}

/// Answers events that arrive at the same moment.
fn all_at_once(world: &World, count: usize, order: &str) -> Vec<String> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..count).map(|_| scope.spawn(|| told(world, order))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

/// Decides in a private mount namespace that `mounts` has set up. Unlike permissions, mounts bind root too.
#[cfg(target_os = "linux")]
#[track_caller]
fn decide_with_mounts(world: &World, mounts: &str, order: &str) -> Value {
    let script = format!("{mounts} && exec \"$0\" run --agent generic");
    let mut unshare = world.program("unshare");
    unshare.args(["--map-root-user", "--mount", "sh", "-c", &script, HOOKBOX]);
    finish(&mut unshare, shell(order).to_string().as_bytes()).succeeds().json()
}

#[cfg(target_os = "linux")]
const READ_ONLY_HOME: &str = "mount --bind ~ ~ && mount -o remount,bind,ro ~";
#[cfg(target_os = "linux")]
const FULL_DISK: &str = "for disk in ~/.cache ~/.local; do mkdir -p $disk && mount -t tmpfs -o size=4k full $disk \
                         && head -c 4096 /dev/zero > $disk/filling || exit; done";
