//! Codex CLI. One field that it does not expect voids a whole answer, deny included.

mod history;
mod setup;
mod transcript;

use super::claude;
use super::prelude::*;
use crate::tools::patch as patches;

pub(crate) static CODEX: Profile = Profile {
    name: "codex",
    title: "Codex",
    evidence: Evidence::Live("0.177.4"),
    files: setup::FILES,
    setup: setup::SETUP,
    events: EVENTS,
    tools: TOOLS,
    gaps: &[
        "The early output of a command that is still running reaches the model with no event, so it is not redacted.",
        "Input that the model sends to a running command fires no event, so it is not judged.",
        "The error of a tool, an MCP tool's too, reaches the model with no event, so it is not redacted.",
    ],
    hook_shell: &["bash", "-c"],
    hides_session_folder: true,
    recognises,
    refine,
    localise,
    add_facts: localise::add_mode_and_id,
    is_able,
    action_key,
    carry_key,
    encode,
    matches,
    read_hook,
    ..USUAL
};

/// Hooks see `exec_command` as `Bash`. In code mode they see the calls that `exec` makes, and not `exec`.
#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    shell("Bash", "command"), shell("exec_command", "cmd"), patch("apply_patch"), read("view_image", "path"),
    subagent("spawn_agent"), by_arguments("read_mcp_resource"),
    plain("close_agent"), plain("exec"), plain("list_agent_models"), plain("list_mcp_resource_templates"),
    plain("list_mcp_resources"), plain("request_user_input"), plain("resume_agent"), plain("send_input"),
    plain("tool_search"), plain("update_plan"), plain("wait"), plain("wait_agent"), plain("write_stdin"),
];

const EVENTS: &[EventSpec] = &[
    EventSpec::new("PreToolUse", Kind::BeforeTool, &[Deny, Defers(&Approve), RewriteInput, Context, Message]),
    EventSpec::new("PermissionRequest", Kind::Other, &[Enforces, Deny, Ask, Approve, Message]),
    EventSpec::new("PostToolUse", Kind::AfterTool, &[Deny, RewriteOutput, Context, Message]),
    EventSpec::new("UserPromptSubmit", Kind::BeforeAgent, &[Deny, Halt, Context, Message]),
    EventSpec::new("Stop", Kind::AfterAgent, &[Deny, Halt, Message]),
    EventSpec::new("SessionStart", Kind::SessionStart, &[Halt, Context, Message]),
    EventSpec::new("SessionEnd", Kind::SessionEnd, &[]),
    EventSpec::new("PreCompact", Kind::PreCompress, &[Halt, Message]),
    EventSpec::new("PreModelRequest", Kind::BeforeModel, &[]),
    EventSpec::new("PostModelRequest", Kind::AfterModel, &[]),
    EventSpec::new("PostCompact", Kind::Other, &[Halt, Message]),
    EventSpec::new("SubagentStart", Kind::Other, &[Context, Message]),
    EventSpec::new("SubagentStop", Kind::Other, &[Deny, Halt, Message]),
    EventSpec::new("Interrupt", Kind::Other, &[]),
];

const DIALECT: Dialect = Dialect {
    verdicts: &[
        ("/decision", "/reason", &[("block", Verdict::Deny)]),
        // Here `allow` only accompanies a rewrite.
        (PERMISSION.0, PERMISSION.1, &[("deny", Verdict::Deny), ("allow", Verdict::NoOpinion)]),
        BEHAVIOUR,
    ],
    input: &[UPDATED_INPUT],
    output: &[],
    steers_model: false,
    ..PORTABLE
};

/// A patch typed as a shell command fires `PreToolUse` for the shell, and then again for itself.
fn action_key(call: &Call) -> Option<String> {
    let payload = call.payload();
    let is_inner = payload["tool_name"] == "apply_patch" && payload["parent_tool_use_id"].is_string();
    let patch = if is_inner { command(payload)? } else { shell_patch(payload)? };
    (call.event().kind == Kind::BeforeTool).then(|| patch.trim().into())
}

fn carry_key(call: &Call) -> Option<String> {
    let (payload, tool) = (call.payload(), call.event().tool.as_ref()?);
    let own_command = if tool.mcp_server.is_none() { command(payload) } else { None };
    let input = shell_patch(payload).or(own_command).unwrap_or(&tool.arguments);
    Some(format!("{} {}", tool.name, input.trim()))
}

