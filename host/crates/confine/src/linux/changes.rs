//! Makes the changes to files that a confined process asks for. Each is checked by its real path, and
//! then made without following any symlink, so a link that appears in between leads nowhere.

use super::caller::Caller;
use super::request::Change;
use super::supervisor::Supervisor;
use crate::refusal::Refused;
use hookbox_common::paths;
use rustix::fs::{self, AtFlags, CWD, Gid, Mode, OFlags, RenameFlags, ResolveFlags, Timespec, Timestamps, Uid};
use rustix::io::Errno;
use std::ffi::OsStr;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Component, Path, PathBuf};

/// A folder is searched for what is protected before it moves. A program copies a larger one instead.
const SEARCH_LIMIT: usize = 50_000;

pub(super) fn open_exactly(real: &Path, flags: OFlags, mode: Mode) -> io::Result<OwnedFd> {
    Ok(fs::openat2(CWD, real, flags | OFlags::CLOEXEC, mode, ResolveFlags::NO_SYMLINKS)?)
}

/// Leaves out the bits that would let a file run as its owner.
pub(super) fn permission_bits(mode: u32) -> Mode {
    Mode::from_bits_truncate(mode & 0o1777)
}

/// The open folder that holds a file, and the file's name there.
fn entry(real: &Path) -> io::Result<(OwnedFd, &OsStr)> {
    let (Some(folder), Some(name)) = (real.parent(), real.file_name()) else {
        return Err(Errno::BUSY.into());
    };
    Ok((open_exactly(folder, OFlags::PATH | OFlags::DIRECTORY, Mode::empty())?, name))
}

impl Supervisor {
    pub(super) fn may_change(&self, real: &Path) -> bool {
        real.starts_with(&self.temp) || self.access.writable.may_change(real)
    }

    fn is_inside_temp(&self, real: &Path) -> bool {
        real.parent().is_some_and(|folder| folder.starts_with(&self.temp))
    }

    fn check(&self, is_allowed: bool, real: &Path) -> io::Result<()> {
        if is_allowed { Ok(()) } else { self.refuse(Refused::Write(real.into())) }
    }

    fn check_replacing(&self, real: &Path) -> io::Result<()> {
        self.check(self.is_inside_temp(real) || self.access.writable.may_replace(real), real)
    }

    /// The real path of a file that exists and may be changed.
    fn changeable(&self, real: PathBuf) -> io::Result<PathBuf> {
        real.symlink_metadata()?;
        self.check(self.may_change(&real), &real)?;
        Ok(real)
    }

    pub(super) fn change(&self, caller: &Caller, change: Change) -> io::Result<()> {
        match change {
            Change::MakeFolder { folder, mode } => self.make_folder(&caller.locate(folder)?, caller.masked(mode)?),
            Change::Remove { file, is_folder } => {
                let real = self.changeable(caller.locate(file)?)?;
                self.check_replacing(&real)?;
                let (folder, name) = entry(&real)?;
                Ok(fs::unlinkat(folder, name, if is_folder { AtFlags::REMOVEDIR } else { AtFlags::empty() })?)
            }
            Change::Rename { from, to, flags } => {
                self.rename(&caller.locate(from)?, &caller.locate(to)?, RenameFlags::from_bits_retain(flags))
            }
            Change::HardLink { from, to } => {
                self.hard_link(&self.changeable(caller.locate(from)?)?, &caller.locate(to)?)
            }
            Change::Symlink { target, link } => {
                let (target, link) = (caller.text(target)?, caller.locate(link)?);
                self.check_replacing(&link)?;
                self.check_symlink(&link, &target)?;
                let (folder, name) = entry(&link)?;
                Ok(fs::symlinkat(target, folder, name)?)
            }
            Change::Truncate { file, size } => {
                let real = self.changeable(caller.locate(file)?)?;
                Ok(fs::ftruncate(open_exactly(&real, OFlags::WRONLY | OFlags::NONBLOCK, Mode::empty())?, size)?)
            }
            Change::SetMode { file, mode } => {
                let real = self.changeable(caller.locate(file)?)?;
                let opened = open_exactly(&real, OFlags::PATH | OFlags::NOFOLLOW, Mode::empty())?;
                Ok(fs::chmod(format!("/proc/self/fd/{}", opened.as_raw_fd()), permission_bits(mode))?)
            }
            Change::SetOwner { file, user, group } => {
                let real = self.changeable(caller.locate(file)?)?;
                let user = if user == u32::MAX { None } else { Some(Uid::from_raw(user)) };
                let group = if group == u32::MAX { None } else { Some(Gid::from_raw(group)) };
                let (folder, name) = entry(&real)?;
                Ok(fs::chownat(folder, name, user, group, AtFlags::SYMLINK_NOFOLLOW)?)
            }
            Change::SetTimes { file, times } => {
                let real = self.changeable(caller.locate(file)?)?;
                let (folder, name) = entry(&real)?;
                Ok(fs::utimensat(folder, name, &timestamps(caller, times)?, AtFlags::SYMLINK_NOFOLLOW)?)
            }
        }
    }

