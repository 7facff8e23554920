//! Nothing from a repository runs until it is approved, and then only as it was approved.

use super::guests::{Handmade, denier};
use super::server::Server;
use super::session::Session;
use super::*;
use serde_json::json;

fn plugin(keys: Value) -> Value {
    with(json!({"type": "wasm", "module": "./policy.wasm", "timeout": 60_000}), keys)
}

fn approved_plugin() -> World {
    let world = project_with(&[plugin(json!({}))]);
    world.write(".hookbox/policy.wasm", denier("first"));
    approve(&world);
    world
}

fn review(world: &World) -> String {
    world.hookbox(&["trust", "--show"]).succeeds().stdout
}

fn standing(world: &World) -> Value {
    world.hookbox(&["list", "--json"]).succeeds().json()[0]["approval"].clone()
}

#[test]
fn a_fresh_clone_runs_nothing_whatever_it_claims() {
    let world = World::new();
    let claims = json!({"trustedProjects": [".", "..", "/"], "trusted": true});
    world.project_settings(with(settings("SessionStart", &[command("touch marker")]), claims));
    let start = json!({"event": "SessionStart", "session": "s1"});
    assert_has(text(&world.decide(&start)["message"]), &["skipped the unapproved hooks", "`hookbox trust`"]);
    world.write("start.json", start.to_string());
    for args in [&["try", "--run-commands", "--payload", "start.json"][..], &["check"], &["list"], &["trust", "--show"]]
    {
        world.hookbox(args).succeeds();
    }
    world.hookbox(&["trust", "--json"]).succeeds();
    assert_has(finish(&mut world.command(&["trust"]), b"y\n").fails().stderr, &["no terminal", "--yes"]);
    world.decide(&start);
    assert!(!world.has("marker"));

    assert_has(approve(&world), &["When: SessionStart", "Runs with all your rights: touch marker", "and no more"]);
    world.decide(&start);
    assert!(world.has("marker"));
}

#[test]
fn no_word_of_an_unapproved_file_reaches_the_agent_and_it_blocks_nothing() {
    let world = project_with(&[]);
    let entry = json!({"type": "wasm", "module": "INJECTED", "name": "INJECTED", "onFailure": "block"});
    for content in [
        json!({"hooks": {"BeforeTool": [{"matcher": "(INJECTED", "hooks": [entry]}]}}).to_string(),
        json!({"hooks": {"INJECTED": [], "BeforeTool": [{"INJECTED": 1}]}}).to_string(),
        "{INJECTED".into(),
    ] {
        world.project_settings(content);
        let message = told(&world, "ls");
        assert!(message.contains(".hookbox/settings.json") && !message.contains("INJECTED"), "{message}");
    }
}

#[test]
fn before_consent_nothing_is_fetched_compiled_or_kept() {
    let (server, world) = (Server::serving(denier("remote")), World::with_own_cache());
    let remote = json!({"module": format!("http://{}/p.wasm", server.address), "sha256": hookbox_common::text::sha256(denier("remote"))});
    world.only("BeforeTool", &[]).project_settings(settings("BeforeTool", &[plugin(remote), plugin(json!({}))]));
    world.write(".hookbox/policy.wasm", denier("first"));
    told(&world, "ls");
    assert_has(review(&world), &["./policy.wasm", "/p.wasm"]);
    world.hookbox(&["trust", "--json"]).succeeds();
    world.hookbox(&["trust"]).fails();
    assert_eq!(server.visits(), 0);
    assert!(!world.home.join(".cache").exists() && files_in(&world.home.join(".local"), ".wasm").is_empty());

    approve(&world);
    assert_eq!(world.decide(&shell("ls"))["reason"], "remote");
    let visits = server.visits();
    approve(&world);
    assert_eq!(server.visits(), visits);
}

