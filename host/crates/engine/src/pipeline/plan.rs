//! Chooses the hooks for a call.

use super::Hookbox;
use super::gaps::Gap;
use crate::allow::Stop;
use crate::backend::Runner;
use crate::facts::{Facts, Git, KeptShell, StatedFiles, StatedGit};
use crate::policy::Policy;
use crate::report::Allowed;
use crate::settings::{Hook, defaults};
use crate::store::memo::Note;
use hookbox_agents::Call;
use hookbox_common::{Error, ErrorKind, Result, without_panic};
use std::sync::Arc;
use std::time::Instant;

/// A call with the hooks that match it, ready to run.
pub struct Plan {
    pub(super) call: Call,
    pub(super) policy: Arc<Policy>,
    /// The facts of the call as it is now.
    pub(super) facts: Arc<Facts>,
    pub(super) steps: Vec<Step>,
    /// Messages for the user about the settings.
    pub(super) notices: Vec<String>,
    /// The project's hooks that do not run as its file has them.
    pub(super) gaps: Vec<Gap>,
    /// The asks and denies that stand, and those that a person has lifted.
    pub(super) stops: Vec<Stop>,
    pub(super) allowed: Vec<Allowed>,
    /// Why nothing can be judged.
    pub(super) fault: Option<Error>,
    /// The results that this event carries to the model: those that have no event of their own, and
    /// those in a batch whose events could not leave word of a halt.
    pub(super) results: Vec<Plan>,
    /// The `async` hooks that are to start once the decision is made, by their place in the policy.
    pub(super) deferred: Vec<usize>,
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
            fault: call.fault().cloned().map(as_event_fault),
            facts: Arc::new(Facts::new(call.shared_event(), Git::on_disk(host.worker, host.scratch.is_some()))),
            call,
            policy: Arc::default(),
            steps: Vec::new(),
            notices: Vec::new(),
            gaps: Vec::new(),
            stops: Vec::new(),
            allowed: Vec::new(),
            results: Vec::new(),
            deferred: Vec::new(),
        };
        if let Err(fault) = without_panic(|| plan.choose(host)) {
            plan.fault = Some(fault);
        }
        plan
    }

    fn choose(&mut self, host: &Hookbox) {
        self.policy = host.policy(self.call.project());
        let policy = self.policy.clone();
        self.fault = self.fault.take().or_else(|| policy.faults.first().map(as_settings_fault));
        if self.call.fault().is_some() {
            return;
        }
        self.notices.extend(policy.problems.iter().map(|problem| format!("Hookbox: {problem}")));
        for (index, hook) in policy.hooks.iter().enumerate() {
            if !hook.listens_to(&self.call) || defaults::is_idle(hook, self.call.event()) {
                continue;
            }
            // Nothing that the repository wrote for it is shown or even compiled, not a name nor a matcher.
            if hook.is_skipped() {
                self.gaps.push(Gap::skipped(index));
                continue;
            }
            let runner = match hook.matches(&self.call) {
                Ok(false) => continue,
                Ok(true) => match &hook.fault {
                    Some(fault) => Err(as_settings_fault(fault)),
                    None if hook.is_wasm() => host.wasm.load(hook).map(Runner::Wasm),
                    None => Ok(Runner::Command),
                },
                Err(fault) => Err(hook.unjudged(Error::new(hook.place()).with_detail(fault))),
            };
            // A command that could not have run anyway is not missed.
            let runner = runner.map_err(|fault| if is_switched_off(&policy, hook) { fault.of_hook() } else { fault });
            self.steps.push(Step { index, runner });
        }
        self.drop_borrowed_duplicates();
        if self.call.is_batch() && !Note::can_be_left(host.dirs()) {
            self.results = self.call.batched_results().into_iter().map(|call| Self::new(host, call)).collect();
        }
        if let Some(call) = self.call.carried_output() {
            let mut carried = Self::new(host, call);
            let policy = carried.policy.clone();
            carried.steps.retain(|step| policy.hooks[step.index].may_redact());
            self.results.push(carried);
        }
    }

    /// Drops a hook of Claude Code's that the calling agent has among its own, if that agent does so.
    fn drop_borrowed_duplicates(&mut self) {
        let agent = self.call.agent().name();
        let own_hooks = self.steps.iter().map(|step| &self.policy.hooks[step.index]);
        let own_hooks: Vec<&Hook> = own_hooks.filter(|hook| hook.definition.agent.as_deref() == Some(agent)).collect();
        self.steps.retain(|step| {
            let hook = &self.policy.hooks[step.index];
            let is_same =
                |own: &&Hook| own.entry().command == hook.entry().command && own.entry().args == hook.entry().args;
            let may_drop = hook.borrower(&self.call).is_some_and(|borrower| borrower.drops_duplicates);
            !(may_drop && !hook.is_wasm() && own_hooks.iter().any(is_same))
        });
    }

    pub(super) fn hooks(&self) -> impl Iterator<Item = &Hook> {
        self.steps.iter().map(|step| &self.policy.hooks[step.index])
    }

    /// The call that it is for.
    pub fn call(&self) -> &Call {
        &self.call
    }

    /// Has the hooks see these files at the project's root, and this repository or none, whatever is on the disk.
    pub fn state_project(&mut self, git: Option<StatedGit>, files: StatedFiles) {
        let git = Git::Stated(self.call.project().root.clone(), git, files);
        self.facts = Arc::new(Facts::new(self.call.shared_event(), git));
    }

    /// Has the command followed from wherever earlier ones have left the agent's shell, if it keeps one.
    pub(super) fn open_kept_shell(&mut self, host: &Hookbox) -> Option<KeptShell> {
        if self.steps.is_empty() {
            return None;
        }
        let shell = KeptShell::of(&self.call, host.dirs())?;
        self.facts = Arc::new(self.facts.starting_in(shell.start_folders()));
        Some(shell)
    }

    /// Gives the plan up as Hookbox's own failure. No hook runs.
    pub fn abandon(&mut self, fault: Error) {
        let judges_nothing = self.hooks().all(Hook::only_keeps_copies) && self.results.is_empty();
        if judges_nothing && !self.steps.is_empty() {
            self.steps.clear();
            return self.notices.push(format!("Hookbox keeps no copies for `hookbox undo`: {fault}."));
        }
        self.steps.clear();
        for result in &mut self.results {
            result.abandon(fault.clone());
        }
        self.fault = Some(fault);
    }

    /// Whether a plugin needs the compiler or the network, which [`Hookbox::precompiled`] lacks, or a
    /// hook needs a process that outlives the answer.
    pub fn needs_full_host(&self) -> bool {
        self.hooks().any(|hook| hook.entry().is_async)
            || (self.steps.iter()).any(|step| step.runner.as_ref().is_ok_and(Runner::needs_full_host))
            || self.results.iter().any(Self::needs_full_host)
    }

    /// Whether a plugin has a new config, and is slower until a full host has planned this call too.
    pub fn lacks_snapshots(&self) -> bool {
        self.steps.iter().any(|step| step.runner.as_ref().is_ok_and(Runner::lacks_snapshot))
    }

    /// Whether running it starts processes.
    pub fn has_commands(&self) -> bool {
        self.hooks().any(Hook::starts_programs) || self.results.iter().any(Self::has_commands)
    }
}

/// A call can also carry trouble of Hookbox's own, which keeps its kind.
fn as_event_fault(fault: Error) -> Error {
    if fault.is_own() { fault } else { fault.of_kind(ErrorKind::Event) }
}

fn as_settings_fault(fault: &Error) -> Error {
    fault.clone().of_kind(ErrorKind::Settings)
}

/// Whether `commandHooks` in the hook's own file, or in an earlier one, keeps it from running.
fn is_switched_off(policy: &Policy, hook: &Hook) -> bool {
    let own_file = policy.roots.iter().rposition(|(file, _)| **file == *hook.origin.file);
    let binding = &policy.roots[..own_file.map_or(policy.roots.len(), |place| place + 1)];
    let mut restrictions = binding.iter().filter_map(|(_, keys)| keys.command_hooks);
    !hook.is_wasm() && restrictions.any(|allowed| allowed.objection_to(hook.entry()).is_some())
}
