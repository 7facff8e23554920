//! A module that cannot run blocks, with a message that names the file and the cause.

use super::guests::{Handmade, rogue};
use super::*;
use serde_json::json;

#[track_caller]
fn assert_reported(world: &World, parts: &[&str]) {
    assert_denied(world, "ls", parts);
    assert_has(world.hookbox(&["check"]).fails().stdout, parts);
}

fn world_with_module(keys: Value) -> World {
    let world = World::new();
    world.only("BeforeTool", &[with(json!({"type": "wasm", "module": "~/project/policy.wasm"}), keys)]);
    world
}

#[test]
fn what_is_not_a_plugin() {
    let world = world_with_module(json!({}));
    assert_reported(&world, &["policy.wasm", "No such file"]);

    let whole = Handmade::default().bytes();
    let importing = |outer| Handmade { outer, ..Handmade::default() }.bytes();
    let wrong_signature = r#"(component (core module $m (func (export "f"))) (core instance $i (instantiate $m))
        (func $f (canon lift (core func $i "f"))) (export "configure" (func $f)) (export "on-event" (func $f)))"#;
    for (bytes, cause) in [
        (Vec::new(), "not a WebAssembly component"),
        (b"version https://git-lfs.example/spec/v1\n".into(), "not a WebAssembly component"),
        (whole[..whole.len() / 2].into(), "corrupt or cut off"),
        ([&whole[..8], &[0xff; 100]].concat(), "corrupt or cut off"),
        (Handmade { on_event: "(i32.add)", ..Handmade::default() }.bytes(), "not a valid component"),
        (wat::parse_str("(module)").unwrap(), "core WebAssembly module, not a component"),
        (wat::parse_str("(component)").unwrap(), "does not export `on-event`"),
        (wat::parse_str(wrong_signature).unwrap(), "does not fit the interface"),
        (importing(r#"(import "hookbox:hook/host@0.9.0" (instance))"#), "hookbox:hook@0.9.0, and this Hookbox has 0.1"),
        (importing(r#"(import "acme:shell/run" (instance (export "run" (func))))"#), "acme:shell/run"),
    ] {
        world.write("policy.wasm", bytes);
        assert_reported(&world, &["policy.wasm", cause]);
    }
}

#[test]
fn a_folder_or_fifo_in_place_of_the_module() {
    for program in ["mkdir", "mkfifo"] {
        let world = world_with_module(json!({}));
        assert!(world.program(program).arg("policy.wasm").status().unwrap().success());
        assert_reported(&world, &["policy.wasm", "not a regular file"]);
    }
}

#[test]
fn the_digest_must_match_even_once_the_module_is_cached() {
    let bytes = Handmade::default().bytes();
    let digest = hookbox_common::text::sha256(&bytes);
    let world = world_with_module(json!({"sha256": digest.to_uppercase()}));
    world.write("policy.wasm", bytes);
    assert_eq!(world.decide(&shell("ls"))["reason"], "{}");
    world.write("policy.wasm", guests::denier("swapped"));
    assert_reported(&world, &["policy.wasm", "has the sha256", &format!("not the pinned {digest}")]);
}

#[test]
fn the_size_limit_is_raised_by_its_key() {
    let padding = format!(r#"(@custom "padding" "{}")"#, "x".repeat(1 << 20));
    let bytes = Handmade { outer: &padding, ..Handmade::default() }.bytes();
    let [small, large] = [1, 2].map(|limit| world_with_module(json!({"limits": {"moduleMiB": limit}})));
    small.write("policy.wasm", &bytes);
    large.write("policy.wasm", &bytes);
    assert_reported(&small, &["policy.wasm", "limit of 1 MiB", "`limits.moduleMiB`"]);
    assert_eq!(large.decide(&shell("ls"))["reason"], "{}");
}

#[test]
fn a_rejected_config() {
    let world = world_with(rogue(json!({"config": {"erly": "pass"}})));
    assert_reported(&world, &["settings.json", "`rogue`", "rejected its config", "unknown field `erly`"]);
}

#[test]
fn check_sees_a_missing_grant_coming() {
    let world = World::new();
    let outer = r#"(@custom "hookbox-plugin" "{\"grants\": {\"context\": true}}")"#;
    let plugin = Handmade { outer, ..Handmade::default() };
    world.only("BeforeTool", &[plugin.hook(&world, json!({}))]);
    assert_has(world.hookbox(&["check"]).fails().stdout, &["`handmade`", "needs the grant `context`"]);
    world.only("BeforeTool", &[plugin.hook(&world, json!({"grants": {"context": true}}))]);
    world.hookbox(&["check"]).succeeds();
}

#[test]
fn a_component_that_cannot_be_snapshotted_behaves_the_same() {
    for (inner, on_event, form) in [("", "", ".snapshot"), (r#"(data "x")"#, "(data.drop 0)", ".plain")] {
        let world = World::with_own_cache();
        world.only("BeforeTool", &[Handmade { inner, on_event, outer: "" }.hook(&world, json!({"config": {"a": 1}}))]);
        for _ in 0..2 {
            assert_eq!(world.decide(&shell("ls"))["reason"], r#"{"a":1}"#);
        }
        assert!(!files_in(&world.home.join(".cache"), form).is_empty(), "{form}");
    }
}
