//! Grok Build, a dialect of Claude Code with its own tools and results.

use super::claude::{self, CLAUDE};
use super::prelude::*;
use hookbox_common::paths;
use std::borrow::Cow;

pub(crate) static GROK: Profile = Profile {
    name: "grok",
    title: "Grok Build",
    evidence: Evidence::Live("1.0.41"),
    files: Files {
        folder: ".grok",
        moved_by: Some(moves("GROK_HOME", "~/.grok")),
        hooks: &[
            user("hooks/hookbox.json").for_hookbox(),
            user("hooks/*.json"),
            user("config.toml"),
            shared(".grok/hooks/hookbox.json").for_hookbox(),
            shared(".grok/hooks/*.json"),
        ],
        further_settings: &[".grok/*.toml", ".grok/disabled-hooks", "/etc/grok"],
        logins: &[".grok/auth.json"],
        ..NO_FILES
    },
    setup: Setup {
        wording: Wording {
            default_seconds: &[
                ("Stop", 600.0),
                ("SubagentStop", 600.0),
                ("PostToolUse", 600.0),
                ("UserPromptSubmit", 30.0),
                ("*", 5.0),
            ],
            keys: &["env"],
            ..Wording::USUAL
        },
        merges_duplicates: true,
        rejects: &[Liberty::ByteOrderMark, Liberty::Comment, Liberty::TrailingComma],
        obstacles,
        adjust_imported,
        ..USUAL_SETUP
    },
    events: EVENTS,
    tools: TOOLS,
    gaps: &[
        "Through Claude Code's entry alone, it runs the tool if Hookbox is missing or killed.",
        "What a `monitor` prints, and the error of an MCP tool, reach the model unredacted.",
    ],
    project_variable: Some("GROK_WORKSPACE_ROOT"),
    borrower: Some(Borrower { recognises, also_from: &["cursor"], ..Borrower::USUAL }),
    recognises,
    renamed_event,
    tool_fields,
    refine,
    localise,
    add_facts,
    is_able,
    action_key,
    carry_key: USUAL.carry_key,
    carried_output: USUAL.carried_output,
    encode,
    matches: claude::matches_with_aliases,
    read_hook: USUAL.read_hook,
    ..CLAUDE
};

const EVENTS: &[EventSpec] = &[
    // It can ask, but with `--always-approve` the tool then runs.
    EventSpec::new("PreToolUse", Kind::BeforeTool, &[Deny, RewriteInput, Context]),
    EventSpec::new("PostToolUse", Kind::AfterTool, &[Deny, RewriteOutput, Context]),
    EventSpec::new("PostToolUseFailure", Kind::AfterTool, &[Context]),
    EventSpec::new("UserPromptSubmit", Kind::BeforeAgent, &[Deny]),
    EventSpec::new("Stop", Kind::AfterAgent, &[Deny]),
    EventSpec::new("SessionStart", Kind::SessionStart, &[]),
    EventSpec::new("SessionEnd", Kind::SessionEnd, &[]),
    EventSpec::new("PreCompact", Kind::PreCompress, &[]),
    EventSpec::new("Notification", Kind::Notification, &[]),
    EventSpec::new("SubagentStop", Kind::Other, &[Deny]),
    EventSpec::observed("SubagentStart"),
    EventSpec::observed("PermissionDenied"),
    EventSpec::observed("PostCompact"),
    EventSpec::observed("StopFailure"),
    EventSpec::observed("StopCancelled"),
];

