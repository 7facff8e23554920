//! Kimi Code, a dialect of Claude Code with its hooks in TOML and fewer answers.

use super::claude;
use super::prelude::*;
use hookbox_common::{files, text};
use std::path::Path;

pub(crate) static KIMI: Profile = Profile {
    name: "kimi",
    title: "Kimi Code",
    evidence: Evidence::Live("2.11.1"),
    files: Files {
        folder: ".kimi-code",
        moved_by: Some(moves("KIMI_CODE_HOME", "~/.kimi-code")),
        hooks: &[user("config.toml").for_hookbox().laid_out(Layout::OneList)],
        further_settings: &[".kimi-code/hooks", ".kimi-code/plugins"],
        logins: &[".kimi-code/credentials"],
        ..NO_FILES
    },
    setup: Setup {
        wording: Wording {
            grouping: Grouping::Never,
            fixed: &[],
            command_types: &[],
            default_seconds: &[("*", 30.0)],
            ..Wording::USUAL
        },
        longest_timeouts: &[("*", 600)],
        merges_duplicates: true,
        flaw,
        ..USUAL_SETUP
    },
    events: &[
        EventSpec::new("PreToolUse", Kind::BeforeTool, &[Deny, RewriteInput]),
        EventSpec::new("PostToolUse", Kind::AfterTool, &[Deny, RewriteOutput]),
        EventSpec::new("PostToolUseFailure", Kind::AfterTool, &[]),
        EventSpec::new("UserPromptSubmit", Kind::BeforeAgent, &[Deny, Context]),
        EventSpec::new("Stop", Kind::AfterAgent, &[Deny]),
        EventSpec::new("SessionStart", Kind::SessionStart, &[Context]),
        EventSpec::new("SessionEnd", Kind::SessionEnd, &[]),
        EventSpec::new("PreCompact", Kind::PreCompress, &[]),
        EventSpec::new("Notification", Kind::Notification, &[]),
        EventSpec::observed("PermissionRequest"),
        EventSpec::observed("PermissionResult"),
        EventSpec::observed("UserPromptQueued"),
        EventSpec::observed("TurnStarted"),
        EventSpec::observed("StopFailure"),
        EventSpec::observed("Interrupt"),
        EventSpec::observed("SessionHeartbeat"),
        EventSpec::observed("SubagentStart"),
        EventSpec::observed("SubagentStop"),
        EventSpec::observed("TaskStarted"),
        EventSpec::observed("PostCompact"),
    ],
    tools: TOOLS,
    gaps: &[
        "It shows hooks only the first 2,000 characters of an output. For a read, Hookbox checks the file itself. \
         The rest of any other output is not redacted, and is logged as not enforced.",
        "The error of a tool that fails cannot be redacted.",
        "With `-p` it fires neither `Stop` nor `SessionEnd`.",
    ],
    recognises: |payload| payload["client_type"] == "kimi_code_cli",
    tool_fields,
    refine,
    localise: |payload| localise::rename(payload, "tool_response", "tool_output"),
    add_facts,
    carried_output,
    shows_whole_output: false,
    unseen,
    encode,
    read_hook: |call, exit| claude::read_hook_as(&DIALECT, call, exit),
    ..USUAL
};

/// How much of an output a hook is shown, in UTF-16 units.
const SHOWN_LIMIT: usize = 2000;
const FILE_LIMIT: usize = 32 << 20;
/// How the last line of a failed command's error starts.
const FAILED_WITH: &str = "Command failed with exit code: ";

#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    shell("Bash", "command"), read("Read", "path"), read("ReadMediaFile", "path"), write("Write", "path", "content"),
    edit("Edit", "path", "new_string"), glob("Glob", "path"), search("Grep", "path"), fetch("FetchURL", "url"),
    web_search("WebSearch"), subagent("Agent"), subagent("AgentSwarm"), plain("TodoList").known_as("todo_write"),
    by_arguments("Skill").known_as("use_skill"),
    plain("AskUserQuestion"), plain("CreateGoal"), plain("CronCreate"), plain("CronDelete"), plain("CronList"),
    plain("EnterPlanMode"), plain("ExitPlanMode"), plain("GetGoal"), plain("SetGoalBudget"), plain("TaskList"),
    plain("TaskOutput"), plain("TaskStop"), plain("UpdateGoal"),
];

