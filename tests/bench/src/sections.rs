//! What is measured. Each section is one run, and its ratios are to its own first row.

use crate::chart;
use crate::interfaces::Subject;
use crate::lab::{Lab, SHELL, builtin, only, repository};
use crate::timing::{Case, interleave, table};
use serde_json::json;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

const ROUNDS: usize = 500;

/// The real interpreter, not a version manager's shell script.
fn python() -> PathBuf {
    let found = std::process::Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).output();
    String::from_utf8(found.unwrap().stdout).unwrap().trim().into()
}

fn script(lab: &Lab, name: &str, interpreter: impl AsRef<Path>, file: &str, event: &Path) -> Case {
    lab.program(name, interpreter, &[repository("tests/bench/hooks").join(file).to_str().unwrap()], event)
}

pub fn peers(lab: &Lab) {
    let event = lab.event(SHELL);
    let tool = |path: &str| lab.tools.join(path).to_str().unwrap().to_owned();
    // shellfirm needs a newer C library than Debian 12 has.
    let glibc = tool("glibc/x86_64-conda-linux-gnu/sysroot/lib64");
    let shellfirm = tool("node_modules/@shellfirm/cli-linux-x64/shellfirm");
    let shellfirm = ["--library-path", &glibc, &shellfirm, "check", "--stdin", "--format", "json", "--exit-code"];
    let cases = vec![
        lab.cat(&event),
        lab.hookbox("Hookbox, default policy", None, &event),
        script(lab, "A Python hook", python(), "hook.py", &event),
        script(lab, "A `sh` and `jq` hook", "/bin/sh", "hook.sh", &event),
        lab.program("shellfirm 0.3.10", format!("{glibc}/ld-linux-x86-64.so.2"), &shellfirm, &event),
        lab.program(
            "cc-safety-net 2.4.5",
            "node",
            &[&tool("node_modules/.bin/cc-safety-net"), "hook", "--coding-cli"],
            &event,
        ),
    ];
    let timings = interleave(cases, 100);
    table("Beside the peers", &timings);
    fs::write(lab.tools.join("speed.svg"), chart::bars(&timings)).unwrap();
}

pub fn guards(lab: &Lab) {
    let event = lab.event(SHELL);
    let mut cases =
        vec![lab.cat(&event), lab.hookbox("No matching hook", None, &lab.event("claude/SessionStart.json"))];
    cases.push(lab.hookbox("A minimal plugin", only(vec![lab.plugin("minimal")]), &event));
    for guard in ["shell-guard", "path-guard", "secret-guard", "rules"] {
        cases.push(lab.hookbox(&format!("{guard} alone"), only(vec![builtin(guard)]), &event));
    }
    for (kind, sample) in [
        ("shell", "PreToolUse.Bash"),
        ("read", "PreToolUse.Read"),
        ("write", "PreToolUse.Write"),
        ("after a tool", "PostToolUse.Bash"),
    ] {
        cases.push(lab.hookbox(&format!("Default policy, {kind}"), None, &lab.event(&format!("claude/{sample}.json"))));
    }
    table("Guards and events", &interleave(cases, ROUNDS));

    let rule = |when| Some(json!({"rules": [{"when": when, "verdict": "deny"}]}));
    let cases = vec![
        lab.hookbox("The default policy", None, &event),
        lab.hookbox(
            "... and a rule on `commands`",
            rule("commands.exists(c, c.program == 'npm' && 'publish' in c.args)"),
            &event,
        ),
        lab.hookbox("... and a rule with `runs`", rule("runs('npm publish')"), &event),
        lab.hookbox("... and a rule on `git.branch`", rule("git.branch == 'release'"), &event),
        lab.hookbox("... and approve-safe", Some(json!({"defaults": {"approve-safe": true}})), &event),
    ];
    table("Rules and facts", &interleave(cases, ROUNDS));
}

