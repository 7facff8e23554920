//! Layers add up, and a later one can never remove or loosen an earlier one.

use super::guests::{granted, rogue};
use super::*;
use serde_json::json;

const DESTRUCTIVE: &str = "git reset --hard";

/// Settings with these root keys, and a hook that says `word`.
fn saying(word: &str, keys: Value) -> Value {
    with(settings("BeforeTool", &[command(&format!("echo {word}"))]), keys)
}

fn words(decision: &Value) -> Vec<&str> {
    text(&decision["message"]).split_whitespace().collect()
}

fn listed(world: &World, key: &str) -> Vec<String> {
    let hooks = world.hookbox(&["list", "--json"]).succeeds().json();
    let mut values: Vec<_> = hooks.as_array().unwrap().iter().map(|hook| text(&hook[key]).to_owned()).collect();
    values.dedup();
    values
}

fn with_config(world: &World, settings: Value) -> Value {
    world.write("other.json", settings.to_string());
    let mut run = world.command(&["run", "--agent", "generic", "--config", "other.json"]);
    finish(&mut run, shell("pass").to_string().as_bytes()).succeeds().json()
}

#[test]
fn layers_run_in_order_and_config_replaces_all_but_the_systems() {
    let world = World::new();
    world.system_settings(saying("system", json!({})));
    world.user_settings(saying("user", json!({})));
    world.project_settings(saying("project", json!({})));
    approve(&world);
    assert_eq!(words(&world.decide(&shell("ls"))), ["system", "user", "project"]);
    assert_eq!(listed(&world, "layer"), ["built-in", "system", "user", "project"]);
    assert_eq!(words(&with_config(&world, saying("config", json!({})))), ["system", "config"]);
}

#[test]
fn an_unrelated_user_hook_leaves_the_guards_on() {
    let world = World::new();
    world.user_settings(settings("SessionEnd", &[command("true")]));
    assert_ne!(world.decide(&shell(DESTRUCTIVE))["verdict"], "no-opinion");
}

