//! From a call to a decision: which hooks run, in what order, and what their answers add up to.

mod adapt;
mod background;
mod gaps;
mod lifting;
mod memory;
mod merge;
mod plan;
mod run;
mod unapproved;

pub use plan::Plan;

use crate::backend::wasm::{Runtime, Toolchain};
use crate::facts::worker::Worker;
use crate::policy::Policy;
use crate::report::{HookRun, Report};
use crate::settings::{Hook, InMemory};
use crate::store::Dirs;
use crate::{audit, backend, recover, undo};
use background::Background;
use hookbox_agents::{Agent, Call, Decision};
use hookbox_common::project::Project;
use hookbox_common::{Context, Result, without_panic};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

/// How many projects' policies a long-lived host keeps.
const POLICY_LIMIT: usize = 16;

/// How a [`Hookbox`] is set up.
#[derive(Debug, Clone)]
pub struct Options {
    /// A settings file to use in place of the built-in, user and project hooks.
    pub config: Option<PathBuf>,
    /// Hookbox's folders.
    pub dirs: Dirs,
    /// Whether command hooks run, and plugins that start programs. If not, they are reported as skipped.
    pub run_commands: bool,
    /// Whether many events will follow. Instances then come from a pool, which is slower to set
    /// up and faster to use.
    pub long_lived: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { config: None, dirs: Dirs::from_env(), run_commands: true, long_lived: true }
    }
}

/// The hook host. Keep one for as long as the program runs: it holds the compiled plugins, and
/// notices by itself when settings change.
pub struct Hookbox {
    options: Options,
    in_memory: Option<InMemory>,
    wasm: Arc<Runtime>,
    background: Background,
    worker: Worker,
    policies: Mutex<Vec<(Vec<PathBuf>, Arc<Policy>)>>,
    /// A rehearsal uses this as its runtime folder.
    scratch: Option<tempfile::TempDir>,
}

impl Hookbox {
    /// A host that can do everything.
    #[cfg(feature = "compiler")]
    pub fn new(options: Options) -> Self {
        Self::with_toolchain(options, Some(&Toolchain::FULL), Worker::HERE)
    }

    /// A host that only loads plugins that are already compiled, and has no HTTP client or git library.
    /// A program that uses nothing else is smaller and starts faster. See [`Plan::needs_full_host`].
    pub fn precompiled(options: Options, worker: Worker) -> Self {
        Self::with_toolchain(options, None, worker)
    }

    /// A host that leaves no trace: it logs nothing, and plugins start from empty state that
    /// lasts as long as it does.
    #[cfg(feature = "compiler")]
    pub fn rehearsal(mut options: Options) -> Result<Self> {
        let scratch = tempfile::tempdir().context("cannot create a temporary folder")?;
        options.dirs.runtime = scratch.path().into();
        Ok(Self { scratch: Some(scratch), ..Self::new(options) })
    }

    fn with_toolchain(options: Options, toolchain: Option<&'static Toolchain>, worker: Worker) -> Self {
        Self {
            wasm: Arc::new(Runtime::new(&options.dirs, options.long_lived, toolchain)),
            background: Background::default(),
            worker,
            options,
            in_memory: None,
            policies: Mutex::default(),
            scratch: None,
        }
    }

    /// Judges one event of an agent. This never fails: whatever goes wrong is part of the decision.
    pub async fn handle(&self, agent: Agent, event: &[u8]) -> Report {
        self.run(self.plan(Call::receive(agent, event, None)), None).await
    }

    /// Finds the hooks for a call and loads their plugins, or starts compiling them.
    pub fn plan(&self, call: Call) -> Plan {
        Plan::new(self, call)
    }

