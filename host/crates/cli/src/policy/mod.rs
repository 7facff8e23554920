//! The commands that show, check and approve a policy.

mod allow;
mod check;
mod commands;
mod list;
mod review;
mod trial;
mod trust;

pub(crate) use trial::with_unquoted_command;

use crate::confinement;
use anyhow::Result;
use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Try(trial::Args),
    Check(check::Args),
    List(list::Args),
    Trust(trust::Args),
    Allow(allow::Args),
    #[command(hide = true)]
    Probe(confinement::ProbeArgs),
}

impl Command {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self {
            Self::Try(args) => trial::run(&args),
            Self::Check(args) => check::run(&args),
            Self::List(args) => list::run(&args),
            Self::Trust(args) => trust::run(&args),
            Self::Allow(args) => allow::run(&args),
            Self::Probe(args) => confinement::probe(&args),
        }
    }
}
