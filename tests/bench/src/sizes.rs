//! How time and memory grow with the event, for each kind of event, guard, language and agent.

use crate::interfaces::Subject;
use crate::lab::{Lab, SHELL, builtin, only};
use crate::timing::interleave;
use serde_json::{Value, json};
use std::path::PathBuf;

/// Each size in bytes, with how many such events a stream is given.
const SIZES: [(usize, usize); 4] = [(200, 5000), (100_000, 300), (1_000_000, 30), (10_000_000, 4)];
const CODE: &str = r#"    let total = items.iter().map(|item| item.price * 2).sum::<u32>(); // \"why\" not\n"#;
const HERE_DOCUMENT: &str = "cat > a.rs <<'END'\nFILLEND";

pub fn events(lab: &Lab) {
    heading("Each kind of event, default policy");
    let list = r#"grep -n \"fn main\" src/main.rs | head -3 && "#;
    let nested = r"(echo $(echo $(if true; then { (basename $(pwd)); }; fi))); ";
    for (name, sample, pointer, text, piece) in [
        ("Writing a file", "claude/PreToolUse.Write.json", "/tool_input/content", "FILL", CODE),
        ("A tool's output", "claude/PostToolUse.Bash.json", "/tool_response/stdout", "FILL", CODE),
        ("A here-document", SHELL, "/tool_input/command", HERE_DOCUMENT, CODE),
        ("A list of commands", SHELL, "/tool_input/command", "FILLtrue", list),
        ("Nested commands", SHELL, "/tool_input/command", "FILLtrue", nested),
    ] {
        row(&Subject::new(lab, name, "claude", None), &sized(lab, lab.sample(sample), pointer, text, piece));
    }
    let mut rows = lab.sample("claude/PostToolUse.Bash.json");
    rows["tool_name"] = "mcp__db__query".into();
    rows["tool_response"] = json!({"rows": [{"id": 1, "name": ""}]});
    let events = sized(lab, rows, "/tool_response/rows/0/name", "FILL", r#"abc"},{"id":12,"name":""#);
    row(&Subject::new(lab, "Many small values", "claude", None), &events);
}

pub fn plugins(lab: &Lab) {
    heading("Each plugin alone, on a here-document");
    let events = sized(lab, lab.sample(SHELL), "/tool_input/command", HERE_DOCUMENT, CODE);
    let guards = ["shell-guard", "path-guard", "secret-guard", "rules"].map(|name| (name, builtin(name)));
    let languages =
        ["Rust", "TypeScript", "Python"].map(|name| (name, lab.plugin(&format!("example-{}", name.to_lowercase()))));
    for (name, hook) in guards.into_iter().chain(languages) {
        row(&Subject::new(lab, name, "claude", only(vec![hook])), &events);
    }
}

pub fn agents(lab: &Lab) {
    heading("Each other agent, on a here-document under the default policy");
    let usual = |event, tool| json!({"hook_event_name": event, "tool_name": tool, "tool_input": {"command": ""}});
    let portable = json!({"event": "BeforeTool", "tool": {"name": "run_shell_command", "arguments": {"command": ""}}});
    for (agent, template, pointer) in [
        ("gemini", lab.sample("gemini/BeforeTool.run_shell_command.json"), "/tool_input/command"),
        ("codex", lab.sample("codex/PreToolUse.Bash.json"), "/tool_input/command"),
        ("copilot", lab.sample("copilot/preToolUse.json"), "/toolArgs/command"),
        ("cursor", lab.sample("cursor/beforeShellExecution.json"), "/command"),
        ("opencode", usual("tool.execute.before", "bash"), "/tool_input/command"),
        ("deepv", usual("BeforeTool", "run_shell_command"), "/tool_input/command"),
        ("claw", usual("PreToolUse", "bash"), "/tool_input/command"),
        ("generic", portable, "/tool/arguments/command"),
    ] {
        row(&Subject::new(lab, agent, agent, None), &sized(lab, template, pointer, HERE_DOCUMENT, CODE));
    }
}

fn sized(lab: &Lab, mut template: Value, pointer: &str, text: &str, piece: &str) -> [PathBuf; 4] {
    *template.pointer_mut(pointer).unwrap() = text.into();
    SIZES.map(|(size, _)| lab.filled(&format!("sized-{size}"), &template, piece, size / piece.len()))
}

fn heading(title: &str) {
    println!("\n### {title}: ms through `run` / `--stream` / the library\n");
    println!("| | 200 B | 100 kB | 1 MB | 10 MB | Steepest step | Peak MB at 1 MB | At 10 MB |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
}

fn row(subject: &Subject, events: &[PathBuf; 4]) {
    let processes = interleave(events.iter().map(|event| subject.process(event)).collect(), 7);
    let streams: Vec<_> = events.iter().zip(SIZES).map(|(event, (_, count))| subject.stream(event, count)).collect();
    let times: [Vec<f64>; 3] = [
        processes.iter().map(|timing| timing.median_ms).collect(),
        streams.iter().map(|(ms, _)| *ms).collect(),
        subject.embedded(events),
    ];
    let figure = |ms: f64| format!("{ms:.*}", usize::from(ms < 20.0) + usize::from(ms < 1.0));
    let cells = (0..SIZES.len()).map(|size| times.each_ref().map(|times| figure(times[size])).join(" / "));
    // The first step is of 500 times the size, so only the others are tenfold.
    let steps = times.iter().flat_map(|times| times[1..].windows(2)).map(|pair| pair[1] / pair[0]);
    let peaks = [2, 3].map(|size| format!("{:.0} / {:.0}", processes[size].peak_mb, streams[size].1));
    let cells: Vec<_> = cells.chain([format!("{:.1}", steps.fold(0.0, f64::max))]).chain(peaks).collect();
    println!("| {} | {} |", subject.name, cells.join(" | "));
}
