//! OpenClaw, which loads the plugin from a folder with a manifest, once its settings switch it on.

use super::bridge::{self, *};
use super::prelude::*;
use crate::tools::file_url_path;
use crate::{Access, TouchedPath};
use std::path::PathBuf;

pub(crate) static OPENCLAW: Profile = Profile {
    name: "openclaw",
    title: "OpenClaw",
    evidence: Evidence::Live("2026.9.6"),
    files: Files {
        folder: ".openclaw",
        moved_by: Some(moves("OPENCLAW_STATE_DIR", "~/.openclaw")),
        hooks: &[user("extensions/hookbox/index.js").for_hookbox().laid_out(Layout::Plugin(&PLUGIN))],
        further_settings: &[".openclaw/extensions", "~/.openclaw/hooks", "~/.openclaw/openclaw.json"],
        // The agent's workspace is in the same folder, and must stay open to it.
        logins: &[
            ".openclaw/agents/*/agent",
            ".openclaw/credentials",
            ".openclaw/openclaw.json*",
            ".openclaw/secrets.json",
            ".openclaw/state/openclaw.sqlite*",
        ],
        further_moves: &[moves(SETTINGS_VARIABLE, "~/.openclaw/openclaw.json")],
        transcripts: None,
    },
    // OpenClaw waits 600 s for a handler at most, and the plugin has to answer before that.
    setup: Setup { longest_timeouts: &[("*", 590)], obstacles, ..BRIDGE.setup },
    events: &[
        EventSpec::new(BEFORE_TOOL, Kind::BeforeTool, &[Deny, RewriteInput]),
        EventSpec::new(AFTER_TOOL, Kind::AfterTool, &[Deny, RewriteOutput, Context]),
        EventSpec::new(PROMPT, Kind::BeforeAgent, &[Deny, Context]),
        // It takes a request to go on only if no tool of the turn had an effect.
        EventSpec::new(TURN_END, Kind::AfterAgent, &[]),
    ],
    tools: TOOLS,
    gaps: &[
        "Output is redacted only on OpenClaw's own runtime, and not where it hands the turn to Codex or another agent.",
        "What a background command prints can reach the model in a notice with no event, and is then not redacted.",
        "A call for a sandbox or a paired node is judged as if it were for this machine.",
        "Keys that `process` sends by name or in hexadecimal are not judged, nor is a job that `automations` runs later.",
    ],
    recognises: |payload| payload["agent"] == "openclaw",
    tool_fields,
    refine,
    ..BRIDGE
};

const SETTINGS_VARIABLE: &str = "OPENCLAW_CONFIG_PATH";

const PLUGIN: Plugin = Plugin {
    manifest: Some(("openclaw.plugin.json", include_str!("bridge/openclaw.plugin.json"))),
    switches: Some(SWITCHES),
    ..OPENCLAW_PLUGIN
};

/// Without the first, the plugin cannot redact. Without the second, it is shown no prompt.
const SWITCHES: Switches = Switches {
    file: settings_file,
    keys: &["plugins.entries.hookbox.enabled", "plugins.entries.hookbox.hooks.allowConversationAccess"],
    if_unreadable: "Hookbox cannot edit JSON5; `openclaw config set plugins.entries.hookbox.enabled true` saves the \
                    file as JSON, and then you can install again",
};

/// The plugin leaves `tool_call` out, since the tool that it calls has its own event.
#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    shell("exec", "command"), read("read", "path"), write("write", "path", "content"), edit("edit", "path", "newText"),
    patch("apply_patch"), list("ls", "path"), fetch("web_fetch", "url"), web_search("web_search"),
    odd("process", typed_text), odd("terminal", typed_text), subagent("sessions_spawn"),
    by_arguments("browser"), by_arguments("canvas"), by_arguments("dir_fetch"), by_arguments("dir_list"),
    by_arguments("file_fetch"), by_arguments("file_write"), by_arguments("image_generate"), by_arguments("memory_get"),
    by_arguments("message"), by_arguments("music_generate"), by_arguments("nodes"), by_arguments("pdf"),
    by_arguments("tool_call"), by_arguments("video_generate"), by_arguments("view_image"),
    plain("agents_list"), plain("agents_wait"), plain("ask_user"), plain("automations"), plain("code_execution"),
    plain("code_mode_exec"), plain("computer"), plain("conversations_list"), plain("conversations_send"),
    plain("conversations_turn"), plain("create_goal"), plain("dashboard"), plain("dismiss_task"), plain("gateway"),
    plain("get_goal"), plain("github_identity_status"), plain("github_publish"), plain("heartbeat_respond"),
    plain("intent"), plain("memory_search"), plain("mobile_ui"), plain("node_inference"), odd("openclaw", own_settings),
    odd("plugins", own_settings), plain("portal"), plain("progress_card"), plain("screen"), plain("secrets"),
    plain("session_status"), plain("sessions"), plain("sessions_history"), plain("sessions_list"),
    plain("sessions_search"), plain("sessions_send"), plain("sessions_yield"), plain("show_widget"),
    plain("skill_workshop"), plain("subagents"), plain("suggest_task"), plain("talk_voice"), plain("theme"),
    plain("tool_describe"), plain("tool_search"), plain("transcripts"), plain("tts"), plain("update_goal"),
    plain("x_search"),
];

