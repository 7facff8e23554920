//! Packs, the report and `replay`, each beside its yardstick.

use crate::interfaces::Subject;
use crate::lab::{Lab, SHELL};
use crate::timing::{interleave, table};
use serde_json::{Value, json};
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

const MACHINES: usize = 200;
const REPLAYED_CALLS: usize = 20_000;

pub fn packs(lab: &Lab) {
    let event = lab.event(SHELL);
    let rule = |number| json!({"id": format!("r{number}"), "when": format!("runs('tool{number}')"), "verdict": "deny"});
    let settings = json!({"rules": (0..20).map(rule).collect::<Vec<_>>()});
    let folder = lab.write("policy/settings.json", &settings).with_file_name("");
    let (name, pack) = ("The same in a pack", lab.root.join("policy.hookpack"));
    let [folder, pack] = [&folder, &pack].map(|path| path.to_str().unwrap());
    for args in [&["pack", folder, "--output", pack][..], &["add", pack, "--yes"]] {
        assert!(lab.program(name, &lab.hookbox, args, &event).command.output().unwrap().status.success());
    }
    let cases = vec![lab.hookbox("Twenty rules, written out", Some(settings), &event), lab.hookbox(name, None, &event)];
    table("A pack", &interleave(cases, 500));
}

pub fn report(lab: &Lab) {
    let event = lab.event(SHELL);
    let run = |name: &str, logs: &[PathBuf], program: &Path, args: &[&str]| {
        let mut case = lab.program(name, program, args, &event);
        case.command.args(logs);
        case
    };
    let (whole, tenth) = (fleet(lab, 1_000_000), fleet(lab, 100_000));
    let args = ["report", "--html", "report.html"];
    let cases = vec![
        run("`jq empty`, 1,000,000 lines", &whole, Path::new("jq"), &["empty"]),
        run("`report`, 1,000,000 lines", &whole, &lab.hookbox, &args),
        run("`report`, 100,000 lines", &tenth, &lab.hookbox, &args),
    ];
    table("A report on 200 machines", &interleave(cases, 1));
}

/// Logs that repeat one real quiet line and, every hundredth time, one real stop.
fn fleet(lab: &Lab, lines: usize) -> Vec<PathBuf> {
    let subject = Subject::new(lab, &format!("fleet{lines}"), "claude", None);
    let mut stopped = lab.sample(SHELL);
    stopped["tool_input"]["command"] = "git push --force".into();
    for event in [lab.event(SHELL), lab.write("events/stopped.json", stopped)] {
        subject.process(&event).once();
    }
    let log = fs::read_to_string(lab.home(&subject.name).join(".local/state/hookbox/log.jsonl")).unwrap();
    let mut samples: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let write = |machine| {
        let path = lab.write(&format!("fleet{lines}/{machine}.jsonl"), "");
        let mut file = BufWriter::new(File::create(&path).unwrap());
        for number in 0..lines / MACHINES {
            let line = &mut samples[usize::from(number % 100 == 0)];
            let hour = number * 28 * 24 / (lines / MACHINES);
            line["host"] = format!("machine{machine}").into();
            line["time"] = format!("2026-02-{:02}T{:02}:00:00Z", hour / 24 + 1, hour % 24).into();
            writeln!(file, "{line}").unwrap();
        }
        path
    };
    (0..MACHINES).map(write).collect()
}

pub fn replay(lab: &Lab) {
    let (event, sample) = (lab.event(SHELL), lab.sample(SHELL));
    let stream = |name, settings| {
        let mut case = Subject::new(lab, name, "claude", settings).process(&lab.repeated(&event, REPLAYED_CALLS));
        case.command.arg("--stream");
        case
    };
    stream("`replay`", Some(json!({"log": {"record": true, "maxMiB": 200}}))).once();

    let transcript = lab.home("`replay --history`").join(".claude/projects/p/s.jsonl");
    fs::create_dir_all(transcript.parent().unwrap()).unwrap();
    let mut file = BufWriter::new(File::create(transcript).unwrap());
    for number in 0..REPLAYED_CALLS {
        let call =
            json!({"type": "tool_use", "id": format!("c{number}"), "name": "Bash", "input": sample["tool_input"]});
        let result =
            json!({"type": "tool_result", "tool_use_id": format!("c{number}"), "content": "line\n".repeat(200)});
        for (kind, block) in [("assistant", call), ("user", result)] {
            let (time, message) = ("2026-02-01T09:00:00Z", json!({"content": [block]}));
            let record =
                json!({"type": kind, "sessionId": "s", "cwd": lab.project, "timestamp": time, "message": message});
            writeln!(file, "{record}").unwrap();
        }
    }
    drop(file);
    let cases = vec![
        stream("`--stream`", None),
        lab.program("`replay`", &lab.hookbox, &["replay"], &event),
        lab.program("`replay --history`", &lab.hookbox, &["replay", "--history"], &event),
    ];
    table("Replaying 20,000 calls", &interleave(cases, 1));
}
