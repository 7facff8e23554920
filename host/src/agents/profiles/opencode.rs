//! OpenCode. It has no hook protocol, so this is the one between Hookbox and the plugin that
//! `hookbox install` writes.

use crate::agents::Ability::{Context, Deny, Message, RewriteInput, RewriteOutput};
use crate::agents::answer::Fields;
use crate::agents::profile::{Profile, USUAL};
use crate::agents::tools::table::*;
use crate::agents::tools::{ToolFields, attached_files};
use crate::agents::{Answer, Call, EventSpec};
use crate::{Decision, EventKind as Kind};
use serde_json::Value;

pub(in crate::agents) const OPENCODE: Profile = Profile {
    name: "opencode",
    events: EVENTS,
    tools: TOOLS,
    gaps: &[
        "The error of a tool that throws one reaches the model with no event, so it is not redacted.",
        "A file that a subagent's prompt attaches as `@path` is judged as a read, but its text is not redacted.",
    ],
    exit_2_blocks: false,
    recognises,
    tool_fields,
    encode,
    ..USUAL
};

#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    shell("bash", "command"), read("read", "filePath"), write("write", "filePath", "content"),
    edit("edit", "filePath", "newString"), edit("multiedit", "filePath", "newString"), patch("patch"),
    list("list", "path"), glob("glob", "path"), search("grep", "path"), fetch("webfetch", "url"),
    web_search("websearch"), odd("task", attached_files), plain("todowrite").known_as("todo_write"),
    plain("skill").known_as("use_skill"), by_arguments("batch"), by_arguments("lsp"),
    plain("codesearch"), plain("invalid"), plain("plan_enter"), plain("plan_exit"), plain("question"), plain("todoread"),
];

const EVENTS: &[EventSpec] = &[
    EventSpec::new("tool.execute.before", Kind::BeforeTool, &[Deny, RewriteInput, Message]),
    EventSpec::new("tool.execute.after", Kind::AfterTool, &[Deny, RewriteOutput, Context, Message]),
    EventSpec::new("chat.message", Kind::BeforeAgent, &[Deny, Context, Message]),
    EventSpec::new("session.created", Kind::SessionStart, &[Message]),
    EventSpec::new("session.idle", Kind::AfterAgent, &[Message]),
    EventSpec::new("session.deleted", Kind::SessionEnd, &[]),
    EventSpec::new("experimental.session.compacting", Kind::PreCompress, &[Message]),
    EventSpec::new("permission.asked", Kind::Notification, &[Message]),
];

/// An MCP tool is named `server_tool`. The plugin lists the servers, since either part may hold
/// more underscores.
fn tool_fields<'a>(_event: &str, payload: &'a Value) -> Option<ToolFields<'a>> {
    let usual = ToolFields::usual(payload)?;
    let servers = payload["mcp_servers"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let splits = servers.filter_map(|server| Some((server, usual.name.strip_prefix(server)?.strip_prefix('_')?)));
    let is_built_in = OPENCODE.tool(usual.name).is_some();
    let mcp = if is_built_in { None } else { splits.max_by_key(|(server, _)| server.len()) };
    let has_failed = payload["exit_code"].as_i64().is_some_and(|code| code != 0);
    Some(ToolFields { mcp, is_error: usual.is_error || has_failed, ..usual })
}

fn recognises(payload: &Value) -> bool {
    payload["hook_event_name"].as_str().is_some_and(|name| name.contains('.'))
}

fn encode(call: &Call, decision: &Decision) -> Answer {
    let mut fields = Fields::default();
    fields.set("deny", decision.is_denied().then_some(decision.reason.as_str()));
    fields.set("tool_input", decision.arguments.clone());
    if decision.output.is_some() {
        fields.set("tool_response", call.tool_output().map(std::borrow::Cow::into_owned));
    }
    fields.text("context", &decision.context).text("message", &decision.message);
    fields.answer(decision)
}
