//! Confines a process with Landlock and seccomp.
//!
//! Landlock lets the process read its folders, and write only in its temp folder. It cannot keep `.git`
//! unwritable inside a writable folder, and does not cover modes, times or, before Linux 6.12, signals.
//! So seccomp hands those calls to a thread of Hookbox's, which checks its own copy of the arguments and
//! makes the change itself. If that thread lets a call go on, Landlock still judges it.
#![allow(unsafe_code, reason = "the process confines itself between fork and exec")]

mod caller;
mod changes;
mod filter;
mod listener;
mod opening;
mod processes;
mod request;
mod rules;
mod supervisor;

use crate::refusal::Refused;
use crate::{Access, cannot_confine};
use filter::Filter;
use hookbox_common::{Context, Error, Result};
use listener::Listener;
use rustix::process::Signal;
use rustix::thread::{CapabilitySet, CapabilitySets};
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixDatagram;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use supervisor::Supervisor;

pub(crate) struct Enforcer {
    supervisor: Arc<Supervisor>,
    /// The process sends its seccomp listener through this.
    channel: UnixDatagram,
}

impl Enforcer {
    pub(crate) fn prepare(access: &Access, temp: &Path, program: &Path) -> Result<(Self, Command)> {
        let landlock = rules::Version::of_kernel()?;
        let ruleset = rules::ruleset(access, temp, landlock)?;
        let filter = Filter::new(landlock)?;
        let start = || io::Result::Ok((Supervisor::new(access, temp, landlock)?, UnixDatagram::pair()?));
        let (supervisor, (channel, childs_end)) =
            start().context("Hookbox could not confine it").map_err(Error::own)?;
        let mut command = Command::new(program);
        // SAFETY: the closure makes only system calls, and allocates nothing.
        unsafe { command.pre_exec(move || confine_self(&ruleset, &filter, &childs_end)) };
        Ok((Self { supervisor: Arc::new(supervisor), channel }, command))
    }

    pub(crate) fn watch(&mut self, process: Result<u32, &io::Error>) -> Result<()> {
        match (process, Listener::receive(&self.channel)) {
            (Ok(id), listener) => {
                let started = listener.and_then(|listener| self.supervisor.clone().start(listener, id));
                started.context("Hookbox could not watch over it").map_err(Error::own)
            }
            (Err(fault), Err(_)) if is_refusal_of_kernel(fault) => Err(cannot_confine(
                format_args!("the kernel refused Landlock or seccomp ({fault})"),
                "allow both in the container or sandbox that the agent runs in",
            )),
            (Err(_), _) => Ok(()),
        }
    }

    pub(crate) fn refused(&self) -> Vec<Refused> {
        self.supervisor.refused()
    }
}

impl Drop for Enforcer {
    fn drop(&mut self) {
        self.supervisor.stop();
    }
}

/// A process can have only one seccomp listener, and 16 layers of Landlock.
fn is_refusal_of_kernel(fault: &io::Error) -> bool {
    let codes = [libc::EPERM, libc::EACCES, libc::EINVAL, libc::ENOSYS, libc::EBUSY, libc::E2BIG];
    fault.raw_os_error().is_some_and(|code| codes.contains(&code))
}

/// Runs in the new process. If any step fails, the program is not started.
fn confine_self(ruleset: &OwnedFd, filter: &Filter, channel: &UnixDatagram) -> io::Result<()> {
    // SAFETY: this only marks descriptors, to be closed at exec.
    check(unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) })?;
    rustix::thread::set_no_new_privs(true)?;
    // Root in a container must still read a project that another user owns.
    let kept = rustix::thread::capabilities(None)?.effective & CapabilitySet::DAC_OVERRIDE;
    let capabilities = CapabilitySets { effective: kept, permitted: kept, inheritable: CapabilitySet::empty() };
    rustix::thread::set_capabilities(None, capabilities)?;
    rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
    // SAFETY: the call takes a descriptor, and no pointer.
    check(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) })?;
    Listener::send(filter.install()?.as_fd(), channel)
}

/// The result of a raw system call.
fn check(result: libc::c_long) -> io::Result<libc::c_long> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
