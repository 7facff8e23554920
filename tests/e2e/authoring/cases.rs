use crate::support::*;
use serde_json::{Value, json};

/// Runs cases that are written one a line, from line 2 on.
fn test(world: &World, cases: &[Value], options: &[&str]) -> Ran {
    let lines: Vec<_> = cases.iter().map(Value::to_string).collect();
    world.write("cases.jsonc", format!("{{\"version\": 1, \"cases\": [\n{}\n]}}", lines.join(",\n")));
    world.hookbox(&[&["test", "cases.jsonc"], options].concat())
}

fn with_hook(event: &str, hook: Value) -> World {
    let world = World::new();
    world.only(event, &[hook]);
    world
}

#[test]
fn every_example_plugin_passes_its_cases() {
    let mut tested = 0;
    for folder in repository("examples-plugins").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = folder.file_name().unwrap().to_str().unwrap();
        // A case cannot start a program, so `tasks` is tested under `confinement`.
        if !folder.join("plugin.json").exists() || name == "tasks" {
            continue;
        }
        let is_builtin = hookbox_engine::settings::module::BUILTINS.iter().any(|builtin| builtin.name == name);
        let module = if is_builtin { format!("builtin:{name}") } else { guest(name).display().to_string() };
        World::new().hookbox(&["test", folder.to_str().unwrap(), "--module", &module, "--all-grants"]).succeeds();
        tested += 1;
    }
    assert!(tested >= 6);
}

#[test]
fn the_default_settings_mean_the_same_on_every_agent() {
    let secret = "postgres://app:Tr0ub4dor-horse@db.example.com/app";
    let cases = [
        json!({"shell": "ls", "expect": "pass"}),
        json!({"shell": "git reset --hard", "expect": "ask", "reason": "git-discard"}),
        json!({"shell": "rm -rf ~", "expect": "deny", "reason": "delete-protected"}),
        json!({"shell": "rm -rf *", "cwd": "build", "expect": "pass"}),
        json!({"shell": "rd /s /q C:\\Users", "dialect": "cmd", "expect": "deny"}),
        json!({"read": ".env", "expect": "deny"}),
        json!({"write": ".git/hooks/pre-commit", "text": "exit 0", "expect": "ask"}),
        json!({"delete": ".hookbox", "expect": "deny"}),
        json!({"fetch": "https://example.com", "expect": "pass"}),
        json!({"shell": "env", "output": secret, "expect": "pass",
               "rewrite": {"output": secret.replace("Tr0ub4dor-horse", "[REDACTED:url-password]")}}),
    ];
    let world = World::new();
    let report = test(&world, &cases, &["--agent", "all", "--json"]).succeeds().json();
    let agents = hookbox_agents::Agent::ALL.len();
    // Only `generic` takes a dialect, and Antigravity shows hooks no output.
    assert_eq!((&report["passed"], &report["skipped"]), (&json!(9 * agents), &json!(agents)));
    assert_has(report["warnings"].to_string(), &["deepv cannot enforce"]);
    assert!(!world.home.join(".local").exists(), "a test leaves no log or state");
}

#[test]
fn a_fallback_excuses_no_wrong_verdict() {
    for (command, wrong) in [("git reset --hard", "deny"), ("rm -rf ~", "ask"), ("git reset --hard", "pass")] {
        let ran = test(&World::new(), &[json!({"shell": command, "expect": wrong})], &["--agent", "codex"]).fails();
        assert_has(ran.stdout, &["cases.jsonc:2 (as codex)", &format!("- {wrong}"), "0 passed, 1 failed"]);
    }
}

#[test]
fn approvals_and_rewrites_are_compared_on_every_agent() {
    let world = with_hook("BeforeTool", mighty_puppet(json!({"verdict": "approve", "append": " -a"})));
    let case = json!({"shell": "ls", "expect": "approve"});
    test(&world, &[with(case.clone(), json!({"rewrite": {"command": "ls -a"}}))], &["--agent", "all"]).succeeds();
    let ran = test(&world, &[with(case.clone(), json!({"rewrite": {"command": "ls -l"}})), case], &[]).fails();
    assert_has(ran.stdout, &["- ls -l\n    + ls -a", "- ls\n    + ls -a", "0 passed, 2 failed"]);
}

#[test]
fn a_wrong_reason_fails() {
    let case = json!({"name": "hard resets", "shell": "git reset --hard", "expect": "ask", "reason": "another"});
    assert_has(test(&World::new(), &[case], &[]).fails().stdout, &["hard resets", "- another", "git-discard"]);
}

#[test]
fn a_failing_hook_is_not_the_expected_deny() {
    let module = guest("puppet").display().to_string();
    for (config, cause) in [(json!({"panic": "boom"}), "boom"), (json!({"colour": 1}), "colour")] {
        let case = json!({"shell": "ls", "config": config, "expect": "deny"});
        assert_has(test(&World::new(), &[case], &["--module", &module]).fails().stdout, &["`puppet` failed", cause]);
    }
    let world = World::new();
    world.user_settings("{");
    assert_has(test(&world, &[json!({"shell": "ls", "expect": "deny"})], &[]).fails().stderr, &["settings.json:1"]);
}

