//! A command hook with `grants`.

use super::*;

fn decide(world: &World, hook: Value) -> Value {
    world.only("BeforeTool", &[hook]).decide(&shell("ls"))
}

#[test]
fn it_gets_the_event_its_own_script_and_a_temp_folder_that_goes_again() {
    let world = World::new();
    script(
        &world,
        "check.sh",
        r#"cat > "$TMPDIR/event"; grep -q '"ls"' "$TMPDIR/event" && echo "$TMPDIR" >&2; exit 2"#,
    );
    for text in ["./check.sh", "sh \"$HOOKBOX_PROJECT_DIR/check.sh\""] {
        let decision = decide(&world, confined(text, json!({})));
        assert_verdict(&decision, "deny", &["hookbox-"]);
        let temp = crate::support::text(&decision["reason"]).lines().last().unwrap();
        assert!(temp.starts_with('/') && !Path::new(temp).exists(), "{temp}");
    }
}

#[test]
fn a_refusal_names_the_missing_grant() {
    let world = World::new();
    world.write("docs/rules.txt", "ls");
    world.write(".git/config", "");
    let cases = [
        ("cat docs/rules.txt", json!({}), r#"`"read": ["docs"]`"#),
        ("echo > docs/new", json!({"read": ["."]}), r#"`"write": ["docs"]`"#),
        ("echo > .git/config", json!({"write": ["."]}), "`.git/config`, which is protected"),
        ("bash -c 'echo > /dev/tcp/127.0.0.1/0'", json!({}), r#"`"network": true`"#),
        ("kill -0 $PPID", json!({}), "another process"),
    ];
    for (command, grants, advice) in cases {
        assert_has(text(&decide(&world, confined(command, grants))["message"]), &[advice]);
    }
}

#[test]
fn a_guard_that_could_not_read_its_rules_does_not_pass_the_call() {
    let world = World::new();
    world.write("docs/rules.txt", "never");
    let guard = "if grep -qf docs/rules.txt; then exit 2; fi";
    assert_verdict(&decide(&world, confined(guard, json!({}))), "deny", &["lacks a grant", r#"["docs"]"#]);
    assert_verdict(&decide(&world, confined(guard, json!({"read": ["docs"]}))), "no-opinion", &[]);
}

#[test]
fn its_answer_needs_the_outcome_grants() {
    let world = World::new();
    let answers = [
        ("approve", "verdict", json!({"permissionDecision": "allow"})),
        ("context", "context", json!({"additionalContext": "note"})),
        ("modifyInput", "command", json!({"updatedInput": {"command": "pwd"}})),
    ];
    for (grant, field, answer) in answers {
        let hook = answering(json!({"hookSpecificOutput": answer}));
        let refused = decide(&world, with(hook.clone(), json!({"grants": {}})));
        assert_verdict(&refused, "deny", &[&format!("needs the grant `{grant}`")]);
        let given = decide(&world, with(hook, json!({"grants": {grant: true}})));
        assert!(["approve", "note", "pwd"].contains(&text(&given[field])), "{given}");
    }
    let overstepping =
        answering(json!({"decision": "deny", "reason": "no", "hookSpecificOutput": {"additionalContext": "x"}}));
    let decision = decide(&world, with(overstepping, json!({"grants": {}, "onFailure": "warn"})));
    assert_verdict(&decision, "deny", &["no"]);
    assert_eq!(text(&decision["context"]), "");
}

#[test]
fn the_restrictions_tell_the_kinds_of_hook_apart() {
    let world = World::new();
    let runs =
        |hook: &Value| decide(&world, hook.clone())["verdict"] == "deny" && world.hookbox(&["check"]).code == Some(0);
    let hooks = [
        command("exit 2"),
        confined("exit 2", json!({"unconfined": true})),
        confined("exit 2", json!({"network": true})),
        confined("exit 2", json!({})),
    ];
    let restrictions = [
        (json!({}), [true, true, true, true]),
        (json!({"commandHooks": "confined"}), [false, false, true, true]),
        (json!({"commandHooks": false}), [false; 4]),
        (json!({"commandHooks": "confined", "allowedGrants": ["read"]}), [false, false, false, true]),
    ];
    for (system, expected) in restrictions {
        world.system_settings(&system);
        assert_eq!(hooks.each_ref().map(runs), expected, "{system}");
    }
}

#[test]
fn grants_that_would_give_nothing_are_mistakes() {
    let world = World::new();
    let plugin = |grants| json!({"type": "wasm", "module": "builtin:rules", "grants": grants});
    let mistakes = [
        (confined("true", json!({"http": ["example.com"]})), "\"network\": true"),
        (confined("true", json!({"run": {"x": ["ls"]}})), "for plugins"),
        (confined("true", json!({"write": ["~"]})), "it overlaps"),
        (plugin(json!({"network": true})), "needs `http`"),
        (plugin(json!({"run": {"x": ["npm test"]}})), "a string of its own"),
        (plugin(json!({"run": {"x": []}})), "needs a program"),
    ];
    for (hook, cause) in mistakes {
        assert_verdict(&decide(&world, hook), "deny", &[cause]);
        assert_has(world.hookbox(&["check"]).fails().all(), &[cause]);
    }
}

#[test]
fn where_the_machine_cannot_confine_nothing_runs_and_doctor_says_so() {
    let world = World::new();
    world.only("BeforeTool", &[confined("touch ran", json!({"write": ["."]}))]);
    assert_has(world.hookbox(&["doctor"]).stdout, &["a confined test process wrote its own folder"]);
    let kernels = [
        ("landlock_create_ruleset", "error=ENOSYS", "no Landlock"),
        ("landlock_create_ruleset", "error=EOPNOTSUPP", "`lsm=`"),
        ("landlock_restrict_self", "error=EPERM", "refused Landlock or seccomp"),
        ("seccomp", "error=EBUSY", "refused Landlock or seccomp"),
    ];
    let on_kernel = |call, answer, args: &[&str]| {
        let words = with_kernel_answer(call, answer);
        finish(world.program(&words[0]).args(&words[1..]).arg(HOOKBOX).args(args), shell("ls").to_string().as_bytes())
    };
    for (call, answer, cause) in kernels {
        let decision = on_kernel(call, answer, &["run", "--agent", "generic"]).json();
        assert_verdict(&decision, "deny", &["cannot be confined", cause, "\"unconfined\": true"]);
        assert!(!world.has("ran"));
        assert_has(on_kernel(call, answer, &["doctor"]).fails().stdout, &["a test of confinement failed", cause]);
    }
    // A kernel that only claims to confine is found out too.
    let pretending = on_kernel("landlock_restrict_self", "retval=0", &["doctor"]);
    assert_has(pretending.fails().stdout, &["it read a file outside its grants"]);
}

#[test]
fn a_write_folder_is_there_for_the_run_and_stays_only_if_it_is_used() {
    let world = World::new();
    let grants = json!({"write": ["out/deep"]});
    assert_verdict(&decide(&world, confined("test -d out/deep || exit 2", grants.clone())), "no-opinion", &[]);
    assert!(!world.has("out"));
    decide(&world, confined("echo made > out/deep/file", grants));
    assert_eq!(world.read("out/deep/file"), "made\n");
}

#[test]
fn trust_shows_the_grants_and_an_approved_script_cannot_be_rewritten() {
    let world = bare_world();
    script(&world, "check.sh", "echo >> check.sh; exit 2");
    world.project_settings(settings("BeforeTool", &[confined("./check.sh", json!({"write": ["."], "network": true}))]));
    let shown = world.hookbox(&["trust", "--yes"]).succeeds().stdout;
    assert_has(shown, &["Runs confined: ./check.sh", "`write .`", "`network`", "Covers: check.sh"]);
    assert_has(text(&world.decide(&shell("ls"))["message"]), &["`check.sh`, which is protected"]);
    // Dropping the grants would lift the confinement.
    world.project_settings(settings("BeforeTool", &[command("./check.sh")]));
    assert_verdict(&world.decide(&shell("ls")), "ask", &["hookbox trust"]);
    assert!(world.read("check.sh").ends_with("exit 2\n"));
}

#[test]
fn shell_chooses_what_reads_the_command() {
    let world = World::new();
    let hook = with(command("[[ a == a ]] && exit 2"), json!({"shell": "bash", "commandWindows": "exit 0"}));
    assert_verdict(&decide(&world, hook), "deny", &[]);
}

#[test]
fn installed_software_can_read_the_settings_that_it_links_into_etc() {
    let links = ["/usr/lib/ssl", "/usr/share/zoneinfo"].into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    let mut files = links.map(|link| link.path()).filter(|link| link.is_file());
    let Some(file) = files.find(|link| link.canonicalize().is_ok_and(|real| real.starts_with("/etc"))) else {
        return eprintln!("skipped: this system links no such file");
    };
    let world = World::new();
    world.only("BeforeTool", &[confined(&format!("wc -c < {}", file.display()), json!({}))]);
    assert_eq!(text(&world.decide(&shell("ls"))["message"]), file.metadata().unwrap().len().to_string());
}

#[test]
fn both_executables_stay_unwritable_inside_the_project() {
    let world = World::new();
    let tools = world.write("tools/other", "").with_file_name("");
    for name in ["hookbox", "hookbox-full"] {
        finish(world.program("cp").arg(Path::new(HOOKBOX).with_file_name(name)).arg(&tools), b"").succeeds();
    }
    world.only("BeforeTool", &[confined("rm -f tools/*", json!({"write": ["."]}))]);
    let mut run = world.program("sh");
    finish(run.args(["-c", "tools/hookbox run --agent generic"]), shell("ls").to_string().as_bytes());
    assert!(world.has("tools/hookbox") && world.has("tools/hookbox-full") && !world.has("tools/other"));
}
