//! A file of JSON lines that many processes append to, and that stays within a size.

use crate::store::{Dirs, files};
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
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
        let mut end = write_whole(&mut file, &json)?;
        let start = end.saturating_sub(json.len() as u64);
        // Looking before the write would take another process's write in progress for a torn line.
        if start > 0 && byte_at(&mut file, start - 1)? != b'\n' {
            self.blank_out(start, json.len() - 1)?;
            end = write_whole(&mut file, &json)?;
        }
        // Whoever holds the lock is rotating. Once it has, the name leads to a small new file.
        if end > limit / 2 && file.try_lock().is_ok() && fs::metadata(&self.current)?.len() >= end {
            fs::rename(&self.current, self.previous())?;
        }
        Ok(())
    }

    /// Turns a line that has landed behind a torn one into spaces, so that its end ends the torn one.
    fn blank_out(&self, start: u64, length: usize) -> io::Result<()> {
        let mut file = File::options().write(true).open(&self.current)?;
        // A shorter file is a new one, after a rotation.
        if file.metadata()?.len() > start + length as u64 {
            file.seek(SeekFrom::Start(start))?;
            file.write_all(&vec![b' '; length])?;
        }
        Ok(())
    }
}

/// Appends all of a line or none, and returns where it ends.
fn write_whole(file: &mut File, line: &[u8]) -> io::Result<u64> {
    let written = file.write(line)?;
    let end = file.stream_position()?;
    if written < line.len() {
        file.set_len(end - written as u64)?;
        return Err(io::ErrorKind::StorageFull.into());
    }
    Ok(end)
}

fn byte_at(file: &mut File, position: u64) -> io::Result<u8> {
    let mut byte = [0];
    #[cfg(unix)]
    std::os::unix::fs::FileExt::read_exact_at(file, &mut byte, position)?;
    #[cfg(windows)]
    std::os::windows::fs::FileExt::seek_read(file, &mut byte, position)?;
    Ok(byte[0])
}
