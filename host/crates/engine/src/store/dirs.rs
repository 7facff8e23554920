//! Where Hookbox keeps things.

use super::{files, owner};
use hookbox_common::{Result, error, paths};
use std::env;
use std::fs::File;
use std::path::{Path, PathBuf};

const SYSTEM_VARIABLE: &str = "HOOKBOX_SYSTEM_SETTINGS";
/// Where root keeps compiled plugins when it runs with another user's home folder.
const ROOTS_CACHE: &str = "/var/cache/hookbox";
const STANDARD_SYSTEM_SETTINGS: &str =
    if cfg!(windows) { r"C:\ProgramData\hookbox\settings.json" } else { "/etc/hookbox/settings.json" };

/// Hookbox's folders. None need exist.
#[derive(Debug, Clone)]
pub struct Dirs {
    /// The system's settings file.
    pub system_settings: PathBuf,
    /// Holds the user's settings.
    pub config: PathBuf,
    /// Holds compiled plugins. Deleting it loses nothing.
    pub cache: PathBuf,
    /// Holds approvals, approved and fetched plugins, and the log.
    pub state: PathBuf,
    /// Holds what events leave behind: plugin state and memos. A rehearsal moves it elsewhere.
    pub runtime: PathBuf,
}

impl Dirs {
    /// The standard places, as the environment names them.
    pub fn from_env() -> Self {
        let state = folder("XDG_STATE_HOME", ".local/state", "LOCALAPPDATA", "state");
        Self {
            system_settings: system_settings(),
            config: folder("XDG_CONFIG_HOME", ".config", "APPDATA", "config"),
            cache: folder("XDG_CACHE_HOME", ".cache", "LOCALAPPDATA", "cache"),
            runtime: state.join("runtime"),
            state,
        }
    }

    /// Holds the copies of Hookbox's executables that `install` takes out of a package.
    pub fn executables() -> PathBuf {
        folder("XDG_DATA_HOME", ".local/share", "LOCALAPPDATA", "data").join("bin")
    }

    /// The user's settings file.
    pub fn user_settings(&self) -> PathBuf {
        self.config.join("settings.json")
    }

    /// Where an approved or fetched plugin with this digest is kept.
    pub fn module(&self, sha256: &str) -> PathBuf {
        self.state.join(format!("modules/{sha256}.wasm"))
    }

    /// Where the pack with this digest is kept.
    pub fn pack(&self, sha256: &str) -> PathBuf {
        self.state.join(format!("packs/{sha256}.hookpack"))
    }

    /// Where what events need of that pack is kept.
    pub fn pack_record(&self, sha256: &str) -> PathBuf {
        self.state.join(format!("packs/{sha256}.record"))
    }

    /// Waits until no other command is editing settings or approvals, and keeps them waiting until the
    /// result is dropped. The lock is not on the edited file, because saving replaces that.
    pub fn lock_edits(&self) -> Result<File> {
        let path = self.state.join("edit.lock");
        let locked =
            files::open_private(&path, File::options().write(true)).and_then(|file| file.lock().map(|()| file));
        locked.map_err(|fault| {
            error!("cannot write in {}", self.state.display()).with_detail(fault).followed_by(owner::advice(&path))
        })
    }

    /// Where the settings are. A system file in another than the standard folder stands for itself
    /// alone, because its folder may hold anything.
    pub(crate) fn settings_folders(&self) -> [PathBuf; 2] {
        let file = &self.system_settings;
        let system = if self.has_standard_system_settings() { file.parent().unwrap_or(file) } else { file };
        [system.into(), self.config.clone()]
    }

    /// The folders that no plugin may even read.
    pub(crate) fn private_folders(&self) -> Vec<PathBuf> {
        self.private_folders_with(self.cache_in_use())
    }

    /// Lists those folders for a caller that already knows [`Self::cache_in_use`], which looks at the disk.
    pub(crate) fn private_folders_with(&self, cache_in_use: &Path) -> Vec<PathBuf> {
        let mut folders = vec![cache_in_use.into(), self.cache.clone(), self.state.clone()];
        folders.dedup();
        folders
    }

    /// Where compiled plugins are kept. Root must not run native code from a folder that an
    /// ordinary user can change, so it then uses one of its own.
    pub fn cache_in_use(&self) -> &Path {
        if owner::is_unsafe_for_root(&self.cache) { Path::new(ROOTS_CACHE) } else { &self.cache }
    }

    /// The file that `HOOKBOX_SYSTEM_SETTINGS` names, if these folders were found with it in mind.
    pub(crate) fn named_system_settings(&self) -> Option<PathBuf> {
        named_system_settings().filter(|named| *named == self.system_settings || self.has_standard_system_settings())
    }

    fn has_standard_system_settings(&self) -> bool {
        let file = &self.system_settings;
        file == Path::new(STANDARD_SYSTEM_SETTINGS) || Some(file) == on_another_drive().as_ref()
    }
}

fn named_system_settings() -> Option<PathBuf> {
    let named = PathBuf::from(env::var_os(SYSTEM_VARIABLE).filter(|value| !value.is_empty())?);
    // No shell expands a variable that is set in an agent's settings.
    Some(match named.strip_prefix("~") {
        Ok(rest) => paths::home().join(rest),
        Err(_) => named,
    })
}

fn absolute_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute())
}

fn folder(xdg_variable: &str, in_home: &str, windows_variable: &str, on_windows: &str) -> PathBuf {
    if let Some(base) = absolute_variable(xdg_variable) {
        return base.join("hookbox");
    }
    if cfg!(windows)
        && let Some(base) = absolute_variable(windows_variable)
    {
        return base.join("hookbox").join(on_windows);
    }
    paths::home().join(in_home).join("hookbox")
}

/// Variables count only where the standard file is absent, so they cannot lift its rules.
fn system_settings() -> PathBuf {
    let mut file = PathBuf::from(STANDARD_SYSTEM_SETTINGS);
    // A relative path would lead into whatever repository the agent is in.
    let named = named_system_settings().filter(|named| named.is_absolute());
    for other in [on_another_drive(), named].into_iter().flatten() {
        if matches!(file.try_exists(), Ok(false)) {
            file = other;
        }
    }
    file
}

/// The standard system file of a Windows that is not installed on `C:`.
fn on_another_drive() -> Option<PathBuf> {
    if !cfg!(windows) {
        return None;
    }
    Some(absolute_variable("ProgramData")?.join("hookbox").join("settings.json"))
}
