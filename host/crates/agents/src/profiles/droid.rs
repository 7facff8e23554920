//! Factory Droid, a dialect of Claude Code. It is known from its documentation alone.

use super::claude::CLAUDE;
use super::prelude::*;

pub(crate) static DROID: Profile = Profile {
    name: "droid",
    title: "Factory Droid",
    evidence: Evidence::Docs("July 2026"),
    files: Files {
        folder: ".factory",
        // Making a `hooks.json` would switch off the hooks in `settings.json`.
        hooks: &[
            user("settings.json").for_hookbox(),
            user("hooks/hooks.json").for_hookbox().in_place_of_previous().laid_out(Layout::AtRoot),
            user("hooks.json").for_hookbox().in_place_of_previous().laid_out(Layout::AtRoot),
            shared(".factory/settings.json").for_hookbox(),
            shared(".factory/hooks/hooks.json").for_hookbox().in_place_of_previous().laid_out(Layout::AtRoot),
            shared(".factory/hooks.json").for_hookbox().in_place_of_previous().laid_out(Layout::AtRoot),
        ],
        further_settings: &[".factory/hooks", ".factory/settings.local.json"],
        logins: &[".factory/auth*"],
        ..NO_FILES
    },
    setup: Setup { fails_closed: FailsClosed::Shell(OR_REFUSE_UNLESS_DENIED), ..USUAL_SETUP },
    // Others report that only exit code 2 stops a tool, so an ask is not relied on.
    events: &[
        EventSpec::new("PreToolUse", Kind::BeforeTool, &[Deny, Approve, Halt, RewriteInput, Message]).by_exit_code(),
        EventSpec::new("PostToolUse", Kind::AfterTool, &[Deny, Halt, Message]),
        EventSpec::new("UserPromptSubmit", Kind::BeforeAgent, &[Deny, Halt, Context, Message]).by_exit_code(),
        EventSpec::new("Stop", Kind::AfterAgent, &[Deny, Halt, Message]),
        EventSpec::new("SubagentStop", Kind::Other, &[Deny, Halt, Message]),
        EventSpec::new("SessionStart", Kind::SessionStart, &[Context, Message]),
        EventSpec::new("SessionEnd", Kind::SessionEnd, &[Message]),
        EventSpec::new("PreCompact", Kind::PreCompress, &[Message]),
        EventSpec::new("Notification", Kind::Notification, &[Message]),
    ],
    tools: &[
        shell("Execute", "command"),
        read("Read", "file_path"),
        write("Create", "file_path", "content"),
        edit("Edit", "file_path", "new_str"),
        patch("ApplyPatch"),
        glob("Glob", "folder"),
        search("Grep", "path"),
        fetch("FetchUrl", "url"),
        web_search("WebSearch"),
        subagent("Task"),
    ],
    gaps: &["If a tool's output holds a secret, Hookbox ends the turn."],
    project_variable: Some("FACTORY_PROJECT_DIR"),
    refine: USUAL.refine,
    add_facts: |payload, facts| payload["permission_mode"] = facts.permission_mode.into(),
    is_able: |ability, call| ability != RewriteInput || call.keeps_arguments(),
    carried_output: USUAL.carried_output,
    ..CLAUDE
};
