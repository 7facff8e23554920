//! `hookbox run` for one event, which both executables can do.

use crate::stdio::{Patient, Stdin};
use hookbox_agents::{Agent, Answer, Call};
use hookbox_common::Error;
use hookbox_common::json::EVENT_LIMIT;
use hookbox_engine::{Hookbox, Options, Plan};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// Answer one event from stdin. This is the command that agents call.
#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_name = "NAME", help = format!("The calling agent: {}", Agent::ALL.map(Agent::name).join(", ")))]
    pub agent: Agent,
    /// Run this file's hooks in place of the built-in, user and project ones
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The agent's name for the event, where its payload does not say
    #[arg(long, value_name = "NAME")]
    pub event: Option<String>,
    /// Refuse the action if no decision is ready after this many milliseconds
    #[arg(long, value_name = "MS")]
    pub deadline: Option<u32>,
    /// Have no opinion if the user's own settings have the agent send this event to Hookbox too
    #[arg(long, conflicts_with = "stream")]
    pub unless_registered: bool,
    /// Answer one line of JSON for each line in
    #[arg(long)]
    pub stream: bool,
    /// Give the whole answer as JSON, for the `hookbox` that handed the event over
    #[arg(long, hide = true)]
    pub relay: bool,
    /// Only compile the event's plugins, for the `hookbox` that has already answered it
    #[arg(long, hide = true)]
    pub prepare: bool,
}

impl Args {
    pub fn options(&self) -> Options {
        Options { config: self.config.clone(), long_lived: self.stream, ..Options::default() }
    }

    /// The deadline for an event that arrives now.
    pub fn deadline(&self) -> Option<Instant> {
        self.deadline.map(|limit| Instant::now() + Duration::from_millis(limit.into()))
    }

    pub fn call(&self, event: &[u8]) -> Call {
        Call::receive(self.agent, event, self.event.as_deref())
    }

    pub fn call_from_stdin(&self, deadline: Option<Instant>) -> Call {
        let mut event = Vec::with_capacity(8 << 10);
        let mut stdin = Stdin(deadline);
        let read = stdin.by_ref().take(EVENT_LIMIT as u64 + 1).read_to_end(&mut event);
        if event.len() > EVENT_LIMIT {
            // An agent may take a broken pipe for a hook that did not start.
            _ = io::copy(&mut stdin.take(4 * EVENT_LIMIT as u64), &mut io::sink());
        }
        match read {
            Ok(_) => self.call(&event),
            Err(fault) => self.call(&event).with_fault(Error::new("the event could not be read").with_detail(fault)),
        }
    }
}

pub fn runtime(with_io: bool) -> io::Result<tokio::runtime::Runtime> {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    if with_io {
        builder.enable_io();
    }
    builder.enable_time().build()
}

/// Runs a plan. `None` means that the process was told to stop, and its hooks have been killed.
pub fn judge(
    host: &Hookbox,
    mut plan: Plan,
    deadline: Option<Instant>,
    may_use_network: bool,
) -> io::Result<Option<Answer>> {
    let with_io = plan.has_commands() || may_use_network;
    // Tokio panics if it gets no descriptors for its signals.
    let started = hookbox_common::without_panic(|| runtime(with_io).map_err(Error::new)).flatten();
    let runtime = started.or_else(|fault| {
        plan.abandon(Error::new("Hookbox could not start").with_detail(fault));
        // This kind needs no descriptors, so the refusal can still be in the agent's protocol.
        runtime(false)
    })?;
    let has_commands = plan.has_commands();
    let report = runtime.block_on(async {
        tokio::select! {
            biased;
            () = told_to_stop(), if has_commands => None,
            report = host.run(plan, deadline) => Some(report),
        }
    });
    let answer = report.as_ref().map(hookbox_engine::Report::answer);
    // The process is about to end, and a guest may have left a thread stuck in a file call.
    std::mem::forget((runtime, report));
    Ok(answer)
}

/// Hooks have process groups of their own, so a signal meant for all would reach only Hookbox.
#[cfg(unix)]
async fn told_to_stop() {
    use tokio::signal::unix::{SignalKind, signal};
    let kinds = [SignalKind::terminate(), SignalKind::interrupt(), SignalKind::hangup()];
    let mut signals: Vec<_> = kinds.into_iter().filter_map(|kind| signal(kind).ok()).collect();
    std::future::poll_fn(|context| {
        let has_come = signals.iter_mut().any(|signal| signal.poll_recv(context).is_ready());
        if has_come { ().into() } else { std::task::Poll::Pending }
    })
    .await
}

#[cfg(not(unix))]
async fn told_to_stop() {
    _ = tokio::signal::ctrl_c().await;
}

/// Does a whole run, and returns its exit code. A panic that nothing else has caught refuses too.
pub fn exit_code_of(run: impl FnOnce() -> u8) -> u8 {
    hookbox_common::without_panic(run).unwrap_or_else(|fault| deliver(Ok(Some(Answer::refusal(&fault)))))
}

/// Prints an answer, and returns the exit code. With no answer it is 2, which most agents take
/// as a refusal.
pub fn deliver(answer: io::Result<Option<Answer>>) -> u8 {
    let answer = match answer {
        Ok(Some(answer)) => answer,
        Ok(None) => return 2,
        Err(fault) => Answer::refusal(&Error::new(fault)),
    };
    // A closed pipe means that nobody is waiting for the answer.
    if !answer.stderr.is_empty() {
        _ = Patient(io::stderr()).write_all((answer.stderr + "\n").as_bytes());
    }
    if !answer.stdout.is_empty() {
        _ = Patient(io::stdout()).write_all((answer.stdout + "\n").as_bytes());
    }
    answer.exit_code
}
