use crate::support::*;
use serde_json::{Value, json};

const EVENTS: &str = "../.local/state/hookbox/events.jsonl";

fn use_hooks(world: &World, hooks: &[Value]) {
    world.user_settings(with(settings("BeforeTool", hooks), json!({"defaults": false, "log": {"record": true}})));
}

fn changes(world: &World, options: &[&str]) -> Vec<String> {
    let report = world.hookbox(&[&["replay", "--json"], options].concat()).succeeds().json();
    let line = |change: &Value| {
        let parts = [&change["input"], &change["before"]["verdict"], &change["after"]["verdict"]];
        parts.map(text).join(" ").replace("run_shell_command ", "")
    };
    report["changes"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn only_the_decisions_that_change_are_listed() {
    let world = World::new();
    let guard = json!({"type": "wasm", "module": "builtin:shell-guard"});
    let denier = puppet(json!({"verdict": "deny"}));
    use_hooks(&world, &[guard, with(denier.clone(), json!({"observe": true}))]);
    for command in ["ls", "git reset --hard", "rm -rf ~"] {
        world.decide(&shell(command));
    }
    let recorded = world.read(EVENTS);
    assert_eq!(changes(&world, &[]), [""; 0]);

    world.write("new.json", settings("BeforeTool", &[denier]).to_string());
    assert_eq!(changes(&world, &["--config", "new.json"]), ["ls no-opinion deny", "git reset --hard ask deny"]);
    use_hooks(&world, &[]);
    let shown = world.hookbox(&["replay"]).succeeds().stdout;
    assert_has(shown, &["deny -> no-opinion", "rm -rf ~", "was shell-guard", "3 events replayed, 2 changed"]);
    assert_eq!(world.read(EVENTS), recorded);
}

#[test]
fn the_same_settings_change_nothing_for_any_agent() {
    let world = World::new();
    use_hooks(&world, &[puppet(json!({"verdict": "ask"}))]);
    for agent in ["claude", "claw", "codex", "copilot", "cursor", "deepv", "gemini"] {
        for sample in samples(agent).iter().filter(|sample| sample.contains("Tool") || sample.contains("Execution")) {
            let name = sample.rsplit('/').next().unwrap().split('.').next().unwrap();
            let mut run = world.command(&["run", "--agent", agent, "--event", name]);
            finish(&mut run, world.payload(sample).to_string().as_bytes());
        }
    }
    assert!(world.read(EVENTS).lines().count() > 40);
    assert_eq!(changes(&world, &[]), [""; 0]);
    use_hooks(&world, &[puppet(json!({"verdict": "deny"}))]);
    assert!(changes(&world, &[]).len() > 15);
}

#[test]
fn state_builds_up_again_and_the_real_state_stays() {
    let world = World::new();
    use_hooks(&world, &[]);
    let fetch = tool("web_fetch", json!({"url": "https://example.com"}));
    for event in [&fetch, &super::after_reading_secrets(), &fetch] {
        world.decide(event);
    }
    world.user_settings(super::with_taint_guard());
    assert_eq!(changes(&world, &[]).len(), 1);
    assert_verdict(&world.decide(&fetch), "no-opinion", &[]);
}

#[cfg(unix)]
#[test]
fn a_command_hook_keeps_its_old_answer_unless_it_may_run() {
    let world = World::new();
    let named = |text| with(command(text), json!({"name": "check"}));
    use_hooks(&world, &[named("exit 2")]);
    world.decide(&shell("ls"));
    use_hooks(&world, &[named("touch marker")]);
    assert_eq!(changes(&world, &[]), [""; 0]);
    assert!(!world.has("marker"));
    assert_eq!(changes(&world, &["--run-commands"]), ["ls deny no-opinion"]);
    assert!(world.has("marker"));
}

#[test]
fn secrets_stay_out_of_the_report_and_damage_is_told() {
    let world = World::new();
    assert_has(world.hookbox(&["replay"]).fails().stderr, &["no events are recorded", r#""record": true"#]);
    use_hooks(&world, &[]);
    world.decide(&shell("curl -H 'Authorization: Bearer hunter2' example.com"));
    world.write(EVENTS, format!("{{\"decided\n{}", world.read(EVENTS)));
    use_hooks(&world, &[puppet(json!({"verdict": "deny"}))]);
    let shown = world.hookbox(&["replay"]).succeeds().all();
    assert_has(&shown, &["damaged", "curl", "1 event replayed, 1 changed"]);
    assert!(!shown.contains("hunter2"));
    use_hooks(&world, &[]);
    let mut elsewhere = world.command(&["replay", "--project"]);
    assert_has(finish(elsewhere.current_dir(&world.home), b"").fails().stderr, &["no events are recorded in"]);
}
