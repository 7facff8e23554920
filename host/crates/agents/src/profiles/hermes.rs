//! Hermes Agent. Its payload has Claude Code's field names, but it reads only a block and context.

use super::prelude::*;

pub(crate) static HERMES: Profile = Profile {
    name: "hermes",
    title: "Hermes Agent",
    evidence: Evidence::Live("0.19.0"),
    files: Files {
        folder: ".hermes",
        moved_by: Some(moves("HERMES_HOME", "~/.hermes")),
        hooks: &[user("config.yaml").for_hookbox()],
        further_settings: &[
            ".hermes/shell-hooks-allowlist.json",
            ".hermes/agent-hooks",
            ".hermes/hooks",
            ".hermes/plugins",
        ],
        logins: &[".hermes/auth.json", ".hermes/.env"],
        ..NO_FILES
    },
    setup: Setup {
        wording: Wording { grouping: Grouping::Never, fixed: &[], command_types: &[], ..Wording::USUAL },
        start: Start::SplitLine,
        // It ignores the exit code, so the shell has to print the refusal.
        fails_closed: FailsClosed::Shell(OR_PRINT_BLOCK),
        longest_timeouts: &[("*", 300)],
        obstacles,
        off_switch,
        adjust_imported,
        ..USUAL_SETUP
    },
    events: &[
        EventSpec::new("pre_tool_call", Kind::BeforeTool, &[Deny]),
        EventSpec::new("post_tool_call", Kind::AfterTool, &[]),
        EventSpec::new("pre_llm_call", Kind::BeforeAgent, &[Context]),
        EventSpec::new("pre_verify", Kind::AfterAgent, &[Deny]),
        EventSpec::new("on_session_start", Kind::SessionStart, &[]),
        EventSpec::new("on_session_end", Kind::SessionEnd, &[]),
        EventSpec::observed("post_llm_call"),
        EventSpec::observed("transform_tool_result"),
        EventSpec::observed("on_session_finalize"),
        EventSpec::observed("on_session_reset"),
        EventSpec::observed("subagent_start"),
        EventSpec::observed("subagent_stop"),
        EventSpec::observed("pre_approval_request"),
        EventSpec::observed("post_approval_response"),
    ],
    tools: TOOLS,
    gaps: &["Its event at the end of a turn fires only if files were edited."],
    exit_2_blocks: false,
    recognises: |payload| payload["extra"].is_object(),
    tool_fields,
    refine,
    localise,
    add_facts,
    encode,
    matches: |pattern, call| call.native_subject().map_or(Ok(true), |subject| patterns::whole(pattern, &[subject])),
    read_hook: |call, exit| DIALECT.read(&exit.json().unwrap_or_default(), call.event().kind),
    ..USUAL
};

#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    shell("terminal", "command"), typed("process", "data"), odd("execute_code", python), read("read_file", "path"),
    write("write_file", "path", "content"), edit("patch", "path", "new_string"), search("search_files", "path"),
    fetch("web_extract", "urls"), fetch("browser_navigate", "url"), web_search("web_search"), subagent("delegate_task"),
    plain("todo").known_as("todo_write"), plain("skill_view").known_as("use_skill"),
    by_arguments("cronjob"), by_arguments("vision_analyze"), by_arguments("video_analyze"), by_arguments("text_to_speech"),
    plain("browser_back"), plain("browser_click"), plain("browser_console"), plain("browser_get_images"),
    plain("browser_press"), plain("browser_scroll"), plain("browser_snapshot"), plain("browser_type"),
    plain("browser_vision"), plain("clarify"), plain("close_terminal"), plain("image_generate"), plain("memory"),
    plain("read_terminal"), plain("session_search"), plain("skill_manage"), plain("skills_list"),
];

const RESULT: Slot = Slot::Encoded("/extra/result");

const DIALECT: Dialect = Dialect {
    verdicts: &[
        ("/decision", "/reason", &[("block", Verdict::Deny), ("allow", Verdict::NoOpinion)]),
        ("/action", "/message", &[("block", Verdict::Deny), ("allow", Verdict::NoOpinion)]),
    ],
    halts: false,
    input: &[],
    output: &[],
    context: &["/context"],
    message: &[],
    steers_model: false,
    passed_on: &[],
};

