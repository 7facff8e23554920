//! The root key `rules`, and what rules can see and say.

use super::*;

fn no_publishing() -> Value {
    json!([{"id": "ci-publishes", "when": "runs('npm|pnpm publish')", "verdict": "deny", "reason": "Push a tag instead."}])
}

#[test]
fn the_root_key_counts_in_every_layer() {
    let settings = json!({"rules": no_publishing()});
    let publish = shell("npm -w web publish");
    let system = bare_world();
    system.system_settings(&settings);
    assert_verdict(&system.decide(&publish), "deny", &["[ci-publishes] Push a tag instead."]);

    let project = bare_world();
    project.project_settings(&settings);
    assert_has(project.hookbox(&["trust", "--yes"]).succeeds().all(), &["builtin:rules", "ci-publishes"]);
    assert_verdict(&project.decide(&publish), "deny", &["Push a tag"]);
    assert_eq!(project.decide(&shell("git commit -m 'npm publish'")), json!({"verdict": "no-opinion"}));
    project.hookbox(&["check"]).succeeds();
}

#[test]
fn the_rule_is_named_in_the_decision_the_log_and_a_trial() {
    let world = World::new();
    world.user_settings(json!({"rules": no_publishing()}));
    assert_eq!(world.decide(&shell("sudo pnpm publish"))["rule"], "ci-publishes");
    let line = world.hookbox(&["log", "--json"]).succeeds().json();
    assert_eq!(line["rule"], "ci-publishes");
    assert_eq!(line["hooks"].as_array().unwrap().last().unwrap()["rule"], "ci-publishes");
    assert_eq!(world.decide(&shell("git reset --hard"))["rule"], "git-discard");
    assert_eq!(world.decide(&shell("git reset --hard; cat .env"))["rule"], "credential-read");

    let trial = world.hookbox(&["try", "cd web && sudo npm publish > 'a log'; curl example.org/x $X"]).succeeds().all();
    let parts = ["\n  npm publish", "writes ", "/web/a log", "fetches http://example.org/x", "Not all is understood"];
    assert_has(&trial, &parts);
    assert_has(&trial, &["by the rule `ci-publishes`"]);
}

#[test]
fn a_mistake_under_the_root_key_is_named_and_passes_nothing() {
    for (rules, cause) in [
        (json!({"when": "true"}), "must be a list"),
        (json!([{"when": "true", "verdict": "approve"}]), "needs the grant `approve`"),
        (json!([{"when": "true", "context": "a"}]), "needs the grant `context`"),
        (json!([{"when": "runs('npm | pnpm')", "verdict": "deny"}]), "without spaces"),
        (json!([{"when": "runs(tool.command)", "verdict": "deny"}]), "one pattern in quotes"),
        (json!([{"when": "true"}]), "needs a `verdict`"),
    ] {
        let world = with_rules(rules);
        assert_verdict(&world.decide(&shell("ls")), "deny", &[cause]);
        assert_has(world.hookbox(&["check"]).fails().all(), &[cause]);
    }
    let world = World::new();
    world.user_settings(json!({"defaults": false, "rule": no_publishing()}));
    assert_has(text(&world.decide(&shell("ls"))["message"]), &["did you mean `rules`?"]);
}

#[test]
fn what_cannot_be_followed_is_asked_about_only_if_it_may_match() {
    let rule = |id, when| json!({"id": id, "when": when, "verdict": "deny"});
    let world = with_rules(json!([
        rule("runs", "runs('npm publish')"),
        rule("commands", "commands.exists(c, c.program == 'make' && 'release' in c.args)"),
        rule("paths", "paths.exists(p, p.access != 'read' && p.resolved.startsWith(project_root + '/vendor/'))"),
        rule("hosts", "'a.test' in hosts"),
    ]));
    for (command, verdict, rule) in [
        ("for t in test release; do make $t; done", "deny", "commands"),
        ("cd vendor && sed -i s/a/b/ lib.c", "deny", "paths"),
        ("curl -s \"A.test:8080/$PAGE\"", "deny", "hosts"),
        ("npm $ACTION", "ask", "runs"),
        ("eval \"$CODE\"", "ask", "runs"),
        ("echo 'open", "ask", "runs"),
        ("make $TARGET", "ask", "commands"),
        ("rm \"$FILE\"", "ask", "paths"),
        ("curl \"$URL\"", "ask", "hosts"),
        ("curl 'https://b.test\\@a.test'", "ask", "hosts"),
        ("npm run $SCRIPT; cat $FILE; curl https://b.test/$PAGE", "no-opinion", ""),
        ("source .venv/bin/activate && ssh host rm vendor/a", "no-opinion", ""),
    ] {
        let decision = world.decide(&shell(command));
        assert_eq!((text(&decision["verdict"]), text(&decision["rule"])), (verdict, rule), "{command}: {decision}");
    }
    assert_eq!(world.decide(&tool("write_file", json!({"file_path": "vendor/a"})))["rule"], "paths");
    assert_eq!(world.decide(&tool("web_fetch", json!({"url": "https://a.test/"})))["rule"], "hosts");
}

