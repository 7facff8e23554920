//! Runs a plan's hooks in order, and again wherever the input has changed under them.

use super::merge::{self, Merge};
use super::{HookRun, Hookbox, Plan, RunResult};
use crate::backend::{Finished, Runner};
use crate::error::error;
use crate::settings::{Hook, Policy};
use crate::{Call, Decision, Outcome, Rewrite, Verdict};
use futures_util::future::join_all;
use std::sync::Arc;
use std::time::Instant;

/// One matching hook's progress.
struct Seat<'a> {
    hook: &'a Hook,
    runner: &'a crate::Result<Runner>,
    /// Whether it has yet to see the event as it is now.
    is_due: bool,
    has_rewritten: bool,
    /// Whether its approval holds for the input as it is now.
    approval: Option<String>,
    has_spoken: bool,
}

/// `merge` holds what the hooks at the indices in `heard` said on the event's twin.
pub(super) async fn judge(
    host: &Hookbox,
    plan: &mut Plan,
    mut merge: Merge,
    heard: &[usize],
    deadline: Option<Instant>,
) -> (Decision, Vec<HookRun>) {
    let Plan { call, policy, steps, notices, fault, .. } = plan;
    if let Some(fault) = fault {
        merge.decision = merge::own_failure(call, fault);
    }
    notices.iter().filter(|_| heard.is_empty()).for_each(|notice| merge.decision.tell_user(notice));
    let seats = steps.iter().map(|step| {
        let was_heard = heard.contains(&step.index);
        Seat {
            hook: &policy.hooks[step.index],
            runner: &step.runner,
            is_due: !was_heard,
            has_rewritten: was_heard,
            approval: None,
            has_spoken: was_heard,
        }
    });
    let mut round = Round { seats: seats.collect(), call, merge, runs: Vec::new() };
    let mut next = 0;
    while let Some(batch) = round.next_batch(next) {
        next = batch[batch.len() - 1] + 1;
        let running = join_all(batch.iter().map(|index| run_one(host, policy, &round.seats[*index], round.call)));
        let results = match deadline {
            Some(deadline) => tokio::time::timeout_at(deadline.into(), running).await.ok(),
            None => Some(running.await),
        };
        match results {
            Some(results) => round.take(&batch, results),
            None => {
                round.out_of_time(batch[0]);
                break;
            }
        }
    }
    round.finish()
}

async fn run_one(host: &Hookbox, policy: &Arc<Policy>, seat: &Seat<'_>, call: &Call) -> Option<Finished> {
    match seat.runner {
        Ok(Runner::Command) if !host.options.run_commands => None,
        Ok(runner) => Some(runner.run(&host.wasm, seat.hook, call, policy).await),
        Err(fault) => Some(Finished::failed(fault.clone())),
    }
}

struct Round<'a> {
    seats: Vec<Seat<'a>>,
    call: &'a mut Call,
    merge: Merge,
    runs: Vec<HookRun>,
}

