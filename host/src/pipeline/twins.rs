//! Judges an action once, even where the agent fires several events for it.

use super::merge::Merge;
use super::{HookRun, Hookbox, Plan, fit, run};
use crate::store::memo::{Judged, TwinSlot};
use crate::{Call, Decision, Rewrite, text};
use std::time::{Duration, Instant};

/// How long to wait for a twin, when there is no deadline.
const WAIT_LIMIT: Duration = Duration::from_secs(120);

pub(super) async fn judge_once(host: &Hookbox, plan: &mut Plan, deadline: Option<Instant>) -> (Decision, Vec<HookRun>) {
    let mut twin = claim(host, plan, deadline).await;
    let earlier = twin.as_mut().and_then(|(slot, key, route)| slot.recall(key, route));
    let ((mut decision, runs), mut routes) = match earlier {
        Some(Judged { decision, routes, .. }) => ((replay(decision, &mut plan.call), Vec::new()), routes),
        None => (run::judge(host, plan, deadline).await, Vec::new()),
    };
    fit::lift_allowed_ask(&mut decision, &plan.call, host.dirs());
    let Some((mut slot, key, route)) = twin else {
        return (decision, runs);
    };
    routes.push(route);
    let mut judged = Judged { key, routes, decision: decision.clone() };
    judged.decision.message.clear();
    if plan.call.can(crate::Ability::Context) {
        judged.decision.context.clear();
    }
    // Losing a memo only means judging again.
    _ = slot.keep(&judged);
    // A twin that fires later shows the rewritten input, which must not be rewritten again.
    if let Some((_, key)) = twin_of(plan).filter(|_| judged.decision.arguments.take().is_some()) {
        (judged.key, judged.decision.command) = (key, None);
        _ = TwinSlot::open(host.dirs(), &judged.key).and_then(|mut slot| slot.keep(&judged));
    }
    (decision, runs)
}

/// The call's route, and a key that also stands for the hooks that would judge it.
fn twin_of(plan: &Plan) -> Option<(String, String)> {
    let (route, key) = plan.call.twin().filter(|_| plan.fault.is_none() && !plan.steps.is_empty())?;
    let hooks = plan.hooks().map(|hook| serde_json::json!(hook.definition).to_string());
    Some((route, text::key(hooks.chain([key]))))
}

async fn claim(host: &Hookbox, plan: &Plan, deadline: Option<Instant>) -> Option<(TwinSlot, String, String)> {
    let (route, key) = twin_of(plan)?;
    let slot = TwinSlot::open(host.dirs(), &key).ok()?;
    let until = deadline.unwrap_or_else(|| Instant::now() + WAIT_LIMIT);
    tokio::time::timeout_at(until.into(), slot.lock()).await.ok()?.ok()?;
    Some((slot, key, route))
}

/// Applies an earlier decision's rewrites to this event, which may be the one that can deliver them.
fn replay(mut decision: Decision, call: &mut Call) -> Decision {
    let command = decision.command.take().map(Rewrite::Command);
    let input = command.or(decision.arguments.take().map(Rewrite::Arguments));
    let output = decision.output.take().map(Rewrite::Output);
    let mut merge = Merge { decision, changes: 0 };
    for rewrite in input.into_iter().chain(output) {
        if let Err(fault) = merge.rewrite(call, rewrite) {
            merge.failure(call, "Hookbox could not repeat a rewrite", &fault, true);
        }
    }
    merge.decision
}