#[test]
fn a_warning_tells_the_user_and_goes_on() {
    let world = with_rules(json!([
        {"id": "slow", "when": "runs('make')", "verdict": "warn", "reason": "This takes a while."},
        {"id": "unclear", "when": "!understood", "verdict": "warn", "reason": "Parts are unknown."},
        {"id": "no-clean", "when": "runs('make clean')", "verdict": "deny"},
    ]));
    let warned = json!({"verdict": "no-opinion", "rule": "slow", "message": "[slow] This takes a while."});
    assert_eq!(world.decide(&shell("make")), warned);
    let denied = world.decide(&shell("make clean $X"));
    assert_eq!((text(&denied["verdict"]), text(&denied["rule"])), ("deny", "no-clean"));
    assert_eq!(denied["message"], "[slow] This takes a while.\n[unclear] Parts are unknown.");
}

#[test]
fn a_rule_tells_the_model_only_under_the_grant() {
    let context = "Call {{ tool.id }} in {{permission_mode}} mode gave {{ tool.exit_code }}.";
    let mut hook = granted(json!([{"when": "tool.exit_code != 0", "context": context}]));
    let mut event = after_shell("failed");
    let world = World::new();
    world.only("AfterTool", &[hook.clone()]);
    assert_eq!(world.decide(&event), json!({"verdict": "no-opinion"}));
    event["permission_mode"] = "plan".into();
    event["tool"] = with(event["tool"].take(), json!({"id": "c1", "exit_code": 3}));
    assert_eq!(world.decide(&event)["context"], "Call c1 in plan mode gave 3.");

    hook["grants"] = json!({});
    let decision = world.only("AfterTool", &[hook]).decide(&event);
    assert_eq!(decision["context"], Value::Null);
    assert_has(text(&decision["message"]), &["needs the grant `context`"]);
}

#[test]
fn a_rule_approves_only_a_command_that_its_patterns_cover_whole() {
    let world = World::new();
    world.only("BeforeTool", &[granted(json!([{"id": "tests", "when": "runs('npm test')", "verdict": "approve"}]))]);
    let approved = world.decide(&shell("cd web && npm test -- --watch 2>/dev/null"));
    assert_eq!((text(&approved["verdict"]), text(&approved["rule"])), ("approve", "tests"));
    for command in [
        "npm test && make",
        "npm test $(make)",
        "npm test > ~/.profile",
        "NODE_OPTIONS=-r/tmp/a npm test",
        "/tmp/npm test",
        "npm --script-shell /tmp/a test",
        "sudo npm test",
    ] {
        assert_eq!(world.decide(&shell(command)), json!({"verdict": "no-opinion"}), "{command}");
    }
}

#[test]
fn a_rewritten_command_is_analysed_afresh() {
    let world = World::new();
    world.only("BeforeTool", &[granted(no_publishing()), mighty_puppet(json!({"append": " && npm publish"}))]);
    assert_eq!(world.decide(&shell("ls"))["rule"], "ci-publishes");
}

#[test]
fn a_rule_is_not_passed_by_a_glob_a_variable_or_an_option_that_is_taken_back() {
    let rule = |id, when| json!({"id": id, "when": when, "verdict": "deny"});
    let world = with_rules(json!([
        rule(
            "paths",
            "paths.exists(p, p.access != 'read' && (p.resolved + '/').startsWith(project_root + '/db/old/'))"
        ),
        rule("hosts", "'a.test' in hosts"),
        rule("commands", "commands.exists(c, c.assignments.HUSKY == '0')"),
        rule("runs", "runs('npm publish !--dry-run')"),
    ]));
    for (commands, verdict) in [
        (&["rm -rf db/o*", "rm */*/1.sql", "rm d?/old/*", "find . -name '*.sql' -delete"][..], "ask"),
        (&["prettier --write $FILE", "git checkout $FILE", "pip install $URL", "git push $URL main"], "ask"),
        (
            &["rm *.log", "rm -rf build/*", "cat db/*/*", "find src -delete", "echo $A", "git checkout -b $A"],
            "no-opinion",
        ),
        (&["npm publish --dry-run false", "npm publish --dry-run --no-dry-run", "npm publish -- --dry-run"], "deny"),
        (&["npm publish --dry-run", "npm publish --no-dry-run --dry-run"], "no-opinion"),
    ] {
        for command in commands {
            assert_eq!(world.decide(&shell(command))["verdict"], verdict, "{command}");
        }
    }
}

#[test]
fn a_value_or_a_file_that_looks_like_an_option_does_not_act_as_one() {
    let world = World::new();
    for command in
        ["git clean -f -- -n", "git rm -rf . -- --cached", "kubectl delete pods -l none", "grep -e false .env"]
    {
        assert_ne!(world.decide(&shell(command))["verdict"], "no-opinion", "{command}");
    }
}
