use super::*;
use hookbox_sdk::programs::ProgramOutput;
use hookbox_sdk::testing::{self, FakeHost};

#[test]
fn the_config_schema_is_current() {
    testing::assert_config_schema(env!("CARGO_MANIFEST_DIR"), schemars::schema_for!(Task).to_value());
}

#[test]
fn a_glob_without_a_slash_counts_in_any_folder() {
    let config = r#"{"on": "edit", "run": "x", "files": ["*.{ts,tsx}", "./docs/*.md", "lib/"]}"#;
    let task: Task = testing::configure(config).unwrap();
    for file in ["a.ts", "src/deep/a.tsx", ".config/a.ts", "docs/a.md", "lib/a/b.c"] {
        assert!(task.is_about(file), "{file}");
    }
    for file in ["a.rs", "a.md", "src/docs/a.md", "a.tsv"] {
        assert!(!task.is_about(file), "{file}");
    }
}

#[test]
fn a_notifier_is_told_who_waits_where_and_only_once() {
    let task: Task = testing::configure(r#"{"on": "waiting", "run": "notify"}"#).unwrap();
    let mut host = FakeHost::default();
    host.programs.outputs.insert("notify".into(), ProgramOutput::new(0, ""));
    for kind in ["permission_prompt", "idle_prompt"] {
        host.judge(&task, &Event { detail: Some(kind.into()), ..testing::event(EventKind::Notification) }).unwrap();
    }
    let told: Vec<_> = host.programs.runs.take().into_iter().map(|run| run.stdin).collect();
    assert_eq!(told, ["generic is waiting for you in project\n"]);
}

#[test]
fn long_output_keeps_its_start_and_end() {
    let lines: String = (0..5000).map(|number| format!("\x1b[31mé line {number}\x1b[0m\n")).collect();
    let reason = report::failure("It failed", &ProgramOutput::new(1, &lines)).reason.unwrap();
    assert!(reason.starts_with("It failed with exit code 1.\né line 0\n") && reason.ends_with("\né line 4999"));
    assert!(reason.len() < 4200);
}
