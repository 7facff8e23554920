//! The standard streams of a run. An agent may hand over pipes that do not block, on which an
//! ordinary read or write fails as soon as it would have to wait.

#[cfg(unix)]
use rustix::event::{PollFd, PollFlags, poll};
#[cfg(unix)]
use rustix::io::Errno;
use std::io::{self, Read, Write};
use std::time::Instant;

/// Stdin that gives up at the deadline, should the agent never close it.
pub struct Stdin(pub Option<Instant>);

#[cfg(unix)]
impl Read for Stdin {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let stdin = rustix::stdio::stdin();
        let mut must_wait = self.0.is_some();
        loop {
            let left = self.0.and_then(|deadline| deadline.saturating_duration_since(Instant::now()).try_into().ok());
            if must_wait && poll(&mut [PollFd::new(&stdin, PollFlags::IN)], left.as_ref())? == 0 {
                return Err(io::Error::other("stdin was still open at the deadline"));
            }
            match rustix::io::read(stdin, &mut *buffer) {
                Err(Errno::AGAIN) => must_wait = true,
                read => return Ok(read?),
            }
        }
    }
}

#[cfg(not(unix))]
impl Read for Stdin {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        _ = self.0;
        io::stdin().read(buffer)
    }
}

/// Whether something arrives on stdin within a moment.
#[cfg(unix)]
pub fn has_input() -> bool {
    let stdin = rustix::stdio::stdin();
    let moment = rustix::event::Timespec { tv_sec: 1, tv_nsec: 0 };
    _ = poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&moment));
    rustix::io::ioctl_fionread(stdin).is_ok_and(|waiting| waiting > 0)
}

/// Windows cannot look without reading, so whatever is no terminal counts.
#[cfg(not(unix))]
pub fn has_input() -> bool {
    true
}

/// An output stream that waits for a slow reader.
pub struct Patient<Stream>(pub Stream);

#[cfg(unix)]
impl<Stream: std::os::fd::AsFd> Write for Patient<Stream> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        loop {
            match rustix::io::write(&self.0, bytes) {
                Err(Errno::AGAIN) => _ = poll(&mut [PollFd::new(&self.0, PollFlags::OUT)], None)?,
                written => return Ok(written?),
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(not(unix))]
impl<Stream: Write> Write for Patient<Stream> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
