//! The commands for writing plugins and settings, and for trying them before an agent depends on them.

mod init;
mod pack;
mod plugin;
mod rehearsal;
mod replay;
mod schema;
mod test;

use anyhow::Result;
use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Init(init::Args),
    /// Print the JSON Schema of a settings file, for editors
    Schema,
    Test(test::Args),
    Replay(replay::Args),
    Pack(pack::Args),
    Inspect(plugin::inspect::Args),
}

impl Command {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self {
            Self::Init(args) => init::run(&args),
            Self::Schema => crate::ui::json(&schema::generate()?).map(|()| ExitCode::SUCCESS),
            Self::Test(args) => test::run(&args),
            Self::Replay(args) => replay::run(&args),
            Self::Pack(args) => pack::run(&args),
            Self::Inspect(args) => plugin::inspect::run(&args).map(|()| ExitCode::SUCCESS),
        }
    }
}

#[derive(clap::Subcommand)]
pub(crate) enum PluginCommand {
    New(plugin::new::Args),
    Build(plugin::build::Args),
    Inspect(plugin::inspect::Args),
    Parse(plugin::parse::Args),
}

impl PluginCommand {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self {
            Self::New(args) => plugin::new::run(&args),
            Self::Build(args) => plugin::build::run(&args),
            Self::Inspect(args) => plugin::inspect::run(&args),
            Self::Parse(args) => plugin::parse::run(&args),
        }
        .map(|()| ExitCode::SUCCESS)
    }
}
