//! Cursor. It fires a general event for every tool, and a second one for shell, MCP and files.

use super::Ability::{Approve, Ask, Context, Deny, RewriteInput, RewriteOutput};
use super::answer::Fields;
use super::hook_answer::{self, Dialect, Exit, PERMISSION, PERMISSION_WORDS, PORTABLE, UPDATED_INPUT};
use super::tools::{SHELL, Slot, ToolFields};
use super::{Ability, Answer, Call, EventSpec, Protocol, compose};
use crate::error::{Result, bail};
use crate::{Decision, Event, EventKind as Kind, Outcome, Shell, Verdict, matcher};
use serde_json::Value;

pub(super) struct Cursor;

const EVENTS: &[EventSpec] = &[
    EventSpec::new("preToolUse", Kind::BeforeTool, &[Deny, Approve, RewriteInput, Context]),
    EventSpec::new("beforeShellExecution", Kind::BeforeTool, &[Deny, Ask, Approve]),
    EventSpec::new("beforeMCPExecution", Kind::BeforeTool, &[Deny, Approve]),
    EventSpec::new("beforeReadFile", Kind::BeforeTool, &[Deny]),
    EventSpec::new("beforeTabFileRead", Kind::BeforeTool, &[Deny]),
    EventSpec::new("postToolUse", Kind::AfterTool, &[RewriteOutput, Context]),
    EventSpec::new("postToolUseFailure", Kind::AfterTool, &[Context]),
    EventSpec::new("afterShellExecution", Kind::AfterTool, &[]),
    EventSpec::new("afterMCPExecution", Kind::AfterTool, &[]),
    EventSpec::new("afterFileEdit", Kind::AfterTool, &[]),
    EventSpec::new("afterTabFileEdit", Kind::AfterTool, &[]),
    EventSpec::new("beforeSubmitPrompt", Kind::BeforeAgent, &[Deny, Context]),
    EventSpec::new("stop", Kind::AfterAgent, &[Deny]),
    EventSpec::new("sessionStart", Kind::SessionStart, &[Context]),
    EventSpec::new("sessionEnd", Kind::SessionEnd, &[]),
    EventSpec::new("preCompact", Kind::PreCompress, &[Ability::Message]),
    EventSpec::new("subagentStart", Kind::Other, &[Deny]),
    EventSpec::new("subagentStop", Kind::Other, &[Deny]),
    EventSpec::new("afterAgentResponse", Kind::Other, &[]),
    EventSpec::new("afterAgentThought", Kind::Other, &[]),
    EventSpec::new("workspaceOpen", Kind::Other, &[]),
];

const DIALECT: Dialect = Dialect {
    verdicts: &[("/permission", "/user_message", PERMISSION_WORDS), PORTABLE.verdicts[0], PERMISSION],
    input: &["/updated_input", UPDATED_INPUT],
    output: &["/updated_mcp_tool_output"],
    context: &["/additional_context", PORTABLE.context[0]],
    message: &["/user_message"],
    steers_model: false,
    passed_on: &["/env", "/pluginPaths"],
    ..PORTABLE
};

