//! Builds the portable view of a tool call from an agent's name and arguments for it.

mod guess;
mod known;
pub(super) mod patch;
mod references;
pub(super) mod table;

pub(super) use known::set_command;
pub(super) use references::{file_url_path, mentioned_files};

use super::output::Layout;
use super::slot::Slot;
use crate::{Access, EventKind, ToolCall, TouchedPath};
use hookbox_common::Result;
use serde_json::Value;
use std::path::Path;
use table::{Input, SHELL, Tool};

/// The parts of a tool call in one payload.
pub(super) struct ToolFields<'a> {
    pub name: &'a str,
    /// The MCP server and its name for the tool.
    pub mcp: Option<(&'a str, &'a str)>,
    pub input: Slot,
    pub output: Slot,
    /// Keys at the top of the output that the agent never shows to the model.
    pub unseen_output: &'static [&'static str],
    pub is_error: bool,
}

/// A tool call that is being read: what is given, and the view so far.
pub(super) struct Reading<'a> {
    pub arguments: &'a Value,
    /// The session's folder, which is absolute but not resolved.
    pub cwd: &'a Path,
    pub home: &'a Path,
    /// Whether the tool is about to run.
    pub is_before: bool,
    pub call: ToolCall,
}

impl<'a> ToolFields<'a> {
    /// Claude Code's layout, which most agents follow.
    pub(crate) fn usual(payload: &'a Value) -> Option<Self> {
        let name = payload["tool_name"].as_str()?;
        let failed = payload["error"].is_string();
        Some(Self {
            name,
            mcp: name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")),
            input: Slot::Encoded("/tool_input"),
            output: Slot::At(if failed { "/error" } else { "/tool_response" }),
            unseen_output: &[],
            is_error: failed || reports_error(&payload["tool_response"]),
        })
    }

    /// The tool's row in the agent's table. An MCP tool has none, whatever it is called.
    fn row(&self, tools: &[Tool]) -> Option<Tool> {
        if self.mcp.is_some() { None } else { table::find(tools, self.name) }
    }

    /// How to tell the text of the output from its structure.
    pub(crate) fn layout<'b>(&self, tools: &[Tool], arguments: &'b Value) -> Layout<'b> {
        Layout { arguments, unseen: self.unseen_output, keys_are_data: self.row(tools).is_none() }
    }

    /// The view of the call, with its paths still unresolved. With `needs_arguments`, it fails if
    /// they lack what the tool needs.
    pub(crate) fn describe(
        &self,
        tools: &[Tool],
        payload: &Value,
        kind: EventKind,
        needs_arguments: bool,
        cwd: &Path,
        home: &Path,
    ) -> Result<ToolCall> {
        let arguments = self.input.get(payload);
        let row = self.row(tools);
        let mut call = ToolCall {
            name: match self.mcp {
                Some(("", tool)) => tool.into(),
                Some((server, tool)) => format!("{server}__{tool}"),
                None => row.map_or(self.name, |row| row.portable).into(),
            },
            native_name: self.name.into(),
            mcp_server: self.mcp.map(|(server, _)| server.into()),
            arguments: serde_json::to_string(&arguments).map_err(hookbox_common::Error::new)?,
            ..ToolCall::default()
        };
        if kind == EventKind::AfterTool {
            call.output = Some(self.layout(tools, &arguments).text(&self.output.get(payload)));
            call.is_error = self.is_error;
        }
        let is_before = kind == EventKind::BeforeTool;
        let mut reading = Reading { arguments: &arguments, cwd, home, is_before, call };
        let read = reading.read(row.map_or(Input::Anything, |row| row.input));
        if needs_arguments {
            read?;
        }
        let mut call = reading.call;
        if call.command.is_some() && call.name != SHELL {
            call.guessed_names.push(SHELL);
        }
        Ok(call)
    }
}

/// Whether a result says that its tool failed, as Gemini CLI's and MCP's do.
pub(super) fn reports_error(result: &Value) -> bool {
    !matches!(result["error"], Value::Null | Value::Bool(false)) || result["isError"] == true
}

impl Reading<'_> {
    /// Lists a path. A `file:` URL counts as its path, and agents trim the blanks around one.
    pub(crate) fn add_path(&mut self, access: Access, written: &str) {
        if let Some(path) = file_url_path(written) {
            self.call.paths.push(TouchedPath::new(access, &path));
            return;
        }
        let trimmed = written.trim();
        if !written.is_empty() {
            self.call.paths.push(TouchedPath::new(access, written));
        }
        if trimmed != written && !trimmed.is_empty() {
            self.call.paths.push(TouchedPath::new(access, trimmed));
        }
    }

    /// Lists an address, and for a `file:` URL the file that it reads.
    pub(crate) fn add_url(&mut self, address: &str) {
        self.call.urls.push(address.into());
        if file_url_path(address).is_some() {
            self.add_path(Access::Read, address);
        }
    }
}

/// Some agents attach each file that a subagent's prompt names as `@path`. The model wrote
/// that prompt, so each is a read of its own. A relative path may start at the repository's root.
pub(super) fn attached_files(reading: &mut Reading) -> Result<()> {
    let root = reading.cwd.ancestors().find(|folder| folder.join(".git").exists());
    let root = root.or(reading.cwd.ancestors().last()).filter(|root| *root != reading.cwd);
    for path in mentioned_files(reading.arguments["prompt"].as_str().unwrap_or_default()) {
        reading.add_path(Access::Read, path);
        if let Some(root) = root
            && !path.starts_with(['/', '~'])
        {
            reading.add_path(Access::Read, &root.join(path).to_string_lossy());
        }
    }
    if reading.is_before && !reading.call.paths.is_empty() {
        reading.call.guessed_names.push("read_file");
    }
    Ok(())
}

/// The strings in a value, whether it is one or a list.
fn strings(value: &Value) -> impl Iterator<Item = &str> {
    let items = match value {
        Value::Array(items) => items.as_slice(),
        single => std::slice::from_ref(single),
    };
    items.iter().filter_map(Value::as_str)
}

/// Words as one shell command.
pub(crate) fn quoted<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    shlex::Quoter::new().allow_nul(true).join(words).expect("only a NUL could be refused")
}