pub fn agents(lab: &Lab) {
    println!("\n### Every sample event of every agent, default policy: from the fastest to the slowest\n");
    println!("| Agent | Events | `run`, times `cat` | `--stream`, µs | The library, µs |\n|---|--:|--:|--:|--:|");
    let sorted = |folder: PathBuf| -> BTreeSet<_> {
        fs::read_dir(folder).unwrap().flatten().map(|entry| entry.file_name().into_string().unwrap()).collect()
    };
    let range = |figures: Vec<f64>, decimals| {
        let (least, most) = figures.iter().fold((f64::MAX, 0.0), |(least, most), x| (x.min(least), x.max(most)));
        format!("{least:.decimals$} to {most:.decimals$}")
    };
    let samples = repository("tests/fixtures/payloads");
    for agent in sorted(samples.clone()) {
        let names = sorted(samples.join(&agent)).into_iter().filter(|name| name.ends_with(".json"));
        let events: Vec<_> = names.map(|name| lab.event(&format!("{agent}/{name}"))).collect();
        let subject = Subject::new(lab, &agent, &agent, None);
        let processes = events.iter().map(|event| subject.process(event));
        let timings = interleave([lab.cat(&lab.event(SHELL))].into_iter().chain(processes).collect(), 40);
        println!(
            "| {agent} | {} | {} | {} | {} |",
            events.len(),
            range(timings[1..].iter().map(|timing| timing.median_ms / timings[0].median_ms).collect(), 2),
            range(events.iter().map(|event| subject.stream(event, 2000).0 * 1e3).collect(), 0),
            range(subject.embedded(&events).iter().map(|ms| ms * 1e3).collect(), 0),
        );
    }
}

pub fn languages(lab: &Lab) {
    let event = lab.event(SHELL);
    let plugin = |name, language| lab.hookbox(name, only(vec![lab.plugin(language)]), &event);
    let cases = vec![
        lab.cat(&event),
        plugin("Rust plugin", "example-rust"),
        plugin("TypeScript plugin", "example-typescript"),
        script(lab, "The same under Node", "node", "hook.mjs", &event),
        plugin("Python plugin", "example-python"),
        script(lab, "The same under CPython", python(), "hook.py", &event),
    ];
    table("The template's policy in each language", &interleave(cases, 100));
}

pub fn settings(lab: &Lab) {
    let event = lab.event(SHELL);
    let idle = |index| json!({"matcher": if index % 2 == 0 { format!("tool_{index}") } else { format!("server{index}__.*") }, "hooks": [{"type": "command", "command": "exit 2"}]});
    let cases = vec![
        lab.hookbox("Default policy, log off", Some(json!({"log": {"enabled": false}})), &event),
        lab.hookbox("Default policy", Some(json!({"log": {"enabled": true}})), &event),
        lab.hookbox(
            "... and 100 groups that do not match",
            Some(json!({"hooks": {"BeforeTool": (0..100).map(idle).collect::<Vec<_>>()}})),
            &event,
        ),
    ];
    table("The log, and idle groups", &interleave(cases, ROUNDS));

    let copy = |index| {
        let path = lab.root.join(format!("small{index}.wasm"));
        fs::copy(lab.tools.join("example-rust.wasm"), &path).unwrap();
        json!({"type": "wasm", "module": path, "config": {"forbidden": [format!("word{index}")]}})
    };
    let cases = vec![lab.cat(&event), lab.hookbox("Ten small plugins", only((0..10).map(copy).collect()), &event)];
    table("Many plugins", &interleave(cases, ROUNDS));

    let elsewhere =
        json!({"defaults": false, "hooks": {"SessionEnd": [{"hooks": [{"type": "command", "command": "true"}]}]}});
    let file = lab.write(
        "project/.hookbox/settings.json",
        json!({"hooks": {"BeforeTool": [{"hooks": [lab.plugin("example-rust")]}]}}),
    );
    let mut by_config = lab.hookbox("One plugin, under `--config`", None, &event);
    by_config.command.arg("--config").arg(file);
    let name = "The same, approved, with system and user files";
    fs::write(lab.home(name).join("system.json"), elsewhere.to_string()).unwrap();
    let layered = lab.hookbox(name, Some(elsewhere.clone()), &event);
    lab.program(name, &lab.hookbox, &["trust", "--yes"], &event).once();
    table("Layers and trust", &interleave(vec![by_config, layered], ROUNDS));
    fs::remove_dir_all(lab.project.join(".hookbox")).unwrap();
}

