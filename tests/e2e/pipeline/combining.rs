//! The rules by which several hooks come to one decision.

use super::{answering, marking};
use crate::support::*;
use serde_json::{Value, json};

fn appending(more: &str, pause: &str) -> Value {
    command(&format!(
        r#"sleep {pause}; jq -c '{{hookSpecificOutput: {{updatedInput: {{command: (.tool_input.command + "{more}")}}}}}}'"#
    ))
}

fn rewriting(to: &str) -> Value {
    answering(json!({"hookSpecificOutput": {"updatedInput": {"command": to}}}))
}

fn saying(verdict: &str) -> Value {
    answering(json!({"decision": verdict, "reason": verdict}))
}

fn parallel(hook: Value) -> Value {
    with(hook, json!({"parallel": true}))
}

#[test]
fn rewrites_chain_in_order_whoever_is_faster() {
    let in_turn = [appending(" -a", "0.2"), appending(" -b", "0")];
    let mixed = [mighty_puppet(json!({"append": " -a"})), appending(" -b", "0")];
    for hooks in [in_turn.clone(), in_turn.map(parallel), mixed] {
        assert_eq!(World::new().only("BeforeTool", &hooks).decide(&shell("ls"))["command"], "ls -a -b");
    }
}

#[test]
fn a_guard_sees_what_a_later_hook_makes_of_the_input() {
    let world = World::new();
    world.user_settings(settings("BeforeTool", &[rewriting("git reset --hard")]));
    assert_verdict(&world.decide(&shell("ls")), "ask", &["git reset --hard"]);
    world.user_settings(settings("BeforeTool", &[rewriting("rm -rf ~")]));
    let decision = world.decide(&shell("ls"));
    assert_verdict(&decision, "deny", &[]);
    assert_eq!(decision.get("arguments"), None);
}