    /// Runs a plan. Past the `deadline` the answer is a failure, while compiling goes on.
    pub async fn run(&self, mut plan: Plan, deadline: Option<Instant>) -> Report {
        let recorded = plan.policy.log.record.then(|| plan.call.payload().clone());
        let judged = recover::catch_panic(self.judge(&mut plan, deadline)).await;
        let mut runs = Vec::new();
        let adapted = without_panic(|| {
            let mut decision = match judged {
                Ok((decision, judged_runs)) => {
                    runs = judged_runs;
                    decision
                }
                Err(fault) => merge::own_failure(&mut plan.call, plan.fault.insert(fault)),
            };
            gaps::tell_once(&mut decision, &plan, self.dirs());
            adapt::to_agent(&mut decision, &plan, self.dirs(), self.scratch.is_some());
            if let Err(fault) = self.background.start(&plan, &decision, &self.wasm, self.dirs()) {
                decision.tell_user(&format!("Hookbox did not run the `async` hooks, because {fault}."));
            }
            decision
        });
        let decision = adapted.unwrap_or_else(|fault| recover::plain_refusal(&plan.call, plan.fault.insert(fault)));
        let skipped = gaps::marks(&plan.gaps, &plan.policy);
        let Plan { call, facts, fault, allowed, policy, started, .. } = plan;
        let elapsed = started.elapsed();
        let report = Report { call, facts, decision, runs, skipped, allowed, policy, fault, elapsed };
        if self.scratch.is_none() {
            // A log that cannot be written changes no decision.
            _ = without_panic(|| audit::write(self.dirs(), &report.policy.log, &report, recorded.as_deref()));
        }
        report
    }

    async fn judge(&self, plan: &mut Plan, deadline: Option<Instant>) -> (Decision, Vec<HookRun>) {
        if self.scratch.is_none() {
            plan.notices.extend(undo::turn::wait(&plan.call, &plan.policy, self.dirs(), deadline).await);
        }
        let (mut decision, mut runs) = run::judge(self, plan, deadline).await;
        for result in &mut plan.results {
            let (on_result, more_runs) = Box::pin(run::judge(self, result, deadline)).await;
            if plan.call.is_batch() {
                adapt::halt_for_result(&mut decision, &result.call, on_result);
            } else {
                adapt::deny_for_result(&mut decision, &plan.call, on_result);
            }
            runs.extend(more_runs);
        }
        (decision, runs)
    }

    /// Hookbox's folders.
    pub fn dirs(&self) -> &Dirs {
        &self.options.dirs
    }

    /// What the settings say for a project, as of now.
    pub fn policy(&self, project: &Project) -> Arc<Policy> {
        let mut policies = self.policies.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) =
            policies.iter().find(|(layers, known)| *layers == project.layers && known.is_current())
        {
            return known.clone();
        }
        let policy =
            Arc::new(Policy::load(self.dirs(), project, self.options.config.as_deref(), self.in_memory.as_ref()));
        policies.retain(|(layers, _)| *layers != project.layers);
        policies.truncate(POLICY_LIMIT);
        if self.options.long_lived && policy.is_settled() {
            policies.insert(0, (project.layers.clone(), policy.clone()));
        }
        policy
    }

    /// Checks that a hook's grants can be given in this project. A plugin is compiled if need be,
    /// and must accept its config.
    pub async fn prepare(&self, hook: &Hook, project: &Project) -> Result<()> {
        backend::check_folders(hook, project, &self.policy(project), self.dirs())?;
        if hook.is_wasm() { self.wasm.check(hook).await } else { Ok(()) }
    }

    /// Uses these settings in place of the user's file.
    #[must_use]
    pub fn with_user_settings(mut self, settings: InMemory) -> Self {
        self.in_memory = Some(settings);
        self
    }

    /// Saves the thread that keeps time. The program must call [`Self::tick`] every [`TICK`](crate::TICK).
    #[must_use]
    pub fn without_clock(mut self) -> Self {
        if let Some(wasm) = Arc::get_mut(&mut self.wasm) {
            wasm.needs_clock = false;
        }
        self
    }

    /// Takes no snapshot of a plugin that has none, which halves the wait for a new one.
    #[must_use]
    pub fn for_one_use(mut self) -> Self {
        if let Some(wasm) = Arc::get_mut(&mut self.wasm) {
            wasm.is_for_one_use = true;
        }
        self
    }

    /// Makes running plugins yield, which lets their timeouts fire. It is safe in a signal handler.
    pub fn tick(&self) {
        self.wasm.tick();
    }

    /// Waits for `async` hooks, and for compiling that a deadline has left behind. Call it before the
    /// program exits.
    pub fn finish(&self) {
        self.background.finish();
        self.wasm.finish_compiling();
    }
}
