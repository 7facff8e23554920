//! Adapts a decision to what the agent can do. What it cannot do gets stricter, never looser.

use super::{Plan, lifting};
use crate::store::Dirs;
use crate::store::memo::{self, Note};
use hookbox_agents::{Ability, Call, Decision, EventKind, Verdict};
use hookbox_common::text;

/// The most text that agents take as context.
const TEXT_LIMIT: usize = 10_000;
/// How often in a row hooks may keep a turn from ending. No agent's own cap is lower.
const CONTINUE_LIMIT: u32 = 5;

/// It stands in for a reason that the disk had no room for.
const HALT_WITHOUT_REASON: &str = "Hookbox ended the turn before the model saw a failed tool's output, because a hook \
    objected to it. The output is still in the conversation: clear or rewind it before you go on.";

pub(super) fn to_agent(decision: &mut Decision, plan: &Plan, dirs: &Dirs, is_rehearsal: bool) {
    let call = &plan.call;
    if call.can(Ability::Enforces) {
        take_deferred(decision, call, dirs);
    }
    if matches!(call.event().kind, EventKind::SessionStart | EventKind::SessionEnd) {
        memo::remove_expired(dirs);
    }
    adapt_rewrites(decision, call);
    adapt_halt(decision, call, dirs);
    lifting::offer(decision, plan, dirs, is_rehearsal);
    if decision.verdict == Verdict::Ask && !call.can(Ability::Ask) {
        decision.verdict = Verdict::Deny;
    }
    adapt_approval(decision, call, dirs);
    if call.ends_turn() && call.can(Ability::Deny) {
        cap_continuing(decision, call, dirs);
    }
    if decision.is_denied() {
        decision.arguments = None;
        decision.command = None;
        decision.model_request = None;
        adapt_deny(decision, call);
    }
    if let Some(what) = call.unseen()
        && decision.output.is_none()
        && !decision.is_denied()
    {
        decision.not_enforced.push(what.into());
    }
    if !decision.context.is_empty() && !call.can(Ability::Context) {
        decision.not_enforced.push("context".into());
    }
    for text in [&mut decision.reason, &mut decision.context, &mut decision.message] {
        text::cut(text, TEXT_LIMIT);
    }
    // Agents print these two as they are.
    for text in [&mut decision.reason, &mut decision.message] {
        *text = text::printable(&text.replace("\r\n", "\n")).into();
    }
}

fn not_enforced(decision: &mut Decision, call: &Call, what: &str) {
    decision.not_enforced.push(what.into());
    let agent = call.agent();
    let event = call.name();
    let warning = format!("Hookbox: {agent} cannot enforce a hook's {what} on {event}. {}", decision.reason);
    decision.tell_user(warning.trim_end());
}

fn deferred_note<'a>(call: &Call, dirs: &'a Dirs) -> Option<Note<'a>> {
    Some(Note::new(dirs, "deferred", &call.carry_key()?))
}

fn take_deferred(decision: &mut Decision, call: &Call, dirs: &Dirs) {
    let Some(reason) = deferred_note(call, dirs).and_then(|note| note.take()) else {
        return;
    };
    if call.can(Ability::Approve) {
        decision.judge(Verdict::Approve, &reason);
    } else {
        enforce_halt(decision, if reason.is_empty() { HALT_WITHOUT_REASON } else { &reason });
    }
}

fn enforce_halt(decision: &mut Decision, reason: &str) {
    decision.judge(Verdict::Deny, reason);
    decision.halt(reason);
}

/// Ends the turn at a batch if the decision on one of its results would have deferred a halt.
pub(super) fn halt_for_result(decision: &mut Decision, result: &Call, mut on_result: Decision) {
    adapt_rewrites(&mut on_result, result);
    if on_result.halt {
        enforce_halt(decision, &on_result.reason);
    }
}

/// Refuses an event whose output a hook would hide a part of, since only all of it can be kept back.
pub(super) fn deny_for_result(decision: &mut Decision, call: &Call, on_result: Decision) {
    if on_result.output.is_none() && !on_result.halt {
        return;
    }
    let agent = call.agent();
    let cause = if on_result.reason.is_empty() { &on_result.message } else { &on_result.reason };
    let reason =
        format!("Hookbox kept this output from the model, because here it cannot be redacted on {agent}. {cause}");
    decision.judge(Verdict::Deny, reason.trim_end());
}

