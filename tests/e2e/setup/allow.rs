use super::*;
use serde_json::json;

fn asking() -> Value {
    answering(json!({"decision": "ask", "reason": "are you sure"}))
}

#[track_caller]
fn id_in(ran: &Ran) -> String {
    let (_, rest) = ran.stdout.split_once("hookbox allow ").unwrap_or_else(|| panic!("no id in {ran:?}"));
    rest[..10].into()
}

#[test]
fn where_an_agent_cannot_ask_the_user_lets_that_exact_call_through_once() {
    for agent in ["codex", "gemini", "cursor", "opencode", "claw"] {
        let world = World::new();
        world.only("BeforeTool", &[asking()]);
        let is_refused = |text| {
            let ran = world.run(agent, &before_shell(agent, text));
            ran.stdout.contains("are you sure") && (ran.stdout.contains("deny") || ran.code == Some(2))
        };
        let id = id_in(&world.run(agent, &before_shell(agent, "make deploy")));
        assert_has(world.hookbox(&["allow", &id]).succeeds().stdout, &["make deploy", "are you sure", agent]);
        assert_has(world.hookbox(&["allow", &id]).fails().stderr, &["no call with the id"]);
        assert!(is_refused("make deploy now"), "{agent}");
        assert!(!is_refused("make deploy"), "{agent}");
        assert!(is_refused("make deploy"), "{agent}");
    }
}

#[test]
fn it_never_lifts_a_deny() {
    let (world, event) = (World::new(), before_shell("codex", "make deploy"));
    let id = id_in(&world.only("BeforeTool", &[asking()]).run("codex", &event));
    world.hookbox(&["allow", &id]).succeeds();
    let ran = world.only("BeforeTool", &[asking(), command("echo never; exit 2")]).run("codex", &event);
    assert_eq!(ran.json()["hookSpecificOutput"]["permissionDecision"], "deny");
    assert!(!ran.stdout.contains("hookbox allow"));
    world.hookbox(&["allow", "../../x"]).fails();
}
