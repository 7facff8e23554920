//! Says in plain words why a guest was stopped.

use super::engine::{INSTANCES, MEMORIES, TABLES};
use super::guest::Guest;
use hookbox_common::{Error, error, text};
use std::fmt::Display;
use std::io;
use wasmtime::Trap;
use wasmtime::component::ResourceTableError;
use wasmtime_wasi::I32Exit;

/// How much of the end of its log a crashed guest gets to show.
const LAST_WORDS: usize = 1000;

/// A guest's own C library refuses these without asking the host, so only its words show them.
const UNSEEN_REFUSALS: [(&[&str], &str); 3] = [
    (&["no such file or directory"], "to a plugin, nothing exists outside its `read` and `write` grants"),
    (&["environment variable", "environ["], "to a plugin, a variable is unset unless its `env` grant names it"),
    (
        &["not supported", "does not support processes"],
        "no plugin may start a process or a thread, except a program that its grant `run` names",
    ),
];

/// Whether the process has run out of descriptors, memory or threads. Wasmtime and the libraries
/// below it wrap the system's error in many types, but all of them keep its text.
pub(super) fn is_shortage(fault: &dyn Display) -> bool {
    #[cfg(unix)]
    const CODES: [i32; 4] = [libc::EMFILE, libc::ENFILE, libc::ENOMEM, libc::EAGAIN];
    /// These mean too many open files, not enough memory, no system resources, and the commitment limit.
    #[cfg(not(unix))]
    const CODES: [i32; 4] = [4, 8, 1450, 1455];
    let text = format!("{fault:#}");
    CODES.iter().any(|code| text.contains(&io::Error::from_raw_os_error(*code).to_string()))
}

/// Marks a failure that a shortage has caused as Hookbox's own, since no plugin is to blame for it.
pub(super) fn blame(fault: Error) -> Error {
    if is_shortage(&fault) { fault.own() } else { fault }
}

pub(super) fn explain(trap: &wasmtime::Error, guest: &Guest) -> Error {
    trap.downcast_ref::<Error>().cloned().unwrap_or_else(|| with_refusal(cause_of(trap, guest), guest))
}

/// Adds what the sandbox last refused the guest, which is often what it then failed on.
pub(super) fn with_refusal(fault: Error, guest: &Guest) -> Error {
    if fault.is_own() {
        return fault;
    }
    let said = fault.to_string().to_lowercase();
    let unseen = UNSEEN_REFUSALS.iter().find(|(symptoms, _)| symptoms.iter().any(|symptom| said.contains(symptom)));
    match (&guest.refusal, unseen) {
        (Some(refusal), _) => fault.followed_by(format_args!(" (before that, {refusal})")),
        (None, Some((_, rule))) => fault.followed_by(format_args!(" ({rule})")),
        (None, None) => fault,
    }
}

fn cause_of(trap: &wasmtime::Error, guest: &Guest) -> Error {
    let cause = trap.root_cause().to_string();
    if is_shortage(trap) || trap.is::<wasmtime::OutOfMemory>() {
        return error!("Hookbox ran short of memory, threads or open files").with_detail(trap).own();
    }
    // Wasmtime gives these limits no type of their own.
    if cause.contains("fuel allocated for hostcalls") {
        let limit = text::size(guest.result_limit());
        return error!("it handed over more than its result limit of {limit} (`limits.resultKiB` raises it)");
    }
    if matches!(trap.downcast_ref(), Some(ResourceTableError::Full))
        || (cause.contains("handle") && cause.contains("limit"))
    {
        return error!("it went past its limit of {} handles (`limits.handles` raises it)", guest.limits.handles);
    }
    if cause.contains("count too high") {
        return error!(
            "it has more than the limit of {MEMORIES} memories, {TABLES} tables or {INSTANCES} core instances"
        );
    }
    if cause.starts_with("requested len") {
        return error!("it asked for too many random bytes at once ({cause})");
    }
    let log = guest.log.text();
    let panic = log.rsplit_once("panicked at ").map(|(_, rest)| rest);
    match (trap.downcast_ref(), trap.downcast_ref(), panic) {
        (Some(I32Exit(code)), ..) => {
            error!("it called exit with status {code} instead of answering").followed_by(last_words(&log))
        }
        (_, Some(Trap::StackOverflow), _) => error!("it overflowed its stack"),
        (_, Some(Trap::UnreachableCodeReached), Some(panic)) => {
            let mut lines = panic.lines().filter(|line| !line.starts_with("note: run with"));
            let place = lines.next().unwrap_or_default().trim_end_matches(':');
            let message = lines.collect::<Vec<_>>().join(" ");
            // The place comes from the guest's log, so it is a detail too.
            error!("it panicked").followed_by(format_args!(" at {place}")).with_detail(message.trim())
        }
        (_, Some(Trap::MemoryOutOfBounds), _) => {
            error!("it reached outside its memory, as when its stack overflows").followed_by(last_words(&log))
        }
        (_, Some(_), _) => {
            error!("it crashed ({})", cause.trim_start_matches("wasm trap: ")).followed_by(last_words(&log))
        }
        _ => error!("it crashed").followed_by(format_args!(" ({cause}){}", last_words(&log))),
    }
}

fn last_words(log: &str) -> String {
    let log = log.trim();
    let end = &log[log.ceil_char_boundary(log.len().saturating_sub(LAST_WORDS))..];
    if end.is_empty() { String::new() } else { format!(": {end}") }
}
