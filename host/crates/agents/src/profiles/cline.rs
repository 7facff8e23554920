//! Cline's command line. It has hook files too, but only a plugin can deny one call and let the turn go on.

use super::bridge::{self, *};
use super::prelude::*;
use crate::Access;
use std::path::{Path, PathBuf};

pub(crate) static CLINE: Profile = Profile {
    name: "cline",
    title: "Cline",
    evidence: Evidence::Live("3.0.76"),
    files: Files {
        folder: ".cline",
        moved_by: Some(moves("CLINE_DIR", "~/.cline")),
        hooks: &[
            user("plugins/hookbox.js").for_hookbox().laid_out(PLUGIN),
            shared(".cline/plugins/hookbox.js").for_hookbox().laid_out(PLUGIN),
        ],
        further_settings: &[
            ".cline/hooks",
            ".cline/plugins",
            ".clinerules/hooks",
            "~/.cline/data/settings/global-settings.json",
            "~/Documents/Cline/Hooks",
            "~/Documents/Cline/Plugins",
        ],
        logins: &[".cline/data/secrets.json", ".cline/data/settings/providers.json"],
        further_moves: &[
            moves("CLINE_DATA_DIR", "~/.cline/data"),
            moves("CLINE_GLOBAL_SETTINGS_PATH", "~/.cline/data/settings/global-settings.json"),
            moves("CLINE_PROVIDER_SETTINGS_PATH", "~/.cline/data/settings/providers.json"),
        ],
        transcripts: None,
    },
    setup: Setup { obstacles, unmovable: hook_files, ..BRIDGE.setup },
    events: &[
        EventSpec::new(BEFORE_TOOL, Kind::BeforeTool, &[Deny, Halt, RewriteInput, Context]),
        EventSpec::new(AFTER_TOOL, Kind::AfterTool, &[Deny, Halt, RewriteOutput, Context]),
        EventSpec::new(PROMPT, Kind::BeforeAgent, &[Deny, Context]),
        EventSpec::new(TURN_END, Kind::AfterAgent, &[]),
    ],
    tools: TOOLS,
    gaps: &[
        "It gives a plugin 3 s. If an event's hooks take over 2.5 s, the call is refused or its output withheld.",
        "It does not say why a prompt was refused or a turn halted. `hookbox log` has the reason.",
        "A refused prompt stays in the session, where the model may see it with the next one. Start a new session.",
        "If the plugin does not load within 4 s, Cline goes on without it.",
    ],
    recognises: |payload| payload["agent"] == "cline",
    tool_fields,
    refine,
    ..BRIDGE
};

const PLUGIN: Layout = Layout::Plugin(&CLINE_PLUGIN);

/// The plugin sends each command of `run_commands` as a call of its own.
#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    shell("run_commands", "command"), odd("read_files", files_to_read).known_as("read_file"),
    edit("editor", "path", "new_text"), patch("apply_patch"), search("search_codebase", "path"),
    by_arguments("fetch_web_content").known_as("web_fetch"), subagent("spawn_agent"), subagent("ux_verifier"),
    plain("skills").known_as("use_skill"), plain("ask_question"), plain("submit_and_exit"),
    plain("team_attach_outcome_fragment"), plain("team_await_runs"), plain("team_broadcast"), plain("team_cancel_run"),
    plain("team_cleanup"), plain("team_create_outcome"), plain("team_finalize_outcome"), plain("team_list_outcomes"),
    plain("team_list_runs"), plain("team_mission_log"), plain("team_read_mailbox"),
    plain("team_review_outcome_fragment"), plain("team_run_task"), plain("team_send_message"),
    plain("team_shutdown_teammate"), plain("team_spawn_teammate"), plain("team_status"), plain("team_task"),
];

#[rustfmt::skip]
const HOOK_FILE_NAMES: &[&str] = &[
    "PreToolUse", "PostToolUse", "UserPromptSubmit", "PreCompact", "SessionShutdown",
    "TaskStart", "TaskResume", "TaskCancel", "TaskComplete", "TaskError",
];

