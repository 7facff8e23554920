//! claw-code and mini_claude_code. Their versions cannot be told apart and the older ones read no
//! JSON, so answers use only what all of them honour: the exit code and plain stdout.

use super::prelude::*;

pub(crate) static CLAW: Profile = Profile {
    name: "claw",
    title: "claw",
    evidence: Evidence::Source("August 2026"),
    files: Files {
        folder: ".claw",
        moved_by: Some(moves("CLAW_CONFIG_HOME", "~/.claw")),
        hooks: &[
            user("../.claw.json"),
            user("settings.json").for_hookbox(),
            shared(".claw.json"),
            shared(".claw/settings.json"),
            local(".claw/settings.local.json").for_hookbox(),
        ],
        further_settings: &[],
        logins: &[".claw/credentials.json"],
        further_moves: &[moves("CLAUDE_CONFIG_HOME", "~/.claude")],
        transcripts: None,
    },
    setup: Setup {
        // claw has no timeout, and an imported hook needs one.
        wording: Wording {
            grouping: Grouping::Optional,
            timeout: None,
            default_seconds: &[("*", 600.0)],
            ..Wording::USUAL
        },
        start: Start::LineForCmd,
        fails_closed: FailsClosed::ByDefault,
        has_regex_matchers: false,
        replaces_lists: true,
        off_switch: |_| Box::new(|_| false),
        // After a tool claw only marks the result, where Hookbox's `block` would withhold it.
        adjust_imported: |hook, imported| {
            Ok(CommandHook { is_parallel: false, blocks_on_failure: hook.event == "PreToolUse", ..imported })
        },
        ..USUAL_SETUP
    },
    events: EVENTS,
    tools: TOOLS,
    hook_shell: &["sh", "-lc"],
    model_reads_messages: true,
    recognises,
    tool_fields,
    localise,
    encode,
    matches,
    read_hook,
    ..USUAL
};

#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    shell("bash", "command"), powershell("PowerShell", "command"), read("read_file", "path"),
    write("write_file", "path", "content"), edit("edit_file", "path", "new_string"),
    edit("NotebookEdit", "notebook_path", "new_source"), glob("glob_search", "path"), search("grep_search", "path"),
    fetch("WebFetch", "url"), web_search("WebSearch"),
];

const EVENTS: &[EventSpec] = &[
    EventSpec::new("PreToolUse", Kind::BeforeTool, &[Deny, Context, Message]),
    EventSpec::new("PostToolUse", Kind::AfterTool, &[Deny, Context, Message]),
    EventSpec::new("PostToolUseFailure", Kind::AfterTool, &[Deny, Context, Message]),
];

const DIALECT: Dialect = Dialect {
    verdicts: &[
        (
            "/decision",
            "/reason",
            &[("block", Verdict::Deny), ("allow", Verdict::NoOpinion), ("approve", Verdict::NoOpinion)],
        ),
        PERMISSION,
    ],
    input: &[UPDATED_INPUT],
    output: &[],
    steers_model: false,
    ..PORTABLE
};

fn tool_fields<'a>(_event: &str, payload: &'a Value) -> Option<ToolFields<'a>> {
    let failed = payload.get("tool_error").is_some();
    Some(ToolFields {
        output: Slot::At(if failed { "/tool_error" } else { "/tool_output" }),
        is_error: failed || payload["tool_result_is_error"] == true,
        ..ToolFields::usual(payload)?
    })
}

fn recognises(payload: &Value) -> bool {
    payload.get("tool_input_json").is_some()
}

fn localise(payload: &mut Value) {
    localise::rename(payload, "tool_response", "tool_output");
}

fn encode(_call: &Call, decision: &Decision) -> Answer {
    let reason = if decision.is_denied() { decision.reason.as_str() } else { "" };
    let parts = [reason, &decision.context, &decision.message];
    let mut stdout = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n");
    // claw would read such text as JSON.
    if stdout.trim_start().starts_with(['{', '[']) {
        stdout.insert_str(0, "Hookbox: ");
    }
    // claw reads nothing until the hook exits, so more than a pipe holds would hang it.
    stdout.truncate(stdout.floor_char_boundary(60_000));
    Answer { stdout, exit_code: if decision.is_denied() { 2 } else { 0 }, ..Answer::default() }
}

/// A matcher lists whole names in any letter case, split at `,` or `|`. Only `*` is a wildcard.
fn matches(pattern: &str, call: &Call) -> Result<bool> {
    let as_regex = |name: &str| name.trim().split('*').map(regress::escape).collect::<Vec<_>>().join(".*");
    let regex = pattern.to_ascii_lowercase().split([',', '|']).map(as_regex).collect::<Vec<_>>().join("|");
    patterns::whole(&regex, &[&call.native_subject().unwrap_or_default().to_ascii_lowercase()])
}

fn read_hook(call: &Call, exit: &Exit) -> Result<Outcome> {
    let outcome = match exit.json() {
        Some(answer) => DIALECT.read(&answer, call.event().kind)?,
        None => hook_exit::message(&exit.stdout),
    };
    match exit.code {
        0 => Ok(outcome),
        2 => Ok(Outcome::deny(outcome.reason.or(outcome.message))),
        _ => Err(exit.failure()),
    }
}
