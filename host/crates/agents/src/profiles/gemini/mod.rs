//! Gemini CLI.

pub(super) mod commands;
mod history;
mod paths;
mod setup;

use super::prelude::*;
use crate::ToolSelection;

pub(crate) static GEMINI: Profile = Profile {
    name: "gemini",
    title: "Gemini CLI",
    evidence: Evidence::Live("0.72.0"),
    files: setup::FILES,
    setup: setup::SETUP,
    events: EVENTS,
    tools: TOOLS,
    gaps: &[
        "No hook runs in a folder that Gemini CLI does not trust, while its tools still do.",
        "A file that you name as `@path` in a prompt reaches the model with no tool event.",
    ],
    project_variable: Some("GEMINI_PROJECT_DIR"),
    hook_shell: &["bash", "-c"],
    windows_shell: Shell::Powershell,
    recognises,
    tool_fields,
    refine,
    localise,
    add_facts: commands::add_exit_code,
    encode,
    matches,
    read_hook,
    ..USUAL
};

#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    shell(SHELL, "command"), read("read_file", "file_path"), write("write_file", "file_path", "content"),
    edit("replace", "file_path", "new_string"), list("list_directory", "dir_path"), glob("glob", "dir_path"),
    search("grep_search", "dir_path"), fetch("web_fetch", "prompt"), subagent("invoke_agent"),
    plain("write_todos").known_as("todo_write"), plain("activate_skill").known_as("use_skill"),
    by_arguments("read_mcp_resource"),
    plain("ask_user"), plain("complete_task"), plain("enter_plan_mode"), plain("exit_plan_mode"),
    plain("get_internal_docs"), plain("list_background_processes"), plain("list_mcp_resources"),
    plain("read_background_output"), plain("take_snapshot"), plain("tracker_add_dependency"),
    plain("tracker_create_task"), plain("tracker_get_task"), plain("tracker_list_tasks"),
    plain("tracker_update_task"), plain("tracker_visualize"), plain("update_topic"),
];

const EVENTS: &[EventSpec] = &[
    // It can ask, but a headless run then hangs, and a hook cannot tell the two modes apart.
    EventSpec::new("BeforeTool", Kind::BeforeTool, &[Deny, Halt, RewriteInput, Message]),
    EventSpec::new("AfterTool", Kind::AfterTool, &[Deny, Halt, RewriteOutput, Context, Message]),
    EventSpec::new("BeforeAgent", Kind::BeforeAgent, &[Deny, Halt, Context, Message]),
    EventSpec::new("AfterAgent", Kind::AfterAgent, &[Deny, Halt, Message]),
    EventSpec::new("BeforeModel", Kind::BeforeModel, &[Deny, Halt, RewriteInput, RewriteOutput, Message]),
    EventSpec::new("AfterModel", Kind::AfterModel, &[Deny, Halt, RewriteOutput, Message]),
    EventSpec::new("BeforeToolSelection", Kind::BeforeToolSelection, &[Deny, RewriteInput]),
    EventSpec::new("SessionStart", Kind::SessionStart, &[Context, Message]),
    EventSpec::new("SessionEnd", Kind::SessionEnd, &[Message]),
    EventSpec::new("PreCompress", Kind::PreCompress, &[Message]),
    EventSpec::new("Notification", Kind::Notification, &[Message]),
];

pub(super) static DIALECT: Dialect = Dialect {
    verdicts: &[(
        "/decision",
        "/reason",
        &[
            ("deny", Verdict::Deny),
            ("block", Verdict::Deny),
            ("ask", Verdict::Ask),
            ("allow", Verdict::NoOpinion),
            ("approve", Verdict::NoOpinion),
        ],
    )],
    input: &["/hookSpecificOutput/tool_input"],
    output: &[],
    passed_on: &["/suppressOutput", "/hookSpecificOutput/tailToolCallRequest", "/hookSpecificOutput/clearContext"],
    ..PORTABLE
};

fn tool_fields<'a>(_event: &str, payload: &'a Value) -> Option<ToolFields<'a>> {
    let context = &payload["mcp_context"];
    Some(ToolFields {
        mcp: context["server_name"].as_str().zip(context["tool_name"].as_str()),
        unseen_output: &["returnDisplay"],
        ..ToolFields::usual(payload)?
    })
}

fn recognises(payload: &Value) -> bool {
    payload["timestamp"].is_string() && payload["transcript_path"].is_string()
}

