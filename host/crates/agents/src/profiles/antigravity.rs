//! Google's Antigravity: its app, editor and `agy`. It is known from its documentation alone.

use super::prelude::*;

pub(crate) static ANTIGRAVITY: Profile = Profile {
    name: "antigravity",
    title: "Antigravity",
    evidence: Evidence::Docs("October 2026"),
    files: Files {
        folder: ".gemini/config",
        hooks: &[
            user("hooks.json").for_hookbox().laid_out(Layout::NamedSets),
            shared(".agents/hooks.json").for_hookbox().laid_out(Layout::NamedSets),
        ],
        further_settings: &[".gemini/config/plugins", ".agents/plugins"],
        ..NO_FILES
    },
    setup: Setup {
        program: Some("agy"),
        wording: Wording { grouping: Grouping::ForTools, default_seconds: &[("*", 30.0)], ..Wording::USUAL },
        // Its docs name neither a shell nor a meaning for exit codes, so this needs neither.
        start: Start::SplitLine,
        fails_closed: FailsClosed::Shell(OR_PRINT_DENY),
        obstacles,
        off_switch: |_| Box::new(is_switched_off),
        adjust_imported,
        ..USUAL_SETUP
    },
    events: &[
        EventSpec::new("PreToolUse", Kind::BeforeTool, &[Deny, Ask, Approve, RewriteInput]),
        EventSpec::new("PostToolUse", Kind::AfterTool, &[]),
        EventSpec::new("SessionStart", Kind::SessionStart, &[Context]),
        EventSpec::new("Stop", Kind::AfterAgent, &[Deny]),
        EventSpec::new("PreInvocation", Kind::Other, &[Context]),
        EventSpec::new("PostInvocation", Kind::Other, &[Context]),
    ],
    tools: &[
        shell("run_command", "CommandLine"),
        typed("manage_task", "Input"),
        read("view_file", "AbsolutePath"),
        write("write_to_file", "TargetFile", "CodeContent"),
        edit("replace_file_content", "TargetFile", "ReplacementContent"),
        edit("multi_replace_file_content", "TargetFile", "ReplacementContent"),
        list("list_dir", "DirectoryPath"),
        glob("find_by_name", "SearchDirectory"),
        search("grep_search", "SearchPath"),
        fetch("read_url_content", "Url"),
        web_search("search_web"),
    ],
    gaps: &["It shows hooks neither prompts nor the output of tools."],
    windows_shell: Shell::Powershell,
    exit_2_blocks: false,
    recognises: |payload| payload["workspacePaths"].is_array(),
    event_name,
    tool_fields,
    refine,
    localise,
    is_able: |ability, call| ability != RewriteInput || call.keeps_arguments(),
    encode,
    read_hook,
    ..USUAL
};

#[rustfmt::skip]
const DIALECT: Dialect = Dialect {
    verdicts: &[("/decision", "/reason", &[
        ("deny", Verdict::Deny), ("deny_unless_prior_grant", Verdict::Ask), ("force_ask", Verdict::Ask),
        ("ask", Verdict::Ask), ("auto_approve", Verdict::Approve), ("allow", Verdict::NoOpinion),
    ])],
    halts: false,
    input: &[],
    output: &[],
    context: &["/injectSteps/0/ephemeralMessage"],
    message: &[],
    steers_model: false,
    passed_on: &["/permissionOverrides", "/terminationBehavior"],
};

/// No payload names its event, so `install` passes `--event`. This is for one that was saved.
fn event_name(payload: &Value) -> Option<&str> {
    let has = |key| payload.get(key).is_some();
    match payload["hook_event_name"].as_str() {
        None if has("toolCall") => Some(if has("error") { "PostToolUse" } else { "PreToolUse" }),
        None if has("terminationReason") => Some("Stop"),
        None if has("invocationNum") => Some("PreInvocation"),
        None if has("conversationId") => Some("SessionStart"),
        named => named,
    }
}

fn tool_fields<'a>(_event: &str, payload: &'a Value) -> Option<ToolFields<'a>> {
    Some(ToolFields {
        name: payload["toolCall"]["name"].as_str()?,
        mcp: None,
        input: Slot::Encoded("/toolCall/args"),
        output: Slot::At("/error"),
        unseen_output: &[],
        is_error: json::first_text(payload, &["error"]).is_some(),
    })
}

/// Hooks start in the folder of their file, and no payload has a `cwd`.
fn refine(payload: &Value, event: &mut Event) -> Result<()> {
    event.project_root = payload["workspacePaths"][0].as_str().unwrap_or_default().into();
    event.cwd.clone_from(&event.project_root);
    Ok(())
}

fn localise(payload: &mut Value) {
    localise::rename(payload, "session_id", "conversationId");
    payload["workspacePaths"] = json!([payload["cwd"].take()]);
    if payload["tool_name"].is_string() {
        payload["toolCall"] = json!({"name": payload["tool_name"].take(), "args": payload["tool_input"].take()});
    }
    payload["tool_response"].take();
}

/// Before a tool and at a stop, Antigravity needs a `decision` even where there is no opinion.
fn encode(call: &Call, decision: &Decision) -> Answer {
    let mut fields = Fields::default();
    let word = match (call.event().kind, decision.verdict) {
        (Kind::BeforeTool, Verdict::Deny) => Some("deny"),
        // A plain `ask` is skipped once the user has chosen "always allow".
        (Kind::BeforeTool, Verdict::Ask) => Some("force_ask"),
        (Kind::BeforeTool, Verdict::Approve) => Some("auto_approve"),
        (Kind::AfterAgent, Verdict::Deny) => Some("continue"),
        (Kind::BeforeTool | Kind::AfterAgent, _) => Some("allow"),
        _ => None,
    };
    if let Some(word) = word {
        fields.decision(word, &decision.reason);
    }
    fields.set("overwrite", decision.arguments.clone());
    if call.can(Context) && !decision.context.is_empty() {
        fields.set("injectSteps", json!([{"ephemeralMessage": decision.context}]));
    }
    fields.answer(decision)
}

fn read_hook(call: &Call, exit: &Exit) -> Result<Outcome> {
    let Some(answer) = exit.json() else {
        return if exit.code == 0 { Ok(Outcome::default()) } else { Err(exit.failure()) };
    };
    if call.event().kind == Kind::AfterAgent {
        let reason = answer["reason"].as_str().map(String::from);
        return Ok(if answer["decision"] == "continue" { Outcome::deny(reason) } else { Outcome::default() });
    }
    let mut outcome = DIALECT.read(&answer, call.event().kind)?;
    if let (Some(changes), Some(Value::Object(mut input))) =
        (answer["overwrite"].as_object(), call.tool_input().map(|it| it.into_owned()))
    {
        input.extend(changes.clone());
        outcome.rewrite = Some(crate::Rewrite::Arguments(input.into()));
    }
    Ok(outcome)
}

fn is_switched_off(hook: &AgentHook) -> bool {
    hook.settings[&hook.list[0]]["enabled"] == false
}

fn obstacles(machine: &Machine) -> Vec<Obstacle> {
    let off = machine.registrations(Agent(&ANTIGRAVITY)).into_iter().find(is_switched_off);
    Vec::from_iter(off.map(|hook| machine.switched_off(&hook.file.path, "enabled")))
}

fn adjust_imported(hook: &AgentHook, imported: CommandHook) -> Result<CommandHook> {
    let folder = if hook.file.scope == Scope::User { "~/.gemini/config" } else { ".agents" };
    Ok(CommandHook { cwd: Some(folder.into()), is_parallel: false, ..imported })
}
