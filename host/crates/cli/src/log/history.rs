//! Reads the log's two files, and follows it.

use crate::disk;
use anyhow::{Context, Result, anyhow};
use hookbox_engine::audit::Journal;
use hookbox_engine::store::{Dirs, owner};
use std::fs::{self, File};
use std::io::{Read, Seek};
use std::path::PathBuf;

/// The whole log, and the open file that it goes on in.
#[derive(Default)]
pub(crate) struct History {
    text: Vec<u8>,
    path: PathBuf,
    file: Option<File>,
}

impl History {
    pub(crate) fn read(dirs: &Dirs) -> Result<Self> {
        let journal = Journal::decisions(dirs);
        let mut history = Self::default();
        for path in [journal.previous(), journal.current] {
            history.path = path;
            history.open()?;
        }
        Ok(history)
    }

    /// Goes on in the file that `path` leads to now.
    fn open(&mut self) -> Result<()> {
        // Half a line at the end of one file would spoil the first of the next.
        self.text.truncate(self.whole());
        let opened = disk::if_there(&self.path, File::open(&self.path));
        self.file = opened.map_err(|fault| anyhow!("{fault:#}{}", owner::advice(&self.path)))?;
        self.read_on()
    }

    fn read_on(&mut self) -> Result<()> {
        let read = self.file.as_mut().map_or(Ok(0), |file| file.read_to_end(&mut self.text));
        read.map(drop).with_context(|| disk::cannot_read(&self.path))
    }

    /// The length of the text without a last line that is still being written.
    fn whole(&self) -> usize {
        memchr::memrchr(b'\n', &self.text).map_or(0, |end| end + 1)
    }

    pub(crate) fn newest_first(&self) -> impl Iterator<Item = &[u8]> {
        let mut rest = &self.text[..self.whole()];
        std::iter::from_fn(move || {
            let (_, before_end) = rest.split_last()?;
            let start = memchr::memrchr(b'\n', before_end).map_or(0, |end| end + 1);
            rest = &rest[..start];
            Some(&before_end[start..])
        })
    }

    /// Drops what has been shown and reads what has come since, also across a rotation.
    pub(crate) fn advance(&mut self) -> Result<()> {
        self.text.drain(..self.whole());
        self.read_on()?;
        let position = self.file.as_mut().map(Seek::stream_position).transpose()?;
        if position.is_none() || fs::metadata(&self.path).ok().map(|named| named.len()) < position {
            self.read_on()?;
            self.open()?;
        }
        Ok(())
    }
}
