//! `run --stream`, `try`, `check`, and the library.

use super::marking;
use crate::support::*;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

#[test]
fn a_stream_answers_each_line_as_one_process_would() {
    let world = World::new();
    let lines = [shell("ls").to_string(), "not json".into(), String::new(), shell("rm -rf ~").to_string()];
    let answers = finish(&mut world.command(&["run", "--agent", "generic", "--stream"]), lines.join("\r\n").as_bytes())
        .succeeds();
    let verdicts: Vec<Value> =
        answers.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["verdict"].take()).collect();
    assert_eq!(verdicts, ["no-opinion", "deny", "deny", "deny"]);
    assert_eq!(answers.stdout.lines().last(), Some(world.run("generic", &shell("rm -rf ~")).stdout.trim_end()));
}

#[test]
fn a_stream_carries_claws_exit_code() {
    let world = World::new();
    world.only("BeforeTool", &[command("echo no; exit 2")]);
    let ran = finish(
        &mut world.command(&["run", "--agent", "claw", "--stream"]),
        world.payload("claw/PreToolUse.json").to_string().as_bytes(),
    );
    assert_eq!(ran.succeeds().json(), json!({"stdout": "no", "stderr": "", "exit_code": 2}));
}

#[test]
fn a_stream_answers_at_once_and_follows_changes_to_the_settings() {
    let world = World::new();
    let mut child = world
        .command(&["run", "--agent", "generic", "--stream"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut stdin, mut answers) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (round, word) in ["one", "two", "six", "ten"].into_iter().enumerate() {
        world.only("BeforeTool", &[command(&format!("echo {word}"))]);
        // A file is cached only once it has been still for a moment. Try it both ways.
        std::thread::sleep(std::time::Duration::from_millis(round as u64 % 2 * 60));
        writeln!(stdin, "{}", shell("ls")).unwrap();
        assert_has(answers.next().unwrap().unwrap(), &[word]);
    }
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

#[test]
fn try_shows_each_hook_and_the_decision_and_leaves_no_trace() {
    let world = World::new();
    world.user_settings(settings("BeforeTool", &[marking("ran")]));
    let shown = world.hookbox(&["try", "touch marker; git reset --hard"]).succeeds().stdout;
    assert_has(&shown, &["shell-guard", " ms", "skipped", "--run-commands", "Decision: ask", "git stash"]);
    assert!(
        !shown.contains('\x1b') && !world.has("marker") && !world.has("calls") && !world.home.join(".local").exists()
    );
    world.hookbox(&["try", "--run-commands", "touch marker"]).succeeds();
    assert!(world.has("calls") && !world.has("marker"));
}

#[test]
fn try_knows_whose_a_payload_is() {
    let world = World::new();
    let samples = [
        "claude/PreToolUse.Bash",
        "codex/PreToolUse.Bash",
        "gemini/BeforeTool.glob",
        "deepv/BeforeTool",
        "claw/PreToolUse",
        "copilot/preToolUse",
        "cursor/preToolUse",
    ];
    for sample in samples {
        world.write("event.json", world.payload(&format!("{sample}.json")).to_string());
        let report = world.hookbox(&["try", "--json", "--payload", "event.json"]).succeeds().json();
        assert_eq!(
            (text(&report["event"]["agent"]), text(&report["event"]["event"])),
            (sample.split('/').next().unwrap(), "BeforeTool")
        );
    }
    assert_has(world.hookbox(&["try", "--payload", "missing.json"]).fails().stderr, &["missing.json"]);
}

#[test]
fn check_passes_good_settings_and_warns_of_odd_ones() {
    let world = World::new();
    assert_eq!(
        world.hookbox(&["check", "--json"]).succeeds().json(),
        json!({"hooks": 7, "errors": [], "warnings": []})
    );
    world.user_settings(with(
        settings("BeforeTool", &[with(command("true"), json!({"timeout": 30}))]),
        json!({"default": false}),
    ));
    assert_has(world.hookbox(&["check"]).succeeds().stdout, &["did you mean 30000", "did you mean `defaults`"]);
}

#[test]
fn check_warns_of_a_matcher_that_is_nearly_a_tools_name() {
    let world = World::new();
    for (matcher, warnings) in [
        ("Run_Shell_Command", 1),
        ("Read | Write", 0),
        ("run_shell_command|read_many_files|read_lints|lint_fix|my_tool", 0),
    ] {
        world.user_settings(json!({"hooks": {"BeforeTool": [{"matcher": matcher, "hooks": [command("true")]}]}}));
        let found = world.hookbox(&["check", "--json"]).succeeds().json();
        assert_eq!(found["warnings"].as_array().unwrap().len(), warnings, "{found}");
    }
}

#[test]
fn a_wrong_command_line_is_explained_and_lets_nothing_through() {
    let world = World::new();
    for (args, hint) in [
        (&["run", "--agent", "cluade"][..], "did you mean `claude`"),
        (&["run"], "--agent"),
        (&["run", "--agent", "claude", "--nope"], "--nope"),
    ] {
        let ran = world.hookbox(args);
        assert_eq!((ran.code, ran.stdout.as_str()), (Some(2), ""));
        assert_has(ran.stderr, &[hint]);
    }
}

#[test]
fn without_its_second_executable_hookbox_refuses_and_says_why() {
    let world = World::with_own_cache();
    let alone = world.root.join("hookbox");
    // Copying in this process could leave the file open for writing in another test's child.
    finish(world.program("cp").arg(HOOKBOX).arg(&alone), b"").succeeds();
    let ran = finish(world.program(&alone).args(["run", "--agent", "generic"]), shell("ls").to_string().as_bytes());
    assert_verdict(&ran.json(), "deny", &["hookbox-full"]);
}

#[test]
fn the_library_judges_many_events_at_once_from_any_thread() {
    let world = World::new();
    world.only("BeforeTool", &[puppet(json!({"when": "no", "verdict": "deny"}))]);
    let host = std::sync::Arc::new(super::embedded(&world));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let judge = |index: usize| {
        let (host, event) = (host.clone(), with(shell(["yes", "no"][index % 2]), json!({"cwd": world.project})));
        runtime.spawn(async move { host.handle(hookbox_agents::Agent::GENERIC, event.to_string().as_bytes()).await })
    };
    for (index, task) in (0..200).map(judge).collect::<Vec<_>>().into_iter().enumerate() {
        assert_eq!(runtime.block_on(task).unwrap().decision.is_denied(), index % 2 == 1);
    }
}

#[test]
fn try_takes_unquoted_words_and_still_takes_options_after_quoted_ones() {
    let world = World::new();
    let command =
        |args: &[&str]| world.hookbox(&[&["try"], args].concat()).succeeds().json()["event"]["tool"]["command"].clone();
    assert_eq!(command(&["--json", "git", "commit", "-m", "two words"]), "git commit -m 'two words'");
    assert_eq!(command(&["--agent", "codex", "--json", "A=b c", "--run-commands"]), "A=b c");
    assert_eq!(command(&["--json", "A=1", "gh", "pr", "list", "--json", "-h"]), "A=1 gh pr list --json -h");
    assert_eq!(command(&["ls", "--json"]), "ls");
    assert_has(world.hookbox(&["try", "rm -rf x", "--jsn"]).fails().stderr, &["--jsn"]);
}

#[test]
fn list_fits_a_terminal_and_shows_the_rules() {
    let world = World::new();
    let rule =
        json!({"id": "no-publish", "when": "runs('npm publish')", "verdict": "deny", "reason": "Long. ".repeat(30)});
    world.user_settings(json!({"rules": [rule]}));
    let list = world.hookbox(&["list"]).succeeds().stdout;
    assert_has(&list, &["shell-guard", "Rule no-publish: deny when runs('npm publish')"]);
    assert!(list.lines().all(|line| line.len() <= 80), "{list}");
}

#[test]
fn with_no_command_it_says_whether_you_are_protected_and_what_to_do_next() {
    let mut world = World::new();
    world.env.insert("PATH".into(), "/nonexistent".into());
    world.write("../.claude/settings.json", "{}");
    let status = || {
        let output = world.command(&[]).stdin(std::process::Stdio::null()).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    assert_has(status(), &[": not protected", "Next: run `hookbox install`"]);
    world.hookbox(&["install"]).succeeds();
    assert_has(status(), &[": protected", "Claude Code calls Hookbox", "init --project"]);
    world.project_settings(settings("BeforeTool", &[command("true")]));
    assert_has(status(), &[": partly protected", "Next: run `hookbox trust`"]);
    world.hookbox(&["trust", "--yes"]).succeeds();
    assert_has(status(), &[": protected", "Next: `hookbox doctor` proves it.\n"]);
}

#[test]
#[cfg(unix)]
fn a_slow_event_in_a_stream_holds_up_no_other_sessions_hooks() {
    let world = World::new();
    // The first event can only end once the third has started, and the second is of the first one's session.
    let gate = "case $(jq -r .tool_input.command) in \
        first) until [ -e third ]; do sleep 0.01; done; touch first; echo 1 ;; \
        second) [ -e first ] && echo 2 ;; \
        third) touch third; echo 3 ;; esac";
    world.only("BeforeTool", &[command(gate)]);
    let events = [("first", "a"), ("second", "a"), ("third", "b")];
    let lines = events.map(|(text, session)| format!("{}\n", with(shell(text), json!({"session": session}))));
    let ran = finish(&mut world.command(&["run", "--agent", "generic", "--stream"]), lines.concat().as_bytes());
    let answers: Vec<serde_json::Value> = ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(answers.iter().map(|answer| text(&answer["message"])).collect::<Vec<_>>(), ["1", "2", "3"]);
}
