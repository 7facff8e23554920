//! The places that the agents' settings are found from.

use super::program;
use crate::loaded::{Loaded, Settings};
use anyhow::{Result, ensure};
use hookbox::{paths, project};
use std::env;
use std::path::{Path, PathBuf};

/// Whose settings a file holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    User,
    Project,
}

impl Scope {
    pub fn of(is_project: bool) -> Self {
        if is_project { Self::Project } else { Self::User }
    }

    /// What a command line needs to mean this scope.
    pub fn flag(self) -> &'static str {
        if self == Self::Project { " --project" } else { "" }
    }
}

/// This machine, and the project around the working folder.
pub struct Site {
    pub home: PathBuf,
    pub root: PathBuf,
    /// The small executable, which is the one that agents start, with all links followed.
    pub program: PathBuf,
    pub loaded: Loaded,
}

impl Site {
    pub fn here() -> Result<Self> {
        let home = paths::home();
        ensure!(home.is_dir(), "the home folder {} is not there; set HOME", home.display());
        let loaded = Settings::default().load();
        Ok(Self { home, root: loaded.project.agent_root.clone(), program: program::real()?, loaded })
    }

    /// Hookbox's own settings file for a scope.
    pub fn own_settings(&self, scope: Scope) -> PathBuf {
        match scope {
            Scope::User => self.loaded.dirs().user_settings(),
            Scope::Project => self.root.join(project::SETTINGS),
        }
    }

    /// The folder that a variable names, or else one in the home folder.
    pub fn folder(&self, variable: &str, in_home: &str) -> PathBuf {
        let named = env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
        named.unwrap_or_else(|| self.home.join(in_home))
    }

    /// A folder of administrators' settings, beside Hookbox's own.
    pub fn system(&self, name: &str) -> PathBuf {
        self.loaded.dirs().system_settings.ancestors().nth(2).unwrap_or(Path::new("/")).join(name)
    }

    /// A path as people write it.
    pub fn show(&self, path: &Path) -> String {
        path.strip_prefix(&self.home).map_or(path.into(), |rest| Path::new("~").join(rest)).display().to_string()
    }
}
