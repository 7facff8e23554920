//! The commands that a person waits for, with a new user's settings and with a large team's.

use crate::lab::{Lab, SHELL};
use crate::timing::interleave;
use serde_json::{Value, json};
use std::fs;

const COMMANDS: [&str; 14] = [
    "",
    "install claude",
    "doctor claude",
    "list",
    "check",
    "try git status",
    "test",
    "trust --show",
    "trust --yes",
    "log --all",
    "log --summary",
    "report",
    "undo",
    "pack .hookbox --output ../policy.hookpack",
];

pub fn each(lab: &Lab) {
    println!("\n### Each command, in ms\n");
    println!("| | 1 rule, 1 case, 20 log lines | 50 of each, 2,000 lines | 500 of each, 20,000 lines |");
    println!("|---|--:|--:|--:|");
    let columns = [(1, 20), (50, 2_000), (500, 20_000)].map(|(rules, lines)| times(lab, rules, lines));
    for (row, command) in COMMANDS.iter().enumerate() {
        let name = command.split(" .").next().unwrap();
        let cells = columns.each_ref().map(|column| format!("{:.0}", column[row]));
        println!("| `{}` | {} |", format!("hookbox {name}").trim(), cells.join(" | "));
    }
    fs::remove_dir_all(lab.project.join(".hookbox")).unwrap();
}

fn times(lab: &Lab, rules: usize, log_lines: usize) -> Vec<f64> {
    let (home, event) = (format!("commands{rules}"), lab.event(SHELL));
    let hookbox = |line: &str| lab.program(&home, &lab.hookbox, &Vec::from_iter(line.split_whitespace()), &event);
    let rule = |number| json!({"id": format!("r{number}"), "when": format!("runs('tool{number}')"), "verdict": "deny"});
    let case = |number| json!({"shell": format!("tool{number} --now"), "expect": "deny"});
    lab.write("project/.hookbox/settings.json", json!({"rules": Value::from_iter((0..rules).map(rule))}));
    lab.write(
        "project/.hookbox/cases/all.jsonc",
        json!({"version": 1, "cases": Value::from_iter((0..rules).map(case))}),
    );
    for line in ["install claude", "trust --yes"] {
        hookbox(line).once();
    }
    let mut logging = hookbox("run --agent claude --stream");
    logging.event = lab.repeated(&event, log_lines);
    logging.once();
    let timings = interleave(COMMANDS.map(hookbox).into(), 5);
    timings.iter().map(|timing| timing.median_ms).collect()
}
