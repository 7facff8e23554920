//! Everything that DeepV Code's hook guide promises.

use super::{answering, marking};
use crate::support::*;
use serde_json::{Value, json};

fn stdin_for(world: &World, agent: &str, event: &str, payload: &Value) -> Value {
    world.only(event, &[command("cat > stdin")]).run(agent, payload).succeeds();
    serde_json::from_str(&world.read("stdin")).unwrap()
}

fn answer_to(event: &str, answer: Value) -> Value {
    let world = World::new();
    world
        .only(event, &[answering(answer)])
        .run("deepv", &world.payload(&format!("deepv/{event}.json")))
        .succeeds()
        .json()
}

#[test]
fn each_of_the_eleven_events_fires_with_its_variables_and_fields() {
    let fields: [(&str, &[&str]); 11] = [
        ("SessionStart", &["source"]),
        ("SessionEnd", &["reason"]),
        ("PreCompress", &["trigger"]),
        ("BeforeAgent", &["prompt"]),
        ("AfterAgent", &["prompt", "response"]),
        ("BeforeModel", &["model", "contents"]),
        ("AfterModel", &["model", "response"]),
        ("BeforeToolSelection", &["llm_request"]),
        ("BeforeTool", &["tool_name", "tool_input"]),
        ("AfterTool", &["tool_name", "tool_input", "tool_response"]),
        ("Notification", &["message"]),
    ];
    let world = World::new();
    for (event, own_fields) in fields {
        let payload = world.payload(&format!("deepv/{event}.json"));
        let stdin = stdin_for(&world, "deepv", event, &payload);
        assert_eq!((text(&stdin["hook_event_name"]), text(&stdin["hookbox"]["event"])), (event, event));
        for field in own_fields.iter().chain(&["session_id", "cwd"]) {
            assert!(!stdin[field].is_null(), "{event} lacks {field}");
        }
        world
            .only(event, &[command("echo $DEEPV_SESSION_ID $DEEPV_HOOK_EVENT $DEEPV_TIMESTAMP > variables")])
            .run("deepv", &payload);
        assert_eq!(
            world.read("variables"),
            format!("{} {event} {}\n", text(&payload["session_id"]), text(&payload["timestamp"]))
        );
    }
}

#[test]
fn the_guides_fields_hold_what_it_says() {
    let world = World::new();
    let stdin = |event: &str| stdin_for(&world, "deepv", event, &world.payload(&format!("deepv/{event}.json")));
    assert_eq!(stdin("BeforeTool")["tool_input"]["path"], json!(world.project.join("README.md")));
    assert_eq!(stdin("BeforeModel")["contents"], json!([{"role": "user", "content": "List the files"}]));
    assert_eq!(stdin("AfterModel")["response"]["candidates"][0]["finishReason"], "STOP");
    assert_eq!(stdin("AfterAgent")["response"], "Here are the files.");
    assert_eq!(stdin("BeforeAgent")["hookbox"]["prompt"], "List the files");
}

#[test]
fn events_in_the_guides_own_shape_are_read_too() {
    let world = World::new();
    let read = json!({"session_id": "s", "hook_event_name": "BeforeTool", "tool_name": "read_file", "tool_input": {"path": "/a/b.txt"}, "cwd": "/nowhere"});
    world.only("BeforeTool", &[puppet(json!({"describe": true}))]);
    assert_eq!(world.run("deepv", &read).json()["systemMessage"], "BeforeTool read_file /a/b.txt");
    let model = json!({"hook_event_name": "AfterModel", "model": "m", "response": {"text": "hi"}});
    assert_eq!(stdin_for(&world, "deepv", "AfterModel", &model)["hookbox"]["model"]["response"]["text"], "hi");
}

#[test]
fn a_hook_from_the_guide_sees_the_guides_names_on_another_agent() {
    let world = World::new();
    let payload = world.payload("claude/PreToolUse.Bash.json");
    let names = |event| stdin_for(&world, "claude", event, &payload);
    assert_eq!(
        [&names("BeforeTool")["hook_event_name"], &names("BeforeTool")["tool_name"]],
        ["BeforeTool", "run_shell_command"]
    );
    assert_eq!([&names("PreToolUse")["hook_event_name"], &names("PreToolUse")["tool_name"]], ["PreToolUse", "Bash"]);
    assert_eq!(names("BeforeTool")["tool_use_id"], payload["tool_use_id"]);
}

#[test]
fn stop_is_answered_in_the_field_that_deepv_reads() {
    let reason = "安全策略拦截";
    let answer = answer_to("BeforeAgent", json!({"action": "stop", "reason": reason}));
    assert_eq!(
        (&answer["continue"], text(&answer["action"]), text(&answer["reason"])),
        (&json!(false), "stop", reason)
    );
}

#[test]
fn modifications_are_answered_in_both_forms() {
    let contents = json!([{"role": "user", "content": "new"}]);
    let request =
        answer_to("BeforeModel", json!({"action": "modify_request", "modifications": {"contents": contents}}));
    assert_eq!((text(&request["action"]), &request["modifications"]["contents"]), ("modify_request", &contents));
    assert_eq!(
        request["hookSpecificOutput"]["llm_request"],
        json!({"model": "auto", "messages": contents, "config": {}})
    );

    let new = json!({"text": "new"});
    let response = answer_to("AfterModel", json!({"action": "modify_response", "modifications": {"response": new}}));
    assert_eq!((text(&response["action"]), &response["modifications"]["response"]), ("modify_response", &new));
    assert_eq!(response["hookSpecificOutput"]["llm_response"], new);
}