/// Cline runs each file that is named after an event.
fn hook_files(machine: &Machine, scope: Scope) -> Vec<(PathBuf, &'static str)> {
    let folders = match scope {
        Scope::User => [machine.folder(Agent(&CLINE)).join("hooks"), machine.home.join("Documents/Cline/Hooks")],
        Scope::Project => [machine.root.join(".cline/hooks"), machine.root.join(".clinerules/hooks")],
    };
    let is_hook = |path: &PathBuf| {
        let stem = path.file_stem().unwrap_or_default();
        path.is_file() && HOOK_FILE_NAMES.iter().any(|name| stem.eq_ignore_ascii_case(name))
    };
    let entries = folders.iter().flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(is_hook).collect();
    files.sort();
    let reason = "Cline gives a hook file other input than a plugin, and 120 s in place of 3 s";
    files.into_iter().map(|file| (file, reason)).collect()
}

fn obstacles(machine: &Machine) -> Vec<Obstacle> {
    let named = |variable| std::env::var_os(variable).map(PathBuf::from);
    let data = named("CLINE_DATA_DIR").unwrap_or_else(|| machine.folder(Agent(&CLINE)).join("data"));
    let file = named("CLINE_GLOBAL_SETTINGS_PATH").unwrap_or_else(|| data.join("settings/global-settings.json"));
    let settings = (machine.read)(&file);
    let plugins = machine.paths(Agent(&CLINE));
    let mut disabled = settings["disabledPlugins"].as_array().into_iter().flatten().filter_map(Value::as_str);
    if !disabled.any(|path| plugins.iter().any(|plugin| plugin == Path::new(path))) {
        return Vec::new();
    }
    let text = format!("`disabledPlugins` in {} switches Hookbox off", machine.show(&file));
    vec![Obstacle::certain(text, "take `hookbox.js` out of that list")]
}

fn tool_fields<'a>(_event: &str, payload: &'a Value) -> Option<ToolFields<'a>> {
    let usual = bridge::tool_fields(payload)?;
    let mcp = usual.name.split_once("__");
    // In the result of one of Cline's own tools, `query` only repeats the input.
    let unseen_output: &[&str] = if mcp.is_none() { &["query"] } else { &[] };
    Some(ToolFields { mcp, unseen_output, ..usual })
}

fn files_to_read(reading: &mut Reading) -> Result<()> {
    add_files(reading, reading.arguments);
    if reading.call.paths.is_empty() {
        bail!("the call of `read_files` has no readable `files`");
    }
    Ok(())
}

/// Cline takes a path, an object that holds one, or a list of either, under any of these names.
fn add_files(reading: &mut Reading, value: &Value) {
    match value {
        Value::String(path) => reading.add_path(Access::Read, path),
        Value::Array(items) => items.iter().for_each(|item| add_files(reading, item)),
        Value::Object(_) => {
            for key in ["files", "paths", "file_paths", "path", "file_path", "filePath"] {
                add_files(reading, &value[key]);
            }
        }
        _ => {}
    }
}

/// With no text to replace and no line to insert at, `editor` writes a whole file.
fn refine(payload: &Value, event: &mut Event) -> Result<()> {
    let input = &payload["tool_input"];
    if let Some(tool) = &mut event.tool
        && tool.native_name == "editor"
        && input["old_text"].as_str().is_none_or(str::is_empty)
        && input["insert_line"].is_null()
    {
        tool.name = "write_file".into();
    }
    if let Some(command) = exit_code::finished_command(event) {
        command.exit_code = read_exit_code(&payload["tool_response"]);
    }
    Ok(())
}

/// A success means 0, unless the user has let Cline go on while the command runs.
fn read_exit_code(result: &Value) -> Option<i32> {
    if result["success"] != true {
        return exit_code::in_text(result["error"].as_str()?.strip_prefix("Command exited with code ")?);
    }
    if result["result"].as_str()?.starts_with("[Command is still running") { None } else { Some(0) }
}
