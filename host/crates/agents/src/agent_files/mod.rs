//! Where an agent keeps its hooks and logins. Set-up and the guards both go by this.

mod layout;
mod plugin;

pub use layout::Layout;
pub use plugin::{Plugin, Switches};

use crate::transcript::Transcripts;
use hookbox_common::paths;
use std::path::{Path, PathBuf};

/// The files of one agent.
///
/// In the lists of paths, one that starts with `/` or `~/` is anchored there, and any other counts in
/// every folder. Each covers all that is below it, and `*` stands for any part of a name.
#[derive(Clone, Copy)]
pub struct Files {
    /// The folder of the user's settings, below the home folder.
    pub folder: &'static str,
    /// The variable that puts that folder elsewhere.
    pub moved_by: Option<Move>,
    /// The files that may hold hooks, weakest first.
    pub hooks: &'static [HookFile],
    /// What else decides which hooks it runs.
    pub further_settings: &'static [&'static str],
    /// What holds its credentials.
    pub logins: &'static [&'static str],
    /// The variables that put those elsewhere.
    pub further_moves: &'static [Move],
    /// Its records of past sessions, if Hookbox can read them.
    pub transcripts: Option<Transcripts>,
}

pub(crate) const NO_FILES: Files = Files {
    folder: "",
    moved_by: None,
    hooks: &[],
    further_settings: &[],
    logins: &[],
    further_moves: &[],
    transcripts: None,
};

/// An environment variable that moves a file or folder.
#[derive(Debug, Clone, Copy)]
pub struct Move {
    /// Its name.
    pub variable: &'static str,
    /// The place that its value stands in for.
    pub usual: &'static str,
    /// The part of that place which is moved, or nothing if all of it is.
    pub part: &'static str,
}

/// A variable that moves all of a place.
pub const fn moves(variable: &'static str, usual: &'static str) -> Move {
    Move { variable, usual, part: "" }
}

/// Whose settings a file holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// The user's, for every project.
    User,
    /// One project's.
    Project,
}

impl Scope {
    /// What a command line needs to mean this scope.
    pub fn flag(self) -> &'static str {
        if self == Self::Project { " --project" } else { "" }
    }
}

/// A file in which an agent looks for hooks.
#[derive(Clone, Copy)]
pub struct HookFile {
    /// Its path from the agent's folder or the project's root. `*.json` stands for all such files.
    pub path: &'static str,
    /// Whether the path starts from the agent's folder or the project's root.
    pub scope: Scope,
    /// Whether it is usually committed.
    pub is_shared: bool,
    /// Whether it is the one that `install` writes to.
    pub takes_hookbox: bool,
    /// Whether the agent, where this file exists, reads it in place of the one before it.
    pub replaces_previous: bool,
    /// How it lists hooks.
    pub layout: Layout,
}

/// A file in the agent's folder.
pub(crate) const fn user(path: &'static str) -> HookFile {
    HookFile {
        path,
        scope: Scope::User,
        is_shared: false,
        takes_hookbox: false,
        replaces_previous: false,
        layout: Layout::ByEvent,
    }
}

/// A project's file that is usually committed.
pub(crate) const fn shared(path: &'static str) -> HookFile {
    HookFile { is_shared: true, ..local(path) }
}

/// A project's file that is kept out of version control.
pub(crate) const fn local(path: &'static str) -> HookFile {
    HookFile { scope: Scope::Project, ..user(path) }
}

impl HookFile {
    pub(crate) const fn for_hookbox(self) -> Self {
        Self { takes_hookbox: true, ..self }
    }

    pub(crate) const fn in_place_of_previous(self) -> Self {
        Self { replaces_previous: true, ..self }
    }

    pub(crate) const fn laid_out(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }
}

impl Files {
    /// The path of a hook file, below the home folder or the project's root.
    pub fn usual_path(&self, file: &HookFile) -> String {
        match (file.scope, file.path.strip_prefix("../")) {
            (Scope::Project, _) => file.path.into(),
            (Scope::User, Some(beside)) => beside.into(),
            (Scope::User, None) => [self.folder, "/", file.path].concat(),
        }
    }

    /// All that decides which hooks the agent runs.
    pub fn settings(&self) -> impl Iterator<Item = String> {
        let hook_files = self.hooks.iter().map(|file| {
            let path = self.usual_path(file);
            path.strip_suffix("/*.json").map(String::from).unwrap_or(path)
        });
        hook_files.chain(self.further_settings.iter().map(ToString::to_string))
    }

    /// The names that are the agent's in whatever folder they stand, such as `.claude`.
    pub fn own_names(&self) -> impl Iterator<Item = &'static str> {
        let in_project = self.hooks.iter().filter(|file| file.scope == Scope::Project).map(|file| file.path);
        let paths = in_project.chain([self.folder]).chain(self.further_settings.iter().copied());
        paths.filter_map(|path| {
            let (name, rest) = path.split_once('/').unwrap_or((path, ""));
            let is_shared_folder = matches!(name, "" | ".config" | ".local");
            (!is_shared_folder && (name.starts_with('.') || rest.is_empty())).then_some(name)
        })
    }

    /// The folders that hold the agent's settings on this machine, and its hook files in a project.
    pub fn own_places(&self, home: &Path, root: &Path) -> Vec<PathBuf> {
        let in_project = self.hooks.iter().filter(|file| file.scope == Scope::Project);
        let mut places: Vec<PathBuf> = in_project.map(|file| root.join(file.path)).collect();
        if !self.folder.is_empty() {
            places.push(self.folder_in(home));
            places.push(home.join(self.folder));
        }
        let of_system = self.further_settings.iter().filter(|path| path.starts_with('/'));
        places.extend(of_system.map(|path| Path::new(path).components().take(3).collect()));
        let named = self.further_moves.iter().filter_map(|moved| std::env::var_os(moved.variable));
        places.extend(named.map(PathBuf::from));
        places
    }

    /// The folder of the user's settings, where its variable may have moved it.
    pub fn folder_in(&self, home: &Path) -> PathBuf {
        let usual = home.join(self.folder);
        let moved = self.moved_by.and_then(|moved_by| {
            let named = std::env::var_os(moved_by.variable).map(PathBuf::from).filter(|path| path.is_absolute())?;
            let rest = usual.strip_prefix(paths::absolute(moved_by.usual, home, home)).ok()?;
            Some(named.components().chain(rest.components()).collect())
        });
        moved.unwrap_or(usual)
    }

    /// Every variable that puts some of the agent's files elsewhere.
    pub fn moves(&self) -> impl Iterator<Item = &Move> {
        self.moved_by.iter().chain(self.further_moves)
    }
}
