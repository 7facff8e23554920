//! Approves shell commands that only read inside the project, and has no opinion on any other.
//!
//! `steps` goes through the text and `programs` judges each command, by the options in `table` and the
//! paths that `project` admits. The other modules handle the programs that have a language of their own.

#![deny(unsafe_code)]

mod filters;
mod find;
mod git;
mod options;
mod programs;
mod project;
mod search;
mod sed;
mod steps;
mod table;
#[cfg(test)]
mod tests;
mod words;

use hookbox_sdk::{Event, Host, Outcome, Pattern, Plugin, Result};
use serde_json::Value;

/// A longer command gets no opinion, which bounds the number of paths that are looked up.
const MAX_LENGTH: usize = 10_000;

/// A tool's argument that has one of these in its name changes how the command runs.
const UNUSUAL_ARGUMENTS: [&str; 5] = ["env", "escalat", "permission", "sandbox", "shell"];

/// The error says why a command is not approved.
type Check<T = ()> = std::result::Result<T, String>;

/// The settings of approve-safe.
#[derive(Default, serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
struct Config {
    /// Patterns of further commands to approve, such as `npm test` or `cargo test|check`. More words may follow.
    also: Vec<String>,
}

struct Approver {
    also: Vec<Pattern>,
}

impl Plugin for Approver {
    type Config = Config;

    fn configure(config: Config) -> Result<Self> {
        let mut also = Vec::new();
        for text in &config.also {
            let pattern = Pattern::parse(text).map_err(|error| format!("also: {error}"))?;
            if pattern.programs().any(|program| program.trim_matches('*').is_empty()) {
                return Err(format!("also: the pattern `{text}` would approve any program").into());
            }
            also.push(pattern);
        }
        Ok(Self { also })
    }

    fn on_event(&self, event: &Event, host: &dyn Host) -> Result<Outcome> {
        match self.check(event, host) {
            Ok(reason) => Ok(Outcome::approve(reason)),
            Err(cause) => {
                host.log(&format!("not approved: {cause}"));
                Ok(Outcome::pass())
            }
        }
    }
}

impl Approver {
    /// Gives the reason for approving.
    fn check(&self, event: &Event, host: &dyn Host) -> Check<&'static str> {
        let (Some(tool), Some(text)) = (&event.tool, event.command()) else {
            return Err("it is no shell command".into());
        };
        if text.len() > MAX_LENGTH {
            return Err(format!("it is longer than {MAX_LENGTH} bytes"));
        }
        check_tool_arguments(&tool.arguments)?;
        let analysis = host.analyse();
        if !analysis.exact || !analysis.understood {
            return Err("it is more than programs with literal words".into());
        }
        let project = project::Project::new(event, host)?;
        if steps::check(text, &analysis.commands, &project, &self.also)? {
            Ok("Each step only reads inside the project, or matches `also`.")
        } else {
            Ok("It only reads inside the project.")
        }
    }
}

/// A call that asks to leave the agent's sandbox, or brings its own variables, is for the user to judge.
fn check_tool_arguments(json: &str) -> Check {
    let Ok(Value::Object(arguments)) = serde_json::from_str(json) else {
        return Ok(());
    };
    for (name, value) in &arguments {
        let is_set = !matches!(value, Value::Null | Value::Bool(false));
        if is_set && UNUSUAL_ARGUMENTS.iter().any(|part| name.to_ascii_lowercase().contains(part)) {
            return Err(format!("the call sets `{name}`"));
        }
    }
    Ok(())
}

hookbox_sdk::export!(Approver, without_wasi);
