//! Runs `async` hooks once the decision is made, and logs their outcomes.

use super::Plan;
use super::gaps::Gap;
use crate::backend::wasm::Runtime;
use crate::backend::{Finished, Runner, Subject};
use crate::facts::Facts;
use crate::policy::Policy;
use crate::report::{HookRun, Report, RunResult};
use crate::store::Dirs;
use crate::{audit, recover};
use futures_util::future::join_all;
use hookbox_agents::{Call, Decision};
use hookbox_common::{Context, Result, bail, without_panic};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::Instant;

/// How many events' `async` hooks one host runs at once.
const RUNNING_LIMIT: usize = 64;

/// The threads that run them, one for each event.
#[derive(Default)]
pub(super) struct Background(Mutex<Vec<JoinHandle<()>>>);

/// One event's `async` hooks, each with its place in the policy.
struct Work {
    hooks: Vec<(usize, Runner)>,
    call: Call,
    facts: Arc<Facts>,
    policy: Arc<Policy>,
    wasm: Arc<Runtime>,
    dirs: Dirs,
}

impl Background {
    pub(super) fn start(&self, plan: &Plan, decision: &Decision, wasm: &Arc<Runtime>, dirs: &Dirs) -> Result<()> {
        // A turn that is kept going has not ended. An agent's own hooks are used to hearing of it anyway.
        let has_happened = !(plan.call.ends_turn() && decision.is_denied());
        let mut hooks = Vec::new();
        for step in plan.steps.iter().filter(|step| plan.deferred.contains(&step.index)) {
            if let Ok(runner) = &step.runner
                && (has_happened || plan.policy.hooks[step.index].definition.agent.is_some())
            {
                hooks.push((step.index, runner.clone()));
            }
        }
        if hooks.is_empty() {
            return Ok(());
        }
        let mut threads = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        threads.retain(|thread| !thread.is_finished());
        if threads.len() >= RUNNING_LIMIT {
            bail!("those of {RUNNING_LIMIT} earlier events are still running");
        }
        let work = Work {
            hooks,
            call: plan.call.clone(),
            facts: plan.facts.clone(),
            policy: plan.policy.clone(),
            wasm: wasm.clone(),
            dirs: dirs.clone(),
        };
        threads.push(std::thread::Builder::new().spawn(move || work.run()).context("there is no thread for them")?);
        Ok(())
    }

    pub(super) fn finish(&self) {
        let threads = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        for thread in threads {
            _ = thread.join();
        }
    }
}

impl Work {
    fn run(self) {
        let started = Instant::now();
        let run_all = || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            let runtime = runtime.context("Hookbox could not start its `async` hooks")?;
            let runs =
                runtime.block_on(join_all(self.hooks.iter().map(|(index, runner)| self.run_one(*index, runner))));
            runtime.shutdown_background();
            Ok(runs)
        };
        let (runs, fault) = match without_panic(run_all).flatten() {
            Ok(runs) => (runs, None),
            Err(fault) => (Vec::new(), Some(fault)),
        };
        let Self { call, facts, policy, dirs, .. } = self;
        let report = Report {
            call,
            facts,
            decision: Decision::default(),
            runs,
            skipped: Vec::new(),
            allowed: Vec::new(),
            policy: policy.clone(),
            fault,
            elapsed: started.elapsed(),
        };
        _ = without_panic(|| audit::write(&dirs, &policy.log, &report, None));
    }

    async fn run_one(&self, index: usize, runner: &Runner) -> HookRun {
        let hook = &self.policy.hooks[index];
        // A hook that ran after it was chosen may have changed its script.
        if let Some(fault) = Gap::find(index, hook).map_or_else(Some, |gap| gap?.fault(hook)) {
            return HookRun::new(hook, RunResult::Failed(fault));
        }
        let subject = Subject { call: &self.call, facts: &self.facts, policy: &self.policy, dirs: &self.dirs };
        let finished = recover::catch_panic(runner.run(&self.wasm, hook, subject)).await;
        let Finished { result, log, elapsed } = finished.unwrap_or_else(Finished::failed);
        HookRun { log, elapsed, ..HookRun::new(hook, RunResult::from(result)) }
    }
}
