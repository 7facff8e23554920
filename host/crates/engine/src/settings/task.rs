//! The root key `tasks`, which is short for `builtin:tasks` hooks on the right events.

use super::Grants;
use super::types::{Definition, Entry, EntryKind, OnFailure};
use hookbox_common::scrub::scrub_lines;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

/// A test suite may take minutes, and the agents are told to wait for ten.
const STOP_TIMEOUT_MS: u32 = 300_000;

/// A program that runs confined, with no shell.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Task {
    /// When it runs.
    on: Moment,
    /// The program and its arguments.
    run: Vec<String>,
    /// Globs of the files that it is about, such as `*.ts` or `src/**`. By default, all.
    #[serde(default)]
    files: Vec<String>,
    /// Its name in messages and the log. By default, its command line.
    name: Option<String>,
    /// In milliseconds. By default 300,000 on `stop`, and else 60,000.
    timeout: Option<u32>,
    /// Further grants. Unless these have `write`, a task on `edit` or `stop` may write the project.
    #[serde(default)]
    grants: Grants,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Moment {
    /// After a tool, with the files that it wrote as arguments.
    Edit,
    /// Before a turn ends, if a file has changed. A failure keeps the turn going.
    Stop,
    /// When the agent waits for the user, with a line about that on stdin.
    Waiting,
}

impl Task {
    /// Its hooks. `states_write` says whether its `grants` have the key `write`, which may be empty.
    pub(super) fn hooks(self, states_write: bool) -> Vec<Definition> {
        let Self { on, run, files, name, timeout, mut grants } = self;
        // The model may be told the name, and a command line may hold a credential.
        let name = name.unwrap_or_else(|| scrub_lines(&run.join(" ")));
        if on != Moment::Waiting && !grants.write.iter().any(|folder| folder == ".") {
            let project = if states_write { &mut grants.read } else { &mut grants.write };
            project.push(".".into());
        }
        grants.run = [(name.clone(), run)].into();
        let without_grants = Entry {
            kind: EntryKind::Wasm,
            module: Some("builtin:tasks".into()),
            config: Some(json!({"on": on, "run": name, "files": files})),
            name: Some(name),
            // A task that cannot run must not keep the user from prompting.
            on_failure: Some(OnFailure::Warn),
            ..Entry::default()
        };
        let mut entry = Entry { grants: Some(grants), timeout, ..without_grants.clone() };
        let hook = |event: &str, entry: &Entry| Definition {
            event: event.into(),
            entry: entry.clone(),
            ..Definition::default()
        };
        match on {
            Moment::Edit => {
                vec![Definition { matcher: "write_file|replace|run_shell_command".into(), ..hook("AfterTool", &entry) }]
            }
            Moment::Stop => {
                entry.timeout.get_or_insert(STOP_TIMEOUT_MS);
                vec![hook("BeforeAgent", &without_grants), hook("AfterAgent", &entry)]
            }
            Moment::Waiting => {
                entry.is_async = true;
                ["AfterAgent", "Notification", "PermissionRequest"].map(|event| hook(event, &entry)).into()
            }
        }
    }
}
