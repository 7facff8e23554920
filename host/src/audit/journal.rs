//! A file of JSON lines that many processes append to, and that stays within a size.

use crate::store::{Dirs, files};
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::PathBuf;

/// The file being written, and the one before it.
#[derive(Debug)]
pub struct Journal {
    /// The newer lines.
    pub current: PathBuf,
}

impl Journal {
    /// The decision log.
    pub fn decisions(dirs: &Dirs) -> Self {
        Self { current: dirs.state.join("log.jsonl") }
    }

    /// The recorded events.
    pub fn recordings(dirs: &Dirs) -> Self {
        Self { current: dirs.state.join("events.jsonl") }
    }

    /// The older lines.
    pub fn previous(&self) -> PathBuf {
        self.current.with_extension("1.jsonl")
    }

    /// One appending write for each line keeps parallel writers from tearing each other's.
    pub(super) fn append(&self, line: &impl serde::Serialize, limit: u64) -> io::Result<()> {
        let mut json = Vec::with_capacity(1024);
        serde_json::to_writer(&mut json, line)?;
        json.push(b'\n');
        if json.len() as u64 > limit / 2 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let mut file = files::open_private(&self.current, File::options().append(true).read(true))?;
        let written = file.write(&json)?;
        let end = file.stream_position()?;
        if written < json.len() {
            // The disk is full. Half a line would spoil the next one too.
            return file.set_len(end - written as u64);
        }
        // Whoever holds the lock is rotating. Once it has, the name leads to a small new file.
        if end > limit / 2 && file.try_lock().is_ok() && fs::metadata(&self.current)?.len() >= end {
            fs::rename(&self.current, self.previous())?;
        }
        Ok(())
    }
}
