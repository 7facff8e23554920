//! The system calls that the supervisor answers. The filter hands over exactly those that decode here.

use libc::{AT_EMPTY_PATH, AT_FDCWD, AT_REMOVEDIR, AT_SYMLINK_FOLLOW, AT_SYMLINK_NOFOLLOW, c_long};

/// It has the same number on every architecture, though the C library names it on only some.
const SYS_FCHMODAT2: c_long = 452;
/// How `ioprio_set` and `setpriority` say that their target is one process.
const IO_OF_PROCESS: i32 = 1;
const PRIORITY_OF_PROCESS: i32 = 0;
/// As the target of a signal, this means every process.
pub(super) const EVERY_PROCESS: i32 = -1;

/// A file as a call names it.
#[derive(Clone, Copy)]
pub(super) struct Named {
    /// The descriptor at which a relative path starts.
    pub base: i32,
    /// Where the path is in the caller's memory. With 0, the descriptor itself is meant.
    pub address: u64,
    /// Whether a symlink at the path's end is followed.
    pub follows: bool,
    /// Whether an empty path also means the descriptor itself.
    pub may_be_empty: bool,
}

pub(super) enum Request {
    Open {
        file: Named,
        flags: i32,
        mode: u32,
    },
    Change(Change),
    /// A signal or another effect on a process, or with a negative id on a group.
    Affect(i32),
    NewSession,
    SetGroup {
        process: i32,
        group: i32,
    },
    Socket {
        family: i32,
        kind: i32,
    },
    SocketPair {
        kind: i32,
    },
}

pub(super) enum Change {
    MakeFolder {
        folder: Named,
        mode: u32,
    },
    Remove {
        file: Named,
        is_folder: bool,
    },
    Rename {
        from: Named,
        to: Named,
        flags: u32,
    },
    HardLink {
        from: Named,
        to: Named,
    },
    Symlink {
        target: u64,
        link: Named,
    },
    Truncate {
        file: Named,
        size: u64,
    },
    SetMode {
        file: Named,
        mode: u32,
    },
    SetOwner {
        file: Named,
        user: u32,
        group: u32,
    },
    /// `times` is an address, or 0 for now.
    SetTimes {
        file: Named,
        times: u64,
    },
}

impl Named {
    /// The directory entry itself, even if it is a symlink.
    fn entry(base: u64, address: u64) -> Self {
        Self { base: base as i32, address, follows: false, may_be_empty: false }
    }

    fn with_flags(base: u64, address: u64, flags: u64) -> Self {
        let has = |flag| flags as i32 & flag != 0;
        Self { base: base as i32, address, follows: !has(AT_SYMLINK_NOFOLLOW), may_be_empty: has(AT_EMPTY_PATH) }
    }
}

impl Request {
    pub(super) fn decode(call: c_long, arguments: [u64; 6]) -> Option<Self> {
        let (call, [a, b, c, d, e, _]) = as_modern(call, arguments);
        let change = match call {
            libc::SYS_mkdirat => Change::MakeFolder { folder: Named::entry(a, b), mode: c as u32 },
            libc::SYS_unlinkat => Change::Remove { file: Named::entry(a, b), is_folder: c as i32 & AT_REMOVEDIR != 0 },
            libc::SYS_renameat2 => Change::Rename { from: Named::entry(a, b), to: Named::entry(c, d), flags: e as u32 },
            libc::SYS_linkat => {
                let from = Named { follows: e as i32 & AT_SYMLINK_FOLLOW != 0, ..Named::entry(a, b) };
                Change::HardLink { from, to: Named::entry(c, d) }
            }
            libc::SYS_symlinkat => Change::Symlink { target: a, link: Named::entry(b, c) },
            libc::SYS_truncate => Change::Truncate { file: Named::with_flags(AT_FDCWD as u64, a, 0), size: b },
            SYS_FCHMODAT2 => Change::SetMode { file: Named::with_flags(a, b, d), mode: c as u32 },
            libc::SYS_fchownat => {
                Change::SetOwner { file: Named::with_flags(a, b, e), user: c as u32, group: d as u32 }
            }
            libc::SYS_utimensat => Change::SetTimes { file: Named::with_flags(a, b, d), times: c },
            libc::SYS_openat => {
                let flags = c as i32;
                let is_exclusive = flags & (libc::O_CREAT | libc::O_EXCL) == libc::O_CREAT | libc::O_EXCL;
                let file = Named { follows: flags & libc::O_NOFOLLOW == 0 && !is_exclusive, ..Named::entry(a, b) };
                return Some(Self::Open { file, flags, mode: d as u32 });
            }
            _ => return Self::decode_without_files(call, a as i32, b as i32),
        };
        Some(Self::Change(change))
    }

