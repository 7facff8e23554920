use super::*;
use serde_json::json;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

fn log_file(world: &World) -> PathBuf {
    world.home.join(".local/state/hookbox/log.jsonl")
}

fn lines(world: &World, args: &[&str]) -> Vec<Value> {
    let ran = world.hookbox(&[&["log", "--json"], args].concat()).succeeds();
    ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A made-up line, known by its session.
fn line(session: &str, keys: Value) -> String {
    let usual = json!({
        "v": 1, "time": "2020-01-01T10:00:00Z", "agent": "claude", "event": "BeforeTool", "session": session,
        "project": "/p", "tool": "read_file", "verdict": "no-opinion", "ms": 1.0, "hooks": [],
    });
    format!("{}\n", with(usual, keys))
}

fn ran(name: &str, outcome: &str, ms: f64) -> Value {
    json!([{"name": name, "layer": "user", "outcome": outcome, "ms": ms}])
}

fn world_with_history() -> World {
    let world = World::new();
    let older = line("a", json!({"verdict": "deny", "hooks": ran("guard", "deny", 3.0)}));
    world.write(log_file(&world).with_extension("1.jsonl"), older + "not json\n");
    let newer = [
        line("b", json!({"agent": "codex", "hooks": ran("guard", "failed", 9.0), "time": "2020-01-02T10:00:00Z"})),
        line(
            "c",
            json!({"tool": "glob", "hooks": ran("watcher", "deny", 1.0), "project": hookbox_common::paths::portable(&world.project)}),
        ),
        line(
            "d",
            json!({"event": "AfterTool", "hooks": ran("guard", "no-opinion", 1.0), "time": jiff::Timestamp::now()}),
        ),
        line("newer format", json!({"v": 2})),
        line("cut off", json!({}))[..40].into(),
    ];
    world.write(log_file(&world), newer.concat());
    world
}

#[test]
fn filters_pick_lines_from_both_files() {
    let world = world_with_history();
    let cases: [(&[&str], &str); 15] = [
        (&[], "abcd"),
        (&["-n", "2"], "cd"),
        (&["-n", "1", "--verdict", "deny"], "a"),
        (&["--agent", "codex"], "b"),
        (&["--event", "PostToolUse"], "d"),
        (&["--event", "aftertool"], "d"),
        (&["--tool", "glob"], "c"),
        (&["--tool", "Glob"], "c"),
        (&["--hook", "guard"], "abd"),
        (&["--hook", "watcher", "--verdict", "deny"], "c"),
        (&["--failed"], "b"),
        (&["--session", "c"], "c"),
        (&["--project"], "c"),
        (&["--since", "2020-01-02"], "bd"),
        (&["--since", "7d"], "d"),
    ];
    for (args, sessions) in cases {
        assert_eq!(
            lines(&world, args).iter().map(|line| text(&line["session"])).collect::<String>(),
            sessions,
            "{args:?}"
        );
    }
    assert_has(world.hookbox(&["log", "--since", "soon"]).fails().stderr, &["90m"]);
    assert_has(world.hookbox(&["log"]).stdout, &["2020-01-01T10:00:00Z", "BeforeTool read_file", "guard (deny)"]);
}

#[test]
fn the_summary_counts_by_verdict_hook_and_day() {
    let world = world_with_history();
    let summary = world.hookbox(&["log", "--summary", "--json"]).succeeds().json();
    assert_eq!(summary["total"]["outcomes"], json!({"deny": 1, "ask": 0, "approve": 0, "no-opinion": 3, "failed": 1}));
    assert_eq!((&summary["days"][0]["name"], &summary["days"][0]["count"]), (&json!("2020-01-01"), &json!(2)));
    let guard = &summary["hooks"][0];
    assert_eq!([&guard["count"], &guard["median_ms"], &guard["max_ms"]], [&json!(3), &json!(3.0), &json!(9.0)]);
    assert_has(world.hookbox(&["log", "--summary"]).stdout, &["watcher", "median ms"]);
}

#[test]
fn a_line_holds_every_hooks_outcome_and_no_secret() {
    let (world, token) = (World::new(), "tok3n9f8e7d6c5b4a");
    let hooks = [
        command(&format!("echo 'Authorization: Bearer {token}' >&2; exit 1")),
        with(
            answering(json!({"decision": "block", "reason": format!("not with {token} \u{1b}[2J")})),
            json!({"name": "guard"}),
        ),
    ];
    world.only("BeforeTool", &hooks).decide(&shell(&format!("login {token}")));
    assert!(!world.read(log_file(&world)).contains(token));
    let logged = &lines(&world, &[])[0];
    assert_eq!(
        [&logged["verdict"], &logged["hooks"][0]["outcome"], &logged["hooks"][1]["name"]],
        ["deny", "failed", "guard"]
    );
    assert!(logged["hooks"][1]["ms"].as_f64() > Some(0.0));
    assert!(!world.hookbox(&["log"]).stdout.contains('\u{1b}'));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&log_file(&world).metadata().unwrap()) & 0o777, 0o600);
}

