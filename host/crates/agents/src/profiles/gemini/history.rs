//! Gemini CLI's transcripts: `tmp/PROJECT/chats/session-*.jsonl`, with those of subagents in a folder
//! beside them. Earlier releases wrote a session as one `.json` record.

use crate::transcript::{self, PastCall, Session, Transcripts};
use hookbox_common::{files, paths, text};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

pub(super) const TRANSCRIPTS: Transcripts = Transcripts {
    // It uses the second inside the sandbox of macOS.
    folders: &["tmp", "../.cache/.gemini/tmp"],
    is_transcript,
    marks: &["\"toolCalls\"", "\"projectHash\""],
    read,
};

const PATH_LIMIT: usize = 32 << 10;

/// A message, the session's details, or a change to those. The last two may hold messages.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Record {
    session_id: Option<String>,
    project_hash: Option<String>,
    timestamp: Option<Timestamp>,
    tool_calls: Vec<ToolCall>,
    messages: Vec<Record>,
    #[serde(rename = "$set")]
    change: Option<Box<Record>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ToolCall {
    id: String,
    name: String,
    args: Value,
    display_name: String,
    timestamp: Option<Timestamp>,
}

fn is_transcript(path: &Path) -> bool {
    project_folder(path).is_some() && path.extension().is_some_and(|ending| ending == "jsonl" || ending == "json")
}

/// The folder in `tmp` that a transcript belongs to.
fn project_folder(file: &Path) -> Option<&Path> {
    file.ancestors().take(3).find(|folder| folder.ends_with("chats"))?.parent()
}

fn read(session: &mut Session, record: &[u8]) -> Option<Vec<PastCall>> {
    let mut calls = Vec::new();
    add_calls(session, transcript::parse(record)?, &mut calls)?;
    Some(calls)
}

fn add_calls(session: &mut Session, record: Record, calls: &mut Vec<PastCall>) -> Option<()> {
    if let Some(id) = record.session_id {
        session.id = id;
    }
    if session.folder.is_none() {
        session.folder = start_folder(&session.file, record.project_hash.as_deref());
    }
    for call in record.tool_calls {
        let cwd = session.folder.as_deref().map(Path::to_string_lossy).unwrap_or_default();
        let mut payload = transcript::payload("BeforeTool", &session.id, &cwd, &call.name, call.args);
        let of_mcp = call.display_name.strip_suffix(" MCP Server)").and_then(|rest| rest.split_once(" ("));
        if let Some((tool, server)) = of_mcp {
            payload["mcp_context"] = json!({"server_name": server, "tool_name": tool});
        }
        calls.push(PastCall { id: call.id, time: call.timestamp.or(record.timestamp)?, payload });
    }
    let mut inner = record.messages.into_iter().chain(record.change.map(|change| *change));
    inner.try_for_each(|record| add_calls(session, record, calls))
}

/// Earlier releases kept only a hash of the folder, which can still be tried on the folders around this process.
fn start_folder(file: &Path, hash: Option<&str>) -> Option<PathBuf> {
    if let Ok(root) = files::read(&project_folder(file)?.join(".project_root"), PATH_LIMIT) {
        return Some(text::decode(&root).trim().into());
    }
    let (hash, here) = (hash?, paths::working_folder());
    here.ancestors().find(|folder| text::sha256(folder.as_os_str().as_encoded_bytes()) == hash).map(PathBuf::from)
}
