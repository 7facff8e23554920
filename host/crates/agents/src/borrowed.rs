//! One call as a hook would have got it from an agent that borrows Claude Code's hooks.

pub use crate::agent::Borrower;

use crate::profiles::claude::lent_tool_name;
use crate::{Call, patterns};
use hookbox_common::Result;
use serde_json::Value;

impl Borrower {
    /// How the call's agent borrows hooks. It is the same whether the agent calls through Claude Code's
    /// settings or through its own.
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
        Ok(call.matches_natively(pattern)? || patterns::whole(pattern, lent_tool_name(call).as_slice())?)
    }

    /// The payload that a borrowed hook gets, if it differs from the call's.
    pub fn payload(&self, event: &str, call: &Call) -> Option<Value> {
        let translate = self.translate_payload?;
        (call.name() != event).then(|| translate(call, event))
    }
}
