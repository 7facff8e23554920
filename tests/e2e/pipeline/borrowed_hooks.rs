//! Claude Code's hooks, on the agents that run them too.

use crate::support::*;
use serde_json::{Value, json};

const RECORD: &str = "cat >> calls; echo '{}'";

fn claude_group(event: &str, matcher: &str, text: &str) -> Value {
    json!({"hooks": {event: [{"agent": "claude", "matcher": matcher, "hooks": [command(text)]}]}})
}

fn trusting_world() -> World {
    let mut world = World::new();
    world.user_settings(json!({"defaults": false, "trustedProjects": [world.project]}));
    world.env.insert("COPILOT_CLI".into(), "1".into());
    world
}

#[test]
fn after_an_import_cursor_still_runs_the_hooks_once() {
    let world = bare_world();
    let guard = json!({"matcher": "Bash", "hooks": [command("cat >> calls; echo no; exit 2")]});
    world.write(world.home.join(".claude/settings.json"), json!({"hooks": {"PreToolUse": [guard]}}).to_string());
    world.hookbox(&["import", "claude"]).succeeds();
    let event = world.payload("cursor/preToolUse.json");
    for registration in ["claude", "cursor"] {
        assert_eq!(world.run(registration, &event).json()["permission"], "deny");
    }
    assert_eq!(world.run("cursor", &world.payload("cursor/beforeShellExecution.json")).json(), json!({}));
    assert_eq!(world.read("calls"), format!("{event}\n"));
    // Copilot never read the user's settings of Claude Code.
    assert_eq!(world.run("copilot", &world.payload("copilot/preToolUse.json")).json(), json!({}));
}

#[test]
fn cursor_reads_matchers_and_events_in_its_own_words() {
    let world = trusting_world();
    let cases = [
        ("Edit", "Write", true),
        ("Read|Bash", "Shell", true),
        ("mcp__docs__search", "MCP:search", true),
        ("Bash", "Read", false),
    ];
    for (matcher, tool, fires) in cases {
        world.project_settings(claude_group("PreToolUse", matcher, "echo no; exit 2"));
        let input = json!({"command": "ls", "file_path": "a"});
        let event = with(world.payload("cursor/preToolUse.json"), json!({"tool_name": tool, "tool_input": input}));
        assert_eq!(world.run("cursor", &event).json()["permission"] == "deny", fires, "{matcher}");
    }
    world.project_settings(claude_group("UserPromptSubmit", "", "echo no; exit 2"));
    assert_eq!(world.run("claude", &world.payload("cursor/beforeSubmitPrompt.json")).json()["continue"], false);
    world.project_settings(claude_group("PreToolUse", "", "true"));
    assert_eq!(world.run("cursor", &world.payload("cursor/preToolUse.json")).all(), "{}\n");
}

#[test]
fn copilot_gives_a_projects_hooks_the_same_payload_once_by_either_route() {
    let events = [("PreToolUse", "preToolUse"), ("PostToolUse", "postToolUse"), ("Stop", "agentStop")];
    for (lent, own) in events {
        for is_own_first in [true, false] {
            let world = trusting_world();
            world.project_settings(claude_group(lent, "Bash", RECORD));
            let expected = world.payload(&format!("copilot/pascal/{lent}.json"));
            let mut routes = [("claude", expected.clone()), ("copilot", world.payload(&format!("copilot/{own}.json")))];
            routes.rotate_left(is_own_first.into());
            for (registration, event) in routes {
                world.run(registration, &event).succeeds();
                assert_eq!(serde_json::from_str::<Value>(&world.read("calls")).unwrap(), expected);
            }
        }
    }
}

#[test]
fn an_answer_means_what_it_meant_to_the_calling_agent() {
    let world = trusting_world();
    world.project_settings(claude_group("PreToolUse", "Bash", "exit 1"));
    assert_eq!(world.run("copilot", &world.payload("copilot/preToolUse.json")).json()["permissionDecision"], "deny");
    assert_eq!(world.run("cursor", &world.payload("cursor/preToolUse.json")).json(), json!({}));
    assert_eq!(world.run("codex", &world.payload("codex/PreToolUse.Bash.json")).json(), json!({}));
}
