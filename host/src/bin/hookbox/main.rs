//! The executable that agents start for every event. It is static and does little, so that it
//! starts fast: it runs plugins that are already compiled, and leaves all else to `hookbox-full`.
// Rust's usual start-up reads /proc to find the stack's end, which costs 4% of a whole run.
#![cfg_attr(not(test), no_main)]

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod arena;
#[cfg(unix)]
#[path = "../common/dispositions.rs"]
mod dispositions;
mod full;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[path = "../common/huge_pages.rs"]
mod huge_pages;
#[path = "../common/run.rs"]
mod run;
#[cfg(unix)]
mod signals;

use hookbox::Hookbox;
use std::ffi::{OsString, c_char, c_int};
use std::io::IsTerminal;
use std::process::exit;

#[cfg_attr(not(test), unsafe(no_mangle))]
unsafe extern "C" fn main(count: c_int, values: *const *const c_char) -> ! {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    huge_pages::return_large_blocks();
    #[cfg(unix)]
    signals::ignore_broken_pipes();
    #[cfg(unix)]
    dispositions::survive_file_size_limit();
    #[cfg(windows)]
    full::keep_pipes_from_children();
    // SAFETY: these are the arguments that the C library gives to `main`.
    let words = unsafe { arguments(count, values) };
    exit(run::exit_code_of(|| answer_event(words)).into())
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
    (1..count as usize).map(word).collect()
}

#[cfg(not(unix))]
unsafe fn arguments(_count: c_int, _values: *const *const c_char) -> Vec<OsString> {
    std::env::args_os().skip(1).collect()
}

fn answer_event(mut words: Vec<OsString>) -> u8 {
    // Cursor and Copilot run the hooks in Claude Code's settings, but drop their arguments.
    if words.is_empty() && std::env::var_os("CLAUDE_PROJECT_DIR").is_some() && !std::io::stdin().is_terminal() {
        words = ["run", "--agent", "claude"].map(Into::into).into();
    }
    let Some(args) = plain_run(&words) else {
        full::take_over(&words);
    };
    let deadline = args.deadline();
    let host = Hookbox::precompiled(args.options());
    let host = Box::leak(Box::new(if cfg!(unix) { host.without_clock() } else { host }));
    let mut plan = host.plan(args.call_from_stdin(deadline));
    #[cfg(unix)]
    if plan.has_commands() {
        dispositions::allow_waiting_for_children();
    }
    if plan.needs_full_host() {
        match full::relay(&args, plan.call(), deadline) {
            Ok(answer) => return run::deliver(Ok(Some(answer))),
            Err(fault) => plan.abandon(fault),
        }
    }
    #[cfg(unix)]
    if let Err(fault) = signals::start_clock(host) {
        plan.abandon(hookbox::Error::new(format_args!("cannot start the sandbox's clock: {fault}")));
    }
    run::deliver(run::judge(host, plan, deadline, false))
}

/// Reads `run` with well-formed options. Building a full parser would cost a tenth of the whole
/// run, so help and errors are left to the one in `hookbox-full`.
fn plain_run(words: &[OsString]) -> Option<run::Args> {
    let mut words = words.iter().map(|word| word.to_str());
    words.next()?.filter(|command| *command == "run")?;
    let (mut agent, mut config, mut event, mut deadline) = (None, None, None, None);
    while let Some(word) = words.next() {
        let (option, value) = word?.split_once('=').or_else(|| Some((word?, words.next()??)))?;
        let slot = match option {
            "--agent" => &mut agent,
            "--config" => &mut config,
            "--event" => &mut event,
            "--deadline" => &mut deadline,
            _ => return None,
        };
        if value.starts_with('-') || slot.replace(value).is_some() {
            return None;
        }
    }
    Some(run::Args {
        agent: agent?.parse().ok()?,
        config: config.map(Into::into),
        event: event.map(Into::into),
        deadline: deadline.map(str::parse).transpose().ok()?,
        stream: false,
        relay: false,
    })
}