const DIALECT: Dialect = Dialect {
    verdicts: &[(
        PERMISSION.0,
        PERMISSION.1,
        &[("deny", Verdict::Deny), ("allow", Verdict::NoOpinion), ("ask", Verdict::Ask)],
    )],
    halts: false,
    input: &[UPDATED_INPUT],
    message: &["/message"],
    steers_model: false,
    ..PORTABLE
};

/// One wrong hook keeps the whole file from loading.
fn flaw(_settings: &Value, hooks: &[AgentHook]) -> Option<String> {
    let mut keys = hooks.iter().filter_map(|hook| hook.handler.as_object()).flat_map(|handler| handler.keys());
    let stray = keys.find(|key| !["event", "command", "matcher", "timeout"].contains(&key.as_str()));
    let unknown = hooks.iter().find(|hook| Agent(&KIMI).event(&hook.event).is_none());
    stray.map(|key| format!("the key `{key}`")).or(unknown.map(|hook| format!("the unknown event `{}`", hook.event)))
}

fn tool_fields<'a>(_event: &str, payload: &'a Value) -> Option<ToolFields<'a>> {
    let has_failed = payload["error"].is_object();
    let output = Slot::At(if has_failed { "/error/message" } else { "/tool_output" });
    Some(ToolFields { output, is_error: has_failed, ..ToolFields::usual(payload)? })
}

fn refine(payload: &Value, event: &mut Event) -> Result<()> {
    if payload["prompt"].is_array() {
        event.prompt = Some(text_of(&payload["prompt"]));
    }
    event.reply = payload["response_text"].as_str().map(String::from);
    if let Some(command) = exit_code::finished_command(event) {
        command.exit_code = read_exit_code(payload);
    }
    Ok(())
}

/// A success means 0, unless it only says that the command has become a background task.
fn read_exit_code(payload: &Value) -> Option<i32> {
    if let Some(error) = payload["error"]["message"].as_str() {
        return exit_code::in_text(error.lines().next_back()?.strip_prefix(FAILED_WITH)?.strip_suffix('.')?);
    }
    let output = payload["tool_output"].as_str()?;
    let is_in_background = payload["tool_input"]["run_in_background"] == true || output.starts_with("task_id: ");
    if is_in_background { None } else { Some(0) }
}

fn add_facts(payload: &mut Value, facts: &Facts) {
    payload["tool_call_id"] = facts.id.into();
    match facts.exit_code {
        None => {}
        Some(0) => payload["tool_output"] = facts.output.into(),
        Some(code) => {
            payload["tool_output"] = Value::Null;
            localise::into_failure(payload, json!({"message": format!("{}\n{FAILED_WITH}{code}.", facts.output)}));
        }
    }
}

fn unseen(payload: &Value) -> Option<&'static str> {
    let shown = payload["tool_output"].as_str()?.encode_utf16().take(SHOWN_LIMIT + 1).count();
    (shown == SHOWN_LIMIT).then_some("redaction past the first 2,000 characters")
}

/// The part of a read that hooks are not shown is still in the file.
fn carried_output(call: &Call) -> Option<Value> {
    let tool = call.event().tool.as_ref().filter(|tool| tool.native_name == "Read" && call.unseen().is_some())?;
    let content = files::read(Path::new(&tool.paths.first()?.resolved), FILE_LIMIT).ok()?;
    let (input, output) = (call.tool_input(), text::decode(&content));
    Some(json!({"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": input, "tool_output": output}))
}

/// Kimi Code reads a verdict only as `permissionDecision`, whatever the event.
fn encode(call: &Call, decision: &Decision) -> Answer {
    let (mut fields, mut specific) = (Fields::default(), Fields::default());
    if call.can(RewriteOutput) {
        let mut result = answer::result_in_place(decision);
        if let Some(result) = &mut result
            && call.unseen().is_some()
        {
            result.push_str("\n[Hookbox withheld the rest, which it was not shown. Ask for less at a time.]");
        }
        specific.set("updatedToolOutput", result);
    } else if call.can(Deny) {
        claude::permission(&mut specific, decision);
    }
    specific.set("updatedInput", decision.arguments.clone());
    if call.can(Context) {
        specific.text("additionalContext", &decision.context);
    }
    fields.specific(call.name(), specific, decision);
    fields.answer(decision)
}
