//! What is particular to the agents that speak a dialect of Claude Code's protocol.

use super::*;

#[test]
fn vs_code_starts_claudes_entry_without_its_arguments_and_is_answered() {
    let world = World::new();
    let answer = |command: &str| {
        let event = json!({
            "hookEventName": "PreToolUse", "sessionId": "s1", "cwd": world.project,
            "tool_name": "run_in_terminal", "tool_input": {"command": command, "explanation": "A step"},
        });
        finish(&mut world.command(&[]), event.to_string().as_bytes()).succeeds().json()
    };
    assert_eq!(answer("git status"), json!({}));
    assert_eq!(answer("rm -rf ~")["hookSpecificOutput"]["permissionDecision"], "deny");
}

/// Kimi Code's event after a tool whose output was longer than it shows.
fn cut_short(world: &World, tool: &str, input: Value, shown: &str) -> Value {
    let changes = json!({"tool_name": tool, "tool_input": input, "tool_output": format!("{shown:<2000}")});
    with(world.payload("kimi/PostToolUse.Bash.json"), changes)
}

#[test]
fn a_secret_past_what_kimi_shows_of_a_file_is_kept_from_the_model() {
    let world = World::new();
    let padding = "line\n".repeat(1000);
    world.write("secret", format!("{padding}{}\n", token()));
    world.write("plain", &padding);
    let answer = |path| world.run("kimi", &cut_short(&world, "Read", json!({"path": path}), "line")).succeeds().json();
    assert_eq!(answer("plain"), json!({}));
    let answer = answer("secret");
    let replacement = answer["hookSpecificOutput"]["updatedToolOutput"].as_str().unwrap();
    assert!(!replacement.contains(&token()), "{replacement}");
}

#[test]
fn output_that_kimi_has_cut_short_is_not_logged_as_checked() {
    let world = World::new();
    let answer = |shown: &str| world.run("kimi", &cut_short(&world, "Bash", json!({"command": "make"}), shown)).json();
    answer("done");
    assert_has(&world.hookbox(&["log", "--json"]).succeeds().stdout, &["past the first 2,000 characters"]);
    let redacted = answer(&token());
    assert_has(text(&redacted["hookSpecificOutput"]["updatedToolOutput"]), &["[REDACTED:", "withheld the rest"]);
}
