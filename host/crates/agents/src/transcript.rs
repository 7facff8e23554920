//! The transcripts that an agent leaves on disk, and the tool calls in them.

use hookbox_common::json;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::path::{Path, PathBuf};

/// Where an agent keeps transcripts, and how they are read.
#[derive(Clone, Copy)]
pub struct Transcripts {
    /// The folders that hold them at any depth, from the folder of the user's settings.
    pub folders: &'static [&'static str],
    /// Whether a file below those is a transcript. One that ends in `.json` is one record, and any
    /// other has a record on each line.
    pub is_transcript: fn(&Path) -> bool,
    /// Text of which a record that matters holds at least one. It is far quicker to find than a record is to parse.
    pub marks: &'static [&'static str],
    /// Gives the calls in a transcript's next record, or nothing if it cannot be read.
    pub read: fn(&mut Session, &[u8]) -> Option<Vec<PastCall>>,
}

/// What is known of the session in one transcript, from the records so far.
#[derive(Debug, Default)]
pub struct Session {
    pub(crate) file: PathBuf,
    pub(crate) id: String,
    /// The folder in which the agent was started, if the transcript tells.
    pub folder: Option<PathBuf>,
}

impl Session {
    /// The session in a transcript of which nothing has been read.
    pub fn in_file(file: &Path) -> Self {
        Self { file: file.into(), ..Self::default() }
    }
}

/// A tool call that an agent once made.
#[derive(Debug)]
pub struct PastCall {
    /// The agent's id for it, which stays the same where a later session repeats the record.
    pub id: String,
    /// When it was made.
    pub time: Timestamp,
    /// The event that a hook would have got before it.
    pub payload: Value,
}

/// Agents written in JavaScript may cut text in the middle of a character.
pub(crate) fn parse<T: DeserializeOwned>(record: &[u8]) -> Option<T> {
    let mended = || serde_json::from_str(&json::without_lone_surrogates(&String::from_utf8_lossy(record))).ok();
    serde_json::from_slice(record).ok().or_else(mended)
}

/// The fields that the three agents' events before a tool have in common.
pub(crate) fn payload(event: &str, session: &str, cwd: &str, tool: &str, input: Value) -> Value {
    let mut payload =
        serde_json::json!({"hook_event_name": event, "session_id": session, "cwd": cwd, "tool_name": tool});
    // The macro would copy it.
    payload["tool_input"] = input;
    payload
}
