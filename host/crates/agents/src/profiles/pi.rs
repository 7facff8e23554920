//! Pi, which loads the plugin as an extension.

use super::bridge::*;
use super::prelude::*;

pub(crate) static PI: Profile = Profile {
    name: "pi",
    title: "Pi",
    evidence: Evidence::Live("1.11.0"),
    files: Files {
        folder: ".pi/agent",
        moved_by: Some(moves("PI_CODING_AGENT_DIR", "~/.pi/agent")),
        hooks: &[
            user("extensions/hookbox.js").for_hookbox().laid_out(PLUGIN),
            shared(".pi/extensions/hookbox.js").for_hookbox().laid_out(PLUGIN),
        ],
        further_settings: &[
            ".pi/extensions",
            ".pi/settings.json",
            "~/.pi/agent/extensions",
            "~/.pi/agent/settings.json",
            "~/.pi/agent/trust.json",
        ],
        logins: &[".pi/agent/auth.json", ".pi/agent/mcp-auth.json"],
        ..NO_FILES
    },
    events: &[
        EventSpec::new(BEFORE_TOOL, Kind::BeforeTool, &[Deny, Ask, Halt, RewriteInput, Message]),
        EventSpec::new(AFTER_TOOL, Kind::AfterTool, &[Deny, Halt, RewriteOutput, Context, Message]),
        EventSpec::new(PROMPT, Kind::BeforeAgent, &[Deny, Context, Message]),
        EventSpec::new(TURN_END, Kind::AfterAgent, &[Deny, Message]),
        EventSpec::new(SESSION_START, Kind::SessionStart, &[Context, Message]),
        EventSpec::new(SESSION_END, Kind::SessionEnd, &[]),
        EventSpec::new(COMPACTION, Kind::PreCompress, &[]),
    ],
    tools: TOOLS,
    gaps: &[
        "With `--no-extensions` it runs unguarded. It loads a project's extension only once the folder is trusted.",
        "With `-p` it cannot ask: such a call is denied, with an id for `hookbox allow`.",
    ],
    recognises: |payload| payload["agent"] == "pi",
    refine,
    ..BRIDGE
};

const PLUGIN: Layout = Layout::Plugin(&PI_PLUGIN);

/// Each tool that a `codemode` script calls has its own events.
#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    shell("bash", "command"), powershell("powershell", "command"), read("read", "path"),
    write("write", "path", "content"), edit("edit", "path", "newText"), list("ls", "path"), glob("find", "path"),
    search("grep", "path"), by_arguments("read_mcp_resource"),
    plain("codemode"), plain("list_mcp_resources"), plain("list_mcp_resource_templates"), plain("tool_search"),
];

/// To Pi any code but 0 is an error, so a success proves it even where the plugin sends no code.
fn refine(payload: &Value, event: &mut Event) -> Result<()> {
    if let Some(command) = exit_code::finished_command(event)
        && payload["is_error"] == false
        && payload["exit_code"].is_null()
    {
        command.exit_code = Some(0);
    }
    Ok(())
}
