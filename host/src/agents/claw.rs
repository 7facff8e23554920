//! claw-code and mini_claude_code. Their versions cannot be told apart and the older ones read no
//! JSON, so answers use only what all of them honour: the exit code and plain stdout.

use super::Ability::{Context, Deny, Message};
use super::hook_answer::{self, Dialect, Exit, PERMISSION, PORTABLE, UPDATED_INPUT};
use super::tools::{SHELL, Slot, ToolFields};
use super::{Answer, Call, EventSpec, Protocol, compose};
use crate::error::Result;
use crate::{Decision, EventKind as Kind, Outcome, Verdict, matcher};
use serde_json::Value;

pub(super) struct Claw;

const EVENTS: &[EventSpec] = &[
    EventSpec::new("PreToolUse", Kind::BeforeTool, &[Deny, Context, Message]),
    EventSpec::new("PostToolUse", Kind::AfterTool, &[Deny, Context, Message]),
    EventSpec::new("PostToolUseFailure", Kind::AfterTool, &[Deny, Context, Message]),
];

const DIALECT: Dialect = Dialect {
    verdicts: &[
        (
            "/decision",
            "/reason",
            &[("block", Verdict::Deny), ("allow", Verdict::NoOpinion), ("approve", Verdict::NoOpinion)],
        ),
        PERMISSION,
    ],
    input: &[UPDATED_INPUT],
    output: &[],
    steers_model: false,
    ..PORTABLE
};

impl Protocol for Claw {
    fn name(&self) -> &'static str {
        "claw"
    }

    fn events(&self) -> &'static [EventSpec] {
        EVENTS
    }

    fn tool_names(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("bash", SHELL),
            ("PowerShell", SHELL),
            ("edit_file", "replace"),
            ("NotebookEdit", "replace"),
            ("glob_search", "glob"),
            ("grep_search", "search_file_content"),
            ("WebFetch", "web_fetch"),
            ("WebSearch", "google_web_search"),
        ]
    }

    fn tool_fields<'a>(&self, _event: &str, payload: &'a Value) -> Option<ToolFields<'a>> {
        let failed = payload.get("tool_error").is_some();
        Some(ToolFields {
            output: Slot::At(if failed { "/tool_error" } else { "/tool_output" }),
            is_error: failed || payload["tool_result_is_error"] == true,
            ..ToolFields::usual(payload)?
        })
    }

    fn recognises(&self, payload: &Value) -> bool {
        payload.get("tool_input_json").is_some()
    }

    fn localise(&self, payload: &mut Value) {
        compose::rename(&mut payload["tool_input"], "file_path", "path");
        compose::rename(payload, "tool_response", "tool_output");
    }

    fn encode(&self, _call: &Call, decision: &Decision) -> Answer {
        let reason = if decision.is_denied() { decision.reason.as_str() } else { "" };
        let parts = [reason, &decision.context, &decision.message];
        let mut stdout = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n");
        // claw would read it as JSON.
        if stdout.trim_start().starts_with(['{', '[']) {
            stdout.insert_str(0, "Hookbox: ");
        }
        // claw reads nothing until the hook exits, so more than a pipe holds would hang it.
        stdout.truncate(stdout.floor_char_boundary(60_000));
        Answer { stdout, exit_code: if decision.is_denied() { 2 } else { 0 }, ..Answer::default() }
    }

    /// Whole names in any letter case, split at `,` or `|`, with `*` as the only wildcard.
    fn matches(&self, pattern: &str, call: &Call) -> Result<bool> {
        let as_regex = |name: &str| name.trim().split('*').map(regress::escape).collect::<Vec<_>>().join(".*");
        let regex = pattern.to_ascii_lowercase().split([',', '|']).map(as_regex).collect::<Vec<_>>().join("|");
        matcher::whole(&regex, &[&call.native_subject().unwrap_or_default().to_ascii_lowercase()])
    }

    fn read_hook(&self, call: &Call, exit: &Exit) -> Result<Outcome> {
        let outcome = match exit.json() {
            Some(answer) => DIALECT.read(&answer, call)?,
            None => hook_answer::message(&exit.stdout),
        };
        match exit.code {
            0 => Ok(outcome),
            2 => Ok(Outcome::deny(outcome.reason.or(outcome.message))),
            _ => Err(exit.failure()),
        }
    }

    fn hook_shell(&self) -> Vec<String> {
        vec!["sh".into(), "-lc".into()]
    }
}
