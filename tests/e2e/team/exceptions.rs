//! `hookbox allow --always`, and the root key `exceptions`.

use super::*;

const USER_SETTINGS: &str = "../.config/hookbox/settings.json";

#[track_caller]
fn always(world: &World, event: &Value, more: &[&str]) {
    assert_ne!(world.decide(event)["verdict"], "no-opinion");
    world.hookbox(&[&["allow", "--always", "--yes"], more].concat()).succeeds();
    for _ in 0..2 {
        assert_eq!(world.decide(event)["verdict"], "no-opinion", "{event}");
    }
}

fn forced_push() -> Value {
    json!({"guard": "shell-guard", "rule": "git-remote", "command": FORCED_PUSH})
}

#[test]
fn the_exception_passes_that_call_and_no_neighbour() {
    let mut world = World::new();
    git(&world, "init");
    world.user_settings("// Mine\n{}");
    always(&world, &shell(FORCED_PUSH), &[]);
    assert_eq!(
        last_logged(&world)["allowed"],
        json!([{"hook": "shell-guard", "rule": "git-remote", "by": "exception"}])
    );
    assert_has(world.read(USER_SETTINGS), &["// Mine", FORCED_PUSH]);
    assert_has(world.hookbox(&["check"]).succeeds().stdout, &["0 warnings"]);
    for other in
        ["git push --force origin main", "git push --force origin wip main", "git push --force origin wip; git push -f"]
    {
        assert_eq!(world.verdict(other).0, "ask", "{other}");
    }
    world.write("prod/main.tf", "");
    assert_eq!(world.decide(&with(shell(FORCED_PUSH), json!({"cwd": world.project.join("prod")})))["verdict"], "ask");
    world.write("../other/README", "");
    world.project = world.home.join("other");
    assert_eq!(world.verdict(FORCED_PUSH).0, "ask");
}

#[test]
fn files_and_other_tools_get_one_too() {
    let world = World::new();
    let read = |file| tool("read_file", json!({"file_path": file}));
    let sql = |query| tool("db__execute_sql", json!({"sql": query}));
    always(&world, &read(".env"), &[]);
    always(&world, &sql("DROP TABLE scratch"), &[]);
    always(&world, &shell("rm -rf ~; cat ~/.ssh/id_rsa"), &[]);
    let write = tool("delete_file", json!({"file_path": "../.ssh/id_rsa"}));
    for other in [read("api/.env"), read(".env.local"), sql("DROP TABLE orders"), shell("cat .env"), write] {
        assert_ne!(world.decide(&other)["verdict"], "no-opinion", "{other}");
    }
}

#[test]
fn a_secret_is_never_written_into_the_settings() {
    let (world, token) = (World::new(), format!("ghp_{}", "Zk8Qw3Lr7Tn2Vb9Xc4Md6Hs1Jf5Pg0Ya8Ue3"));
    always(&world, &shell(&format!("deploy --token {token}")), &["--project"]);
    let written = world.read(".hookbox/settings.json");
    assert!(written.contains("sha256") && !written.contains(&token[..12]), "{written}");
    assert_stops(&world, &format!("upload --token {token}"), "secret-in-command");
}

#[test]
fn a_projects_exception_counts_for_a_teammate_once_approved() {
    let (author, teammate) = (World::new(), World::new());
    always(&author, &shell(FORCED_PUSH), &["--project"]);
    let written = author.read(".hookbox/settings.json");
    assert!(!written.contains("project"), "{written}");
    teammate.project_settings(&written);
    assert_eq!(teammate.verdict(FORCED_PUSH).0, "ask");
    assert_has(teammate.hookbox(&["check"]).stdout, &["does not count until you approve it"]);
    assert_has(approve(&teammate), &[FORCED_PUSH, "1 exception"]);
    assert_passes(&teammate, FORCED_PUSH);

    teammate.project_settings(written.replace("origin wip", "origin main"));
    for command in [FORCED_PUSH, "git push --force origin main"] {
        assert_eq!(teammate.verdict(command).0, "ask");
    }
}

#[test]
fn writing_one_approves_nothing_else_in_the_project() {
    let world = World::new();
    let theirs = with(forced_push(), json!({"command": "git push -f"}));
    world.project_settings(with(settings("SessionStart", &[command("touch ran")]), json!({"exceptions": [theirs]})));
    always(&world, &shell(FORCED_PUSH), &["--project"]);
    world.decide(&json!({"event": "SessionStart"}));
    assert!(!world.has("ran"));
    assert_eq!(world.verdict("git push -f").0, "ask");
}

#[test]
fn only_the_system_can_excuse_a_call_from_a_guard_that_it_fixes() {
    let world = World::new();
    world.system_settings(json!({"defaults": {"shell-guard": true}}));
    for settings in [
        json!({"exceptions": [forced_push()]}),
        json!({"defaults": {"shell-guard": {"allow": [FORCED_PUSH]}}}),
        json!({"defaults": {"shell-guard": false}}),
    ] {
        world.user_settings(&settings);
        assert_eq!(world.verdict(FORCED_PUSH).0, "ask");
        assert_has(world.hookbox(&["check"]).stdout, &["is void", "etc/settings.json"]);
        assert_has(world.hookbox(&["allow", "--always", "--yes"]).fails().stderr, &["void"]);
        assert_eq!(world.read(USER_SETTINGS), settings.to_string());
    }
    world.system_settings(json!({"defaults": true, "exceptions": [forced_push()]}));
    assert_passes(&world, FORCED_PUSH);
}

#[test]
fn a_mistake_in_one_lets_nothing_pass_and_is_named() {
    let world = World::new();
    for (exception, cause) in [
        (json!({"guard": "shell-guard", "rule": "git-remote"}), "needs a `command`"),
        (with(forced_push(), json!({"guard": "rules"})), "must be one of"),
        (with(forced_push(), json!({"rule": "git-remot"})), "does not have"),
        (with(forced_push(), json!({"foldr": "."})), "foldr"),
    ] {
        world.user_settings(json!({"exceptions": [exception]}));
        assert_eq!(world.verdict(FORCED_PUSH).0, "ask");
        assert_has(world.hookbox(&["check"]).fails().stdout, &[cause]);
    }
}

#[test]
fn a_pack_ships_exceptions_and_a_new_one_counts_as_a_new_grant() {
    let world = World::new();
    let file = world.pack("../policy", &json!({"rules": rules(1)}));
    world.hookbox(&["add", &file, "--project", "--yes"]).succeeds();
    world.pack("../policy", &json!({"rules": rules(1), "exceptions": [forced_push()]}));
    assert_has(world.hookbox(&["update", "--yes"]).fails().all(), &[FORCED_PUSH, "--allow-new-grants"]);
    assert_eq!(world.verdict(FORCED_PUSH).0, "ask");
    world.hookbox(&["update", "--yes", "--allow-new-grants"]).succeeds();
    assert_passes(&world, FORCED_PUSH);
}
