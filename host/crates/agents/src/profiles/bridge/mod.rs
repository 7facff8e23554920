//! The protocol between Hookbox and the plugin that `hookbox install` writes for an agent that runs
//! JavaScript in place of hooks. The plugin is `bridge.js`, followed by the agent's adapter.
//!
//! An event has `hook_event_name`, `agent`, `session_id` and `cwd`. Where they apply, it has `tool_name`,
//! `tool_call_id`, `tool_input`, `tool_response`, `exit_code`, `is_error`, `mcp_servers`, `prompt`,
//! `last_assistant_message`, `stop_hook_active` and `has_ui`. An answer may have `deny`, `ask`, `halt`, `tool_input`,
//! `tool_response`, `context` and `message`. Plugins that are already installed rely on these, so they may only be
//! added to.

use super::prelude::*;

pub(super) const OPENCODE_PLUGIN: Plugin = Plugin::new(include_str!("opencode.js"));
pub(super) const PI_PLUGIN: Plugin = Plugin::new(include_str!("pi.js"));
pub(super) const OPENCLAW_PLUGIN: Plugin = Plugin::new(include_str!("openclaw.js"));
pub(super) const CLINE_PLUGIN: Plugin = Plugin::new(include_str!("cline.js"));

// Every adapter sends its agent's events under the names that OpenCode 1 has for them.
pub(super) const BEFORE_TOOL: &str = "tool.execute.before";
pub(super) const AFTER_TOOL: &str = "tool.execute.after";
pub(super) const PROMPT: &str = "chat.message";
pub(super) const TURN_END: &str = "session.idle";
pub(super) const SESSION_START: &str = "session.created";
pub(super) const SESSION_END: &str = "session.deleted";
pub(super) const COMPACTION: &str = "experimental.session.compacting";

/// What the agents that load the plugin have in common.
pub(super) const BRIDGE: Profile = Profile {
    setup: Setup { start: Start::Plugin, fails_closed: FailsClosed::Plugin, ..USUAL_SETUP },
    exit_2_blocks: false,
    tool_fields: |_, payload| tool_fields(payload),
    add_facts,
    is_able,
    encode,
    ..USUAL
};

impl Plugin {
    /// The bridge and the adapter as one module, which exports only what the adapter does.
    pub fn source(&self) -> String {
        let bridge = include_str!("bridge.js").replace("\nexport ", "\n");
        let (_import, adapter) = self.adapter.split_once(r#""./bridge.js";"#).expect("each adapter imports the bridge");
        format!("{}{adapter}", bridge.trim_end())
    }
}

pub(super) fn tool_fields(payload: &Value) -> Option<ToolFields<'_>> {
    let usual = ToolFields::usual(payload)?;
    let has_failed = payload["is_error"] == true || payload["exit_code"].as_i64().is_some_and(|code| code != 0);
    Some(ToolFields { is_error: usual.is_error || has_failed, ..usual })
}

fn add_facts(payload: &mut Value, facts: &Facts) {
    payload["tool_call_id"] = facts.id.into();
    payload["exit_code"] = facts.exit_code.into();
}

/// A plugin says so when it has no way to reach the user.
fn is_able(ability: Ability, call: &Call) -> bool {
    !matches!(ability, Ask | Message) || call.payload()["has_ui"] != false
}

fn encode(call: &Call, decision: &Decision) -> Answer {
    let mut fields = Fields::default();
    if decision.is_denied() {
        fields.set("deny", stated_reason(decision));
    } else if decision.verdict == Verdict::Ask {
        fields.set("ask", stated_reason(decision));
    }
    if decision.halt {
        fields.set("halt", true);
    }
    fields.set("tool_input", decision.arguments.clone());
    if decision.output.is_some() {
        fields.set("tool_response", call.tool_output().map(std::borrow::Cow::into_owned));
    }
    fields.text("context", &decision.context).text("message", &decision.message);
    fields.answer(decision)
}

/// To a plugin, an empty reason would read as no objection.
fn stated_reason(decision: &Decision) -> &str {
    if decision.reason.is_empty() { "A hook objects to this." } else { &decision.reason }
}
