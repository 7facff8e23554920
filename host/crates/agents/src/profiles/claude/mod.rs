//! Claude Code.

mod history;
mod permission_request;
mod plugins;
mod setup;
mod tools;

use super::prelude::*;
pub(super) use tools::exit_worktree;
use tools::{monitor, skill};

pub(crate) static CLAUDE: Profile = Profile {
    name: "claude",
    title: "Claude Code",
    evidence: Evidence::Live("2.1.358"),
    files: setup::FILES,
    setup: setup::SETUP,
    events: EVENTS,
    tools: TOOLS,
    gaps: &[
        "The output of a skill's inline commands reaches the model with no event, so it is not redacted, and those \
         of a plugin's skill are not judged. The setting `disableSkillShellExecution` switches them off.",
        "A failed tool's output, or a `Monitor`'s or a background task's, cannot be redacted. If it holds a secret, \
         Hookbox ends the turn or drops the notice.",
        "A file that you name as `@path` in a prompt reaches the model with no tool event.",
    ],
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    refine,
    localise,
    add_facts,
    carry_key,
    carried_output,
    encode,
    matches,
    read_hook,
    ..USUAL
};

#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    shell("Bash", "command"), powershell("PowerShell", "command"), odd("Monitor", monitor).known_as(SHELL),
    read("Read", "file_path"), write("Write", "file_path", "content"), edit("Edit", "file_path", "new_string"),
    edit("MultiEdit", "file_path", "new_string"), edit("NotebookEdit", "notebook_path", "new_source"),
    glob("Glob", "path"), search("Grep", "path"), fetch("WebFetch", "url"), web_search("WebSearch"),
    subagent("Agent"), subagent("Task"), plain("TodoWrite").known_as("todo_write"),
    odd("Skill", skill).known_as("use_skill"), odd("ExitWorktree", exit_worktree),
    by_arguments("Artifact"), by_arguments("Projects"), by_arguments("Workflow"), by_arguments("LSP"),
    by_arguments("SendUserFile"), by_arguments("ReadMcpResourceTool"), by_arguments("ReadMcpResourceDirTool"),
    plain("AskUserQuestion"), plain("CronCreate"), plain("CronDelete"), plain("CronList"), plain("EnterPlanMode"),
    plain("EnterWorktree"), plain("ExitPlanMode"), plain("ListAgents"), plain("ListMcpResourcesTool"),
    plain("OfferChromeSetup"), plain("ProposeGoal"), plain("ProposeSkills"), plain("PushNotification"),
    plain("ReadNotifications"), plain("RefreshMcpTools"), plain("RemoteTrigger"), plain("ReportFindings"),
    plain("ScheduleWakeup"), plain("SendMessage"), plain("ShowOnboardingRolePicker"), plain("StructuredOutput"),
    plain("TaskCreate"), plain("TaskGet"), plain("TaskList"), plain("TaskOutput"), plain("TaskStop"),
    plain("TaskUpdate"), plain("ToolSearch"),
];

const fn other(name: &'static str) -> EventSpec {
    EventSpec::new(name, Kind::Other, &[Message])
}

const fn blockable(name: &'static str) -> EventSpec {
    EventSpec::new(name, Kind::Other, &[Deny, Halt, Message])
}

const EVENTS: &[EventSpec] = &[
    EventSpec::new("PreToolUse", Kind::BeforeTool, &[Deny, Ask, Approve, Halt, RewriteInput, Context, Message]),
    EventSpec::new("PostToolUse", Kind::AfterTool, &[Deny, Halt, RewriteOutput, Context, Message]),
    // It ignores both a new output and `continue: false`, so only the batch can be stopped.
    EventSpec::new("PostToolUseFailure", Kind::AfterTool, &[Defers(&Halt), Context, Message]),
    EventSpec::new("PostToolBatch", Kind::Other, &[Enforces, Deny, Halt, Context, Message]),
    EventSpec::new("UserPromptSubmit", Kind::BeforeAgent, &[Deny, Halt, Context, Message]),
    EventSpec::new("Stop", Kind::AfterAgent, &[Deny, Halt, Message]),
    EventSpec::new("SessionStart", Kind::SessionStart, &[Context, Message]),
    EventSpec::new("SessionEnd", Kind::SessionEnd, &[Message]),
    EventSpec::new("PreCompact", Kind::PreCompress, &[Deny, Message]),
    EventSpec::new("Notification", Kind::Notification, &[Message]),
    EventSpec::new("PermissionRequest", Kind::Other, &[Deny, Ask, Approve, Message]),
    EventSpec::new("UserPromptExpansion", Kind::Other, &[Deny, Halt, Context, Message]),
    EventSpec::new("SubagentStart", Kind::Other, &[Context, Message]),
    EventSpec::new("Setup", Kind::Other, &[Context, Message]),
    blockable("SubagentStop"),
    blockable("ConfigChange"),
    blockable("TaskCreated").by_exit_code(),
    blockable("TaskCompleted").by_exit_code(),
    blockable("TeammateIdle").by_exit_code(),
    other("StopFailure"),
    other("PostCompact"),
    other("InstructionsLoaded"),
    other("CwdChanged"),
    other("FileChanged"),
    other("MessageDisplay"),
    other("PermissionDenied"),
    other("WorktreeCreate"),
    other("WorktreeRemove"),
    other("Elicitation"),
    other("ElicitationResult"),
    other("PreModelSwitch"),
    other("PostModelSwitch"),
    other("DirectoryAdded"),
];

