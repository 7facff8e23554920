//! The part of a profile that says how the agent borrows another's hooks.

use super::Call;
use serde_json::Value;

/// How an agent runs the hooks in Claude Code's settings.
#[derive(Clone, Copy)]
pub struct Borrower {
    /// Whether a payload is this agent's, although it came through another agent's settings.
    pub(crate) recognises: fn(&Value) -> bool,
    /// The further agents whose settings it runs.
    pub(crate) also_from: &'static [&'static str],
    /// Whether it reads the user's settings as well as a project's.
    pub reads_user_settings: bool,
    /// Whether it drops a hook that its own settings have too.
    pub drops_duplicates: bool,
    /// Claude Code's names for events, each with the agent's, where the agent does not know both.
    pub(crate) events: &'static [(&'static str, &'static str)],
    /// Turns one alternative of a matcher into the agent's words.
    pub(crate) translate_matcher: Option<fn(&str) -> String>,
    /// Turns the payload of the agent's own hooks into that of borrowed ones, under an event's name.
    pub(crate) translate_payload: Option<fn(&Call, &str) -> Value>,
}

impl Borrower {
    pub(crate) const USUAL: Self = Self {
        recognises: |_| false,
        also_from: &[],
        reads_user_settings: true,
        drops_duplicates: false,
        events: &[],
        translate_matcher: None,
        translate_payload: None,
    };
}
