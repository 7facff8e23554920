//! Reads what a command hook printed, in Hookbox's own protocol.

pub use crate::hook_exit::Exit;

use crate::Verdict::{self, Approve, Ask, Deny, NoOpinion};
use crate::dialect::PORTABLE;
use crate::hook_exit::non_empty;
use crate::{Call, EventKind, Outcome, Rewrite};
use hookbox_common::scrub::scrub;
use hookbox_common::{Error, Result, error, json};
use serde_json::{Value, json};

/// Hookbox's own protocol for command hooks.
pub fn portable(call: &Call, exit: &Exit) -> Result<Outcome> {
    let kind = call.event().kind;
    match exit.code {
        0 => match read_stdout(kind, &exit.stdout) {
            (outcome, None) => Ok(outcome),
            (_, Some(fault)) => Err(fault),
        },
        2 => {
            let answer = exit.json().unwrap_or_default();
            let outcome = read_object(&answer, kind).unwrap_or_default();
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
    read_stdout(call.event().kind, stdout).0
}

/// Finds the JSON answers among whatever else a hook or its shell's profile printed. With a fault,
/// the outcome is as much as could be made out.
fn read_stdout(kind: EventKind, stdout: &str) -> (Outcome, Option<Error>) {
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
        match read_object(&answer, kind) {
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
fn read_object(answer: &Value, kind: EventKind) -> Result<Outcome> {
    let mut outcome = PORTABLE.read(answer, kind)?;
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
