//! DeepV Code. The program honours far less than its guide promises, so an answer carries the
//! fields of both.

use super::Ability::{Deny, Halt, Message, RewriteInput, RewriteOutput};
use super::answer::Fields;
use super::hook_answer::{self, Exit};
use super::tools::{PATCH, ToolFields};
use super::{Answer, Call, EventSpec, Protocol, claude, compose, gemini};
use crate::error::Result;
use crate::{Decision, Event, EventKind as Kind, Outcome, Shell};
use serde_json::{Value, json};

pub(super) struct DeepV;

const EVENTS: &[EventSpec] = &[
    EventSpec::new("BeforeAgent", Kind::BeforeAgent, &[Deny, Halt, Message]),
    EventSpec::new("BeforeTool", Kind::BeforeTool, &[Message]),
    EventSpec::new("AfterTool", Kind::AfterTool, &[Message]),
    EventSpec::new("AfterAgent", Kind::AfterAgent, &[Message]),
    EventSpec::new("SessionStart", Kind::SessionStart, &[Message]),
    EventSpec::new("SessionEnd", Kind::SessionEnd, &[Message]),
    EventSpec::new("PreCompress", Kind::PreCompress, &[Message]),
    // Version 1.0.280 never fires these four. Their abilities are the guide's.
    EventSpec::new("BeforeModel", Kind::BeforeModel, &[RewriteInput, Message]),
    EventSpec::new("AfterModel", Kind::AfterModel, &[RewriteOutput, Message]),
    EventSpec::new("BeforeToolSelection", Kind::BeforeToolSelection, &[RewriteInput]),
    EventSpec::new("Notification", Kind::Notification, &[Message]),
];

impl Protocol for DeepV {
    fn name(&self) -> &'static str {
        "deepv"
    }

    fn events(&self) -> &'static [EventSpec] {
        EVENTS
    }

    fn tool_names(&self) -> &'static [(&'static str, &'static str)] {
        &[("multiedit", "replace"), ("patch", PATCH)]
    }

    fn tool_fields<'a>(&self, _event: &str, payload: &'a Value) -> Option<ToolFields<'a>> {
        let usual = ToolFields::usual(payload)?;
        Some(ToolFields { mcp: usual.name.split_once("__"), ..usual })
    }

    /// The prompt and the reply arrive as JSON text inside a string.
    fn refine(&self, _payload: &Value, event: &mut Event) -> Result<()> {
        for text in [&mut event.prompt, &mut event.reply].into_iter().flatten() {
            match serde_json::from_str(text) {
                Ok(Value::String(typed)) => *text = typed,
                Ok(parts @ Value::Array(_)) => *text = super::output::text_of(&parts),
                Ok(chunk) => {
                    if let Some(parts) = chunk.pointer("/candidates/0/content/parts") {
                        *text = super::output::text_of(parts);
                    }
                }
                Err(_) => {}
            }
        }
        super::set_windows_shell(event, Shell::Cmd);
        Ok(())
    }

    fn recognises(&self, payload: &Value) -> bool {
        payload["transcript_path"] == ""
    }

    fn localise(&self, payload: &mut Value) {
        if payload["tool_name"] == "read_file" {
            compose::rename(&mut payload["tool_input"], "file_path", "absolute_path");
        }
        compose::rename(&mut payload["tool_input"], "url", "prompt");
        compose::wrap_output(payload, "content");
    }

    fn encode(&self, call: &Call, decision: &Decision) -> Answer {
        let (mut fields, mut specific) = (Fields::default(), Fields::default());
        if decision.is_denied() {
            fields.decision("deny", &decision.reason);
        }
        if decision.halt || (decision.is_denied() && call.can(Deny)) {
            fields.set("action", "stop").set("continue", false);
            fields.text("reason", &decision.reason).text("stopReason", &decision.reason);
        } else if let Some(response) = &decision.model_response {
            fields.set("action", "modify_response").set("modifications", json!({"response": response}));
        } else if let Some(request) = &decision.model_request {
            fields.set("action", "modify_request").set("modifications", json!({"contents": request["messages"]}));
        }
        if call.event().kind == Kind::BeforeTool {
            claude::permission(&mut specific, decision);
        }
        specific.set("llm_request", decision.model_request.clone());
        specific.set("llm_response", decision.model_response.clone());
        specific.set("toolConfig", gemini::tool_config(call, decision));
        specific.text("additionalContext", &decision.context);
        fields.text("systemMessage", &decision.message);
        fields.specific(call.name(), specific, decision);
        fields.answer(decision)
    }

    /// Stdout counts only with exit code 0.
    fn exit_2_blocks(&self) -> bool {
        false
    }

    fn matches(&self, pattern: &str, call: &Call) -> Result<bool> {
        // An invalid pattern is compared as text.
        Ok(gemini::Gemini.matches(pattern, call).unwrap_or(call.native_subject() == Some(pattern.trim())))
    }

    fn read_hook(&self, call: &Call, exit: &Exit) -> Result<Outcome> {
        match (exit.code, exit.json()) {
            (0, Some(answer)) => gemini::DIALECT.read(&answer, call),
            (0, None) => Ok(hook_answer::message(&exit.stdout)),
            (2, _) if !exit.stderr.is_empty() => Ok(Outcome::deny(Some(exit.stderr.clone()))),
            _ => Err(exit.failure()),
        }
    }
}
