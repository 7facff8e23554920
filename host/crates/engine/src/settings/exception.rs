//! The root key `exceptions`, each of which lets one call past one rule of a built-in guard.

use super::types::is_default;
use hookbox_agents::{Event, ToolCall};
use hookbox_common::{Result, bail, paths, project, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::{Path, PathBuf};

/// The built-ins whose stops the user can lift.
pub const LIFTABLE_GUARDS: [&str; 3] = ["shell-guard", "path-guard", "secret-guard"];
const SHELL_TOOL: &str = "run_shell_command";

/// One call that a rule of a built-in guard lets pass. Every key that is given must fit the call.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Exception {
    /// `shell-guard`, `path-guard` or `secret-guard`.
    pub guard: String,
    /// The id of the rule that stopped the call.
    pub rule: String,
    /// A note for readers.
    #[serde(skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// The tool's portable name. By default, the shell's.
    #[serde(skip_serializing_if = "is_default")]
    pub tool: Option<String>,
    /// The whole command, to the letter.
    #[serde(skip_serializing_if = "is_default")]
    pub command: Option<String>,
    /// The files of a file tool. The call may name no others.
    #[serde(default, skip_serializing_if = "is_default")]
    pub paths: Vec<String>,
    /// The tool's whole input.
    #[serde(skip_serializing_if = "is_default")]
    pub arguments: Option<Value>,
    /// The digest of a command or input that is long, or holds a secret.
    #[serde(skip_serializing_if = "is_default")]
    pub sha256: Option<String>,
    /// The folder in which the tool runs, relative to the project's root.
    #[serde(skip_serializing_if = "is_default")]
    pub folder: Option<String>,
    /// The one project in which it counts, with that project's worktrees.
    #[serde(skip_serializing_if = "is_default")]
    pub project: Option<String>,
}

impl Exception {
    pub(super) fn validate(&self) -> Result<()> {
        if !LIFTABLE_GUARDS.contains(&self.guard.as_str()) {
            let known = LIFTABLE_GUARDS.join(", ");
            bail!("an exception's `guard` must be one of {known}, not `{}`", self.guard);
        }
        if self.command.is_none() && self.paths.is_empty() && self.arguments.is_none() && self.sha256.is_none() {
            bail!("an exception needs a `command`, `paths`, `arguments` or `sha256`");
        }
        if self.tool.is_none() && (!self.paths.is_empty() || self.arguments.is_some()) {
            bail!("an exception with `paths` or `arguments` needs a `tool`");
        }
        Ok(())
    }

    /// Whether it is about this call.
    pub fn covers(&self, event: &Event) -> bool {
        let Some(tool) = &event.tool else {
            return false;
        };
        let is_same_command = |command: &String| event.command().map(str::trim) == Some(command.trim());
        let is_same_input = |input: &Value| serde_json::from_str(&tool.arguments).is_ok_and(|own: Value| own == *input);
        let is_same_project = |named: &String| {
            place(named, event) == project::in_repository(Path::new(&event.project_root), Path::new(&event.home))
        };
        tool.name == self.tool.as_deref().unwrap_or(SHELL_TOOL)
            && self.command.as_ref().is_none_or(is_same_command)
            && self.arguments.as_ref().is_none_or(is_same_input)
            && self.sha256.as_ref().is_none_or(|digest| digest.eq_ignore_ascii_case(&Self::digest_of(tool)))
            && (self.paths.is_empty() || self.lists_paths_of(tool, event))
            && self.folder.as_ref().is_none_or(|folder| place(folder, event) == Path::new(&event.cwd))
            && self.project.as_ref().is_none_or(is_same_project)
    }

    fn lists_paths_of(&self, tool: &ToolCall, event: &Event) -> bool {
        let listed: Vec<PathBuf> = self.paths.iter().map(|path| place(path, event)).collect();
        !tool.paths.is_empty() && tool.paths.iter().all(|path| listed.contains(&PathBuf::from(&path.resolved)))
    }

    /// The `sha256` that stands for this call's input.
    pub(crate) fn digest_of(tool: &ToolCall) -> String {
        text::sha256(if Self::is_shell(tool) { tool.command_or_arguments().trim() } else { &tool.arguments })
    }

    pub(crate) fn is_shell(tool: &ToolCall) -> bool {
        tool.name == SHELL_TOOL && tool.command.is_some()
    }
}

/// Links are not followed, since a link that is put there later would widen the exception.
fn place(written: &str, event: &Event) -> PathBuf {
    paths::normalise(&paths::absolute(written, Path::new(&event.project_root), Path::new(&event.home)))
}

/// One entry of a file's `exceptions`.
#[derive(Debug, Clone)]
pub struct ListedException {
    /// What it says.
    pub exception: Exception,
    /// Where it starts.
    pub line: usize,
    /// The name of the pack that it comes from.
    pub pack: Option<String>,
}
