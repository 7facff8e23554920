//! Runs a granted program on the files that an edit touched, before a turn ends, or when the agent is waiting.

#![deny(unsafe_code)]

mod changes;
mod report;
#[cfg(test)]
mod tests;

use hookbox_sdk::shell::path;
use hookbox_sdk::{Access, Event, EventKind, Host, Machine, Outcome, Plugin, Result, Scope, Word};
use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, SystemTime};

/// A call that touches more files than this starts the program several times.
const FILES_PER_RUN: usize = 100;
/// The state's key for the time from which changes have not been checked.
const UNCHECKED_SINCE: &str = "unchecked-since";
/// This key is set while the latest check is one that failed.
const HAS_FAILED: &str = "has-failed";
const MEND: &str = "Mend this before you finish";
/// These notifications are not about waiting, or repeat that a turn has ended.
const OTHER_NOTIFICATIONS: &[&str] = &["idle_prompt", "auth_success"];

/// One task.
#[derive(serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct Task {
    /// When it runs.
    on: Moment,
    /// The program's name in the grant `run`.
    run: String,
    /// Globs of the files that it is about, such as `*.ts` or `src/**`. By default, all.
    #[serde(default)]
    files: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
enum Moment {
    /// After a tool, with the files that it wrote as arguments.
    Edit,
    /// Before a turn ends, if a file has changed. A failure keeps the turn going.
    Stop,
    /// When the agent waits for the user, with a line about that on stdin.
    Waiting,
}

impl Plugin for Task {
    type Config = Self;

    fn configure(task: Self) -> Result<Self> {
        task.files.iter().try_for_each(|glob| path::check_glob(glob))?;
        if task.on == Moment::Waiting && !task.files.is_empty() {
            return Err("`files` does not apply to a task on `waiting`".into());
        }
        Ok(task)
    }

    fn on_event(&self, event: &Event, host: &dyn Host) -> Result<Outcome> {
        match (self.on, event.kind) {
            (Moment::Edit, EventKind::AfterTool) => self.after_edit(event, host),
            (Moment::Stop, EventKind::BeforeAgent) => note_start(event, host),
            (Moment::Stop, EventKind::AfterAgent) => self.before_stop(event, host),
            (Moment::Waiting, EventKind::AfterAgent | EventKind::Notification | EventKind::Other) => {
                self.notify(event, host)
            }
            _ => Err(format!("a task with this `on` has nothing to do on the event {}", event.name).into()),
        }
    }
}

impl Task {
    /// Whether a file, given from the project's root, is one of its `files`.
    fn is_about(&self, file: &str) -> bool {
        let matches = |glob: &String| {
            let glob = glob.trim_start_matches("./").trim_end_matches('/');
            let anywhere = if glob.contains('/') { "" } else { "**/" };
            path::is_within(&[anywhere, glob.trim_start_matches('/')].concat(), file)
        };
        self.files.is_empty() || self.files.iter().any(matches)
    }

    fn after_edit(&self, event: &Event, host: &dyn Host) -> Result<Outcome> {
        require_project(event)?;
        let mut files = Vec::new();
        for file in written_files(event, host) {
            if let Some(inside) = path::below(&file, &event.project_root)
                && self.is_about(inside)
                && Path::new(&file).is_file()
            {
                // With this in front, no name can pass for an option.
                files.push(format!("./{inside}"));
            }
        }
        for some in files.chunks(FILES_PER_RUN) {
            let output = host.run(&self.run, some, "");
            if output.exit_code != 0 {
                return Ok(report::failure(&format!("The edit was made, but `{}` then failed", self.run), &output));
            }
        }
        Ok(Outcome::pass())
    }

    fn before_stop(&self, event: &Event, host: &dyn Host) -> Result<Outcome> {
        require_project(event)?;
        let has_changed = match host.get_state(Scope::Session, UNCHECKED_SINCE) {
            Some(noted) => {
                let since = SystemTime::UNIX_EPOCH + Duration::from_micros(noted.parse()?);
                changes::any_since(since, Path::new(&event.project_root), &|file| self.is_about(file))
            }
            None => true,
        };
        if has_changed {
            let output = host.run(&self.run, &[] as &[&str], "");
            if output.exit_code != 0 {
                host.set_state(Scope::Session, HAS_FAILED, Some(""));
                return Ok(report::failure(&format!("{MEND}: `{}` failed", self.run), &output));
            }
        }
        host.set_state(Scope::Session, UNCHECKED_SINCE, None);
        Ok(Outcome::pass())
    }

    fn notify(&self, event: &Event, host: &dyn Host) -> Result<Outcome> {
        let state = match (event.kind, event.detail.as_deref()) {
            (EventKind::AfterAgent, _) => "has finished",
            (EventKind::Notification, Some(kind)) if OTHER_NOTIFICATIONS.contains(&kind) => return Ok(Outcome::pass()),
            // Claude Code also sends a notification, once the prompt is really shown.
            (EventKind::Other, _) if event.agent == "claude" => return Ok(Outcome::pass()),
            _ => "is waiting for you",
        };
        let line = format!("{} {state} in {}\n", event.agent, path::split(&event.project_root).1);
        let output = host.run(&self.run, &[] as &[&str], &line);
        if output.exit_code != 0 {
            return Ok(report::failed_notice(&self.run, &output));
        }
        Ok(Outcome::pass())
    }
}

/// Changes stay due until they have been checked, since some agents keep a turn going with a new prompt.
/// But a failure that the user has seen, and moved on from, does not hold up every later turn.
fn note_start(event: &Event, host: &dyn Host) -> Result<Outcome> {
    let is_continued = event.prompt.as_deref().is_some_and(|prompt| prompt.contains(MEND));
    let has_moved_on = host.get_state(Scope::Session, HAS_FAILED).is_some() && !is_continued;
    if has_moved_on || (!is_continued && host.get_state(Scope::Session, UNCHECKED_SINCE).is_none()) {
        let now = SystemTime::UNIX_EPOCH.elapsed()?.as_micros();
        host.set_state(Scope::Session, UNCHECKED_SINCE, Some(&now.to_string()));
    }
    host.set_state(Scope::Session, HAS_FAILED, None);
    Ok(Outcome::pass())
}

/// A task that cannot see the project would find nothing to do, and so pass.
fn require_project(event: &Event) -> Result<()> {
    if Path::new(&event.project_root).is_dir() {
        return Ok(());
    }
    Err(r#"it cannot see the project; give it the grant `"read": ["."]` or `"write": ["."]`"#.into())
}

/// The resolved files that a tool has written, as its arguments or its shell text name them.
fn written_files(event: &Event, host: &dyn Host) -> BTreeSet<String> {
    let mut files = BTreeSet::new();
    if event.command().is_none() && event.tool.as_ref().is_some_and(|tool| tool.is_error) {
        return files;
    }
    files.extend(event.paths().iter().filter(|file| file.access == Access::Write).map(|file| file.resolved.clone()));
    for command in host.commands().into_iter().filter(|command| command.machine == Machine::Local) {
        let written = command.paths.iter().filter(|file| file.access == Access::Write && !file.is_guess);
        files.extend(written.map(|file| Word::marked(&file.resolved).to_owned()));
    }
    files
}

hookbox_sdk::export!(Task);
