//! The set-up commands. They print, and the modules beside this one only plan and examine.

mod doctor;
mod import;
mod install;
mod options;
mod report;
mod status;
mod uninstall;

pub(crate) use status::run as status;

use anyhow::Result;
use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Register Hookbox with an agent, or with all that are here
    Install(options::Args),
    /// Take Hookbox out of an agent. The hooks that were imported go back to it
    Uninstall(options::Args),
    Import(import::Args),
    Doctor(doctor::Args),
}

impl Command {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self {
            Self::Install(args) => install::run(&args),
            Self::Uninstall(args) => uninstall::run(&args),
            Self::Import(args) => import::run(&args),
            Self::Doctor(args) => doctor::run(&args),
        }
    }
}