fn localise(payload: &mut Value) {
    localise::wrap_output(payload, "llmContent");
}

fn encode(call: &Call, decision: &Decision) -> Answer {
    let (mut fields, mut specific) = (Fields::default(), Fields::default());
    if call.can(Deny)
        && let Some(reason) = answer::result_in_place(decision)
    {
        fields.decision("deny", &reason);
    }
    specific.set("tool_input", decision.arguments.clone());
    specific.set("llm_request", decision.model_request.clone().map(|request| with_text_messages(request, call)));
    specific.set("llm_response", decision.model_response.clone().map(with_text_parts));
    specific.set("toolConfig", tool_config(call, decision));
    if call.can(Context) {
        specific.text("additionalContext", &decision.context);
    }
    fields.halt(decision).text("systemMessage", &decision.message);
    fields.specific(call.name(), specific, decision);
    fields.answer(decision)
}

pub(super) fn matches(pattern: &str, call: &Call) -> Result<bool> {
    match (&call.event().tool, &call.event().detail) {
        (Some(tool), _) => patterns::anywhere(pattern.trim(), &[&tool.native_name]),
        (None, Some(detail)) => Ok(patterns::matches_all(pattern) || pattern.trim() == detail),
        (None, None) => Ok(true),
    }
}

/// JSON on either stream is the answer, whatever the exit code.
fn read_hook(call: &Call, exit: &Exit) -> Result<Outcome> {
    let said = if exit.stdout.is_empty() { &exit.stderr } else { &exit.stdout };
    match (hook_exit::parse_object(said), exit.code) {
        (Some(answer), _) => DIALECT.read(&answer, call.event().kind),
        (None, 0) => Ok(hook_exit::message(said)),
        (None, code) if code == 1 || said.is_empty() => Err(exit.failure()),
        (None, _) => Ok(Outcome::deny(Some(said.clone()))),
    }
}

fn refine(payload: &Value, event: &mut Event) -> Result<()> {
    if let Some(command) = exit_code::finished_command(event) {
        commands::read_result(command, &payload["tool_response"]);
    }
    if let Some(tool) = &mut event.tool
        && tool.mcp_server.is_none()
        && event.kind == Kind::BeforeTool
    {
        paths::add_repairs(tool, &payload["tool_input"], &event.cwd)?;
    }
    Ok(())
}

/// The only way to refuse a choice of tools is to offer none.
pub(super) fn tool_config(call: &Call, decision: &Decision) -> Option<Fields> {
    let none = ToolSelection { tools: Some(Vec::new()), required: false };
    let is_refused = decision.is_denied() && call.event().kind == Kind::BeforeToolSelection;
    let selection = if is_refused { &none } else { decision.tool_selection.as_ref()? };
    let mode = match &selection.tools {
        Some(tools) if tools.is_empty() => "NONE",
        _ if selection.required => "ANY",
        _ => "AUTO",
    };
    let mut config = Fields::default();
    config.set("mode", mode).set("allowedFunctionNames", selection.tools.clone());
    Some(config)
}

/// Hooks written from DeepV's guide may give messages `parts`, where Gemini CLI reads `content`.
/// It lays the new messages over the old ones and keeps any beyond them, so those are blanked.
fn with_text_messages(mut request: Value, call: &Call) -> Value {
    let Some(messages) = request.get_mut("messages").and_then(Value::as_array_mut) else {
        return request;
    };
    let dropped = call.sent_roles.iter().skip(messages.len());
    messages.extend(dropped.map(|role| json!({"role": role, "content": "(removed by a hook)"})));
    for message in messages.iter_mut().filter_map(Value::as_object_mut) {
        if let Some(parts) = message.remove("parts") {
            message.entry("content").or_insert_with(|| text_of(&parts).into());
        }
    }
    request
}

/// Gemini CLI needs `candidates` whose parts are plain text, and cannot use a reply of another shape.
fn with_text_parts(mut response: Value) -> Value {
    if !response["candidates"].is_array() {
        response["candidates"] = json!([{"content": {"parts": [response["text"]]}, "finishReason": "STOP"}]);
    }
    let candidates = response["candidates"].as_array_mut().into_iter().flatten();
    for candidate in candidates.filter(|candidate| candidate.is_object()) {
        let parts = candidate["content"]["parts"].as_array().into_iter().flatten();
        let texts: Vec<_> = parts.map(text_of).collect();
        candidate["content"] = json!({"role": "model", "parts": texts});
    }
    response
}
