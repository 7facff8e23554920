//! Builds the portable view of a tool call from an agent's name and arguments for it.
//!
//! The agents spell the same argument in different ways but never give one spelling two meanings,
//! so one list of keys for each role serves them all.

use super::{output, patch};
use crate::error::{Result, bail};
use crate::{Access, Shell, ToolCall, TouchedPath, json};
use serde_json::{Map, Value};
use std::borrow::Cow;

pub(super) const SHELL: &str = "run_shell_command";
/// Stands for `write_file`, `replace` or `delete_file` until the patch has been read.
pub(super) const PATCH: &str = "apply_patch";

/// claw wraps input that is not JSON in `raw`.
const COMMAND_KEYS: &[&str] = &["command", "cmd", "raw"];
const FOLDER_KEYS: &[&str] = &["directory", "dir_path", "cwd", "working_directory", "workdir"];
const PATH_KEYS: &[&str] = &["file_path", "filePath", "absolute_path", "path", "notebook_path", "dir_path", "paths"];
const FILTER_KEYS: &[&str] = &["glob", "include", "include_pattern"];
const TEXT_KEYS: &[&str] = &["content", "file_text", "new_string", "newString", "new_str", "new_source"];
const PATCH_KEYS: &[&str] = &["command", "patchText", "patch", "input"];
const URL_KEYS: &[&str] = &["url", "urls"];

/// Where a payload keeps a value.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    /// At this JSON pointer.
    At(&'static str),
    /// At this JSON pointer, perhaps as JSON text inside a string.
    Encoded(&'static str),
    /// As these keys of the payload itself.
    Spread(&'static [&'static str]),
}

impl Slot {
    pub fn get(self, payload: &Value) -> Cow<'_, Value> {
        let at = |pointer| payload.pointer(pointer).unwrap_or(&Value::Null);
        match self {
            Self::At(pointer) => Cow::Borrowed(at(pointer)),
            Self::Encoded(pointer) => {
                let parse = |text| serde_json::from_str(&json::without_lone_surrogates(text)).ok();
                match at(pointer).as_str().and_then(parse) {
                    Some(inner @ (Value::Object(_) | Value::Array(_))) => Cow::Owned(inner),
                    _ => Cow::Borrowed(at(pointer)),
                }
            }
            Self::Spread(keys) => {
                let present = keys.iter().filter_map(|key| Some(((*key).into(), payload.get(key)?.clone())));
                Cow::Owned(present.collect::<Map<_, _>>().into())
            }
        }
    }

    pub fn set(self, payload: &mut Value, value: Value) {
        match self {
            Self::At(pointer) | Self::Encoded(pointer) => {
                let place = (pointer.split('/').skip(1)).fold(payload, |object, key| &mut object[key]);
                let encode = matches!(self, Self::Encoded(_)) && place.is_string() && !value.is_string();
                *place = if encode { value.to_string().into() } else { value };
            }
            Self::Spread(keys) => keys.iter().for_each(|key| payload[key] = value[key].clone()),
        }
    }
}

/// The parts of a tool call in one payload.
pub(super) struct ToolFields<'a> {
    pub name: &'a str,
    /// The MCP server and its name for the tool.
    pub mcp: Option<(&'a str, &'a str)>,
    pub input: Slot,
    pub output: Slot,
    pub is_error: bool,
}

impl<'a> ToolFields<'a> {
    /// Claude Code's layout, which most agents follow.
    pub fn usual(payload: &'a Value) -> Option<Self> {
        let name = payload["tool_name"].as_str()?;
        let failed = payload["error"].is_string();
        Some(Self {
            name,
            mcp: name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")),
            input: Slot::Encoded("/tool_input"),
            output: Slot::At(if failed { "/error" } else { "/tool_response" }),
            is_error: failed || !payload["tool_response"]["error"].is_null(),
        })
    }

    /// The view of the call with its paths still unresolved, and the folder that it asks to run in.
    pub fn describe(
        &self,
        payload: &Value,
        names: &[(&str, &str)],
        has_run: bool,
    ) -> Result<(ToolCall, Option<String>)> {
        let arguments = self.input.get(payload);
        let known = names.iter().find(|(native, _)| *native == self.name);
        let mut call = ToolCall {
            name: match self.mcp {
                Some(("", tool)) => tool.into(),
                Some((server, tool)) => format!("{server}__{tool}"),
                None => known.map_or(self.name, |(_, portable)| portable).into(),
            },
            native_name: self.name.into(),
            mcp_server: self.mcp.map(|(server, _)| server.into()),
            arguments: serde_json::to_string(&arguments).map_err(crate::Error::new)?,
            output: has_run.then(|| output::text_of(&self.output.get(payload))),
            is_error: has_run && self.is_error,
            ..ToolCall::default()
        };
        let mut folder = None;
        match call.name.as_str() {
            _ if self.mcp.is_some() => describe_unknown(&arguments, &mut call),
            SHELL => {
                call.command = command_in(&arguments)?;
                if self.name.eq_ignore_ascii_case("powershell") {
                    call.shell = Shell::Powershell;
                }
                folder = json::first_text(&arguments, FOLDER_KEYS).map(String::from);
            }
            PATCH => {
                let text = arguments.as_str().or(json::first_text(&arguments, PATCH_KEYS));
                patch::describe(text.unwrap_or_default(), &mut call);
            }
            "read_file" | "list_directory" | "glob" => call.paths = paths(&arguments, Access::Read),
            "read_many_files" | "search_file_content" => call.paths = searched_paths(&arguments),
            "write_file" | "replace" => describe_edits(&arguments, &mut call),
            "delete_file" => call.paths = paths(&arguments, Access::Delete),
            "web_fetch" => call.urls = urls(&arguments),
            _ => describe_unknown(&arguments, &mut call),
        }
        Ok((call, folder))
    }
}