    fn make_folder(&self, real: &Path, mode: u32) -> io::Result<()> {
        // `mkdir -p` tries every folder on the way.
        if real.symlink_metadata().is_ok() {
            return Err(Errno::EXIST.into());
        }
        let (folder, name) = entry(real)?;
        self.check(self.may_change(real), real)?;
        Ok(fs::mkdirat(folder, name, permission_bits(mode))?)
    }

    fn hard_link(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.check(self.may_change(to), to)?;
        if !from.symlink_metadata()?.is_file() {
            return Err(Errno::PERM.into());
        }
        let ((from_folder, from_name), (to_folder, to_name)) = (entry(from)?, entry(to)?);
        Ok(fs::linkat(from_folder, from_name, to_folder, to_name, AtFlags::empty())?)
    }

    fn rename(&self, from: &Path, to: &Path, flags: RenameFlags) -> io::Result<()> {
        if !(RenameFlags::NOREPLACE | RenameFlags::EXCHANGE).contains(flags) {
            return Err(Errno::INVAL.into());
        }
        self.check_move(from, to)?;
        if flags.contains(RenameFlags::EXCHANGE) {
            self.check_move(to, from)?;
        }
        let ((from_folder, from_name), (to_folder, to_name)) = (entry(from)?, entry(to)?);
        Ok(fs::renameat_with(from_folder, from_name, to_folder, to_name, flags)?)
    }

    fn check_move(&self, from: &Path, to: &Path) -> io::Result<()> {
        let is_file = from.symlink_metadata()?.is_file();
        self.check_replacing(from)?;
        self.check_replacing(to)?;
        if is_file || (self.is_inside_temp(from) && self.is_inside_temp(to)) {
            return Ok(());
        }
        // The process can fill a folder in its temp folder unseen. Told that it is on another disk, it copies.
        if self.is_inside_temp(from) {
            return Err(Errno::XDEV.into());
        }
        for (count, found) in walkdir::WalkDir::new(from).follow_root_links(false).into_iter().enumerate() {
            let found = found?;
            if count > SEARCH_LIMIT {
                return Err(Errno::XDEV.into());
            }
            self.check(self.may_change(found.path()), found.path())?;
            if found.path_is_symlink() {
                let inside = found.path().strip_prefix(from).map_err(|_| Errno::INVAL)?;
                self.check_symlink(&paths::normalise(&to.join(inside)), &found.path().read_link()?)?;
            }
        }
        Ok(())
    }

    /// The agent and the user follow the links that a hook leaves behind, so none may lead out.
    fn check_symlink(&self, link: &Path, target: &Path) -> io::Result<()> {
        if self.is_inside_temp(link) {
            return Ok(());
        }
        // After a name, `..` would lead elsewhere once that name became a link.
        let mut after_first_name = target.components().skip_while(|part| !matches!(part, Component::Normal(_)));
        let turns_back = after_first_name.any(|part| part == Component::ParentDir);
        let reached = paths::resolve(&link.parent().unwrap_or(link).join(target));
        if turns_back || !self.access.writable.may_change(&reached) {
            return self.refuse(Refused::Link(link.into()));
        }
        Ok(())
    }
}

fn timestamps(caller: &Caller, address: u64) -> io::Result<Timestamps> {
    if address == 0 {
        let now = Timespec { tv_sec: 0, tv_nsec: fs::UTIME_NOW };
        return Ok(Timestamps { last_access: now, last_modification: now });
    }
    let mut numbers = [[0; 8]; 4];
    caller.read(address, numbers.as_flattened_mut())?;
    let [access_seconds, access_nanos, change_seconds, change_nanos] = numbers.map(i64::from_ne_bytes);
    Ok(Timestamps {
        last_access: Timespec { tv_sec: access_seconds, tv_nsec: access_nanos },
        last_modification: Timespec { tv_sec: change_seconds, tv_nsec: change_nanos },
    })
}
