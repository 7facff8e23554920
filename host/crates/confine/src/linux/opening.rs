//! Answers `open`. The supervisor opens what Landlock's rules cannot describe, and leaves the rest to them.

use super::caller::{Caller, SHARED_MEMORY};
use super::changes::{open_exactly, permission_bits};
use super::listener::Reply;
use super::request::Named;
use super::supervisor::Supervisor;
use crate::refusal::Refused;
use hookbox_common::paths;
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// Here a process may read what every user may. That leaves out `/etc/shadow`, also for root.
const PUBLIC_PLACES: &[&str] = &[
    "/etc",
    "/run/systemd/resolve",
    "/run/resolvconf",
    "/run/NetworkManager",
    "/mnt/wsl/resolv.conf",
    "/proc/cpuinfo",
    "/proc/filesystems",
    "/proc/loadavg",
    "/proc/meminfo",
    "/proc/stat",
    "/proc/sys",
    "/proc/uptime",
    "/proc/version",
    "/sys/devices/system",
    "/sys/fs/cgroup",
    "/sys/kernel/mm",
];
/// What a process may read of itself in `/proc`. Of other processes, it may read nothing.
const OWN_PROC_FILES: &[&str] = &[
    "auxv",
    "cgroup",
    "cmdline",
    "fd",
    "limits",
    "maps",
    "mountinfo",
    "mounts",
    "smaps",
    "stat",
    "statm",
    "status",
    "task",
];
/// The flags that keep their meaning when the supervisor opens a file.
const PASSED_FLAGS: OFlags = OFlags::ACCMODE
    .union(OFlags::CREATE)
    .union(OFlags::EXCL)
    .union(OFlags::TRUNC)
    .union(OFlags::APPEND)
    .union(OFlags::DIRECTORY)
    .union(OFlags::SYNC);

impl Supervisor {
    pub(super) fn open(&self, caller: &Caller, file: Named, flags: i32, mode: u32) -> io::Result<Reply> {
        let flags = OFlags::from_bits_retain(flags.cast_unsigned());
        if flags.contains(OFlags::PATH) {
            return Ok(Reply::GoOn);
        }
        // Such a file has no name to check until it is linked. Programs then make one with a name.
        if flags.contains(OFlags::TMPFILE) {
            return Err(Errno::OPNOTSUPP.into());
        }
        let writes = flags.intersects(OFlags::ACCMODE | OFlags::CREATE | OFlags::TRUNC);
        let real = match caller.spelt(file) {
            Ok(spelt) if writes || spelt.starts_with(SHARED_MEMORY) => self.file_to_write(caller, &spelt, file, flags),
            Ok(spelt) => self.file_to_read(caller, &spelt, file),
            Err(_) => None,
        };
        let Some(real) = real else {
            // Before Linux 6.2, Landlock would let a file that is opened for reading be emptied.
            let is_for_writing = [OFlags::WRONLY, OFlags::RDWR].contains(&(flags & OFlags::ACCMODE));
            return if flags.contains(OFlags::TRUNC) && !is_for_writing {
                Err(Errno::ACCESS.into())
            } else {
                Ok(Reply::GoOn)
            };
        };
        let mode = if flags.contains(OFlags::CREATE) { permission_bits(caller.masked(mode)?) } else { Mode::empty() };
        // A FIFO that has just taken the file's place would make the supervisor wait.
        let opened = open_exactly(&real, (flags & PASSED_FLAGS) | OFlags::NONBLOCK, mode)?;
        rustix::fs::fcntl_setfl(&opened, flags & (OFlags::APPEND | OFlags::NONBLOCK))?;
        Ok(Reply::Opened { file: opened, closes_on_exec: flags.contains(OFlags::CLOEXEC) })
    }

    fn file_to_write(&self, caller: &Caller, spelt: &Path, file: Named, flags: OFlags) -> Option<PathBuf> {
        // `/dev/stdout` and its like would lead to the supervisor's own descriptors.
        if spelt.starts_with("/proc") || (spelt.starts_with("/dev") && !spelt.starts_with(SHARED_MEMORY)) {
            return None;
        }
        let real = caller.resolve(spelt, file.follows);
        let found = real.symlink_metadata();
        if !self.may_change(&real) {
            if found.is_ok() || (flags.contains(OFlags::CREATE) && real.parent().is_some_and(Path::exists)) {
                self.note(Refused::Write(real));
            }
            return None;
        }
        if found.is_ok_and(|found| !found.is_file()) { None } else { Some(real) }
    }

    fn file_to_read(&self, caller: &Caller, spelt: &Path, file: Named) -> Option<PathBuf> {
        let plain = paths::normalise(spelt);
        // Distributions link their software's settings into /etc, as Debian does Java's and OpenSSL's.
        if is_in_public_place(&plain) || plain.starts_with("/usr") {
            let real = caller.resolve(spelt, file.follows);
            if is_in_public_place(&real) && is_readable_by_all(&real) {
                return Some(real);
            }
        }
        if plain.starts_with(&self.temp) || self.access.readable.iter().any(|place| plain.starts_with(place)) {
            return None;
        }
        let own = plain.strip_prefix("/proc/self").or(plain.strip_prefix("/proc/thread-self"));
        if let Ok(name) = own {
            return OWN_PROC_FILES.iter().find(|known| name == **known).map(|name| caller.in_proc(name));
        }
        if !["/proc", "/sys", "/dev"].iter().any(|folder| plain.starts_with(folder)) {
            self.note(Refused::Read(plain));
        }
        None
    }
}

fn is_in_public_place(path: &Path) -> bool {
    PUBLIC_PLACES.iter().any(|place| path.starts_with(place))
}

fn is_readable_by_all(real: &Path) -> bool {
    let has_bit = |path: &Path, bit: u32| {
        path.symlink_metadata().is_ok_and(|found| found.mode() & bit != 0 && (found.is_file() || found.is_dir()))
    };
    has_bit(real, libc::S_IROTH) && real.ancestors().skip(1).all(|folder| has_bit(folder, libc::S_IXOTH))
}
