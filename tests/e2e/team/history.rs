//! `hookbox replay --history`. The live tests replay transcripts that the real agents have written.

use super::*;

const TIME: &str = "2027-01-02T09:30:00Z";

fn lines(records: impl IntoIterator<Item = Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

/// Leaves a transcript of each agent in which it ran these commands.
fn write_transcripts(world: &World, commands: &[&str]) {
    let numbered = || commands.iter().enumerate().map(|(number, command)| (format!("call{number}"), *command));
    let claude = numbered().map(|(id, command)| {
        let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
        json!({"type": "assistant", "sessionId": "s", "cwd": world.project, "timestamp": TIME, "message": {"content": [call]}})
    });
    world.write("../.claude/projects/p/s.jsonl", lines(claude));

    let start = json!({"timestamp": TIME, "type": "session_meta", "payload": {"id": "s", "cwd": world.project}});
    let codex = numbered().map(|(id, command)| {
        let arguments = json!({"cmd": command}).to_string();
        let call = json!({"type": "function_call", "call_id": id, "name": "exec_command", "arguments": arguments});
        json!({"timestamp": TIME, "type": "response_item", "payload": call})
    });
    world.write("../.codex/sessions/2027/01/02/rollout-s.jsonl", lines([start].into_iter().chain(codex)));

    let gemini = numbered().map(|(id, command)| {
        json!({"timestamp": TIME, "toolCalls": [{"id": id, "name": "run_shell_command", "args": {"command": command}}]})
    });
    world.write("../.gemini/tmp/p/.project_root", world.project.to_str().unwrap());
    world.write("../.gemini/tmp/p/chats/session-s.jsonl", lines(gemini));
}

#[test]
fn it_lists_what_a_policy_would_have_stopped_and_leaves_no_trace() {
    let world = World::new();
    write_transcripts(&world, &["ls", FORCED_PUSH, "npm publish"]);
    let shown = world.hookbox(&["replay", "--history"]).succeeds().stdout;
    assert_has(shown, &[FORCED_PUSH, "git-remote", "9 tool calls judged", "3 would have been stopped"]);

    world.write("draft.json", json!({"rules": rules(2)}).to_string());
    let report = world.hookbox(&["replay", "--history", "--config", "draft.json", "--json"]).succeeds().json();
    assert_eq!(report["rules"], json!([{"rule": "ci-publishes", "stops": 3}]));
    assert!(!world.has("../.local/state/hookbox/log.jsonl") && !world.has("../.local/state/hookbox/undo"));
    world.hookbox(&["allow", "--yes"]).fails();
}

#[test]
fn it_prints_no_secret() {
    let world = World::new();
    world.write(".env", "SMTP_PASS=otter-7-river");
    let with_token = format!("deploy ghp_{}", "Zk8Qw3Lr7Tn2Vb9Xc4Md6Hs1Jf5Pg0Ya8Ue3");
    let commands = [&with_token, "mysql -pMapleGate42 -e 'DROP TABLE a'", "git push -f otter-7-river"];
    write_transcripts(&world, &commands);
    for args in [&["replay", "--history"][..], &["replay", "--history", "--json"]] {
        let shown = world.hookbox(args).succeeds().all();
        assert_has(&shown, &["secret-in-command", "database-wipe", "git-remote"]);
        assert!(!["Zk8Q", "MapleGate", "otter"].iter().any(|secret| shown.contains(secret)), "{shown}");
    }
}

#[test]
fn a_damaged_record_is_named_and_a_repeated_one_counts_once() {
    let world = World::new();
    assert_has(world.hookbox(&["replay", "--history"]).fails().stderr, &["no tool calls", ".claude/projects"]);
    write_transcripts(&world, &[FORCED_PUSH]);
    let transcript = world.read("../.claude/projects/p/s.jsonl");
    world.write("../.claude/projects/p/resumed.jsonl", format!("{transcript}{}", &transcript[..60]));
    let ran = world.hookbox(&["replay", "--history", "--agent", "claude"]).succeeds();
    assert_has(ran.all(), &["1 tool call judged", "damaged", "resumed.jsonl"]);
}
