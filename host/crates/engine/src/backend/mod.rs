//! The two ways to run a hook. Past this module they look the same.

pub(crate) mod command;
mod folders;
mod hook_files;
mod process;
pub(crate) mod wasm;

use crate::facts::Facts;
use crate::policy::Policy;
use crate::settings::Hook;
use crate::store::Dirs;
use folders::{Folders, Setting};
use hookbox_agents::{Call, Outcome};
use hookbox_common::project::Project;
use hookbox_common::{Error, ErrorKind, Result, bail, error};
use std::sync::Arc;
use std::time::Duration;

/// What runs one hook.
#[derive(Clone)]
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
    pub dirs: &'a Dirs,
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
            Self::Command => Box::pin(command::run(hook, subject)).await,
            Self::Wasm(loading) => Box::pin(runtime.run(loading, hook, subject)).await,
        }
    }

    pub(crate) fn needs_full_host(&self) -> bool {
        matches!(self, Self::Wasm(wasm::Loading::NeedsToolchain))
    }

    pub(crate) fn lacks_snapshot(&self) -> bool {
        matches!(self, Self::Wasm(wasm::Loading::Reconfigured(_, None)))
    }

    pub(crate) fn is_compiling(&self) -> bool {
        matches!(self, Self::Wasm(loading) if loading.is_compiling())
    }
}

/// Checks that a hook's folders can be given in this project.
pub(crate) fn check_folders(hook: &Hook, project: &Project, policy: &Policy, dirs: &Dirs) -> Result<()> {
    Folders::of(hook, Setting { root: &hook.grants_root(project), policy, dirs }).map(drop)
}

/// Fails for an answer that the hook's grants do not cover.
fn check_outcome(hook: &Hook, outcome: &Outcome) -> Result<()> {
    if let Some(grant) = hook.entry().grants().missing_for(outcome) {
        bail!("its answer needs the grant `{grant}`, which its entry does not give");
    }
    // Such a field may do anything, such as widen the agent's own permissions.
    if let Some(field) = outcome.native.keys().find(|field| *field != "suppressOutput") {
        return Err(error!("its answer has a field that no grant covers").with_detail(field));
    }
    Ok(())
}

fn timed_out(hook: &Hook) -> Error {
    error!("it timed out after {} ms (`timeout` raises the limit)", hook.timeout().as_millis())
        .of_kind(ErrorKind::Timeout)
}