pub fn parallel(lab: &Lab) {
    let event = lab.event(SHELL);
    let imported = |name, count| {
        let hooks: Vec<_> = (0..count)
            .map(|index| json!({"type": "command", "command": format!("sleep 0.05 # {index}"), "parallel": true}))
            .collect();
        lab.hookbox(name, Some(json!({"hooks": {"PreToolUse": [{"agent": "claude", "hooks": hooks}]}})), &event)
    };
    table("Imported command hooks of 50 ms", &interleave(vec![imported("One", 1), imported("Eight", 8)], 30));
}

pub fn confinement(lab: &Lab) {
    let event = lab.event(SHELL);
    let command = |name, grants| {
        let hook = json!({"type": "command", "command": "cat > /dev/null", "grants": grants});
        lab.hookbox(name, only(vec![hook]), &event)
    };
    let slow = json!({"type": "command", "command": "true", "async": true});
    let cases = vec![
        lab.cat(&event),
        command("A command hook", json!(null)),
        command("... confined, with no grant", json!({})),
        command("... confined, writing the project", json!({"write": ["."]})),
        lab.hookbox("An async hook", only(vec![slow]), &event),
    ];
    table("Confinement", &interleave(cases, ROUNDS));
}

pub fn stream(lab: &Lab) {
    let (subject, event) = (Subject::new(lab, "stream", "claude", None), lab.event(SHELL));
    let process = interleave(vec![subject.process(&event)], ROUNDS).remove(0);
    println!("\n### Streaming, default policy\n\n| | Events a second | Ratio | Peak MB |\n|---|--:|--:|--:|");
    println!("| One process for each event | {:.0} | 1.0 | {:.0} |", 1e3 / process.median_ms, process.peak_mb);
    for count in [100_000, 1_000_000] {
        let (each, peak_mb) = subject.stream(&event, count);
        println!("| `--stream`, {count} events | {:.0} | {:.1} | {peak_mb:.0} |", 1e3 / each, process.median_ms / each);
    }
}

pub fn first_run(lab: &Lab) {
    let event = lab.event(SHELL);
    println!("\n### The first run, on an empty cache\n\n| | Seconds |\n|---|--:|");
    let language = |name| only(vec![lab.plugin(name)]);
    for (name, settings) in [
        ("Default policy", None),
        ("A TypeScript plugin", language("example-typescript")),
        ("A Python plugin", language("example-python")),
    ] {
        let mut case = lab.hookbox(&format!("first {name}"), settings, &event);
        case.command.env_remove("XDG_CACHE_HOME");
        println!("| {name} | {:.1} |", case.once().0 / 1e3);
        lab.check(&case.name).env_remove("XDG_CACHE_HOME").output().unwrap();
    }
}

pub fn edits(lab: &Lab) {
    let event = lab.event(SHELL);
    println!("\n### The first event after an edit\n\n| | Median ms | Times a warm event |\n|---|--:|--:|");
    let rule = |number| json!({"rules": [{"when": format!("runs('tool{number}')"), "verdict": "deny"}]});
    let exception = |number| json!({"defaults": {"shell-guard": {"allow": [format!("tool{number}")]}}});
    for (name, settings) in [("A rule", rule as fn(usize) -> _), ("shell-guard's config", exception)] {
        let warm = interleave(vec![lab.hookbox(name, Some(settings(0)), &event)], ROUNDS).remove(0).median_ms;
        let mut case = lab.hookbox(name, None, &event);
        let first_event = |number| {
            lab.write_settings(name, &settings(number));
            let ms = case.once().0;
            lab.check(name).output().unwrap();
            ms
        };
        let mut times: Vec<f64> = (1..=5).map(first_event).collect();
        times.sort_by(f64::total_cmp);
        println!("| {name} | {:.1} | {:.0} |", times[2], times[2] / warm);
    }
}

pub fn library(lab: &Lab) {
    let event = [lab.event(SHELL)];
    let minimal = Subject::new(lab, "library", "claude", only(vec![lab.plugin("minimal")]));
    let times = [minimal.bare(&lab.tools.join("minimal.wasm")), minimal.embedded(&event)].concat();
    let names =
        ["Bare Wasmtime, a minimal plugin", "Bare Wasmtime, with its pooling allocator", "Hookbox, the same plugin"];
    println!("\n### Through the library\n\n| | µs for each event | Ratio |\n|---|--:|--:|");
    for (name, ms) in names.iter().zip(&times) {
        println!("| {name} | {:.0} | {:.2} |", ms * 1e3, ms / times[0]);
    }
}
