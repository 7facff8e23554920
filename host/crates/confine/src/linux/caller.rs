//! The thread whose call is being answered: its memory, and the files that it means.

use super::request::Named;
use hookbox_common::paths;
use rustix::io::Errno;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

/// Most paths are shorter, and reading fewer bytes is faster.
const USUAL_PATH_LIMIT: usize = 256;
const PATH_LIMIT: usize = 4096;
/// All processes share this folder, so a confined one gets its temp folder in its place.
pub(super) const SHARED_MEMORY: &str = "/dev/shm";

pub(super) struct Caller<'a> {
    pub thread: u32,
    pub temp: &'a Path,
}

impl Caller<'_> {
    /// The caller's own part of `/proc`.
    pub(super) fn in_proc(&self, name: impl AsRef<Path>) -> PathBuf {
        Path::new("/proc").join(self.thread.to_string()).join(name)
    }

    pub(super) fn read(&self, address: u64, bytes: &mut [u8]) -> io::Result<()> {
        File::open(self.in_proc("mem"))?.read_exact_at(bytes, address).map_err(|_| Errno::FAULT.into())
    }

    /// A copy of the C string at this address.
    pub(super) fn text(&self, address: u64) -> io::Result<PathBuf> {
        let memory = File::open(self.in_proc("mem"))?;
        for limit in [USUAL_PATH_LIMIT, PATH_LIMIT] {
            let mut bytes = vec![0; limit];
            let count = memory.read_at(&mut bytes, address).map_err(|_| Errno::FAULT)?;
            if let Some(end) = bytes[..count].iter().position(|byte| *byte == 0) {
                bytes.truncate(end);
                return Ok(OsString::from_vec(bytes).into());
            }
        }
        Err(Errno::NAMETOOLONG.into())
    }

    /// The absolute path as it is spelt.
    pub(super) fn spelt(&self, named: Named) -> io::Result<PathBuf> {
        if named.address == 0 {
            return self.opened_at(named.base);
        }
        let written = self.text(named.address)?;
        if written.as_os_str().is_empty() && !named.may_be_empty {
            return Err(Errno::NOENT.into());
        }
        if written.is_absolute() { Ok(written) } else { Ok(self.opened_at(named.base)?.join(written)) }
    }

    /// Where the file really is.
    pub(super) fn locate(&self, named: Named) -> io::Result<PathBuf> {
        let spelt = self.spelt(named)?;
        // The C library changes the mode of an open file by this name.
        let descriptor = spelt.strip_prefix("/proc/self/fd").ok().and_then(|number| number.to_str()?.parse().ok());
        match descriptor {
            Some(descriptor) => self.opened_at(descriptor),
            None => Ok(self.resolve(&spelt, named.follows && named.address != 0)),
        }
    }

    pub(super) fn resolve(&self, spelt: &Path, follows: bool) -> PathBuf {
        let path = spelt.strip_prefix(SHARED_MEMORY).map_or_else(|_| spelt.into(), |name| self.temp.join(name));
        if follows { paths::resolve_near(&path, self.temp) } else { paths::resolve_entry(&path, self.temp) }
    }

    fn opened_at(&self, descriptor: i32) -> io::Result<PathBuf> {
        let link = if descriptor == libc::AT_FDCWD { "cwd".into() } else { format!("fd/{descriptor}") };
        let path = fs::read_link(self.in_proc(link)).map_err(|_| Errno::BADF)?;
        // A pipe or a socket has no path.
        if path.is_absolute() { Ok(path) } else { Err(Errno::PERM.into()) }
    }

    /// The mode that a new file of the caller's gets.
    pub(super) fn masked(&self, mode: u32) -> io::Result<u32> {
        Ok(mode & !self.status("Umask:", 8)?)
    }

    pub(super) fn process(&self) -> io::Result<i32> {
        Ok(self.status("Tgid:", 10)?.cast_signed())
    }

    fn status(&self, key: &str, radix: u32) -> io::Result<u32> {
        let status = fs::read(self.in_proc("status"))?;
        let status = String::from_utf8_lossy(&status);
        let value = status.lines().find_map(|line| u32::from_str_radix(line.strip_prefix(key)?.trim(), radix).ok());
        value.ok_or_else(|| Errno::SRCH.into())
    }
}
