//! Codex's transcripts: `sessions/YEAR/MONTH/DAY/rollout-*.jsonl`, one for each session or subagent.

use crate::transcript::{self, PastCall, Session, Transcripts};
use hookbox_common::json;
use jiff::Timestamp;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::Path;

pub(super) const TRANSCRIPTS: Transcripts = Transcripts {
    folders: &["sessions", "archived_sessions"],
    is_transcript: |path| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("rollout-")),
    marks: &["_call\"", "\"exec-", "\"session_meta\"", "\"turn_context\""],
    read,
};

/// In code mode the model writes a script. The calls that the script makes have ids that start so.
const SCRIPTED: &str = "exec-";

#[derive(Deserialize)]
struct Record {
    timestamp: Timestamp,
    r#type: String,
    payload: Payload,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    r#type: String,
    id: Option<String>,
    cwd: Option<String>,
    call_id: Option<String>,
    namespace: Option<String>,
    name: String,
    arguments: Value,
    input: Value,
    action: Value,
    item: Value,
}

/// A call as hooks are shown it.
struct Shown {
    tool: String,
    input: Value,
    folder: Option<String>,
}

fn read(session: &mut Session, record: &[u8]) -> Option<Vec<PastCall>> {
    let Record { timestamp, r#type, payload } = transcript::parse(record)?;
    let id = payload.call_id.as_deref().or(payload.item["id"].as_str()).unwrap_or_default().to_owned();
    let shown = match (r#type.as_str(), payload.r#type.as_str()) {
        ("session_meta" | "turn_context", _) => {
            // A fork goes on to repeat its parent's first record.
            if session.id.is_empty() {
                session.id = payload.id.unwrap_or_default();
            }
            session.folder = payload.cwd.map(Into::into).or(session.folder.take());
            None
        }
        ("response_item", "function_call") => Some(function_call(payload)?),
        ("response_item", "local_shell_call") => {
            Some(command(&payload.action["command"], payload.action["working_directory"].as_str())?)
        }
        ("response_item", "custom_tool_call") if payload.name == "apply_patch" => Some(patch(payload.input)),
        ("event_msg", "item_completed") if id.starts_with(SCRIPTED) => scripted_call(payload.item),
        _ => None,
    };
    let Some(Shown { tool, input, folder }) = shown else {
        return Some(Vec::new());
    };
    let cwd = session.folder.as_deref().unwrap_or(Path::new("")).join(folder.unwrap_or_default());
    let mut payload = transcript::payload("PreToolUse", &session.id, &cwd.to_string_lossy(), &tool, input);
    payload["tool_use_id"] = id.as_str().into();
    Some(vec![PastCall { id, time: timestamp, payload }])
}

fn function_call(call: Payload) -> Option<Shown> {
    let mut input = match call.arguments {
        Value::String(text) if text.is_empty() => json!({}),
        Value::String(text) => json::parse_nested(&text)?,
        other => other,
    };
    let server = call.namespace.as_deref().and_then(|namespace| namespace.strip_prefix("mcp__"));
    let tool = match (server, call.name.as_str()) {
        (Some(server), name) => format!("mcp__{}__{name}", server.trim_end_matches("__")),
        (None, "exec_command") => return command(&input["cmd"], input["workdir"].as_str()),
        // Earlier releases had these.
        (None, "shell" | "shell_command" | "container.exec") => {
            return command(&input["command"], input["workdir"].as_str());
        }
        (None, "apply_patch") => return Some(patch(input.get_mut("input")?.take())),
        (None, name) => name.into(),
    };
    Some(Shown { tool, input, folder: None })
}

/// A command is text, or a list of words that mostly starts a shell on some text.
fn command(command: &Value, folder: Option<&str>) -> Option<Shown> {
    let text = match command {
        Value::String(text) => text.clone(),
        words => {
            let words: Vec<&str> = words.as_array()?.iter().filter_map(Value::as_str).collect();
            match words[..] {
                ["apply_patch", text] => return Some(patch(text.into())),
                [shell, "-c" | "-lc", text] if shell.ends_with("sh") => text.into(),
                [_, .., "-Command", text] => text.into(),
                _ => shlex::try_join(words).ok()?,
            }
        }
    };
    Some(Shown { tool: "Bash".into(), input: json!({"command": text}), folder: folder.map(String::from) })
}

fn patch(text: Value) -> Shown {
    Shown { tool: "apply_patch".into(), input: json!({"command": text}), folder: None }
}

/// Of a script's calls, the transcript has only what they did.
fn scripted_call(mut item: Value) -> Option<Shown> {
    match item["type"].as_str()? {
        "CommandExecution" => command(&item["command"], item["cwd"].as_str().map(path_in_url).as_deref()),
        "FileChange" => Some(patch(patch_for(item["changes"].as_object()?).into())),
        "McpToolCall" => {
            let tool = format!("mcp__{}__{}", item["server"].as_str()?, item["tool"].as_str()?);
            Some(Shown { tool, input: item["arguments"].take(), folder: None })
        }
        _ => None,
    }
}

fn path_in_url(url: &str) -> String {
    match url.strip_prefix(if cfg!(windows) { "file:///" } else { "file://" }) {
        Some(path) => percent_decode_str(path).decode_utf8_lossy().into(),
        None => url.into(),
    }
}

/// A patch that makes these changes.
fn patch_for(changes: &serde_json::Map<String, Value>) -> String {
    let mut patch = String::from("*** Begin Patch\n");
    for (path, change) in changes {
        let lines = |key: &str| change[key].as_str().unwrap_or_default().lines();
        match change["type"].as_str() {
            Some("add") => {
                patch.extend(["*** Add File: ", path, "\n"]);
                patch.extend(lines("content").flat_map(|line| ["+", line, "\n"]));
            }
            Some("delete") => patch.extend(["*** Delete File: ", path, "\n"]),
            _ => {
                patch.extend(["*** Update File: ", path, "\n"]);
                patch.extend(lines("move_path").flat_map(|target| ["*** Move to: ", target, "\n"]));
                patch.extend(lines("unified_diff").flat_map(|line| [line, "\n"]));
            }
        }
    }
    patch + "*** End Patch"
}
