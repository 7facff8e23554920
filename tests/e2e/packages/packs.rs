//! Adding, updating, syncing and removing packs, and what events make of them.

use super::server::Server;
use crate::pack_sources::{Author, assert_passes, assert_stops, plugin, plugin_hooks, rules};
use crate::releases::{Member, USER_SETTINGS};
use crate::support::{World, assert_has, assert_verdict, command, settings, shell, with};
use hookbox_common::text::sha256;
use serde_json::{Value, json};
use std::fs;

fn policy(version: usize) -> Value {
    json!({"rules": rules(version), "hooks": plugin_hooks(json!({}))})
}

fn including(source: &str, bytes: &[u8]) -> Value {
    json!({"include": [{"source": source, "sha256": sha256(bytes)}]})
}

/// Signs a file with a key that it makes if need be, and returns the public key.
fn sign(author: &World, file: &str, key: &str) -> String {
    if !author.has(key) {
        author.hookbox(&["plugin", "keygen", "--no-password", "--key", key]).succeeds();
    }
    author.hookbox(&["sign", file, "--key", key]).succeeds();
    author.read(format!("{key}.pub")).lines().nth(1).unwrap().into()
}

#[test]
fn a_pack_is_shown_pinned_and_runs_until_it_is_removed() {
    let world = World::new();
    let original = "// Mine\r\n{\r\n\t\"version\": 1,\r\n}";
    world.user_settings(original);
    let file = world.pack("team", &policy(1));
    let pin = sha256(fs::read(&file).unwrap());
    assert_has(world.hookbox(&["add", &file]).fails().stderr, &["--yes"]);
    assert_eq!(world.read(USER_SETTINGS), original);
    world.refuses(&["add", "-y", &file, "--event", "AfterTool"], &["takes no --event"]);
    assert_has(world.hookbox(&["add", "-y", &file]).succeeds().stdout, &["no-destroy", &pin, &sha256(plugin())]);
    assert_has(world.read(USER_SETTINGS), &["\"include\"", &pin]);
    assert_has(world.hookbox(&["add", "-y", &file]).succeeds().stdout, &["already"]);
    world.refuses(&["add", "-y", &world.pack("team", &policy(2))], &["already has a different `team`"]);

    fs::remove_dir_all(world.project.join("team")).unwrap();
    assert_stops(&world, "terraform destroy", "no-destroy");
    assert!(world.stops_deploy());
    assert_passes(&world, "npm publish");
    world.hookbox(&["check"]).succeeds();
    world.hookbox(&["sync"]).succeeds();
    world.refuses(&["remove", "policy"], &["comes with the pack `team`"]);
    world.hookbox(&["remove", "team"]).succeeds();
    assert_eq!(world.verdict("terraform destroy").1, "stack-teardown");
    assert_eq!(world.read(USER_SETTINGS), original);
}

#[test]
fn an_update_shows_rules_and_grants_and_new_grants_need_consent() {
    let world = World::new();
    let limited = |policy, grants| with(policy, json!({"allowedGrants": grants}));
    world.hookbox(&["add", "-y", &world.pack("team", &limited(policy(1), json!([])))]).succeeds();
    assert_has(world.hookbox(&["update", "-y"]).succeeds().stdout, &["up to date"]);

    let granted = json!({"rules": rules(2), "hooks": plugin_hooks(json!({"context": true}))});
    world.pack("team", &limited(granted, json!(["context"])));
    let shown = world.hookbox(&["update", "--dry-run"]).succeeds().stdout;
    assert_has(&shown, &["ci-publishes", "+ May: add text for the model", "+ allowedGrants: \"context\""]);
    assert!(!shown.contains("no-destroy"), "{shown}");
    let before = world.read(USER_SETTINGS);
    assert_has(world.hookbox(&["update", "team", "-y"]).fails().stderr, &["--allow-new-grants"]);
    assert_eq!(world.read(USER_SETTINGS), before);
    assert_passes(&world, "npm publish");

    let changes = world.hookbox(&["update", "-y", "--allow-new-grants", "--json"]).succeeds().json();
    assert_eq!(changes[0]["isApplied"], true);
    assert_has(changes[0]["differences"].to_string(), &["ci-publishes"]);
    assert_stops(&world, "npm publish", "ci-publishes");

    // A command holds no grant, and yet may do anything.
    world.pack("team", &settings("AfterTool", &[command("true")]));
    assert_has(world.hookbox(&["update", "-y"]).fails().all(), &["with all your rights", "--allow-new-grants"]);
}

