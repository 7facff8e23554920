//! Keeps the signal settings and limits that Hookbox inherits from costing a decision.
#![allow(unsafe_code, reason = "signals are set through the C library")]

use std::{mem, ptr};

/// Makes a write past `ulimit -f` fail, where it would kill the process. Unlike an ignored signal,
/// a handled one goes back to its default in the programs that Hookbox starts.
pub fn survive_file_size_limit() {
    extern "C" fn carry_on(_: libc::c_int) {}
    // SAFETY: the handler does nothing.
    unsafe { libc::signal(libc::SIGXFSZ, carry_on as *const () as libc::sighandler_t) };
}

/// While SIGCHLD is ignored, the system throws exit codes away. While it is blocked, a wait for a
/// child may never end. Call this before the first child is started.
pub fn allow_waiting_for_children() {
    // SAFETY: the default action runs no code, and the set outlives its calls.
    unsafe {
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        let mut child = mem::zeroed();
        libc::sigemptyset(&mut child);
        libc::sigaddset(&mut child, libc::SIGCHLD);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &child, ptr::null_mut());
    }
}
