//! The logs of a small fleet.

use crate::support::{World, with};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

/// Text that would run or restyle the page if it were not escaped.
pub(crate) const MARKUP: &str =
    r#""><img src=x onerror="document.title='run'"></script><script>document.title='run'</script>"#;
const OLD_POLICY: &str = "aaaaaaaaaaaa";
const NEW_POLICY: &str = "bbbbbbbbbbbb";

fn line(user: &str, hours_ago: i64, policy: &str, keys: Value) -> String {
    let plain = json!({
        "v": 1, "time": Timestamp::now() - SignedDuration::from_hours(hours_ago), "user": user, "host": "laptop",
        "version": "0.1.0", "policy": policy, "policy_parts": {"shared": policy}, "agent": "claude", "event": "BeforeTool",
        "session": "s1", "project": "/work/shop", "verdict": "no-opinion", "ms": 1.0, "hooks": [],
    });
    format!("{}\n", with(plain, keys))
}

fn run(rule: &str, outcome: &str) -> Value {
    json!({"name": "rules", "layer": "system", "outcome": outcome, "rule": rule, "reason": MARKUP, "ms": 0.1})
}

/// Writes `logs/USER/log.jsonl`. Ana is up to date, Ben is behind, Cy skips a hook and Di has gone quiet.
pub(crate) fn write_fleet(world: &World) {
    let asked = json!({"verdict": "ask", "call": "c1", "hooks": [run("noisy", "ask")]});
    let denied = json!({"verdict": "deny", "input": MARKUP, "hooks": [run("noisy", "deny")]});
    let allowed =
        json!({"hooks": [run("noisy", "deny")], "allowed": [{"hook": "rules", "rule": "noisy", "by": "once"}]});
    let observed = json!({"hooks": [with(run("trial", "deny"), json!({"observed": true}))]});
    let ana = [
        line("ana", 200, OLD_POLICY, json!({})),
        line("ana", 30, NEW_POLICY, asked),
        line("ana", 30, NEW_POLICY, json!({"event": "AfterTool", "call": "c1"})),
        line("ana", 20, NEW_POLICY, denied.clone()),
        line("ana", 19, NEW_POLICY, allowed),
        line("ana", 1, NEW_POLICY, observed),
    ];
    let rare = json!({"verdict": "deny", "hooks": [run(MARKUP, "deny")]});
    let skipped = json!({"project": MARKUP, "skipped": [{"name": MARKUP, "cause": "waiting"}]});
    world.write("logs/ana/log.jsonl", ana.concat());
    world.write("logs/ben/log.jsonl", line("ben", 3, OLD_POLICY, denied) + &line("ben", 2, OLD_POLICY, rare));
    world.write("logs/cy/log.jsonl", line("cy", 2, NEW_POLICY, skipped));
    world.write("logs/di/log.jsonl", line("di", 150, NEW_POLICY, json!({"version": MARKUP})));
}