/// The tools that the code calls fire their own events. The guards judge what it does by itself.
fn python(reading: &mut Reading) -> Result<()> {
    let Some(code) = reading.arguments["code"].as_str() else {
        bail!("the call of `execute_code` has no readable `code`");
    };
    reading.call.command = Some(format!("python3 -c {}", quoted([code])));
    Ok(())
}

fn tool_fields<'a>(_event: &str, payload: &'a Value) -> Option<ToolFields<'a>> {
    let exit_code = RESULT.get(payload)["exit_code"].as_i64();
    let is_error = payload["extra"]["status"].as_str().is_some_and(|status| status != "ok")
        || exit_code.is_some_and(|code| code != 0);
    Some(ToolFields { output: RESULT, is_error, ..ToolFields::usual(payload)? })
}

fn refine(payload: &Value, event: &mut Event) -> Result<()> {
    let extra = &payload["extra"];
    event.prompt = extra.get("user_message").map(text_of);
    event.reply = extra["final_response"].as_str().map(String::from);
    if let Some(tool) = &mut event.tool {
        tool.id = json::first_text(extra, &["tool_call_id"]).map(String::from);
    }
    if let Some(command) = exit_code::finished_command(event) {
        command.exit_code = read_exit_code(payload);
    }
    Ok(())
}

/// Hermes also gives a code for a command that it has left in the background, refused or timed out.
fn read_exit_code(payload: &Value) -> Option<i32> {
    let result = RESULT.get(payload);
    let is_in_background = payload["tool_input"]["background"] == true || !result["pid"].is_null();
    if is_in_background || json::first_text(&result, &["error"]).is_some() {
        return None;
    }
    exit_code::in_field(&result["exit_code"])
}

fn localise(payload: &mut Value) {
    let mut extra = json!({"result": payload["tool_response"].take(), "user_message": payload["prompt"].take()});
    extra.as_object_mut().into_iter().for_each(|extra| extra.retain(|_, value| !value.is_null()));
    payload["extra"] = extra;
}

fn add_facts(payload: &mut Value, facts: &Facts) {
    if let Some(id) = facts.id {
        payload["extra"]["tool_call_id"] = id.into();
    }
    if let Some(code) = facts.exit_code {
        payload["extra"]["result"] = json!({"output": facts.output, "exit_code": code}).to_string().into();
    }
}

fn encode(call: &Call, decision: &Decision) -> Answer {
    let mut fields = Fields::default();
    if decision.is_denied() && call.can(Deny) {
        fields.decision("block", &decision.reason);
    }
    if call.can(Context) {
        fields.text("context", &decision.context);
    }
    fields.answer(decision)
}

/// Tells the hooks that the user has not accepted. With nobody to ask, Hermes skips those.
fn off_switch(machine: &Machine) -> OffSwitch {
    let accepts_all = std::env::var("HERMES_ACCEPT_HOOKS").is_ok_and(|value| matches!(value.as_str(), "1" | "true"));
    let accepted = (machine.read)(&machine.folder(Agent(&HERMES)).join("shell-hooks-allowlist.json"));
    Box::new(move |hook| {
        let mut approvals = accepted["approvals"].as_array().into_iter().flatten();
        let is_accepted = approvals.any(|it| it["event"] == hook.event && it["command"].as_str() == hook.command());
        !is_accepted && !accepts_all && hook.settings["hooks_auto_accept"] != true
    })
}

fn obstacles(machine: &Machine) -> Vec<Obstacle> {
    let is_skipped = off_switch(machine);
    let ours = machine.registrations(Agent(&HERMES));
    let waiting: Vec<_> = ours.iter().filter(|hook| is_skipped(hook)).map(|hook| hook.event.as_str()).collect();
    if waiting.is_empty() {
        return Vec::new();
    }
    let text = format!("Hermes skips Hookbox until you accept it, on {}", waiting.join(", "));
    vec![Obstacle::certain(
        text,
        "start `hermes` in a terminal and accept Hookbox's hooks, or once with --accept-hooks",
    )]
}

/// Hermes splits a command into words and starts it with no shell, one hook after another.
fn adjust_imported(_hook: &AgentHook, imported: CommandHook) -> Result<CommandHook> {
    let words = shlex::split(&imported.command).unwrap_or_default();
    let Some((program, args)) = words.split_first() else {
        bail!("its command has a quote that is never closed");
    };
    Ok(CommandHook { command: program.clone(), args: Some(args.into()), cwd: None, is_parallel: false, ..imported })
}
