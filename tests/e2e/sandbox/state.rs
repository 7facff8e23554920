//! A plugin's private state.

use super::guests::rogue;
use super::*;
use serde_json::json;

fn in_session(world: &World, session: &str, order: &str) -> Value {
    world.decide(&with(shell(order), json!({"session": session})))["message"].clone()
}

fn state_files(world: &World, ending: &str) -> Vec<PathBuf> {
    files_in(&world.home.join(".local/state/hookbox/runtime/plugins"), ending)
}

#[test]
fn sessions_have_their_own_state_and_share_the_projects() {
    let world = world_with(rogue(json!({})));
    in_session(&world, "one", "set session mine; set project ours");
    assert_eq!(in_session(&world, "one", "get session"), "mine");
    assert_eq!(in_session(&world, "../../two", "get session"), "nothing");
    assert_eq!(in_session(&world, "../../two", "get project"), "ours");
    in_session(&world, "two", "unset project");
    assert_eq!(in_session(&world, "one", "get project"), "nothing");
}

#[test]
fn parallel_updates_lose_nothing() {
    let world = world_with(rogue(json!({})));
    let answers = all_at_once(&world, 24, "count session; sleep 5; count project");
    let mut counts: Vec<u32> = answers.iter().map(|count| count.parse().unwrap()).collect();
    counts.sort_unstable();
    assert_eq!(counts, (1..=24).collect::<Vec<_>>());
    assert_eq!(told(&world, "get session"), "24");
}

#[test]
fn a_failed_event_changes_nothing() {
    let world = world_with(rogue(json!({})));
    told(&world, "set project before");
    for failure in ["panic boom", "error nope", "approve", "fill project 300000"] {
        assert_denied(&world, &format!("set project after; {failure}"), &["failed"]);
        assert_eq!(told(&world, "get project"), "before");
    }
    world.hookbox(&["try", "set project after"]).succeeds();
    assert_eq!(told(&world, "get project"), "before");
}

#[test]
fn the_quota_counts_what_is_kept_from_earlier_events() {
    let world = world_with(rogue(json!({"limits": {"stateKiB": 1}})));
    told(&world, "fill project 900; fill project 900; fill session 900");
    assert_denied(&world, &format!("set project {}", "x".repeat(200)), &["state quota of 1 KiB"]);
    told(&world, &format!("fill project 0; set project {}", "x".repeat(200)));
}

#[test]
fn old_sessions_expire_and_the_projects_state_does_not() {
    let world = world_with(rogue(json!({})));
    in_session(&world, "old", "set session kept; set project kept");
    state_files(&world, "").iter().for_each(|file| make_old(file, 31));
    in_session(&world, "new", "set session kept");
    in_session(&world, "newer", "set session kept");
    assert_eq!(in_session(&world, "old", "get session"), "nothing");
    assert_eq!(in_session(&world, "new", "get session"), "kept");
    assert_eq!(in_session(&world, "old", "get project"), "kept");
}

#[test]
fn taking_a_hooks_name_does_not_give_its_state() {
    let hook = rogue(json!({"name": "keeper"}));
    let mut world = world_with(hook.clone());
    told(&world, "set project private; set session private");
    let assert_empty =
        |world: &World| assert_eq!([told(world, "get project"), told(world, "get session")], ["nothing"; 2]);

    world.only("BeforeTool", &[rogue(json!({"name": "other"}))]);
    assert_empty(&world);

    world.only("BeforeTool", &[]).project_settings(settings("BeforeTool", std::slice::from_ref(&hook)));
    approve(&world);
    assert_empty(&world);
    told(&world, "set project private; set session private");

    world.project = world.home.join("second");
    world.project_settings(settings("BeforeTool", std::slice::from_ref(&hook)));
    approve(&world);
    assert_empty(&world);

    world.hookbox(&["trust", "--revoke"]).succeeds();
    world.only("BeforeTool", &[hook]).project_settings("{}");
    assert_empty(&world);
}

#[test]
fn a_plugin_from_a_registry_keeps_its_state_across_tags_and_from_its_namesakes() {
    let world = World::new();
    let bytes = std::fs::read(guest("rogue")).unwrap();
    let sha256 = hookbox_common::text::sha256(&bytes);
    world.write(world.home.join(format!(".local/state/hookbox/modules/{sha256}.wasm")), bytes);
    let from = |path: &str| {
        world.only(
            "BeforeTool",
            &[rogue(json!({"module": format!("oci://hookbox.test:5000/{path}"), "sha256": sha256}))],
        )
    };
    told(from("ours/guard:1"), "set project private");
    assert_eq!(told(from("ours/guard:2"), "get project"), "private");
    assert_eq!(told(from("theirs/guard:1"), "get project"), "nothing");
}

#[test]
fn damaged_or_newer_state_is_reported_and_left_alone() {
    let world = world_with(rogue(json!({})));
    told(&world, "set project kept");
    let file = state_files(&world, "project.json").remove(0);
    for (content, cause) in [("{", "deleting it"), (r#"{"version": 2, "values": {}}"#, "a newer Hookbox")] {
        world.write(&file, content);
        assert_denied(&world, "count project", &["project.json", cause]);
        assert_eq!(world.read(&file), content);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn state_can_be_read_but_not_silently_lost_on_a_read_only_or_full_disk() {
    let world = world_with(rogue(json!({})));
    assert_eq!(decide_with_mounts(&world, READ_ONLY_HOME, "get project")["message"], "nothing");
    told(&world, "set project kept");
    assert_eq!(decide_with_mounts(&world, READ_ONLY_HOME, "get project")["message"], "kept");
    for (mounts, cause) in [(READ_ONLY_HOME, "Read-only"), (FULL_DISK, "No space")] {
        assert_verdict(&decide_with_mounts(&world, mounts, "set project lost"), "deny", &["could not be saved", cause]);
    }
    assert_eq!(decide_with_mounts(&world, FULL_DISK, "set project lost; deny")["reason"], "as ordered");
}
