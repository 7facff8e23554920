//! OpenCode. It has no hook protocol, so this is the one between Hookbox and the plugin that
//! `hookbox install` writes.

use super::prelude::*;

pub(crate) const OPENCODE: Profile = Profile {
    name: "opencode",
    title: "OpenCode",
    evidence: Evidence::Live("1.19.5"),
    files: Files {
        folder: ".config/opencode",
        moved_by: Some(moves("XDG_CONFIG_HOME", "~/.config")),
        hooks: &[
            user("plugins/hookbox.js").for_hookbox().laid_out(PLUGIN),
            shared(".opencode/plugins/hookbox.js").for_hookbox().laid_out(PLUGIN),
        ],
        further_settings: &[
            "opencode.json",
            "opencode.jsonc",
            ".opencode/plugin",
            ".opencode/plugins",
            "~/.config/opencode/opencode.json*",
            "~/.config/opencode/plugin",
            "~/.config/opencode/plugins",
        ],
        logins: &[".local/share/opencode/auth.json"],
        further_moves: &[
            moves("OPENCODE_CONFIG_DIR", "~/.config/opencode"),
            moves("OPENCODE_CONFIG", "~/.config/opencode/opencode.json"),
        ],
    },
    setup: Setup {
        start: Start::Plugin,
        fails_closed: FailsClosed::Plugin,
        obstacles: |_| Vec::from_iter(Obstacle::of_variable("OPENCODE_PURE")),
        ..USUAL_SETUP
    },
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

const PLUGIN: Layout = Layout::Plugin(&Plugin { source: &[include_str!("opencode.js")] });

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
