//! Imported hooks that answer the agent's permission prompt.

use super::*;
use serde_json::json;

fn deciding(decision: Value) -> Value {
    answering(json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}))
}

/// The decision that the agent gets once these hooks of its own have been imported.
fn decision(agent: &str, matcher: &str, hooks: &[Value]) -> Value {
    let world = bare_world();
    let settings = json!({"hooks": {"PermissionRequest": [{"matcher": matcher, "hooks": hooks}]}});
    let file = world.write(user_file(&world, agent), settings.to_string());
    assert!(!world.hookbox(&["import", agent]).succeeds().stdout.contains("stays"));
    assert_has(read_json(&world, file)["hooks"]["PermissionRequest"].to_string(), &["--agent"]);
    let event = world.payload(&format!("{agent}/PermissionRequest.Bash.json"));
    world.run(agent, &event).succeeds().json()["hookSpecificOutput"]["decision"].take()
}

#[test]
fn an_allow_and_a_deny_reach_the_agent() {
    let (allow, deny) = (json!({"behavior": "allow"}), json!({"behavior": "deny", "message": "Not now."}));
    let both = [deciding(allow.clone()), deciding(deny.clone())];
    for agent in ["claude", "codex"] {
        assert_eq!(decision(agent, "Bash", &both[..1]), allow);
        assert_eq!(decision(agent, "Bash", &both), deny);
        assert_eq!(decision(agent, "Read", &both), Value::Null);
        assert_eq!(decision(agent, "Bash", &[command("true")]), Value::Null);
    }
}

#[test]
fn further_fields_go_with_their_own_verdict_only() {
    let allow = json!({"behavior": "allow", "updatedInput": {"command": "ls"}, "updatedPermissions": []});
    let deny = json!({"behavior": "deny", "message": "Stop.", "interrupt": true});
    for alone in [&allow, &deny] {
        assert_eq!(decision("claude", "", &[deciding(alone.clone())]), *alone);
    }
    let plain_deny = json!({"behavior": "deny", "message": "No."});
    assert_eq!(decision("claude", "", &[deciding(allow.clone()), deciding(plain_deny.clone())]), plain_deny);
    assert_eq!(decision("codex", "", &[deciding(allow)]), Value::Null, "Codex would run the old input");
}

#[test]
fn what_the_agent_did_not_take_for_an_answer_is_still_none() {
    let of_other_events = [
        answering(json!({"decision": "approve"})),
        answering(json!({"hookSpecificOutput": {"permissionDecision": "allow"}})),
    ];
    for agent in ["claude", "codex"] {
        assert_eq!(decision(agent, "", &of_other_events), Value::Null);
    }
    let exit_2 = [command("echo No. >&2; exit 2")];
    assert_eq!(decision("claude", "", &exit_2), Value::Null);
    assert_eq!(decision("codex", "", &exit_2)["behavior"], "deny");
}

#[test]
fn a_portable_hook_without_an_opinion_leaves_the_prompt_alone() {
    for (agent, event, sample) in [
        ("claude", "PermissionRequest", "claude/PermissionRequest.Bash.json"),
        ("codex", "PermissionRequest", "codex/PermissionRequest.Bash.json"),
        ("claude", "Notification", "claude/Notification.json"),
    ] {
        let world = World::new();
        world.user_settings(settings(event, &[command("touch told")]));
        assert_eq!(world.run(agent, &world.payload(sample)).succeeds().json(), json!({}));
        assert!(world.has("told"));
    }
}
