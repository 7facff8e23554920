//! What a line of the log says of the machine and the call.

use super::*;

#[test]
fn a_line_names_the_machine_and_a_digest_that_only_the_policy_changes() {
    let digest_under = |settings: &str| {
        let mut world = bare_world();
        world.env.insert("USER".into(), "ana".into());
        world.system_settings(settings);
        world.decide(&shell("ls"));
        let line = last_logged(&world);
        assert_eq!((text(&line["user"]), text(&line["version"])), ("ana", env!("CARGO_PKG_VERSION")));
        assert_eq!(text(&line["host"]), finish(world.program("uname").arg("-n"), b"").stdout.trim());
        text(&line["policy"]).to_owned()
    };
    let first = json!({"rules": rules(1)});
    let digest = digest_under(&first.to_string());
    assert_eq!(digest, digest_under(&format!("// A comment\n{first:#}")));
    for other in [json!({"rules": rules(2)}), with(first.clone(), json!({"commandHooks": false})), json!({})] {
        assert_ne!(digest, digest_under(&other.to_string()));
    }
}

#[test]
fn the_command_or_path_is_logged_only_on_request_and_without_secrets() {
    let world = World::new();
    world.decide(&shell("make deploy"));
    assert!(last_logged(&world)["input"].is_null());

    world.user_settings(json!({"log": {"input": true}}));
    world.write(".env", "SMTP_PASS=otter-7-river");
    let token = format!("ghp_{}", "Zk8Qw3Lr7Tn2Vb9Xc4Md6Hs1Jf5Pg0Ya8Ue3");
    world.decide(&shell(&format!("send otter-7-river {token} && mysql -pMapleGate42 app")));
    let input = last_logged(&world)["input"].to_string();
    assert!(input.contains("send") && !["otter", "Zk8Q", "MapleGate"].iter().any(|it| input.contains(it)), "{input}");
    world.decide(&tool("read_file", json!({"file_path": "src/main.rs"})));
    assert_eq!(last_logged(&world)["input"], "src/main.rs");
}

#[test]
fn code_in_a_reason_is_not_masked() {
    let reason =
        "Use getUserById2() in src/api/v2/user_service.ts, not process.env.DB_URL or git push --force-with-lease=main";
    let world = World::new();
    world.only("BeforeTool", &[answering(json!({"decision": "deny", "reason": reason}))]).decide(&shell("ls"));
    assert_eq!(last_logged(&world)["hooks"][0]["reason"], reason);
}

#[test]
fn the_log_hides_uneventful_lines_and_sums_up_by_rule() {
    let world = World::new();
    for command in ["ls", FORCED_PUSH, "pwd", FORCED_PUSH] {
        world.decide(&shell(command));
    }
    let shown = world.hookbox(&["log"]).succeeds().stdout;
    assert!(!shown.contains("no-opinion") && shown.contains("Not shown: 2 events"), "{shown}");
    assert_eq!(world.hookbox(&["log", "--all"]).stdout.matches("no-opinion").count(), 2);
    let summary = world.hookbox(&["log", "--summary"]).succeeds().stdout;
    let row = summary.lines().find(|line| line.contains("git-remote")).unwrap_or_else(|| panic!("{summary}"));
    assert!(row.split_whitespace().any(|cell| cell == "2"), "{summary}");
}
