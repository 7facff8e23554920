//! DeepV Code. The program honours far less than its guide promises, so an answer carries the
//! fields of both.

use super::claude;
use super::gemini::{self, GEMINI};
use super::prelude::*;

pub(crate) static DEEPV: Profile = Profile {
    name: "deepv",
    title: "DeepV Code",
    evidence: Evidence::Source("1.0.280"),
    files: Files {
        folder: ".deepv",
        hooks: &[
            user("settings.json").for_hookbox(),
            shared(".deepv/settings.json"),
            shared(".deepvcode/settings.json").for_hookbox(),
        ],
        further_settings: &[
            ".deepvcode/hooks",
            "/etc/deepv-cli/settings.json",
            "deepv-cli/settings.json",
            "DeepVCli/settings.json",
        ],
        ..NO_FILES
    },
    setup: Setup {
        program: Some("dvcode"),
        wording: Wording {
            fixed: &[("type", "command")],
            command_types: &["command", "plugin"],
            // It reads neither switch, so a hook that has one still runs.
            keys: &["name", "sequential", "enabled", "disabled"],
            ..GEMINI.setup.wording
        },
        start: Start::LineForCmd,
        fails_closed: FailsClosed::Never,
        replaces_lists: true,
        rejects: &[],
        obstacles: USUAL_SETUP.obstacles,
        off_switch: |_| Box::new(|_| false),
        further_sources: USUAL_SETUP.further_sources,
        ..GEMINI.setup
    },
    events: EVENTS,
    tools: TOOLS,
    gaps: &[
        "If a tool's output holds a secret, Hookbox ends the turn.",
        "With `-p` it fires only `SessionStart`, and its editor extension fires nothing.",
    ],
    windows_shell: Shell::Cmd,
    // Stdout counts only with exit code 0.
    exit_2_blocks: false,
    recognises,
    tool_fields,
    refine,
    localise,
    add_facts,
    carried_output,
    encode,
    matches,
    read_hook,
    ..USUAL
};

/// The portable names are DeepV's own, so only the rest are here, and those with other arguments.
#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    read("read_file", "absolute_path"), edit("replace", "file_path", "new_string"),
    edit("multiedit", "filePath", "newString"), patch("patch"), fetch("web_fetch", "prompt"),
    by_arguments("batch"), by_arguments("lsp"), by_arguments("read_lints"), by_arguments("lint_fix"),
    by_arguments("ppt_generate"),
    plain("codesearch"), plain("get_skill_details"), plain("list_available_skills"), plain("ppt_outline"),
    plain("save_memory"),
];

const EVENTS: &[EventSpec] = &[
    EventSpec::new("BeforeAgent", Kind::BeforeAgent, &[Deny, Halt, Message]),
    EventSpec::new("BeforeTool", Kind::BeforeTool, &[Message]),
    EventSpec::new("AfterTool", Kind::AfterTool, &[Message]),
    EventSpec::new("AfterAgent", Kind::AfterAgent, &[Message]),
    EventSpec::new("SessionStart", Kind::SessionStart, &[Message]),
    EventSpec::new("SessionEnd", Kind::SessionEnd, &[Message]),
    EventSpec::new("PreCompress", Kind::PreCompress, &[Message]),
    // Version 1.0.280 never fires these four. Their abilities are the guide's.
    EventSpec::new("BeforeModel", Kind::BeforeModel, &[RewriteInput, Message]),
    EventSpec::new("AfterModel", Kind::AfterModel, &[RewriteOutput, Message]),
    EventSpec::new("BeforeToolSelection", Kind::BeforeToolSelection, &[RewriteInput]),
    EventSpec::new("Notification", Kind::Notification, &[Message]),
];

fn tool_fields<'a>(_event: &str, payload: &'a Value) -> Option<ToolFields<'a>> {
    let usual = ToolFields::usual(payload)?;
    Some(ToolFields { mcp: usual.name.split_once("__"), ..usual })
}

/// The prompt and the reply arrive as JSON text inside a string.
fn refine(_payload: &Value, event: &mut Event) -> Result<()> {
    for text in [&mut event.prompt, &mut event.reply].into_iter().flatten() {
        match serde_json::from_str(text) {
            Ok(Value::String(typed)) => *text = typed,
            Ok(parts @ Value::Array(_)) => *text = text_of(&parts),
            Ok(chunk) => {
                if let Some(parts) = chunk.pointer("/candidates/0/content/parts") {
                    *text = text_of(parts);
                }
            }
            Err(_) => {}
        }
    }
    if let Some(command) = exit_code::finished_command(event) {
        gemini::commands::read_full_result(command);
    }
    Ok(())
}

fn recognises(payload: &Value) -> bool {
    payload["transcript_path"] == ""
}

fn localise(payload: &mut Value) {
    localise::wrap_output(payload, "content");
}

fn add_facts(payload: &mut Value, facts: &Facts) {
    if let Some(code) = facts.exit_code {
        payload["tool_response"] = json!({"content": gemini::commands::full_result(facts.output, code)});
    }
}

fn encode(call: &Call, decision: &Decision) -> Answer {
    let (mut fields, mut specific) = (Fields::default(), Fields::default());
    if decision.is_denied() {
        fields.decision("deny", &decision.reason);
    }
    if decision.halt || (decision.is_denied() && call.can(Deny)) {
        fields.set("action", "stop").set("continue", false);
        fields.text("reason", &decision.reason).text("stopReason", &decision.reason);
    } else if let Some(response) = &decision.model_response {
        fields.set("action", "modify_response").set("modifications", json!({"response": response}));
    } else if let Some(request) = &decision.model_request {
        fields.set("action", "modify_request").set("modifications", json!({"contents": request["messages"]}));
    }
    if call.event().kind == Kind::BeforeTool {
        claude::permission(&mut specific, decision);
    }
    specific.set("llm_request", decision.model_request.clone());
    specific.set("llm_response", decision.model_response.clone());
    specific.set("toolConfig", gemini::tool_config(call, decision));
    specific.text("additionalContext", &decision.context);
    fields.text("systemMessage", &decision.message);
    fields.specific(call.name(), specific, decision);
    fields.answer(decision)
}

fn matches(pattern: &str, call: &Call) -> Result<bool> {
    // An invalid pattern is compared as text.
    Ok(gemini::matches(pattern, call).unwrap_or(call.native_subject() == Some(pattern.trim())))
}

fn read_hook(call: &Call, exit: &Exit) -> Result<Outcome> {
    match (exit.code, exit.json()) {
        (0, Some(answer)) => gemini::DIALECT.read(&answer, call.event().kind),
        (0, None) => Ok(hook_exit::message(&exit.stdout)),
        (2, _) if !exit.stderr.is_empty() => Ok(Outcome::deny(Some(exit.stderr.clone()))),
        _ => Err(exit.failure()),
    }
}

/// A tool's result goes to the model as the next prompt, which a hook can stop.
fn carried_output(call: &Call) -> Option<Value> {
    if call.event().kind != Kind::BeforeAgent {
        return None;
    }
    let parts = json::parse_nested(call.payload()["prompt"].as_str()?).filter(Value::is_array)?;
    let responses = parts.as_array()?.iter().filter_map(|part| part.get("functionResponse"));
    let results: Vec<&Value> = responses.clone().map(|response| &response["response"]).collect();
    let tool = responses.clone().next()?["name"].as_str()?;
    Some(json!({"hook_event_name": "AfterTool", "tool_name": tool, "tool_response": results}))
}