#[test]
fn a_missing_pack_blocks_tools_until_it_is_synced() {
    let (server, author, member) = (Server::start(), World::new(), World::new());
    let bytes = fs::read(author.pack("team", &policy(1))).unwrap();
    member.user_settings(including(&server.serve("/team.hookpack", &bytes), &bytes));
    assert_verdict(&member.decide(&shell("ls")), "deny", &["the pack `team`", "hookbox sync"]);
    let on_prompt = member.decide(&json!({"event": "BeforeAgent", "session": "s1", "prompt": "hello"}));
    assert_ne!(on_prompt["verdict"], "deny");
    assert_has(on_prompt.to_string(), &["hookbox sync"]);
    assert_has(member.hookbox(&["check"]).fails().stdout, &["hookbox sync"]);
    assert!(server.requests().is_empty());

    assert_has(member.hookbox(&["sync"]).succeeds().stdout, &["1 pack ready: team"]);
    assert_passes(&member, "ls");
    assert!(member.stops_deploy());
    server.requests();
    member.hookbox(&["sync"]).succeeds();
    assert!(server.requests().is_empty());
}

#[test]
fn a_mistake_in_an_entry_blocks_and_says_where() {
    let world = World::new();
    let entry = json!({"source": "team.hookpack", "sha256": "0".repeat(64)});
    for (include, cause) in [
        (json!("team.hookpack"), "must be a list"),
        (json!(["team.hookpack"]), "must be an object"),
        (json!([{"sourc": "team.hookpack"}]), "did you mean `source`"),
        (json!([{"source": "team.hookpack"}]), "needs a `sha256`"),
        (json!([{"source": "team.hookpack", "sha256": "../x"}]), "64 hex digits"),
        (json!([entry, entry]), "two packs are called `team`"),
    ] {
        world.user_settings(json!({"defaults": false, "include": include}));
        assert_verdict(&world.decide(&shell("ls")), "deny", &["settings.json:1"]);
        world.refuses(&["sync"], &[cause]);
    }
}

#[test]
fn a_changed_byte_is_refused_and_the_working_policy_stays() {
    let (world, newcomer) = (World::new(), World::new());
    let file = world.pack("team", &policy(1));
    world.hookbox(&["add", "-y", &file]).succeeds();
    let mut bytes = fs::read(&file).unwrap();
    let place = bytes.windows(9).position(|window| window == b"terraform").unwrap();
    bytes[place] = b'T';
    fs::write(&file, bytes).unwrap();
    for command in [&["update", "-y"][..], &["add", "-y", "--name", "other", &file], &["inspect", &file]] {
        world.refuses(command, &["`settings.json` has changed since it was packed"]);
    }
    assert_stops(&world, "terraform destroy", "no-destroy");
    newcomer.user_settings(world.read(USER_SETTINGS));
    newcomer.refuses(&["sync"], &["not the pinned"]);
}

#[test]
fn a_changed_byte_on_this_machine_never_runs_and_sync_mends_it() {
    let world = World::new();
    let file = world.pack("team", &policy(1));
    world.hookbox(&["add", "-y", &file]).succeeds();
    let (record, copy) = (world.kept("record").remove(0), world.kept("hookpack").remove(0));
    fs::write(&record, world.read(&record).replace("terraform", "terrafarm")).unwrap();
    assert_verdict(&world.decide(&shell("terraform destroy")), "deny", &["has changed since", "hookbox sync"]);
    world.hookbox(&["sync"]).succeeds();

    // An event does not open the pack itself.
    fs::write(&copy, "damaged").unwrap();
    assert_stops(&world, "terraform destroy", "no-destroy");
    world.write(format!("../.local/state/hookbox/modules/{}.wasm", sha256(plugin())), "damaged");
    assert_verdict(&world.decide(&shell("ls")), "deny", &["not the pinned", "hookbox sync"]);
    world.hookbox(&["sync"]).succeeds();
    assert_passes(&world, "ls");
    assert!(fs::read(copy).unwrap() == fs::read(file).unwrap());
}

#[test]
fn one_signature_covers_a_pack_and_its_plugins() {
    let (author, member) = (World::new(), World::new());
    let file = author.pack("team", &policy(1));
    let keys = ["old", "new"].map(|key| sign(&author, &file, key));
    member.system_settings(json!({"trustedKeys": [keys[0]]}));
    member.refuses(&["add", "-y", &file], &["not signed by any of the `trustedKeys`"]);
    fs::remove_file(format!("{file}.minisig")).unwrap();
    member.refuses(&["add", "-y", &file], &["no signature"]);
    sign(&author, &file, "old");
    assert_has(member.hookbox(&["add", "-y", &file]).succeeds().stdout, &["by one of the `trustedKeys`"]);
    assert!(member.stops_deploy());

    member.system_settings(json!({"trustedKeys": [keys[1]]}));
    assert_verdict(&member.decide(&shell("ls")), "deny", &["`trustedKeys`", "hookbox sync"]);
    member.refuses(&["sync"], &["not signed by any"]);
    let written_out = json!({"type": "wasm", "module": "pack:policy.wasm", "sha256": sha256(plugin())});
    let with_pack = member.read(USER_SETTINGS);
    member.user_settings(settings("BeforeTool", &[written_out]));
    assert_verdict(&member.decide(&shell("ls")), "deny", &["`trustedKeys`"]);

    member.user_settings(with_pack);
    sign(&author, &file, "new");
    member.hookbox(&["sync"]).succeeds();
    assert!(member.stops_deploy());
}

