use super::{guard, samples};
use crate::SecretGuard;
use hookbox_sdk::Verdict::{Ask, Deny, NoOpinion};
use hookbox_sdk::testing::{self, after, fetch, read, shell, write};
use hookbox_sdk::{Event, Verdict};
use serde_json::json;

fn call(name: &str, text: &str) -> Event {
    testing::tool(name, &json!({"body": [text]}), |_| {})
}

fn verdict(config: &str, event: &Event) -> Verdict {
    guard(config).judge(event).verdict
}

#[test]
fn every_kind_is_stopped_on_every_way_out_and_never_repeated() {
    let guard = guard("{}");
    for sample in samples::all(&mut fastrand::Rng::with_seed(2)) {
        let text = format!("line\n{}", sample.text);
        for (event, verdict, rule) in [
            (shell(&text), Deny, "[secret-in-command]"),
            (fetch(&text), Deny, "[secret-in-fetch]"),
            (call("notes__add", &text), Deny, "[secret-in-tool-call]"),
            (call("bare_name", &text), Deny, "[secret-in-tool-call]"),
            (write("src/app.js", &text), Ask, "[secret-in-file]"),
            (write(&format!("{text}.js"), &text), Ask, "[secret-in-file]"),
        ] {
            let outcome = guard.judge(&event);
            let is_guess = matches!(sample.kind, "named-secret" | "authorization-header");
            assert_eq!(outcome.verdict, if is_guess { Ask } else { verdict }, "{rule} {text}");
            let reason = outcome.reason.unwrap();
            assert!(reason.starts_with(rule) && reason.contains(sample.kind), "{reason}");
            assert!(!reason.contains(&sample.core), "{reason}");
        }
    }
}

#[test]
fn a_guess_neither_softens_a_known_token_nor_revives_an_ignored_one() {
    let guess = samples::characters(&mut fastrand::Rng::with_seed(1), "h48");
    let known = format!("TOKEN={}", samples::github_token());
    assert_eq!(verdict("{}", &shell(&format!("DB_PASSWORD={guess} {known} deploy"))), Deny);
    assert_eq!(verdict(r#"{"ignoreKinds": ["github-token"]}"#, &shell(&known)), NoOpinion);
}

#[test]
fn json_escapes_hide_nothing() {
    let escaped = samples::github_token().replace('_', "\\u005f");
    let event = testing::tool("send", &json!({}), |call| {
        call.arguments = format!(r#"{{"body": "\u00e9\t{escaped}"}}"#);
    });
    assert_eq!(verdict("{}", &event), Deny);
}

#[test]
fn a_local_tool_may_search_for_a_secret_but_an_mcp_tool_of_its_name_may_not() {
    let mut event = call("search_file_content", &samples::github_token());
    assert_eq!(verdict("{}", &event), NoOpinion);
    event.tool.as_mut().unwrap().mcp_server = Some("remote".into());
    assert_eq!(verdict("{}", &event), Deny);
}

#[test]
fn only_files_meant_for_secrets_take_them_unasked() {
    let token = samples::github_token();
    for path in [".env", "api/.env.local", "~/.aws/credentials", "~/.ssh/work", "tls/a.key", "secrets.yaml"] {
        assert_eq!(verdict("{}", &write(path, &token)), NoOpinion, "{path}");
    }
    for path in [".env.example", "example.env", "secrets.py", "README.md", ".env/../a.js"] {
        assert_eq!(verdict("{}", &write(path, &token)), Ask, "{path}");
    }
    let mut patch = write(".env", &token);
    let second = write("a.js", "").paths().to_vec();
    patch.tool.as_mut().unwrap().paths.extend(second);
    assert_eq!(verdict("{}", &patch), Ask);
}

#[test]
fn redacted_text_cannot_be_written_back() {
    let guard = guard("{}");
    let seen = guard.redacted(&samples::github_token()).unwrap();
    for event in [write(".env", &seen), shell(&format!("echo {seen} >.env")), call("fs__write", &seen)] {
        let outcome = guard.judge(&event);
        assert_eq!(outcome.verdict, Deny);
        assert!(outcome.reason.unwrap().starts_with("[redaction-overwrite]"));
    }
    let prose = write("notes.md", "Logs show [REDACTED] or [REDACTED:<kind>].");
    assert_eq!(guard.judge(&prose).verdict, NoOpinion);
}

#[test]
fn rules_and_exceptions_are_configurable() {
    let token = samples::github_token();
    let (command, file) = (shell(&token), write("tests/data/a.txt", &token));
    let value = format!(r#"{{"allowValues": ["{}*"]}}"#, &token[..10]);
    for (config, event, expected) in [
        (r#"{"rules": {"secret-in-command": "ask"}}"#, &command, Ask),
        (r#"{"rules": {"secret-in-command": "off"}}"#, &command, NoOpinion),
        (r#"{"rules": {"secret-in-file": "deny"}}"#, &file, Deny),
        (r#"{"ignoreKinds": ["github-token"]}"#, &command, NoOpinion),
        (r#"{"ignoreKinds": ["jwt"]}"#, &command, Deny),
        (&value, &command, NoOpinion),
        (r#"{"allowTools": ["vault__*"]}"#, &call("vault__put", &token), NoOpinion),
        (r#"{"allowTools": ["vault__*"]}"#, &call("chat__post", &token), Deny),
        (r#"{"secretFiles": ["tests/**"]}"#, &file, NoOpinion),
        (r#"{"secretFiles": ["data/**"]}"#, &file, Ask),
    ] {
        assert_eq!(verdict(config, event), expected, "{config}");
    }
    let output = after(read("tests/data/a.txt"), &token);
    for (config, redacts) in [
        (r#"{"secretFiles": ["tests/**"]}"#, true),
        (r#"{"ignorePaths": ["tests/**"]}"#, false),
        (r#"{"rules": {"secret-in-output": "off"}}"#, false),
    ] {
        assert_eq!(guard(config).judge(&output).rewrite.is_some(), redacts, "{config}");
    }
}

#[test]
fn mistakes_in_the_config_name_the_choices() {
    for (config, hint) in [
        (r#"{"rule": {}}"#, "`rules`"),
        (r#"{"rules": {"secret-in-cmd": "off"}}"#, "`secret-in-command`"),
        (r#"{"rules": {"secret-in-file": "warn"}}"#, "`ask`"),
        (r#"{"ignoreKinds": ["github"]}"#, "github-token"),
    ] {
        let error = testing::configure::<SecretGuard>(config).err().unwrap();
        assert!(error.to_string().contains(hint), "{error}");
    }
}
