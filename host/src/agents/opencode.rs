//! OpenCode. It has no hook protocol, so this is the one between Hookbox and the plugin that
//! `hookbox install` writes.

use super::Ability::{Context, Deny, Message, RewriteInput, RewriteOutput};
use super::answer::Fields;
use super::tools::{PATCH, SHELL, ToolFields};
use super::{Answer, Call, EventSpec, Protocol, compose};
use crate::{Decision, EventKind as Kind};
use serde_json::Value;

pub(super) struct OpenCode;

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

impl Protocol for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn events(&self) -> &'static [EventSpec] {
        EVENTS
    }

    fn tool_names(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("bash", SHELL),
            ("read", "read_file"),
            ("write", "write_file"),
            ("edit", "replace"),
            ("multiedit", "replace"),
            ("patch", PATCH),
            ("list", "list_directory"),
            ("grep", "search_file_content"),
            ("webfetch", "web_fetch"),
            ("websearch", "google_web_search"),
            ("todowrite", "todo_write"),
            ("skill", "use_skill"),
        ]
    }

    /// An MCP tool is named `server_tool`. The plugin lists the servers, since either part may hold
    /// more underscores.
    fn tool_fields<'a>(&self, _event: &str, payload: &'a Value) -> Option<ToolFields<'a>> {
        let usual = ToolFields::usual(payload)?;
        let servers = payload["mcp_servers"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let splits = servers.filter_map(|server| Some((server, usual.name.strip_prefix(server)?.strip_prefix('_')?)));
        let mcp = splits.max_by_key(|(server, _)| server.len()).filter(|_| usual.name != PATCH);
        Some(ToolFields { mcp, ..usual })
    }

    fn recognises(&self, payload: &Value) -> bool {
        self.event_name(payload).is_some_and(|name| name.contains('.'))
    }

    fn localise(&self, payload: &mut Value) {
        compose::rename(&mut payload["tool_input"], "file_path", "filePath");
    }

    fn encode(&self, call: &Call, decision: &Decision) -> Answer {
        let mut fields = Fields::default();
        fields.set("deny", decision.is_denied().then_some(decision.reason.as_str()));
        fields.set("tool_input", decision.arguments.clone());
        if decision.output.is_some() {
            fields.set("tool_response", call.tool_output().map(std::borrow::Cow::into_owned));
        }
        fields.text("context", &decision.context).text("message", &decision.message);
        fields.answer(decision)
    }

    fn exit_2_blocks(&self) -> bool {
        false
    }
}
