//! The commands that show, check and approve a policy.

mod check;
mod list;
mod review;
mod trial;
mod trust;

use anyhow::Result;
use hookbox::project::Project;
use hookbox::settings::{Hook, Policy};
use hookbox::{Hookbox, Options};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

#[derive(clap::Subcommand)]
pub enum Command {
    Try(trial::Args),
    Check(check::Args),
    List(list::Args),
    Trust(trust::Args),
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Try(args) => trial::run(&args),
            Self::Check(args) => check::run(&args),
            Self::List(args) => list::run(&args),
            Self::Trust(args) => trust::run(&args),
        }
    }
}

/// Which settings a command is about.
#[derive(clap::Args, Default)]
pub struct Settings {
    /// Use this file in place of the built-in, user and project hooks
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

impl Settings {
    pub fn options(&self) -> Options {
        Options { config: self.config.clone(), long_lived: false, ..Options::default() }
    }

    /// Reads them for the project around the working folder.
    pub fn load(&self) -> Loaded {
        let (host, project) = (Hookbox::new(self.options()), Project::here());
        Loaded { policy: host.policy(&project), host, project }
    }
}

pub struct Loaded {
    pub host: Hookbox,
    pub project: Project,
    pub policy: Arc<Policy>,
}

impl Loaded {
    /// Compiles a wasm hook now, so that no event has to wait for it, and tries its config.
    pub fn prepare(&self, hook: &Hook) -> Result<()> {
        let _spinner = crate::ui::busy(format_args!("Compiling {}", hook.name()));
        Ok(crate::block_on(self.host.prepare(hook, &self.project))??)
    }
}
