//! Output that an agent hands to the model in an event of another kind.

use super::*;

#[test]
fn output_in_another_event_is_stopped_if_it_would_be_redacted() {
    let world = World::new();
    let events = |output: &str| {
        let notice = format!("<task-notification>\n<event>{output}</event>\n</task-notification>");
        let results = json!([{"functionResponse": {"name": "read_file", "response": {"output": output}}}]);
        [
            ("claude", with(world.payload("claude/UserPromptSubmit.json"), json!({"prompt": notice}))),
            ("cursor", with(world.payload("cursor/beforeReadFile.json"), json!({"content": output}))),
            ("cursor", with(world.payload("cursor/beforeTabFileRead.json"), json!({"content": output}))),
            ("deepv", with(world.payload("deepv/BeforeAgent.json"), json!({"prompt": results.to_string()}))),
        ]
    };
    for (agent, event) in events("all is well") {
        assert_eq!(objection(&world, agent, &event), None, "{agent}");
    }
    for (agent, event) in events(&token()) {
        let reason = objection(&world, agent, &event).unwrap_or_else(|| panic!("{agent} passed {event}"));
        assert_has(&reason, &["cannot be redacted"]);
        assert!(!reason.contains(&token()), "{reason}");
    }
}

#[test]
fn a_prompt_that_the_user_typed_is_not_taken_for_output() {
    let world = World::new();
    let event = with(world.payload("claude/UserPromptSubmit.json"), json!({"prompt": format!("Use {}", token())}));
    assert_eq!(objection(&world, "claude", &event), None);
}