const DIALECT: Dialect = Dialect {
    verdicts: &[
        ("/decision", "/reason", &[("block", Verdict::Deny), ("approve", Verdict::Approve)]),
        PERMISSION,
        BEHAVIOUR,
    ],
    input: &[UPDATED_INPUT],
    steers_model: false,
    passed_on: &[
        "/suppressOutput",
        "/hookSpecificOutput/sessionTitle",
        "/hookSpecificOutput/initialUserMessage",
        "/hookSpecificOutput/watchPaths",
        "/hookSpecificOutput/retry",
        "/hookSpecificOutput/action",
        "/hookSpecificOutput/content",
    ],
    ..PORTABLE
};

fn carry_key(call: &Call) -> Option<String> {
    Some(call.payload()["agent_id"].to_string())
}

fn refine(payload: &Value, event: &mut Event) -> Result<()> {
    if let Some(command) = exit_code::finished_command(event) {
        command.exit_code = read_exit_code(payload);
    }
    Ok(())
}

/// A failure's first line gives the code. A success means 0, unless the command has not ended or
/// Claude Code takes its code for no error, as with a `grep` that finds nothing.
fn read_exit_code(payload: &Value) -> Option<i32> {
    if payload["is_interrupt"] == true {
        return None;
    }
    if let Some(error) = payload["error"].as_str() {
        return exit_code::in_text(error.lines().next()?.strip_prefix("Exit code ")?);
    }
    let result = &payload["tool_response"];
    let is_in_background = payload["tool_input"]["run_in_background"] == true || !result["backgroundTaskId"].is_null();
    let has_ended = result["interrupted"] == false && !is_in_background;
    if has_ended && result["returnCodeInterpretation"].is_null() { Some(0) } else { None }
}

fn add_facts(payload: &mut Value, facts: &Facts) {
    localise::add_mode_and_id(payload, facts);
    match facts.exit_code {
        None => {}
        Some(0) => payload["tool_response"] = command_result(facts.output.into()),
        Some(code) => localise::into_failure(payload, format!("Exit code {code}\n{}", facts.output)),
    }
}

fn command_result(output: Value) -> Value {
    json!({"stdout": output, "stderr": "", "interrupted": false, "isImage": false})
}

fn localise(payload: &mut Value) {
    let output = payload["tool_response"].clone();
    if !output.is_null() {
        payload["tool_response"] = match payload["tool_name"].as_str() {
            Some("Bash") => command_result(output),
            Some("Read") => json!({"type": "text", "file": {"content": output}}),
            _ => json!([{"type": "text", "text": output}]),
        };
    }
}

fn encode(call: &Call, decision: &Decision) -> Answer {
    if call.name() == "PermissionRequest" {
        return permission_request::answer(call, decision);
    }
    answer(call, decision, decision.arguments.clone(), || call.tool_output().map(std::borrow::Cow::into_owned))
}

/// The answer of this family, with the new input and output as the agent wants them wrapped.
pub(super) fn answer(
    call: &Call,
    decision: &Decision,
    input: Option<Value>,
    output: impl FnOnce() -> Option<Value>,
) -> Answer {
    let (mut fields, mut specific) = (Fields::default(), Fields::default());
    match call.name() {
        "PreToolUse" => {
            permission(&mut specific, decision);
            specific.set("updatedInput", input);
        }
        "PermissionRequest" => behaviour(&mut specific, decision),
        _ if decision.is_denied() && call.can(Deny) => drop(fields.decision("block", &decision.reason)),
        _ => {}
    }
    if decision.output.is_some() && call.can(RewriteOutput) {
        specific.set("updatedToolOutput", output());
    }
    if call.can(Context) {
        specific.text("additionalContext", &decision.context);
    }
    fields.halt(decision).text("systemMessage", &decision.message);
    fields.specific(call.name(), specific, decision);
    fields.answer(decision)
}

