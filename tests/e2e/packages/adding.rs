use crate::releases::{Member, USER_SETTINGS, digest, release};
use crate::support::{World, assert_has, command, settings, shell};
use serde_json::json;
use std::fs;

fn world() -> World {
    let world = World::new();
    world.write("policy.wasm", release(1));
    world
}

#[test]
fn a_plugin_is_shown_pinned_and_runs_until_it_is_removed() {
    let world = world();
    let shown = world.add("policy.wasm", &[]).succeeds().stdout;
    assert_has(shown, &["policy 1.0.0", "The team's rules", "add text for the model", &digest(1)]);
    assert_eq!((&world.entry()["sha256"], &world.entry()["grants"]), (&json!(digest(1)), &json!({"context": true})));
    assert!(world.stops_deploy());
    assert_has(world.add("./policy.wasm", &[]).succeeds().stdout, &["already"]);
    world.refuses(&["add", "policy.wasm", "--yes"], &["already has a different `policy`"]);
    world.refuses(&["remove", "polcy"], &["did you mean `policy`"]);
    world.hookbox(&["remove", "policy"]).succeeds();
    assert!(!world.stops_deploy() && !world.has(USER_SETTINGS));
}

#[test]
fn removing_restores_a_file_as_people_save_it() {
    let world = world();
    let text = "\u{feff}// Mine\r\n{\r\n\t\"hooks\": {\r\n\t\t\"BeforeTool\": [\"exit 0\"], // café\r\n\t},\r\n}";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    for original in
        [text.into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), Vec::new(), b"{\"hooks\":{}}".into()]
    {
        let file = world.write(USER_SETTINGS, &original);
        world.add("policy.wasm", &["--event", "PreToolUse,BeforeTool", "--event", "AfterTool"]).succeeds();
        assert!(world.stops_deploy());
        world.hookbox(&["remove", "policy.wasm"]).succeeds();
        assert_eq!(fs::read(file).unwrap(), original);
    }
}

#[cfg(unix)]
#[test]
fn a_linked_file_stays_linked_and_keeps_its_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let world = world();
    let (link, real) = (world.user_settings(""), world.write("../dotfiles/hookbox.json", "{}"));
    fs::remove_file(&link).unwrap();
    symlink(&real, &link).unwrap();
    fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    world.add("policy.wasm", &[]).succeeds();
    assert!(link.is_symlink() && world.read(&real).contains(&digest(1)));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn adds_at_the_same_time_all_arrive() {
    let world = &world();
    std::thread::scope(|scope| {
        for name in ["a", "b", "c", "d"] {
            scope.spawn(move || world.add("policy.wasm", &["--project", "--name", name]).succeeds());
        }
    });
    let report = world.hookbox(&["sync", "--json"]).succeeds().json();
    assert_eq!((report["ready"].as_array().unwrap().len(), &report["unapproved"]), (4 + 4, &json!([])));
}

#[test]
fn mistakes_change_nothing() {
    let world = world();
    world.user_settings("{ /* mine */ }");
    world.write("notes.txt", "hello");
    world.refuses(&["add", "policy.wasm"], &["--yes"]);
    world.refuses(&["add", "absent.wasm", "-y"], &["cannot read", "absent.wasm"]);
    world.refuses(&["add", "notes.txt", "-y"], &["not a WebAssembly component"]);
    world.refuses(&["add", "builtin:rule", "-y"], &["did you mean `rules`"]);
    world.refuses(&["add", "policy.wasm", "-y", "--event", "BeforeTol"], &["did you mean `BeforeTool`"]);
    world.refuses(&["add", "policy.wasm", "-y", "--matcher", "("], &["matcher"]);
    world.refuses(&["add", "policy.wasm", "-y", "--sha256", &digest(2)], &[&digest(1), &digest(2)]);
    world.system_settings(json!({"allowedGrants": []}));
    world.refuses(&["add", "policy.wasm", "-y"], &["`context`", "allowedGrants"]);
    world.user_settings("{\n\"hooks\": }");
    world.refuses(&["add", "policy.wasm", "-y"], &["settings.json:2"]);
    world.write(USER_SETTINGS, b"{} // caf\xe9");
    world.refuses(&["add", "policy.wasm", "-y"], &["not valid UTF-8"]);
}

#[test]
fn a_config_that_the_plugin_rejects_is_not_written() {
    let world = world();
    let refusal = world.hookbox(&["add", "policy.wasm", "-y", "--plugin-config", r#"{"wen": 1}"#]).fails();
    assert_has(refusal.stderr, &["wen"]);
    world.hookbox(&["add", "policy.wasm", "-y", "--project", "--plugin-config", "[1]"]).fails();
    assert!(!world.has(USER_SETTINGS) && !world.has(".hookbox"));
}

#[test]
fn a_built_in_gets_no_pin_and_needs_no_signature() {
    let world = World::new();
    world.system_settings(json!({"trustedKeys": []}));
    world.hookbox(&["add", "builtin:shell-guard", "-y"]).succeeds();
    assert_eq!(world.entry(), json!({"type": "wasm", "name": "shell-guard", "module": "builtin:shell-guard"}));
}

#[test]
fn adding_to_a_project_approves_that_hook_alone() {
    let world = world();
    let file = world.project_settings(settings("BeforeTool", &[command("echo ran > marker")]));
    let original = world.read(&file);
    world.add("policy.wasm", &["--project"]).succeeds();
    assert_has(world.read(&file), &["\"../policy.wasm\""]);
    assert!(world.stops_deploy());
    world.decide(&shell("ls"));
    assert!(!world.has("marker"));
    world.hookbox(&["remove", "policy"]).succeeds();
    assert!(!world.stops_deploy());
    assert_eq!(world.read(&file), original);
}

#[test]
fn completions_and_man_pages_cover_the_commands() {
    let world = World::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_has(world.hookbox(&["completions", shell]).succeeds().stdout, &["keygen", "plugin-config"]);
    }
    world.hookbox(&["man", "pages"]).succeeds();
    assert_has(world.read("pages/hookbox-plugin-push.1"), &[".TH", "OCI registry"]);
    assert_has(world.hookbox(&["man"]).succeeds().stdout, &[".TH hookbox 1", "sync"]);
}

#[test]
fn a_bare_command_can_be_removed() {
    let world = World::new();
    let file = world.user_settings(r#"{"hooks": {"PreToolUse": ["./first.sh", "./second.sh"]}}"#);
    world.hookbox(&["remove", "./first.sh"]).succeeds();
    assert_eq!(world.read(file), r#"{"hooks": {"PreToolUse": ["./second.sh"]}}"#);
}

#[test]
fn a_plugin_that_suits_any_event_goes_on_one_unless_told_otherwise() {
    let world = World::new();
    let file = world.user_settings(r#"{"defaults": false}"#);
    let events = || {
        let settings: serde_json::Value = serde_json::from_str(&world.read(&file)).unwrap();
        Vec::from_iter(settings["hooks"].as_object().unwrap().keys().cloned())
    };
    assert_has(world.hookbox(&["add", "builtin:rules", "-y"]).succeeds().stdout, &["pass --event"]);
    assert_eq!(events(), ["BeforeTool"]);
    world.hookbox(&["add", "builtin:rules", "-y", "--event", "BeforeAgent"]).succeeds();
    assert_eq!(events(), ["BeforeTool", "BeforeAgent"]);
    assert_has(world.hookbox(&["check"]).succeeds().stdout, &["0 warnings"]);
}
