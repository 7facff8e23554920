//! Finds the places that a path with globs names.

use crate::{Loss, build_folders};
use gix::glob::wildmatch::Mode;
use hookbox_common::{Result, bail, paths};
use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use walkdir::WalkDir;

const MATCH_LIMIT: usize = 200_000;

pub(crate) fn has_glob(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

pub(crate) fn means_missing(fault: &io::Error) -> bool {
    matches!(fault.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename)
}

/// Whether anything is at the path, a broken symlink included. It is absent if the system does not say.
pub fn exists(path: &Path) -> Option<bool> {
    match path.symlink_metadata() {
        Ok(_) => Some(true),
        Err(fault) if means_missing(&fault) => Some(false),
        Err(_) => None,
    }
}

/// Whether the loss reaches through a symlink at the end of its path.
pub(crate) fn follows_link(loss: &Loss) -> bool {
    matches!(loss, Loss::Overwrite(_)) || leads_into_link(loss.path())
}

fn leads_into_link(pattern: &str) -> bool {
    pattern.ends_with('/') || pattern.ends_with("/.")
}

pub(crate) fn resolve(path: &Path, follows_link: bool) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if !follows_link && path.is_symlink() => paths::resolve(folder).join(name),
        _ => paths::resolve(path),
    }
}

/// The resolved path before the first glob, and the rest. A folder such as `[id]` counts as no glob.
pub(crate) fn split(pattern: &str) -> (PathBuf, String) {
    let mut base = PathBuf::new();
    let mut rest = Vec::new();
    for component in Path::new(pattern).components() {
        let is_glob = glob_in(component).is_some_and(|name| name.contains('*') || !base.join(name).exists());
        if is_glob || !rest.is_empty() {
            rest.push(component.as_os_str().to_string_lossy());
        } else {
            base.push(component);
        }
    }
    (resolve(&base, !rest.is_empty() || leads_into_link(pattern)), rest.join("/"))
}

fn glob_in(component: Component<'_>) -> Option<&str> {
    match component {
        Component::Normal(name) => name.to_str().filter(|name| has_glob(name)),
        _ => None,
    }
}

/// Whether the rest of a pattern matches all that its base holds.
pub(crate) fn matches_all(rest: &str) -> bool {
    rest.chars().all(|character| matches!(character, '*' | '/'))
}

/// Matches as git does, so that `*` stands for `/` too.
pub(crate) fn matches(glob: &str, text: &OsStr) -> bool {
    // A name may hold a backslash, which the shell has already unescaped.
    let glob = glob.replace('\\', r"\\");
    gix::glob::wildmatch(glob.as_str().into(), text.as_encoded_bytes().into(), Mode::empty())
}

/// What exists of the pattern itself, and of all that a shell would expand it to. Hidden names count too.
pub(crate) fn expand(pattern: &str) -> Result<Vec<PathBuf>> {
    let mut found = vec![PathBuf::new()];
    for component in Path::new(pattern).components() {
        let mut next = Vec::new();
        for folder in &found {
            match glob_in(component) {
                Some("**") => next.extend(folders_from(folder).take(MATCH_LIMIT + 1)),
                Some(glob) => next.extend(entries_matching(folder, glob)),
                None => next.push(folder.join(component)),
            }
            if next.len() > MATCH_LIMIT {
                bail!("a glob matches more than {MATCH_LIMIT} paths");
            }
        }
        found = next;
    }
    found.retain(|path| exists(path) != Some(false));
    Ok(found)
}

fn entries_matching(folder: &Path, glob: &str) -> Vec<PathBuf> {
    let names = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
    let is_match = |name: &OsStr| name == glob || (matches(glob, name) && (name != ".git" || glob.starts_with('.')));
    names.filter(|name| is_match(name)).map(|name| folder.join(name)).collect()
}

/// A folder and those below it, as far as they may hold work.
fn folders_from(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let may_hold_work = |entry: &walkdir::DirEntry| {
        let name = entry.file_name();
        entry.depth() == 0
            || (entry.file_type().is_dir() && name != ".git" && !build_folders::is_always_generated(name))
    };
    WalkDir::new(folder).into_iter().filter_entry(may_hold_work).flatten().map(walkdir::DirEntry::into_path)
}
