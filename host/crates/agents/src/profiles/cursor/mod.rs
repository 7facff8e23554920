//! Cursor. It fires a general event for every tool, and a second one for shell, MCP and files.

mod borrowing;
mod setup;

use super::prelude::*;
use hookbox_common::paths;
use std::path::Path;

pub(crate) static CURSOR: Profile = Profile {
    name: "cursor",
    title: "Cursor",
    evidence: Evidence::Source("SDK 1.5.3"),
    files: setup::FILES,
    setup: setup::SETUP,
    keeps_shell_folder: true,
    events: EVENTS,
    tools: TOOLS,
    gaps: &[
        "Only the output of MCP tools can be redacted. A read of a file with a secret in it is denied, but the output \
         of a command or a search reaches the model as it is.",
        "Input that the model sends to a running command is not shown to hooks, so it is not judged.",
    ],
    project_variable: Some("CURSOR_PROJECT_DIR"),
    hook_shell: &["$SHELL", "-lc"],
    windows_shell: Shell::Powershell,
    borrower: Some(borrowing::BORROWER),
    recognises,
    tool_fields,
    refine,
    localise,
    add_facts,
    is_able,
    action_key,
    carried_output,
    encode,
    matches,
    read_hook,
    ..USUAL
};

#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    shell("Shell", "command"), read("Read", "file_path"), read("TabRead", "file_path"),
    write("Write", "file_path", "content"), write("TabWrite", "file_path", "content"), delete("Delete", "file_path"),
    list("List", "file_path"), search("Grep", "file_path"), fetch("Fetch", "url"), fetch("WebFetch", "url"),
    web_search("WebSearch"), subagent("Task"), by_arguments("FetchMcpResource"), by_arguments("RecordScreen"),
    list("ReadLints", "file_path").known_as("read_lints"),
    plain("ComputerUse"), plain("ListMcpResources"), plain("WriteShellStdin"),
];

/// The arguments that Cursor takes from a rewrite, for each tool. It ignores a change to any other.
const REWRITABLE: &[(&str, &[&str])] = &[
    ("Shell", &["command", "cwd", "timeout"]),
    ("Read", &["file_path"]),
    ("Write", &["file_path"]),
    ("Delete", &["file_path"]),
    ("List", &["file_path"]),
    ("ReadLints", &["file_path"]),
    ("Grep", &["pattern", "file_path"]),
    ("Fetch", &["url"]),
    ("ListMcpResources", &["server"]),
    ("FetchMcpResource", &["server", "uri", "download_path"]),
];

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

fn tool_fields<'a>(event: &str, payload: &'a Value) -> Option<ToolFields<'a>> {
    let flat = |name, keys| ToolFields {
        name,
        mcp: None,
        input: Slot::Spread(keys),
        output: Slot::At("/output"),
        unseen_output: &[],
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
            let output = match event {
                "postToolUseFailure" => Slot::At("/error_message"),
                "afterMCPExecution" => Slot::Encoded("/result_json"),
                _ => Slot::Encoded("/tool_output"),
            };
            ToolFields {
                mcp: mcp_tool.map(|tool| (server, tool)),
                output,
                is_error: event == "postToolUseFailure" || (mcp_tool.is_some() && reports_error(&output.get(payload))),
                ..usual
            }
        }
    })
}

fn action_key(call: &Call) -> Option<String> {
    // Tab completion is no tool call, and fires one event.
    if call.name().contains("TabFile") {
        return None;
    }
    let event = call.event();
    let subject = match &event.tool {
        // The two events give a file's path in different arguments.
        Some(tool) if tool.mcp_server.is_none() && !tool.paths.is_empty() => {
            let text = if event.kind.is_gate() { tool.text.as_ref() } else { None };
            json!([tool.name, tool.paths, text]).to_string()
        }
        Some(tool) => format!("{} {}", tool.name.rsplit("__").next()?, tool.command_or_arguments()),
        None => event.prompt.clone().unwrap_or_default(),
    };
    Some(format!("{} {subject}", call.payload()["generation_id"]))
}

fn localise(payload: &mut Value) {
    localise::rename(payload, "tool_response", "tool_output");
}

