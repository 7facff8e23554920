use crate::releases::{Member, USER_SETTINGS, digest, release};
use crate::support::{World, assert_has};
use serde_json::json;

fn at_release_1(options: &[&str]) -> World {
    let world = World::new();
    world.write("policy.wasm", release(1));
    world.add("policy.wasm", options).succeeds();
    world
}

#[test]
fn a_new_version_changes_the_pin_and_nothing_else() {
    let world = at_release_1(&[]);
    assert_has(world.hookbox(&["update"]).succeeds().stdout, &["1.0.0 is up to date"]);
    let before = world.read(USER_SETTINGS).replace("\"sha256\"", "/* reviewed */ \"sha256\"");
    world.user_settings(&before);
    world.write("policy.wasm", release(2));
    world.refuses(&["update"], &["--yes"]);
    assert_has(world.hookbox(&["update", "--dry-run"]).succeeds().stdout, &["1.0.0 -> 2.0.0", "Grants: unchanged"]);
    assert_eq!(world.read(USER_SETTINGS), before);
    world.hookbox(&["update", "policy", "--yes"]).succeeds();
    assert_eq!(world.read(USER_SETTINGS), before.replace(&digest(1), &digest(2)));
    assert!(world.stops_deploy());
}

#[test]
fn grants_widen_only_when_that_is_asked_for() {
    let world = at_release_1(&[]);
    world.write("next.wasm", release(3));
    let update = ["update", "policy", "--to", "next.wasm"];
    let shown = world.hookbox(&[&update[..], &["--dry-run"]].concat()).succeeds().stdout;
    assert_has(shown, &["+ May: read the environment variable `TEAM`", "- May: add text for the model"]);
    world.refuses(&[&update[..], &["--yes"]].concat(), &["--allow-new-grants"]);
    let report = world.hookbox(&[&update[..], &["--yes", "--allow-new-grants", "--json"]].concat()).succeeds().json();
    assert_eq!((&report[0]["isApplied"], &report[0]["now"]["version"]), (&json!(true), &json!("3.0.0")));
    assert_eq!(world.entry()["grants"], json!({"env": ["TEAM"]}));
    assert!(world.stops_deploy());
}

#[test]
fn a_grant_that_the_user_withheld_stays_withheld() {
    let world = at_release_1(&[]);
    world.user_settings(world.read(USER_SETTINGS).replace("\"context\": true", "\"env\": [\"MINE\"]"));
    world.write("policy.wasm", release(2));
    world.hookbox(&["update", "--yes"]).succeeds();
    assert_eq!((&world.entry()["grants"], &world.entry()["sha256"]), (&json!({"env": ["MINE"]}), &json!(digest(2))));
}

#[test]
fn an_update_carries_an_approval_over_but_makes_none() {
    let (author, teammate) = (at_release_1(&["--project"]), World::new());
    teammate.project_settings(author.read(".hookbox/settings.json"));
    for (world, is_approved) in [(&author, true), (&teammate, false)] {
        world.write("policy.wasm", release(2));
        world.hookbox(&["update", "--yes"]).succeeds();
        assert_has(world.read(".hookbox/settings.json"), &[&digest(2)]);
        assert_eq!(world.stops_deploy(), is_approved);
        let waiting = if is_approved { json!([]) } else { json!(["policy"]) };
        assert_eq!(world.hookbox(&["sync", "--json"]).succeeds().json()["unapproved"], waiting);
    }
}

#[test]
fn the_pinned_copy_runs_when_the_file_has_gone_or_changed() {
    let (author, world) = (World::new(), World::with_own_cache());
    author.write("policy.wasm", release(1));
    world.user_settings(json!({"defaults": false, "trustedKeys": [author.sign("team")]}));
    world.add(author.project.join("policy.wasm").to_str().unwrap(), &[]).succeeds();
    author.write("policy.wasm", release(2));
    assert!(world.stops_deploy());
    assert_has(world.hookbox(&["check"]).succeeds().stdout, &["the pinned version still runs", "hookbox update"]);
    drop(author);
    std::fs::remove_dir_all(world.home.join(".cache")).unwrap();
    assert!(world.stops_deploy());
    assert_has(world.hookbox(&["check"]).succeeds().stdout, &["0 warnings"]);

    world.write(format!("../.local/state/hookbox/modules/{}.wasm", digest(1)), release(2));
    assert_has(world.hookbox(&["check"]).fails().stdout, &["cannot read the module", "policy.wasm"]);
}
