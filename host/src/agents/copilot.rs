//! GitHub Copilot CLI. The spelling of an event in its settings picks one of two payload
//! dialects; flat answer fields work in both.

use super::Ability::{Approve, Ask, Context, Deny, RewriteInput, RewriteOutput};
use super::answer::{self, Fields};
use super::hook_answer::{Dialect, Exit, PERMISSION, PERMISSION_WORDS, PORTABLE, UPDATED_INPUT};
use super::tools::{PATCH, SHELL, Slot, ToolFields};
use super::{Answer, Call, EventSpec, Protocol, claude, compose};
use crate::error::Result;
use crate::{Decision, EventKind as Kind, Outcome, Verdict, json, matcher};
use serde_json::{Value, json};

pub(super) struct Copilot;

const EVENTS: &[EventSpec] = &[
    EventSpec::new("preToolUse", Kind::BeforeTool, &[Deny, Ask, Approve, RewriteInput, Context]).or("PreToolUse"),
    EventSpec::new("postToolUse", Kind::AfterTool, &[Deny, RewriteOutput, Context]).or("PostToolUse"),
    EventSpec::new("postToolUseFailure", Kind::AfterTool, &[Context]).or("PostToolUseFailure"),
    EventSpec::new("userPromptSubmitted", Kind::BeforeAgent, &[Deny, Context]).or("UserPromptSubmit"),
    EventSpec::new("agentStop", Kind::AfterAgent, &[Deny]).or("Stop"),
    EventSpec::new("sessionStart", Kind::SessionStart, &[Context]).or("SessionStart"),
    EventSpec::new("sessionEnd", Kind::SessionEnd, &[]).or("SessionEnd"),
    EventSpec::new("preCompact", Kind::PreCompress, &[]).or("PreCompact"),
    EventSpec::new("notification", Kind::Notification, &[Context]).or("Notification"),
    EventSpec::new("permissionRequest", Kind::Other, &[Deny, Ask, Approve]).or("PermissionRequest"),
    EventSpec::new("subagentStart", Kind::Other, &[Context]).or("SubagentStart"),
    EventSpec::new("subagentStop", Kind::Other, &[Deny]).or("SubagentStop"),
    EventSpec::new("errorOccurred", Kind::Other, &[]).or("ErrorOccurred"),
    EventSpec::new("userPromptTransformed", Kind::Other, &[]),
    EventSpec::new("preMcpToolCall", Kind::Other, &[]),
];

/// Most camelCase payloads do not name their event. The first row whose keys are all there does.
const TELLTALE_KEYS: &[(&[&str], &str)] = &[
    (&["toolResult"], "postToolUse"),
    (&["toolName", "error"], "postToolUseFailure"),
    (&["toolName", "serverName", "arguments"], "preMcpToolCall"),
    (&["toolName"], "preToolUse"),
    (&["transformedPrompt"], "userPromptTransformed"),
    (&["prompt"], "userPromptSubmitted"),
    (&["stopReason", "agentName"], "subagentStop"),
    (&["stopReason"], "agentStop"),
    (&["agentName"], "subagentStart"),
    (&["errorContext"], "errorOccurred"),
    (&["trigger"], "preCompact"),
    (&["source"], "sessionStart"),
    (&["reason"], "sessionEnd"),
];

const DIALECT: Dialect = Dialect {
    verdicts: &[
        ("/permissionDecision", "/permissionDecisionReason", PERMISSION_WORDS),
        ("/behavior", "/message", PERMISSION_WORDS),
        PERMISSION,
    ],
    halts: false,
    input: &["/modifiedArgs", UPDATED_INPUT],
    output: &["/modifiedResult"],
    context: &["/additionalContext", PORTABLE.context[0]],
    message: &[],
    steers_model: false,
    passed_on: &["/modifiedPrompt", "/interrupt"],
};
/// `decision` counts everywhere but before a tool.
const DIALECT_ELSEWHERE: Dialect = Dialect {
    verdicts: &[("/decision", "/reason", &[("block", Verdict::Deny), ("allow", Verdict::NoOpinion)])],
    ..DIALECT
};

