//! Decides whether a path stays inside the project.

use crate::Check;
use crate::words::Arg;
use hookbox_sdk::shell::path;
use hookbox_sdk::{Event, Host};
use std::cell::RefCell;
use std::collections::BTreeSet;

/// The host looks for symlinks only this many folders deep.
const MAX_DEPTH: usize = 60;

pub struct Project<'a> {
    host: &'a dyn Host,
    /// The project's root and its worktrees.
    roots: Vec<String>,
    on_windows: bool,
    /// The folders whose symlinks are known to stay inside.
    checked_folders: RefCell<BTreeSet<String>>,
}

impl<'a> Project<'a> {
    pub fn new(event: &Event, host: &'a dyn Host) -> Check<Self> {
        let mut roots = host.project_roots();
        roots.retain(|root| path::below(&event.home, root).is_none());
        if roots.is_empty() {
            return Err("the project holds the whole home folder".into());
        }
        Ok(Self { host, roots, on_windows: path::has_drive(&event.home), checked_folders: RefCell::default() })
    }

    /// Where a path leads from `folder`, if that is inside the project and not in `.git`.
    pub fn resolve(&self, folder: &str, word: &str) -> Check<String> {
        let resolved = self.host.resolve(&self.join(folder, word)?);
        let Some(inside) = self.roots.iter().find_map(|root| path::below(&resolved, root)) else {
            return Err(format!("`{word}` leads outside the project"));
        };
        if inside.split('/').any(|name| name.eq_ignore_ascii_case(".git")) {
            return Err(format!("`{word}` leads into `.git`, whose config can hold credentials"));
        }
        Ok(resolved)
    }

    /// Like [`Self::resolve`], but `/dev/null` is fine too.
    pub fn resolve_file(&self, folder: &str, word: &str) -> Check<String> {
        if word == "/dev/null" { Ok(word.into()) } else { self.resolve(folder, word) }
    }

    /// Checks a path or a glob. Gives where it leads, or for a glob the folder in which it looks.
    pub fn check(&self, folder: &str, arg: &Arg) -> Check<String> {
        let Some(wildcard) = arg.wildcard else {
            return self.resolve_file(folder, arg.text);
        };
        let start = arg.text.get(..wildcard).ok_or("a glob could not be followed")?;
        let (parent, name_start) = start.split_at(start.rfind('/').map_or(0, |slash| slash + 1));
        // The host can list the symlinks in one folder, but not its subfolders.
        let rest = &arg.text[wildcard..];
        if rest.trim_end_matches('/').contains('/') || rest.contains("**") {
            return Err(format!("the glob `{}` looks in more than one folder", arg.text));
        }
        if name_start == ".." || !name_start.is_empty() && ".git".starts_with(&name_start.to_ascii_lowercase()) {
            return Err(format!("the glob `{}` may match `..` or `.git`", arg.text));
        }
        let parent = self.resolve(folder, parent)?;
        self.check_links_in(&parent)?;
        Ok(parent)
    }

    /// Checks the symlinks that lie directly in a resolved folder.
    pub fn check_links_in(&self, folder: &str) -> Check {
        if !self.checked_folders.borrow_mut().insert(folder.into()) {
            return Ok(());
        }
        if folder.matches('/').count() > MAX_DEPTH {
            return Err("a folder is too deep to look for symlinks in".into());
        }
        for (link, target) in self.host.relocations(&[folder.into()]) {
            if path::below(&link, folder).is_some() && self.resolve(folder, &target).is_err() {
                return Err(format!("the symlink `{link}` leads outside the project or into `.git`"));
            }
        }
        Ok(())
    }

    /// The folder after `cd`, as the shell remembers it: with its symlinks, and with each `..` taken out as text.
    pub fn enter(&self, folder: &str, target: &str) -> Check<String> {
        // `-`, `-2` and `+2` name earlier folders.
        if target.is_empty() || target.starts_with(['-', '+']) {
            return Err(format!("`cd {target}` names no folder"));
        }
        let entered = path::normalize(&self.join(folder, target)?);
        if self.resolve(folder, target)? != self.host.resolve(&format!("{entered}/")) {
            return Err(format!("`cd {target}` goes back through a symlink"));
        }
        Ok(entered)
    }

    /// Whether a search through this resolved folder comes to a `.git`.
    pub fn holds_repository(&self, folder: &str) -> bool {
        self.roots.iter().any(|root| path::below(root, folder).is_some()) || self.is_folder(&format!("{folder}/.git"))
    }

    /// Whether a resolved folder lies in what looks like a bare repository. A clone can bring one along, config and all.
    pub fn is_in_bare_repository(&self, folder: &str) -> bool {
        let mut folder = folder;
        while self.roots.iter().any(|root| path::below(folder, root).is_some()) {
            if self.is_folder(&format!("{folder}/objects")) && self.is_folder(&format!("{folder}/refs")) {
                return true;
            }
            folder = path::split(folder).0;
        }
        false
    }

    pub fn is_folder(&self, resolved: &str) -> bool {
        self.host.is_folder(resolved)
    }

    fn join(&self, folder: &str, word: &str) -> Check<String> {
        // Git Bash has its own root folder, and its programs differ on backslashes.
        if self.on_windows && (word.starts_with('/') || word.contains('\\')) {
            return Err(format!("`{word}` may not mean to the shell what it means to Windows"));
        }
        let is_absolute = word.starts_with('/') || self.on_windows && path::has_drive(word);
        let joined = if is_absolute { word.to_owned() } else { format!("{folder}/{word}") };
        if joined.len() > path::MAX_LENGTH {
            return Err("a path is too long".into());
        }
        if goes_through(&joined, "/proc/") || goes_through(&joined, "/dev/") {
            return Err(format!("`{word}` goes through links that lead elsewhere for each process"));
        }
        Ok(joined)
    }
}

/// Whether an absolute path enters this top folder at any point.
fn goes_through(path: &str, top: &str) -> bool {
    let mut slashes = path.match_indices('/').map(|(at, _)| at);
    slashes.any(|at| path[at..].starts_with(top) && path::normalize(&path[..at]).is_empty())
}
