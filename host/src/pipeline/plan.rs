//! Chooses the hooks for a call.

use super::{Hookbox, without_panic};
use crate::Call;
use crate::backend::Runner;
use crate::error::{Error, Result, error};
use crate::settings::{Hook, Policy, Standing};
use std::sync::Arc;
use std::time::Instant;

/// A call with the hooks that match it, ready to run.
pub struct Plan {
    pub(super) call: Call,
    pub(super) policy: Arc<Policy>,
    pub(super) steps: Vec<Step>,
    /// Messages for the user about the settings.
    pub(super) notices: Vec<String>,
    /// Why nothing can be judged.
    pub(super) fault: Option<Error>,
    pub(super) started: Instant,
}

/// One matching hook.
pub(super) struct Step {
    /// Its place in the policy.
    pub index: usize,
    pub runner: Result<Runner>,
}

impl Plan {
    pub(super) fn new(host: &Hookbox, call: Call) -> Self {
        let mut plan = Self {
            started: Instant::now(),
            fault: call.fault().cloned(),
            call,
            policy: Arc::default(),
            steps: Vec::new(),
            notices: Vec::new(),
        };
        if let Err(fault) = without_panic(|| plan.choose(host)) {
            plan.fault = Some(fault);
        }
        plan
    }

    fn choose(&mut self, host: &Hookbox) {
        self.policy = host.policy(self.call.project());
        let policy = self.policy.clone();
        self.fault = self.fault.take().or_else(|| policy.faults.first().cloned());
        if self.call.fault().is_some() {
            return;
        }
        self.notices.extend(policy.problems.iter().map(|problem| format!("Hookbox: {problem}")));
        for (file, _) in &policy.unapproved_problems {
            self.notice(format!("Hookbox: {} has mistakes. Run `hookbox check` to see them.", file.display()));
        }
        for (index, hook) in policy.hooks.iter().enumerate() {
            if !hook.listens_to(&self.call) {
                continue;
            }
            // Nothing that the repository wrote is shown or even compiled, not a name nor a matcher.
            if matches!(hook.standing, Standing::Waiting) {
                let file = hook.origin.file.display();
                self.notice(format!(
                    "Hookbox skipped the unapproved hooks in {file}. Run `hookbox trust` to review them."
                ));
                continue;
            }
            let runner = match hook.matches(&self.call) {
                Ok(false) => continue,
                Ok(true) => hook.fault.clone().map_or_else(|| self.runner(host, hook), Err),
                Err(fault) => Err(error!("{}: {fault}", hook.place())),
            };
            self.steps.push(Step { index, runner });
        }
    }

    fn runner(&mut self, host: &Hookbox, hook: &Hook) -> Result<Runner> {
        if !hook.is_wasm() {
            return Ok(Runner::Command);
        }
        if let Some(what) = hook.change() {
            let name = hook.name();
            self.notice(format!(
                "Hookbox runs `{name}` as last approved, because {what} has changed. Run `hookbox trust` to review it."
            ));
        }
        host.wasm.load(hook).map(Runner::Wasm)
    }

    fn notice(&mut self, notice: String) {
        if !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
    }

    pub(super) fn hooks(&self) -> impl Iterator<Item = &Hook> {
        self.steps.iter().map(|step| &self.policy.hooks[step.index])
    }

    /// The call that it is for.
    pub fn call(&self) -> &Call {
        &self.call
    }

    /// Gives the plan up as Hookbox's own failure. No hook runs.
    pub fn abandon(&mut self, fault: Error) {
        self.steps.clear();
        self.fault = Some(fault);
    }

    /// Whether a plugin needs the compiler or the network, which [`Hookbox::precompiled`] lacks.
    pub fn needs_full_host(&self) -> bool {
        (self.steps.iter()).any(|step| step.runner.as_ref().is_ok_and(Runner::needs_full_host))
    }

    /// Whether running it starts processes.
    pub fn has_commands(&self) -> bool {
        self.hooks().any(|hook| !hook.is_wasm())
    }
}