#[test]
fn the_system_s_pack_binds_users() {
    let (author, member) = (World::new(), World::new());
    let users_pack = author.pack("other", &json!({"rules": rules(1)}));
    let key = sign(&author, &users_pack, "team");
    fs::remove_file(format!("{users_pack}.minisig")).unwrap();
    let keys = json!({"defaults": true, "commandHooks": false, "trustedKeys": [key], "log": {"enabled": false}});
    let file = author.pack("fleet", &with(keys, json!({"hooks": plugin_hooks(json!({}))})));
    sign(&author, &file, "team");
    member.system_settings(including(&file, &fs::read(&file).unwrap()));
    member.user_settings(json!({"defaults": false}));
    member.hookbox(&["sync"]).succeeds();

    assert!(member.stops_deploy());
    assert_eq!(member.verdict("rm -rf /").0, "deny");
    assert!(!member.has("../.local/state/hookbox/log.jsonl"));
    member.refuses(&["add", "-y", &users_pack], &["no signature"]);
    let commands = author.pack("commands", &settings("AfterTool", &[command("true")]));
    sign(&author, &commands, "team");
    assert_has(member.hookbox(&["add", "-y", &commands]).fails().stderr, &["`commandHooks`"]);
    member.user_settings(settings("BeforeTool", &[command("true")]));
    assert_has(member.hookbox(&["check"]).fails().stdout, &["`commandHooks`"]);
}

#[test]
fn a_user_s_pack_sets_guards_but_cannot_loosen_the_system_s() {
    let world = World::new();
    world.hookbox(&["add", "-y", &world.pack("team", &json!({"defaults": false}))]).succeeds();
    assert_passes(&world, "rm -rf /");
    world.system_settings(json!({"defaults": true}));
    assert_eq!(world.verdict("rm -rf /").0, "deny");
}

#[test]
fn a_project_s_pack_has_a_project_s_powers() {
    let (author, teammate) = (World::new(), World::new());
    let keys = json!({"defaults": false, "trustedProjects": ["/"]});
    let file = author.pack("team", &with(policy(1), keys.clone()));
    let added = author.hookbox(&["add", "-y", "--project", &file]).succeeds();
    assert_has(added.stderr, &["`defaults` in the pack `team` is ignored", "`trustedProjects` in the pack"]);
    assert_has(author.hookbox(&["check"]).succeeds().stdout, &["`defaults` in the pack `team` is ignored"]);
    assert_eq!(author.verdict("rm -rf /").0, "deny");
    assert!(author.stops_deploy());

    teammate.project_settings(author.read(".hookbox/settings.json"));
    teammate.write("team/team.hookpack", fs::read(&file).unwrap());
    assert_verdict(&teammate.decide(&shell("ls")), "ask", &["hookbox sync"]);
    teammate.hookbox(&["sync"]).succeeds();
    assert_stops(&teammate, "terraform destroy", "no-destroy");
    assert!(!teammate.stops_deploy(), "a plugin waits for approval");
    teammate.hookbox(&["trust", "--yes"]).succeeds();
    assert!(teammate.stops_deploy());

    author.pack("team", &with(policy(2), keys));
    author.hookbox(&["update", "-y"]).succeeds();
    assert_stops(&author, "npm publish", "ci-publishes");
    assert!(author.stops_deploy());
    assert_passes(&author, "ls");
    author.hookbox(&["remove", "team"]).succeeds();
    assert_eq!(author.verdict("deploy && terraform destroy").1, "stack-teardown");
}

#[test]
fn a_pack_fetches_the_packs_that_it_includes_by_address() {
    let (server, author, member) = (Server::start(), World::new(), World::new());
    let base = fs::read(author.pack("base", &policy(1))).unwrap();
    let address = server.serve("/base.hookpack", &base);
    let outer = author.pack("outer", &including(&address, &base));
    member.hookbox(&["add", "-y", &outer]).succeeds();
    assert_stops(&member, "terraform destroy", "no-destroy");

    server.serve("/base.hookpack", &fs::read(&outer).unwrap());
    member.hookbox(&["sync"]).succeeds();
    World::new().refuses(&["add", "-y", &address], &["cycle"]);
    World::new().refuses(&["add", "-y", &outer], &["not the pinned"]);
}
