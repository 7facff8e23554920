//! Lets each hook judge an action once, even where the agent fires several events for it.

use super::merge::Merge;
use super::{HookRun, Hookbox, Plan, fit, run};
use crate::store::memo::TwinSlot;
use crate::{Ability, Call, Decision, Rewrite, text};
use std::time::{Duration, Instant};

/// How long to wait for a twin, when there is no deadline.
const WAIT_LIMIT: Duration = Duration::from_secs(120);

pub(super) async fn judge_once(host: &Hookbox, plan: &mut Plan, deadline: Option<Instant>) -> (Decision, Vec<HookRun>) {
    let mut twin = claim(host, plan, deadline).await;
    let mut judged = twin.as_mut().and_then(|(slot, key, route)| slot.recall(key, route)).unwrap_or_default();
    let so_far = replay(judged.decision, &mut plan.call);
    let (mut decision, runs) = run::judge(host, plan, so_far, &judged.hooks, deadline).await;
    fit::lift_allowed_ask(&mut decision, &plan.call, host.dirs());
    let Some((mut slot, key, route)) = twin else {
        return (decision, runs);
    };
    (judged.key, judged.decision) = (key, decision.clone());
    judged.routes.push(route);
    judged.hooks.extend(plan.steps.iter().map(|step| step.index));
    judged.decision.message.clear();
    if plan.call.can(Ability::Context) {
        judged.decision.context.clear();
    }
    // Losing a memo only means judging again.
    _ = slot.keep(&judged);
    // A twin that fires later shows the rewritten input, which must not be rewritten again.
    if let Some((_, key)) = judged.decision.arguments.take().and_then(|_| twin_of(plan)) {
        (judged.key, judged.decision.command) = (key, None);
        _ = TwinSlot::open(host.dirs(), &judged.key).and_then(|mut slot| slot.keep(&judged));
    }
    (decision, runs)
}

/// The call's route, and a key that also stands for the settings.
fn twin_of(plan: &Plan) -> Option<(String, String)> {
    let (route, key) = plan.call.twin().filter(|_| plan.fault.is_none() && !plan.steps.is_empty())?;
    Some((route, text::key([key, plan.policy.fingerprint()])))
}

async fn claim(host: &Hookbox, plan: &Plan, deadline: Option<Instant>) -> Option<(TwinSlot, String, String)> {
    let (route, key) = twin_of(plan)?;
    let slot = TwinSlot::open(host.dirs(), &key).ok()?;
    let until = deadline.unwrap_or_else(|| Instant::now() + WAIT_LIMIT);
    tokio::time::timeout_at(until.into(), slot.lock()).await.ok()?.ok()?;
    Some((slot, key, route))
}

/// Applies an earlier decision's rewrites to this event, which may be the one that can deliver them.
fn replay(mut decision: Decision, call: &mut Call) -> Merge {
    let command = decision.command.take().map(Rewrite::Command);
    let input = command.or(decision.arguments.take().map(Rewrite::Arguments));
    let output = decision.output.take().map(Rewrite::Output);
    let mut merge = Merge { decision, changes: 0 };
    for rewrite in input.into_iter().chain(output) {
        if let Err(fault) = merge.rewrite(call, rewrite) {
            merge.failure(call, "Hookbox could not repeat a rewrite", &fault, true);
        }
    }
    merge
}
