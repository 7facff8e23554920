//! All that the small executable does: it runs plugins that are already compiled, and leaves the rest
//! to `hookbox-full`.
#![allow(unsafe_code, reason = "it reads the C library's arguments")]

#[cfg(unix)]
use crate::{dispositions, signals};
use crate::{event, full, stdio};
use hookbox_agents::Agent;
use hookbox_engine::Hookbox;
use lexopt::Arg::Long;
use std::ffi::{OsString, c_char, c_int};
use std::io::IsTerminal;
use std::process::exit;

/// The whole life of the process.
///
/// # Safety
/// `values` must point to `count` C strings.
pub unsafe fn main(count: c_int, values: *const *const c_char) -> ! {
    crate::prepare_process();
    #[cfg(unix)]
    signals::ignore_broken_pipes();
    #[cfg(windows)]
    full::keep_pipes_from_children();
    // SAFETY: the caller vouches for them.
    let words = unsafe { arguments(count, values) };
    exit(event::exit_code_of(|| answer_event(words)).into())
}

/// Without Rust's start-up, only some C libraries let `std::env` know the arguments. musl does not.
///
/// # Safety
/// `values` must point to `count` C strings.
#[cfg(unix)]
unsafe fn arguments(count: c_int, values: *const *const c_char) -> Vec<OsString> {
    use std::ffi::{CStr, OsStr};
    use std::os::unix::ffi::OsStrExt;
    let word = |index| OsStr::from_bytes(unsafe { CStr::from_ptr(*values.add(index)) }.to_bytes()).into();
    (0..count as usize).map(word).collect()
}

#[cfg(not(unix))]
unsafe fn arguments(_count: c_int, _values: *const *const c_char) -> Vec<OsString> {
    std::env::args_os().collect()
}

fn answer_event(mut words: Vec<OsString>) -> u8 {
    let started_as = if words.is_empty() { OsString::new() } else { words.remove(0) };
    if words.is_empty() && is_started_as_hook() {
        words = ["run", "--agent", Agent::LENDER.name()].map(Into::into).into();
    }
    let Some(args) = plain_run(&words) else {
        full::take_over(&started_as, &words);
    };
    let deadline = args.deadline();
    let host = Hookbox::precompiled(args.options(), full::WORKER);
    let host = Box::leak(Box::new(if cfg!(unix) { host.without_clock() } else { host }));
    let call = args.call_from_stdin(deadline);
    if args.unless_registered
        && let Some(answer) = call.answer_if_registered()
    {
        return event::deliver(Ok(Some(answer)));
    }
    let mut plan = host.plan(call);
    #[cfg(unix)]
    if plan.has_commands() {
        dispositions::allow_waiting_for_children();
    }
    if plan.needs_full_host() {
        match full::relay(&args, plan.call(), deadline) {
            Ok(answer) => return event::deliver(Ok(Some(answer))),
            Err(fault) => plan.abandon(fault),
        }
    }
    #[cfg(unix)]
    if let Err(fault) = signals::start_clock(host) {
        plan.abandon(hookbox_common::Error::new("cannot start the sandbox's clock").with_detail(fault));
    }
    let unprepared = plan.lacks_snapshots().then(|| plan.call().payload().clone());
    let code = event::deliver(event::judge(host, plan, deadline, false));
    if let Some(payload) = unprepared {
        full::prepare_later(&args, &payload);
    }
    code
}

/// Other agents and editors run the hooks in Claude Code's settings, but drop their arguments. They
/// would take the exit code of a usage error for a refusal of every tool.
fn is_started_as_hook() -> bool {
    let has_variable = Agent::LENDER.project_variable().and_then(std::env::var_os).is_some();
    !std::io::stdin().is_terminal() && (has_variable || stdio::has_input())
}

/// Reads `run` with well-formed options. Building a full parser would cost a tenth of the whole
/// run, so help and errors are left to the one in `hookbox-full`.
fn plain_run(words: &[OsString]) -> Option<event::Args> {
    let (command, options) = words.split_first()?;
    if command != "run" {
        return None;
    }
    let mut agent = None;
    let mut config = None;
    let mut event = None;
    let mut deadline = None;
    let mut unless_registered = false;
    let mut parser = lexopt::Parser::from_args(options);
    while let Some(option) = parser.next().ok()? {
        let slot = match option {
            Long("agent") => &mut agent,
            Long("config") => &mut config,
            Long("event") => &mut event,
            Long("deadline") => &mut deadline,
            Long("unless-registered") => {
                unless_registered = true;
                continue;
            }
            _ => return None,
        };
        let value = parser.value().ok()?.into_string().ok()?;
        if value.starts_with('-') || slot.is_some() {
            return None;
        }
        *slot = Some(value);
    }
    Some(event::Args {
        agent: agent?.parse().ok()?,
        config: config.map(Into::into),
        event,
        deadline: deadline.map(|limit| limit.parse()).transpose().ok()?,
        unless_registered,
        stream: false,
        relay: false,
        prepare: false,
    })
}
