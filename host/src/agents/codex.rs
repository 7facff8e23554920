//! Codex CLI. One field that it does not expect voids a whole answer, deny included.

use super::Ability::{Approve, Ask, Context, Defers, Deny, Enforces, Halt, Message, RewriteInput, RewriteOutput};
use super::answer::{self, Fields};
use super::hook_answer::{self, BEHAVIOUR, Dialect, Exit, PERMISSION, PORTABLE, UPDATED_INPUT};
use super::tools::{PATCH, SHELL};
use super::{Answer, Call, EventSpec, Protocol, claude, patch};
use crate::error::Result;
use crate::{Decision, Event, EventKind as Kind, Outcome, Verdict, matcher};
use serde_json::Value;

pub(super) struct Codex;

const EVENTS: &[EventSpec] = &[
    EventSpec::new("PreToolUse", Kind::BeforeTool, &[Deny, Defers(&Approve), RewriteInput, Context, Message]),
    EventSpec::new("PermissionRequest", Kind::Other, &[Enforces, Deny, Ask, Approve, Message]),
    EventSpec::new("PostToolUse", Kind::AfterTool, &[Deny, RewriteOutput, Context, Message]),
    EventSpec::new("UserPromptSubmit", Kind::BeforeAgent, &[Deny, Halt, Context, Message]),
    EventSpec::new("Stop", Kind::AfterAgent, &[Deny, Halt, Message]),
    EventSpec::new("SessionStart", Kind::SessionStart, &[Halt, Context, Message]),
    EventSpec::new("SessionEnd", Kind::SessionEnd, &[]),
    EventSpec::new("PreCompact", Kind::PreCompress, &[Halt, Message]),
    EventSpec::new("PreModelRequest", Kind::BeforeModel, &[]),
    EventSpec::new("PostModelRequest", Kind::AfterModel, &[]),
    EventSpec::new("PostCompact", Kind::Other, &[Halt, Message]),
    EventSpec::new("SubagentStart", Kind::Other, &[Context, Message]),
    EventSpec::new("SubagentStop", Kind::Other, &[Deny, Halt, Message]),
    EventSpec::new("Interrupt", Kind::Other, &[]),
];

const DIALECT: Dialect = Dialect {
    verdicts: &[
        ("/decision", "/reason", &[("block", Verdict::Deny)]),
        // Here `allow` only accompanies a rewrite.
        (PERMISSION.0, PERMISSION.1, &[("deny", Verdict::Deny), ("allow", Verdict::NoOpinion)]),
        BEHAVIOUR,
    ],
    input: &[UPDATED_INPUT],
    output: &[],
    steers_model: false,
    ..PORTABLE
};

impl Protocol for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn events(&self) -> &'static [EventSpec] {
        EVENTS
    }

    fn tool_names(&self) -> &'static [(&'static str, &'static str)] {
        &[("Bash", SHELL), ("apply_patch", PATCH), ("view_image", "read_file"), ("spawn_agent", "task")]
    }

    fn hides_session_folder(&self) -> bool {
        true
    }

    /// A patch typed as a shell command is still a patch.
    fn refine(&self, payload: &Value, event: &mut Event) -> Result<()> {
        if let (Some(tool), Some(patch)) = (&mut event.tool, shell_patch(payload)) {
            tool.command = None;
            patch::describe(patch, tool);
        }
        Ok(())
    }

    /// Such a patch fires `PreToolUse` for the shell, and then again for itself.
    fn twin_key(&self, call: &Call) -> Option<String> {
        let payload = call.payload();
        let is_inner = payload["tool_name"] == "apply_patch" && payload["parent_tool_use_id"].is_string();
        let patch = shell_patch(payload).or(command(payload).filter(|_| is_inner))?;
        (call.event().kind == Kind::BeforeTool).then(|| patch.trim().into())
    }

    fn carry_key(&self, call: &Call) -> Option<String> {
        let (payload, tool) = (call.payload(), call.event().tool.as_ref()?);
        let own_command = command(payload).filter(|_| tool.mcp_server.is_none());
        let input = shell_patch(payload).or(own_command).unwrap_or(&tool.arguments);
        Some(format!("{} {}", tool.name, input.trim()))
    }

    fn recognises(&self, payload: &Value) -> bool {
        payload.get("turn_id").is_some()
    }

    /// It reads files through the shell, and changes them with patches.
    fn localise(&self, payload: &mut Value) {
        let text = |key| payload["tool_input"][key].as_str().unwrap_or_default();
        let patch =
            |header, body| format!("*** Begin Patch\n*** {header} File: {}\n{body}*** End Patch", text("file_path"));
        let (name, command) = match payload["tool_name"].as_str() {
            Some("view_image") => ("Bash", format!("cat {}", shlex::try_quote(text("file_path")).unwrap_or_default())),
            Some("write_file") => {
                ("apply_patch", patch("Add", text("content").lines().map(|line| format!("+{line}\n")).collect()))
            }
            Some("delete_file") => ("apply_patch", patch("Delete", String::new())),
            _ => return,
        };
        (payload["tool_name"], payload["tool_input"]) = (name.into(), serde_json::json!({"command": command}));
    }

    fn encode(&self, call: &Call, decision: &Decision) -> Answer {
        let (mut fields, mut specific) = (Fields::default(), Fields::default());
        match (call.name(), &decision.arguments) {
            ("PreToolUse", _) if decision.is_denied() => claude::permission(&mut specific, decision),
            ("PreToolUse", Some(input)) => {
                specific.set("permissionDecision", "allow").set("updatedInput", input.clone());
            }
            ("PermissionRequest", _) => claude::behaviour(&mut specific, decision),
            _ if call.can(Deny) => {
                if let Some(reason) = answer::result_in_place(decision) {
                    fields.decision("block", &reason);
                }
            }
            _ => {}
        }
        if call.can(Halt) {
            fields.halt(decision);
        }
        if call.can(Context) {
            specific.text("additionalContext", &decision.context);
        }
        if call.can(Message) {
            fields.text("systemMessage", &decision.message);
        }
        fields.specific(call.name(), specific, decision);
        fields.answer(decision)
    }

    fn matches(&self, pattern: &str, call: &Call) -> Result<bool> {
        let names = match call.native_subject() {
            None => return Ok(true),
            Some("apply_patch") => vec!["apply_patch", "Edit", "Write"],
            Some(name) => vec![name],
        };
        if matcher::is_plain(pattern) { matcher::whole(pattern, &names) } else { matcher::anywhere(pattern, &names) }
    }

    fn read_hook(&self, call: &Call, exit: &Exit) -> Result<Outcome> {
        match (exit.code, exit.json()) {
            (2, _) if !exit.stderr.is_empty() => Ok(Outcome::deny(hook_answer::non_empty(&exit.stderr))),
            (0, Some(answer)) => DIALECT.read(&answer, call),
            (0, None) => Ok(exit.plain_context(call)),
            _ => Err(exit.failure()),
        }
    }

    fn hook_shell(&self) -> Vec<String> {
        vec!["bash".into(), "-c".into()]
    }
}

fn command(payload: &Value) -> Option<&str> {
    payload["tool_input"]["command"].as_str()
}

fn shell_patch(payload: &Value) -> Option<&str> {
    patch::in_shell(command(payload).filter(|_| payload["tool_name"] == "Bash")?)
}
