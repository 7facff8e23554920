use crate::Rules;
use hookbox_sdk::testing::{self, FakeHost, after, fetch, shell, write};
use hookbox_sdk::{Event, EventKind, ModelCall, Outcome, Result, Verdict};
use serde_json::{Value, json};

fn judge(rules: &Value, event: &Event) -> Result<Outcome> {
    let plugin: Rules = testing::configure(&json!({"rules": rules}).to_string())?;
    FakeHost::default().judge(&plugin, event)
}

fn holds(when: &str, event: &Event) -> bool {
    let outcome = judge(&json!([{"when": when, "verdict": "deny"}]), event);
    outcome.unwrap_or_else(|error| panic!("{error}")).verdict == Verdict::Deny
}

fn rejection(when: &str) -> String {
    let config = json!({"rules": [{"when": when, "verdict": "deny"}]}).to_string();
    testing::configure::<Rules>(&config).err().expect(when).to_string()
}

#[test]
fn schema_is_current() {
    let schema = schemars::schema_for!(crate::Config).to_value();
    testing::assert_config_schema(env!("CARGO_MANIFEST_DIR"), schema);
}

#[test]
fn arguments_are_parsed_only_for_a_rule_that_reads_them() {
    let event = testing::tool("send", &json!({}), |call| call.arguments = "{ not JSON".into());
    assert!(holds("tool.name == 'send'", &event));
    assert!(judge(&json!([{"when": "has(tool.arguments.to)", "verdict": "deny"}]), &event).is_err());
}

#[test]
fn a_rule_holds_on_its_event_and_not_on_an_empty_one() {
    let query = json!({"sql": "DROP TABLE a", "limit": 500, "tags": ["x"]});
    let query = testing::tool("db__query", &query, |call| call.mcp_server = Some("db".into()));
    let mut prompt = testing::event(EventKind::BeforeAgent);
    prompt.prompt = Some("Deploy it".into());
    let mut model = testing::event(EventKind::BeforeModel);
    model.model = Some(ModelCall {
        name: "big".into(),
        request: Some(r#"{"config": {"temperature": 1.5}}"#.into()),
        response: None,
    });
    for (when, event) in [
        ("event == 'BeforeTool' && tool.name == 'run_shell_command'", &shell("ls")),
        (r"tool.command.matches('^npm\\s+publish')", &shell("npm  publish")),
        ("matches(tool.command, 'pub' + 'lish')", &shell("npm publish")),
        ("tool.command.split(' ')[1] == 'publish'", &shell("npm publish")),
        ("tool.urls.exists(url, !url.startsWith('https:'))", &fetch("http://a")),
        ("tool.paths.exists(p, p.access == 'write' && p.resolved == project_root + '/a')", &write("a", "")),
        ("tool.paths[0].written == 'a' && size(tool.text) > 1", &write("a", "text")),
        ("tool.output.contains('FAIL') && !tool.is_error", &after(shell("make"), "FAIL")),
        ("tool.mcp_server == 'db' && tool.arguments.limit + 1 > 100", &query),
        ("tool.arguments.sql.matches('(?i)drop') && 'x' in tool.arguments['tags']", &query),
        ("has(tool.arguments.sql) && type(tool.arguments.sql) == string", &query),
        ("tool.arguments.absent == 1 || tool.arguments.?limit.orValue(0) == 500", &query),
        ("tool['arguments']['limit'] == 500", &query),
        ("[tool].exists(call, call.arguments.limit == 500)", &query),
        ("tool.?arguments.limit.orValue(0) == 500", &query),
        ("prompt.lowerAscii().contains('deploy')", &prompt),
        ("model.name == 'big' && model.request.config.temperature > 1", &model),
    ] {
        assert!(holds(when, event), "{when}");
        assert!(!holds(when, &testing::event(EventKind::SessionStart)), "{when}");
    }
}

#[test]
fn the_strongest_verdict_wins_and_then_the_first() {
    let rules = json!([
        {"when": "true", "verdict": "approve"},
        {"when": "tool.command != 'ls'", "verdict": "ask", "reason": "first", "id": "one"},
        {"when": "tool.command != 'ls'", "verdict": "ask", "reason": "second"},
        {"when": "tool.command == 'make'", "verdict": "deny", "reason": "no"},
        {"when": "true", "verdict": "off"},
    ]);
    assert_eq!(judge(&rules, &shell("ls")).unwrap().verdict, Verdict::Approve);
    assert_eq!(judge(&rules, &shell("pwd")).unwrap(), Outcome::ask("[one] first"));
    assert_eq!(judge(&rules, &shell("make")).unwrap(), Outcome::deny("no"));
}

#[test]
fn a_rule_that_fails_is_a_failure_unless_another_denies() {
    let rules = json!([
        {"when": "true", "verdict": "approve"},
        {"when": "int(tool.command) > 1", "verdict": "deny"},
        {"when": "tool.command == 'make'", "verdict": "deny"},
    ]);
    let error = judge(&rules, &shell("ls")).unwrap_err().to_string();
    assert!(error.starts_with("rules[1].when:"), "{error}");
    assert_eq!(judge(&rules, &shell("make")).unwrap().verdict, Verdict::Deny);
}

#[test]
fn mistakes_are_caught_when_configuring() {
    for (when, expected) in [
        ("tool.command ==", "1:16: Syntax error"),
        ("false && comand == ''", "1:10: unknown variable `comand`"),
        ("true ||\n  'é' == nope", "2:10: unknown variable `nope`"),
        ("tool.cmd == ''", "unknown field `cmd`"),
        ("tool.paths.exists(p, p.path == '')", "unknown field `path`"),
        ("tool.paths.all(p, true) && p == 1", "unknown variable `p`"),
        ("event.name == ''", "has no fields"),
        ("tool == 'Bash'", "only a string"),
        ("tool.urls.contains('a')", "use `exists`"),
        ("false && prompt.includes('a')", "unknown function `includes`"),
        ("prompt.matches('(')", "1:16: regex parse error"),
        ("tool.command", "expected true or false"),
        ("prompt > 1", "overload"),
        ("", "Syntax error"),
    ] {
        let error = rejection(when);
        assert!(error.contains(expected), "{when}: {error}");
    }
}

#[test]
fn an_error_points_at_its_place() {
    assert!(rejection("true && nope").ends_with("\n  true && nope\n          ^"));
}

#[test]
fn deep_nesting_is_refused() {
    // Unoptimised, the parser needs far more stack than it does in the guest.
    let thread = std::thread::Builder::new().stack_size(64 << 20);
    let error = thread.spawn(|| rejection(&"(".repeat(5000))).unwrap();
    assert!(error.join().unwrap().ends_with("more than 32 deep"));
}