fn settings_file(machine: &Machine) -> PathBuf {
    let named = std::env::var_os(SETTINGS_VARIABLE).map(PathBuf::from).filter(|path| path.is_absolute());
    named.unwrap_or_else(|| machine.folder(Agent(&OPENCLAW)).join("openclaw.json"))
}

fn obstacles(machine: &Machine) -> Vec<Obstacle> {
    let file = settings_file(machine);
    let settings = (machine.read)(&file);
    let mut obstacles = Vec::from_iter(machine.off_by(std::slice::from_ref(&file), "plugins.enabled", false));
    let mut add =
        |what: &str, fix: &str| obstacles.push(Obstacle::certain(format!("{what} in {}", machine.show(&file)), fix));
    for key in SWITCHES.keys {
        if key.split('.').fold(&settings, |value, part| &value[part]) != true {
            add(&format!("`{key}` is not true"), "run `hookbox install openclaw`");
        }
    }
    let list = |key: &str| settings["plugins"][key].as_array().cloned().unwrap_or_default();
    if list("deny").contains(&json!("hookbox")) {
        add("`plugins.deny` names Hookbox", "take `hookbox` out of that list");
    }
    if !list("allow").is_empty() && !list("allow").contains(&json!("hookbox")) {
        add("`plugins.allow` leaves Hookbox out", "add `hookbox` to that list");
    }
    obstacles
}

fn tool_fields<'a>(_event: &str, payload: &'a Value) -> Option<ToolFields<'a>> {
    let usual = bridge::tool_fields(payload)?;
    Some(ToolFields { mcp: usual.name.split_once("__"), ..usual })
}

/// What is typed into a running program may well be a command for a shell.
fn typed_text(reading: &mut Reading) -> Result<()> {
    let texts: Vec<&str> =
        ["data", "literal", "text"].iter().filter_map(|key| reading.arguments[key].as_str()).collect();
    if !texts.is_empty() {
        reading.call.command = Some(texts.join("\n"));
    }
    Ok(())
}

/// These tools manage OpenClaw itself, so a call that names Hookbox may switch it off.
fn own_settings(reading: &mut Reading) -> Result<()> {
    let only_looks = ["list", "inspect", "search"].iter().any(|action| reading.arguments["action"] == *action);
    if reading.is_before && !only_looks && reading.arguments.to_string().to_lowercase().contains("hookbox") {
        reading.add_path(Access::Write, "~/.openclaw/openclaw.json");
        reading.call.guessed_names.push("write_file");
    }
    Ok(())
}

/// After the event, OpenClaw takes stray markup off the end of a command or path, and `@` off a path's start.
fn refine(_payload: &Value, event: &mut Event) -> Result<()> {
    let Some(tool) = &mut event.tool else { return Ok(()) };
    if let Some(command) = &mut tool.command {
        command.truncate(without_markup(command).len());
    }
    let mut repaired = Vec::new();
    for path in &tool.paths {
        let whole = without_markup(&path.written);
        for spelling in std::iter::once(whole).chain(whole.strip_prefix('@')) {
            if spelling != path.written {
                let local = file_url_path(spelling);
                repaired.push(TouchedPath::new(path.access, local.as_deref().unwrap_or(spelling)));
            }
        }
    }
    tool.paths.extend(repaired);
    Ok(())
}

fn without_markup(text: &str) -> &str {
    match text.trim_end_matches('>').strip_suffix("</arg_value") {
        Some(start) if text.ends_with(">>") => start,
        _ => text,
    }
}
