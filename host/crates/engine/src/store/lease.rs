//! A lock between processes that a stopped one, as after Ctrl-Z, cannot hold for ever.
//!
//! A holder shows that it is at work by touching the lock's file. Once it has not done so for too
//! long, a waiter deletes that file, and all go on with a new one.

use super::files::{self, Stamp};
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

/// A lock that has been taken. Dropping it frees the lock.
pub(crate) struct Lease {
    file: File,
    path: PathBuf,
}

impl Lease {
    /// Shows waiters that the holder is still at work.
    pub(crate) fn renew(&self) {
        _ = self.file.set_modified(SystemTime::now());
    }

    /// Whether no waiter has taken the lock away.
    pub(crate) fn is_held(&self) -> bool {
        let own = self.file.metadata().and_then(|file| Stamp::from_metadata(&file));
        own.is_ok_and(|own| Stamp::of(&self.path).ok() == Some(own))
    }
}

/// One who wants a lock.
pub(crate) struct Waiter {
    path: PathBuf,
    /// How long a holder may go without renewing.
    patience: Duration,
    /// The lock's file as it was last seen, and since when it has been so.
    seen: Option<(Stamp, Instant)>,
}

impl Waiter {
    pub(crate) fn new(path: PathBuf, patience: Duration) -> Self {
        Self { path, patience, seen: None }
    }

    /// Takes the lock if it is free. The caller sleeps between tries.
    pub(crate) fn try_take(&mut self) -> io::Result<Option<Lease>> {
        if let Some(file) = try_lock(&self.path)? {
            let lease = Lease { file, path: self.path.clone() };
            lease.renew();
            return Ok(Some(lease));
        }
        let Ok(stamp) = Stamp::of(&self.path) else {
            return Ok(None);
        };
        match self.seen {
            Some((seen, since)) if seen == stamp && since.elapsed() > self.patience => self.take_away(stamp)?,
            Some((seen, _)) if seen == stamp => {}
            _ => self.seen = Some((stamp, Instant::now())),
        }
        Ok(None)
    }

    /// Waiters lose patience together, so a second lock keeps one from deleting another's new file.
    fn take_away(&self, stale: Stamp) -> io::Result<()> {
        let turn = try_lock(&self.path.with_added_extension("takeover"))?;
        if turn.is_some() && Stamp::of(&self.path).ok() == Some(stale) {
            fs::remove_file(&self.path)?;
        }
        Ok(())
    }
}

fn try_lock(path: &Path) -> io::Result<Option<File>> {
    let file = files::open_private(path, File::options().write(true))?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(fault)) => Err(fault),
    }
}
