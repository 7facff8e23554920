//! Reads patches: the `*** Begin Patch` format of Codex and other agents, and unified diffs.

use crate::{Access, ToolCall, TouchedPath};
use serde_json::Value;

/// Each header, with what it does to its path and the portable tool that does the same.
const HEADERS: [(&str, Access, &str); 4] = [
    ("*** Add File:", Access::Write, "write_file"),
    ("*** Update File:", Access::Write, "replace"),
    ("*** Move to:", Access::Write, "write_file"),
    ("*** Delete File:", Access::Delete, "delete_file"),
];

const BEGIN: &str = "*** Begin Patch";
/// The arguments in which tools take a patch.
const KEYS: &[&str] = &["command", "patchText", "patch_text", "patch", "diff", "input"];

/// The patch that a tool is given as its whole input, or as one argument.
pub(super) fn in_arguments(arguments: &Value) -> Option<&str> {
    let whole = arguments.as_str().map(|text| ("patch", text));
    let named = KEYS.iter().filter_map(|key| Some((*key, arguments[key].as_str()?)));
    whole.into_iter().chain(named).find(|(key, text)| is_patch(key, text)).map(|(_, text)| text)
}

/// Whether an argument is a patch to apply. Under another name, it may be one to store or to read.
pub(super) fn is_patch(key: &str, text: &str) -> bool {
    if key == "command" {
        return text.trim_start().starts_with(BEGIN);
    }
    let is_header = |line: &str| header(line).is_some() || line.starts_with("+++ ") || line.starts_with("diff --git ");
    (key.is_empty() || KEYS.contains(&key)) && text.lines().any(is_header)
}

/// The agents trim a line before they look for a header.
fn header(line: &str) -> Option<(&'static str, Access, &'static str, &str)> {
    let line = line.trim();
    HEADERS.iter().find_map(|&(header, access, name)| Some((header, access, name, line.strip_prefix(header)?.trim())))
}

/// Fills in the call's paths and new text, and the portable names that fit what it does.
pub(crate) fn describe(patch: &str, call: &mut ToolCall) {
    let is_unified = !patch.lines().any(|line| header(line).is_some());
    let mut added = String::new();
    let mut names = Vec::new();
    let mut previous = "";
    for line in patch.lines() {
        if is_unified && let Some((access, name, path)) = unified_header(previous, line) {
            call.paths.push(TouchedPath::new(access, path));
            names.push(name);
        } else if let Some(new) = line.strip_prefix('+') {
            added.push_str(new);
            added.push('\n');
        } else if let Some((header, access, name, path)) = header(line) {
            if let ("*** Move to:", Some(source)) = (header, call.paths.last_mut()) {
                source.access = Access::Delete;
            }
            call.paths.push(TouchedPath::new(access, path));
            names.push(name);
        }
        previous = line;
    }
    names.sort_unstable();
    names.dedup();
    call.guessed_names.extend(names);
    call.text = Some(added);
}

/// What a line of a unified diff says about a file.
fn unified_header<'a>(previous: &'a str, line: &'a str) -> Option<(Access, &'static str, &'a str)> {
    let file = |name: &'a str| {
        let name = name.split('\t').next().unwrap_or(name).trim().trim_matches('"');
        name.strip_prefix("a/").or(name.strip_prefix("b/")).unwrap_or(name)
    };
    if let Some(source) = line.strip_prefix("rename from ") {
        return Some((Access::Delete, "delete_file", source));
    }
    if let Some(target) = line.strip_prefix("rename to ").or(line.strip_prefix("copy to ")) {
        return Some((Access::Write, "write_file", target));
    }
    Some(match (file(previous.strip_prefix("--- ")?), file(line.strip_prefix("+++ ")?)) {
        (old, "/dev/null") => (Access::Delete, "delete_file", old),
        ("/dev/null", new) => (Access::Write, "write_file", new),
        (_, new) => (Access::Write, "replace", new),
    })
}

/// Names a tool that does nothing but apply patches after what this one does.
pub(crate) fn rename(call: &mut ToolCall) {
    call.other_names = std::mem::take(&mut call.guessed_names);
    call.name = match call.other_names[..] {
        [only] => only.into(),
        _ => "replace".into(),
    };
}

/// The patch in a shell command that does nothing but feed it to `apply_patch`.
pub(crate) fn in_shell(command: &str) -> Option<&str> {
    let (first_line, rest) = command.trim().split_once('\n')?;
    let word = first_line.strip_prefix("apply_patch")?.trim().strip_prefix("<<")?.trim();
    // Only a quoted word keeps the shell from expanding the text.
    let unquote = |quote| word.strip_prefix(quote)?.strip_suffix(quote);
    let end = unquote('\'').or_else(|| unquote('"'))?;
    let (patch, last_line) = rest.rsplit_once('\n')?;
    let is_word = end.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let is_whole = last_line == end && patch.lines().all(|line| line != end);
    (is_word && is_whole && patch.starts_with(BEGIN)).then_some(patch)
}
