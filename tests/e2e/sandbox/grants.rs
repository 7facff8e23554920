//! Each grant works when it is given, gives no more, and is refused where it would give too much.

use super::guests::{granted, rogue};
use super::*;
use serde_json::json;

fn at(world: &World, order: &str) -> String {
    order.replace('@', &world.project.display().to_string())
}

#[test]
fn by_default_there_are_no_folders_variables_or_arguments() {
    let mut world = world_with(rogue(json!({})));
    world.env.insert("TOKEN".into(), "private".into());
    for order in ["folders", "env", "arguments"] {
        assert_eq!(told(&world, order), "[]", "{order}");
    }
}

#[test]
fn env_gives_only_the_named_variables() {
    let mut world = world_with(granted(json!({"env": ["COLOUR", "UNSET"]})));
    world.env.extend([("COLOUR".into(), "blue".into()), ("COLOUR_TOKEN".into(), "private".into())]);
    assert_eq!(told(&world, "env"), r#"[("COLOUR", "blue")]"#);
}

#[test]
fn read_gives_a_folder_with_the_links_that_stay_inside() {
    let world = world_with(granted(json!({"read": ["docs", "absent"]})));
    world.write("docs/deep/page", "text");
    link(&world, "docs/short", "deep/page");
    for order in ["read @/docs/deep/page", "read @/docs/short", "read @/docs/deep/../deep/page"] {
        assert_eq!(told(&world, &at(&world, order)), "text");
    }
    assert!(!world.has("absent"));
}

#[test]
fn write_gives_a_folder_and_creates_it() {
    let world = world_with(granted(json!({"write": ["out"]})));
    let orders =
        "mkdir @/out/a; write @/out/a/b; rename @/out/a/b @/out/c; write @/out/d; remove @/out/d; read @/out/c";
    assert_eq!(told(&world, &at(&world, orders)), "written");
    assert_eq!(files_in(&world.project, ""), [world.project.join("out/c")]);
}

#[test]
fn a_grant_may_name_a_folder_outside_the_project() {
    let world = world_with(granted(json!({"read": ["~/notes"]})));
    let note = world.write(world.home.join("notes/today"), "text");
    assert_eq!(told(&world, &format!("read {}", note.display())), "text");
}

#[test]
fn the_outcome_grants_work() {
    let world = world_with(granted(json!({"approve": true, "context": true, "modifyInput": true})));
    assert_eq!(world.decide(&shell("approve"))["verdict"], "approve");
    assert_eq!(world.decide(&shell("context"))["context"], "as ordered");
    assert_eq!(world.decide(&shell("rewrite command pass"))["command"], "pass");

    world.only("AfterTool", &[granted(json!({"modifyOutput": true}))]);
    let mut event = after_shell("private");
    event["tool"]["arguments"]["command"] = "rewrite output hidden".into();
    assert_eq!(world.decide(&event)["output"], "hidden");
}

#[test]
fn configure_gets_no_grants_whether_or_not_it_is_snapshotted() {
    let mut world = World::new();
    world.env.insert("COLOUR".into(), "blue".into());
    let grants = json!({"env": ["COLOUR"]});
    world.only("BeforeTool", &[rogue(json!({"config": {"early": "env"}, "grants": grants}))]);
    assert_eq!(told(&world, "early"), "[]");
    assert_has(told(&world, "env"), &["blue"]);
    world.hookbox(&["check"]).succeeds();
    assert_eq!(told(&world, "birthmark"), told(&world, "birthmark"));

    // A handle that is kept rules a snapshot out.
    world.only("BeforeTool", &[rogue(json!({"config": {"early": "keep-handle,env"}, "grants": grants}))]);
    assert_eq!(told(&world, "early"), "[]");
    assert_has(told(&world, "env"), &["blue"]);
    assert_ne!(told(&world, "birthmark"), told(&world, "birthmark"));
}

#[track_caller]
fn assert_refused(world: &World, key: &str, folder: &str, cause: &str) {
    world.only("BeforeTool", &[granted(json!({key: [folder]}))]);
    assert_denied(world, "pass", &[&format!("its `{key}` grant for `{folder}` is refused"), cause]);
}

#[test]
fn no_grant_may_overlap_hookboxs_own_files() {
    let mut world = World::new();
    let cache = Path::new(&world.env["XDG_CACHE_HOME"]).join("hookbox").display().to_string();
    link(&world, "../elsewhere", ".local");
    for folder in ["~", "..", "~/.local", "~/.LOCAL/state", "~/.local/state/hookbox/approvals", "~/elsewhere", &cache] {
        assert_refused(&world, "read", folder, "it overlaps");
        assert_refused(&world, "write", folder, "it overlaps");
    }
    assert_has(world.hookbox(&["check"]).fails().stdout, &["is refused"]);

    world.env.insert("XDG_STATE_HOME".into(), world.project.join("build/state").into());
    assert_refused(&world, "read", ".", "build/state/hookbox");
}

#[test]
fn a_write_grant_may_not_lie_in_settings_git_or_an_agents_folder() {
    let mut world = World::new();
    world.env.insert("PATH".into(), world.project.join("scripts/bin").into());
    world.write("vendor/library/.git/config", "");
    world.write(".git/config", "");
    link(&world, "alias", ".git");
    link(&world, ".codex", "tools/codex");
    let folders = [
        ".git",
        ".git/hooks",
        ".hookbox",
        ".claude",
        ".GEMINI",
        "vendor/library/.git/hooks",
        "alias",
        "alias/hooks",
        "tools/codex",
        "scripts/bin",
        "src/../.git",
        "~/.ssh",
        "~/.config",
        "~/.claude/hooks",
        "../../etc",
    ];
    for folder in folders {
        assert_refused(&world, "write", folder, "because it");
    }
    world.only("BeforeTool", &[granted(json!({"read": [".", ".git"]}))]);
    assert_eq!(told(&world, "pass"), "done");
}

#[test]
fn a_symlink_cannot_lead_a_grant_out_of_the_project() {
    let world = World::new();
    world.write(world.home.join("private/keys/key"), "private");
    link(&world, "docs", "../private");
    link(&world, "../shortcut", "project");
    for folder in ["docs", "docs/keys", "~/shortcut/docs"] {
        assert_refused(&world, "read", folder, "a symlink leads it out of the project");
    }
}

#[test]
fn a_symlink_cannot_widen_an_approved_grant() {
    let world = project_with(&[granted(json!({"read": ["docs"]}))]);
    world.write(".env", "private");
    approve(&world);
    link(&world, "docs", ".");
    let order = at(&world, "read @/docs/.env");
    assert_denied(&world, &order, &["a symlink now leads it to", "hookbox trust"]);
    assert_has(approve(&world), &["changed", "+ Note: `docs` is a symlink to"]);
    assert_eq!(told(&world, &order), "private");
}