#[test]
fn the_review_says_what_a_plugin_may_do() {
    let grants = json!({"read": ["docs"], "env": ["TOKEN"], "http": ["hookbox.test"], "modifyInput": true});
    let world = project_with(&[plugin(json!({"grants": grants, "config": {"a": 1}, "limits": {"memoryMiB": 999}}))]);
    let digest = hookbox_common::text::sha256(denier("first"));
    world.write(".hookbox/policy.wasm", denier("first"));
    let facts =
        ["new", &digest, "every file in `docs`", "`TOKEN`", "to `hookbox.test`", "as a shell", r#"{"a":1}"#, "999"];
    assert_has(review(&world), &facts);
    assert_has(
        world.hookbox(&["list"]).stdout,
        &["policy", "project", &digest[..12], "read docs, env TOKEN", "waiting"],
    );
}

#[test]
fn a_changed_script_does_not_run_until_it_is_approved() {
    let world = project_with(&[with(command("sh hook.sh"), json!({"onFailure": "block"}))]);
    let mut session = Session::start(&world);
    world.write("hook.sh", "echo first\n");
    approve(&world);
    assert_eq!(session.decide(&shell("ls"))["message"], "first");

    world.write("hook.sh", "echo later\n");
    assert_verdict(&session.decide(&shell("ls")), "deny", &["did not run", "hook.sh has changed", "hookbox trust"]);
    assert_eq!(standing(&world), "changed, does not run");
    assert_has(approve(&world), &["changed", "- echo first", "+ echo later"]);
    assert_eq!(session.decide(&shell("ls"))["message"], "later");

    world.hookbox(&["trust", "--revoke"]).succeeds();
    assert_has(text(&session.decide(&shell("ls"))["message"]), &["skipped the unapproved hooks"]);
}

#[test]
fn a_changed_command_does_not_run_in_either_form() {
    let world = project_with(&[with(command("touch first"), json!({"name": "marker"}))]);
    approve(&world);
    world.project_settings(settings("BeforeTool", &[with(command("touch later"), json!({"name": "marker"}))]));
    assert_verdict(&world.decide(&shell("ls")), "ask", &["its entry has changed"]);
    assert!(!world.has("first") && !world.has("later"));
    assert_has(
        review(&world),
        &["- Runs with all your rights: touch first", "+ Runs with all your rights: touch later"],
    );
}

#[test]
fn the_bytes_that_run_are_the_bytes_that_were_approved() {
    let world = approved_plugin();
    assert_eq!(
        (world.decide(&shell("ls")), standing(&world)),
        (json!({"verdict": "deny", "reason": "first"}), json!("approved"))
    );

    // The same size and time, as an archive or a careful attacker would leave them.
    let path = world.project.join(".hookbox/policy.wasm");
    let modified = path.metadata().unwrap().modified().unwrap();
    world.write(&path, denier("later"));
    std::fs::File::open(&path).unwrap().set_modified(modified).unwrap();
    let decision = world.decide(&shell("ls"));
    assert_eq!(decision["reason"], "first");
    assert_has(text(&decision["message"]), &["as last approved", "its module has changed"]);
    assert_eq!(standing(&world), "changed, runs as approved");

    assert_has(approve(&world), &["- Digest", "+ Digest"]);
    assert_eq!(world.decide(&shell("ls"))["reason"], "later");
}

#[test]
fn a_damaged_copy_of_an_approved_module_never_runs() {
    let world = approved_plugin();
    world.write(&files_in(&world.home.join(".local"), ".wasm")[0], denier("later"));
    assert_denied(&world, "ls", &["not the pinned"]);
    approve(&world);
    assert_eq!(world.decide(&shell("ls"))["reason"], "first");
}

#[test]
fn changed_grants_and_config_wait_for_approval() {
    let world = project_with(&[guests::rogue(json!({}))]);
    approve(&world);
    world.project_settings(settings("BeforeTool", &[guests::granted(json!({"approve": true}))]));
    assert_denied(&world, "approve", &["needs the grant `approve`"]);
    assert_has(approve(&world), &["+ May: approve tool calls"]);
    assert_eq!(world.decide(&shell("approve"))["verdict"], "approve");

    world.write(".hookbox/policy.wasm", Handmade::default().bytes());
    let configure = |config| world.project_settings(settings("BeforeTool", &[plugin(json!({"config": config}))]));
    configure(json!({"a": 1, "b": 2}));
    approve(&world);
    for config in [json!({"a": 9}), json!({"b": 2, "a": 1})] {
        configure(config);
        assert_eq!(world.decide(&shell("ls"))["reason"], r#"{"a":1,"b":2}"#);
    }
}

#[test]
fn deleting_or_breaking_the_projects_files_drops_no_approved_guard() {
    let world = approved_plugin();
    world.write(".hookbox/policy.wasm", "damaged");
    assert_has(world.hookbox(&["trust", "--yes"]).fails().stdout, &["cannot be approved", "not a WebAssembly"]);
    assert_eq!(world.decide(&shell("ls"))["reason"], "first");
    world.write(".hookbox/policy.wasm", Handmade { on_event: "(i32.add)", ..Handmade::default() }.bytes());
    assert_has(world.hookbox(&["trust", "--yes"]).fails().stderr, &["cannot be approved", "not a valid component"]);
    assert_eq!(world.decide(&shell("ls"))["reason"], "first");
    world.project_settings("{");
    world.hookbox(&["trust", "--yes"]).fails();
    assert_eq!(world.decide(&shell("ls"))["reason"], "first");
    std::fs::remove_dir_all(world.project.join(".hookbox")).unwrap();
    assert_eq!(world.decide(&shell("ls"))["reason"], "first");

    assert_has(approve(&world), &["removed"]);
    assert_eq!(told(&world, "ls"), "");
}

#[test]
fn a_new_order_waits_for_approval() {
    let (one, two) = (command("echo one"), command("echo two"));
    let world = project_with(&[one.clone(), two.clone()]);
    approve(&world);
    assert_has(world.hookbox(&["trust"]).succeeds().stdout, &["Nothing new to approve"]);
    world.project_settings(settings("BeforeTool", &[two, one]));
    assert!(told(&world, "ls").starts_with("one"));
    assert_has(approve(&world), &["order of the hooks has changed"]);
    assert!(told(&world, "ls").starts_with("two"));
}

#[test]
fn an_approval_belongs_to_one_folder_and_is_kept_outside_it() {
    let mut world = project_with(&[command("echo ran")]);
    approve(&world);
    assert_eq!(files_in(&world.project, ""), [world.project.join(".hookbox/settings.json")]);
    let original = world.project.clone();
    world.project = world.home.join("copy");
    world.project_settings(world.read(original.join(".hookbox/settings.json")));
    assert_has(told(&world, "ls"), &["skipped"]);
    link(&world, "../shortcut", original);
    world.project = world.home.join("shortcut");
    assert_eq!(told(&world, "ls"), "ran");
}

#[test]
fn damaged_approvals_block_until_they_are_replaced() {
    let world = approved_plugin();
    world.write(&files_in(&world.home.join(".local/state/hookbox/approvals"), ".json")[0], "{");
    assert_denied(&world, "ls", &["cannot read the approvals", "`hookbox trust`"]);
    approve(&world);
    assert_eq!(world.decide(&shell("ls"))["reason"], "first");
}

#[test]
fn project_settings_that_lead_elsewhere_are_not_read() {
    let world = World::new();
    world.only("BeforeTool", &[]);
    link(&world, ".hookbox/settings.json", world.write("../private.json", "PRIVATE"));
    let report = world.hookbox(&["trust", "--yes"]).fails().all();
    assert!(report.contains("leads outside the project") && !report.contains("PRIVATE"), "{report}");
}

/// Runs `trust` on a terminal, and does something while it waits for the answer.
#[cfg(target_os = "linux")]
fn answer_on_a_terminal(world: &World, answer: &str, meanwhile: impl FnOnce()) -> String {
    use std::io::{BufRead, BufReader, Read, Write};
    use std::process::Stdio;
    let mut script = world.program("script");
    script.args(["--quiet", "--command", r#""$HOOKBOX" trust"#, "/dev/null"]).env("HOOKBOX", HOOKBOX);
    let mut child = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut screen, mut shown) = (BufReader::new(child.stdout.take().unwrap()), Vec::new());
    while !shown.ends_with(b"[y/N]") {
        assert!(screen.read_until(b']', &mut shown).unwrap() > 0, "{}", String::from_utf8_lossy(&shown));
    }
    meanwhile();
    writeln!(child.stdin.as_ref().unwrap(), "{answer}").unwrap();
    screen.read_to_end(&mut shown).unwrap();
    child.wait().unwrap();
    String::from_utf8_lossy(&shown).into()
}

#[test]
#[cfg(target_os = "linux")]
fn only_a_yes_approves_and_only_what_was_shown() {
    let world = project_with(&[command("sh hook.sh"), plugin(json!({}))]);
    let write = |word: &str| {
        world.write("hook.sh", format!("touch {word}"));
        world.write(".hookbox/policy.wasm", denier(word));
    };
    write("shown");
    assert_has(answer_on_a_terminal(&world, "", || ()), &["Nothing was approved"]);
    assert_has(told(&world, "ls"), &["skipped"]);

    assert_has(answer_on_a_terminal(&world, "y", || write("swapped")), &["changed while it was being reviewed"]);
    assert_verdict(&world.decide(&shell("ls")), "ask", &["hook.sh has changed"]);
    assert!(!world.has("swapped"));

    assert_has(answer_on_a_terminal(&world, "y", || ()), &["Approved 2 hooks"]);
    assert_eq!(world.decide(&shell("ls"))["reason"], "swapped");
    assert!(world.has("swapped"));
}

#[test]
fn a_failing_hooks_token_stays_out_of_the_log() {
    let world = world_with(with(command("cat header >&2; exit 1"), json!({"name": "leaky"})));
    world.write("header", "Authorization: Bearer q7Zr2mXw9LpT4vKd8NbY3cHf");
    told(&world, "ls");
    let kept: String = files_in(&world.home.join(".local"), "").iter().map(|file| world.read(file)).collect();
    assert!(kept.contains("leaky") && !kept.contains("q7Zr2m"), "{kept}");
}
