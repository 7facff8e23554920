//! Reads files of a bounded size, never waiting for a pipe, and tells when one was made.

use crate::{paths, text};
use cap_std::ambient_authority;
use cap_std::fs::Dir;
use std::fs::{File, OpenOptions};
use std::io::{self, Read};
use std::path::Path;
use std::time::SystemTime;

/// Reads a regular file of at most `limit` bytes.
pub fn read(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, NO_WAIT);
    read_open(options.read(true).open(path)?, limit)
}

/// Like [`read`], for a file that must really lie inside the resolved folder `root`.
pub fn read_beneath(root: &Path, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let target = paths::resolve(path);
    let Ok(inside) = target.strip_prefix(root) else {
        return Err(io::Error::other("it leads outside the project"));
    };
    let mut options = cap_std::fs::OpenOptions::new();
    #[cfg(unix)]
    cap_std::fs::OpenOptionsExt::custom_flags(&mut options, NO_WAIT);
    let file = Dir::open_ambient_dir(root, ambient_authority())?.open_with(inside, options.read(true))?;
    read_open(file.into_std(), limit)
}

/// When a file, folder or link was made, if its disk says. With musl, the standard library cannot ask.
#[cfg(target_os = "linux")]
pub fn birth_time(path: &Path) -> Option<SystemTime> {
    use rustix::fs::{AtFlags, CWD, StatxFlags, statx};
    let found = statx(CWD, path, AtFlags::SYMLINK_NOFOLLOW, StatxFlags::BTIME).ok()?;
    if found.stx_mask & StatxFlags::BTIME.bits() == 0 {
        return None;
    }
    let since_epoch = std::time::Duration::new(found.stx_btime.tv_sec.try_into().ok()?, found.stx_btime.tv_nsec);
    Some(SystemTime::UNIX_EPOCH + since_epoch)
}

/// When a file, folder or link was made, if its disk says.
#[cfg(not(target_os = "linux"))]
pub fn birth_time(path: &Path) -> Option<SystemTime> {
    path.symlink_metadata().ok()?.created().ok()
}

/// Without it, opening a FIFO waits for a writer.
#[cfg(unix)]
const NO_WAIT: i32 = rustix::fs::OFlags::NONBLOCK.bits().cast_signed();

/// Like [`read`], for a file that is open.
pub fn read_open(file: File, limit: usize) -> io::Result<Vec<u8>> {
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let too_large = || io::Error::other(format!("it is larger than the limit of {}", text::size(limit)));
    if metadata.len() > limit as u64 {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    file.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit { Err(too_large()) } else { Ok(bytes) }
}