fn adapt_rewrites(decision: &mut Decision, call: &Call) {
    let changes_input =
        decision.arguments.is_some() || decision.model_request.is_some() || decision.tool_selection.is_some();
    if changes_input && !call.can(Ability::RewriteInput) && !decision.is_denied() {
        let new = decision.command.clone().or_else(|| decision.arguments.as_ref().map(ToString::to_string));
        let instead = new.map(|new| format!(" Use this instead: {new}")).unwrap_or_default();
        decision
            .judge(Verdict::Deny, &format!("A hook changed this input, which {} cannot apply.{instead}", call.agent()));
    }
    if (decision.output.is_some() || decision.model_response.is_some()) && !call.can(Ability::RewriteOutput) {
        if call.can(Ability::Halt) || call.can(Ability::Defers(&Ability::Halt)) {
            decision.halt(
                "Hookbox ended the turn before the model saw this output, because a hook hid part of it and the agent \
                 cannot apply that. The output is still in the conversation: clear or rewind it before you go on.",
            );
        } else {
            not_enforced(decision, call, "change to the output");
        }
    }
}

fn adapt_halt(decision: &mut Decision, call: &Call, dirs: &Dirs) {
    if !decision.halt {
        return;
    }
    if call.ends_turn() {
        // Here a deny would keep the agent going.
        decision.verdict = Verdict::NoOpinion;
    } else if call.event().kind.is_gate() || (call.can(Ability::Deny) && !call.can(Ability::Halt)) {
        decision.verdict = Verdict::Deny;
    } else if !call.can(Ability::Halt) {
        if call.can(Ability::Defers(&Ability::Halt))
            && let Some(note) = deferred_note(call, dirs)
        {
            defer_halt(decision, &note);
        } else {
            not_enforced(decision, call, "halt");
        }
    }
}

fn defer_halt(decision: &mut Decision, note: &Note) {
    // The later event notices that no note can be left, and judges the output again.
    if note.write(&decision.reason).or_else(|_| note.write_empty()).is_err() {
        let warning =
            format!("Hookbox cannot write to its state folder. If this turn goes on, stop it. {}", decision.reason);
        decision.tell_user(&warning);
    }
}

fn adapt_approval(decision: &mut Decision, call: &Call, dirs: &Dirs) {
    let is_approved = decision.verdict == Verdict::Approve;
    if call.can(Ability::Defers(&Ability::Approve))
        && let Some(note) = deferred_note(call, dirs)
    {
        // An earlier approval that no prompt used up must not cover this call.
        note.take();
        if is_approved {
            _ = note.write(&decision.reason);
        }
    } else if is_approved && !call.can(Ability::Approve) {
        decision.verdict = Verdict::NoOpinion;
        decision.not_enforced.push("approve".into());
    }
}

fn cap_continuing(decision: &mut Decision, call: &Call, dirs: &Dirs) {
    let event = call.event();
    let note =
        Note::new(dirs, "continued", &text::key([event.agent, &event.session, &event.project_root, call.name()]));
    let count: u32 = note.take().and_then(|count| count.parse().ok()).unwrap_or(0);
    if !decision.is_denied() {
        return;
    }
    // With nowhere to count, the agent's own flag allows a single time.
    if count >= CONTINUE_LIMIT || (note.write(&(count + 1).to_string()).is_err() && call.was_continued()) {
        decision.verdict = Verdict::NoOpinion;
        let reason = std::mem::take(&mut decision.reason);
        decision.tell_user(&format!(
            "Hookbox let the turn end: hooks may keep it going {CONTINUE_LIMIT} times in a row. They said: {reason}"
        ));
    }
}

fn adapt_deny(decision: &mut Decision, call: &Call) {
    if call.can(Ability::Deny) || (decision.halt && !call.event().kind.is_gate()) {
        return;
    }
    if call.event().kind.has_output() && call.can(Ability::Context) {
        decision.tell_model(&decision.reason.clone());
    } else {
        not_enforced(decision, call, "deny");
    }
}