#[test]
fn a_guard_sees_every_form_of_the_input_whatever_the_order() {
    let guard = command(r#"case $HOOK_TOOL_INPUT in *'"npm publish"'*) echo no publishing; exit 2; esac"#);
    let (world, wrapper) = (World::new(), rewriting("wrap npm publish"));
    for hooks in [[wrapper.clone(), guard.clone()], [guard.clone(), wrapper.clone()]] {
        assert_verdict(&world.only("BeforeTool", &hooks).decide(&shell("npm publish")), "deny", &["no publishing"]);
    }
    world.only("BeforeTool", &[rewriting("npm publish"), wrapper, guard]);
    assert_verdict(&world.decide(&shell("np")), "deny", &["no publishing"]);
}

#[test]
fn every_hook_sees_the_input_that_runs_and_speaks_once() {
    let world = World::new();
    let watcher = command("jq -r .tool_input.command >> calls; echo hello");
    let decision = world.only("BeforeTool", &[watcher, appending(" -a", "0")]).decide(&shell("ls"));
    assert_eq!(world.read("calls"), "ls\nls -a\n");
    assert_eq!((text(&decision["command"]), text(&decision["message"])), ("ls -a", "hello"));
}

#[test]
fn an_approval_covers_only_the_input_that_it_was_given_for() {
    let approver = mighty_puppet(json!({"when": "ls", "verdict": "approve"}));
    let world = World::new();
    assert_verdict(&world.only("BeforeTool", std::slice::from_ref(&approver)).decide(&shell("ls")), "approve", &[]);
    assert_verdict(&world.only("BeforeTool", &[approver, rewriting("pwd")]).decide(&shell("ls")), "no-opinion", &[]);
    let both = mighty_puppet(json!({"when": "ls", "verdict": "approve", "command": "pwd"}));
    assert_verdict(&world.only("BeforeTool", &[both]).decide(&shell("ls")), "approve", &[]);
}

#[test]
fn no_opinion_is_not_approval() {
    let world = World::new();
    let event = world.payload("claude/PreToolUse.Bash.json");
    for hooks in [vec![], vec![answering(json!({})), saying("allow"), command("exit 0")]] {
        assert_eq!(world.only("BeforeTool", &hooks).run("claude", &event).succeeds().stdout, "{}\n");
    }
}

#[test]
fn a_deny_ends_the_list_but_an_ask_does_not() {
    let world = World::new();
    let hooks = [saying("approve"), saying("ask"), marking("first"), saying("deny"), marking("second")];
    assert_eq!(world.only("BeforeTool", &hooks).decide(&shell("ls")), json!({"verdict": "deny", "reason": "deny"}));
    assert_eq!(world.read("calls"), "first\n");
}

#[test]
fn a_deny_after_a_tool_never_skips_a_redactor() {
    let world = World::new();
    let decision = world
        .only("AfterTool", &[saying("deny"), mighty_puppet(json!({"redact": "hunter2"}))])
        .decide(&after_shell("is hunter2"));
    assert_verdict(&decision, "deny", &[]);
    assert_eq!(decision["output"], "is [hidden]");
}

#[test]
fn parallel_hooks_really_overlap() {
    let meeting =
        |own, other| parallel(command(&format!("touch {own}; until [ -e {other} ]; do sleep 0.02; done; echo {own}")));
    let decision = World::new().only("BeforeTool", &[meeting("a", "b"), meeting("b", "a")]).decide(&shell("ls"));
    assert_eq!(decision["message"], "a\nb");
}

#[test]
fn parallel_redactors_do_not_undo_each_other() {
    let hiding = |word| {
        parallel(command(&format!(
            r#"jq -c '{{hookSpecificOutput: {{updatedToolOutput: (.tool_output | sub("{word}"; "_"))}}}}'"#
        )))
    };
    assert_eq!(
        World::new().only("AfterTool", &[hiding("one"), hiding("two")]).decide(&after_shell("one two"))["output"],
        "_ _"
    );
}

#[test]
fn a_failing_plugin_blocks_only_where_something_is_at_stake() {
    let world = World::new();
    let crash = json!({"panic": "boom"});
    for event in [shell("ls"), json!({"event": "BeforeAgent", "prompt": "hi"}), json!({"event": "BeforeModel"})] {
        assert_verdict(&world.only(text(&event["event"]), &[puppet(crash.clone())]).decide(&event), "deny", &["boom"]);
    }
    let lenient = with(puppet(crash.clone()), json!({"onFailure": "warn"}));
    let strict = with(puppet(crash.clone()), json!({"onFailure": "block"}));
    let harmless = [
        (shell("ls"), lenient),
        (after_shell("out"), puppet(crash.clone())),
        (json!({"event": "SessionStart"}), puppet(crash)),
        (json!({"event": "AfterAgent"}), strict),
    ];
    for (event, hook) in harmless {
        let decision = world.only(text(&event["event"]), &[hook]).decide(&event);
        assert_verdict(&decision, "no-opinion", &[]);
        assert_has(text(&decision["message"]), &["puppet", "boom"]);
    }
}

#[test]
fn a_failing_redactor_really_withholds_the_output() {
    let world = World::new();
    let leaky =
        with(command(r#"echo "$HOOK_TOOL_OUTPUT" >&2; exit 1"#), json!({"name": "leaky", "onFailure": "block"}));
    for hook in [mighty_puppet(json!({"panic": "boom"})), leaky] {
        let mut event = world.payload("claude/PostToolUse.Bash.json");
        event["tool_response"]["stdout"] = "hunter2".into();
        event["tool_response"]["stderr"] = "hunter2".into();
        let mut answer = world.only("AfterTool", &[hook]).run("claude", &event).json();
        let output = &answer["hookSpecificOutput"]["updatedToolOutput"];
        assert_has(text(&output["stdout"]), &["withheld"]);
        assert_eq!(output["interrupted"], false);
        answer["systemMessage"].take();
        assert!(!answer.to_string().contains("hunter2"), "{answer}");
    }
}

#[test]
fn a_hook_cannot_keep_the_turn_going_for_ever() {
    let world = World::new();
    world.only("Stop", &[saying("block")]);
    let event = with(world.payload("claude/Stop.json"), json!({"stop_hook_active": true}));
    let answers = std::iter::repeat_with(|| world.run("claude", &event).json()).take(20);
    assert_eq!(answers.take_while(|answer| answer["decision"] == "block").count(), 5);
}

#[test]
fn long_context_is_cut_at_a_character_boundary_and_says_so() {
    let hook = answering(json!({"hookSpecificOutput": {"additionalContext": "é😀".repeat(5000)}}));
    let decision = World::new().only("BeforeTool", &[hook]).decide(&shell("ls"));
    let context = text(&decision["context"]);
    assert!(context.encode_utf16().count() <= 10_000 && context.starts_with("é😀é"));
    assert_has(context, &["cut by Hookbox"]);
}

#[test]
fn an_ask_that_the_agent_cannot_put_becomes_a_deny_with_a_way_out() {
    let world = World::new();
    world.only("BeforeTool", &[saying("ask")]);
    let codex = world.run("codex", &world.payload("codex/PreToolUse.Bash.json")).json();
    assert_eq!(codex["hookSpecificOutput"]["permissionDecision"], "deny");
    assert_has(text(&codex["hookSpecificOutput"]["permissionDecisionReason"]), &["hookbox allow "]);
    let gemini = world.run("gemini", &world.payload("gemini/BeforeTool.run_shell_command.json")).json();
    assert_eq!(gemini["decision"], "deny");
    assert_has(text(&gemini["reason"]), &["hookbox allow "]);
}

#[test]
fn each_hook_judges_once_where_an_agent_fires_two_events_for_one_call() {
    let world = World::new();
    let own = json!({"agent": "cursor", "hooks": [command("echo own >> calls; exit 2")]});
    let hooks = json!({"BeforeTool": [{"hooks": [marking("portable")]}], "beforeShellExecution": [own]});
    world.user_settings(json!({"hooks": hooks}));
    let send = |event| world.run("cursor", &world.payload(&format!("cursor/{event}.json"))).json();
    for _ in 0..2 {
        assert_eq!(send("preToolUse"), json!({}));
        assert_eq!(send("beforeShellExecution")["permission"], "deny");
    }
    assert_eq!(world.read("calls"), "portable\nown\nportable\nown\n");
}

#[test]
fn an_observer_changes_nothing() {
    let observing = |hook| with(hook, json!({"observe": true}));
    let hooks = [saying("deny"), rewriting("pwd"), puppet(json!({"panic": "boom"}))].map(observing);
    let world = World::new();
    assert_eq!(world.only("BeforeTool", &hooks).decide(&shell("ls")), json!({"verdict": "no-opinion"}));
    assert_has(
        world.read(world.home.join(".local/state/hookbox/log.jsonl")),
        &[r#""outcome":"deny""#, r#""observed":true"#],
    );
}

#[test]
fn plugins_steer_the_model() {
    let world = World::new();
    let model = json!({"name": "m", "request": {"model": "m", "messages": []}, "response": {"text": "old"}});
    let decide =
        |event: &str, hooks: &[Value]| world.only(event, hooks).decide(&json!({"event": event, "model": model}));
    let request = decide("BeforeModel", &[mighty_puppet(json!({"model_request": r#"{"model": "small"}"#}))]);
    assert_eq!(request["model_request"], json!({"model": "small", "messages": []}));
    let response = decide("AfterModel", &[mighty_puppet(json!({"model_response": r#"{"text": "new"}"#}))]);
    assert_eq!(response["model_response"], json!({"text": "new"}));
    let limits = [json!({"tools": ["a", "b"]}), json!({"tools": ["b", "c"]})].map(mighty_puppet);
    assert_eq!(decide("BeforeToolSelection", &limits)["tool_selection"]["tools"], json!(["b"]));
}