#[test]
fn what_an_agent_cannot_enforce_is_logged_as_such() {
    let world = World::new();
    world.only("BeforeTool", &[command("exit 2")]).run("deepv", &before_shell("deepv", "ls"));
    assert_eq!(lines(&world, &["--failed"])[0]["not_enforced"], json!(["deny"]));
}

fn stream(world: &World, session: &str, count: usize) {
    let events = format!("{}\n", with(shell("ls"), json!({"session": session}))).repeat(count);
    finish(&mut world.command(&["run", "--agent", "generic", "--stream"]), events.as_bytes()).succeeds();
}

#[test]
fn parallel_writers_lose_no_line_across_a_rotation_and_the_size_stays_capped() {
    let world = World::new();
    world.user_settings(json!({"defaults": false, "log": {"maxMiB": 1}}));
    let long = "s".repeat(450);
    std::thread::scope(|scope| (0..6).for_each(|_| drop(scope.spawn(|| stream(&world, &long, 200)))));
    let files = [log_file(&world), log_file(&world).with_extension("1.jsonl")];
    let both = || files.iter().filter(|file| file.exists()).map(|file| world.read(file)).collect::<String>();
    assert!(files[1].exists());
    assert_eq!((both().lines().count(), lines(&world, &["-n", "0"]).len()), (1200, 1200));
    stream(&world, &long, 1500);
    assert!(both().len() <= 1 << 20);
}

#[test]
fn follow_goes_on_across_a_rotation() {
    let world = bare_world();
    stream(&world, "first", 1);
    let mut child = world.command(&["log", "--follow", "--json"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut shown = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut seen = vec![shown.next()];
    stream(&world, "second", 1);
    std::fs::rename(log_file(&world), log_file(&world).with_extension("1.jsonl")).unwrap();
    stream(&world, "third", 1);
    seen.extend([shown.next(), shown.next()]);
    child.kill().unwrap();
    child.wait().unwrap();
    for (line, session) in seen.into_iter().zip(["first", "second", "third"]) {
        assert_has(line.unwrap().unwrap(), &[session]);
    }
}

#[test]
fn it_can_be_switched_off() {
    let world = World::new();
    world.user_settings(json!({"defaults": false, "log": {"enabled": false}}));
    world.decide(&shell("ls"));
    assert_has(world.hookbox(&["log"]).succeeds().stdout, &["Nothing has been logged"]);
}

#[test]
fn a_torn_last_line_hides_no_later_one() {
    let world = bare_world();
    let whole = line("whole", json!({}));
    for (torn, kept) in [(&whole[..40], 0), ("\0\0\0", 0), (whole.trim_end(), 1)] {
        world.write(log_file(&world), torn);
        world.decide(&shell("ls"));
        assert_eq!(lines(&world, &[]).len(), kept + 1);
        // Collectors read the file itself.
        let last: Value = serde_json::from_str(world.read(log_file(&world)).lines().last().unwrap()).unwrap();
        assert_eq!(last["session"], "s1");
    }
    world.write(log_file(&world), format!("{}{whole}", &whole[..40]));
    assert_eq!(lines(&world, &[])[0]["session"], "whole");
}
