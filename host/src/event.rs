//! The portable event, as a program states it.

use serde::Serialize;
use serde_json::{Value, json};
use std::path::PathBuf;

/// The moment in the agent's work at which hooks run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum EventKind {
    /// A session starts.
    SessionStart,
    /// A session ends.
    SessionEnd,
    /// The conversation is about to be compressed.
    PreCompress,
    /// The user has sent a prompt.
    BeforeAgent,
    /// The agent is about to end its turn.
    AfterAgent,
    /// A request is about to go to the model.
    BeforeModel,
    /// The model has responded.
    AfterModel,
    /// The model is about to choose a tool.
    BeforeToolSelection,
    /// A tool is about to run.
    BeforeTool,
    /// A tool has run.
    AfterTool,
    /// The agent notifies the user.
    Notification,
}

/// One event. Make it with a constructor, then set the fields that apply.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Event {
    /// When it happens.
    #[serde(rename = "event")]
    pub kind: EventKind,
    /// The session's id. All events without one share their plugins' state.
    pub session: Option<String>,
    /// The folder in which the tool runs. By default it is the process's own.
    pub cwd: Option<PathBuf>,
    /// The user's home folder. By default it is the process's own.
    pub home: Option<PathBuf>,
    /// The project's root. By default it is the project around `cwd`.
    pub project_root: Option<PathBuf>,
    /// The source, reason, trigger or type of a session, compression or notification event.
    pub detail: Option<String>,
    /// What the user typed.
    pub prompt: Option<String>,
    /// The agent's last message, at the end of a turn.
    pub reply: Option<String>,
    /// The agent's own name for its permission mode, such as `plan`.
    pub permission_mode: Option<String>,
    /// The exchange with the model, on model events.
    pub model: Option<Model>,
    /// The tool call. A tool event without one is refused.
    pub tool: Option<Tool>,
}

impl Event {
    /// An event that holds nothing but its kind.
    pub fn new(kind: EventKind) -> Self {
        Self {
            kind,
            session: None,
            cwd: None,
            home: None,
            project_root: None,
            detail: None,
            prompt: None,
            reply: None,
            permission_mode: None,
            model: None,
            tool: None,
        }
    }

    /// The event before a tool runs.
    pub fn before_tool(tool: Tool) -> Self {
        Self { tool: Some(tool), ..Self::new(EventKind::BeforeTool) }
    }

    /// The event after a tool has given this output.
    pub fn after_tool(mut tool: Tool, output: impl Into<String>) -> Self {
        tool.output = Some(output.into());
        Self { tool: Some(tool), ..Self::new(EventKind::AfterTool) }
    }

    /// The event after the user has sent a prompt.
    pub fn before_agent(prompt: impl Into<String>) -> Self {
        Self { prompt: Some(prompt.into()), ..Self::new(EventKind::BeforeAgent) }
    }

    /// Sets the permission mode.
    #[must_use]
    pub fn with_permission_mode(mut self, mode: impl Into<String>) -> Self {
        self.permission_mode = Some(mode.into());
        self
    }
}

/// One use of a tool. Hookbox finds the command, paths, URLs and text in the arguments' usual keys.
/// Set those fields only if the tool has other keys.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Tool {
    /// Its name. Matchers and guards go by the portable names, such as `read_file`.
    pub name: String,
    /// Its input, as a JSON object.
    pub arguments: Value,
    /// The MCP server that provides it.
    pub mcp_server: Option<String>,
    /// The shell text that it runs.
    pub command: Option<String>,
    /// The language of the command.
    pub shell: Option<Shell>,
    /// The files and folders that it touches.
    pub paths: Vec<ToolPath>,
    /// The addresses that it fetches.
    pub urls: Vec<String>,
    /// The new text that it writes into files.
    pub text: Option<String>,
    /// What it gave back, once it has run.
    pub output: Option<String>,
    /// Whether it failed.
    pub is_error: bool,
    /// The exit code of a shell command that has run. Any but 0 means that it failed.
    pub exit_code: Option<i32>,
    /// The agent's id for the call, which is the same before and after it.
    pub id: Option<String>,
}

impl Tool {
    /// A call of any tool.
    pub fn new(name: impl Into<String>, arguments: Value) -> Self {
        Self {
            name: name.into(),
            arguments,
            mcp_server: None,
            command: None,
            shell: None,
            paths: Vec::new(),
            urls: Vec::new(),
            text: None,
            output: None,
            is_error: false,
            exit_code: None,
            id: None,
        }
    }

    /// A call of the shell tool.
    pub fn shell(command: impl Into<String>) -> Self {
        Self::new("run_shell_command", json!({"command": command.into()}))
    }

    /// Sets the call's id.
    #[must_use]
    pub fn with_id(mut self, id: impl Into<String>) -> Self {
        self.id = Some(id.into());
        self
    }

    /// Sets the exit code. It counts only for a shell command, in the event after it.
    #[must_use]
    pub fn with_exit_code(mut self, code: i32) -> Self {
        self.exit_code = Some(code);
        self
    }
}

/// The language of a shell command.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Shell {
    /// `sh`, Bash and their relatives.
    Posix,
    /// PowerShell.
    Powershell,
    /// Windows's `cmd`.
    Cmd,
}

/// A file or folder that a tool call names.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ToolPath {
    /// What the call does to it.
    pub access: Access,
    /// The path as the model wrote it.
    pub written: PathBuf,
}

impl ToolPath {
    /// A relative path starts at the event's `cwd`.
    pub fn new(access: Access, written: impl Into<PathBuf>) -> Self {
        Self { access, written: written.into() }
    }
}

/// What a tool call does to a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Access {
    /// It reads it.
    Read,
    /// It creates or changes it.
    Write,
    /// It deletes it.
    Delete,
}

/// One exchange with the language model.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Model {
    /// The model's name.
    pub name: String,
    /// The request, as `{"model", "messages", "config"}`.
    pub request: Option<Value>,
    /// The response, as `{"candidates", ...}`.
    pub response: Option<Value>,
}

impl Model {
    /// An exchange that has neither a request nor a response yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), request: None, response: None }
    }
}
