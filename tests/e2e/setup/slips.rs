//! Settings and events with the slips that people make, or past a limit. None may pass in silence.

use super::*;
use serde_json::json;

/// A world whose one hook denies whatever the matcher lets through.
fn matching(matcher: &str) -> World {
    let (world, hook) = (World::new(), with(command("echo matched; exit 2"), json!({"onFailure": "block"})));
    world.user_settings(json!({"defaults": false, "hooks": {"BeforeTool": [{"matcher": matcher, "hooks": [hook]}]}}));
    world
}

#[test]
fn a_list_of_tools_may_have_commas_and_spaces() {
    for matcher in ["read_file, run_shell_command", "read_file | run_shell_command", " run_shell_command "] {
        let world = matching(matcher);
        assert_verdict(&world.decide(&shell("ls")), "deny", &["matched"]);
        assert_verdict(&world.decide(&tool("glob", json!({}))), "no-opinion", &[]);
    }
}

#[test]
fn check_doubts_a_matcher_that_would_never_fire() {
    for (matcher, doubt) in [("mcp__*", "`mcp__.*`"), ("Bash(git *)", "not its arguments"), ("Edit, Wirte", "`Write`")]
    {
        assert_has(matching(matcher).hookbox(&["check"]).succeeds().stdout, &[doubt]);
    }
    assert_has(matching("mcp__.*|Web(Fetch)?").hookbox(&["check"]).stdout, &["0 warnings"]);
}

#[test]
fn a_matcher_that_backtracks_without_end_is_its_hooks_failure() {
    let world = matching("(a+)+b");
    assert_verdict(&world.decide(&tool(&"a".repeat(80), json!({}))), "deny", &["took longer than the limit"]);
    assert_verdict(&world.decide(&tool("aab", json!({}))), "deny", &["matched"]);
    assert_verdict(&matching("((a?){9999}){9999}").decide(&shell("ls")), "deny", &["repeats groups more than"]);
    assert_verdict(&world.decide(&tool("aac", json!({}))), "no-opinion", &[]);
}

#[test]
fn check_names_the_cause() {
    let with_grants = |grants| settings("BeforeTool", &[json!({"type": "wasm", "module": "a.wasm", "grants": grants})]);
    let unmarked: String = "{}".chars().flat_map(|character| [character, '\0']).collect();
    let cases = [
        (r#"{"Hooks": {}}"#.into(), "did you mean `hooks`?"),
        (r#"{"command_hooks": false}"#.into(), "did you mean `commandHooks`?"),
        ("{“hooks”: {}}".into(), "'“' cannot stand here"),
        (unmarked, "UTF-16 without a byte order mark"),
        (r#"{"defaults": {"path-guard": true, "path-guard": false}}"#.into(), "`path-guard` is given twice"),
        (r#"{"hooks": {"Stop": [{"matcher": "a"}]}}"#.into(), "one list of `hooks`"),
        (r#"{"defaults": false, "trustedKeys": ["RWQ"]}"#.into(), "not a minisign public key"),
        (r#"{"allowedGrants": ["contxt"]}"#.into(), "modifyOutput and context"),
        (with_grants(json!({"read": ["docs/*"]})).to_string(), "not a pattern"),
        (with_grants(json!({"write": ["$HOME/out"]})).to_string(), "not a pattern or a variable"),
        (json!({"hooks": {"Stop": vec!["true"; 10_001]}}).to_string(), "limit of 10000 hooks"),
    ];
    for (content, cause) in cases {
        let world = World::new();
        let file = world.write("draft.json", content);
        assert_has(world.hookbox(&["check", "--config", file.to_str().unwrap()]).fails().stdout, &[cause]);
    }
}

#[test]
fn check_points_out_settings_under_another_name() {
    let world = bare_world();
    world.write(".hookbox/settings.jsonc", "{}");
    assert_has(world.hookbox(&["check"]).succeeds().stdout, &["settings.jsonc is ignored"]);
}

#[test]
fn a_case_file_in_a_legacy_encoding_is_refused() {
    let world = bare_world();
    world.write("cases.jsonc", b"{\"version\": 1, \"cases\": [{\"read\": \"caf\xe9\", \"expect\": \"pass\"}]}");
    assert_has(world.hookbox(&["test", "cases.jsonc"]).fails().stderr, &["not valid UTF-8"]);
}

#[test]
fn a_generic_callers_shell_command_is_judged_however_it_is_given() {
    let (world, text) = (World::new(), "rm -rf ~");
    for tool in [
        json!({"name": "run_shell_command", "arguments": json!({"command": text}).to_string()}),
        json!({"name": "bash", "arguments": {"command": text}}),
        json!({"name": "my_exec", "command": text}),
    ] {
        assert_verdict(&world.decide(&json!({"event": "BeforeTool", "tool": tool})), "deny", &["delete-protected"]);
    }
    let misplaced = json!({"event": "BeforeTool", "tool": {"name": "run_shell_command", "input": {"command": text}}});
    assert_verdict(&world.decide(&misplaced), "deny", &["has no command"]);
}

#[test]
fn a_refusal_in_other_words_still_refuses() {
    let cases = [
        (r#"{"verdict": "deny", "reason": "not so"}"#, "deny"),
        (r#"{"Decision": "Block", "Reason": "not so"}"#, "deny"),
        (r#"{"action": "block", "reason": "not so"}"#, "deny"),
        (r#"{"verdict": "ask", "reason": "not so"}"#, "ask"),
        ("{'decision': 'deny', 'reason': 'not so'}", "deny"),
        ("{decision:deny,reason:not so}", "deny"),
        (r#"{"verdict": "approve"}"#, "no-opinion"),
        (r#"{"verdict": "clean"}"#, "no-opinion"),
        ("{'hook_event_name': 'BeforeTool', 'text': 'decision: deny'}", "no-opinion"),
    ];
    let world = World::new();
    world.only("BeforeTool", &[with(command("cat answer"), json!({"onFailure": "block"}))]);
    for (answer, verdict) in cases {
        world.write("answer", answer);
        assert_verdict(&world.decide(&shell("ls")), verdict, if verdict == "no-opinion" { &[] } else { &["not so"] });
    }
}
