//! The root key `tasks`, and what `init` offers.

use super::*;

fn world_with(task: Value) -> World {
    let world = World::new();
    world.user_settings(json!({"defaults": false, "commandHooks": false, "tasks": [task]}));
    world
}

fn after(mut event: Value) -> Value {
    event["event"] = "AfterTool".into();
    event["tool"]["output"] = "ok".into();
    event
}

fn edit(world: &World, file: &str) -> Value {
    world.write(file, "text");
    world.decide(&after(tool("write_file", json!({"file_path": file, "content": "text"}))))
}

fn event(world: &World, name: &str) -> Value {
    world.decide(&json!({"event": name, "session": "s1"}))
}

/// File times come from a clock that lags by some milliseconds.
fn let_time_pass() {
    std::thread::sleep(std::time::Duration::from_millis(50));
}

#[test]
fn an_edit_task_gets_the_written_files_that_it_is_about() {
    let run = ["sh", "-c", r#"printf '%s\n' "$@" >> given"#, "sh"];
    let world = world_with(json!({"on": "edit", "files": ["*.{ts,md}"], "run": run}));
    for file in ["src/a b.ts", "--version.md", "other.rs", "../outside.ts"] {
        assert_verdict(&edit(&world, file), "no-opinion", &[]);
    }
    world.write("src/made.ts", "");
    for command in ["cd src && echo x > made.ts", "cat src/made.ts", "echo x > gone.ts"] {
        world.decide(&after(shell(command)));
    }
    assert_eq!(world.read("given"), "./src/a b.ts\n./--version.md\n./src/made.ts\n");
}

#[test]
fn a_failure_goes_to_the_model_trimmed_and_a_missing_grant_to_the_user() {
    let world = world_with(json!({"on": "edit", "name": "lint", "run": ["sh", "-c", "seq 50000; exit 1"]}));
    let decision = edit(&world, "a.ts");
    assert_verdict(&decision, "deny", &["`lint` then failed with exit code 1", "\n1\n2\n", "left out", "\n50000"]);
    assert!(text(&decision["reason"]).len() < 4500);

    let world = world_with(json!({"on": "edit", "run": ["touch"], "grants": {"write": []}}));
    assert_has(text(&edit(&world, "src/a.ts")["message"]), &[r#"`"write": ["src"]`"#]);
}

#[test]
fn a_stop_task_runs_after_a_change_and_keeps_the_turn_going_until_it_passes() {
    let world = world_with(json!({"on": "stop", "run": ["grep", "good", "src/state"]}));
    let verdict_after = |change: &dyn Fn()| {
        let_time_pass();
        change();
        let_time_pass();
        text(&event(&world, "AfterAgent")["verdict"]).to_owned()
    };
    world.write("src/state", "bad");
    world.write("src/spare", "");
    world.write("node_modules/a", "");
    let_time_pass();
    event(&world, "BeforeAgent");
    assert_eq!(verdict_after(&|| drop(world.write("node_modules/a", "x"))), "no-opinion");
    event(&world, "BeforeAgent");
    assert_eq!(verdict_after(&|| std::fs::remove_file(world.project.join("src/spare")).unwrap()), "deny");
    // Gemini CLI keeps a turn going by sending the reason as a prompt.
    let reason = event(&world, "AfterAgent")["reason"].clone();
    world.decide(&json!({"event": "BeforeAgent", "session": "s1", "prompt": reason}));
    assert_eq!(verdict_after(&|| ()), "deny");
    assert_eq!(verdict_after(&|| drop(world.write("src/state", "good"))), "no-opinion");
    assert_eq!(verdict_after(&|| drop(world.write("src/state", "bad"))), "deny");
    // The user has stepped in, and only asks a question.
    event(&world, "BeforeAgent");
    assert_eq!(verdict_after(&|| ()), "no-opinion");
}

#[test]
fn a_stop_task_that_missed_the_turns_start_runs() {
    let world = world_with(json!({"on": "stop", "run": ["false"]}));
    assert_verdict(&event(&world, "AfterAgent"), "deny", &["`false` failed"]);
}

#[test]
fn a_projects_task_runs_in_the_worktree_where_git_can_read_but_not_write() {
    let world = bare_world();
    let run = ["sh", "-c", "git status --short; git commit --allow-empty -m planted; exit 1"];
    world.project_settings(json!({"tasks": [{"on": "stop", "run": run}]}));
    let set_up = "git init -q && git config user.name Test && git config user.email test@example.org && git add . \
                  && git commit -qm First && git worktree add -q ../second && mkdir ../second/src && touch ../second/src/new";
    finish(world.program("sh").args(["-c", set_up]), b"").succeeds();
    world.hookbox(&["trust", "--yes"]).succeeds();
    let decision = world.decide(&json!({"event": "AfterAgent", "cwd": world.home.join("second/src")}));
    assert_verdict(&decision, "deny", &["?? src/", "Permission denied"]);
}

#[test]
fn a_waiting_task_is_told_unless_the_turn_goes_on() {
    let world = World::new();
    let notifier = json!({"on": "waiting", "run": ["tee", "-a", "../told/lines"], "grants": {"write": ["~/told"]}});
    world.user_settings(json!({"defaults": false, "tasks": [notifier, {"on": "stop", "run": ["test", "-e", "done"]}]}));
    let told = || std::fs::read_to_string(world.home.join("told/lines")).unwrap_or_default();
    assert_verdict(&event(&world, "AfterAgent"), "deny", &[]);
    event(&world, "Notification");
    eventually(|| told().contains("waiting"));
    world.write("done", "");
    event(&world, "AfterAgent");
    eventually(|| told().contains("finished"));
    assert_eq!(told(), "generic is waiting for you in project\ngeneric has finished in project\n");
}

#[test]
fn a_task_that_cannot_run_says_so() {
    let mistakes = [
        (json!({"on": "save", "run": ["true"]}), "`on` cannot be `save`"),
        (json!({"on": "edit", "run": ["prettier --write"]}), "a string of its own"),
        (json!({"on": "edit", "run": ["true"], "file": ["*"]}), "did you mean `files`"),
        (json!({"on": "edit", "run": ["true"], "files": ["{"]}), "malformed"),
        (json!({"on": "edit", "run": ["no-such-program"]}), "is not installed"),
        (json!({"on": "edit", "run": ["true"], "grants": {"unconfined": true}}), "`commandHooks`"),
    ];
    for (task, cause) in mistakes {
        assert_has(text(&edit(&world_with(task), "a.ts")["message"]), &[cause]);
    }
    let world = World::new();
    let config = json!({"on": "edit", "run": "x"});
    let blind =
        json!({"type": "wasm", "module": "builtin:tasks", "config": config, "grants": {"run": {"x": ["true"]}}});
    assert_has(text(&edit(world.only("AfterTool", &[blind]), "a.ts")["message"]), &["cannot see the project"]);
}

#[test]
fn init_offers_the_projects_tools() {
    let project = || {
        let world = bare_world();
        world.write("package.json", r#"{"scripts": {"test": "jest"}, "devDependencies": {"prettier": "3"}}"#);
        world.write("pyproject.toml", "[tool.ruff]\n[tool.pytest.ini_options]\n");
        world
    };
    let tasks = ["prettier --write", "npm run test", "ruff format", "pytest -q"];
    let world = project();
    assert_has(world.hookbox(&["init", "--project"]).succeeds().stdout, &["\"prettier\"", "as comments"]);
    assert!(!world.hookbox(&["list"]).stdout.contains("prettier"));
    let world = project();
    world.hookbox(&["init", "--project", "--yes"]).succeeds();
    assert_has(world.hookbox(&["trust", "--yes"]).succeeds().stdout, &tasks);
    world.hookbox(&["check"]).succeeds();
}
