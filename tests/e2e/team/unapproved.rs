//! Rules and guards that hold no grant apply from the first clone.

use super::*;

const WORDS: &str = "Ask platform.";

fn clone_with(settings: Value) -> World {
    let world = bare_world();
    world.project_settings(settings);
    world
}

#[test]
fn a_rule_applies_at_once_and_only_the_user_reads_its_words_until_it_is_approved() {
    let world = clone_with(json!({"rules": rules(1)}));
    let decision = world.decide(&shell("terraform destroy"));
    assert_verdict(&decision, "deny", &["A rule in the project's settings"]);
    assert!(!text(&decision["reason"]).contains(WORDS) && !text(&decision["reason"]).contains("no-destroy"));
    assert_has(text(&decision["message"]), &[WORDS, "settings.json:1", "hookbox trust"]);
    assert_has(world.hookbox(&["log"]).stdout, &[WORDS]);
    assert_eq!(world.decide(&shell("ls")), json!({"verdict": "no-opinion"}));

    approve(&world);
    assert_verdict(&world.decide(&shell("terraform destroy")), "deny", &[WORDS]);
}

#[test]
fn no_agent_gets_its_words_in_a_field_that_the_model_reads() {
    let world = clone_with(json!({"rules": rules(1)}));
    for agent in hookbox_agents::Agent::ALL.map(|agent| agent.name()) {
        let ran = world.run(agent, &before_shell(agent, "terraform destroy"));
        let mut answer = serde_json::from_str(&ran.stdout).unwrap_or(json!({"text": ran.stdout}));
        for for_user in ["systemMessage", "message"].into_iter().filter(|_| agent != "hermes") {
            answer.as_object_mut().unwrap().remove(for_user);
        }
        assert!(!format!("{answer}{}", ran.stderr).contains(WORDS), "{agent}: {ran:?}");
    }
}

#[test]
fn a_broken_rule_blocks_without_quoting_itself() {
    let rule = json!({"when": "INJECTED == ", "verdict": "deny"});
    let entry = json!({"type": "wasm", "module": "builtin:rules", "name": "INJECTED", "config": {"rules": [rule]}});
    let decision = clone_with(settings("BeforeTool", &[entry])).decide(&shell("ls"));
    assert_verdict(&decision, "deny", &["hookbox trust --revoke"]);
    assert!(!text(&decision["reason"]).contains("INJECTED"), "{decision}");
    assert_has(text(&decision["message"]), &["INJECTED"]);
}

#[test]
fn a_guard_applies_too_but_nothing_that_could_loosen() {
    let guard = json!({"type": "wasm", "module": "builtin:path-guard", "config": {"readOnly": ["vendor"]}});
    let world = clone_with(settings("BeforeTool", &[guard]));
    assert_stops(&world, "touch vendor/a", "read-only");

    let rules = |verdict| json!({"type": "wasm", "module": "builtin:rules", "config": {"rules": [{"when": "true", "verdict": verdict}]}});
    for (event, entry) in [
        ("BeforeTool", with(rules("approve"), json!({"grants": {"approve": true}}))),
        ("BeforeTool", with(rules("deny"), json!({"limits": {"memoryMiB": 4000}}))),
        ("AfterAgent", rules("deny")),
    ] {
        let world = clone_with(settings(event, &[entry]));
        let decision = world.decide(&with(shell("ls"), json!({"event": event})));
        assert_eq!(decision["verdict"], "no-opinion", "{decision}");
        assert_has(text(&decision["message"]), &["skipped the unapproved hooks"]);
    }
}

#[test]
fn the_user_can_refuse_them_and_take_that_back() {
    let world = clone_with(json!({"rules": rules(1)}));
    world.hookbox(&["trust", "--revoke"]).succeeds();
    assert_passes(&world, "terraform destroy");
    assert_eq!(last_logged(&world)["skipped"], json!([{"name": "rules", "cause": "refused"}]));
    assert_has(doctors_faults(&world), &["will not run"]);
    world.project_settings(json!({"rules": rules(2)}));
    assert_passes(&world, "npm publish");
    approve(&world);
    assert_stops(&world, "npm publish", "ci-publishes");
}

#[test]
fn a_waiting_hook_is_a_fault_and_a_mark_and_is_told_once_in_a_session() {
    let hooks = json!([{"hooks": [command("true"), command("false")]}]);
    let world = clone_with(json!({"hooks": {"BeforeTool": hooks, "AfterTool": hooks}}));
    assert_eq!(text(&world.decide(&shell("ls"))["message"]).matches("hookbox trust").count(), 1);
    for event in [after_shell("a"), shell("pwd")] {
        assert_eq!(world.decide(&event), json!({"verdict": "no-opinion"}));
        assert_eq!(last_logged(&world)["skipped"][1], json!({"name": "false", "cause": "waiting"}));
    }
    assert_has(text(&world.decide(&with(shell("ls"), json!({"session": "s2"})))["message"]), &["skipped"]);
    assert_has(doctors_faults(&world), &["4 hooks"]);
    world.hookbox(&["doctor"]).fails();
}

#[test]
fn past_the_limit_the_rest_wait_and_the_user_is_told() {
    let entry = json!({"type": "wasm", "module": "builtin:rules", "config": {"rules": rules(1)}});
    let world = clone_with(settings("BeforeTool", &vec![entry; 17]));
    assert_has(text(&world.decide(&shell("ls"))["message"]), &["skipped the unapproved hooks"]);
    assert_eq!(last_logged(&world)["hooks"].as_array().unwrap().len(), 16);
}