fn recognises(payload: &Value) -> bool {
    payload.get("turn_id").is_some()
}

/// Codex reads files through the shell, and changes them with patches.
fn localise(payload: &mut Value) {
    let text = |key| payload["tool_input"][key].as_str().unwrap_or_default();
    let patch =
        |header, body| format!("*** Begin Patch\n*** {header} File: {}\n{body}*** End Patch", text("file_path"));
    let (name, command) = match payload["tool_name"].as_str() {
        Some("view_image") => ("Bash", format!("cat {}", shlex::try_quote(text("path")).unwrap_or_default())),
        Some("write_file") => {
            ("apply_patch", patch("Add", text("content").lines().map(|line| format!("+{line}\n")).collect()))
        }
        Some("delete_file") => ("apply_patch", patch("Delete", String::new())),
        _ => return,
    };
    payload["tool_name"] = name.into();
    payload["tool_input"] = serde_json::json!({"command": command});
}

fn encode(call: &Call, decision: &Decision) -> Answer {
    let (mut fields, mut specific) = (Fields::default(), Fields::default());
    match (call.name(), &decision.arguments) {
        ("PreToolUse", _) if decision.is_denied() => claude::permission(&mut specific, decision),
        ("PreToolUse", Some(input)) => {
            specific.set("permissionDecision", "allow").set("updatedInput", input.clone());
        }
        ("PermissionRequest", _) => claude::behaviour(&mut specific, decision),
        _ if call.can(Deny) => {
            if let Some(reason) = answer::result_in_place(decision) {
                fields.decision("block", &reason);
            }
        }
        _ => {}
    }
    if call.can(Halt) {
        fields.halt(decision);
    }
    if call.can(Context) {
        specific.text("additionalContext", &decision.context);
    }
    if call.can(Message) {
        fields.text("systemMessage", &decision.message);
    }
    fields.specific(call.name(), specific, decision);
    fields.answer(decision)
}

fn matches(pattern: &str, call: &Call) -> Result<bool> {
    let names = match call.native_subject() {
        None => return Ok(true),
        Some("apply_patch") => vec!["apply_patch", "Edit", "Write"],
        Some(name) => vec![name],
    };
    if patterns::is_plain(pattern) { patterns::whole(pattern, &names) } else { patterns::anywhere(pattern, &names) }
}

fn read_hook(call: &Call, exit: &Exit) -> Result<Outcome> {
    match (exit.code, exit.json()) {
        (2, _) if !exit.stderr.is_empty() => Ok(Outcome::deny(hook_exit::non_empty(&exit.stderr))),
        (0, Some(answer)) if is_void_approval(&answer) => bail!("its approval has a field that Codex does not take"),
        (0, Some(answer)) => DIALECT.read(&answer, call.event().kind),
        (0, None) => Ok(exit.plain_context(call.event().kind)),
        _ => Err(exit.failure()),
    }
}

/// An approval of a changed input must not count for the input as it is.
fn is_void_approval(answer: &Value) -> bool {
    let decision = &answer["hookSpecificOutput"]["decision"];
    decision["behavior"] == "allow" && !(decision["updatedInput"].is_null() && decision["updatedPermissions"].is_null())
}

fn refine(payload: &Value, event: &mut Event) -> Result<()> {
    let Some(tool) = &mut event.tool else {
        return Ok(());
    };
    // A patch typed as a shell command is still a patch.
    if let Some(patch) = shell_patch(payload) {
        tool.command = None;
        patches::describe(patch, tool);
        patches::rename(tool);
    } else if let Some(command) = exit_code::finished_command(event) {
        command.exit_code = transcript::exit_code(payload);
    }
    Ok(())
}

/// Codex prompts for a command when the model asks to leave the sandbox, and shows a hook no sign
/// of that. An approval of the command alone must not answer such a prompt.
fn is_able(ability: Ability, call: &Call) -> bool {
    let is_command = call.event().command().is_some();
    !(is_command && matches!(ability, Defers(_) | Enforces))
}

fn command(payload: &Value) -> Option<&str> {
    payload["tool_input"]["command"].as_str()
}

fn shell_patch(payload: &Value) -> Option<&str> {
    if payload["tool_name"] != "Bash" {
        return None;
    }
    patches::in_shell(command(payload)?)
}