impl Protocol for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    fn events(&self) -> &'static [EventSpec] {
        EVENTS
    }

    fn tool_names(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("bash", SHELL),
            ("Bash", SHELL),
            ("powershell", SHELL),
            ("view", "read_file"),
            ("Read", "read_file"),
            ("create", "write_file"),
            ("Write", "write_file"),
            ("edit", "replace"),
            ("Edit", "replace"),
            ("apply_patch", PATCH),
            ("grep", "search_file_content"),
            ("rg", "search_file_content"),
            ("Grep", "search_file_content"),
            ("Glob", "glob"),
            ("WebFetch", "web_fetch"),
            ("web_search", "google_web_search"),
            ("Agent", "task"),
        ]
    }

    fn project_variable(&self) -> Option<&'static str> {
        Some("COPILOT_PROJECT_DIR")
    }

    /// Claude Code sends no timestamp, and always a permission mode with a tool.
    fn borrows_claude_settings(&self, payload: &Value) -> bool {
        let lacks = |key| payload.get(key).is_none();
        !lacks("timestamp") && lacks("permission_mode") && std::env::var_os("COPILOT_CLI").is_some()
    }

    fn event_name<'a>(&self, payload: &'a Value) -> Option<&'a str> {
        let has_all = |keys: &[&str]| keys.iter().all(|key| payload.get(key).is_some());
        let inferred = || TELLTALE_KEYS.iter().find(|(keys, _)| has_all(keys)).map(|(_, name)| *name);
        json::first_text(payload, &["hook_event_name", "hookName"]).or_else(inferred)
    }

    fn tool_fields<'a>(&self, _event: &str, payload: &'a Value) -> Option<ToolFields<'a>> {
        let present = |pointers: &[&'static str]| {
            let found = pointers.iter().copied().find(|pointer| payload.pointer(pointer).is_some());
            found.unwrap_or(pointers[0])
        };
        let output = present(&["/toolResult", "/tool_result", "/error"]);
        let name = json::first_text(payload, &["toolName", "tool_name"])?;
        Some(ToolFields {
            name,
            mcp: payload["serverName"].as_str().map(|server| (server, name)).or_else(|| mcp_parts(name)),
            input: Slot::Encoded(present(&["/toolArgs", "/tool_input", "/toolInput", "/arguments"])),
            output: Slot::At(output),
            is_error: output == "/error",
        })
    }

    /// It also runs the hooks in a project's Claude Code settings.
    fn twin_key(&self, call: &Call) -> Option<String> {
        let event = call.event();
        let subject = event.tool.as_ref().map(|tool| format!("{} {}", tool.name, tool.arguments));
        Some(subject.or(event.prompt.clone()).unwrap_or_default())
    }

    fn recognises(&self, payload: &Value) -> bool {
        payload.get("timestamp").is_some() && payload.get("transcript_path").is_none()
    }

    fn localise(&self, payload: &mut Value) {
        compose::rename(&mut payload["tool_input"], "file_path", "path");
        compose::rename(&mut payload["tool_input"], "content", "file_text");
        compose::wrap_output(payload, "textResultForLlm");
        let keys = [
            ("session_id", "sessionId"),
            ("tool_name", "toolName"),
            ("tool_input", "toolArgs"),
            ("tool_response", "toolResult"),
        ];
        keys.into_iter().for_each(|(usual, own)| compose::rename(payload, usual, own));
    }

    fn encode(&self, call: &Call, decision: &Decision) -> Answer {
        let mut fields = Fields::default();
        if call.event().kind == Kind::BeforeTool {
            claude::permission(&mut fields, decision);
            fields.set("modifiedArgs", decision.arguments.clone());
        } else if call.is_named("permissionRequest") {
            fields = claude::stand_in(decision).unwrap_or_default();
        } else if decision.is_denied() && call.can(Deny) {
            fields.decision("block", &answer::result_in_place(decision).unwrap_or_default());
        } else if let Some(output) = decision.output.as_ref().filter(|_| call.can(RewriteOutput)) {
            fields.set("modifiedResult", json!({"resultType": "success", "textResultForLlm": output}));
        }
        if call.can(Context) {
            fields.text("additionalContext", &decision.context);
        }
        fields.answer(decision)
    }

    fn matches(&self, pattern: &str, call: &Call) -> Result<bool> {
        let Some(subject) = call.native_subject() else {
            return Ok(true);
        };
        // Under the PascalCase names, the tool's lower-case name matches too.
        let portable = call.event().tool.as_ref().map(|tool| tool.name.as_str());
        let own = self.tool_names().iter().find(|(_, name)| Some(*name) == portable);
        let is_pascal = subject.starts_with(char::is_uppercase);
        matcher::whole(pattern, &[subject, own.filter(|_| is_pascal).map_or(subject, |(own, _)| own)])
    }

    fn read_hook(&self, call: &Call, exit: &Exit) -> Result<Outcome> {
        let is_before_tool = call.event().kind == Kind::BeforeTool;
        let is_permission = is_before_tool || call.is_named("permissionRequest");
        let dialect = if is_permission { &DIALECT } else { &DIALECT_ELSEWHERE };
        let outcome = dialect.read(&exit.json().unwrap_or_default(), call);
        match exit.code {
            0 => outcome,
            code if is_before_tool || (is_permission && code == 2) => {
                Ok(Outcome::deny(outcome.ok().and_then(|outcome| outcome.reason)))
            }
            _ => Err(exit.failure()),
        }
    }

    fn hook_shell(&self) -> Vec<String> {
        ["bash", "--norc", "--noprofile", "-c"].map(String::from).into()
    }
}

/// Only an MCP tool has a hyphen: it is named `server-tool`, and either part may hold more. A last
/// part in snake case is the whole tool; otherwise the server is taken to be one word.
fn mcp_parts(name: &str) -> Option<(&str, &str)> {
    name.rsplit_once('-').filter(|(_, tool)| tool.contains('_')).or_else(|| name.split_once('-'))
}
