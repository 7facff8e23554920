//! GitHub Copilot CLI. The spelling of an event in its settings picks one of two payload
//! dialects; flat answer fields work in both.

mod borrowing;
mod setup;

use super::claude;
use super::prelude::*;

pub(crate) static COPILOT: Profile = Profile {
    name: "copilot",
    title: "Copilot CLI",
    evidence: Evidence::Live("1.0.102"),
    files: setup::FILES,
    setup: setup::SETUP,
    events: EVENTS,
    tools: TOOLS,
    gaps: &[
        "When a command outlasts its wait of 30 s or runs `async`, Copilot CLI hands the rest of its output to the \
         model with no event, so that is not redacted.",
        "The error of a tool that fails cannot be redacted.",
    ],
    project_variable: Some("COPILOT_PROJECT_DIR"),
    hook_shell: &["bash", "--norc", "--noprofile", "-c"],
    borrower: Some(borrowing::BORROWER),
    recognises,
    event_name,
    tool_fields,
    refine,
    localise,
    add_facts,
    action_key,
    encode,
    matches,
    read_hook,
    ..USUAL
};

/// The names with a capital are those of the PascalCase events.
#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    shell("bash", "command"), shell("Bash", "command"), powershell("powershell", "command"),
    read("view", "path"), read("Read", "path"), write("create", "path", "file_text"), write("Write", "path", "file_text"),
    edit("edit", "path", "new_str"), edit("Edit", "path", "new_str"), patch("apply_patch"),
    search("grep", "paths"), search("rg", "paths"), search("Grep", "paths"), glob("glob", "paths"), glob("Glob", "paths"),
    fetch("web_fetch", "url"), fetch("WebFetch", "url"), web_search("web_search"), web_search("WebSearch"),
    subagent("task"), subagent("Agent"), typed("write_bash", "input"), typed("write_powershell", "input"),
    by_arguments("str_replace_editor"), by_arguments("lsp"),
    plain("ask_user"), plain("exit_plan_mode"), plain("fetch_copilot_cli_documentation"), plain("list_agents"),
    plain("list_bash"), plain("list_powershell"), plain("read_agent"), plain("read_bash"), plain("read_powershell"),
    plain("report_intent"), plain("session_store_sql"), plain("skill"), plain("sql"), plain("stop_bash"),
    plain("stop_powershell"), plain("store_memory"), plain("task_complete"), plain("update_todo"), plain("write_agent"),
];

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

fn event_name(payload: &Value) -> Option<&str> {
    let has_all = |keys: &[&str]| keys.iter().all(|key| payload.get(key).is_some());
    let inferred = || TELLTALE_KEYS.iter().find(|(keys, _)| has_all(keys)).map(|(_, name)| *name);
    json::first_text(payload, &["hook_event_name", "hookName"]).or_else(inferred)
}

fn tool_fields<'a>(_event: &str, payload: &'a Value) -> Option<ToolFields<'a>> {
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
        unseen_output: &[],
        is_error: output == "/error",
    })
}

/// Copilot CLI also runs the hooks in a project's Claude Code settings.
fn action_key(call: &Call) -> Option<String> {
    let event = call.event();
    let subject = event.tool.as_ref().map(|tool| format!("{} {}", tool.name, tool.arguments));
    Some(subject.or(event.prompt.clone()).unwrap_or_default())
}

fn recognises(payload: &Value) -> bool {
    payload.get("timestamp").is_some() && payload.get("transcript_path").is_none()
}

fn localise(payload: &mut Value) {
    localise::wrap_output(payload, "textResultForLlm");
    let keys = [
        ("session_id", "sessionId"),
        ("tool_name", "toolName"),
        ("tool_input", "toolArgs"),
        ("tool_response", "toolResult"),
    ];
    keys.into_iter().for_each(|(usual, own)| localise::rename(payload, usual, own));
}

fn add_facts(payload: &mut Value, facts: &Facts) {
    if let Some(code) = facts.exit_code {
        let text = format!("{}\n<shellId: 0 completed with exit code {code}>", facts.output);
        payload["toolResult"] = json!({"textResultForLlm": text});
    }
}

fn encode(call: &Call, decision: &Decision) -> Answer {
    let mut fields = Fields::default();
    if call.event().kind == Kind::BeforeTool {
        claude::permission(&mut fields, decision);
        fields.set("modifiedArgs", decision.arguments.clone());
    } else if call.is_named("permissionRequest") {
        fields = claude::stand_in(decision).unwrap_or_default();
    } else if decision.is_denied() && call.can(Deny) {
        fields.decision("block", &answer::result_in_place(decision).unwrap_or_default());
    } else if call.can(RewriteOutput)
        && let Some(output) = &decision.output
    {
        fields.set("modifiedResult", json!({"resultType": "success", "textResultForLlm": output}));
    }
    if call.can(Context) {
        fields.text("additionalContext", &decision.context);
    }
    fields.answer(decision)
}

fn matches(pattern: &str, call: &Call) -> Result<bool> {
    let Some(subject) = call.native_subject() else {
        return Ok(true);
    };
    // Under the PascalCase names, the tool's lower-case name matches too.
    let portable = call.event().tool.as_ref().map(|tool| tool.name.as_str());
    let own = COPILOT.tools.iter().find(|tool| Some(tool.portable) == portable);
    match own {
        Some(own) if subject.starts_with(char::is_uppercase) => patterns::whole(pattern, &[subject, own.name]),
        _ => patterns::whole(pattern, &[subject]),
    }
}

fn read_hook(call: &Call, exit: &Exit) -> Result<Outcome> {
    let is_before_tool = call.event().kind == Kind::BeforeTool;
    let is_permission = is_before_tool || call.is_named("permissionRequest");
    let dialect = if is_permission { &DIALECT } else { &DIALECT_ELSEWHERE };
    let outcome = dialect.read(&exit.json().unwrap_or_default(), call.event().kind);
    match exit.code {
        0 => outcome,
        code if is_before_tool || (is_permission && code == 2) => {
            Ok(Outcome::deny(outcome.ok().and_then(|outcome| outcome.reason)))
        }
        _ => Err(exit.failure()),
    }
}

/// A failed command counts as a success, with its exit code in the last line.
fn refine(_payload: &Value, event: &mut Event) -> Result<()> {
    if let Some(command) = exit_code::finished_command(event)
        && !command.is_error
    {
        command.exit_code = command.output.as_deref().and_then(closing_exit_code);
    }
    Ok(())
}

fn closing_exit_code(output: &str) -> Option<i32> {
    let (_, code) = output.lines().next_back()?.strip_suffix('>')?.rsplit_once(" with exit code ")?;
    exit_code::in_text(code)
}

/// Only an MCP tool has a hyphen: it is named `server-tool`, and either part may hold more. A last
/// part in snake case is the whole tool; otherwise the server is taken to be one word.
fn mcp_parts(name: &str) -> Option<(&str, &str)> {
    name.rsplit_once('-').filter(|(_, tool)| tool.contains('_')).or_else(|| name.split_once('-'))
}
