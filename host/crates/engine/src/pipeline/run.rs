//! Runs a plan's hooks in order, until each has judged every form that the input has taken.

use super::gaps::Gap;
use super::lifting::Stops;
use super::memory::Memory;
use super::merge::{self, Merge};
use super::{Hookbox, Plan, unapproved};
use crate::backend::{Finished, Runner, Subject};
use crate::facts::{Facts, KeptShell};
use crate::policy::Policy;
use crate::recover;
use crate::report::{HookRun, RunResult};
use crate::settings::{Hook, condition};
use futures_util::future::join_all;
use hookbox_agents::{Ability, Call, Decision, Outcome, Rewrite, Verdict};
use hookbox_common::{Error, ErrorKind, error};
use std::sync::Arc;
use std::time::Instant;

/// One matching hook's progress.
struct Progress<'a> {
    /// Its place in the policy.
    index: usize,
    hook: &'a Hook,
    runner: &'a hookbox_common::Result<Runner>,
    /// The first form of the input that it has yet to judge. The agent's own is 0.
    next_input: usize,
    has_rewritten: bool,
    /// Whether its approval holds for the input as it is now.
    approval: Option<Approval>,
    has_given_text: bool,
}

struct Approval {
    reason: String,
    rule: Option<String>,
}

/// How one hook's turn ended.
enum Turn {
    /// It ran. `key` is what to remember its answer by.
    Ran {
        finished: Finished,
        key: Option<String>,
    },
    /// It has answered these facts on an earlier event.
    Recalled(Outcome),
    /// The call does not fit its `if`.
    NotMeant,
    /// It is `async`, and starts once the decision is made.
    Deferred {
        key: Option<String>,
    },
    /// It has changed since it was approved, and cannot run.
    Changed(Error),
    Skipped,
    OutOfTime,
}

pub(super) async fn judge(host: &Hookbox, plan: &mut Plan, deadline: Option<Instant>) -> (Decision, Vec<HookRun>) {
    let mut memory = Memory::open(host.dirs(), plan, deadline).await.unwrap_or_default();
    let kept_shell = plan.open_kept_shell(host);
    let Plan { call, facts, policy, steps, notices, fault, deferred, gaps, stops, allowed, .. } = plan;
    let mut merge = Merge::default();
    if let Some(fault) = fault {
        merge.decision = merge::own_failure(call, fault);
    }
    if memory.is_first_event() {
        for notice in notices {
            merge.decision.tell_user(notice);
        }
    }
    let rewriters = memory.rewriters(call);
    let hooks = steps.iter().map(|step| Progress {
        index: step.index,
        hook: &policy.hooks[step.index],
        runner: &step.runner,
        next_input: 0,
        has_rewritten: rewriters.contains(&step.index),
        approval: None,
        has_given_text: false,
    });
    let hooks = hooks.collect();
    let mut round = Round {
        hooks,
        call,
        facts,
        earlier_inputs: Vec::new(),
        memory: &mut memory,
        merge,
        runs: Vec::new(),
        deferred,
        gaps,
        stops: Stops::new(policy, host.dirs()),
    };
    round.run(host, policy, deadline).await;
    if round.stops.lift_allowed(&mut round.merge.decision, round.call, round.memory) {
        round.hooks.iter_mut().for_each(|progress| progress.approval = None);
    }
    if let Some(shell) = kept_shell {
        round.keep_shell_folder(shell);
    }
    let rewriters = round.delivered_rewriters();
    round.add_approvals();
    let Round { merge, runs, stops: found, .. } = round;
    (*stops, *allowed) = found.finish();
    memory.save(host.dirs(), plan, rewriters);
    (merge.decision, runs)
}

struct Round<'a> {
    hooks: Vec<Progress<'a>>,
    call: &'a mut Call,
    facts: &'a mut Arc<Facts>,
    /// The call and its facts as they were before each rewrite of its input.
    earlier_inputs: Vec<(Call, Arc<Facts>)>,
    memory: &'a mut Memory,
    merge: Merge,
    runs: Vec<HookRun>,
    deferred: &'a mut Vec<usize>,
    gaps: &'a mut Vec<Gap>,
    stops: Stops<'a>,
}

