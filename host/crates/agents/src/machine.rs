//! The machine on which agents are set up, and what in its files keeps Hookbox from running.

use serde_json::Value;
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

/// Something that keeps an agent from calling Hookbox.
pub struct Obstacle {
    /// The sentence that describes it.
    pub text: String,
    /// How to mend it.
    pub fix: String,
    /// Whether it surely does, or only may.
    pub is_certain: bool,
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

    /// Gives an obstacle if a variable that switches hooks off is `1` or `true`.
    pub(crate) fn of_variable(name: &str) -> Option<Self> {
        let is_set = std::env::var(name).is_ok_and(|value| matches!(value.as_str(), "1" | "true"));
        is_set.then(|| Self::certain(format!("{name} switches all plugins and hooks off"), "unset it"))
    }
}

impl Machine {
    /// The strongest of the files that sets a switch, if it sets it to `bad`. `key` has dots between its parts.
    pub(crate) fn switched<'a>(&self, files: &'a [PathBuf], key: &str, bad: bool) -> Option<&'a Path> {
        let pointer = format!("/{}", key.replace('.', "/"));
        let (path, is_on) =
            files.iter().rev().find_map(|path| Some((path, (self.read)(path).pointer(&pointer)?.as_bool()?)))?;
        (is_on == bad).then_some(path)
    }

    /// Gives an obstacle if the files set a switch to `bad`.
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
    let mut files = entries(folder);
    files.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    files
}

/// All that is in a folder, in the order of the names.
pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
