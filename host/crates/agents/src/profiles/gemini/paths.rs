//! Gemini CLI repairs a tool's path after the hook has seen it, so each path that it may end up
//! using is listed.

use crate::{Access, ToolCall, TouchedPath};
use hookbox_common::{Result, bail, paths};
use percent_encoding::percent_decode_str;
use serde_json::Value;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

/// A path is decoded at each of up to three steps on its way to the disk.
const DECODINGS: usize = 3;
/// Gemini CLI searches 50 folders, but passes over those that git ignores. This leaves room for them.
const FOLDER_LIMIT: usize = 2000;
/// These would use the limit up, and hold nothing that an edit could make more dangerous.
const SKIPPED_FOLDERS: [&str; 2] = ["node_modules", ".git/objects"];

pub(super) fn add_repairs(tool: &mut ToolCall, arguments: &Value, cwd: &str) -> Result<()> {
    let searches_for_file = tool.native_name == "replace" && arguments["old_string"] != "";
    let cwd = Path::new(if cwd.is_empty() { "." } else { cwd });
    let mut repaired = Vec::new();
    for path in &tool.paths {
        let spellings = spellings(&path.written);
        let exists = |spelling: &String| cwd.join(spelling).exists();
        if searches_for_file && Path::new(&path.written).is_relative() && !spellings.iter().any(exists) {
            let found = search(cwd, &spellings)?;
            repaired.extend(found.iter().map(|file| TouchedPath::new(Access::Write, &paths::portable(file))));
        }
        repaired.extend(spellings[1..].iter().map(|spelling| TouchedPath::new(path.access, spelling)));
    }
    tool.paths.extend(repaired);
    Ok(())
}

/// The path as written, and then without its NULs, its leading `@` and its percent escapes.
fn spellings(written: &str) -> Vec<String> {
    let mut spellings = vec![written.to_owned()];
    let clean = written.replace('\0', "");
    let without_at = clean.strip_prefix('@').map(|rest| rest.trim_start_matches(['/', '\\']).to_owned());
    for mut spelling in std::iter::once(clean).chain(without_at) {
        for _ in 0..=DECODINGS {
            let decoded = percent_decode_str(&spelling).decode_utf8_lossy().into_owned();
            if !spelling.is_empty() && !spellings.contains(&spelling) {
                spellings.push(spelling);
            }
            spelling = decoded;
        }
    }
    spellings
}

/// The files below `root` whose paths end in one of the spellings.
fn search(root: &Path, spellings: &[String]) -> Result<Vec<PathBuf>> {
    let endings: Vec<String> = spellings.iter().map(|spelling| spelling.replace('\\', "/")).collect();
    let names: Vec<&str> = endings.iter().filter_map(|ending| ending.rsplit('/').next()).collect();
    let mut found = Vec::new();
    let mut waiting = VecDeque::from([root.to_path_buf()]);
    for _ in 0..FOLDER_LIMIT {
        let Some(folder) = waiting.pop_front() else {
            return Ok(found);
        };
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                if !SKIPPED_FOLDERS.iter().any(|skipped| entry.path().ends_with(skipped)) {
                    waiting.push_back(entry.path());
                }
            } else if names.iter().any(|wanted| name == *wanted) {
                let path = paths::portable(&entry.path());
                if endings.iter().any(|ending| path.ends_with(ending)) {
                    found.push(entry.path());
                }
            }
        }
    }
    bail!("no file has this path, and it is unknown which one Gemini CLI would take; give the file's whole path")
}
