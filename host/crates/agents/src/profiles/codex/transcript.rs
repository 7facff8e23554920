//! Codex gives a hook a command's output without its exit code, but has just written that to the
//! session's transcript.

use serde_json::Value;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

/// How far from the end the command's line is looked for, beyond the output that the line repeats.
const SLACK: u64 = 64 << 10;

/// The exit code of the command that an event is about, if the transcript has it.
pub(super) fn exit_code(payload: &Value) -> Option<i32> {
    let (path, id) = (payload["transcript_path"].as_str()?, payload["tool_use_id"].as_str()?);
    let metadata = std::fs::metadata(path).ok().filter(std::fs::Metadata::is_file)?;
    let wanted = SLACK + 4 * payload["tool_response"].as_str().map_or(0, str::len) as u64;
    let mut file = File::open(path).ok()?;
    file.seek(SeekFrom::Start(metadata.len().saturating_sub(wanted))).ok()?;
    let mut tail = Vec::new();
    file.take(wanted).read_to_end(&mut tail).ok()?;
    let has = |line: &[u8], text: &str| memchr::memmem::find(line, text.as_bytes()).is_some();
    let lines = tail.rsplit(|byte| *byte == b'\n').filter(|line| has(line, id) && has(line, "\"exit_code\""));
    lines.filter_map(|line| serde_json::from_slice::<Value>(line).ok()).find_map(|record| {
        let item = &record["payload"]["item"];
        if item["id"] == id { crate::exit_code::in_field(&item["exit_code"]) } else { None }
    })
}
