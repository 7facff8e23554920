//! The two ways to run a hook. Past this module they look the same.

pub(crate) mod command;
pub(crate) mod wasm;

use crate::facts::Facts;
use crate::policy::Policy;
use crate::settings::Hook;
use hookbox_agents::{Call, Outcome};
use hookbox_common::{Error, ErrorKind, Result, error};
use std::sync::Arc;
use std::time::Duration;

/// What runs one hook.
pub(crate) enum Runner {
    Command,
    Wasm(wasm::Loading),
}

/// What a hook is to judge.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub call: &'a Call,
    pub facts: &'a Arc<Facts>,
    pub policy: &'a Arc<Policy>,
}

/// How one run of a hook ended.
pub(crate) struct Finished {
    pub result: Result<Outcome>,
    pub log: String,
    pub elapsed: Duration,
}

impl Finished {
    pub(crate) fn failed(fault: Error) -> Self {
        Self { result: Err(fault), log: String::new(), elapsed: Duration::ZERO }
    }
}

impl Runner {
    pub(crate) async fn run(&self, runtime: &wasm::Runtime, hook: &Hook, subject: Subject<'_>) -> Finished {
        // The futures are boxed, so that neither back end's state weighs on the other's stack.
        match self {
            Self::Command => Box::pin(command::run(hook, subject.call, subject.facts)).await,
            Self::Wasm(loading) => Box::pin(runtime.run(loading, hook, subject)).await,
        }
    }

    pub(crate) fn needs_full_host(&self) -> bool {
        matches!(self, Self::Wasm(wasm::Loading::NeedsToolchain))
    }

    pub(crate) fn is_compiling(&self) -> bool {
        matches!(self, Self::Wasm(loading) if loading.is_compiling())
    }
}

fn timed_out(hook: &Hook) -> Error {
    error!("it timed out after {} ms (`timeout` raises the limit)", hook.timeout().as_millis())
        .of_kind(ErrorKind::Timeout)
}
