//! Paths as text, with `/` between folders on every platform.

use crate::{Error, mark};
use hookbox_sdk::{Event, Host};
use std::collections::BTreeMap;

/// How many different paths one event may have resolved. The host allows a few more.
pub const MAX_LOOKUPS: usize = 9_000;
/// No file system takes a longer path.
pub const MAX_LENGTH: usize = 4096;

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
    let mut normal = parts.next().unwrap_or("").to_owned();
    for part in parts.filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." {
            let slash = normal.rfind('/').unwrap_or(normal.len());
            if !mark::is_unknown(&normal[slash..]) {
                normal.truncate(slash);
            }
        } else {
            normal.extend(["/", part]);
        }
    }
    normal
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
    let is_glob = component.contains(['*', '?', '['])
        && !component.contains('{')
        && !component.starts_with('!')
        && (component.starts_with('.') || !name.starts_with('.'));
    component == name || is_glob && matches(component, name)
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
pub fn anchor(glob: &str, event: &Event) -> String {
    let literal = |folder: &str| {
        ["[", "{", "*", "?"]
            .iter()
            .fold(folder.to_owned(), |text, special| text.replace(special, &["\\", special].concat()))
    };
    normalize(&match glob.strip_prefix("~/") {
        Some(rest) => join(&literal(&event.home), rest),
        None if glob.starts_with("**") => glob.to_owned(),
        None => join(&literal(&event.project_root), glob),
    })
}

/// Follows symlinks through the host, asking once for each path.
pub struct Resolver<'a> {
    host: &'a dyn Host,
    on_windows: bool,
    known: BTreeMap<String, String>,
    overrun: bool,
}

impl<'a> Resolver<'a> {
    pub fn new(event: &Event, host: &'a dyn Host) -> Self {
        Self { host, on_windows: has_drive(&event.home), known: BTreeMap::new(), overrun: false }
    }

    /// Resolves an absolute path up to its first glob or mark, and normalizes the rest.
    pub fn resolve(&mut self, path: &str) -> String {
        let path = self.native(path);
        let end = match path.find(|char: char| char.is_control() || matches!(char, '*' | '?')) {
            Some(vague) => path[..vague].rfind('/').unwrap_or(0),
            None => path.len(),
        };
        let (start, rest) = path.split_at(end);
        if start.is_empty() || end > MAX_LENGTH || has_drive(start) != self.on_windows {
            return normalize(&path);
        }
        if !self.known.contains_key(start) {
            if self.known.len() == MAX_LOOKUPS {
                self.overrun = true;
                return normalize(&path);
            }
            let real = self.host.resolve(&[start, "/"].concat());
            self.known.insert(start.to_owned(), real);
        }
        normalize(&[&self.known[start], rest].concat())
    }

    /// Turns Git Bash's `/c/Users` into `C:/Users`.
    fn native(&self, path: &str) -> String {
        match path.as_bytes() {
            [b'/', drive] | [b'/', drive, b'/', ..] if self.on_windows && drive.is_ascii_alphabetic() => {
                format!("{}:{}", drive.to_ascii_uppercase() as char, &path[2..])
            }
            _ => path.to_owned(),
        }
    }

    /// # Errors
    /// If there were too many paths to resolve them all.
    pub fn finish(&self) -> Result<(), Error> {
        if self.overrun {
            return Err(Error::TooManyPaths);
        }
        Ok(())
    }
}
