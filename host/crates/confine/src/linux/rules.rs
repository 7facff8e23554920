//! The Landlock rules of a process.

use super::check;
use crate::{Access, cannot_confine};
use hookbox_common::{Context, Error, Result, bail};
use landlock::{ABI, Access as _, AccessFs, BitFlags, PathBeneath, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use std::os::fd::OwnedFd;
use std::path::Path;

/// The newest rights that are asked for. An older kernel leaves some out, and seccomp covers those.
const RIGHTS: ABI = ABI::V9;
const DEVICES: &[&str] = &["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];
/// Every program's start reads this, so it does not wait for the supervisor to open it.
const LIBRARY_LIST: &str = "/etc/ld.so.cache";

/// The kernel's version of Landlock.
#[derive(Clone, Copy)]
pub(super) struct Version(libc::c_long);

impl Version {
    pub(super) fn of_kernel() -> Result<Self> {
        const ASK_VERSION: u32 = 1;
        // SAFETY: with this flag, the call reads no memory.
        let asked = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0, 0, ASK_VERSION) };
        check(asked).map(Self).map_err(|fault| match fault.raw_os_error() {
            Some(libc::EOPNOTSUPP) => {
                cannot_confine("Landlock is switched off", "add `landlock` to the kernel's `lsm=` option")
            }
            _ => cannot_confine(
                format_args!("the kernel has no Landlock, or a container hides it ({fault})"),
                "use Linux 5.14 or later, and a container that allows the `landlock_*` calls",
            ),
        })
    }

    /// Whether it can tell one local socket from another. Without that, a process gets none.
    pub(super) fn covers_local_sockets(self) -> bool {
        self.0 >= 9
    }

    /// Whether the kernel is at least 5.19, where a signal cannot make a supervised call happen twice.
    pub(super) fn has_killable_waits(self) -> bool {
        self.0 >= 2
    }
}

pub(super) fn ruleset(access: &Access, temp: &Path, version: Version) -> Result<OwnedFd> {
    if let Some(socket) = access.sockets.first()
        && !version.covers_local_sockets()
    {
        let cause = format_args!("this kernel cannot grant the socket {} alone", socket.display());
        return Err(cannot_confine(cause, "use TCP with the grant `network`"));
    }
    let read = AccessFs::from_read(RIGHTS);
    let mut rules: Vec<(&Path, BitFlags<AccessFs>)> = vec![
        (temp, AccessFs::from_all(RIGHTS) & !(AccessFs::MakeChar | AccessFs::MakeBlock)),
        (Path::new(LIBRARY_LIST), read),
    ];
    rules.extend(DEVICES.iter().map(|device| (Path::new(device), AccessFs::ReadFile | AccessFs::WriteFile)));
    rules.extend(access.readable.iter().map(|place| (&**place, read)));
    rules.extend(access.sockets.iter().map(|socket| (&**socket, AccessFs::ResolveUnix.into())));
    match create(&rules).context("Hookbox could not confine it").map_err(Error::own)? {
        Some(ruleset) => Ok(ruleset),
        None => bail!("it did not run, because Landlock has stopped answering"),
    }
}

fn create(rules: &[(&Path, BitFlags<AccessFs>)]) -> Result<Option<OwnedFd>, Box<dyn std::error::Error>> {
    let mut ruleset =
        Ruleset::default().handle_access(AccessFs::from_all(RIGHTS))?.scope(Scope::from_all(RIGHTS))?.create()?;
    for (place, rights) in rules {
        match rustix::fs::open(*place, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()) {
            Ok(opened) => ruleset = ruleset.add_rule(PathBeneath::new(opened, *rights))?,
            Err(Errno::NOENT | Errno::NOTDIR | Errno::ACCESS | Errno::LOOP | Errno::NAMETOOLONG) => {}
            Err(fault) => return Err(fault.into()),
        }
    }
    Ok(ruleset.into())
}
