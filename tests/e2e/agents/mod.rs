//! What each agent sends, and the answers that it gets.

mod answers;
mod carried;
mod conformance;
mod decoding;
mod dialects;
mod facts;
mod manual;
mod results;
mod tools;

use crate::support::*;
use serde_json::Value;
use serde_json::json;

/// Every agent but `generic`, which has neither files nor a wire format of its own.
fn real_agents() -> impl Iterator<Item = hookbox_agents::Agent> {
    hookbox_agents::Agent::ALL.into_iter().filter(|agent| *agent != hookbox_agents::Agent::GENERIC)
}

/// The agent's event before one of its own tools.
fn before(agent: &str, name: &str, arguments: Value) -> Value {
    let mut event = before_shell(agent, "ls");
    match agent {
        "generic" => event["tool"] = json!({"name": name, "arguments": arguments}),
        "copilot" => event = with(event, json!({"toolName": name, "toolArgs": arguments})),
        _ => event = with(event, json!({"tool_name": name, "tool_input": arguments})),
    }
    event
}

/// Why the agent holds the action back, by a deny or an ask, if it does.
#[track_caller]
fn objection(world: &World, agent: &str, event: &Value) -> Option<String> {
    let answer = world.run(agent, event).succeeds().json();
    let reasons = [
        "/hookSpecificOutput/permissionDecisionReason",
        "/permissionDecisionReason",
        "/reason",
        "/user_message",
        "/deny",
    ];
    reasons.iter().find_map(|pointer| answer.pointer(pointer)?.as_str()).map(String::from)
}

/// A token in GitHub's format, put together here so that no scanner finds one in this file.
fn token() -> String {
    ["ghp", "x7Kq2Lm9Vb4Nc8Zr1Ts6Yw3Hd5Fg0JpAeU2i"].join("_")
}
