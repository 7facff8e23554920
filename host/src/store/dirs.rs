//! Where Hookbox keeps things.

use crate::paths;
use std::env;
use std::path::{Path, PathBuf};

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

    /// The user's settings file.
    pub fn user_settings(&self) -> PathBuf {
        self.config.join("settings.json")
    }

    /// Where an approved or fetched plugin with this digest is kept.
    pub fn module(&self, sha256: &str) -> PathBuf {
        self.state.join(format!("modules/{sha256}.wasm"))
    }

    /// Where the settings are. A system file in another than the standard folder stands for itself
    /// alone, because its folder may hold anything.
    pub(crate) fn settings_folders(&self) -> [PathBuf; 2] {
        let file = &self.system_settings;
        let is_standard = file == Path::new(STANDARD_SYSTEM_SETTINGS) || Some(file) == on_another_drive().as_ref();
        let system = if is_standard { file.parent().unwrap_or(file) } else { file };
        [system.into(), self.config.clone()]
    }

    /// The folders that no plugin may even read.
    pub(crate) fn private_folders(&self) -> [PathBuf; 2] {
        [self.cache.clone(), self.state.clone()]
    }
}

fn absolute_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute())
}

fn folder(xdg_variable: &str, in_home: &str, windows_variable: &str, on_windows: &str) -> PathBuf {
    if let Some(base) = absolute_variable(xdg_variable) {
        return base.join("hookbox");
    }
    if let Some(base) = absolute_variable(windows_variable).filter(|_| cfg!(windows)) {
        return base.join("hookbox").join(on_windows);
    }
    paths::home().join(in_home).join("hookbox")
}

/// Variables count only where the standard file is absent, so they cannot lift its rules.
fn system_settings() -> PathBuf {
    let mut file = PathBuf::from(STANDARD_SYSTEM_SETTINGS);
    for other in [on_another_drive(), absolute_variable("HOOKBOX_SYSTEM_SETTINGS")].into_iter().flatten() {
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