impl Protocol for Cursor {
    fn name(&self) -> &'static str {
        "cursor"
    }

    fn events(&self) -> &'static [EventSpec] {
        EVENTS
    }

    fn tool_names(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("Shell", SHELL),
            ("Read", "read_file"),
            ("TabRead", "read_file"),
            ("Write", "write_file"),
            ("TabWrite", "write_file"),
            ("Delete", "delete_file"),
            ("Grep", "search_file_content"),
            ("Fetch", "web_fetch"),
            ("Task", "task"),
        ]
    }

    fn project_variable(&self) -> Option<&'static str> {
        Some("CURSOR_PROJECT_DIR")
    }

    fn borrows_claude_settings(&self, payload: &Value) -> bool {
        payload.get("cursor_version").is_some()
    }

    fn tool_fields<'a>(&self, event: &str, payload: &'a Value) -> Option<ToolFields<'a>> {
        let flat = |name, keys| ToolFields {
            name,
            mcp: None,
            input: Slot::Spread(keys),
            output: Slot::At("/output"),
            is_error: false,
        };
        Some(match event {
            "beforeShellExecution" | "afterShellExecution" => flat("Shell", &["command"]),
            "beforeReadFile" => flat("Read", &["file_path"]),
            "beforeTabFileRead" => flat("TabRead", &["file_path"]),
            "afterFileEdit" => flat("Write", &["file_path", "edits"]),
            "afterTabFileEdit" => flat("TabWrite", &["file_path", "edits"]),
            _ => {
                let usual = ToolFields::usual(payload)?;
                let server = payload["mcp_server_name"].as_str().unwrap_or_default();
                let is_mcp_event = event.ends_with("MCPExecution");
                let mcp_tool = usual.name.strip_prefix("MCP:").or(is_mcp_event.then_some(usual.name));
                ToolFields {
                    mcp: mcp_tool.map(|tool| (server, tool)),
                    output: match event {
                        "postToolUseFailure" => Slot::At("/error_message"),
                        "afterMCPExecution" => Slot::Encoded("/result_json"),
                        _ => Slot::Encoded("/tool_output"),
                    },
                    is_error: event == "postToolUseFailure",
                    ..usual
                }
            }
        })
    }

    /// Hooks start in a settings folder, and `cwd` may be missing.
    fn refine(&self, payload: &Value, event: &mut Event) -> Result<()> {
        event.project_root = payload["workspace_roots"][0].as_str().unwrap_or_default().into();
        if event.cwd.is_empty() {
            event.cwd.clone_from(&event.project_root);
        }
        super::set_windows_shell(event, Shell::Powershell);
        Ok(())
    }

    fn is_able(&self, ability: Ability, event: &Event) -> bool {
        ability != RewriteOutput || event.tool.as_ref().is_some_and(|tool| tool.mcp_server.is_some())
    }

    fn twin_key(&self, call: &Call) -> Option<String> {
        // Tab completion is no tool call, and fires one event.
        if call.name().contains("TabFile") {
            return None;
        }
        let event = call.event();
        let subject = match &event.tool {
            // The two events give a file's path in different arguments.
            Some(tool) if tool.mcp_server.is_none() && !tool.paths.is_empty() => {
                let text = tool.text.as_ref().filter(|_| event.kind.is_gate());
                format!("{} {:?} {text:?}", tool.name, tool.paths)
            }
            Some(tool) => format!("{} {}", tool.name.rsplit("__").next()?, tool.essence()),
            None => event.prompt.clone().unwrap_or_default(),
        };
        Some(format!("{} {subject}", call.payload()["generation_id"]))
    }

    fn recognises(&self, payload: &Value) -> bool {
        self.borrows_claude_settings(payload)
    }

    fn localise(&self, payload: &mut Value) {
        compose::rename(payload, "tool_response", "tool_output");
    }

    fn encode(&self, call: &Call, decision: &Decision) -> Answer {
        let mut fields = Fields::default();
        let is_denied = decision.is_denied() && call.can(Deny);
        if call.ends_turn() {
            fields.set("followup_message", is_denied.then_some(decision.reason.as_str()));
        } else if call.event().kind == Kind::BeforeAgent {
            if is_denied {
                fields.set("continue", false).text("user_message", &decision.reason);
            }
        } else if is_denied || decision.verdict == Verdict::Ask {
            // Some tools show the model only the first message.
            fields.set("permission", decision.verdict.word()).text("user_message", &decision.reason);
            fields.text("agent_message", &decision.reason);
        } else if decision.verdict == Verdict::Approve {
            fields.set("permission", "allow");
        }
        fields.set("updated_input", decision.arguments.clone());
        if decision.output.is_some() && call.can(RewriteOutput) {
            fields.set("updated_mcp_tool_output", call.tool_output().map(std::borrow::Cow::into_owned));
        }
        if call.can(Context) {
            fields.text("additional_context", &decision.context);
        }
        if call.can(Ability::Message) {
            fields.text("user_message", &decision.message);
        }
        fields.answer(decision)
    }

    fn matches(&self, pattern: &str, call: &Call) -> Result<bool> {
        let own = call.native_subject().unwrap_or_default();
        let subject = match call.name() {
            "beforeShellExecution" | "afterShellExecution" => call.event().command().unwrap_or_default(),
            "beforeMCPExecution" | "afterMCPExecution" => &format!("MCP:{own}"),
            "beforeSubmitPrompt" => "UserPromptSubmit",
            "stop" => "Stop",
            "afterAgentResponse" => "AgentResponse",
            "afterAgentThought" => "AgentThought",
            "sessionStart" | "sessionEnd" | "preCompact" | "workspaceOpen" => return Ok(true),
            _ => own,
        };
        matcher::anywhere(pattern, &[subject])
    }

    fn read_hook(&self, call: &Call, exit: &Exit) -> Result<Outcome> {
        let guards = call.can(Deny) && !call.ends_turn();
        // An object at the end of other output is still found.
        let mut starts = exit.stdout.match_indices('{').take(100);
        let answer = starts.find_map(|(start, _)| hook_answer::parse_object(&exit.stdout[start..]));
        let said = || hook_answer::non_empty(&exit.stdout).or_else(|| hook_answer::non_empty(&exit.stderr));
        match (exit.code, answer) {
            (0, Some(answer)) => match answer["followup_message"].as_str().and_then(hook_answer::non_empty) {
                Some(followup) if call.ends_turn() => Ok(Outcome::deny(Some(followup))),
                _ => DIALECT
                    .read(&answer, call)
                    .map(|outcome| Outcome { reason: outcome.reason.or(outcome.message.clone()), ..outcome }),
            },
            (0, None) if exit.stdout.is_empty() => bail!("it printed no answer"),
            (0, None) if guards && call.event().kind != Kind::BeforeAgent => Ok(Outcome::deny(said())),
            (0, None) => Ok(Outcome::default()),
            (2, _) if guards => Ok(Outcome::deny(said())),
            _ => Err(exit.failure()),
        }
    }

    fn hook_shell(&self) -> Vec<String> {
        vec![std::env::var("SHELL").unwrap_or_else(|_| "sh".into()), "-lc".into()]
    }
}
