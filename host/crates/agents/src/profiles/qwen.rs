//! Qwen Code. Its settings, events and answers are Claude Code's, and its tools and results Gemini CLI's.

use super::claude::{self, CLAUDE};
use super::gemini::{self, GEMINI};
use super::prelude::*;

pub(crate) static QWEN: Profile = Profile {
    name: "qwen",
    title: "Qwen Code",
    evidence: Evidence::Live("0.24.4"),
    files: Files {
        folder: ".qwen",
        moved_by: Some(moves("QWEN_HOME", "~/.qwen")),
        hooks: &[user("settings.json").for_hookbox(), shared(".qwen/settings.json").for_hookbox()],
        further_settings: &[".qwen/hooks", ".qwen/extensions", ".qwen/trustedFolders.json", "/etc/qwen-code"],
        logins: &[".qwen/oauth_creds.json"],
        ..NO_FILES
    },
    setup: Setup {
        wording: Wording {
            description: Some("description"),
            keys: &["name", "env", "sequential", "async", "shell"],
            ..Wording::USUAL
        },
        longest_timeouts: &[("*", MILLISECONDS_FROM as u64 - 1)],
        merges_duplicates: true,
        obstacles: |machine| Vec::from_iter(machine.off_by(&machine.paths(Agent(&QWEN)), "disableAllHooks", true)),
        adjust_imported,
        further_sources: |machine| vec![Source::file(machine, machine.system.join("qwen-code/settings.json"))],
        ..USUAL_SETUP
    },
    events: &[
        // Its docs promise an approval, a rewrite and context here, but it ignores all three.
        EventSpec::new("PreToolUse", Kind::BeforeTool, &[Deny, Ask]),
        EventSpec::new("PostToolUse", Kind::AfterTool, &[Deny, RewriteOutput, Context]),
        EventSpec::new("PostToolUseFailure", Kind::AfterTool, &[Defers(&Halt)]),
        EventSpec::new("PostToolBatch", Kind::Other, &[Enforces, Deny, Halt]),
        EventSpec::new("UserPromptSubmit", Kind::BeforeAgent, &[Deny, Context]),
        EventSpec::new("Stop", Kind::AfterAgent, &[Deny]),
        EventSpec::new("SessionStart", Kind::SessionStart, &[Context]),
        EventSpec::new("SessionEnd", Kind::SessionEnd, &[]),
        EventSpec::new("PreCompact", Kind::PreCompress, &[]),
        EventSpec::new("Notification", Kind::Notification, &[]),
        EventSpec::new("SubagentStop", Kind::Other, &[Deny]),
        EventSpec::observed("SubagentStart"),
        EventSpec::observed("PostCompact"),
        EventSpec::observed("StopFailure"),
    ],
    tools: TOOLS,
    gaps: &[
        "A failed tool's output cannot be redacted. If it holds a secret, Hookbox ends the turn.",
        "What a `monitor` prints reaches the model unredacted.",
    ],
    project_variable: Some("QWEN_PROJECT_DIR"),
    hook_shell: GEMINI.hook_shell,
    windows_shell: Shell::Cmd,
    recognises: |payload| {
        payload["timestamp"].is_string()
            && payload["transcript_path"].as_str().is_some_and(|path| path.contains(".qwen"))
    },
    renamed_event,
    tool_fields: |_, payload| Some(ToolFields { unseen_output: &["returnDisplay"], ..ToolFields::usual(payload)? }),
    refine,
    localise: GEMINI.localise,
    add_facts,
    carried_output: USUAL.carried_output,
    encode,
    matches: claude::matches_with_aliases,
    read_hook: USUAL.read_hook,
    ..CLAUDE
};

/// A timeout below this is in seconds.
const MILLISECONDS_FROM: u32 = 1000;

/// Hooks see `tool_call` under the name of the tool that it calls.
#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    shell(SHELL, "command"), shell("monitor", "command"), edit("edit", "file_path", "new_string"),
    edit("notebook_edit", "notebook_path", "new_source"), search("grep_search", "path"), web_search("web_search"),
    subagent("agent"), plain("skill").known_as("use_skill"), odd("exit_worktree", claude::exit_worktree),
    by_arguments("artifact"), by_arguments("display_image"), by_arguments("lsp"), by_arguments("read_mcp_resource"),
    by_arguments("record_artifact"), by_arguments("tool_call"), by_arguments("workflow"), by_arguments("zoom_image"),
    plain("ask_user_question"), plain("create_sub_session"), plain("cron_create"), plain("cron_delete"),
    plain("cron_list"), plain("enter_plan_mode"), plain("enter_worktree"), plain("exec"), plain("exit_plan_mode"),
    plain("get_goal"), plain("image_gen"), plain("list_agents"), plain("loop_wakeup"), plain("propose_goal"),
    plain("record_source"), plain("report_findings"), plain("request_shutdown"), plain("save_memory"),
    plain("send_message"), plain("structured_output"), plain("task_create"), plain("task_list"), plain("task_stop"),
    plain("task_update"), plain("team_create"), plain("team_delete"), plain("team_plan_approval"),
    plain("tool_search"), plain("update_goal"),
];

/// `UserPromptSubmit` also fires after each tool's result, with no prompt.
fn renamed_event(name: &str, payload: &Value) -> Option<&'static str> {
    (name == "UserPromptSubmit" && payload["prompt"] == "").then_some("ToolResultSubmit")
}

fn refine(_payload: &Value, event: &mut Event) -> Result<()> {
    if let Some(command) = exit_code::finished_command(event) {
        gemini::commands::read_full_result(command);
    }
    Ok(())
}

fn add_facts(payload: &mut Value, facts: &Facts) {
    localise::add_mode_and_id(payload, facts);
    match facts.exit_code {
        None => {}
        Some(0) => payload["tool_response"] = json!({"llmContent": gemini::commands::full_result(facts.output, 0)}),
        Some(code) => localise::into_failure(payload, gemini::commands::full_result(facts.output, code)),
    }
}

/// After a tool, the reason for stopping takes the place of the output, and the turn goes on.
fn encode(call: &Call, decision: &Decision) -> Answer {
    match answer::result_in_place(decision) {
        Some(result) if call.is_named("PostToolUse") => {
            let mut fields = Fields::default();
            fields.set("continue", false).text("stopReason", &result);
            fields.answer(decision)
        }
        _ => (CLAUDE.encode)(call, decision),
    }
}

fn adjust_imported(hook: &AgentHook, mut imported: CommandHook) -> Result<CommandHook> {
    if imported.timeout_ms >= MILLISECONDS_FROM * 1000 {
        imported.timeout_ms /= 1000;
    }
    (GEMINI.setup.adjust_imported)(hook, imported)
}