#[test]
fn a_deny_that_deepv_discards_is_reported_as_not_enforced() {
    let world = World::new();
    let answer = world
        .only("BeforeTool", &[command("exit 2")])
        .run("deepv", &world.payload("deepv/BeforeTool.json"))
        .succeeds()
        .json();
    assert_eq!(answer["decision"], "deny");
    assert_has(text(&answer["systemMessage"]), &["cannot enforce"]);
    assert_has(world.read(world.home.join(".local/state/hookbox/log.jsonl")), &[r#""not_enforced":["deny"]"#]);
}

#[test]
fn each_matcher_example_picks_the_tools_that_it_says() {
    let all = "read_file read_many_files read_lints write_file replace delete_file search_file_content google_web_search \
               web_fetch run_shell_command context7__search";
    let examples = [
        ("read_file", "read_file"),
        ("read_.*", "read_file read_many_files read_lints"),
        ("^(read_file|write_file|replace)$", "read_file write_file replace"),
        (".*file.*", "read_file read_many_files write_file delete_file search_file_content"),
        ("^(write_file|replace)$", "write_file replace"),
        ("run_shell_command", "run_shell_command"),
        ("(search_file_content|google_web_search)", "search_file_content google_web_search"),
        ("web_.*", "web_fetch"),
        ("^(read_file|read_many_files)$", "read_file read_many_files"),
        ("^(write_file|replace|delete_file)$", "write_file replace delete_file"),
        ("^(search_file_content|google_web_search)$", "search_file_content google_web_search"),
        ("context7__search", "context7__search"),
        ("^web", "web_fetch"),
        ("[^_]+", "replace"),
        ("", all),
        ("*", all),
    ];
    let world = World::new();
    let group = |(index, (matcher, _))| json!({"matcher": matcher, "hooks": [command(&format!("echo $HOOK_TOOL_NAME >> calls{index}"))]});
    let groups: Vec<Value> = examples.into_iter().enumerate().map(group).collect();
    world.user_settings(json!({"defaults": false, "hooks": {"AfterTool": groups}}));
    for name in all.split(' ') {
        world.run("deepv", &with(world.payload("deepv/AfterTool.json"), json!({"tool_name": name}))).succeeds();
    }
    for (index, (matcher, expected)) in examples.into_iter().enumerate() {
        assert_eq!(world.read(format!("calls{index}")).replace('\n', " ").trim(), expected, "{matcher}");
    }
}

#[test]
fn lifecycle_matchers_are_tried_on_the_source_reason_trigger_and_type() {
    let world = World::new();
    for (event, value) in [
        ("SessionStart", "startup|resume"),
        ("SessionEnd", "exit"),
        ("PreCompress", "manual"),
        ("Notification", "Tool.*"),
    ] {
        let groups =
            json!([{"matcher": value, "hooks": [marking(event)]}, {"matcher": "other", "hooks": [marking("wrong")]}]);
        world.user_settings(json!({"hooks": {event: groups}}));
        world.run("deepv", &world.payload(&format!("deepv/{event}.json"))).succeeds();
    }
    assert_eq!(world.read("calls"), "SessionStart\nSessionEnd\nPreCompress\nNotification\n");
}

#[test]
fn a_script_under_home_runs() {
    let world = World::new();
    let script = world.write(world.home.join(".deepv/hooks/test-hook-logger.sh"), "#!/bin/sh\necho logged\n");
    finish(world.program("chmod").arg("+x").arg(script), b"").succeeds();
    world.only("AfterTool", &[with(command("$HOME/.deepv/hooks/test-hook-logger.sh"), json!({"timeout": 5000}))]);
    assert_eq!(world.run("deepv", &world.payload("deepv/AfterTool.json")).json()["systemMessage"], "logged");
}

#[test]
fn the_full_settings_example_works_as_it_is() {
    let mut world = World::new();
    world.user_settings(std::fs::read_to_string(repository("tests/fixtures/deepv-settings.json")).unwrap());
    // The example calls `python` and `git`. These stand-ins record how.
    for program in ["python", "git"] {
        let path =
            world.write(world.home.join("bin").join(program), format!("#!/bin/sh\necho {program} \"$@\" >> calls\n"));
        finish(world.program("chmod").arg("+x").arg(path), b"").succeeds();
    }
    world.env.insert("PATH".into(), world.home.join("bin").into());
    let wrote = with(world.payload("deepv/AfterTool.json"), json!({"tool_name": "write_file"}));
    let events =
        ["SessionStart", "BeforeAgent", "AfterTool"].map(|event| world.payload(&format!("deepv/{event}.json")));
    for event in events.iter().chain([&wrote, &world.payload("deepv/SessionEnd.json")]) {
        assert_eq!(world.run("deepv", event).succeeds().stdout, "{}\n");
    }
    assert_eq!(world.read("session.log"), "Session Started\nSession Ended\n");
    assert_eq!(world.read("calls"), "python check_policy.py\ngit add .\ngit commit -m Auto commit\n");
    world.hookbox(&["check"]).succeeds();
}
