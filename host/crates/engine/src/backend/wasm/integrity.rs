//! Keeps damaged native code from running. A cache entry ends with the digest of the rest of it.
//!
//! Hashing an entry takes longer than a whole event, so an empty marker file records that it was
//! done. The marker is named after the state of the entry's file, so any write outdates it.
#![allow(unsafe_code, reason = "the time since the boot comes from the C library")]

use crate::store::files::{self, Stamp};
use sha2::{Digest, Sha256};
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

const DIGEST_SIZE: usize = 32;
const MARKER_PREFIX: &str = "verified-";
/// A failing disk changes bytes without a write, so this bounds how long that can go unseen.
const MARKER_LIFE: Duration = Duration::from_secs(10 * 60);

/// When an entry is hashed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verify {
    Always,
    /// The entry is hashed only if it has changed, or was last hashed a while ago or before the machine started.
    IfDue,
}

pub(super) fn append_digest(code: &mut Vec<u8>) {
    let digest = Sha256::digest(&code);
    code.extend_from_slice(&digest);
}

/// Whether an entry is as it was written. One that is not is deleted.
pub(super) fn is_intact(entry: &Path, metadata: &Metadata, verify: Verify) -> io::Result<bool> {
    let marker = marker(entry, metadata)?;
    if verify == Verify::IfDue && is_fresh(&marker) {
        return Ok(true);
    }
    if !matches_digest(entry)? {
        _ = fs::remove_file(marker);
        _ = fs::remove_file(entry);
        return Ok(false);
    }
    files::remove_old(entry.parent().unwrap_or(entry), MARKER_PREFIX, MARKER_LIFE);
    // On a read-only disk, each event hashes the entry.
    _ = files::open_private(&marker, File::options().write(true)).and_then(|file| file.set_modified(SystemTime::now()));
    Ok(true)
}

fn marker(entry: &Path, metadata: &Metadata) -> io::Result<PathBuf> {
    Ok(entry.with_file_name(format!("{MARKER_PREFIX}{}", Stamp::from_metadata(metadata)?)))
}

/// A disk can lose in a power cut what it had claimed to have stored, so an earlier boot's marker does not count.
fn is_fresh(marker: &Path) -> bool {
    let Ok(verified) = fs::metadata(marker).and_then(|marker| marker.modified()) else {
        return false;
    };
    verified.elapsed().is_ok_and(|age| age < MARKER_LIFE.min(uptime()))
}

#[cfg(unix)]
fn uptime() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer outlives the call. If the call fails, the time stays zero.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    Duration::from_secs(time.tv_sec.try_into().unwrap_or_default())
}

#[cfg(not(unix))]
fn uptime() -> Duration {
    Duration::MAX
}

fn matches_digest(entry: &Path) -> io::Result<bool> {
    let mut file = File::open(entry)?;
    let Some(code_size) = file.metadata()?.len().checked_sub(DIGEST_SIZE as u64) else {
        return Ok(false);
    };
    let mut code = (&file).take(code_size);
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 64 << 10];
    while let count @ 1.. = code.read(&mut buffer)? {
        hasher.update(&buffer[..count]);
    }
    let mut stored = [0; DIGEST_SIZE];
    file.read_exact(&mut stored)?;
    Ok(hasher.finalize()[..] == stored)
}
