//! Events that are unusual, broken or too large, and the paths in them.

use crate::support::*;
use serde_json::{Value, json};

fn send(world: &World, agent: &str, bytes: &[u8]) -> Ran {
    finish(&mut world.command(&["run", "--agent", agent]), bytes)
}

fn resolved(world: &World, path: &str) -> Vec<Value> {
    world.write("event.json", tool("write_file", json!({"file_path": path, "content": ""})).to_string());
    let report = world.hookbox(&["try", "--json", "--payload", "event.json"]).json();
    report["event"]["tool"]["paths"].as_array().unwrap().iter().map(|path| path["resolved"].clone()).collect()
}

#[test]
fn any_encoding_or_string_that_an_agent_can_produce_is_judged_like_a_clean_one() {
    let world = World::new();
    let clean = shell("rm -rf ~ # NOTE").to_string();
    let expected = send(&world, "generic", clean.as_bytes()).json();
    assert_verdict(&expected, "deny", &["delete"]);
    let utf16: Vec<u8> = format!("\u{feff}{clean}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let odd = [r"\ud800", r"\udc00\ud800", r"\\ud800", r"\u0000", r"\ud83d\ude00", "\u{2028}"]
        .map(|odd| clean.replace("NOTE", odd).into_bytes());
    for bytes in [format!("\u{feff}{clean}").into_bytes(), utf16].iter().chain(&odd) {
        let decision = send(&world, "generic", bytes).json();
        let reason = text(&decision["reason"]).replace(text(&decision["allow_id"]), text(&expected["allow_id"]));
        assert_eq!(with(decision, json!({"reason": reason, "allow_id": expected["allow_id"]})), expected);
    }
}

#[test]
fn a_broken_event_is_refused_with_its_cause() {
    let world = World::new();
    let whole = world.payload("claude/PreToolUse.Bash.json").to_string();
    let cases = [
        (whole[..whole.len() - 9].to_owned(), "EOF"),
        (format!("{whole} {{}}"), "trailing"),
        (String::new(), "empty"),
        ("[]".into(), "not a JSON object"),
        ("{}".into(), "which event"),
        (whole.replace("PreToolUse", ""), "not an event"),
        (whole.replace("PreToolUse", "PreTooluse"), "did you mean `PreToolUse`"),
        (whole.replace("PreToolUse", "BeforeToolSelection").replace("tool_name", "name"), "--agent gemini"),
        (whole.replace("tool_name", "name"), "names no tool"),
        (whole.replace(r#""touch marker; echo hello""#, "7"), "not text"),
        (whole.replace(r#""touch marker; echo hello""#, &"[".repeat(100_000)), "128 deep"),
    ];
    for (event, cause) in cases {
        let answer = &send(&world, "claude", event.as_bytes()).json()["hookSpecificOutput"];
        assert_eq!(answer["permissionDecision"], "deny", "{cause}");
        assert_has(text(&answer["permissionDecisionReason"]), &[cause]);
    }
}

#[test]
fn an_event_that_cannot_even_be_named_is_refused_on_every_agent() {
    let world = World::new();
    for agent in ["claude", "gemini", "codex", "copilot", "cursor", "claw"] {
        let ran = send(&world, agent, b"{\"cut");
        assert_eq!(ran.code, Some(2), "{agent}");
        assert_has(ran.stdout, &["EOF"]);
    }
    assert_eq!(send(&world, "deepv", b"{\"cut").succeeds().json()["continue"], false);
}

#[test]
fn a_broken_event_never_blocks_the_end_of_a_turn() {
    let answer = send(&World::new(), "claude", br#"{"hook_event_name": "Stop", "cut"#).succeeds().json();
    assert_eq!(answer.get("decision"), None);
    assert_has(text(&answer["systemMessage"]), &["EOF"]);
}

#[test]
fn unreadable_output_does_not_reach_the_model() {
    let answer = send(&World::new(), "claude", br#"{"hook_event_name": "PostToolUse", "cut"#).succeeds().json();
    assert_eq!(answer["continue"], false);
}

#[test]
fn an_event_past_the_size_limit_is_refused() {
    let event = shell("PAD").to_string().replace("PAD", &"x".repeat(64 << 20));
    assert_verdict(&send(&World::new(), "generic", event.as_bytes()).json(), "deny", &["64 MiB"]);
}

#[test]
fn an_event_that_never_ends_is_refused_at_the_deadline() {
    let mut run = World::new().command(&["run", "--agent", "generic", "--deadline", "200"]);
    let mut child =
        run.current_dir("/").stdin(std::process::Stdio::piped()).stdout(std::process::Stdio::piped()).spawn().unwrap();
    let _held_open = child.stdin.take();
    assert_has(String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap(), &["deny", "still open"]);
}

#[test]
fn an_event_from_a_newer_agent_passes() {
    let ran = World::new().run("claude", &json!({"hook_event_name": "SomethingNew"}));
    assert_eq!(ran.succeeds().stdout, "{}\n");
}

#[test]
fn paths_are_resolved_through_dots_and_links_even_if_they_do_not_exist() {
    let world = World::new();
    world.user_settings(json!({"defaults": false}));
    let vault = world.write(world.home.join("vault/inner/file"), "").parent().unwrap().to_owned();
    for (link, target) in [("link", vault.clone()), ("dangling", "../gone".into()), ("loop", "loop".into())] {
        std::os::unix::fs::symlink(target, world.project.join(link)).unwrap();
    }
    assert_eq!(resolved(&world, "link/new/a.txt"), [json!(vault.join("new/a.txt"))]);
    assert_eq!(resolved(&world, "ok/../.env"), [json!(world.project.join(".env"))]);
    assert_eq!(resolved(&world, "missing/../link/a"), [json!(vault.join("a"))]);
    assert_eq!(resolved(&world, "dangling"), [json!(world.home.join("gone"))]);
    assert_eq!(resolved(&world, "~/a"), [json!(world.home.join("a"))]);
    assert_eq!(resolved(&world, "loop/a"), [json!(world.project.join("loop/a"))]);
    assert_eq!(resolved(&world, "link/../a"), [json!(world.home.join("vault/a")), json!(world.project.join("a"))]);
}
