//! Finds an agent's files on this machine, and says what in them keeps Hookbox from running.

use super::{AgentHook, Layout};
use crate::Agent;
use crate::files::Scope;
use hookbox_common::paths;
use serde_json::Value;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The places that the agents' settings are found from.
pub struct Machine {
    /// The user's home folder.
    pub home: PathBuf,
    /// The project's root.
    pub root: PathBuf,
    /// The folder of administrators' settings, such as `/etc`.
    pub system: PathBuf,
    /// Gives what a JSON, TOML or YAML file says, or nothing if it cannot be read.
    pub read: fn(&Path) -> Value,
}

/// One of an agent's settings files.
#[derive(Clone)]
pub struct File {
    /// Where it is.
    pub path: PathBuf,
    /// Whose settings it holds.
    pub scope: Scope,
    /// Whether it is usually committed.
    pub is_shared: bool,
    /// Whether it is the one that `install` writes to.
    pub takes_hookbox: bool,
    /// How it lists hooks.
    pub layout: Layout,
}

/// Something that keeps an agent from calling Hookbox.
pub struct Obstacle {
    /// What it is.
    pub text: String,
    /// How to mend it.
    pub fix: String,
    /// Whether it surely does, or only may.
    pub is_certain: bool,
}

impl File {
    /// Any file that lists hooks by event, as Hookbox's own settings do.
    pub fn at(path: &Path, scope: Scope) -> Self {
        Self { path: path.into(), scope, is_shared: false, takes_hookbox: false, layout: Layout::ByEvent }
    }
}

impl Obstacle {
    pub(crate) fn certain(text: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { text: text.into(), fix: fix.into(), is_certain: true }
    }

    pub(crate) fn possible(text: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { is_certain: false, ..Self::certain(text, fix) }
    }

    pub(crate) fn managed_only(path: &Path, key: &str) -> Self {
        let text = format!("`{key}` in {} switches Hookbox off", path.display());
        Self::certain(text, "have an administrator register Hookbox in that file")
    }

    /// For a variable that switches hooks off when it is `1` or `true`.
    pub(crate) fn of_variable(name: &str) -> Option<Self> {
        let is_set = std::env::var(name).is_ok_and(|value| matches!(value.as_str(), "1" | "true"));
        is_set.then(|| Self::certain(format!("{name} switches all plugins and hooks off"), "unset it"))
    }
}

impl Machine {
    /// The folder of the user's settings for an agent.
    pub fn folder(&self, agent: Agent) -> PathBuf {
        agent.files().folder_in(&self.home)
    }

    /// The agent's files, weakest first. In the home folder, the user's are not a project's too.
    pub fn files(&self, agent: Agent) -> Vec<File> {
        let folder = self.folder(agent);
        let mut files: Vec<File> = Vec::new();
        for file in agent.files().hooks {
            let path = match (file.scope, file.path.strip_prefix("../")) {
                (Scope::Project, _) => self.root.join(file.path),
                (Scope::User, Some(beside)) => folder.with_file_name(beside),
                (Scope::User, None) => folder.join(file.path),
            };
            if file.replaces_previous && !path.exists() {
                continue;
            } else if file.replaces_previous {
                files.pop();
            }
            let paths = match path.parent() {
                Some(parent) if path.ends_with("*.json") => json_files(parent),
                _ => vec![path],
            };
            let (scope, layout) = (file.scope, file.layout);
            let (is_shared, takes_hookbox) = (file.is_shared, file.takes_hookbox);
            files.extend(paths.into_iter().map(|path| File { path, scope, is_shared, takes_hookbox, layout }));
        }
        let mut seen = BTreeSet::new();
        files.retain(|file| seen.insert(paths::resolve(&file.path)));
        files
    }

    /// The hooks in one file.
    pub fn hooks(&self, file: &File) -> Vec<AgentHook> {
        AgentHook::all(file, (self.read)(&file.path))
    }

    /// The entries in the agent's files that call Hookbox.
    pub(crate) fn registrations(&self, agent: Agent) -> Vec<AgentHook> {
        self.files(agent).iter().flat_map(|file| self.hooks(file)).filter(AgentHook::is_registration).collect()
    }

    /// The paths of the agent's files, weakest first.
    pub(crate) fn paths(&self, agent: Agent) -> Vec<PathBuf> {
        self.files(agent).into_iter().map(|file| file.path).collect()
    }

    /// The strongest of the files that sets a switch, if it sets it to `bad`. `key` has dots between its parts.
    pub(crate) fn switched<'a>(&self, files: &'a [PathBuf], key: &str, bad: bool) -> Option<&'a Path> {
        let pointer = format!("/{}", key.replace('.', "/"));
        let (path, is_on) =
            files.iter().rev().find_map(|path| Some((path, (self.read)(path).pointer(&pointer)?.as_bool()?)))?;
        (is_on == bad).then_some(path)
    }

    /// An obstacle if the files set a switch to `bad`.
    pub(crate) fn off_by(&self, files: &[PathBuf], key: &str, bad: bool) -> Option<Obstacle> {
        Some(self.switched_off(self.switched(files, key, bad)?, key))
    }

    pub(crate) fn switched_off(&self, path: &Path, key: &str) -> Obstacle {
        Obstacle::certain(
            format!("`{key}` in {} switches Hookbox off", self.show(path)),
            format!("remove `{key}` there"),
        )
    }

    /// A path as people write it.
    pub fn show(&self, path: &Path) -> String {
        path.strip_prefix(&self.home).map_or(path.into(), |rest| Path::new("~").join(rest)).display().to_string()
    }
}

/// The JSON files in a folder, in the order of their names.
pub(crate) fn json_files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> =
        entries.filter(|path| path.extension().is_some_and(|extension| extension == "json")).collect();
    files.sort();
    files
}
