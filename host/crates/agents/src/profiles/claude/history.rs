//! Claude Code's transcripts: `projects/FOLDER/SESSION.jsonl`, with those of subagents in `SESSION/subagents`.

use crate::transcript::{self, PastCall, Session, Transcripts};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use std::path::Path;

pub(super) const TRANSCRIPTS: Transcripts = Transcripts {
    folders: &["projects"],
    is_transcript: |path| path.extension().is_some_and(|ending| ending == "jsonl"),
    marks: &["\"tool_use\""],
    read,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    #[serde(default)]
    r#type: String,
    #[serde(default)]
    session_id: String,
    #[serde(default)]
    cwd: String,
    timestamp: Option<Timestamp>,
    #[serde(default)]
    message: Message,
}

#[derive(Default, Deserialize)]
struct Message {
    #[serde(default)]
    content: Value,
}

fn read(session: &mut Session, record: &[u8]) -> Option<Vec<PastCall>> {
    let record: Record = transcript::parse(record)?;
    let mut calls = Vec::new();
    // Records of other types only quote calls.
    let (Value::Array(blocks), "assistant") = (record.message.content, record.r#type.as_str()) else {
        return Some(calls);
    };
    if session.folder.is_none() && !record.cwd.is_empty() {
        session.folder = Some(start_folder(&session.file, Path::new(&record.cwd)).into());
    }
    for mut block in blocks.into_iter().filter(|block| block["type"] == "tool_use") {
        let input = block["input"].take();
        let id = block["id"].as_str().unwrap_or_default();
        let mut payload =
            transcript::payload("PreToolUse", &record.session_id, &record.cwd, block["name"].as_str()?, input);
        payload["tool_use_id"] = id.into();
        calls.push(PastCall { id: id.into(), time: record.timestamp?, payload });
    }
    Some(calls)
}

/// A subagent starts wherever `cd` has led. The transcript's folder is named after the session's,
/// with a dash for all but letters and digits.
fn start_folder<'a>(file: &Path, cwd: &'a Path) -> &'a Path {
    let names_the_file = |folder: &&Path| {
        let name = folder.to_string_lossy().replace(|character: char| !character.is_ascii_alphanumeric(), "-");
        file.iter().any(|part| *part == *name)
    };
    cwd.ancestors().find(names_the_file).unwrap_or(cwd)
}