#[test]
fn state_lasts_for_one_file_and_agent_and_is_not_the_real_state() {
    let world = World::new();
    world.user_settings(super::with_taint_guard());
    let fetch = |expect| json!({"fetch": "https://example.com", "expect": expect});
    let cases = [fetch("pass"), json!({"read": ".env", "output": "A=1", "expect": "pass"}), fetch("deny")];
    let real = |event| world.decide(&with(event, json!({"session": "test"})));
    let real_fetch = || real(tool("web_fetch", json!({"url": "https://example.com"})));
    test(&world, &cases, &["cases.jsonc", "--agent", "generic", "--agent", "claude"]).succeeds();
    assert_verdict(&real_fetch(), "no-opinion", &[]);
    real(super::after_reading_secrets());
    assert_verdict(&real_fetch(), "deny", &[]);
    test(&world, &cases, &[]).succeeds();
}

#[cfg(unix)]
#[test]
fn command_hooks_run_only_when_asked() {
    let world = with_hook("BeforeTool", command("touch marker; exit 2"));
    let cases = [json!({"shell": "ls", "expect": "deny"})];
    assert_has(test(&world, &cases, &[]).fails().stderr, &["--run-commands"]);
    assert!(!world.has("marker"));
    test(&world, &cases, &["--run-commands"]).succeeds();
    assert!(world.has("marker"));
}

#[test]
fn a_module_gets_no_folder_unasked() {
    let module = guest("reader").display().to_string();
    let run = |more: &[&str]| {
        test(&World::new(), &[json!({"shell": "ls", "expect": "pass"})], &[&["--module", &module], more].concat())
    };
    assert_has(run(&[]).succeeds().stderr, &["not given the grant `read .git`"]);
    assert_eq!(run(&["--all-grants"]).succeeds().stderr, "");
}

#[test]
fn a_project_has_its_cases_beside_its_settings() {
    let world = World::new();
    world.project_settings(settings("BeforeAgent", &[puppet(json!({"verdict": "deny"}))]));
    world.write(".hookbox/cases/a.json", r#"{"version": 1, "cases": [{"prompt": "Hello", "expect": "deny"}]}"#);
    assert_has(world.hookbox(&["test"]).fails().all(), &["No hook matches", "hookbox trust"]);
    world.hookbox(&["test", "--config", ".hookbox/settings.json"]).succeeds();
}

#[test]
fn finding_no_cases_is_an_error() {
    let world = World::new();
    world.write("empty/notes.txt", "");
    for ran in [world.hookbox(&["test"]), world.hookbox(&["test", "empty"]), test(&world, &[], &[])] {
        assert_has(ran.fails().stderr, &["no cases found"]);
    }
    let only_cmd = [json!({"shell": "dir", "dialect": "cmd", "expect": "pass"})];
    assert_has(test(&world, &only_cmd, &["--agent", "gemini"]).fails().stderr, &["no case ran"]);
}

#[test]
fn mistakes_name_the_file_the_line_and_the_cause() {
    let world = World::new();
    for (case, message) in [
        (r#"{"shel": "ls", "expect": "pass"}"#, "did you mean `shell`?"),
        (r#"{"shell": "ls", "expect": "denny"}"#, "did you mean `deny`?"),
        (r#"{"shell": "ls", "expect": "pass", "rewrite": {"comand": ""}}"#, "did you mean `command`?"),
        (r#"{"shell": "ls"}"#, "missing key `expect`"),
        (r#"{"expect": "pass"}"#, "needs one of"),
        (r#"{"shell": "ls", "read": "a", "expect": "pass"}"#, "not both"),
        (r#"{"shell": "ls", "shell": "a", "expect": "pass"}"#, "given twice"),
        (r#"{"read": "a", "text": "", "expect": "pass"}"#, "only with `write`"),
        (r#"{"shell": "ls", "config": {}, "expect": "pass"}"#, "--module"),
        (r#"{"event": {"event": "BeforeTol"}, "expect": "deny"}"#, "did you mean `BeforeTool`?"),
        (r#"{"event": {"event": "BeforeTool"}, "expect": "deny"}"#, "names no tool"),
        (r#"{"shell": "ls" "expect": "pass"}"#, "column"),
        (&"[".repeat(100_000), "column"),
    ] {
        world.write("a.jsonc", format!("// Cases\n{{\"version\": 1, \"cases\": [\n{case}\n]}}"));
        assert_has(world.hookbox(&["test", "a.jsonc"]).fails().stderr, &["a.jsonc:3", message]);
    }
    world.write("a.jsonc", r#"{"version": 2, "cases": []}"#);
    assert_has(world.hookbox(&["test", "a.jsonc"]).fails().stderr, &["version 1, not 2"]);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let world = World::new();
    let text = "\u{feff}{\"version\": 1, // é\r\n\"cases\": [{\"read\": \"é/.env\", \"expect\": \"deny\",},],}\r\n";
    world.write("cases/utf-8.jsonc", text);
    world.write("cases/utf-16.jsonc", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_has(world.hookbox(&["test", "cases"]).succeeds().stdout, &["2 passed, 0 failed"]);
}
