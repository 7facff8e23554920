//! Finds out whether a project has changed, by its files' times. Unlike git, this also sees a change
//! that has been committed since, and needs no repository.

use std::collections::VecDeque;
use std::fs::{self, Metadata};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

/// A larger project counts as changed, so the task runs.
const SEARCH_LIMIT: usize = 50_000;
/// Tools write here by themselves, as do the agent and Hookbox.
const SKIPPED_FOLDERS: &[&str] = &[
    ".git",
    ".claude",
    ".codex",
    ".gemini",
    ".cache",
    ".mypy_cache",
    ".next",
    ".pytest_cache",
    ".ruff_cache",
    ".tox",
    ".venv",
    "__pycache__",
    "node_modules",
    "target",
    "venv",
];
/// Some disks keep times only to this.
const COARSEST_TIME: Duration = Duration::from_secs(2);

/// Whether a file that `counts` may have been changed, added or removed. In doubt, one has.
pub fn any_since(since: SystemTime, root: &Path, counts: &dyn Fn(&str) -> bool) -> bool {
    search(since, root, counts).unwrap_or(true)
}

fn search(since: SystemTime, root: &Path, counts: &dyn Fn(&str) -> bool) -> io::Result<bool> {
    let mut folders = VecDeque::from([String::new()]);
    let mut seen = 0;
    while let Some(folder) = folders.pop_front() {
        // A file that was removed or moved shows only in its folder's time.
        if seen > SEARCH_LIMIT || is_newer(&fs::metadata(root.join(&folder))?, since)? {
            return Ok(true);
        }
        for entry in fs::read_dir(root.join(&folder))? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            seen += 1;
            if entry.file_type()?.is_dir() {
                if !SKIPPED_FOLDERS.contains(&name.as_str()) {
                    folders.push_back(format!("{folder}{name}/"));
                }
            } else if counts(&format!("{folder}{name}")) && is_newer(&entry.metadata()?, since)? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn is_newer(file: &Metadata, since: SystemTime) -> io::Result<bool> {
    let changed = file.modified()?;
    let is_coarse = changed.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|time| time.subsec_nanos() == 0);
    Ok(changed >= if is_coarse { since - COARSEST_TIME } else { since })
}
