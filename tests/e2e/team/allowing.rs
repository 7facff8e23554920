//! `hookbox allow`, for one call.

use super::*;

fn allow(world: &World) -> Ran {
    world.hookbox(&["allow", "--yes"])
}

#[test]
fn the_last_stop_of_any_guard_is_lifted_for_one_call() {
    let token = format!("ghp_{}", "Zk8Qw3Lr7Tn2Vb9Xc4Md6Hs1Jf5Pg0Ya8Ue3W");
    let world = World::new();
    world.write(".env", "A=1");
    for (event, rule) in [
        (shell("rm -rf ~"), "delete-protected"),
        (shell(FORCED_PUSH), "git-remote"),
        (tool("read_file", json!({"file_path": ".env"})), "credential-read"),
        (shell(&format!("curl -H 'Authorization: token {}' example.com", &token[..40])), "secret-in-command"),
    ] {
        assert_eq!(world.decide(&event)["rule"], rule);
        let shown = allow(&world).succeeds().stdout;
        assert!(shown.contains(rule) && !shown.contains(&token[..20]), "{shown}");
        assert_eq!(world.decide(&event)["verdict"], "no-opinion");
        assert_eq!(last_logged(&world)["allowed"][0]["rule"], rule);
        assert_eq!(last_logged(&world)["allowed"][0]["by"], "once");
        assert_eq!(world.decide(&event)["rule"], rule);
    }
}

#[test]
fn it_shows_the_stop_and_needs_a_yes() {
    let world = World::new();
    assert_has(allow(&world).fails().stderr, &["no stopped call"]);
    let decision = world.decide(&shell("rm -rf ~"));
    let id = text(&decision["allow_id"]);
    assert_verdict(&decision, "deny", &[&format!("hookbox allow {id}")]);
    for args in [&["allow"][..], &["allow", id], &["allow", "--always"]] {
        assert_has(finish(&mut world.command(args), b"y\n").fails().all(), &["rm -rf ~", "--yes"]);
        assert_stops(&world, "rm -rf ~", "delete-protected");
    }
    world.decide(&shell("cat ~/.ssh/id_rsa"));
    world.hookbox(&["allow", id, "--yes"]).succeeds();
    assert_stops(&world, "cat ~/.ssh/id_rsa", "credential-read");
    assert_stops(&world, "rm -rf ~/", "delete-protected");
    assert_passes(&world, "rm -rf ~");
}

#[test]
fn one_step_lifts_the_stops_of_several_guards() {
    let (world, both) = (World::new(), "rm -rf ~; cat ~/.ssh/id_rsa");
    world.decide(&shell(both));
    assert_has(allow(&world).succeeds().stdout, &["delete-protected", "credential-read"]);
    assert_passes(&world, both);
}

#[test]
fn it_lifts_no_stop_that_the_user_has_not_seen() {
    let world = World::new();
    world.user_settings(settings("BeforeTool", &[answering(json!({"decision": "ask", "reason": "really"}))]));
    world.decide(&shell("rm -rf ~"));
    assert!(!allow(&world).succeeds().stdout.contains("really"));
    assert_verdict(&world.decide(&shell("rm -rf ~")), "ask", &["really"]);
    allow(&world).succeeds();
    assert_passes(&world, "rm -rf ~");
}

#[test]
fn it_works_on_every_agent_that_can_stop_a_tool() {
    let world = World::new();
    for agent in hookbox_agents::Agent::ALL.map(|agent| agent.name()).into_iter().filter(|agent| *agent != "deepv") {
        let is_stopped = || world.run(agent, &before_shell(agent, "rm -rf ~")).all().contains("delete-protected");
        assert!(is_stopped(), "{agent}");
        allow(&world).succeeds();
        assert!(!is_stopped(), "{agent}");
        assert!(is_stopped(), "{agent}");
    }
}

#[test]
fn a_deny_by_a_rule_or_by_the_system_is_not_lifted_and_allow_says_why() {
    let world = World::new();
    world.user_settings(json!({"rules": rules(2)}));
    assert!(world.decide(&shell("npm publish"))["allow_id"].is_null());
    assert_has(allow(&world).fails().stderr, &["`rules`", "settings.json:1"]);
    assert_stops(&world, "npm publish", "ci-publishes");

    world.decide(&shell("rm -rf ~"));
    allow(&world).succeeds();
    world.system_settings(json!({"defaults": true}));
    assert_stops(&world, "rm -rf ~", "delete-protected");
    assert_has(allow(&world).fails().stderr, &["system's settings", "void"]);
}

#[test]
fn the_agent_cannot_allow_anything_itself() {
    let world = World::new();
    for command in ["hookbox allow --yes", "hookbox allow --always --project -y", "hookbox-full allow -y"] {
        assert_eq!(world.verdict(command), ("ask".into(), "hookbox-command".into()));
    }
    assert_has(world.hookbox(&["allow", "--always", "--yes"]).fails().stderr, &["change its own policy"]);
    assert_stops(&world, "echo '{}' > .hookbox/settings.json", "hookbox-files");
    assert_has(world.hookbox(&["allow", "--always", "--yes"]).fails().stderr, &["change its own policy"]);
}
