//! Agents that fire several events for one action.

use super::{marking, stored_text};
use crate::support::*;
use hookbox_agents::Decision;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

const SECRET: &str = "hunter2";

fn redactor() -> Value {
    command(r#"case $HOOK_TOOL_OUTPUT in *hunter2*) echo '{"hookSpecificOutput":{"updatedToolOutput":"gone"}}'; esac"#)
}

fn server_guard() -> Value {
    command(r#"if grep -q '"mcp_server":"docs"'; then echo 'not that server'; exit 2; fi"#)
}

/// Cursor's two events before an MCP tool. Only the second names the server.
fn mcp_events(world: &World) -> [Value; 2] {
    let general = json!({"tool_name": "MCP:search", "tool_input": {"query": "serde"}});
    [with(world.payload("cursor/preToolUse.json"), general), world.payload("cursor/beforeMCPExecution.json")]
}

fn copilot_result(world: &World, text: &str) -> Value {
    let result = json!({"resultType": "success", "textResultForLlm": text});
    with(world.payload("copilot/postToolUse.json"), json!({"toolResult": result}))
}

fn copilot_failure(world: &World) -> Value {
    let mut event = with(copilot_result(world, ""), json!({"error": "no"}));
    event.as_object_mut().unwrap().remove("toolResult");
    event
}

#[test]
fn a_success_after_a_failure_of_the_same_call_is_redacted() {
    let world = World::new();
    world.only("AfterTool", &[redactor()]).run("copilot", &copilot_failure(&world)).succeeds();
    let answer = world.run("copilot", &copilot_result(&world, SECRET)).json();
    assert_eq!(answer["modifiedResult"]["textResultForLlm"], "gone");

    let mcp = json!({"tool_name": "MCP:search", "tool_input": {"query": "serde"}});
    world.run("cursor", &with(world.payload("cursor/postToolUseFailure.json"), mcp.clone())).succeeds();
    let success = with(with(world.payload("cursor/postToolUse.json"), mcp), json!({"tool_output": "\"hunter2\""}));
    assert_has(world.run("cursor", &success).stdout, &["updated_mcp_tool_output", "gone"]);
}

#[test]
fn a_hook_judges_again_when_the_second_event_knows_more() {
    let world = World::new();
    let [general, specific] = mcp_events(&world);
    assert_eq!(world.only("BeforeTool", &[server_guard()]).run("cursor", &general).json(), json!({}));
    assert_eq!(world.run("cursor", &specific).json()["permission"], "deny");
}

#[test]
fn a_hook_that_failed_has_not_seen_the_action() {
    let world = World::new();
    world.only("BeforeTool", &[command("test -e failed && exit 2; touch failed; exit 1")]);
    assert_eq!(world.run("cursor", &world.payload("cursor/preToolUse.json")).json(), json!({}));
    assert_eq!(world.run("cursor", &world.payload("cursor/beforeShellExecution.json")).json()["permission"], "deny");
}

#[test]
fn a_rewritten_input_is_not_rewritten_again() {
    let world = World::new();
    let append = r#"jq -c '{hookSpecificOutput: {updatedInput: {command: (.tool_input.command + " -q")}}}'"#;
    let first = world.only("BeforeTool", &[command(append)]).run("cursor", &world.payload("cursor/preToolUse.json"));
    assert_eq!(first.json()["updated_input"]["command"], "cargo test -q");
    let second = with(world.payload("cursor/beforeShellExecution.json"), json!({"command": "cargo test -q"}));
    assert_eq!(world.run("cursor", &second).json(), json!({}));
}

#[test]
fn one_allow_covers_both_events() {
    let world = World::new();
    world.only("BeforeTool", &[answering(json!({"decision": "ask", "reason": "sure?"}))]);
    let shell = ["preToolUse", "beforeShellExecution"].map(|name| world.payload(&format!("cursor/{name}.json")));
    for [first, second] in [shell, mcp_events(&world)] {
        let refusal = world.run("cursor", &first).stdout;
        world.hookbox(&["allow", &refusal.split_once("hookbox allow ").unwrap().1[..10]]).succeeds();
        assert_eq!(world.run("cursor", &first).json(), json!({}));
        assert_eq!(world.run("cursor", &second).json(), json!({}));
        assert_eq!(world.run("cursor", &first).json()["permission"], "deny");
    }
}

#[test]
fn one_allow_covers_a_patch_and_the_shell_command_that_held_it() {
    let world = World::new();
    world.only("BeforeTool", &[answering(json!({"decision": "ask"}))]);
    let patch = "*** Begin Patch\n*** Add File: a\n+a\n*** End Patch";
    let outer = before_shell("codex", &format!("apply_patch <<'EOF'\n{patch}\nEOF"));
    let inner = json!({"tool_name": "apply_patch", "tool_input": {"command": patch}, "parent_tool_use_id": "call_1"});
    let refusal = world.run("codex", &outer).stdout;
    world.hookbox(&["allow", &refusal.split_once("hookbox allow ").unwrap().1[..10]]).succeeds();
    for event in [outer.clone(), with(outer, inner)] {
        assert_eq!(world.run("codex", &event).json().get("hookSpecificOutput"), None);
    }
}

#[test]
fn output_that_is_judged_twice_runs_hooks_once_and_is_not_kept() {
    let mut world = World::new();
    world.env.insert("COPILOT_CLI".into(), "1".into());
    let partial =
        r#"echo ran >> calls; jq -c '{hookSpecificOutput: {updatedToolOutput: (.tool_output | sub("one"; "_"))}}'"#;
    world.only("AfterTool", &[command(partial)]);
    let mut borrowed = world.payload("copilot/pascal/PostToolUse.json");
    borrowed["tool_result"]["text_result_for_llm"] = "one hunter2".into();
    for (agent, event) in [("copilot", copilot_result(&world, "one hunter2")), ("claude", borrowed)] {
        assert_eq!(world.run(agent, &event).json()["modifiedResult"]["textResultForLlm"], "_ hunter2");
    }
    assert_eq!(world.read("calls"), "ran\n");
    assert!(!stored_text(&world).contains(SECRET));
}

#[test]
fn a_command_that_is_asked_about_is_not_kept_as_text_nor_for_long() {
    let world = World::new();
    world.only("BeforeTool", &[command(r#"jq -c '{decision: "ask", reason: .tool_input.command}'"#), marking("ran")]);
    let refusal = world.run("cursor", &before_shell("cursor", "login hunter2")).stdout;
    assert!(!stored_text(&world).contains(SECRET));
    let id = &refusal.split_once("hookbox allow ").unwrap().1[..10];
    assert_has(world.hookbox(&["allow", id]).succeeds().stdout, &["login hunter2"]);

    let files = || {
        let entries = walkdir::WalkDir::new(world.home.join(".local/state/hookbox/runtime")).into_iter();
        entries.map(Result::unwrap).filter(|entry| entry.file_type().is_file()).collect::<Vec<_>>()
    };
    assert!(!files().is_empty());
    for file in files() {
        std::fs::File::open(file.path()).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    world.decide(&json!({"event": "SessionEnd"}));
    assert!(files().is_empty());
}

#[test]
fn remembering_never_changes_an_answer() {
    let world = World::new();
    let before = [
        server_guard(),
        command(
            r#"case $HOOK_TOOL_INPUT in *deploy*) echo '{"decision":"ask"}';; *test*) echo '{"decision":"approve"}'; esac"#,
        ),
        command(
            r#"case $HOOK_TOOL_INPUT in *build*) echo '{"hookSpecificOutput":{"updatedInput":{"command":"test"}}}'; esac"#,
        ),
        command(r#"if grep -q '"cwd":"/"'; then exit 2; fi"#),
    ];
    let native = json!({"agent": "cursor", "hooks": [command(r#"grep -q '"sandbox":true' && exit 2; echo '{}'"#)]});
    let by_own_name = command(r#"test "$HOOK_TOOL_NAME" != Bash || exit 2"#);
    world.user_settings(json!({"defaults": false, "hooks": {
        "BeforeTool": [{"hooks": before}], "PreToolUse": [{"hooks": [by_own_name]}],
        "beforeShellExecution": [native], "AfterTool": [{"hooks": [redactor()]}],
    }}));
    // The events of a family look like one action, so that they meet in the memo.
    let mut families = vec![mcp_events(&world).map(|event| ("cursor", event)).to_vec()];
    for text in ["test", "deploy", "build"] {
        let general = with(world.payload("cursor/preToolUse.json"), json!({"tool_input": {"command": text}}));
        let shell = with(world.payload("cursor/beforeShellExecution.json"), json!({"command": text}));
        let copilot = with(world.payload("copilot/preToolUse.json"), json!({"toolArgs": {"command": text}}));
        let pascal = with(world.payload("copilot/pascal/PreToolUse.json"), json!({"tool_input": {"command": text}}));
        families.push(vec![("copilot", copilot), ("copilot", pascal)]);
        families.push(vec![
            ("claude", general.clone()),
            ("cursor", general),
            ("cursor", with(shell.clone(), json!({"cwd": "/"}))),
            ("cursor", with(shell.clone(), json!({"sandbox": true}))),
            ("cursor", shell),
        ]);
    }
    let results = [copilot_failure(&world), copilot_result(&world, "ok"), copilot_result(&world, SECRET)];
    families.push(results.map(|event| ("copilot", event)).to_vec());

    let host = super::embedded(&world);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let forget = || _ = std::fs::remove_dir_all(&host.dirs().runtime);
    let decide = |(agent, event): &(&str, Value)| {
        let report = runtime.block_on(host.handle(agent.parse().unwrap(), event.to_string().as_bytes()));
        let Decision { verdict, halt, arguments, output, .. } = report.decision;
        ((verdict, halt, arguments, output), report.runs.len())
    };
    let afresh = |event| {
        forget();
        decide(event)
    };
    let expected: Vec<Vec<_>> = families.iter().map(|family| family.iter().map(afresh).collect()).collect();
    let spared = std::cell::Cell::new(0);
    let sequences = (0..families.len(), prop::collection::vec((0..4usize, 0..60usize), 2..8));
    let config = Config { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let property = |(main_family, picks): (usize, Vec<(usize, usize)>)| {
        forget();
        for (stray, pick) in picks {
            let family = if stray == 0 { pick % families.len() } else { main_family };
            let member = pick % families[family].len();
            let (answer, runs) = decide(&families[family][member]);
            prop_assert_eq!(&answer, &expected[family][member].0, "{:?}", families[family][member]);
            spared.set(spared.get() + expected[family][member].1 - runs);
        }
        Ok(())
    };
    TestRunner::new(config).run(&sequences, property).unwrap();
    assert!(spared.get() > 20, "the memo spared only {} runs", spared.get());
}
