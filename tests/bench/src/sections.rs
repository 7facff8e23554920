//! What is measured. Each section is one run, and its ratios are to its own first row.

use crate::chart;
use crate::lab::{Lab, only, repository};
use crate::timing::{Case, interleave, table};
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};

const ROUNDS: usize = 500;
const SHELL: &str = "claude/PreToolUse.Bash.json";

fn builtin(name: &str) -> Value {
    json!({"type": "wasm", "module": format!("builtin:{name}")})
}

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
    let rule = json!({"rules": [{"when": "tool.command.contains('publish')", "verdict": "deny", "reason": "No."}]});
    let mut rules = builtin("rules");
    rules["config"] = rule;
    let mut cases =
        vec![lab.cat(&event), lab.hookbox("No matching hook", None, &lab.event("claude/SessionStart.json"))];
    cases.push(lab.hookbox("A minimal plugin", only(vec![lab.plugin("minimal")]), &event));
    for guard in ["shell-guard", "path-guard", "secret-guard"] {
        cases.push(lab.hookbox(&format!("{guard} alone"), only(vec![builtin(guard)]), &event));
    }
    cases.push(lab.hookbox("rules alone", only(vec![rules]), &event));
    for (kind, sample) in [
        ("shell", "PreToolUse.Bash"),
        ("read", "PreToolUse.Read"),
        ("write", "PreToolUse.Write"),
        ("after a tool", "PostToolUse.Bash"),
    ] {
        cases.push(lab.hookbox(&format!("Default policy, {kind}"), None, &lab.event(&format!("claude/{sample}.json"))));
    }
    table("Guards and events", &interleave(cases, ROUNDS));
}

pub fn agents(lab: &Lab) {
    println!("\n### Every sample event of every agent, default policy\n");
    println!("| Agent | Events | Fastest, times `cat` | Slowest, times `cat` | Slowest event |\n|---|--:|--:|--:|---|");
    let mut folders: Vec<_> =
        fs::read_dir(repository("tests/fixtures/payloads")).unwrap().flatten().map(|entry| entry.path()).collect();
    folders.sort();
    for folder in folders {
        let agent = folder.file_name().unwrap().to_str().unwrap();
        let files = fs::read_dir(&folder).unwrap().flatten().filter(|entry| entry.path().is_file());
        let case = |file: fs::DirEntry| {
            let name = file.file_name().into_string().unwrap();
            let event = lab.event(&format!("{agent}/{name}"));
            Case {
                name: name.replace(".json", ""),
                ..lab.program(agent, &lab.hookbox, &["run", "--agent", agent], &event)
            }
        };
        let mut timings = interleave([lab.cat(&lab.event(SHELL))].into_iter().chain(files.map(case)).collect(), 40);
        let cat = timings.remove(0).median_ms;
        timings.sort_by(|left, right| left.median_ms.total_cmp(&right.median_ms));
        let (fastest, slowest) = (&timings[0], &timings[timings.len() - 1]);
        println!(
            "| {agent} | {} | {:.2} | {:.2} | {} |",
            timings.len(),
            fastest.median_ms / cat,
            slowest.median_ms / cat,
            slowest.name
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
    let layered = lab.hookbox(name, Some(elsewhere.clone()), &event);
    fs::write(lab.home(name).join("system.json"), elsewhere.to_string()).unwrap();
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

/// Each kind of large event at four sizes.
fn sized_events(lab: &Lab) -> Vec<(&'static str, [PathBuf; 4])> {
    let code = r#"    let total = items.iter().map(|item| item.price * 2).sum::<u32>(); // \"why\" not\n"#;
    let kinds = [
        ("Writing a file", "claude/PreToolUse.Write.json", "/tool_input/content", "FILL", code),
        ("A tool's output", "claude/PostToolUse.Bash.json", "/tool_response/stdout", "FILL", code),
        ("A here-document", SHELL, "/tool_input/command", "cat > a.rs <<'END'\nFILLEND", code),
        (
            "A list of commands",
            SHELL,
            "/tool_input/command",
            "FILLtrue",
            r#"grep -n \"fn main\" src/main.rs | head -3 && "#,
        ),
        (
            "Nested commands",
            SHELL,
            "/tool_input/command",
            "FILLtrue",
            r"(echo $(echo $(if true; then { (basename $(pwd)); }; fi))); ",
        ),
    ];
    let events = |(index, (name, sample, pointer, text, piece)): (usize, (_, &str, &str, &str, &str))| {
        let mut template = lab.sample(sample);
        *template.pointer_mut(pointer).unwrap() = text.into();
        (
            name,
            [200, 100_000, 1_000_000, 10_000_000]
                .map(|size| lab.filled(&format!("sized{index}"), &template, piece, size / piece.len())),
        )
    };
    kinds.into_iter().enumerate().map(events).collect()
}

pub fn sizes(lab: &Lab) {
    println!("\n### Event size, default policy: ms for each event (peak MB)\n");
    println!("| Event | Through | 200 B | 100 kB | 1 MB | 10 MB |\n|---|---|--:|--:|--:|--:|");
    for (name, events) in sized_events(lab) {
        // Past its limits a guard asks, which is as valid an answer to time.
        let case = |event: &PathBuf| Case { answer: None, ..lab.hookbox("sizes", None, event) };
        let timings = interleave(events.iter().map(case).collect(), 9);
        let cells: String =
            timings.iter().map(|timing| format!(" {:.1} ({:.0}) |", timing.median_ms, timing.peak_mb)).collect();
        println!("| {name} | `run` |{cells}");
        let streamed = |(event, count): (&PathBuf, usize)| {
            let mut stream = case(&lab.repeated(event, count));
            stream.command.arg("--stream");
            let (ms, peak_mb) = stream.once();
            fs::remove_file(stream.event).unwrap();
            format!(" {:.2} ({peak_mb:.0}) |", ms / count as f64)
        };
        println!("| | `--stream` |{}", events.iter().zip([5000, 100, 20, 4]).map(streamed).collect::<String>());
    }
}

pub fn stream(lab: &Lab) {
    let event = lab.event(SHELL);
    let process = interleave(vec![lab.hookbox("stream", None, &event)], ROUNDS).remove(0);
    println!("\n### Streaming, default policy\n\n| | Events a second | Ratio | Peak MB |\n|---|--:|--:|--:|");
    println!("| One process for each event | {:.0} | 1.0 | {:.0} |", 1e3 / process.median_ms, process.peak_mb);
    for count in [100_000, 1_000_000] {
        let mut stream = lab.hookbox("stream", None, &lab.repeated(&event, count));
        stream.command.arg("--stream");
        let (ms, peak_mb) = stream.once();
        let each = ms / count as f64;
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
    }
}

pub fn library(lab: &Lab) {
    let event = lab.event(SHELL);
    let minimal = lab.tools.join("minimal.wasm");
    let config = lab.write("minimal.json", only(vec![lab.plugin("minimal")]).unwrap());
    let mut command = lab.program("library", lab.hookbox.with_file_name("hookbox-bench-library"), &[], &event).command;
    command.args([minimal, config, event]);
    for (name, events) in sized_events(lab) {
        command.arg(name).args(events);
    }
    assert!(command.status().unwrap().success());
}
