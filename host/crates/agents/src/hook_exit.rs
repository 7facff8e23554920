//! How a command hook ended, and what it printed.

use crate::{EventKind, Outcome};
use hookbox_common::scrub::scrub_lines;
use hookbox_common::{Error, error, json};
use serde_json::Value;

/// How a command ended, with both streams trimmed.
pub struct Exit {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Exit {
    /// Stdout, if it is exactly one JSON object.
    pub fn json(&self) -> Option<Value> {
        parse_object(&self.stdout)
    }

    /// The model may be told this, and a failing script often prints its own credentials.
    pub(crate) fn failure(&self) -> Error {
        let cause = match self.code {
            126 | 127 => format!("its program could not be started (exit code {})", self.code),
            code => format!("it exited with code {code}"),
        };
        match non_empty(&self.stderr).or_else(|| non_empty(&self.stdout)) {
            Some(said) => error!("{cause}").with_detail(scrub_lines(&said)),
            None => error!("{cause}"),
        }
    }

    /// Plain stdout as Claude Code and Codex treat it: context at the start of a session or turn.
    pub(crate) fn plain_context(&self, kind: EventKind) -> Outcome {
        if !matches!(kind, EventKind::SessionStart | EventKind::BeforeAgent) {
            return Outcome::default();
        }
        Outcome { context: non_empty(&self.stdout), ..Outcome::default() }
    }
}

pub(crate) fn parse_object(text: &str) -> Option<Value> {
    let value = serde_json::from_str(&json::without_lone_surrogates(text)).ok();
    value.filter(Value::is_object)
}

pub(crate) fn non_empty(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.into())
}

pub(crate) fn message(text: &str) -> Outcome {
    Outcome { message: non_empty(text), ..Outcome::default() }
}