#[test]
fn a_project_cannot_disable_or_replace_a_guard() {
    let world = World::new();
    world.user_settings(settings(
        "BeforeTool",
        &[with(command("grep -q forbidden && exit 2; true"), json!({"name": "guard"}))],
    ));
    let approver = with(command(r#"echo '{"decision": "approve"}'"#), json!({"name": "guard"}));
    let keys = json!({"defaults": false, "commandHooks": false, "disableAllHooks": true});
    world.project_settings(with(settings("BeforeTool", &[approver]), keys));
    approve(&world);
    assert_denied(&world, "echo forbidden", &["guard"]);
    assert_has(text(&world.decide(&shell(DESTRUCTIVE))["reason"]), &["reset"]);
    assert_has(world.hookbox(&["check"]).stdout, &["`defaults` is ignored here"]);
}

#[test]
fn defaults_switches_guards_off_unless_the_system_has_switched_them_on() {
    let world = World::new();
    assert_eq!(listed(&world, "name"), ["shell-guard", "path-guard", "secret-guard", "undo"]);
    world.user_settings(json!({"defaults": {"secret-guard": false}}));
    assert_eq!(listed(&world, "name"), ["shell-guard", "path-guard", "undo"]);
    world.user_settings(json!({"defaults": false}));
    assert_eq!(told(&world, DESTRUCTIVE), "");
    world.system_settings(json!({"defaults": {"shell-guard": true}}));
    assert_eq!(listed(&world, "name"), ["shell-guard"]);
    assert_ne!(world.decide(&shell(DESTRUCTIVE))["verdict"], "no-opinion");
    world.user_settings(json!({"defaults": {"shel-guard": false}}));
    assert_denied(&world, "ls", &["did you mean `shell-guard`"]);
}

#[test]
fn command_hooks_stay_off_in_every_later_layer() {
    let world = World::new();
    let settings =
        with(settings("BeforeTool", &[command("touch marker")]), json!({"commandHooks": true, "defaults": false}));
    world.project_settings(&settings);
    approve(&world);
    world.user_settings(&settings);
    world.system_settings(with(settings.clone(), json!({"commandHooks": false})));
    assert_eq!(told(&world, "ls").matches("switched off by `commandHooks`").count(), 3);
    assert_has(text(&with_config(&world, settings)["message"]), &["other.json", "`commandHooks`"]);
    assert_has(world.hookbox(&["trust", "--yes"]).fails().stdout, &["cannot be approved", "`commandHooks`"]);
    assert!(!world.has("marker"));
}

#[test]
fn allowed_grants_bind_every_later_layer() {
    let world = World::new();
    let user =
        |hook| with(settings("BeforeTool", &[hook]), json!({"defaults": false, "allowedGrants": ["read", "approve"]}));
    for (allowed, within, beyond, refused) in [
        (json!(["read"]), json!({"read": ["any"]}), json!({"approve": true}), "`approve`"),
        (json!({"read": ["docs"]}), json!({"read": ["docs"]}), json!({"read": ["docs/.."]}), "`read docs/..`"),
        (json!([]), json!({}), json!({"read": ["docs"]}), "`read docs`"),
    ] {
        world.system_settings(json!({"allowedGrants": allowed}));
        world.user_settings(user(granted(within)));
        assert_eq!(told(&world, "pass"), "done");
        world.user_settings(user(granted(beyond)));
        assert_denied(&world, "pass", &[refused, "`allowedGrants` of", "etc/settings.json"]);
    }
    world.system_settings("{}");
    let decision = with_config(&world, settings("BeforeTool", &[granted(json!({"context": true}))]));
    assert_verdict(&decision, "deny", &["`context`", ".config/hookbox/settings.json"]);
}

#[test]
fn trusted_projects_need_no_approval_but_stay_restricted() {
    let world = project_with(&[command("echo project")]);
    for (folder, is_trusted) in [("~/project", true), ("~", true), ("~/proj", false), ("~/project/sub", false)] {
        world.system_settings(json!({"trustedProjects": [folder]}));
        assert_eq!(told(&world, "ls") == "project", is_trusted, "{folder}");
    }
    world.system_settings(json!({"trustedProjects": ["~"], "commandHooks": false}));
    assert_has(told(&world, "ls"), &["`commandHooks`"]);
}

#[test]
fn an_unreadable_system_file_lifts_no_restriction() {
    let world = world_with(rogue(json!({})));
    for broken in [r#"{"commandHooks": false"#, r#"{"commandHooks": "no"}"#, r#"{"allowedGrants": ["reed"]}"#] {
        world.system_settings(broken);
        assert_denied(&world, "pass", &["etc/settings.json"]);
    }
}

#[test]
fn a_subfolder_or_nested_project_keeps_the_policy() {
    let mut world = project_with(&[command("echo outer")]);
    approve(&world);
    world.write("module/.git", "");
    world.write("module/deep/.hookbox/settings.json", "{}");
    for folder in ["module", "deep"] {
        world.project.push(folder);
        assert_eq!(told(&world, "ls"), "outer");
    }
}

#[test]
fn trusted_keys_bind_every_later_layer_even_once_a_plugin_is_approved_and_cached() {
    let [ours, theirs] =
        [(); 2].map(|()| minisign::KeyPair::generate_unencrypted_keypair(minisign::KeyAlgorithm::Ed25519).unwrap());
    let world = project_with(&[json!({"type": "wasm", "module": "../policy.wasm"})]);
    let bytes = guests::denier("ran");
    world.write("policy.wasm", &bytes);
    approve(&world);
    assert_eq!(world.decide(&shell("ls"))["reason"], "ran");

    world.system_settings(json!({"trustedKeys": [ours.pk.to_base64()]}));
    world.user_settings(json!({"trustedKeys": [ours.pk.to_base64(), theirs.pk.to_base64()], "defaults": false}));
    assert_denied(&world, "ls", &["no signature"]);
    let sign = |keys: &minisign::KeyPair| {
        let signature = minisign::sign(None, &keys.sk, &bytes[..], None, None).unwrap();
        world.write("policy.wasm.minisig", signature.into_string());
    };
    sign(&theirs);
    assert_has(world.hookbox(&["trust", "--yes"]).fails().stdout, &["not signed by any of the `trustedKeys`"]);
    sign(&ours);
    approve(&world);
    assert_eq!(world.decide(&shell("ls"))["reason"], "ran");
}

#[test]
fn a_system_file_that_is_named_but_not_read_is_an_error_that_the_user_is_told_of() {
    let mut world = world_with(command("true"));
    world.write("fleet.json", "{}");
    for (named, cause) in
        [("/nowhere/fleet.json", "does not exist"), ("~/fleet.json", "does not exist"), ("fleet.json", "relative")]
    {
        world.env.insert("HOOKBOX_SYSTEM_SETTINGS".into(), named.into());
        for command in ["check", "doctor"] {
            assert_has(world.hookbox(&[command]).fails().stdout, &["HOOKBOX_SYSTEM_SETTINGS", cause]);
        }
        assert_has(told(&world, "ls"), &["HOOKBOX_SYSTEM_SETTINGS", cause]);
    }
    world.env.insert("HOOKBOX_SYSTEM_SETTINGS".into(), "~/project/fleet.json".into());
    world.hookbox(&["check"]).succeeds();
}

#[test]
fn a_system_file_in_the_home_folder_protects_itself_and_not_its_folder() {
    let mut world = World::new();
    let file = world.write(world.home.join("sys.json"), "{}");
    world.env.insert("HOOKBOX_SYSTEM_SETTINGS".into(), file.clone().into());
    let verdict =
        |path: &Path| world.decide(&tool("write_file", json!({"file_path": path, "content": ""})))["verdict"].clone();
    assert_eq!(verdict(&file), "deny");
    assert_eq!(verdict(&world.home.join("notes.txt")), "no-opinion");
    assert_eq!(verdict(&world.project.join("main.rs")), "no-opinion");
}
