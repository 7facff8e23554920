//! The signals of a process that lives for one event.
#![allow(unsafe_code, reason = "signals are set through the C library")]

use hookbox_engine::{Hookbox, TICK};
use std::sync::OnceLock;
use std::{io, mem, ptr};

static HOST: OnceLock<&Hookbox> = OnceLock::new();

/// A hook that does not read its input must not kill Hookbox.
pub(crate) fn ignore_broken_pipes() {
    // SAFETY: ignoring a signal runs no code.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
}

/// Drives the sandbox's clock from a timer. Starting and ending a thread for it would cost a tenth
/// of the whole run.
pub(crate) fn start_clock(host: &'static Hookbox) -> io::Result<()> {
    extern "C" fn tick(_: libc::c_int) {
        if let Some(host) = HOST.get() {
            host.tick();
        }
    }
    HOST.get_or_init(|| host);
    let interval = libc::timeval { tv_sec: 0, tv_usec: TICK.as_micros() as _ };
    let timer = libc::itimerval { it_interval: interval, it_value: interval };
    // SAFETY: the handler only loads and adds to atomics, and every pointer outlives its call.
    let has_failed = unsafe {
        let mut alarm = mem::zeroed();
        libc::sigemptyset(&mut alarm);
        libc::sigaddset(&mut alarm, libc::SIGALRM);
        libc::signal(libc::SIGALRM, tick as *const () as libc::sighandler_t) == libc::SIG_ERR
            // The agent may have started this process with the signal blocked.
            || libc::sigprocmask(libc::SIG_UNBLOCK, &alarm, ptr::null_mut()) != 0
            || libc::setitimer(libc::ITIMER_REAL, &timer, ptr::null_mut()) != 0
    };
    if has_failed { Err(io::Error::last_os_error()) } else { Ok(()) }
}
