//! `hookbox pack` and `hookbox inspect`.

use crate::pack_sources::{Author, assert_stops, plugin_hooks, rules};
use crate::releases::Member;
use crate::support::{World, assert_has, command, settings};
use hookbox_common::text::sha256;
use serde_json::{Value, json};
use std::fs;
use std::time::SystemTime;

#[test]
fn any_checkout_gives_the_same_bytes() {
    let (one, other) = (World::new(), World::new());
    let policy = json!({"rules": rules(1), "hooks": plugin_hooks(json!({}))});
    let cases = r#"{"version": 1, "cases": [{"shell": "terraform destroy", "expect": "deny"}]}"#;
    for name in ["a", "b", "c"] {
        one.write(format!("team/cases/{name}.jsonc"), cases);
    }
    let first = one.pack("team", &policy);
    assert_eq!(first, one.project.join("team").join("team.hookpack").to_str().unwrap());

    for name in ["c", "b", "a"] {
        other.write(format!("clone/cases/{name}.jsonc"), cases);
    }
    other.pack_source("clone", &policy);
    other.write("clone/.env", "TOKEN=not-for-the-pack");
    let file = other.write("clone/settings.json", other.read("clone/settings.json").replace('\n', "\r\n"));
    fs::File::options().write(true).open(&file).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    #[cfg(unix)]
    fs::set_permissions(&file, std::os::unix::fs::PermissionsExt::from_mode(0o700)).unwrap();
    let report = other.hookbox(&["pack", "clone", "--output", "second.hookpack", "--json"]).succeeds().json();
    assert_eq!(report["sha256"], sha256(fs::read(&first).unwrap()));
    assert_eq!(report["passed"], 4);
    assert!(other.kept("record").is_empty(), "packing installs nothing");
}

