//! The thread that answers a confined process's calls, one at a time.

use super::caller::Caller;
use super::listener::{Listener, Reply};
use super::processes::Groups;
use super::request::Request;
use super::rules::Version;
use crate::Access;
use crate::refusal::Refused;
use rustix::event::{EventfdFlags, PollFd, PollFlags};
use rustix::io::Errno;
use std::collections::VecDeque;
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Only the latest refusals are kept, since a failure follows its cause closely.
const REFUSED_LIMIT: usize = 200;
const SOCKET_KIND_BITS: i32 = 0xf;

pub(super) struct Supervisor {
    pub access: Access,
    pub temp: PathBuf,
    landlock: Version,
    groups: Mutex<Groups>,
    refused: Mutex<VecDeque<Refused>>,
    /// Writing to it ends the thread.
    stop: OwnedFd,
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Supervisor {
    pub(super) fn new(access: &Access, temp: &Path, landlock: Version) -> io::Result<Self> {
        Ok(Self {
            access: access.clone(),
            temp: temp.into(),
            landlock,
            groups: Mutex::default(),
            refused: Mutex::default(),
            stop: rustix::event::eventfd(0, EventfdFlags::CLOEXEC)?,
        })
    }

    pub(super) fn start(self: Arc<Self>, listener: Listener, process: u32) -> io::Result<()> {
        *lock(&self.groups) = Groups::led_by(process.cast_signed());
        std::thread::Builder::new().spawn(move || self.serve(&listener)).map(drop)
    }

    /// Kills the whole tree. Once the thread has ended, every supervised call fails.
    pub(super) fn stop(&self) {
        lock(&self.groups).kill();
        _ = rustix::io::write(&self.stop, &1_u64.to_ne_bytes());
    }

    pub(super) fn refused(&self) -> Vec<Refused> {
        lock(&self.refused).iter().cloned().collect()
    }

    pub(super) fn note(&self, refusal: Refused) {
        let mut refused = lock(&self.refused);
        refused.retain(|earlier| *earlier != refusal);
        if refused.len() == REFUSED_LIMIT {
            refused.pop_front();
        }
        refused.push_back(refusal);
    }

    pub(super) fn refuse<T>(&self, refusal: Refused) -> io::Result<T> {
        let code = if refusal == Refused::OtherProcess { Errno::PERM } else { Errno::ACCESS };
        self.note(refusal);
        Err(code.into())
    }

    fn serve(&self, listener: &Listener) {
        block_signals();
        loop {
            let mut waits = [PollFd::new(listener, PollFlags::IN), PollFd::new(&self.stop, PollFlags::IN)];
            match rustix::event::poll(&mut waits, None) {
                Err(Errno::INTR) => continue,
                Ok(_) if waits[0].revents().contains(PollFlags::IN) && waits[1].revents().is_empty() => {}
                _ => return,
            }
            if let Ok(call) = listener.next() {
                let caller = Caller { thread: call.pid, temp: &self.temp };
                let request = Request::decode(call.data.nr.into(), call.data.args).ok_or(Errno::NOSYS.into());
                listener.reply(call.id, request.and_then(|request| self.answer(&caller, request)));
            }
        }
    }

    fn answer(&self, caller: &Caller, request: Request) -> io::Result<Reply> {
        let is_allowed = match request {
            Request::Open { file, flags, mode } => return self.open(caller, file, flags, mode),
            Request::Change(change) => return self.change(caller, change).map(|()| Reply::Done),
            Request::Socket { family, kind } => return self.socket(family, kind),
            Request::SocketPair { kind } => return self.local_socket(kind, true),
            Request::Affect(target) => lock(&self.groups).may_affect(target)?,
            Request::NewSession => lock(&self.groups).may_regroup(caller.process()?, 0)?,
            Request::SetGroup { process: 0, group } => lock(&self.groups).may_regroup(caller.process()?, group)?,
            Request::SetGroup { process, group } => lock(&self.groups).may_regroup(process, group)?,
        };
        if is_allowed { Ok(Reply::GoOn) } else { self.refuse(Refused::OtherProcess) }
    }

    fn socket(&self, family: i32, kind: i32) -> io::Result<Reply> {
        match family {
            libc::AF_INET | libc::AF_INET6 if self.access.network => Ok(Reply::GoOn),
            libc::AF_INET | libc::AF_INET6 => self.refuse(Refused::Network),
            libc::AF_UNIX => self.local_socket(kind, false),
            _ => Err(Errno::AFNOSUPPORT.into()),
        }
    }

    /// One of a pair of streams reaches only the other. Any other local socket can name any address.
    fn local_socket(&self, kind: i32, is_pair: bool) -> io::Result<Reply> {
        let is_stream = matches!(kind & SOCKET_KIND_BITS, libc::SOCK_STREAM | libc::SOCK_SEQPACKET);
        if (is_pair && is_stream) || self.landlock.covers_local_sockets() {
            return Ok(Reply::GoOn);
        }
        Err(Errno::ACCESS.into())
    }
}

/// A signal that interrupts the handing over of a descriptor would give the caller a wrong one.
fn block_signals() {
    // SAFETY: the set is filled before it is read, and only this thread's mask changes.
    unsafe {
        let mut all = std::mem::zeroed();
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_BLOCK, &all, std::ptr::null_mut());
    }
}
