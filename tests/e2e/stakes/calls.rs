//! MCP calls and syntax errors, under the default settings.

use super::*;
use serde_json::json;

#[test]
fn an_agents_mcp_calls_reach_the_guard() {
    let world = World::new();
    for (name, arguments, expected) in [
        ("mcp__db__execute_sql", json!({"query": "DROP TABLE orders"}), Some("[database-wipe]")),
        ("mcp__github__delete_branch", json!({"branch": "a"}), Some("[hosted-delete]")),
        ("mcp__aws__call_aws", json!({"cli_command": "aws s3 rb s3://b --force"}), Some("[cloud-teardown]")),
        ("mcp__db__execute_sql", json!({"query": "SELECT 1"}), None),
    ] {
        let event = with(before_shell("claude", "ls"), json!({"tool_name": name, "tool_input": arguments}));
        let answer = world.run("claude", &event).all();
        match expected {
            Some(rule) => assert_has(answer, &["\"ask\"", rule]),
            None => assert!(!answer.contains("permissionDecision"), "{answer}"),
        }
    }
}

#[test]
fn a_true_syntax_error_goes_back_to_the_model() {
    let world = World::new();
    assert_stops(&world, "ls src/app/(public)/", "deny", &["[syntax-error]"]);
    assert_stops(&world, &format!("{}ls", "sudo ".repeat(100)), "ask", &["[unchecked]"]);
}