/// Hooks see `use_tool` under the name of the MCP tool that it calls.
#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    shell("run_terminal_command", "command"), shell("monitor", "command"), read("read_file", "target_file"),
    write("write", "file_path", "content"), edit("search_replace", "file_path", "new_string"),
    list("list_dir", "target_directory"), search("grep", "path"), fetch("web_fetch", "url"), web_search("web_search"),
    odd("spawn_subagent", attached_files).known_as("task"), odd("scheduler_create", attached_files),
    by_arguments("image_edit"), by_arguments("image_to_video"), by_arguments("reference_to_video"),
    by_arguments("use_tool"), by_arguments("workflow"),
    plain("ask_user_question"), plain("enter_plan_mode"), plain("exit_plan_mode"),
    plain("get_command_or_subagent_output"), plain("image_gen"), plain("kill_command_or_subagent"),
    plain("scheduler_delete"), plain("scheduler_list"), plain("search_tool"), plain("send_feedback"),
];

fn recognises(payload: &Value) -> bool {
    payload["hookEventName"].is_string() && payload.get("workspaceRoot").is_some()
}

/// `Stop` fires once more as the program exits, when there is no turn left to keep going.
fn renamed_event(name: &str, payload: &Value) -> Option<&'static str> {
    (name == "Stop" && payload["reason"] == "shutdown").then_some("StopCancelled")
}

fn tool_fields<'a>(_event: &str, payload: &'a Value) -> Option<ToolFields<'a>> {
    let usual = ToolFields::usual(payload)?;
    let result = &payload["tool_response"];
    let is_wrapped = payload["tool_input"]["tool_name"] == usual.name;
    let is_command = result["type"] == "Bash";
    Some(ToolFields {
        mcp: usual.name.split_once("__"),
        input: if is_wrapped { Slot::At("/tool_input/tool_input") } else { usual.input },
        output: match result["type"].as_str() {
            Some("GrepSearch") => Slot::WithBytes("/tool_response", &["stdout", "stderr"]),
            Some("MCP") if result["output"]["OkayOutput"].is_string() => Slot::At("/tool_response/output/OkayOutput"),
            _ => usual.output,
        },
        unseen_output: if is_command { &["output", "current_dir", "output_file"] } else { &[] },
        is_error: usual.is_error || (is_command && result["exit_code"] != 0),
        ..usual
    })
}

