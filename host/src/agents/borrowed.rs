//! One call as a hook would have got it by another way: from an agent that borrows Claude Code's
//! hooks, or from Claude Code itself before it gathered its results into a batch.

use super::{Agent, Call};
use crate::error::Result;
use crate::project::Place;
use crate::{EventKind, matcher};
use serde_json::{Map, Value};

/// The agent whose hooks others run.
pub(crate) const LENDER: &str = "claude";

/// How an agent runs the hooks in Claude Code's settings.
pub(crate) struct Borrower {
    agent: &'static str,
    /// Whether it reads the user's settings as well as a project's.
    pub reads_user_settings: bool,
    /// Whether it drops a hook that its own settings have too.
    pub drops_duplicates: bool,
    /// Claude Code's names for events, each with the agent's, where the agent does not know both.
    events: &'static [(&'static str, &'static str)],
    /// Turns one alternative of a matcher into the agent's words.
    translate_matcher: Option<fn(&str) -> String>,
    /// Turns the payload of the agent's own hooks into that of borrowed ones, under an event's name.
    translate_payload: Option<fn(&Call, &str) -> Value>,
}

const PLAIN: Borrower = Borrower {
    agent: "grok",
    reads_user_settings: true,
    drops_duplicates: false,
    events: &[],
    translate_matcher: None,
    translate_payload: None,
};

const BORROWERS: &[Borrower] = &[
    PLAIN,
    Borrower { agent: "copilot", reads_user_settings: false, translate_payload: Some(copilot_payload), ..PLAIN },
    Borrower {
        agent: "cursor",
        drops_duplicates: true,
        events: &[
            ("PreToolUse", "preToolUse"),
            ("PostToolUse", "postToolUse"),
            ("UserPromptSubmit", "beforeSubmitPrompt"),
            ("Stop", "stop"),
            ("SubagentStop", "subagentStop"),
            ("SessionStart", "sessionStart"),
            ("SessionEnd", "sessionEnd"),
            ("PreCompact", "preCompact"),
        ],
        translate_matcher: Some(cursor_matcher),
        ..PLAIN
    },
];

impl Borrower {
    /// It is the same whether the agent calls through Claude Code's settings or through its own.
    pub fn of(call: &Call) -> Option<&'static Self> {
        BORROWERS.iter().find(|borrower| borrower.agent == call.agent().name())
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
fn lent_tool_name(call: &Call) -> Option<&'static str> {
    let tool = call.event().tool.as_ref()?;
    if tool.native_name == "apply_patch" {
        return Some("Edit");
    }
    let mut names = LENDER.parse::<Agent>().ok()?.tool_names();
    names.find(|(_, portable)| *portable == tool.name).map(|(own, _)| own)
}

fn cursor_matcher(alternative: &str) -> String {
    let Some((before, rest)) = alternative.split_once("mcp__") else {
        return alternative.replace("Bash", "Shell").replace("Edit", "Write");
    };
    let tool = rest.split_once("__").map_or(rest, |(_, tool)| tool);
    format!("{before}MCP:{tool}")
}

/// Under Claude Code's names for events, Copilot spells keys and tools as Claude Code does.
fn copilot_payload(call: &Call, event: &str) -> Value {
    if ["PermissionRequest", "SubagentStart", "Notification"].contains(&event) {
        return Value::clone(call.payload());
    }
    let mut payload = with_snake_case_keys(call.payload());
    payload.insert("hook_event_name".into(), event.into());
    let time = call.payload()["timestamp"].as_i64().and_then(|time| jiff::Timestamp::from_millisecond(time).ok());
    if let Some(time) = time {
        payload.insert("timestamp".into(), format!("{time:.3}").into());
    }
    if let Some(name) = lent_tool_name(call) {
        payload.insert("tool_name".into(), name.into());
    }
    if let Some(input) = call.tool_input() {
        payload.shift_remove("tool_args");
        payload.insert("tool_input".into(), input.into_owned());
    }
    if let Some(result) = payload.get_mut("tool_result") {
        *result = with_snake_case_keys(result).into();
    }
    if let Some(reply) = payload.shift_remove("response") {
        payload.insert("last_assistant_message".into(), reply);
    }
    payload.into()
}

fn with_snake_case_keys(object: &Value) -> Map<String, Value> {
    let snake_case = |key: &str| {
        let mut words = String::new();
        for letter in key.chars() {
            if letter.is_ascii_uppercase() {
                words.push('_');
            }
            words.push(letter.to_ascii_lowercase());
        }
        words
    };
    object.as_object().into_iter().flatten().map(|(key, value)| (snake_case(key), value.clone())).collect()
}

impl Call {
    /// Whether it carries the results of tools that have had events of their own.
    pub(crate) fn is_batch(&self) -> bool {
        self.event().kind == EventKind::Other && self.is_named("PostToolBatch")
    }

    /// Each result in a batch, as the event of a failed tool. A batch does not say which ones failed.
    pub(crate) fn batched_results(&self) -> Vec<Self> {
        let mut shared = self.payload().as_object().cloned().unwrap_or_default();
        let Some(Value::Array(results)) = shared.shift_remove("tool_calls") else {
            return Vec::new();
        };
        let place = Place { project: Some(self.project().agent_root.clone()), ..Place::current(self.agent()) };
        let as_failure = |result: &Value| {
            let mut payload = shared.clone();
            payload.extend(result.as_object().cloned().unwrap_or_default());
            let output = payload.shift_remove("tool_response").unwrap_or_default();
            payload.insert("error".into(), output);
            payload.insert("hook_event_name".into(), "PostToolUseFailure".into());
            Self::new(self.agent(), payload.into(), None, place.clone())
        };
        results.iter().map(as_failure).collect()
    }
}