fn matches(pattern: &str, call: &Call) -> Result<bool> {
    let subject = match call.name() {
        "StopFailure" => call.payload()["error"].as_str(),
        "InstructionsLoaded" => call.payload()["load_reason"].as_str(),
        "UserPromptExpansion" => call.payload()["command_name"].as_str(),
        "Elicitation" | "ElicitationResult" => call.payload()["mcp_server_name"].as_str(),
        "PostToolBatch" | "TaskCreated" | "TaskCompleted" | "TeammateIdle" | "CwdChanged" | "MessageDisplay" => None,
        _ => call.native_subject(),
    };
    subject.map_or(Ok(true), |subject| matches_one_of(pattern, &[subject]))
}

/// The rule of the dialects that also take Claude Code's name for a tool.
pub(super) fn matches_with_aliases(pattern: &str, call: &Call) -> Result<bool> {
    let Some(subject) = call.native_subject() else {
        return Ok(true);
    };
    let portable = call.event().tool.as_ref().map(|tool| tool.name.as_str());
    let aliases = CLAUDE.tools.iter().filter(|tool| Some(tool.portable) == portable).map(|tool| tool.name);
    matches_one_of(pattern, &Vec::from_iter(aliases.chain([subject])))
}

/// Plain names are exact, and anything else is a regular expression that may match a part.
fn matches_one_of(pattern: &str, names: &[&str]) -> Result<bool> {
    match patterns::listed_names(pattern) {
        Some(mut listed) => Ok(listed.any(|name| names.contains(&name))),
        None => patterns::anywhere(pattern, names),
    }
}

fn read_hook(call: &Call, exit: &Exit) -> Result<Outcome> {
    if call.name() == "PermissionRequest" {
        return permission_request::read_hook(call, exit);
    }
    read_hook_as(&DIALECT, call, exit)
}

/// How this family reads a hook's exit, with one agent's answer fields.
pub(super) fn read_hook_as(dialect: &Dialect, call: &Call, exit: &Exit) -> Result<Outcome> {
    match (exit.code, exit.json()) {
        (2, _) => Ok(Outcome::deny(hook_exit::non_empty(&exit.stderr))),
        (_, Some(answer)) => dialect.read(&answer, call.event().kind),
        (0, None) => Ok(exit.plain_context(call.event().kind)),
        _ => Err(exit.failure()),
    }
}

/// What a `Monitor` or a background task has printed reaches the model as a prompt.
fn carried_output(call: &Call) -> Option<Value> {
    let notice = call.event().prompt.as_ref().filter(|prompt| prompt.contains("<task-notification>"))?;
    Some(json!({"hook_event_name": "PostToolUse", "tool_name": "Monitor", "tool_input": {}, "tool_response": notice}))
}

/// The verdict on a tool call, which Codex words the same way.
pub(super) fn permission(fields: &mut Fields, decision: &Decision) {
    let word = match decision.verdict {
        Verdict::NoOpinion => return,
        Verdict::Approve => "allow",
        Verdict::Ask => "ask",
        Verdict::Deny => "deny",
    };
    fields.set("permissionDecision", word).text("permissionDecisionReason", &decision.reason);
}

/// The answer that stands in for the user at a permission prompt. Silence lets the prompt show.
pub(super) fn behaviour(specific: &mut Fields, decision: &Decision) {
    if let Some(fields) = stand_in(decision) {
        specific.set("decision", fields);
    }
}

pub(super) fn stand_in(decision: &Decision) -> Option<Fields> {
    let mut fields = Fields::default();
    match decision.verdict {
        Verdict::Approve => fields.set("behavior", "allow"),
        Verdict::Deny => fields.set("behavior", "deny").text("message", &decision.reason),
        Verdict::NoOpinion | Verdict::Ask => return None,
    };
    Some(fields)
}

/// Claude Code's name for the call's tool.
pub(crate) fn lent_tool_name(call: &Call) -> Option<&'static str> {
    let tool = call.event().tool.as_ref()?;
    if tool.native_name == "apply_patch" {
        return Some("Edit");
    }
    CLAUDE.tools.iter().find(|row| row.portable == tool.name).map(|row| row.name)
}
