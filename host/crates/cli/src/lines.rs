//! Reads long files line by line, in bounded memory.

use std::io::{self, BufRead, BufReader, Read};

pub(crate) struct Lines<R> {
    reader: BufReader<R>,
    line: Vec<u8>,
    limit: usize,
}

impl<R: Read> Lines<R> {
    /// Of a line with more than `limit` bytes, only the start is read.
    pub(crate) fn new(source: R, limit: usize) -> Self {
        Self { reader: BufReader::with_capacity(64 << 10, source), line: Vec::new(), limit }
    }

    /// The next line, with its line end if it has one.
    pub(crate) fn read(&mut self) -> io::Result<Option<&[u8]>> {
        self.line.clear();
        if self.reader.by_ref().take(self.limit as u64).read_until(b'\n', &mut self.line)? == 0 {
            return Ok(None);
        }
        if self.line.len() == self.limit && !self.line.ends_with(b"\n") {
            self.reader.skip_until(b'\n')?;
        }
        Ok(Some(&self.line))
    }
}
