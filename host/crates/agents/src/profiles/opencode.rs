//! OpenCode 1 and 2, which load the same plugin file and take different parts of it.

use super::bridge::{self, *};
use super::prelude::*;

pub(crate) static OPENCODE: Profile = Profile {
    name: "opencode",
    title: "OpenCode",
    evidence: Evidence::Live("1.19.5 and 2.2.5"),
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
        logins: &[
            ".local/share/opencode/auth.json",
            ".local/share/opencode/mcp-auth.json",
            ".local/share/opencode/opencode*.db*",
        ],
        further_moves: &[
            moves("OPENCODE_CONFIG_DIR", "~/.config/opencode"),
            moves("OPENCODE_CONFIG", "~/.config/opencode/opencode.json"),
        ],
        transcripts: None,
    },
    setup: Setup { obstacles, ..BRIDGE.setup },
    events: &[
        EventSpec::new(BEFORE_TOOL, Kind::BeforeTool, &[Deny, RewriteInput, Message]),
        EventSpec::new(AFTER_TOOL, Kind::AfterTool, &[Deny, RewriteOutput, Context, Message]),
        EventSpec::new(PROMPT, Kind::BeforeAgent, &[Deny, Context, Message]),
        EventSpec::new(SESSION_START, Kind::SessionStart, &[Message]),
        EventSpec::new(TURN_END, Kind::AfterAgent, &[Message]),
        EventSpec::new(SESSION_END, Kind::SessionEnd, &[]),
        EventSpec::new(COMPACTION, Kind::PreCompress, &[Message]),
        EventSpec::new("permission.asked", Kind::Notification, &[Message]),
    ],
    tools: TOOLS,
    gaps: &[
        "In version 1, the error of a tool that throws one reaches the model with no event, so it is not redacted.",
        "In version 1, a file that a subagent's prompt attaches as `@path` is judged as a read, but is not redacted.",
        "In version 2, what a background command prints reaches the model with no event, so it is not redacted.",
        "In version 2, a script in `execute` can fetch with no event. Only the addresses written out in it are judged.",
        "Version 2 shows no message from a hook, and reports a refused prompt as an error. `hookbox log` has the reason.",
    ],
    recognises: |payload| payload["hook_event_name"].as_str().is_some_and(|name| name.contains('.')),
    tool_fields: |_, payload| tool_fields(&OPENCODE, payload),
    ..BRIDGE
};

pub(super) const PLUGIN: Layout = Layout::Plugin(&OPENCODE_PLUGIN);

#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    shell("bash", "command"), read("read", "filePath"), write("write", "filePath", "content"),
    edit("edit", "filePath", "newString"), edit("multiedit", "filePath", "newString"), patch("patch"),
    list("list", "path"), glob("glob", "path"), search("grep", "path"), fetch("webfetch", "url"),
    web_search("websearch"), odd("task", attached_files), plain("todowrite").known_as("todo_write"),
    plain("skill").known_as("use_skill"), by_arguments("batch"), by_arguments("lsp"),
    plain("codesearch"), plain("invalid"), plain("plan_enter"), plain("plan_exit"), plain("question"), plain("todoread"),
    // Version 2 adds these, and has `path` for `filePath`.
    shell("shell", "command"), subagent("subagent"), odd("execute", script_addresses),
    plain("opencode_models"), plain("opencode_list_mcp_resources"), by_arguments("opencode_read_mcp_resource"),
    plain("opencode_session_rename"), plain("opencode_session_move"), plain("opencode_worktree_list"),
    by_arguments("opencode_worktree_create"), by_arguments("opencode_worktree_remove"),
    by_arguments("browser_tabs_open"), by_arguments("browser_navigate"), by_arguments("browser_preview"),
    by_arguments("browser_files_upload"), by_arguments("browser_files_drop"),
    plain("browser_back"), plain("browser_check"), plain("browser_click"), plain("browser_console"),
    plain("browser_cpu_analyze"), plain("browser_cpu_start"), plain("browser_cpu_stop"), plain("browser_dialog"),
    plain("browser_drag"), plain("browser_evaluate"), plain("browser_files_get"), plain("browser_files_list"),
    plain("browser_fill"), plain("browser_fill_form"), plain("browser_find"), plain("browser_forward"),
    plain("browser_frames"), plain("browser_heap_compare"), plain("browser_heap_object"), plain("browser_heap_query"),
    plain("browser_heap_snapshot"), plain("browser_heap_summary"), plain("browser_hover"), plain("browser_lighthouse"),
    plain("browser_network_get"), plain("browser_network_list"), plain("browser_press"), plain("browser_reload"),
    plain("browser_screenshot"), plain("browser_scroll"), plain("browser_select"), plain("browser_snapshot"),
    plain("browser_stop"), plain("browser_tabs_close"), plain("browser_tabs_focus"), plain("browser_tabs_list"),
    plain("browser_trace_analyze"), plain("browser_trace_start"), plain("browser_trace_stop"), plain("browser_wait"),
];

fn obstacles(machine: &Machine) -> Vec<Obstacle> {
    let mut obstacles = Vec::from_iter(Obstacle::of_variable("OPENCODE_PURE"));
    for file in machine.files(Agent(&OPENCODE)) {
        let source = hookbox_common::files::read(&file.path, 1 << 20).unwrap_or_default();
        if String::from_utf8_lossy(&source).contains("export const Hookbox") {
            let text = format!("{} is an older plugin, which OpenCode 2 does not load", machine.show(&file.path));
            obstacles.push(Obstacle::certain(text, format!("run `hookbox install opencode{}`", file.scope.flag())));
        }
    }
    obstacles
}

/// An MCP tool is named `server_tool`. The plugin lists the servers, since either part may hold
/// more underscores.
pub(super) fn tool_fields<'a>(profile: &Profile, payload: &'a Value) -> Option<ToolFields<'a>> {
    let usual = bridge::tool_fields(payload)?;
    let servers = payload["mcp_servers"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let splits = servers.filter_map(|server| Some((server, usual.name.strip_prefix(server)?.strip_prefix('_')?)));
    // A server that is called `browser` is likely to have tools of the same names as version 2's.
    let is_built_in = profile.tool(usual.name).is_some() && !usual.name.starts_with("browser_");
    let mcp = if is_built_in { None } else { splits.max_by_key(|(server, _)| server.len()) };
    Some(ToolFields { mcp, ..usual })
}

/// Each tool that a script calls has its own event, but `fetch` has none.
fn script_addresses(reading: &mut Reading) -> Result<()> {
    let code = reading.arguments["code"].as_str().unwrap_or_default();
    if !code.contains("fetch") {
        return Ok(());
    }
    for text in code.split(['"', '\'', '`']) {
        if ["http://", "https://", "file:"].iter().any(|scheme| text.starts_with(scheme)) {
            reading.add_url(text);
        }
    }
    if reading.is_before && !reading.call.urls.is_empty() {
        reading.call.guessed_names.push("web_fetch");
    }
    Ok(())
}