impl Round<'_> {
    /// A deny ends the list, but never before output has been past every redactor.
    fn is_due(&self, index: usize) -> bool {
        let (seat, kind) = (&self.seats[index], self.call.event().kind);
        let is_over = self.merge.decision.is_denied() || self.merge.decision.halt;
        seat.is_due && (!is_over || (kind.has_output() && seat.hook.may_redact()))
    }

    /// The next due hook from `start` on and round again, with its parallel neighbours.
    fn next_batch(&self, start: usize) -> Option<Vec<usize>> {
        let count = self.seats.len();
        let first = (start..count).chain(0..start).find(|index| self.is_due(*index))?;
        let neighbours = (first..count).take_while(|index| self.seats[*index].hook.entry().parallel);
        let together: Vec<usize> = neighbours.filter(|index| self.is_due(*index)).collect();
        Some(if together.is_empty() { vec![first] } else { together })
    }

    fn take(&mut self, batch: &[usize], results: Vec<Option<Finished>>) {
        batch.iter().for_each(|index| self.seats[*index].is_due = false);
        let changes_before = self.merge.changes;
        for (&index, finished) in batch.iter().zip(results) {
            let hook = self.seats[index].hook;
            let is_stale = self.merge.changes != changes_before;
            let Some(Finished { mut result, log, elapsed }) = finished else {
                self.record(hook, RunResult::Skipped);
                continue;
            };
            if !hook.entry().observe {
                result = result.and_then(|outcome| self.accept(index, outcome, is_stale));
                if let Err(fault) = &result {
                    self.seats[index].approval = None;
                    self.merge.hook_failure(self.call, hook, fault);
                }
            }
            let run =
                self.record(hook, result.map_or_else(RunResult::Failed, |outcome| RunResult::Answered(outcome.into())));
            (run.log, run.elapsed) = (log, elapsed);
        }
    }

    /// Takes one outcome in. `is_stale` says that a parallel neighbour has changed the event since.
    fn accept(&mut self, index: usize, mut outcome: Outcome, is_stale: bool) -> crate::Result<Outcome> {
        let seat = &mut self.seats[index];
        self.merge.verdict(seat.hook, &outcome);
        let has_content = outcome.context.is_some() || outcome.message.is_some() || !outcome.native.is_empty();
        if has_content && !std::mem::replace(&mut seat.has_spoken, true) {
            self.merge.content(&outcome);
        }
        if seat.has_rewritten {
            outcome.rewrite = None;
        }
        match outcome.rewrite.clone() {
            Some(Rewrite::ToolSelection(selection)) => self.merge.narrow_tools(self.call, selection)?,
            // It would undo the neighbour's change, so the hook gets to make it afresh.
            Some(_) if is_stale => seat.is_due = true,
            Some(rewrite) => {
                let changes_input = rewrite.changes_input();
                if self.merge.rewrite(self.call, rewrite)? {
                    seat.has_rewritten = true;
                    for seat in self.seats.iter_mut().filter(|_| changes_input) {
                        (seat.is_due, seat.approval) = (true, None);
                    }
                }
            }
            None => {}
        }
        // A hook that approves as it rewrites has approved the new input.
        if outcome.verdict == Verdict::Approve && !is_stale {
            self.seats[index].approval = Some(outcome.reason.clone().unwrap_or_default());
        }
        Ok(outcome)
    }

    fn out_of_time(&mut self, running: usize) {
        let hook = self.seats[running].hook;
        let fault = match self.seats[running].runner {
            Ok(runner) if runner.is_compiling() => {
                error!(
                    "`{}` was still being compiled at the deadline. That goes on, so try again in a moment",
                    hook.name()
                )
            }
            _ => error!(
                "`{}` was still running at the deadline. Lower its `timeout`, or raise the agent's and `--deadline`",
                hook.name()
            ),
        };
        let due = (0..self.seats.len()).filter(|index| self.is_due(*index)).map(|index| self.seats[index].hook);
        let mut unheard = due.filter(|hook| !hook.entry().observe).peekable();
        if unheard.peek().is_some() {
            let blocks = self.call.event().kind.is_gate() || unheard.any(|hook| hook.blocks_on_failure(self.call));
            self.merge.failure(self.call, "Hookbox ran out of time", &fault, blocks);
        }
        self.record(hook, RunResult::Failed(fault));
    }

    fn record(&mut self, hook: &Hook, result: RunResult) -> &mut HookRun {
        self.runs.push_mut(HookRun {
            name: hook.name(),
            layer: hook.origin.layer,
            observed: hook.entry().observe,
            result,
            log: String::new(),
            elapsed: std::time::Duration::ZERO,
        })
    }

    fn finish(mut self) -> (Decision, Vec<HookRun>) {
        for reason in self.seats.iter().filter_map(|seat| seat.approval.as_ref()) {
            self.merge.decision.judge(Verdict::Approve, reason);
        }
        (self.merge.decision, self.runs)
    }
}