/// Replaces the shell text in a shell tool's arguments.
pub(super) fn set_command(arguments: &mut Value, command: String) {
    let key = COMMAND_KEYS.iter().find(|key| !arguments[**key].is_null());
    match arguments {
        Value::Object(object) => drop(object.insert((*key.unwrap_or(&"command")).into(), command.into())),
        Value::Null => arguments["command"] = command.into(),
        _ => *arguments = command.into(),
    }
}

fn command_in(arguments: &Value) -> Result<Option<String>> {
    let mut values = COMMAND_KEYS.iter().map(|key| &arguments[key]);
    let command = if arguments.is_object() { values.find(|value| !value.is_null()) } else { Some(arguments) };
    Ok(match command {
        None | Some(Value::Null) => None,
        Some(Value::String(text)) => Some(text.clone()),
        Some(Value::Array(words)) if words.iter().all(Value::is_string) => {
            let quoter = shlex::Quoter::new().allow_nul(true);
            quoter.join(words.iter().filter_map(Value::as_str)).ok()
        }
        Some(_) => bail!("the shell tool's command is not text"),
    })
}

/// The strings under any of the keys, whether one or a list.
fn strings<'a>(arguments: &'a Value, keys: &'static [&str]) -> impl Iterator<Item = &'a str> {
    let values = keys.iter().flat_map(|key| match &arguments[key] {
        Value::Array(items) => items.as_slice(),
        single => std::slice::from_ref(single),
    });
    values.filter_map(Value::as_str)
}

fn paths(arguments: &Value, access: Access) -> Vec<TouchedPath> {
    let written = strings(arguments, PATH_KEYS).filter(|path| !path.is_empty());
    written.map(|path| TouchedPath::new(access, path)).collect()
}

/// A search reads its folder, and a filter that is a plain file name picks that file.
fn searched_paths(arguments: &Value) -> Vec<TouchedPath> {
    let mut found = paths(arguments, Access::Read);
    let folder = json::first_text(arguments, PATH_KEYS).unwrap_or(".");
    for filter in strings(arguments, FILTER_KEYS) {
        let name = filter.trim_start_matches("**/").trim_end_matches('*');
        if !name.is_empty() && !name.contains(['*', '?', '[', '{', '!']) {
            let path = std::path::Path::new(folder).join(name);
            found.push(TouchedPath::new(Access::Read, &path.to_string_lossy()));
        }
    }
    found
}

fn describe_edits(arguments: &Value, call: &mut ToolCall) {
    let edits = arguments["edits"].as_array().into_iter().flatten();
    let mut texts = Vec::new();
    for edit in std::iter::once(arguments).chain(edits) {
        call.paths.extend(paths(edit, Access::Write));
        texts.extend(strings(edit, TEXT_KEYS));
    }
    call.text = Some(texts.join("\n"));
}

/// Gemini CLI and DeepV take the addresses inside a prompt.
fn urls(arguments: &Value) -> Vec<String> {
    let named: Vec<String> = strings(arguments, URL_KEYS).map(String::from).collect();
    if !named.is_empty() {
        return named;
    }
    let words = arguments["prompt"].as_str().unwrap_or_default().split_whitespace();
    let addresses = words.filter_map(|word| {
        let before_scheme = word[..word.find("://")?].trim_end_matches(|c: char| c.is_ascii_alphabetic());
        Some(word[before_scheme.len()..].trim_end_matches(['.', ',', ';', ')', '>', '"', '\'']))
    });
    addresses.map(String::from).collect()
}

/// For MCP tools and others that no table knows, the verb in the name is the best guide.
fn describe_unknown(arguments: &Value, call: &mut ToolCall) {
    let name = call.name.rsplit("__").next().unwrap_or_default().to_lowercase();
    let says = |verbs: &[&str]| verbs.iter().any(|verb| name.contains(verb));
    if says(&["delete", "remove"]) {
        call.paths = paths(arguments, Access::Delete);
    } else if says(&["write", "edit", "create", "update", "replace", "append", "move"]) {
        describe_edits(arguments, call);
        call.text = call.text.take().filter(|_| !call.paths.is_empty());
    } else {
        call.paths = paths(arguments, Access::Read);
    }
    call.urls = strings(arguments, URL_KEYS).map(String::from).collect();
}
