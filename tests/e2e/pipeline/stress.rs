//! Many runs at once while the ground moves, and hostile sizes under a cap on memory and time.

use crate::support::*;
use serde_json::{Value, json};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

/// `RUNS=10000` makes this the full soak.
#[test]
fn no_decision_goes_wrong_while_settings_cache_and_log_change() {
    let runs: usize = std::env::var("RUNS").map_or(300, |runs| runs.parse().unwrap());
    let world = World::with_own_cache();
    let policy = |edit: usize| {
        let guard = with(puppet(json!({"when": "bad", "verdict": "deny", "reason": "no"})), json!({"timeout": 60_000}));
        with(
            settings("BeforeTool", &[guard]),
            json!({"defaults": false, "log": {"maxMiB": 1}, "note": "x".repeat(edit % 50)}),
        )
    };
    let file = world.user_settings(policy(0));
    let log = world.home.join(".local/state/hookbox/log.jsonl");
    let started = AtomicUsize::new(0);
    let work = || {
        for index in std::iter::repeat_with(|| started.fetch_add(1, Relaxed)).take_while(|index| *index < runs) {
            // A long session id fills the log quickly.
            let event = with(
                shell(["good", "bad"][index % 2]),
                json!({"session": "s".repeat(500), "project_root": format!("/{}", "p/".repeat(250))}),
            );
            let expected = [json!({"verdict": "no-opinion"}), json!({"verdict": "deny", "reason": "no"})];
            assert_eq!(world.decide(&event), expected[index % 2]);
        }
    };
    // Start near the limit, so that even a short run rotates.
    world.write(&log, format!("{}\n", json!({"v": 1, "pad": "x".repeat(400_000)})));
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..32).map(|_| scope.spawn(work)).collect();
        let (mut edit, mut next_clearing) = (0, 100);
        while workers.iter().any(|worker| !worker.is_finished()) {
            edit += 1;
            // Some editors save in place, and others by renaming.
            if edit % 2 == 0 {
                world.user_settings(policy(edit));
            } else {
                std::fs::rename(world.write("draft.json", policy(edit).to_string()), &file).unwrap();
            }
            if started.load(Relaxed) > next_clearing {
                next_clearing += runs / 10 + 100;
                _ = std::fs::remove_dir_all(world.home.join(".cache"));
            }
            std::thread::sleep(Duration::from_millis(50));
        }
    });
    let lines = world.read(log.with_extension("1.jsonl")) + &std::fs::read_to_string(&log).unwrap_or_default();
    assert!(lines.lines().all(|line| serde_json::from_str::<Value>(line).is_ok_and(|line| line["v"] == 1)));
    assert!((runs.min(400)..1000).contains(&lines.lines().count()), "{} lines", lines.lines().count());
}

#[test]
#[cfg(target_os = "linux")]
fn input_past_a_limit_is_refused_under_a_cap_on_memory_and_time() {
    let world = World::new();
    world.hookbox(&["check"]).succeeds();
    // The data limit leaves out the address space that Wasmtime only reserves.
    let capped = |feed: &str, options: &str| {
        let script = format!(r#"ulimit -d 400000; ulimit -t 20; {feed} | "$0" run --agent generic {options}"#);
        finish(world.program("sh").args(["-c", &script, HOOKBOX]), b"").succeeds().json()
    };
    let paths = tool("read_many_files", json!({"paths": vec!["a"; 10_001]}));
    let events = [
        (format!("{{\"a\": {}", "[".repeat(1 << 20)), "deny", "128 deep"),
        (format!("{{\"a\": [{}0]}}", "0,".repeat(10 << 20)), "deny", "2000000 JSON values"),
        (paths.to_string(), "deny", "10000 paths"),
        (shell(&"$(".repeat(1 << 20)).to_string(), "ask", "levels deep"),
        (shell(&"a ".repeat(1 << 20)).to_string(), "ask", "words"),
    ];
    for (event, verdict, cause) in events {
        world.write("event.json", event);
        assert_verdict(&capped("cat event.json", ""), verdict, &[cause]);
    }
    world.write("event.json", tool("note", json!({"text": "\\\",".repeat(2 << 20)})).to_string());
    assert_eq!(capped("cat event.json", "")["verdict"], "no-opinion");
    assert_verdict(&capped("yes", ""), "deny", &["64 MiB"]);
    world.write("event.json", shell("ls").to_string());
    assert_verdict(&capped("cat event.json", "--config /dev/zero"), "deny", &["not a regular file"]);
    let long = json!({"hooks": {"BeforeTool": [{"matcher": "(".repeat(100_000), "hooks": [{"type": "wasm", "module": "builtin:shell-guard"}]}]}});
    world.write("long.json", long.to_string());
    assert_verdict(&capped("cat event.json", "--config long.json"), "deny", &["2048 bytes"]);
}