fn add_facts(payload: &mut Value, facts: &Facts) {
    payload["tool_use_id"] = facts.id.into();
    if let Some(code) = facts.exit_code {
        payload["tool_output"] = json!({"exitCode": code, "stdout": facts.output}).to_string().into();
    }
}

fn encode(call: &Call, decision: &Decision) -> Answer {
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

fn matches(pattern: &str, call: &Call) -> Result<bool> {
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
    patterns::anywhere(pattern, &[subject])
}

fn read_hook(call: &Call, exit: &Exit) -> Result<Outcome> {
    let guards = call.can(Deny) && !call.ends_turn();
    // An object at the end of other output is still found.
    let mut starts = exit.stdout.match_indices('{').take(100);
    let answer = starts.find_map(|(start, _)| hook_exit::parse_object(&exit.stdout[start..]));
    let said = || hook_exit::non_empty(&exit.stdout).or_else(|| hook_exit::non_empty(&exit.stderr));
    match (exit.code, answer) {
        (0, Some(answer)) => match answer["followup_message"].as_str().and_then(hook_exit::non_empty) {
            Some(followup) if call.ends_turn() => Ok(Outcome::deny(Some(followup))),
            _ => DIALECT
                .read(&answer, call.event().kind)
                .map(|outcome| Outcome { reason: outcome.reason.or(outcome.message.clone()), ..outcome }),
        },
        (0, None) if exit.stdout.is_empty() => bail!("it printed no answer"),
        (0, None) if guards && call.event().kind != Kind::BeforeAgent => Ok(Outcome::deny(said())),
        (0, None) => Ok(Outcome::default()),
        (2, _) if guards => Ok(Outcome::deny(said())),
        _ => Err(exit.failure()),
    }
}

fn recognises(payload: &Value) -> bool {
    payload.get("cursor_version").is_some()
}

/// Hooks start in a settings folder, and `cwd` may be missing or relative to the workspace.
fn refine(payload: &Value, event: &mut Event) -> Result<()> {
    event.project_root = payload["workspace_roots"][0].as_str().unwrap_or_default().into();
    if let Some(tool) = &mut event.tool {
        // The event's folder repeats the tool's, which must be applied only once.
        if let Some(folder) = tool.folder.take() {
            event.cwd = folder;
        }
    }
    if let Some(command) = exit_code::finished_command(event) {
        command.exit_code = exit_code::in_field(&Slot::Encoded("/tool_output").get(payload)["exitCode"]);
    }
    if !event.cwd.starts_with('~') {
        event.cwd = paths::portable(&Path::new(&event.project_root).join(&event.cwd));
    }
    Ok(())
}

fn is_able(ability: Ability, call: &Call) -> bool {
    let is_mcp = call.event().tool.as_ref().is_some_and(|tool| tool.mcp_server.is_some());
    match ability {
        RewriteOutput => is_mcp,
        RewriteInput => applies_rewrite(call, is_mcp),
        _ => true,
    }
}

fn applies_rewrite(call: &Call, is_mcp: bool) -> bool {
    let (Some(Value::Object(old)), Some(new)) = (&call.sent_input, call.tool_input()) else {
        return true;
    };
    let tool = call.native_subject().unwrap_or_default();
    let rewritable = REWRITABLE.iter().find(|(name, _)| *name == tool).map_or(&[][..], |(_, keys)| keys);
    let mut changed = new.as_object().into_iter().flatten().filter(|(key, value)| old.get(*key) != Some(value));
    // A hook that gives only a new command means it to run where the old one would have.
    let keeps_arguments = tool == "Shell" || call.keeps_arguments();
    keeps_arguments && (is_mcp || changed.all(|(key, _)| rewritable.contains(&key.as_str())))
}

/// The event before a read already holds the file's content, and the one after it cannot redact.
fn carried_output(call: &Call) -> Option<Value> {
    let is_read = matches!(call.name(), "beforeReadFile" | "beforeTabFileRead");
    let content = call.payload()["content"].as_str().filter(|content| is_read && !content.is_empty())?;
    let (tool, input) = (call.native_subject(), call.tool_input());
    Some(
        json!({"hook_event_name": "postToolUse", "tool_name": tool, "tool_input": input, "tool_output": {"content": content}}),
    )
}
