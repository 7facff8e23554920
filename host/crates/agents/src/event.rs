//! The portable view of an event. It mirrors the records in `wit/hook.wit`, which documents
//! each field in full.

use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

/// The moment in the agent's work at which hooks run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum EventKind {
    SessionStart,
    SessionEnd,
    PreCompress,
    BeforeAgent,
    AfterAgent,
    BeforeModel,
    AfterModel,
    BeforeToolSelection,
    BeforeTool,
    AfterTool,
    Notification,
    /// An event with no portable meaning, which keeps the agent's name for it.
    #[default]
    Other,
}

impl EventKind {
    /// Every spelling that settings may use. A kind's own name comes before its alias.
    pub const SPELLINGS: [(&str, Self); 16] = [
        ("SessionStart", Self::SessionStart),
        ("SessionEnd", Self::SessionEnd),
        ("PreCompress", Self::PreCompress),
        ("BeforeAgent", Self::BeforeAgent),
        ("AfterAgent", Self::AfterAgent),
        ("BeforeModel", Self::BeforeModel),
        ("AfterModel", Self::AfterModel),
        ("BeforeToolSelection", Self::BeforeToolSelection),
        ("BeforeTool", Self::BeforeTool),
        ("AfterTool", Self::AfterTool),
        ("Notification", Self::Notification),
        ("PreCompact", Self::PreCompress),
        ("UserPromptSubmit", Self::BeforeAgent),
        ("Stop", Self::AfterAgent),
        ("PreToolUse", Self::BeforeTool),
        ("PostToolUse", Self::AfterTool),
    ];

    /// The kind that a spelling stands for.
    pub fn parse(spelling: &str) -> Option<Self> {
        let found = Self::SPELLINGS.iter().find(|(name, _)| *name == spelling);
        found.map(|(_, kind)| *kind)
    }

    /// The portable name, which [`Self::Other`] lacks.
    pub fn name(self) -> Option<&'static str> {
        let found = Self::SPELLINGS.iter().find(|(_, kind)| *kind == self);
        found.map(|(name, _)| *name)
    }

    /// Whether the agent is about to act on a prompt, a model request or a tool call.
    pub fn is_gate(self) -> bool {
        matches!(self, Self::BeforeAgent | Self::BeforeModel | Self::BeforeToolSelection | Self::BeforeTool)
    }

    /// Whether the event carries output that a hook may redact.
    pub fn has_output(self) -> bool {
        matches!(self, Self::AfterTool | Self::AfterModel)
    }
}

/// What every hook is told, whichever agent is calling.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Event {
    /// When it happens.
    #[serde(skip)]
    pub kind: EventKind,
    /// The kind's name, or for [`EventKind::Other`] the agent's.
    #[serde(rename = "event")]
    pub name: String,
    /// The calling agent's name.
    pub agent: &'static str,
    /// The session's id, which is empty if the agent has none.
    pub session: String,
    /// The project's root, resolved.
    pub project_root: String,
    /// The folder in which the tool runs, resolved.
    pub cwd: String,
    /// The user's home folder, resolved.
    pub home: String,
    /// The source, reason, trigger or type of a session, compression or notification event.
    pub detail: Option<String>,
    /// What the user typed.
    pub prompt: Option<String>,
    /// The agent's last message, at the end of a turn.
    pub reply: Option<String>,
    /// The agent's own name for its permission mode, if it says.
    pub permission_mode: Option<String>,
    /// The exchange with the model, on model events.
    pub model: Option<ModelCall>,
    /// The tool call, on tool events.
    pub tool: Option<ToolCall>,
}

/// One exchange with the language model.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelCall {
    /// The model's name.
    pub name: String,
    /// `{"model", "messages", "config"}`, on agents that show it.
    pub request: Option<Value>,
    /// `{"candidates", ...}`, on agents that show it.
    pub response: Option<Value>,
}

/// One use of a tool.
#[derive(Debug, Clone, Default, Serialize)]
pub struct ToolCall {
    /// The portable name, such as `run_shell_command`.
    pub name: String,
    /// The agent's own name for the tool.
    pub native_name: String,
    /// Further portable names that fit, since one patch can write, edit and delete.
    #[serde(skip)]
    pub other_names: Vec<&'static str>,
    /// Portable names that fit by what the arguments seem to hold, such as a command.
    #[serde(skip)]
    pub guessed_names: Vec<&'static str>,
    /// The folder that the call asks to run in, until the event has been located.
    #[serde(skip)]
    pub(crate) folder: Option<String>,
    /// The MCP server that provides the tool.
    pub mcp_server: Option<String>,
    /// The tool's input, in the agent's own shape, as JSON text.
    #[serde(serialize_with = "as_json")]
    pub arguments: String,
    /// The shell text that the tool runs.
    pub command: Option<String>,
    /// The language of `command`.
    pub shell: Shell,
    /// The addresses that the tool fetches.
    pub urls: Vec<String>,
    /// The new text that the tool writes into files.
    pub text: Option<String>,
    /// The paths in the tool's arguments.
    pub paths: Vec<TouchedPath>,
    /// All the text that the tool gave back, once it has run.
    pub output: Option<String>,
    /// Whether the agent reports the call as failed.
    pub is_error: bool,
    /// The exit code of a shell command that has run, if the agent says.
    pub exit_code: Option<i32>,
    /// The agent's id for the call, if it has one.
    pub id: Option<String>,
}

fn as_json<S: serde::Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    let json: &RawValue = serde_json::from_str(text).map_err(serde::ser::Error::custom)?;
    json.serialize(serializer)
}

/// The language of a shell command.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Shell {
    #[default]
    Posix,
    Powershell,
    Cmd,
}

/// A file or folder that a tool call names.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TouchedPath {
    /// What the call does to it.
    pub access: Access,
    /// The path as the agent wrote it.
    pub written: String,
    /// The absolute path, with `..` and symlinks followed.
    #[serde(default)]
    pub resolved: String,
}

/// What a tool call does to a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Access {
    Read,
    Write,
    Delete,
}

impl TouchedPath {
    pub(crate) fn new(access: Access, written: &str) -> Self {
        Self { access, written: written.into(), resolved: String::new() }
    }
}

impl Event {
    /// The shell text, if the event is about a shell tool.
    pub fn command(&self) -> Option<&str> {
        self.tool.as_ref()?.command.as_deref()
    }

    /// What the tool gave back, once it has run.
    pub fn output(&self) -> Option<&str> {
        self.tool.as_ref()?.output.as_deref()
    }
}

impl ToolCall {
    /// The names that it goes by, apart from those that are guessed.
    pub fn sure_names(&self) -> impl Iterator<Item = &str> {
        [self.native_name.as_str(), &self.name].into_iter().chain(self.other_names.iter().copied())
    }

    /// Whether it only seems to run a command.
    pub fn has_guessed_command(&self) -> bool {
        self.command.is_some() && !self.sure_names().any(|name| name == "run_shell_command")
    }

    /// What makes two calls the same action. A model words a command's description anew each
    /// time, so for a shell tool only the command counts.
    pub fn command_or_arguments(&self) -> &str {
        self.command.as_deref().unwrap_or(&self.arguments)
    }
}
