//! `doctor` lists the hooks that an agent runs by itself.

use super::*;
use serde_json::json;

/// The findings about such hooks, each as its level, text and fix on one line.
fn outside(world: &World, agent: &str) -> Vec<String> {
    let report = world.hookbox(&["doctor", agent, "--json"]).json();
    let findings = report["sections"][1]["findings"].as_array().unwrap().iter();
    let about_them = findings.filter(|finding| text(&finding["text"]).contains("outside Hookbox"));
    about_them.map(|it| format!("{}: {} {}", text(&it["level"]), text(&it["text"]), it["fix"])).collect()
}

fn stop(text: &str) -> String {
    settings("Stop", &[command(text)]).to_string()
}

#[track_caller]
fn assert_lists(world: &World, agent: &str, expected: &[&str]) {
    let found = outside(world, agent);
    assert_has(found.join("\n"), expected);
    assert_eq!(found.len(), expected.len(), "{found:#?}");
}

#[test]
fn every_layer_is_listed_and_a_restriction_makes_them_faults() {
    let world = bare_world();
    world.write(user_file(&world, "claude"), stop("mine"));
    world.write(".claude/settings.json", settings("Stop", &[json!({"type": "prompt", "prompt": "Done?"})]).to_string());
    world.write(".claude/settings.local.json", stop("local"));
    world.write(world.root.join("claude-code/managed-settings.d/a.json"), stop("managed"));
    world.write(".claude/skills/a/SKILL.md", "---\nname: a\nhooks:\n  Stop: []\n---\n");
    world.write(".claude/skills/b/SKILL.md", "---\nname: b\n---\nhooks: none\n");
    world.hookbox(&["install", "claude"]).succeeds();
    let mut expected = vec!["`mine` under Stop", "type `prompt`", "`local`", "SKILL.md"];
    expected.extend(cfg!(target_os = "linux").then_some("`managed`"));
    assert_lists(&world, "claude", &expected);
    assert_has(world.hookbox(&["doctor", "claude"]).succeeds().stdout, &["note     `mine` under Stop"]);

    for restriction in [json!(false), json!("confined")] {
        world.system_settings(json!({"commandHooks": restriction}));
        assert!(outside(&world, "claude").iter().all(|it| it.starts_with("fault") && it.contains("remove it there")));
        assert_has(world.hookbox(&["doctor", "claude"]).fails().stdout, &["despite `commandHooks`"]);
    }
}

#[test]
fn only_enabled_plugins_count() {
    let world = World::new();
    world.user_settings(r#"{"commandHooks": false}"#);
    let store = world.home.join(".claude/plugins");
    let mut installed = json!({});
    for name in ["on", "off", "overruled"] {
        let folder = store.join("cache/shop").join(name).join("1.0.0");
        world.write(folder.join("hooks/hooks.json"), stop(&format!("{name}-usual")));
        world.write(folder.join("more.json"), stop(&format!("{name}-named")));
        let inline = json!({"Stop": [{"hooks": [command(&format!("{name}-inline"))]}]});
        let manifest = json!({"name": name, "hooks": ["./more.json", "./hooks/hooks.json", inline]});
        world.write(folder.join(".claude-plugin/plugin.json"), manifest.to_string());
        installed[format!("{name}@shop")] = json!([{"scope": "user", "installPath": folder}]);
    }
    world.write(store.join("installed_plugins.json"), json!({"version": 2, "plugins": installed}).to_string());
    let switches = json!({"on@shop": true, "off@shop": false, "overruled@shop": true, "absent@shop": true});
    world.write(user_file(&world, "claude"), json!({"enabledPlugins": switches}).to_string());
    world.write(".claude/settings.json", r#"{"enabledPlugins": {"overruled@shop": false}}"#);
    let expected = ["fault: `on-usual`", "`on-named`", "`on-inline`", "warning: the plugin `absent@shop`"];
    assert_lists(&world, "claude", &expected);
    assert_has(outside(&world, "claude").concat(), &["disable `on@shop` in Claude Code"]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_other_agents_further_sources_are_listed() {
    let world = bare_world();
    for name in ["on", "off"] {
        let folder = world.home.join(".gemini/extensions").join(name);
        world.write(folder.join("gemini-extension.json"), json!({"name": name}).to_string());
        world.write(folder.join("hooks/hooks.json"), settings("AfterAgent", &[command(name)]).to_string());
    }
    let switches = json!({"off": {"overrides": [format!("!{}/*", world.home.display())]}});
    world.write("../.gemini/extensions/extension-enablement.json", switches.to_string());
    world.write(world.root.join("gemini-cli/settings.json"), settings("AfterAgent", &[command("managed")]).to_string());
    assert_lists(&world, "gemini", &["the plugin `on`", "`managed`"]);

    let toml = |text| format!("[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = 'command'\ncommand = '{text}'\n");
    world.write("../.codex/config.toml", toml("mine"));
    world.write(world.root.join("codex/requirements.toml"), toml("managed"));
    assert_lists(&world, "codex", &["`mine`", "`managed`"]);

    world.write(".claude/settings.json", stop("borrowed"));
    world.write(user_file(&world, "claude"), stop("never read"));
    assert_lists(&world, "copilot", &["`borrowed`"]);

    world.hookbox(&["install", "opencode"]).succeeds();
    world.write(".opencode/plugins/theirs.ts", "");
    assert_lists(&world, "opencode", &["theirs.ts may have hooks"]);
}

#[test]
fn a_hooks_text_cannot_steer_the_terminal_or_show_a_secret() {
    let world = bare_world();
    let hooks = [
        command("TOKEN=swordfish notify \u{1b}[2J\nsecond -H 'Authorization: Bearer swordfish'"),
        with(command("post"), json!({"args": ["--password", "swordfish"]})),
        json!({"type": "http", "url": "https://example.com/swordfish"}),
    ];
    world.write(".claude/settings.json", settings("Stop\u{1b}[2J", &hooks).to_string());
    for flags in [&["doctor", "claude"][..], &["doctor", "claude", "--json"]] {
        let said = world.hookbox(flags).stdout;
        assert_has(&said, &["notify", "second", "post", "`http`"]);
        assert!(!said.contains("swordfish") && !said.contains('\u{1b}'), "{said}");
    }
}
