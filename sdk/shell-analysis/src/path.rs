//! Paths as text, with `/` between folders on every platform.

use crate::mark;
use std::borrow::Cow;
use std::collections::BTreeMap;

/// No file system takes a longer path.
pub const MAX_LENGTH: usize = 4096;
/// Stands for the name that `mktemp` or the like makes up.
pub const NEW_TEMP_FILE: &str = "/tmp/tmp.XXXXXX";

/// Whether the path starts like `C:/`.
pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

/// `path` as seen from `folder`.
pub fn join(folder: &str, path: &str) -> String {
    if path.starts_with(['/', mark::UNKNOWN, mark::DOWNLOAD]) || has_drive(path) {
        path.to_owned()
    } else {
        [folder.trim_end_matches('/'), path].join("/")
    }
}

/// Removes `.`, `..` and spare slashes without looking at the disk. The root becomes empty.
pub fn normalize(path: &str) -> String {
    let mut parts = path.split('/');
    let mut normal = String::with_capacity(path.len());
    normal.push_str(parts.next().unwrap_or(""));
    // No `..` undoes the start, or a component that is unknown.
    let mut fixed = normal.len();
    for part in parts.filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." {
            let slash = normal[fixed..].rfind('/').map_or(normal.len(), |slash| fixed + slash);
            if mark::is_unknown(&normal[slash..]) {
                fixed = normal.len();
            } else {
                normal.truncate(slash);
            }
        } else {
            normal.push('/');
            normal.push_str(part);
        }
    }
    normal
}

/// Resolves an absolute path up to its first glob or mark, and normalizes the rest.
pub fn resolve(path: &str, on_windows: bool, look_up: impl FnOnce(&str) -> String) -> String {
    let path: Cow<str> = match path.as_bytes() {
        // Git Bash writes `C:/Users` as `/c/Users`.
        [b'/', drive] | [b'/', drive, b'/', ..] if on_windows && drive.is_ascii_alphabetic() => {
            format!("{}:{}", drive.to_ascii_uppercase() as char, &path[2..]).into()
        }
        _ => path.into(),
    };
    let end = match path.bytes().position(|byte| byte.is_ascii_control() || matches!(byte, b'*' | b'?')) {
        Some(vague) => path[..vague].rfind('/').unwrap_or(0),
        None => path.len(),
    };
    let (start, rest) = path.split_at(end);
    // The working folder and a path from there may each be of the greatest length.
    if start.is_empty() || end > 2 * MAX_LENGTH + 1 || has_drive(start) != on_windows {
        return normalize(&path);
    }
    normalize(&(look_up(&[start, "/"].concat()) + rest))
}

/// Resolves an absolute path on a made-up disk, whose `links` lead from one absolute path to another.
pub fn follow_links(absolute: &str, links: &BTreeMap<String, String>) -> String {
    let mut parts = absolute.split('/');
    // What comes before the first slash is nothing, or a drive.
    let mut resolved = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part {
            "" | "." => continue,
            ".." => resolved.truncate(resolved.rfind('/').unwrap_or(resolved.len())),
            _ => resolved = format!("{resolved}/{part}"),
        }
        if let Some(target) = links.get(&resolved) {
            resolved.clone_from(target);
        }
    }
    if resolved.is_empty() { "/".into() } else { resolved }
}

/// A program's word without folder, version or `.exe`. Letter case is dropped because Windows and macOS find `RM` too.
pub(crate) fn program_name(word: &str) -> Cow<'_, str> {
    if word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-')) {
        return word.into();
    }
    let mut name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    // In zsh, `=name` is the path of that program.
    name = name.strip_prefix('=').filter(|rest| rest.starts_with(char::is_alphabetic)).unwrap_or(name);
    if let Some(version) = name.find('@').filter(|at| *at > 0) {
        name = &name[..version];
    }
    let mut name = name.to_ascii_lowercase();
    if let Some((stem, "exe" | "cmd" | "bat" | "com")) = name.rsplit_once('.') {
        name.truncate(stem.len());
    }
    name.into()
}

/// The folder and the last component.
pub fn split(path: &str) -> (&str, &str) {
    let path = path.trim_end_matches('/');
    path.rsplit_once('/').unwrap_or(("", path))
}

/// What follows `folder` in `path`, if `path` is that folder or lies in it.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    rest.strip_prefix('/').or(rest.is_empty().then_some(rest))
}

/// Whether a glob from a rule or from the user matches the whole path.
pub fn matches(glob: &str, path: &str) -> bool {
    fast_glob::glob_match(glob, path)
}

/// Whether the shell could expand one component of a word to `name`.
pub fn could_expand_to(component: &str, name: &str) -> bool {
    let is_glob = || {
        component.bytes().any(|byte| matches!(byte, b'*' | b'?' | b'['))
            && !component.contains('{')
            && !component.starts_with('!')
            && (component.starts_with('.') || !name.starts_with('.'))
    };
    component == name || is_glob() && matches(component, name)
}

/// Whether `glob` could name `folder`, or a folder that holds it.
pub fn covers(glob: &str, folder: &str) -> bool {
    let mut names = folder.split('/');
    glob.split('/').all(|component| names.next().is_some_and(|name| could_expand_to(component, name)))
}

/// Whether the path is one that `glob` matches, or lies in one.
pub fn is_within(glob: &str, path: &str) -> bool {
    matches(glob, path) || matches(&[glob, "/**"].concat(), path)
}

/// # Errors
/// If a glob from the user's config is empty or malformed.
pub fn check_glob(glob: &str) -> Result<(), String> {
    if glob.trim().is_empty() {
        return Err("a path glob is empty".into());
    }
    fast_glob::validate(glob).map_err(|error| format!("the glob `{glob}` is malformed: {error}"))
}

/// A glob from the user's config as an absolute one. It may start at `~` or at the project's root.
pub fn anchor(glob: &str, home: &str, project_root: &str) -> String {
    let literal = |folder: &str| {
        ["[", "{", "*", "?"]
            .iter()
            .fold(folder.to_owned(), |text, special| text.replace(special, &["\\", special].concat()))
    };
    normalize(&match glob.strip_prefix("~/") {
        Some(rest) => join(&literal(home), rest),
        None if glob.starts_with("**") => glob.to_owned(),
        None => join(&literal(project_root), glob),
    })
}