/// Grok Build cuts an input or a result off at 128 KiB, and sends the start of its JSON as text.
fn refine(payload: &Value, event: &mut Event) -> Result<()> {
    event.reply = payload["lastAssistantMessage"].as_str().map(String::from);
    if event.kind == Kind::BeforeTool && payload["toolInputTruncated"] == true {
        bail!("Grok Build has cut this input off, so it cannot be judged; send it in parts of at most 100 kB");
    }
    if let Some(command) = exit_code::finished_command(event) {
        command.exit_code = read_exit_code(payload);
    }
    let result = payload["tool_response"].as_str().unwrap_or_default();
    // The model is told only that an edit is done. A file's text is followed by two copies of it.
    let is_rest_unseen = result.starts_with(r#"{"type":"SearchReplace""#) || result.contains(r#"","content_concise":"#);
    if is_cut_off(payload) && result.starts_with('{') && !is_rest_unseen {
        bail!("Grok Build has cut this result off, so it cannot be judged; ask for less at a time");
    }
    Ok(())
}

fn read_exit_code(payload: &Value) -> Option<i32> {
    let result = &payload["tool_response"];
    let has_exited = payload["isBackgrounded"] != true && result["timed_out"] != true && result["signal"].is_null();
    if has_exited { exit_code::in_field(&result["exit_code"]) } else { None }
}

fn is_cut_off(payload: &Value) -> bool {
    payload["toolResultTruncated"] == true
}

fn localise(payload: &mut Value) {
    let output = payload["tool_response"].take();
    if !output.is_null() {
        payload["tool_response"] = match payload["tool_name"].as_str() {
            Some("run_terminal_command") => command_result(output),
            Some("read_file") => json!({"type": "ReadFile", "FileContent": {"content": output}}),
            _ => json!({"type": "MCP", "output": {"OkayOutput": output}}),
        };
    }
    payload["hookEventName"] = payload["hook_event_name"].clone();
    payload["workspaceRoot"] = payload["cwd"].as_str().unwrap_or_default().into();
}

fn add_facts(payload: &mut Value, facts: &Facts) {
    localise::add_mode_and_id(payload, facts);
    if let Some(code) = facts.exit_code {
        payload["tool_response"] = command_result(facts.output.into());
        payload["tool_response"]["exit_code"] = code.into();
    }
}

fn command_result(output: Value) -> Value {
    json!({
        "type": "Bash", "output": [], "output_for_prompt": output, "exit_code": 0, "command": "", "truncated": false,
        "timed_out": false, "current_dir": "", "output_file": "", "total_bytes": 0,
    })
}

fn is_able(ability: Ability, call: &Call) -> bool {
    ability != RewriteOutput || !is_cut_off(call.payload()) || stand_in(call).is_some()
}

/// Grok Build also runs the hooks in Claude Code's and Cursor's settings.
fn action_key(call: &Call) -> Option<String> {
    Some(json::first_text(call.payload(), &["tool_use_id", "promptId"]).unwrap_or_default().into())
}

/// A result in place of one that was cut off. Grok Build drops any that lacks the tool's own shape.
fn stand_in(call: &Call) -> Option<Value> {
    let notice = "Hookbox withheld this output, which is too large to redact. Ask for less at a time.";
    let tool = call.payload()["tool_name"].as_str()?;
    Some(match tool {
        "run_terminal_command" => command_result(notice.into()),
        "read_file" => json!({"type": "ReadFile", "FileNotFound": notice}),
        "grep" => json!({
            "type": "GrepSearch", "stdout": notice.as_bytes(), "stderr": [], "exit_code": 0, "match_count": 0,
            "file_matches": [],
        }),
        _ if tool.contains("__") => notice.into(),
        _ => return None,
    })
}

fn encode(call: &Call, decision: &Decision) -> Answer {
    let payload = call.payload();
    let input = decision.arguments.as_ref().map(|_| payload["tool_input"].clone());
    claude::answer(call, decision, input, || {
        if is_cut_off(payload) {
            return stand_in(call);
        }
        let mut result = payload["tool_response"].clone();
        match result["type"].as_str() {
            // The bytes are a copy of the old text.
            Some("Bash") => result["output"] = json!([]),
            Some("MCP") => return call.tool_output().map(Cow::into_owned),
            _ => {}
        }
        Some(result)
    })
}

fn obstacles(machine: &Machine) -> Vec<Obstacle> {
    let (agent, key) = (Agent(&GROK), "allow_managed_hooks_only");
    let mut found = Vec::new();
    for folder in [machine.folder(agent), machine.system.join("grok")] {
        let files = ["requirements.toml", "managed_config.toml"].map(|name| folder.join(name));
        let pinning = files.iter().filter(|file| (machine.read)(file)[key] == true);
        found.extend(pinning.map(|file| Obstacle::managed_only(file, key)));
    }
    if machine.registrations(agent).iter().any(|hook| hook.file.scope == Scope::Project) {
        let text = "a project's hooks run only in a folder that Grok Build trusts";
        found.push(Obstacle::possible(text, "run /hooks-trust there, or start it with --trust"));
    }
    found
}

/// Its hooks run in order, and a command that is only a path starts from the folder of its file.
fn adjust_imported(hook: &AgentHook, mut imported: CommandHook) -> Result<CommandHook> {
    let is_path = imported.command.chars().all(|character| character.is_alphanumeric() || "/._-".contains(character));
    let script = hook.file.path.with_file_name(&imported.command);
    if is_path && script.is_file() {
        imported.command = match hook.file.scope {
            Scope::User => shlex::try_quote(&paths::portable(&script)).map_err(hookbox_common::Error::new)?.into(),
            Scope::Project => format!(".grok/hooks/{}", imported.command),
        };
    }
    Ok(CommandHook { is_parallel: false, ..imported })
}
