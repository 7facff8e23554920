//! The seccomp filter, which refuses some system calls and hands others to the supervisor.

use super::check;
use super::request::Request;
use super::rules::Version;
use crate::cannot_confine;
use hookbox_common::Result;
use libc::{BPF_ABS, BPF_JEQ, BPF_JGT, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W, c_long, sock_filter};
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

/// `mseal`. A later call may be a new way to do what is refused here, so it seems not to exist.
const LAST_KNOWN_CALL: c_long = 462;
/// Where the parts of a call lie in the kernel's `seccomp_data`.
const NUMBER: u32 = 0;
const ARCHITECTURE: u32 = 4;
const ARGUMENTS: u32 = 16;

/// These cannot be checked, and programs have another way where a kernel lacks them.
const HIDDEN: &[c_long] = &[
    libc::SYS_clone3,
    libc::SYS_io_uring_setup,
    libc::SYS_openat2,
    libc::SYS_pidfd_send_signal,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_futimesat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utime,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utimes,
];
/// Programs that copy files go on where a file system has no extended attributes.
const UNSUPPORTED: &[c_long] = &[
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
];
/// These reach other processes, the user's keys or the kernel, or watch files that cannot be read.
const REFUSED: &[c_long] = &[
    libc::SYS_add_key,
    libc::SYS_bpf,
    libc::SYS_fanotify_init,
    libc::SYS_inotify_add_watch,
    libc::SYS_keyctl,
    libc::SYS_mq_open,
    libc::SYS_mq_unlink,
    libc::SYS_msgctl,
    libc::SYS_msgget,
    libc::SYS_msgrcv,
    libc::SYS_msgsnd,
    libc::SYS_perf_event_open,
    libc::SYS_request_key,
    libc::SYS_semctl,
    libc::SYS_semget,
    libc::SYS_semop,
    libc::SYS_semtimedop,
    libc::SYS_setns,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_shmget,
    libc::SYS_syslog,
    libc::SYS_userfaultfd,
];
/// These set a file's flags, version or encryption, type into a terminal, or aim signals at a process.
const REFUSED_IOCTLS: &[u32] = &[
    0x4008_6602,
    0x4004_6602,
    0x401c_5820,
    0x4008_7602,
    0x4008_6604,
    0x4080_6685,
    0x800c_6613,
    0x5412,
    0x8901,
    0x8902,
];
/// `F_SETOWN` and `F_SETOWN_EX` aim signals at a process, and `F_SETLEASE` holds one up.
const REFUSED_FCNTLS: &[u32] = &[8, 15, 1024];

pub(super) struct Filter {
    program: Vec<sock_filter>,
    flags: libc::c_ulong,
}

impl Filter {
    pub(super) fn new(landlock: Version) -> Result<Self> {
        let own_architecture = match std::env::consts::ARCH {
            "x86_64" => 0xc000_003e,
            "aarch64" => 0xc000_00b7,
            other => return Err(cannot_confine(format_args!("this is {other}"), "use x86-64 or 64-bit Arm")),
        };
        let mut program = vec![
            load(ARCHITECTURE),
            jump(BPF_JEQ, own_architecture, 1, 0),
            answer(libc::SECCOMP_RET_KILL_PROCESS),
            load(NUMBER),
            jump(BPF_JGT, LAST_KNOWN_CALL as u32, 0, 1),
            fail(libc::ENOSYS),
        ];
        let mut add = |call: c_long, steps: &[sock_filter]| {
            program.push(jump(BPF_JEQ, call as u32, 0, steps.len() as u8));
            program.extend(steps);
        };
        let (allow, supervise) = (answer(libc::SECCOMP_RET_ALLOW), answer(libc::SECCOMP_RET_USER_NOTIF));
        add(libc::SYS_ioctl, &refuse_if(1, BPF_JEQ, REFUSED_IOCTLS));
        add(libc::SYS_fcntl, &refuse_if(1, BPF_JEQ, REFUSED_FCNTLS));
        // In a namespace, process ids and paths would mean something else than to the supervisor.
        add(libc::SYS_clone, &refuse_if(0, BPF_JSET, &[libc::CLONE_NEWUSER as u32]));
        add(libc::SYS_unshare, &refuse_if(0, BPF_JSET, &[libc::CLONE_NEWUSER as u32]));
        // A listener of its own would be asked in place of a supervisor that has died.
        add(libc::SYS_seccomp, &refuse_if(1, BPF_JSET, &[libc::SECCOMP_FILTER_FLAG_NEW_LISTENER as u32]));
        // Every program asks for its own limits as it starts.
        add(libc::SYS_prlimit64, &[load(ARGUMENTS), jump(BPF_JEQ, 0, 0, 1), allow, supervise]);
        for call in (0..=LAST_KNOWN_CALL).filter(|call| Request::decode(*call, [0; 6]).is_some()) {
            add(call, &[supervise]);
        }
        for (calls, code) in [(HIDDEN, libc::ENOSYS), (UNSUPPORTED, libc::EOPNOTSUPP), (REFUSED, libc::EPERM)] {
            calls.iter().for_each(|call| add(*call, &[fail(code)]));
        }
        program.push(allow);

        // Without `SPEC_ALLOW`, older kernels slow the process down against attacks on its own memory.
        let mut flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
        if landlock.has_killable_waits() {
            flags |= libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
        }
        Ok(Self { program, flags })
    }

    /// Puts the calling process under the filter, and gives the listener for its calls.
    pub(super) fn install(&self) -> io::Result<OwnedFd> {
        let program = libc::sock_fprog { len: self.program.len() as u16, filter: self.program.as_ptr().cast_mut() };
        // SAFETY: the kernel only reads the program, and returns a new descriptor.
        unsafe {
            let listener =
                check(libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, self.flags, &program))?;
            Ok(OwnedFd::from_raw_fd(listener as i32))
        }
    }
}

/// Refuses a call if the test holds between the low half of an argument and any of the values.
fn refuse_if(argument: u32, test: u32, values: &[u32]) -> Vec<sock_filter> {
    let mut steps = vec![load(ARGUMENTS + 8 * argument)];
    for (index, value) in values.iter().enumerate() {
        steps.push(jump(test, *value, (values.len() - index) as u8, 0));
    }
    steps.extend([answer(libc::SECCOMP_RET_ALLOW), fail(libc::EPERM)]);
    steps
}

fn load(offset: u32) -> sock_filter {
    sock_filter { code: (BPF_LD | BPF_W | BPF_ABS) as u16, jt: 0, jf: 0, k: offset }
}

fn jump(test: u32, value: u32, skip_if_true: u8, skip_if_false: u8) -> sock_filter {
    sock_filter { code: (BPF_JMP | test) as u16, jt: skip_if_true, jf: skip_if_false, k: value }
}

fn answer(action: u32) -> sock_filter {
    sock_filter { code: BPF_RET as u16, jt: 0, jf: 0, k: action }
}

fn fail(code: i32) -> sock_filter {
    answer(libc::SECCOMP_RET_ERRNO | code.cast_unsigned())
}
