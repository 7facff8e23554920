//! Every command of `hookbox`.

mod authoring;
mod completions;
mod concerns;
mod confinement;
mod describe;
mod disk;
mod edit;
mod lines;
mod loaded;
mod log;
mod man;
mod packages;
mod policy;
mod report;
mod runtime;
mod serve;
mod setup;
mod ui;
mod undo;
mod work;

use clap::{CommandFactory, Parser};
use hookbox_run::event;
use std::process::ExitCode;

/// A hook host for coding agents: shell and sandboxed WebAssembly hooks through one pipeline.
#[derive(Parser)]
#[command(name = "hookbox", bin_name = "hookbox", version)]
enum Cli {
    Run(event::Args),
    #[command(flatten)]
    Policy(policy::Command),
    #[command(flatten)]
    Setup(setup::Command),
    Log(log::Args),
    Report(report::Args),
    Undo(undo::Args),
    #[command(flatten)]
    Packages(packages::Command),
    #[command(flatten)]
    Authoring(authoring::Command),
    /// Write, build, inspect, sign and publish plugins
    #[command(subcommand)]
    Plugin(PluginCommand),
    Completions(completions::Args),
    Man(man::Args),
    #[command(hide = true)]
    Work,
}

#[derive(clap::Subcommand)]
enum PluginCommand {
    #[command(flatten)]
    Authoring(authoring::PluginCommand),
    #[command(flatten)]
    Packages(packages::PluginCommand),
}

/// Runs the command that this process's arguments name.
pub fn main() -> ExitCode {
    hookbox_run::prepare_process();
    #[cfg(unix)]
    hookbox_run::dispositions::allow_waiting_for_children();
    let result = match Cli::parse() {
        Cli::Run(args) => serve::run(&args),
        Cli::Policy(command) => command.run(),
        Cli::Setup(command) => command.run(),
        Cli::Log(args) => log::run(&args),
        Cli::Report(args) => report::run(&args),
        Cli::Undo(args) => undo::run(&args),
        Cli::Packages(command) => command.run(),
        Cli::Authoring(command) => command.run(),
        Cli::Plugin(PluginCommand::Authoring(command)) => command.run(),
        Cli::Plugin(PluginCommand::Packages(command)) => command.run(),
        Cli::Completions(args) => completions::run(&args, Cli::command()),
        Cli::Work => work::run(),
        Cli::Man(args) => man::run(&args, Cli::command()),
    };
    result.unwrap_or_else(|fault| {
        ui::error(format_args!("{fault:#}"));
        ExitCode::FAILURE
    })
}
