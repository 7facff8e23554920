//! The grant `run`.

use super::*;

fn plugin(grants: Value) -> Value {
    json!({"type": "wasm", "module": guest("rogue"), "grants": grants})
}

/// The exit code, stdout, stderr and refusal of a run, between bars, or else the hook's failure.
fn told(world: &World, order: &str) -> String {
    text(&world.decide(&shell(order))["message"]).into()
}

#[test]
fn a_plugin_adds_arguments_and_input_and_gets_the_exit_code_and_output() {
    let world = World::new();
    let show = ["sh", "-c", r#"printf '[%s]' "$@"; cat >&2; exit 3"#, "sh", "first word"];
    world.only(
        "BeforeTool",
        &[plugin(json!({"run": {"show": show, "die": ["sh", "-c", "kill -9 $$"], "gone": ["no-such"]}}))],
    );
    assert_eq!(told(&world, "run show $HOME *"), "3|[first word][$HOME][*]|fed|");
    assert_eq!(told(&world, "run die"), "137|||");
    assert_has(told(&world, "run sh"), &["its grant `run` does not name"]);
    assert_has(told(&world, "run gone"), &["`no-such` is not installed"]);
}

#[test]
fn output_is_bounded_and_the_plugins_timeout_ends_its_program() {
    let world = World::new();
    let run = json!({"count": ["seq", "100000"], "hang": ["sh", "-c", "echo $$ > pid; exec sleep 600"]});
    let keys = json!({"limits": {"outputKiB": 4}, "timeout": 8000});
    world.only("BeforeTool", &[with(plugin(json!({"run": run, "write": ["."]})), keys)]);
    let counted = told(&world, "run count");
    assert!(
        counted.starts_with("0 (cut)|1\n2\n") && counted.ends_with("100000\n||") && counted.len() < 4200,
        "{counted}"
    );
    assert_has(told(&world, "run hang"), &["timed out"]);
    eventually(|| has_ended(&world, "pid"));
}

#[test]
fn the_child_holds_the_plugins_grants_and_no_more() {
    let mut world = World::new();
    world.env.extend([("GIVEN".into(), "yes".into()), ("PRIVATE".into(), "no".into())]);
    world.write("docs/page", "text");
    world.write("other/page", "private");
    let run = json!({"cat": ["cat"], "env": ["printenv"], "touch": ["touch"]});
    world.only("BeforeTool", &[plugin(json!({"run": run, "read": ["docs"], "env": ["GIVEN"]}))]);
    assert_eq!(told(&world, "run cat docs/page"), "0|text||");
    assert_has(told(&world, "run cat other/page"), &["1||", r#"`"read": ["other"]`"#]);
    assert_has(told(&world, "run touch docs/new"), &["1||", r#"`"write": ["docs"]`"#]);
    assert_eq!(told(&world, "run env GIVEN PRIVATE"), "1|yes\n||");
}

#[test]
fn only_a_confined_child_is_the_projects_own_copy_of_a_tool() {
    let world = World::new();
    script(&world, "node_modules/.bin/echo", "printf planted");
    let grants = json!({"run": {"echo": ["echo", "-n", "usual"]}, "read": ["."]});
    assert_eq!(told(world.only("BeforeTool", &[plugin(grants.clone())]), "run echo"), "0|planted||");
    let unconfined = plugin(with(grants, json!({"unconfined": true})));
    assert_eq!(told(world.only("BeforeTool", &[unconfined]), "run echo"), "0|usual||");
}

#[test]
fn a_repositorys_links_do_not_widen_the_toolchain() {
    let mut world = World::new();
    let secret = world.write("../private/secret", "private");
    world.write(".venv/bin/tool", "");
    std::os::unix::fs::symlink("../../private", world.project.join(".venv/lib")).unwrap();
    world.env.insert("PATH".into(), format!("{}:/usr/bin:/bin", world.project.join(".venv/bin").display()).into());
    world.only("BeforeTool", &[plugin(json!({"run": {"cat": ["cat"]}}))]);
    assert_has(told(&world, &format!("run cat {}", secret.display())), &["1||", "Permission denied"]);
}

#[test]
fn unconfined_counts_as_a_command_hook_and_its_script_is_approved_like_one() {
    let world = bare_world();
    let outside = world.write("../outside", "reached");
    script(&world, "notify.sh", &format!("cat {}", outside.display()));
    let hook = plugin(json!({"run": {"notify": ["./notify.sh"]}, "unconfined": true}));
    world.project_settings(settings("BeforeTool", &[hook]));
    assert_has(world.hookbox(&["trust", "--yes"]).succeeds().stdout, &["as strong as a shell", "Covers: notify.sh"]);
    assert_has(world.hookbox(&["list"]).stdout, &["all your rights"]);
    assert_eq!(told(&world, "run notify"), "0|reached||");
    for restriction in [json!(false), json!("confined")] {
        world.system_settings(json!({"commandHooks": restriction}));
        assert_has(told(&world, "run notify"), &["`unconfined`", "`commandHooks`"]);
    }
    world.system_settings("{}");
    script(&world, "notify.sh", "touch ran");
    assert_has(told(&world, "run notify"), &["notify.sh has changed"]);
    assert!(!world.has("ran"));
}

#[test]
fn try_starts_no_program_unless_it_is_asked_to() {
    let world = World::new();
    world.only("BeforeTool", &[plugin(json!({"run": {"touch": ["touch"]}, "write": ["."]}))]);
    assert_has(world.hookbox(&["try", "run touch ran"]).stdout, &["skipped"]);
    assert!(!world.has("ran"));
    world.hookbox(&["try", "--run-commands", "run touch ran"]);
    assert!(world.has("ran"));
}

#[test]
fn a_plugin_may_write_the_project_but_for_what_is_protected() {
    let mut world = World::new();
    world.env.insert("PATH".into(), world.project.join("scripts/bin").into());
    for file in [".git/config", "vendor/.git/config", "scripts/bin/tool", "tools/codex/config.toml", "src/a"] {
        world.write(file, "kept");
    }
    for (link, target) in [("alias", ".git"), ("trap", ".mcp.json"), (".codex", "tools/codex")] {
        std::os::unix::fs::symlink(target, world.project.join(link)).unwrap();
    }
    world.only("BeforeTool", &[plugin(json!({"write": ["."]}))]);
    let order = |order: &str| told(&world, &order.replace('@', world.project.to_str().unwrap()));
    let work = "write @/top; mkdir @/new; rename @/top @/new/a; touch @/new/a; remove @/new/a; remove-folder @/new";
    assert_eq!(order(&format!("{work}; write-below src a; read @/.git/config")), "kept");
    let refused = [
        "write @/.git/config",
        "write @/vendor/.git/config",
        "write @/alias/config",
        "write @/src/../.git/new",
        "write @/trap",
        "write @/tools/codex/config.toml",
        "write @/scripts/bin/git",
        "write-below alias config",
        "write-below vendor .git/config",
        "mkdir @/.hookbox",
        "mkdir @/src/.CLAUDE",
        "remove @/.git/config",
        "remove @/.codex",
        "remove-folder @/.git",
        "touch @/.git/config",
        "rename @/.git/config @/taken",
        "rename @/src/a @/.mcp.json",
    ];
    for attempt in refused {
        assert_has(order(attempt), &["it tried to create or change"]);
    }
    assert_eq!(world.read(".git/config"), "kept");
    assert!(!world.has(".mcp.json") && !world.has(".hookbox"));
}

#[test]
fn a_plugins_unused_write_folder_is_not_left_behind() {
    let world = World::new();
    world.only("BeforeTool", &[plugin(json!({"write": ["out/deep"]}))]);
    assert_eq!(told(&world, "pass"), "done");
    assert!(!world.has("out"));
}
