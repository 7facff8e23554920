//! Reads a command hook's JSON answer by the fields that one protocol honours.

use crate::Verdict::{self, Approve, Ask, Deny, NoOpinion};
use crate::slot::Slot;
use crate::{EventKind, Outcome, Rewrite, ToolSelection};
use hookbox_common::scrub::scrub;
use hookbox_common::{Result, error};
use serde_json::{Map, Value, json};

/// A field that holds a verdict: its JSON pointer, its reason's, and what its words mean.
pub(crate) type VerdictField = (&'static str, &'static str, &'static [(&'static str, Verdict)]);

/// The answer fields that one protocol honours, as JSON pointers.
pub(crate) struct Dialect {
    pub verdicts: &'static [VerdictField],
    pub halts: bool,
    pub input: &'static [&'static str],
    pub output: &'static [&'static str],
    pub context: &'static [&'static str],
    pub message: &'static [&'static str],
    /// Whether `llm_request`, `llm_response` and `toolConfig` count.
    pub steers_model: bool,
    /// Fields with no portable meaning, which are handed back to the agent as they are.
    pub passed_on: &'static [&'static str],
}

pub(crate) const PERMISSION_WORDS: &[(&str, Verdict)] = &[("deny", Deny), ("ask", Ask), ("allow", Approve)];
pub(crate) const PERMISSION: VerdictField = (
    "/hookSpecificOutput/permissionDecision",
    "/hookSpecificOutput/permissionDecisionReason",
    // Deferring also keeps the tool from running until someone decides.
    &[("deny", Deny), ("ask", Ask), ("defer", Ask), ("allow", Approve)],
);
pub(crate) const BEHAVIOUR: VerdictField =
    ("/hookSpecificOutput/decision/behavior", "/hookSpecificOutput/decision/message", PERMISSION_WORDS);
pub(crate) const UPDATED_INPUT: &str = "/hookSpecificOutput/updatedInput";

/// Claude Code's and Gemini CLI's fields together, and the other agents' ways to say no.
pub(crate) const PORTABLE: Dialect = Dialect {
    verdicts: &[
        (
            "/decision",
            "/reason",
            &[("block", Deny), ("deny", Deny), ("ask", Ask), ("approve", Approve), ("allow", NoOpinion)],
        ),
        PERMISSION,
        BEHAVIOUR,
        ("/permissionDecision", "/permissionDecisionReason", PERMISSION_WORDS),
        ("/permission", "/user_message", &[("deny", Deny), ("ask", Ask), ("allow", NoOpinion)]),
    ],
    halts: true,
    input: &[UPDATED_INPUT, "/hookSpecificOutput/tool_input"],
    output: &["/hookSpecificOutput/updatedToolOutput", "/hookSpecificOutput/updatedMCPToolOutput"],
    context: &["/hookSpecificOutput/additionalContext"],
    message: &["/systemMessage"],
    steers_model: true,
    passed_on: &[],
};

impl Dialect {
    pub(crate) fn read(&self, answer: &Value, kind: EventKind) -> Result<Outcome> {
        let text_at =
            |pointer: &str| answer.pointer(pointer)?.as_str().filter(|text| !text.is_empty()).map(String::from);
        let value_at = |pointer: &&str| answer.pointer(pointer).filter(|value| !value.is_null()).cloned();
        let mut outcome = Outcome {
            context: self.context.iter().find_map(|pointer| text_at(pointer)),
            message: self.message.iter().find_map(|pointer| text_at(pointer)),
            rewrite: match kind {
                EventKind::BeforeTool => self.input.iter().find_map(value_at).map(Rewrite::Arguments),
                EventKind::AfterTool => self.output.iter().find_map(value_at).map(Rewrite::Response),
                _ if self.steers_model => steering(&answer["hookSpecificOutput"], kind),
                _ => None,
            },
            native: self.unportable_fields(answer),
            ..Outcome::default()
        };
        let mut unknown_word = None;
        for (field, reason, words) in self.verdicts {
            let Some(word) = value_at(field) else { continue };
            let is_it = |known: &str| word.as_str().is_some_and(|word| word.eq_ignore_ascii_case(known));
            match words.iter().find(|(known, _)| is_it(known)) {
                Some((_, verdict)) if *verdict > outcome.verdict => {
                    outcome.verdict = *verdict;
                    outcome.reason = text_at(reason).or_else(|| text_at("/reason"));
                }
                Some(_) => {}
                None => {
                    let (field, word) = (&field[1..], scrub(&word.to_string()));
                    unknown_word = Some(error!("it answered with an unknown value for `{field}`").with_detail(word));
                }
            }
        }
        if self.halts && answer["continue"] == false {
            outcome.halt = true;
            outcome.reason = (outcome.reason.take()).or_else(|| text_at("/stopReason").or_else(|| text_at("/reason")));
        }
        match unknown_word {
            Some(fault) if outcome.verdict != Deny && !outcome.halt => Err(fault),
            _ => Ok(outcome),
        }
    }

    fn unportable_fields(&self, answer: &Value) -> Map<String, Value> {
        let mut kept = json!({});
        for pointer in self.passed_on {
            if let Some(value) = answer.pointer(pointer) {
                Slot::At(pointer).set(&mut kept, value.clone());
            }
        }
        kept.as_object().cloned().unwrap_or_default()
    }
}

fn steering(specific: &Value, kind: EventKind) -> Option<Rewrite> {
    let field = |key| specific.get(key).filter(|value: &&Value| !value.is_null()).cloned();
    match kind {
        EventKind::BeforeToolSelection => field("toolConfig").map(|config| {
            let names = serde_json::from_value(config["allowedFunctionNames"].clone()).ok();
            Rewrite::ToolSelection(ToolSelection {
                tools: if config["mode"] == "NONE" { Some(Vec::new()) } else { names },
                required: config["mode"] == "ANY",
            })
        }),
        EventKind::BeforeModel => match field("llm_response") {
            Some(response) => Some(Rewrite::ModelResponse(response)),
            None => field("llm_request").map(Rewrite::ModelRequest),
        },
        EventKind::AfterModel => field("llm_response").map(Rewrite::ModelResponse),
        _ => None,
    }
}
