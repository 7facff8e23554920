//! One call as a hook would have got it by another way: from an agent that borrows Claude Code's
//! hooks, or from Claude Code itself before it gathered its results into a batch.

use super::{Agent, Call};
use crate::{EventKind, matcher};
use hookbox_common::Result;
use serde_json::Value;

/// How an agent runs the hooks in Claude Code's settings.
pub struct Borrower {
    /// Whether a payload is this agent's, although it came through another agent's settings.
    pub(super) recognises: fn(&Value) -> bool,
    /// The further agents whose settings it runs.
    pub(super) also_from: &'static [&'static str],
    /// Whether it reads the user's settings as well as a project's.
    pub reads_user_settings: bool,
    /// Whether it drops a hook that its own settings have too.
    pub drops_duplicates: bool,
    /// Claude Code's names for events, each with the agent's, where the agent does not know both.
    pub(super) events: &'static [(&'static str, &'static str)],
    /// Turns one alternative of a matcher into the agent's words.
    pub(super) translate_matcher: Option<fn(&str) -> String>,
    /// Turns the payload of the agent's own hooks into that of borrowed ones, under an event's name.
    pub(super) translate_payload: Option<fn(&Call, &str) -> Value>,
}

impl Borrower {
    pub(super) const USUAL: Self = Self {
        recognises: |_| false,
        also_from: &[],
        reads_user_settings: true,
        drops_duplicates: false,
        events: &[],
        translate_matcher: None,
        translate_payload: None,
    };

    /// The agent that sent a payload through the settings of `registered_with`.
    pub(super) fn sender(registered_with: Agent, payload: &Value) -> Agent {
        let is_sender = |borrower: &Self| {
            let borrows = registered_with == Agent::LENDER || borrower.also_from.contains(&registered_with.name());
            borrows && (borrower.recognises)(payload)
        };
        let found = Agent::ALL.into_iter().find(|agent| agent.0.borrower.as_ref().is_some_and(is_sender));
        found.unwrap_or(registered_with)
    }

    /// It is the same whether the agent calls through Claude Code's settings or through its own.
    pub fn of(call: &Call) -> Option<&'static Self> {
        call.agent().0.borrower.as_ref()
    }

    /// Whether the hooks that Claude Code lists under `event` run on this call.
    pub fn fires(&self, event: &str, call: &Call) -> bool {
        match self.events.iter().find(|(lent, _)| *lent == event) {
            Some((_, own)) => call.is_named(own),
            None => event.starts_with(char::is_uppercase) && call.is_named(event),
        }
    }

    pub fn matches(&self, pattern: &str, call: &Call) -> Result<bool> {
        if let Some(translate) = self.translate_matcher {
            return call.matches_natively(&pattern.split('|').map(translate).collect::<Vec<_>>().join("|"));
        }
        Ok(call.matches_natively(pattern)? || matcher::whole(pattern, lent_tool_name(call).as_slice())?)
    }

    /// The payload that a borrowed hook gets, if it differs from the call's.
    pub fn payload(&self, event: &str, call: &Call) -> Option<Value> {
        let translate = self.translate_payload?;
        (call.name() != event).then(|| translate(call, event))
    }
}

/// Claude Code's name for the call's tool.
pub(super) fn lent_tool_name(call: &Call) -> Option<&'static str> {
    let tool = call.event().tool.as_ref()?;
    if tool.native_name == "apply_patch" {
        return Some("Edit");
    }
    Agent::LENDER.tool_names().find(|(_, portable)| *portable == tool.name).map(|(own, _)| own)
}

impl Call {
    /// Whether it carries the results of tools that have had events of their own.
    pub fn is_batch(&self) -> bool {
        self.event().kind == EventKind::Other && self.is_named("PostToolBatch")
    }

    /// Each result in a batch, as the event of a failed tool. A batch does not say which ones failed.
    pub fn batched_results(&self) -> Vec<Self> {
        let mut shared = self.payload().as_object().cloned().unwrap_or_default();
        let Some(Value::Array(results)) = shared.shift_remove("tool_calls") else {
            return Vec::new();
        };
        let place = self.place_in_project();
        let as_failure = |result: &Value| {
            let mut payload = shared.clone();
            payload.extend(result.as_object().cloned().unwrap_or_default());
            let output = payload.shift_remove("tool_response").unwrap_or_default();
            payload.insert("error".into(), output);
            payload.insert("hook_event_name".into(), "PostToolUseFailure".into());
            Self::new(self.agent(), payload.into(), None, place.clone()).without_exit_code()
        };
        results.iter().map(as_failure).collect()
    }
}
