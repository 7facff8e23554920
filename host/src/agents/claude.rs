//! Claude Code.

use super::Ability::{Approve, Ask, Context, Defers, Deny, Enforces, Halt, Message, RewriteInput, RewriteOutput};
use super::answer::Fields;
use super::hook_answer::{self, BEHAVIOUR, Dialect, Exit, PERMISSION, PORTABLE, UPDATED_INPUT};
use super::tools::SHELL;
use super::{Answer, Call, EventSpec, Protocol};
use crate::error::Result;
use crate::{Decision, EventKind as Kind, Outcome, Verdict, matcher};
use serde_json::{Value, json};

pub(super) struct Claude;

const fn other(name: &'static str) -> EventSpec {
    EventSpec::new(name, Kind::Other, &[Message])
}

const fn blockable(name: &'static str) -> EventSpec {
    EventSpec::new(name, Kind::Other, &[Deny, Halt, Message])
}

const EVENTS: &[EventSpec] = &[
    EventSpec::new("PreToolUse", Kind::BeforeTool, &[Deny, Ask, Approve, Halt, RewriteInput, Context, Message]),
    EventSpec::new("PostToolUse", Kind::AfterTool, &[Deny, Halt, RewriteOutput, Context, Message]),
    // It ignores both a new output and `continue: false`, so only the batch can be stopped.
    EventSpec::new("PostToolUseFailure", Kind::AfterTool, &[Defers(&Halt), Context, Message]),
    EventSpec::new("PostToolBatch", Kind::Other, &[Enforces, Deny, Halt, Context, Message]),
    EventSpec::new("UserPromptSubmit", Kind::BeforeAgent, &[Deny, Halt, Context, Message]),
    EventSpec::new("Stop", Kind::AfterAgent, &[Deny, Halt, Message]),
    EventSpec::new("SessionStart", Kind::SessionStart, &[Context, Message]),
    EventSpec::new("SessionEnd", Kind::SessionEnd, &[Message]),
    EventSpec::new("PreCompact", Kind::PreCompress, &[Deny, Message]),
    EventSpec::new("Notification", Kind::Notification, &[Message]),
    EventSpec::new("PermissionRequest", Kind::Other, &[Deny, Ask, Approve, Message]),
    EventSpec::new("UserPromptExpansion", Kind::Other, &[Deny, Halt, Context, Message]),
    EventSpec::new("SubagentStart", Kind::Other, &[Context, Message]),
    EventSpec::new("Setup", Kind::Other, &[Context, Message]),
    blockable("SubagentStop"),
    blockable("ConfigChange"),
    blockable("TaskCreated"),
    blockable("TaskCompleted"),
    blockable("TeammateIdle"),
    other("StopFailure"),
    other("PostCompact"),
    other("InstructionsLoaded"),
    other("CwdChanged"),
    other("FileChanged"),
    other("MessageDisplay"),
    other("PermissionDenied"),
    other("WorktreeCreate"),
    other("WorktreeRemove"),
    other("Elicitation"),
    other("ElicitationResult"),
    other("PreModelSwitch"),
    other("PostModelSwitch"),
    other("DirectoryAdded"),
];

/// These events take no `decision`.
const BLOCKED_BY_EXIT_CODE: &[&str] = &["TaskCreated", "TaskCompleted", "TeammateIdle"];

const DIALECT: Dialect = Dialect {
    verdicts: &[
        ("/decision", "/reason", &[("block", Verdict::Deny), ("approve", Verdict::Approve)]),
        PERMISSION,
        BEHAVIOUR,
    ],
    input: &[UPDATED_INPUT],
    steers_model: false,
    passed_on: &[
        "/suppressOutput",
        "/hookSpecificOutput/sessionTitle",
        "/hookSpecificOutput/initialUserMessage",
        "/hookSpecificOutput/watchPaths",
        "/hookSpecificOutput/retry",
        "/hookSpecificOutput/action",
        "/hookSpecificOutput/content",
    ],
    ..PORTABLE
};

