//! Lifts the stops that a person has allowed, and tells them how to lift the others.

use super::Plan;
use super::memory::Memory;
use crate::allow::{self, Permission, Stop};
use crate::policy::Policy;
use crate::report::{Allowed, AllowedBy};
use crate::settings::Hook;
use crate::store::Dirs;
use hookbox_agents::{Ability, Call, Decision, Outcome, Verdict};
use hookbox_common::text;

/// This leaves room for the way on, in what agents show of a reason.
const REASON_LIMIT: usize = 5000;

/// The asks and denies on one call.
pub(super) struct Stops<'a> {
    policy: &'a Policy,
    dirs: &'a Dirs,
    /// Each with its hook's place in the policy.
    standing: Vec<(usize, Stop)>,
    lifted: Vec<Allowed>,
}

impl<'a> Stops<'a> {
    pub(super) fn new(policy: &'a Policy, dirs: &'a Dirs) -> Self {
        Self { policy, dirs, standing: Vec::new(), lifted: Vec::new() }
    }

    /// Takes in a hook's answer. A stop that an exception covers is taken out of it. A deny that the
    /// user has allowed becomes an ask, which [`Self::lift_allowed`] then answers.
    pub(super) fn add_answer(&mut self, index: usize, outcome: &mut Outcome, call: &Call, memory: &Memory) {
        if outcome.verdict < Verdict::Ask && !outcome.halt {
            return;
        }
        let hook = &self.policy.hooks[index];
        if outcome.halt {
            return self.add_plain(index, Verdict::Deny);
        }
        if outcome.rule.as_deref().is_some_and(|rule| self.policy.excuses(hook, rule, call.event())) {
            self.lifted.push(Allowed { hook: hook.name(), rule: outcome.rule.take(), by: AllowedBy::Exception });
            outcome.verdict = Verdict::NoOpinion;
            outcome.reason = None;
            return;
        }
        let guard = hook.guard().map(String::from);
        let stop = Stop { rule: outcome.rule.clone(), guard, ..self.stop_by(hook, outcome.verdict) };
        if stop.verdict == Verdict::Deny && stop.can_be_lifted() {
            let is_allowed = memory.has_consent(call, index, stop.verdict)
                || Permission::find(self.dirs, call.event()).is_some_and(|permission| permission.covers(&stop));
            if is_allowed {
                outcome.verdict = Verdict::Ask;
            }
        }
        self.standing.push((index, stop));
    }

    /// Notes a stop that is no hook's judgement, such as a failure.
    pub(super) fn add_plain(&mut self, index: usize, verdict: Verdict) {
        self.standing.push((index, self.stop_by(&self.policy.hooks[index], verdict)));
    }

    fn stop_by(&self, hook: &Hook, verdict: Verdict) -> Stop {
        let is_fixed = self.policy.is_fixed(hook);
        Stop { hook: hook.name(), rule: None, verdict, guard: None, place: hook.place(), is_fixed }
    }

    /// Whether the call is stopped only in ways that the user can lift.
    pub(super) fn can_all_be_lifted(&self) -> bool {
        can_all_be_lifted(self.standing.iter().map(|(_, stop)| stop))
    }

    /// Lifts the stops if `hookbox allow` has answered them all, on this event or an earlier one.
    pub(super) fn lift_allowed(&mut self, decision: &mut Decision, call: &Call, memory: &mut Memory) -> bool {
        if decision.verdict != Verdict::Ask || decision.halt || !call.event().kind.is_gate() {
            return false;
        }
        if !self.standing.iter().all(|(index, stop)| memory.has_consent(call, *index, stop.verdict)) {
            let covers_all = |permission: &Permission| self.standing.iter().all(|(_, stop)| permission.covers(stop));
            if !Permission::find(self.dirs, call.event()).filter(covers_all).is_some_and(Permission::spend) {
                return false;
            }
            memory.add_consent(call, self.standing.iter().map(|(index, stop)| (*index, stop.verdict)).collect());
            decision.tell_user("Hookbox let this through once, as you allowed.");
        }
        for (_, stop) in self.standing.drain(..) {
            self.lifted.push(Allowed { hook: stop.hook, rule: stop.rule, by: AllowedBy::Once });
        }
        decision.verdict = Verdict::NoOpinion;
        decision.reason.clear();
        decision.rule = None;
        true
    }

    /// The stops that stand, and those that were lifted.
    pub(super) fn finish(self) -> (Vec<Stop>, Vec<Allowed>) {
        (self.standing.into_iter().map(|(_, stop)| stop).collect(), self.lifted)
    }
}

fn can_all_be_lifted<'a>(stops: impl Iterator<Item = &'a Stop>) -> bool {
    let mut stops = stops.peekable();
    stops.peek().is_some() && stops.all(Stop::can_be_lifted)
}

/// Remembers a stopped call for `hookbox allow`. Where the agent will not ask, the reason says how to go on.
pub(super) fn offer(decision: &mut Decision, plan: &Plan, dirs: &Dirs, is_rehearsal: bool) {
    let call = &plan.call;
    if decision.verdict < Verdict::Ask || !call.event().kind.is_gate() || !call.can(Ability::Deny) {
        return;
    }
    let cannot_ask = decision.verdict == Verdict::Ask && !call.can(Ability::Ask);
    let id = if is_rehearsal {
        Ok(allow::id_of(call.event()))
    } else {
        allow::remember(dirs, &plan.facts, &decision.reason, &plan.stops)
    };
    let command = |id: &str| format!("the user runs `hookbox allow {id}` in their own terminal");
    let way_on = match &id {
        _ if decision.halt => return,
        Ok(id) if cannot_ask => format!(
            "This needs the user's consent, which {} cannot ask for here. To let exactly this through once, {}. Then \
             try it again.",
            call.agent(),
            command(id)
        ),
        Err(fault) if cannot_ask => format!(
            "This needs the user's consent, which {} cannot ask for here. The user can do it themselves ({fault}).",
            call.agent()
        ),
        Ok(id) if decision.is_denied() && can_all_be_lifted(plan.stops.iter()) => {
            format!("If this stop is wrong, {}.", command(id))
        }
        _ => return,
    };
    decision.allow_id = id.ok();
    text::cut(&mut decision.reason, REASON_LIMIT);
    decision.reason += &format!("\n{way_on}");
}
