//! Finds the logs that a report is about, and reads them.

use super::tally::{LINE_LIMIT, Tally};
use crate::disk;
use crate::lines::Lines;
use anyhow::{Context, Result, ensure};
use hookbox_common::paths;
use hookbox_engine::audit::Journal;
use hookbox_engine::store::Dirs;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

const STANDARD_INPUT: &str = "-";

/// Each file once. They are in the order of their names, which puts a rotated log before the current one.
pub(super) fn find(named: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut logs = Vec::new();
    if named.is_empty() {
        let journal = Journal::decisions(&Dirs::from_env());
        logs.extend([journal.previous(), journal.current].into_iter().filter(|path| path.exists()));
        ensure!(
            !logs.is_empty(),
            "nothing has been logged yet. `hookbox doctor` shows whether the agents call Hookbox"
        );
    }
    for path in named {
        if path.is_dir() {
            logs.extend(in_folder(path)?);
        } else {
            logs.push(path.clone());
        }
    }
    // A pipe has no other name.
    for path in logs.iter_mut().filter(|path| *path != Path::new(STANDARD_INPUT) && path.is_file()) {
        *path = paths::resolve(&std::path::absolute(&path)?);
    }
    logs.sort();
    logs.dedup();
    Ok(logs)
}

fn in_folder(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut logs = Vec::new();
    for entry in walkdir::WalkDir::new(folder) {
        let path = entry.with_context(|| disk::cannot_read(folder))?.into_path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_recording = matches!(&*name, "events.jsonl" | "events.1.jsonl");
        if name.ends_with(".jsonl") && !is_recording && path.is_file() {
            logs.push(path);
        }
    }
    ensure!(!logs.is_empty(), "there is no log (*.jsonl) in {}", folder.display());
    Ok(logs)
}

pub(super) fn read(path: &Path, tally: &mut Tally) -> Result<()> {
    let source: Box<dyn Read> = if path == Path::new(STANDARD_INPUT) {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).with_context(|| disk::cannot_read(path))?)
    };
    let file = path.display().to_string();
    // A log and its rotated half are one machine's.
    let log = file.replace(".1.jsonl", ".jsonl");
    let mut lines = Lines::new(source, LINE_LIMIT);
    while let Some(line) = lines.read().with_context(|| disk::cannot_read(path))? {
        tally.add_text(line, &file, &log);
    }
    Ok(())
}
