//! Reads what a command hook printed.

use super::Call;
use crate::Verdict::{self, Approve, Ask, Deny, NoOpinion};
use crate::{EventKind, Outcome, Rewrite, ToolSelection};
use hookbox_common::scrub::{scrub, scrub_lines};
use hookbox_common::{Error, Result, error, json};
use serde_json::{Map, Value, json};

/// How a command ended, with both streams trimmed.
pub struct Exit {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// A field that holds a verdict: its JSON pointer, its reason's, and what its words mean.
pub(super) type VerdictField = (&'static str, &'static str, &'static [(&'static str, Verdict)]);

/// The answer fields that one protocol honours, as JSON pointers.
pub(super) struct Dialect {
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

pub(super) const PERMISSION_WORDS: &[(&str, Verdict)] = &[("deny", Deny), ("ask", Ask), ("allow", Approve)];
pub(super) const PERMISSION: VerdictField = (
    "/hookSpecificOutput/permissionDecision",
    "/hookSpecificOutput/permissionDecisionReason",
    // Deferring also keeps the tool from running until someone decides.
    &[("deny", Deny), ("ask", Ask), ("defer", Ask), ("allow", Approve)],
);
pub(super) const BEHAVIOUR: VerdictField =
    ("/hookSpecificOutput/decision/behavior", "/hookSpecificOutput/decision/message", PERMISSION_WORDS);
pub(super) const UPDATED_INPUT: &str = "/hookSpecificOutput/updatedInput";

/// Claude Code's and Gemini CLI's fields together, and the other agents' ways to say no.
pub(super) const PORTABLE: Dialect = Dialect {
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
    pub(crate) fn read(&self, answer: &Value, call: &Call) -> Result<Outcome> {
        let text_at =
            |pointer: &str| answer.pointer(pointer)?.as_str().filter(|text| !text.is_empty()).map(String::from);
        let value_at = |pointer: &&str| answer.pointer(pointer).filter(|value| !value.is_null()).cloned();
        let mut outcome = Outcome {
            context: self.context.iter().find_map(|pointer| text_at(pointer)),
            message: self.message.iter().find_map(|pointer| text_at(pointer)),
            rewrite: match call.event().kind {
                EventKind::BeforeTool => self.input.iter().find_map(value_at).map(Rewrite::Arguments),
                EventKind::AfterTool => self.output.iter().find_map(value_at).map(Rewrite::Response),
                _ if self.steers_model => steering(&answer["hookSpecificOutput"], call.event().kind),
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
                super::slot::Slot::At(pointer).set(&mut kept, value.clone());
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
    pub(super) fn plain_context(&self, call: &Call) -> Outcome {
        if !matches!(call.event().kind, EventKind::SessionStart | EventKind::BeforeAgent) {
            return Outcome::default();
        }
        Outcome { context: non_empty(&self.stdout), ..Outcome::default() }
    }
}

pub(super) fn parse_object(text: &str) -> Option<Value> {
    let value = serde_json::from_str(&json::without_lone_surrogates(text)).ok();
    value.filter(Value::is_object)
}

pub(super) fn non_empty(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.into())
}

pub(super) fn message(text: &str) -> Outcome {
    Outcome { message: non_empty(text), ..Outcome::default() }
}

/// Hookbox's own protocol for command hooks.
pub fn portable(call: &Call, exit: &Exit) -> Result<Outcome> {
    match exit.code {
        0 => match read_stdout(call, &exit.stdout) {
            (outcome, None) => Ok(outcome),
            (_, Some(fault)) => Err(fault),
        },
        2 => {
            let answer = exit.json().unwrap_or_default();
            let outcome = read_object(&answer, call).unwrap_or_default();
            let plain = if answer.is_null() { exit.stdout.as_str() } else { "" };
            let stated = outcome.reason.as_deref().or(json::first_text(&answer, &["reason", "systemMessage"]));
            let said = format!("{}\n{}", stated.unwrap_or(plain), exit.stderr);
            let mut reason = non_empty(said.trim());
            if reason.is_none() && answer != json!({}) {
                reason = non_empty(&exit.stdout);
            }
            Ok(Outcome { verdict: Deny, reason, ..outcome })
        }
        _ => Err(exit.failure()),
    }
}

/// What a hook that failed had printed by then. Only a refusal in it may count.
pub fn printed_refusal(call: &Call, stdout: &str) -> Outcome {
    read_stdout(call, stdout).0
}

/// Finds the JSON answers among whatever else a hook or its shell's profile printed. With a fault,
/// the outcome is as much as could be made out.
fn read_stdout(call: &Call, stdout: &str) -> (Outcome, Option<Error>) {
    let stdout = json::without_lone_surrogates(stdout);
    let (mut merged, mut plain, mut fault) = (Outcome::default(), String::new(), None);
    let (mut rest, mut answers) = (&*stdout, 0);
    while let Some(start) = rest.find('{') {
        plain.push_str(&rest[..start]);
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let starts_line =
            plain.trim_end_matches([' ', '\t']).is_empty() || plain.trim_end_matches([' ', '\t']).ends_with('\n');
        let Some(Ok(answer)) = values.next() else {
            if starts_line && rest[start + 1..].trim_start().starts_with('"') {
                fault = Some(error!("it printed JSON that is cut off or malformed"));
            }
            plain.push('{');
            rest = &rest[start + 1..];
            continue;
        };
        let (text, after) = rest[start..].split_at(values.byte_offset());
        match read_object(&answer, call) {
            // Within a line it may be the event's own text being echoed, so it can only say no.
            Ok(outcome) if starts_line || outcome.verdict >= Ask || outcome.halt => merge(&mut merged, outcome),
            // One field that cannot be read does not undo a refusal in another.
            Err(_) if loose_refusal(&answer) == Some(Deny) => {
                merge(&mut merged, Outcome::deny(json::first_text(&answer, &["reason"]).map(String::from)));
            }
            Err(error) if starts_line => fault = Some(error),
            _ => plain.push_str(text),
        }
        rest = after;
        answers += 1;
    }
    plain.push_str(rest);
    let plain = plain.trim();
    if merged.verdict == Approve && (answers > 1 || !plain.is_empty()) {
        merged.verdict = NoOpinion;
    }
    // An object that is not JSON, such as a Python dict, counts unless it is the event being echoed.
    let is_own_object = plain.starts_with('{') && !plain.contains("hook_event_name");
    match fault {
        Some(_) if merged.verdict == Deny || merged.halt => {}
        Some(_) if meant_to_deny(plain) => return (Outcome::deny(non_empty(plain)), None),
        Some(fault) => return (merged, Some(fault)),
        None if merged.verdict < Deny && is_own_object && meant_to_deny(plain) => {
            return (Outcome::deny(non_empty(plain)), None);
        }
        None => {}
    }
    merged.message = merged.message.or_else(|| non_empty(plain));
    (merged, None)
}

/// A shell script that pastes a command into its reason easily breaks its own JSON.
fn meant_to_deny(broken_json: &str) -> bool {
    let compact = broken_json.to_lowercase().replace(|c: char| c.is_whitespace() || matches!(c, '"' | '\''), "");
    let refusals = ["decision:block", "decision:deny", "verdict:deny", "continue:false", "action:stop"];
    refusals.iter().any(|refusal| compact.contains(refusal))
}

fn merge(merged: &mut Outcome, outcome: Outcome) {
    if (outcome.verdict, outcome.halt) > (merged.verdict, merged.halt) {
        merged.reason = outcome.reason;
    }
    merged.verdict = merged.verdict.max(outcome.verdict);
    merged.halt |= outcome.halt;
    merged.rewrite = outcome.rewrite.or(merged.rewrite.take());
    merged.context = outcome.context.or(merged.context.take());
    merged.message = outcome.message.or(merged.message.take());
}

/// A refusal in words that no protocol has, such as `{"verdict": "deny"}` or Go's `{"Decision": "block"}`.
fn loose_refusal(answer: &Value) -> Option<Verdict> {
    let is_verdict = |key: &str| ["decision", "verdict", "action"].iter().any(|known| known.eq_ignore_ascii_case(key));
    let words = answer.as_object()?.iter().filter(|(key, _)| is_verdict(key)).filter_map(|(_, word)| word.as_str());
    let meaning = |word: &str| match &*word.to_lowercase() {
        "deny" | "block" => Some(Deny),
        "ask" => Some(Ask),
        _ => None,
    };
    words.filter_map(meaning).max()
}

/// The portable fields, and the `action` of DeepV's guide.
fn read_object(answer: &Value, call: &Call) -> Result<Outcome> {
    let mut outcome = PORTABLE.read(answer, call)?;
    if let Some(verdict) = loose_refusal(answer).filter(|verdict| *verdict > outcome.verdict) {
        outcome.verdict = verdict;
        outcome.reason = json::first_text(answer, &["reason", "Reason"]).map(String::from);
    }
    let mut changes = answer["modifications"].as_object().cloned().unwrap_or_default();
    match answer["action"].as_str() {
        None | Some("allow" | "continue") => {}
        Some("stop") => {
            outcome.halt = true;
            outcome.reason = answer["reason"].as_str().and_then(non_empty);
        }
        Some("modify_request") => {
            if let Some(contents) = changes.remove("contents") {
                changes.insert("messages".into(), contents);
            }
            outcome.rewrite = Some(Rewrite::ModelRequest(changes.into()));
        }
        Some("modify_response") => {
            outcome.rewrite = Some(Rewrite::ModelResponse(changes.remove("response").unwrap_or_default()));
        }
        Some(_) if outcome.verdict >= Ask => {}
        Some(other) => return Err(error!("it answered with an unknown action").with_detail(scrub(other))),
    }
    Ok(outcome)
}
