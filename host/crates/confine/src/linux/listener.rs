//! The kernel's side of supervising: calls come in, and replies go out.

use super::check;
use rustix::io::Errno;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
};
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixDatagram;

/// With this flag, caller and supervisor take turns on one processor, which is several times faster.
const TAKE_TURNS: usize = 1;

pub(super) struct Listener(OwnedFd);

/// How a call succeeds, or is left to Landlock.
pub(super) enum Reply {
    /// The kernel carries it out. The caller may have changed its memory since that was read, so this
    /// must rest on the registers alone, or on Landlock.
    GoOn,
    /// The supervisor has carried it out.
    Done,
    /// The supervisor has opened this file for it.
    Opened { file: OwnedFd, closes_on_exec: bool },
}

impl Listener {
    /// Hands the descriptor from the new process to Hookbox. It allocates nothing.
    pub(super) fn send(listener: BorrowedFd, channel: &UnixDatagram) -> io::Result<()> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let descriptors = [listener];
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(&descriptors));
        rustix::net::sendmsg(channel, &[IoSlice::new(&[0])], &mut control, SendFlags::empty())?;
        Ok(())
    }

    pub(super) fn receive(channel: &UnixDatagram) -> io::Result<Self> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let flags = RecvFlags::DONTWAIT | RecvFlags::CMSG_CLOEXEC;
        rustix::net::recvmsg(channel, &mut [IoSliceMut::new(&mut [0])], &mut control, flags)?;
        let received = match control.drain().next() {
            Some(RecvAncillaryMessage::ScmRights(mut descriptors)) => descriptors.next(),
            _ => None,
        };
        // The kernel drops a descriptor that there is no room for.
        let listener = Self(received.ok_or(Errno::MFILE)?);
        // SAFETY: the call takes a number. Kernels before 6.6 refuse it, which costs only time.
        unsafe { libc::ioctl(listener.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, TAKE_TURNS) };
        Ok(listener)
    }

    /// The next call. It fails if the caller has been killed or interrupted meanwhile.
    pub(super) fn next(&self) -> io::Result<libc::seccomp_notif> {
        // SAFETY: the record is plain numbers, which the kernel wants zeroed and then fills in.
        unsafe {
            let mut call: libc::seccomp_notif = std::mem::zeroed();
            check(libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call).into())?;
            Ok(call)
        }
    }

    /// Replies to a call. That fails only if the caller is gone.
    pub(super) fn reply(&self, id: u64, reply: io::Result<Reply>) {
        let mut response = libc::seccomp_notif_resp { id, val: 0, error: 0, flags: 0 };
        let code_of = |fault: io::Error| -fault.raw_os_error().unwrap_or(libc::EIO);
        match reply {
            Ok(Reply::GoOn) => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Ok(Reply::Done) => {}
            Ok(Reply::Opened { file, closes_on_exec }) => match self.give(id, &file, closes_on_exec) {
                Ok(()) => return,
                Err(fault) => response.error = code_of(fault),
            },
            Err(fault) => response.error = code_of(fault),
        }
        // SAFETY: the kernel only reads the record.
        unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
    }

    fn give(&self, id: u64, file: &OwnedFd, closes_on_exec: bool) -> io::Result<()> {
        let gift = libc::seccomp_notif_addfd {
            id,
            flags: libc::SECCOMP_ADDFD_FLAG_SEND as u32,
            srcfd: file.as_raw_fd().cast_unsigned(),
            newfd: 0,
            newfd_flags: if closes_on_exec { libc::O_CLOEXEC.cast_unsigned() } else { 0 },
        };
        // SAFETY: the kernel only reads the record.
        check(unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ADDFD, &gift) }.into()).map(drop)
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