impl Round<'_> {
    async fn run(&mut self, host: &Hookbox, policy: &Arc<Policy>, deadline: Option<Instant>) {
        let mut next = 0;
        while let Some(batch) = self.next_batch(next) {
            let is_catching_up = self.hooks[batch[0]].next_input < self.current_input();
            next = if is_catching_up { next } else { batch[batch.len() - 1] + 1 };
            let turns = join_all(batch.iter().map(|place| self.turn(host, policy, *place, deadline))).await;
            let late = self.take(&batch, turns);
            if !late.is_empty() {
                return self.out_of_time(&late);
            }
        }
    }

    fn current_input(&self) -> usize {
        self.earlier_inputs.len()
    }

    /// A deny ends the list, but never before output has been past every redactor. It ends no `async` hook.
    /// Before the user lifts a deny, they should know all that the built-in guards have to say.
    fn is_due(&self, place: usize) -> bool {
        let progress = &self.hooks[place];
        let is_over = self.merge.decision.is_denied() || self.merge.decision.halt;
        let may_redact = self.call.event().kind.has_output() && progress.hook.may_redact();
        let is_next_guard = || progress.hook.guard().is_some() && self.stops.can_all_be_lifted();
        let outlasts_deny = || may_redact || progress.hook.entry().is_async || is_next_guard();
        progress.next_input <= self.current_input() && (!is_over || outlasts_deny())
    }

    /// The next due hook from `start` on and round again, with its parallel neighbours. Those that
    /// have an earlier input to judge go first.
    fn next_batch(&self, start: usize) -> Option<Vec<usize>> {
        let count = self.hooks.len();
        let first = (start..count).chain(0..start).find(|place| self.is_due(*place))?;
        let neighbours = (first..count).take_while(|place| self.hooks[*place].hook.entry().parallel);
        let mut batch: Vec<usize> = neighbours.filter(|place| self.is_due(*place)).collect();
        let Some(oldest) = batch.iter().map(|place| self.hooks[*place].next_input).min() else {
            return Some(vec![first]);
        };
        batch.retain(|place| self.hooks[*place].next_input == oldest);
        Some(batch)
    }

    /// The turn, and how the hook differs from what was approved.
    async fn turn(
        &self,
        host: &Hookbox,
        policy: &Arc<Policy>,
        place: usize,
        deadline: Option<Instant>,
    ) -> (Turn, Option<Gap>) {
        let Progress { index, hook, .. } = self.hooks[place];
        let (call, facts) = self.input_for(place);
        let failed = |fault| (Turn::Ran { finished: Finished::failed(fault), key: None }, None);
        match hook.entry().condition.as_deref().map(|text| condition::holds(text, call, facts)) {
            Some(Ok(false)) => return (Turn::NotMeant, None),
            Some(Err(fault)) => return failed(hook.unjudged(fault)),
            Some(Ok(true)) | None => {}
        }
        let gap = match Gap::find(index, hook) {
            Ok(gap) => gap,
            Err(fault) => return failed(fault),
        };
        match gap.as_ref().and_then(|gap| gap.fault(hook)) {
            Some(fault) => (Turn::Changed(fault), gap),
            None => (self.run_hook(host, policy, place, deadline).await, gap),
        }
    }

    /// The form of the call that a hook is to judge next.
    fn input_for(&self, place: usize) -> (&Call, &Arc<Facts>) {
        match self.earlier_inputs.get(self.hooks[place].next_input) {
            Some((call, facts)) => (call, facts),
            None => (self.call, self.facts),
        }
    }

    async fn run_hook(&self, host: &Hookbox, policy: &Arc<Policy>, place: usize, deadline: Option<Instant>) -> Turn {
        let Progress { index, hook, runner, .. } = self.hooks[place];
        let (call, facts) = self.input_for(place);
        let runner = match runner {
            Ok(_) if hook.starts_programs() && !host.options.run_commands => return Turn::Skipped,
            Ok(runner) => runner,
            Err(fault) => return Turn::Ran { finished: Finished::failed(fault.clone()), key: None },
        };
        let key = self.memory.key(index, hook, call);
        if let Some(outcome) = key.as_ref().and_then(|key| self.memory.recall(key)) {
            return Turn::Recalled(outcome);
        }
        // A rehearsal has no log, so it waits in order to show the outcome.
        if hook.entry().is_async && host.scratch.is_none() {
            return Turn::Deferred { key };
        }
        let running = async {
            let subject = Subject { call, facts, policy, dirs: host.dirs() };
            let finished = recover::catch_panic(runner.run(&host.wasm, hook, subject)).await;
            Turn::Ran { finished: finished.unwrap_or_else(Finished::failed), key }
        };
        match deadline {
            Some(deadline) => tokio::time::timeout_at(deadline.into(), running).await.unwrap_or(Turn::OutOfTime),
            None => running.await,
        }
    }

    /// Takes a batch's answers in order, and returns the hooks that the deadline cut short.
    fn take(&mut self, batch: &[usize], turns: Vec<(Turn, Option<Gap>)>) -> Vec<usize> {
        let changes_before = self.merge.changes;
        let mut late = Vec::new();
        for (&place, (turn, gap)) in batch.iter().zip(turns) {
            let hook = self.hooks[place].hook;
            let is_stale = self.merge.changes != changes_before || self.hooks[place].next_input < self.current_input();
            self.hooks[place].next_input += 1;
            match turn {
                Turn::NotMeant => {}
                Turn::Deferred { key } => {
                    self.deferred.push(self.hooks[place].index);
                    if let Some(key) = key {
                        self.memory.remember(&key, &Outcome::default());
                    }
                }
                Turn::Changed(fault) => {
                    if !hook.is_wasm() && hook.blocks_on_failure(self.call) {
                        self.fail(place, &fault);
                    }
                    self.runs.push(HookRun::new(hook, RunResult::Failed(fault)));
                }
                Turn::OutOfTime => late.push(place),
                Turn::Skipped => self.runs.push(HookRun::new(hook, RunResult::Skipped)),
                Turn::Recalled(outcome) => _ = self.apply(place, Ok(outcome), is_stale),
                Turn::Ran { finished, key } => {
                    if let (Some(key), Ok(outcome)) = (key, &finished.result) {
                        self.memory.remember(&key, outcome);
                    }
                    let result = RunResult::from(self.apply(place, finished.result, is_stale));
                    self.runs.push(HookRun {
                        log: finished.log,
                        elapsed: finished.elapsed,
                        ..HookRun::new(hook, result)
                    });
                }
            }
            if let Some(gap) = gap {
                self.add_gap(place, gap);
            }
        }
        late
    }

    fn add_gap(&mut self, place: usize, mut gap: Gap) {
        let Progress { index, hook, .. } = self.hooks[place];
        if let Some(question) = gap.question(hook, self.call) {
            self.merge.decision.judge(Verdict::Ask, &question);
            self.stops.add_plain(index, Verdict::Ask);
            gap.is_explained = self.merge.decision.verdict == Verdict::Ask || !hook.is_wasm();
        }
        self.gaps.push(gap);
    }

    fn fail(&mut self, place: usize, fault: &Error) {
        let Progress { index, hook, .. } = self.hooks[place];
        self.hooks[place].approval = None;
        if hook.blocks_with(fault, self.call) {
            self.stops.add_plain(index, Verdict::Deny);
        }
        if hook.is_unapproved() {
            unapproved::failure(&mut self.merge, hook, fault, self.call);
        } else {
            self.merge.hook_failure(self.call, hook, fault);
        }
    }

    fn apply(
        &mut self,
        place: usize,
        result: hookbox_common::Result<Outcome>,
        is_stale: bool,
    ) -> hookbox_common::Result<Outcome> {
        let hook = self.hooks[place].hook;
        // The user is told of an `async` hook that cannot even start.
        if hook.entry().observe || (hook.entry().is_async && self.hooks[place].runner.is_ok()) {
            return result;
        }
        let result = result.and_then(|outcome| {
            if hook.is_unapproved() {
                self.accept(place, unapproved::outcome(hook, &outcome, self.call), is_stale)?;
                return Ok(outcome);
            }
            self.accept(place, outcome, is_stale)
        });
        if let Err(fault) = &result {
            self.fail(place, fault);
        }
        result
    }

    /// Takes one outcome in. `is_stale` says that the event has changed since the form that it is about.
    fn accept(&mut self, place: usize, mut outcome: Outcome, is_stale: bool) -> hookbox_common::Result<Outcome> {
        let current_input = self.current_input();
        let progress = &mut self.hooks[place];
        let will_run_again = progress.next_input <= current_input;
        let mut counted = Outcome {
            verdict: outcome.verdict,
            reason: outcome.reason.clone(),
            rule: outcome.rule.clone(),
            halt: outcome.halt,
            ..Outcome::default()
        };
        let judged_input = self.earlier_inputs.get(progress.next_input - 1).map_or(&*self.call, |(call, _)| call);
        self.stops.add_answer(progress.index, &mut counted, judged_input, self.memory);
        self.merge.verdict(progress.hook, &counted);
        let has_content = outcome.context.is_some() || outcome.message.is_some() || !outcome.native.is_empty();
        if has_content && !progress.has_given_text && (!will_run_again || outcome.refuses()) {
            progress.has_given_text = true;
            self.merge.content(&outcome);
        }
        if progress.has_rewritten || will_run_again {
            outcome.rewrite = None;
        }
        match outcome.rewrite.clone() {
            Some(Rewrite::ToolSelection(selection)) => self.merge.narrow_tools(self.call, selection)?,
            // It would undo a parallel neighbour's change, so the hook gets to make it afresh.
            Some(_) if is_stale => progress.next_input = current_input,
            Some(rewrite) => self.rewrite(place, rewrite)?,
            None => {}
        }
        // A hook that approves as it rewrites has approved the new input.
        if outcome.verdict == Verdict::Approve && !is_stale && self.hooks[place].hook.may_approve(self.call) {
            self.hooks[place].approval =
                Some(Approval { reason: outcome.reason.clone().unwrap_or_default(), rule: outcome.rule.clone() });
        }
        Ok(outcome)
    }

    fn rewrite(&mut self, place: usize, rewrite: Rewrite) -> hookbox_common::Result<()> {
        let before = rewrite.changes_input().then(|| self.call.clone());
        if !self.merge.rewrite(self.call, rewrite)? {
            return Ok(());
        }
        self.hooks[place].has_rewritten = true;
        if let Some(before) = before {
            let facts = Arc::new(self.facts.after_rewrite(self.call.shared_event()));
            self.earlier_inputs.push((before, std::mem::replace(self.facts, facts)));
            self.hooks.iter_mut().for_each(|progress| progress.approval = None);
        }
        Ok(())
    }

    fn out_of_time(&mut self, late: &[usize]) {
        let kind = self.call.event().kind;
        let waiting: Vec<&Hook> = (0..self.hooks.len())
            .filter(|place| self.is_due(*place) && !late.contains(place))
            .map(|place| self.hooks[place].hook)
            .filter(|hook| !hook.entry().cannot_decide())
            .collect();
        // A hook that never got its turn has not failed, so its `onFailure` cannot excuse it.
        let waiting_blocks = waiting.iter().any(|hook| hook.blocks_unjudged(self.call));
        for &place in late {
            let hook = self.hooks[place].hook;
            let fault = self.hooks[place].deadline_fault();
            let counts = !hook.entry().cannot_decide();
            if counts || !waiting.is_empty() {
                let guards_gate = kind.is_gate() && !hook.only_keeps_copies();
                let blocks = guards_gate || waiting_blocks || hook.blocks_on_failure(self.call);
                if blocks {
                    self.stops.add_plain(self.hooks[place].index, Verdict::Deny);
                }
                self.merge.failure(self.call, "Hookbox ran out of time", &fault, blocks);
            }
            self.runs.push(HookRun::new(hook, RunResult::Failed(fault)));
        }
    }

    /// A move that is not on record would have later commands judged in the wrong folder.
    fn keep_shell_folder(&mut self, shell: KeptShell) {
        let decision = &self.merge.decision;
        let is_stopped = decision.verdict >= Verdict::Ask || decision.halt;
        if let Err(fault) = shell.finish(self.facts, is_stopped) {
            self.merge.failure(self.call, "Hookbox could not follow the shell", &fault.own(), true);
        }
    }

    /// The hooks whose new input the agent will use.
    fn delivered_rewriters(&self) -> Vec<usize> {
        let decision = &self.merge.decision;
        if decision.arguments.is_none() || decision.is_denied() || !self.call.can(Ability::RewriteInput) {
            return Vec::new();
        }
        self.hooks.iter().filter(|progress| progress.has_rewritten).map(|progress| progress.index).collect()
    }

    fn add_approvals(&mut self) {
        for Approval { reason, rule } in self.hooks.iter().filter_map(|progress| progress.approval.as_ref()) {
            self.merge.decision.judge(Verdict::Approve, reason);
            self.merge.decision.credit(Verdict::Approve, rule.as_deref());
        }
    }
}

impl Progress<'_> {
    fn deadline_fault(&self) -> Error {
        let name = self.hook.public_name();
        let fault = if self.runner.as_ref().is_ok_and(Runner::is_compiling) {
            error!("`{name}` was still being compiled at the deadline. That goes on, so try again in a moment")
        } else {
            error!(
                "`{name}` was still running at the deadline. Lower its `timeout`, or raise the agent's and `--deadline`"
            )
        };
        fault.of_kind(ErrorKind::Deadline)
    }
}
