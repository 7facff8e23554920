//! Getting plugins and packs onto a machine and into its settings, and publishing them.

mod add;
mod add_pack;
mod destination;
mod download;
mod fetch;
mod keygen;
mod keys;
mod pack;
mod package;
mod push;
mod registry;
mod remove;
mod sign;
mod sync;
mod update;
mod update_pack;

pub(crate) use destination::Destination;
pub(crate) use fetch::fetch_pinned;
pub(crate) use pack::{CASES, Pack, Resolved, Summary, fetch_packs};
pub(crate) use package::{Contents, Package};

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Add(add::Args),
    Remove(remove::Args),
    Update(update::Args),
    Sync(sync::Args),
    Sign(sign::Args),
    Push(push::Args),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Add(args) => add::run(&args),
            Self::Remove(args) => remove::run(&args),
            Self::Update(args) => update::run(&args),
            Self::Sync(args) => sync::run(&args),
            Self::Sign(args) => sign::run(&args),
            Self::Push(args) => push::run(&args),
        }
    }
}

#[derive(clap::Subcommand)]
pub(crate) enum PluginCommand {
    Keygen(keygen::Args),
    Sign(sign::Args),
    Push(push::Args),
}

impl PluginCommand {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Keygen(args) => keygen::run(&args),
            Self::Sign(args) => sign::run(&args),
            Self::Push(args) => push::run(&args),
        }
    }
}