    fn decode_without_files(call: c_long, first: i32, second: i32) -> Option<Self> {
        Some(match call {
            libc::SYS_kill
            | libc::SYS_tkill
            | libc::SYS_tgkill
            | libc::SYS_rt_sigqueueinfo
            | libc::SYS_rt_tgsigqueueinfo
            | libc::SYS_prlimit64
            | libc::SYS_sched_setaffinity
            | libc::SYS_sched_setattr
            | libc::SYS_sched_setparam
            | libc::SYS_sched_setscheduler => Self::Affect(first),
            libc::SYS_setpriority => Self::Affect(if first == PRIORITY_OF_PROCESS { second } else { EVERY_PROCESS }),
            libc::SYS_ioprio_set => Self::Affect(if first == IO_OF_PROCESS { second } else { EVERY_PROCESS }),
            libc::SYS_setsid => Self::NewSession,
            libc::SYS_setpgid => Self::SetGroup { process: first, group: second },
            libc::SYS_socket => Self::Socket { family: first, kind: second },
            libc::SYS_socketpair => Self::SocketPair { kind: second },
            _ => return None,
        })
    }
}

/// Gives an older call as the one that has replaced it.
fn as_modern(call: c_long, arguments: [u64; 6]) -> (c_long, [u64; 6]) {
    #[cfg(target_arch = "x86_64")]
    const HERE: u64 = AT_FDCWD as u64;
    /// Arm has it too, though the C library does not name it there.
    const SYS_RENAMEAT: c_long = if cfg!(target_arch = "x86_64") { 264 } else { 38 };
    let [a, b, c, d, ..] = arguments;
    match call {
        libc::SYS_fchmod => (SYS_FCHMODAT2, [a, 0, b, 0, 0, 0]),
        libc::SYS_fchmodat => (SYS_FCHMODAT2, [a, b, c, 0, 0, 0]),
        libc::SYS_fchown => (libc::SYS_fchownat, [a, 0, b, c, 0, 0]),
        SYS_RENAMEAT => (libc::SYS_renameat2, [a, b, c, d, 0, 0]),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_open => (libc::SYS_openat, [HERE, a, b, c, 0, 0]),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_creat => {
            (libc::SYS_openat, [HERE, a, (libc::O_CREAT | libc::O_WRONLY | libc::O_TRUNC) as u64, b, 0, 0])
        }
        #[cfg(target_arch = "x86_64")]
        libc::SYS_mkdir => (libc::SYS_mkdirat, [HERE, a, b, 0, 0, 0]),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_unlink => (libc::SYS_unlinkat, [HERE, a, 0, 0, 0, 0]),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_rmdir => (libc::SYS_unlinkat, [HERE, a, AT_REMOVEDIR as u64, 0, 0, 0]),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_rename => (libc::SYS_renameat2, [HERE, a, HERE, b, 0, 0]),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_link => (libc::SYS_linkat, [HERE, a, HERE, b, 0, 0]),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_symlink => (libc::SYS_symlinkat, [a, HERE, b, 0, 0, 0]),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chmod => (SYS_FCHMODAT2, [HERE, a, b, 0, 0, 0]),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chown => (libc::SYS_fchownat, [HERE, a, b, c, 0, 0]),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_lchown => (libc::SYS_fchownat, [HERE, a, b, c, AT_SYMLINK_NOFOLLOW as u64, 0]),
        _ => (call, arguments),
    }
}
