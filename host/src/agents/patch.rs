//! Reads the `*** Begin Patch` format, in which Codex and other agents write and edit files.

use crate::{Access, ToolCall, TouchedPath};

/// Each header, with what it does to its path and the portable tool that does the same.
const HEADERS: [(&str, Access, &str); 4] = [
    ("*** Add File:", Access::Write, "write_file"),
    ("*** Update File:", Access::Write, "replace"),
    ("*** Move to:", Access::Write, "write_file"),
    ("*** Delete File:", Access::Delete, "delete_file"),
];

/// Fills in the call's portable names, paths and new text.
pub(super) fn describe(patch: &str, call: &mut ToolCall) {
    let mut names = Vec::new();
    let mut added = String::new();
    for line in patch.lines() {
        if let Some(new) = line.strip_prefix('+') {
            added.push_str(new);
            added.push('\n');
            continue;
        }
        // The agents trim a line before they look for a header.
        let header = |&(header, access, name)| Some((header, access, name, line.trim().strip_prefix(header)?));
        let Some((header, access, name, path)) = HEADERS.iter().find_map(header) else {
            continue;
        };
        if let ("*** Move to:", Some(source)) = (header, call.paths.last_mut()) {
            source.access = Access::Delete;
        }
        call.paths.push(TouchedPath::new(access, path.trim()));
        if !names.contains(&name) {
            names.push(name);
        }
    }
    call.name = match names[..] {
        [only] => only.into(),
        _ => "replace".into(),
    };
    call.other_names = names;
    call.text = Some(added);
}

/// The patch in a shell command that does nothing but feed it to `apply_patch`.
pub(super) fn in_shell(command: &str) -> Option<&str> {
    let (first_line, rest) = command.trim().split_once('\n')?;
    let word = first_line.strip_prefix("apply_patch")?.trim().strip_prefix("<<")?.trim();
    // Only a quoted word keeps the shell from expanding the text.
    let unquote = |quote| word.strip_prefix(quote)?.strip_suffix(quote);
    let end = unquote('\'').or_else(|| unquote('"'))?;
    let (patch, last_line) = rest.rsplit_once('\n')?;
    let is_word = end.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let is_whole = last_line == end && patch.lines().all(|line| line != end);
    (is_word && is_whole && patch.starts_with("*** Begin Patch")).then_some(patch)
}