impl Protocol for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn events(&self) -> &'static [EventSpec] {
        EVENTS
    }

    fn tool_names(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("Bash", SHELL),
            ("PowerShell", SHELL),
            ("Monitor", SHELL),
            ("Read", "read_file"),
            ("Write", "write_file"),
            ("Edit", "replace"),
            ("MultiEdit", "replace"),
            ("NotebookEdit", "replace"),
            ("Glob", "glob"),
            ("Grep", "search_file_content"),
            ("WebFetch", "web_fetch"),
            ("WebSearch", "google_web_search"),
            ("Agent", "task"),
            ("TodoWrite", "todo_write"),
            ("Skill", "use_skill"),
        ]
    }

    fn project_variable(&self) -> Option<&'static str> {
        Some("CLAUDE_PROJECT_DIR")
    }

    fn carry_key(&self, call: &Call) -> Option<String> {
        Some(call.payload()["agent_id"].to_string())
    }

    fn localise(&self, payload: &mut Value) {
        let output = payload["tool_response"].clone();
        if !output.is_null() {
            payload["tool_response"] = match payload["tool_name"].as_str() {
                Some("Bash") => json!({"stdout": output, "stderr": "", "interrupted": false, "isImage": false}),
                Some("Read") => json!({"type": "text", "file": {"content": output}}),
                _ => json!([{"type": "text", "text": output}]),
            };
        }
    }

    fn encode(&self, call: &Call, decision: &Decision) -> Answer {
        let (mut fields, mut specific) = (Fields::default(), Fields::default());
        match call.name() {
            "PreToolUse" => {
                permission(&mut specific, decision);
                specific.set("updatedInput", decision.arguments.clone());
            }
            "PermissionRequest" => behaviour(&mut specific, decision),
            _ if decision.is_denied() && call.can(Deny) => drop(fields.decision("block", &decision.reason)),
            _ => {}
        }
        if decision.output.is_some() && call.can(RewriteOutput) {
            specific.set("updatedToolOutput", call.tool_output().map(std::borrow::Cow::into_owned));
        }
        if call.can(Context) {
            specific.text("additionalContext", &decision.context);
        }
        fields.halt(decision).text("systemMessage", &decision.message);
        fields.specific(call.name(), specific, decision);
        let mut answer = fields.answer(decision);
        if decision.is_denied() && BLOCKED_BY_EXIT_CODE.contains(&call.name()) {
            (answer.exit_code, answer.stderr) = (2, decision.reason.clone());
        }
        answer
    }

    fn matches(&self, pattern: &str, call: &Call) -> Result<bool> {
        let Some(subject) = call.native_subject() else {
            return Ok(true);
        };
        match matcher::listed_names(pattern) {
            Some(mut names) => Ok(names.any(|name| name == subject)),
            None => matcher::anywhere(pattern, &[subject]),
        }
    }

    fn read_hook(&self, call: &Call, exit: &Exit) -> Result<Outcome> {
        match (exit.code, exit.json()) {
            (2, _) => Ok(Outcome::deny(hook_answer::non_empty(&exit.stderr))),
            (_, Some(answer)) => DIALECT.read(&answer, call),
            (0, None) => Ok(exit.plain_context(call)),
            _ => Err(exit.failure()),
        }
    }
}

/// The verdict on a tool call, which Codex words the same way.
pub(super) fn permission(fields: &mut Fields, decision: &Decision) {
    let word = match decision.verdict {
        Verdict::NoOpinion => return,
        Verdict::Approve => "allow",
        Verdict::Ask => "ask",
        Verdict::Deny => "deny",
    };
    fields.set("permissionDecision", word).text("permissionDecisionReason", &decision.reason);
}

/// The answer that stands in for the user at a permission prompt. Silence lets the prompt show.
pub(super) fn behaviour(specific: &mut Fields, decision: &Decision) {
    if let Some(fields) = stand_in(decision) {
        specific.set("decision", fields);
    }
}

pub(super) fn stand_in(decision: &Decision) -> Option<Fields> {
    let mut fields = Fields::default();
    match decision.verdict {
        Verdict::Approve => fields.set("behavior", "allow"),
        Verdict::Deny => fields.set("behavior", "deny").text("message", &decision.reason),
        Verdict::NoOpinion | Verdict::Ask => return None,
    };
    Some(fields)
}
