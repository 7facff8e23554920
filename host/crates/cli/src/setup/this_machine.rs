//! This machine and the project around the working folder, as the set-up commands see them.

use super::{package, program};
use crate::edit::Document;
use crate::loaded::{Loaded, Settings};
use anyhow::{Result, ensure};
use hookbox_agents::files::Scope;
use hookbox_agents::setup::Machine;
use hookbox_common::{paths, project};
use std::path::{Path, PathBuf};

pub(super) struct ThisMachine {
    machine: Machine,
    /// The small executable, which is the one that agents start, with all links followed.
    pub program: PathBuf,
    /// The one that is running, if `program` is its copy.
    pub packaged: Option<PathBuf>,
    pub loaded: Loaded,
}

impl std::ops::Deref for ThisMachine {
    type Target = Machine;

    fn deref(&self) -> &Machine {
        &self.machine
    }
}

impl ThisMachine {
    pub(super) fn here() -> Result<Self> {
        let home = paths::home();
        ensure!(home.is_dir(), "the home folder {} is not there; set HOME", home.display());
        let loaded = Settings::default().load();
        let machine = Machine {
            home,
            root: loaded.project.agent_root.clone(),
            // The agents' folders for administrators lie beside Hookbox's own.
            system: loaded.dirs().system_settings.ancestors().nth(2).unwrap_or(Path::new("/")).into(),
            read: |path| Document::open(path).and_then(|document| document.value()).unwrap_or_default(),
        };
        let real = program::real()?;
        if package::holds(&real) {
            return Ok(Self { machine, program: package::copy_path(), packaged: Some(real), loaded });
        }
        Ok(Self { machine, program: real, packaged: None, loaded })
    }

    /// Makes `program`, or brings it up to date, if it is a copy.
    pub(super) fn copy_out_of_package(&self) -> Result<()> {
        self.packaged.as_deref().map_or(Ok(()), package::copy_out)
    }

    /// Hookbox's own settings file for a scope.
    pub(super) fn own_settings(&self, scope: Scope) -> PathBuf {
        match scope {
            Scope::User => self.loaded.dirs().user_settings(),
            Scope::Project => self.root.join(project::SETTINGS),
        }
    }
}
