//! The profile from which the others start.

use super::prelude::*;
use crate::hook_answer;

/// The habits that most agents share.
pub(super) const USUAL: Profile = Profile {
    name: "",
    title: "",
    evidence: Evidence::Source(""),
    files: NO_FILES,
    setup: USUAL_SETUP,
    events: &[],
    tools: &[],
    gaps: &[],
    project_variable: None,
    hook_shell: &["sh", "-c"],
    windows_shell: Shell::Posix,
    hides_session_folder: false,
    keeps_shell_folder: false,
    exit_2_blocks: true,
    shows_whole_output: true,
    model_reads_messages: false,
    borrower: None,
    recognises: |_| false,
    event_name: |payload| payload["hook_event_name"].as_str().or(payload["hookEventName"].as_str()),
    renamed_event: |_, _| None,
    tool_fields: |_, payload| ToolFields::usual(payload),
    model_fields: (Slot::At("/llm_request"), Slot::At("/llm_response")),
    states_facts: |_| false,
    refine: |_, _| Ok(()),
    localise: |_| {},
    add_facts: |_, _| {},
    is_able: |_, _| true,
    action_key: |_| None,
    carry_key: |_| None,
    carried_output: |_| None,
    unseen: |_| None,
    encode: portable_answer,
    matches: matches_anywhere,
    read_hook: hook_answer::portable,
};

fn portable_answer(_call: &Call, decision: &Decision) -> Answer {
    Answer { stdout: serde_json::to_string(decision).expect("a decision has only text keys"), ..Answer::default() }
}

fn matches_anywhere(pattern: &str, call: &Call) -> Result<bool> {
    match call.native_subject() {
        Some(subject) => patterns::anywhere(pattern, &[subject]),
        None => Ok(true),
    }
}
