//! What is wrong with Hookbox's own files, and with the disks that hold them.

use super::{Finding, ThisMachine};
use crate::ui;
use hookbox_engine::audit::Journal;
use hookbox_engine::plugin;
use hookbox_engine::settings::Hook;
use hookbox_engine::store::{files, owner};
use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

/// A disk with less room than this is about to lose log lines and plugins' state.
const STATE_ROOM: usize = 64 << 10;
/// A compiled plugin takes a few megabytes.
const CACHE_ROOM: usize = 16 << 20;

/// `ready` are the hooks that have just been prepared.
pub(super) fn findings(machine: &ThisMachine, ready: &[&Hook]) -> Vec<Finding> {
    let mut findings = files_left_by_root(machine);
    findings.extend(unwritable_state(machine));
    findings.extend(log_past_size_limit(machine));
    findings.extend(plugin::damaged_state(machine.loaded.dirs()).iter().map(|file| mend_state(machine, file)));
    let plugins: Vec<_> = ready.iter().copied().filter(|hook| hook.is_wasm()).collect();
    if !plugins.is_empty() {
        findings.extend(unusable_cache(machine, &plugins));
    }
    findings
}

fn files_left_by_root(machine: &ThisMachine) -> Vec<Finding> {
    let state = &machine.loaded.dirs().state;
    let inside = walkdir::WalkDir::new(state).into_iter().flatten().map(walkdir::DirEntry::into_path);
    let places: BTreeSet<_> = inside.filter_map(|path| owner::left_by_root(&path)).collect();
    let fix = format!("run `{}`", owner::command_to_take_back(state));
    let closed = places.iter().filter(|place| place.starts_with(state) && fs::File::open(place).is_err());
    closed.map(|place| Finding::fault(format!("{} belongs to root", machine.show(place)), &fix)).collect()
}

fn unwritable_state(machine: &ThisMachine) -> Option<Finding> {
    let dirs = machine.loaded.dirs();
    [&dirs.state, &dirs.runtime].into_iter().find_map(|folder| {
        let fault = try_writing(folder, STATE_ROOM).err()?;
        let text =
            format!("log lines or plugins' state are lost, as {} cannot be written: {fault}", machine.show(folder));
        Some(Finding::fault(text, way_to_write(folder, &fault, "XDG_STATE_HOME")))
    })
}

fn log_past_size_limit(machine: &ThisMachine) -> Option<Finding> {
    let log = Journal::decisions(machine.loaded.dirs()).current;
    let is_past = machine.loaded.policy.log.enabled && fs::metadata(&log).ok()?.len() >= file_size_limit()?;
    let text = format!("log lines are lost, as {} has reached the limit on a file's size", machine.show(&log));
    is_past.then(|| Finding::fault(text, "raise `ulimit -f`, or move that file away"))
}

fn mend_state(machine: &ThisMachine, file: &Path) -> Finding {
    let (name, kept) = (machine.show(file), file.with_added_extension("damaged"));
    match fs::rename(file, &kept) {
        Ok(()) => Finding::warning(
            format!("a plugin's state in {name} was damaged, and now starts afresh"),
            format!("none is needed; what was left of it is in {}", machine.show(&kept)),
        ),
        Err(fault) => Finding::fault(format!("a plugin's state in {name} is damaged: {fault}"), "delete that file"),
    }
}

fn unusable_cache(machine: &ThisMachine, plugins: &[&Hook]) -> Option<Finding> {
    let dirs = machine.loaded.dirs();
    let folder = dirs.cache_in_use();
    let name = machine.show(folder);
    let missing = plugins.iter().filter(|hook| !plugin::is_cached(hook, dirs)).count();
    if missing > 0 {
        let cause = try_writing(folder, CACHE_ROOM).err().unwrap_or(io::Error::other("it is not yours alone"));
        let count = ui::count(missing, "plugin");
        let text = format!("events compile {count} again each time, as the cache {name} cannot be used: {cause}");
        return Some(Finding::fault(text, way_to_write(folder, &cause, "XDG_CACHE_HOME")));
    }
    let text = format!("events are slower, as the cache {name} is on a disk that is mounted `noexec`");
    is_noexec(folder).then(|| Finding::fault(text, "set XDG_CACHE_HOME to a folder on another disk"))
}

/// Only a real write meets quotas and reserved blocks.
fn try_writing(folder: &Path, size: usize) -> io::Result<()> {
    files::create_private_folder(folder)?;
    let mut file = tempfile::tempfile_in(folder)?;
    // Writing past the limit would kill this process.
    if file_size_limit().is_some_and(|limit| limit < size as u64) {
        return Err(ErrorKind::FileTooLarge.into());
    }
    file.write_all(&vec![1; size])?;
    file.sync_data()
}

fn way_to_write(folder: &Path, fault: &io::Error, variable: &str) -> String {
    if let Some(place) = owner::left_by_root(folder) {
        return format!("run `{}`", owner::command_to_take_back(&place));
    }
    match fault.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "free some space on that disk".into(),
        ErrorKind::FileTooLarge => "raise `ulimit -f`".into(),
        _ => format!("make it yours to write, or set {variable} to a folder that is"),
    }
}

fn file_size_limit() -> Option<u64> {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::Fsize).current;
    #[cfg(not(unix))]
    None
}

#[cfg(target_os = "linux")]
fn is_noexec(folder: &Path) -> bool {
    rustix::fs::statvfs(folder).is_ok_and(|disk| disk.f_flag.contains(rustix::fs::StatVfsMountFlags::NOEXEC))
}

#[cfg(not(target_os = "linux"))]
fn is_noexec(_: &Path) -> bool {
    false
}
