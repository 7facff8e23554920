//! What Hookbox prints for an agent, and the pieces from which encoders build it.

use crate::Decision;
use hookbox_common::Error;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// One answer in an agent's protocol.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    /// One line of JSON, or for claw plain text.
    pub stdout: String,
    /// Messages that the protocol has no place for.
    pub stderr: String,
    /// The process's exit code.
    pub exit_code: u8,
}

impl Answer {
    /// The answer when Hookbox cannot word one in the agent's protocol. Most agents take exit
    /// code 2 as a refusal.
    pub fn refusal(fault: &Error) -> Self {
        Self { stderr: format!("Hookbox could not check this: {fault}"), exit_code: 2, ..Self::default() }
    }
}

/// A JSON object under construction. Agents reject nulls, so absent values are left out.
#[derive(Default)]
pub(super) struct Fields(Map<String, Value>);

impl Fields {
    pub(crate) fn set(&mut self, key: &str, value: impl Into<Value>) -> &mut Self {
        let value = value.into();
        if !value.is_null() {
            self.0.insert(key.into(), value);
        }
        self
    }

    pub(crate) fn text(&mut self, key: &str, text: &str) -> &mut Self {
        self.set(key, (!text.is_empty()).then_some(text))
    }

    /// `{"decision": word, "reason": ...}`.
    pub(crate) fn decision(&mut self, word: &str, reason: &str) -> &mut Self {
        self.set("decision", word).text("reason", reason)
    }

    /// `{"continue": false, "stopReason": ...}`, if the decision halts.
    pub(crate) fn halt(&mut self, decision: &Decision) -> &mut Self {
        if decision.halt {
            self.set("continue", false).text("stopReason", &decision.reason);
        }
        self
    }

    /// Nests `specific` under `hookSpecificOutput`, which is void without the event's name.
    pub(crate) fn specific(&mut self, event: &str, specific: Fields, decision: &Decision) -> &mut Self {
        let native = decision.native.get("hookSpecificOutput");
        let mut all = native.and_then(Value::as_object).cloned().unwrap_or_default();
        all.extend(specific.0);
        if !all.is_empty() {
            all.shift_insert(0, "hookEventName".into(), event.into());
            self.set("hookSpecificOutput", all);
        }
        self
    }

    pub(crate) fn answer(mut self, decision: &Decision) -> Answer {
        for (key, value) in &decision.native {
            self.0.entry(key).or_insert_with(|| value.clone());
        }
        Answer { stdout: Value::Object(self.0).to_string(), ..Answer::default() }
    }
}

impl From<Fields> for Value {
    fn from(fields: Fields) -> Self {
        Self::Object(fields.0)
    }
}

/// The text that the model gets from an agent that replaces a tool's output only by blocking it.
pub(super) fn result_in_place(decision: &Decision) -> Option<String> {
    let objection = decision.is_denied().then_some(decision.reason.as_str());
    match (objection, decision.output.as_deref()) {
        (Some(reason), Some(output)) if !output.contains(reason) => Some(format!("{reason}\n\n{output}")),
        // A block without a reason is void.
        (None, Some(output)) if output.trim().is_empty() => Some("(no output)".into()),
        (objection, output) => output.or(objection).map(String::from),
    }
}