#[test]
fn inspect_shows_what_a_pack_holds() {
    let world = World::new();
    world.write("team/pack.json", r#"{"name": "platform", "version": "1.2", "description": "Ours\u001b[2J"}"#);
    let policy = json!({"commandHooks": false, "rules": rules(1), "hooks": plugin_hooks(json!({"context": true}))});
    let file = world.pack("team", &policy);
    assert!(file.ends_with("platform.hookpack"));
    for spelling in [&["inspect", &file][..], &["plugin", "inspect", &file]] {
        let shown = world.hookbox(spelling).succeeds().stdout;
        assert_has(&shown, &["platform", "1.2", "no-destroy", "commandHooks: false", "add text for the model"]);
        assert!(!shown.contains('\u{1b}'));
    }
    let files = &world.hookbox(&["inspect", &file, "--json"]).succeeds().json()["files"];
    assert_eq!(*files, json!(["cases/shell.jsonc", "pack.json", "plugins/policy.wasm", "settings.json"]));
}

#[test]
fn a_failing_case_stops_the_pack() {
    let world = World::new();
    world.pack_source("team", &json!({"rules": rules(1)}));
    // The author's own rules must not make a case pass.
    world.user_settings(json!({"rules": rules(2)}));
    world.write("team/cases/more.jsonc", r#"{"version": 1, "cases": [{"shell": "npm publish", "expect": "deny"}]}"#);
    assert_has(world.hookbox(&["pack", "team"]).fails().all(), &["more.jsonc:1", "npm publish", "1 case failed"]);
    assert!(!world.has("team/team.hookpack"));
    fs::remove_dir_all(world.project.join("team/cases")).unwrap();
    assert_has(world.hookbox(&["pack", "team"]).succeeds().stderr, &["nothing was tested"]);
}

#[test]
fn what_cannot_be_packed_is_named() {
    let world = World::new();
    let module = |module: &str| settings("BeforeTool", &[json!({"type": "wasm", "module": module})]);
    let include = |source: &str| json!({"include": [{"source": source}]});
    world.write("team/check.sh", "exit 0");
    world.write("team/team.hookpack", "");
    for (policy, cause) in [
        (module("../policy.wasm"), "leads out of the pack"),
        (module("~/policy.wasm"), "leads out of the pack"),
        (module(world.project.join("team/plugins/policy.wasm").to_str().unwrap()), "leads out of the pack"),
        (module("absent.wasm"), "cannot read"),
        (module("check.sh"), "check.sh"),
        (module("oci://registry.invalid/policy:1"), "needs a `sha256`"),
        (include("../base.hookpack"), "leads out of the pack"),
        (include("."), "cycle"),
        (include("team.hookpack"), "cycle"),
        (include("plugins"), "is a folder"),
        (settings("BeforeTool", &[command("sh -c './check.sh'")]), "holds no scripts"),
        (json!({"tasks": [{"on": "stop", "run": ["sh", "check.sh"]}]}), "holds no scripts"),
        (json!({"hooks": {"BeforeTol": []}}), "did you mean `BeforeTool`"),
        (json!({"comandHooks": false}), "did you mean `commandHooks`"),
        (json!({"defaults": {"shel-guard": true}}), "did you mean `shell-guard`"),
        (json!({"trustedKeys": ["RWQ"]}), "not a minisign public key"),
        (json!({"rules": [{"when": "runs(", "verdict": "deny"}]}), "`rules` cannot run"),
    ] {
        world.pack_source("team", &policy);
        world.refuses(&["pack", "team"], &[cause]);
    }
    assert_eq!(world.read("team/team.hookpack"), "");
    world.refuses(&["pack", "absent"], &["settings.json"]);
}

#[test]
fn too_many_or_too_large_files_are_refused() {
    let world = World::new();
    world.pack_source("team", &json!({"hooks": plugin_hooks(json!({}))}));
    let plugin = fs::File::create(world.project.join("team/plugins/policy.wasm")).unwrap();
    plugin.set_len(65 << 20).unwrap();
    world.refuses(&["pack", "team"], &["policy.wasm", "limit of 64 MiB"]);
    plugin.set_len(0).unwrap();
    for number in 0..1000 {
        world.write(format!("team/cases/{number}.jsonc"), "");
    }
    world.refuses(&["pack", "team"], &["limit of 1000 files"]);
}

#[cfg(unix)]
#[test]
fn links_are_refused() {
    for path in ["settings.json", "plugins", "plugins/policy.wasm", "cases", "cases/shell.jsonc"] {
        let world = World::new();
        world.pack_source("team", &json!({"hooks": plugin_hooks(json!({}))}));
        let (link, target) = (world.project.join("team").join(path), world.project.join("elsewhere"));
        fs::rename(&link, &target).unwrap();
        std::os::unix::fs::symlink(target, link).unwrap();
        world.refuses(&["pack", "team"], &[&format!("`{path}` is a link")]);
    }
}

#[test]
fn a_pack_may_include_others_but_not_a_version_of_itself() {
    let world = World::new();
    let pack = |name: &str, mut policy: Value, inner: &[&str]| {
        world.write(format!("{name}/pack.json"), json!({"name": name}).to_string());
        for other in inner {
            let bytes = fs::read(world.project.join(format!("{other}/{other}.hookpack"))).unwrap();
            world.write(format!("{name}/{other}.hookpack"), bytes);
        }
        policy["include"] = inner.iter().map(|other| json!({"source": format!("{other}.hookpack")})).collect();
        world.pack_source(name, &policy);
        world.hookbox(&["pack", name])
    };
    pack("base", json!({"rules": rules(1)}), &[]).succeeds();
    pack("web", json!({"hooks": plugin_hooks(json!({}))}), &["base"]).succeeds();
    pack("all", json!({}), &["base", "web"]).succeeds();
    assert_has(pack("base", json!({}), &["web"]).fails().stderr, &["`base`", "cycle"]);

    world.hookbox(&["add", "-y", "all/all.hookpack"]).succeeds();
    assert_stops(&world, "terraform destroy", "no-destroy");
    assert!(world.stops_deploy());
    let listed = world.hookbox(&["list", "--json"]).succeeds().stdout;
    assert_eq!(listed.matches("\"name\": \"rules\"").count(), 1, "{listed}");
}
