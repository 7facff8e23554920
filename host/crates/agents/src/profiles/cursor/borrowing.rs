//! How Cursor runs the hooks in Claude Code's settings.

use crate::profiles::prelude::*;

pub(super) const BORROWER: Borrower = Borrower {
    recognises: super::recognises,
    drops_duplicates: true,
    events: &[
        ("PreToolUse", "preToolUse"),
        ("PostToolUse", "postToolUse"),
        ("UserPromptSubmit", "beforeSubmitPrompt"),
        ("Stop", "stop"),
        ("SubagentStop", "subagentStop"),
        ("SessionStart", "sessionStart"),
        ("SessionEnd", "sessionEnd"),
        ("PreCompact", "preCompact"),
    ],
    translate_matcher: Some(translate_matcher),
    ..Borrower::USUAL
};

fn translate_matcher(alternative: &str) -> String {
    let Some((before, rest)) = alternative.split_once("mcp__") else {
        return alternative.replace("Bash", "Shell").replace("Edit", "Write");
    };
    let tool = rest.split_once("__").map_or(rest, |(_, tool)| tool);
    format!("{before}MCP:{tool}")
}
