//! Folds outcomes and failures into one decision.

use crate::settings::Hook;
use hookbox_agents::{Call, Decision, EventKind, Outcome, Rewrite, ToolSelection, Verdict};
use hookbox_common::{Error, Result, bail, text};
use serde_json::json;

const FAULT_LIMIT: usize = 2000;

#[derive(Default)]
pub(super) struct Merge {
    pub decision: Decision,
    /// How many times the event has been changed.
    pub changes: usize,
}

/// The decision when Hookbox itself cannot judge. It might have had a redactor to run, so output
/// is withheld too.
pub(super) fn own_failure(call: &mut Call, fault: &Error) -> Decision {
    let mut merge = Merge::default();
    let kind = call.event().kind;
    merge.failure(call, "Hookbox could not check this", fault, kind.is_gate() || kind.has_output());
    merge.decision
}

/// A command can exit with 2 by accident, and the user must then be able to find it.
fn command_place(hook: &Hook) -> String {
    if hook.is_wasm() { String::new() } else { format!(" ({})", hook.place()) }
}

impl Merge {
    /// An ask, a deny or a halt stands even if the input changes later. An approval does not, so
    /// it is left to the caller.
    pub(super) fn verdict(&mut self, hook: &Hook, outcome: &Outcome) {
        let reason = |did| match outcome.reason.as_deref().map(str::trim) {
            None | Some("") => {
                format!("The hook `{}`{} {did}, and gave no reason.", hook.public_name(), command_place(hook))
            }
            Some(reason) => reason.into(),
        };
        match outcome.verdict {
            Verdict::Deny => self.decision.judge(Verdict::Deny, &reason("denied this")),
            Verdict::Ask => self.decision.judge(Verdict::Ask, &reason("wants this confirmed")),
            Verdict::Approve | Verdict::NoOpinion => {}
        }
        if outcome.verdict != Verdict::Approve {
            self.decision.credit(outcome.verdict, outcome.rule.as_deref());
        }
        if outcome.halt {
            self.decision.halt(&reason("halted the agent"));
        }
    }

    pub(super) fn content(&mut self, outcome: &Outcome) {
        self.decision.tell_model(outcome.context.as_deref().unwrap_or_default());
        self.decision.tell_user(outcome.message.as_deref().unwrap_or_default());
        self.decision.native.extend(outcome.native.clone());
    }

    pub(super) fn narrow_tools(&mut self, call: &Call, selection: ToolSelection) -> Result<()> {
        if call.event().kind != EventKind::BeforeToolSelection {
            bail!("its choice of tools does not fit this {} event", call.event().name);
        }
        self.decision.tool_selection.get_or_insert_default().narrow(selection);
        Ok(())
    }

    /// Applies a rewrite to the call, and returns whether that changed anything.
    pub(super) fn rewrite(&mut self, call: &mut Call, rewrite: Rewrite) -> Result<bool> {
        let is_input = rewrite.changes_input();
        let is_model = call.event().model.is_some();
        if !call.rewrite(rewrite)? {
            return Ok(false);
        }
        self.changes += 1;
        let decision = &mut self.decision;
        let event = call.event();
        match (is_model, is_input) {
            (true, true) => decision.model_request = event.model.as_ref().and_then(|model| model.request.clone()),
            (true, false) => decision.model_response = event.model.as_ref().and_then(|model| model.response.clone()),
            (false, true) => {
                decision.arguments = call.tool_input().map(std::borrow::Cow::into_owned);
                decision.command = event.command().map(String::from);
            }
            (false, false) => decision.output = event.output().map(String::from),
        }
        Ok(true)
    }

    pub(super) fn hook_failure(&mut self, call: &mut Call, hook: &Hook, fault: &Error) {
        let place = if hook.is_placed_in(&fault.to_string()) { String::new() } else { format!(" ({})", hook.place()) };
        let what = format!("The hook `{}`{place} failed", hook.public_name());
        let blocks = hook.blocks_with(fault, call);
        self.failure(call, &what, fault, blocks);
    }

    pub(super) fn failure(&mut self, call: &mut Call, what: &str, fault: &Error, blocks: bool) {
        let mut cause = text::printable(fault.to_string().trim_end_matches('.')).into_owned();
        text::cut(&mut cause, FAULT_LIMIT);
        if !cause.ends_with('?') {
            cause.push('.');
        }
        self.decision.tell_user(&format!("{what}: {cause}"));
        if !blocks {
            return;
        }
        let advice = "The user can look into it with `hookbox check` and `hookbox log`.";
        if !call.event().kind.has_output() {
            return self.decision.judge(Verdict::Deny, &format!("{what}, so it is blocked: {cause} {advice}"));
        }
        // A crashing redactor may print the very text that it was to hide.
        let notice = format!("{what}, so the output is withheld: {}. {advice}", fault.summary());
        self.decision.judge(Verdict::Deny, &notice);
        let blank = match call.event().kind {
            EventKind::AfterModel => {
                let content = json!({"role": "model", "parts": [notice]});
                Rewrite::ModelResponse(
                    json!({"text": notice, "candidates": [{"content": content, "finishReason": "STOP"}]}),
                )
            }
            _ => Rewrite::Output(notice.clone()),
        };
        if self.rewrite(call, blank).is_err() {
            self.decision.halt(&notice);
        }
    }
}
