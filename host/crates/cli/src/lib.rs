//! Every command of `hookbox`.

mod authoring;
mod completions;
mod concerns;
mod confinement;
mod describe;
mod disk;
mod edit;
#[doc(hidden)]
pub mod fuzzing;
mod help;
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

use clap::{CommandFactory, FromArgMatches, Parser};
use hookbox_run::event;
use std::ffi::OsString;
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
    let words: Vec<OsString> = std::env::args_os().collect();
    let result = if words.len() == 1 { setup::status() } else { run(parse(&words)) };
    result.unwrap_or_else(|fault| {
        ui::error(format_args!("{fault:#}"));
        ExitCode::FAILURE
    })
}

fn parse(words: &[OsString]) -> Cli {
    let attempt =
        |words: &[OsString]| Cli::from_arg_matches(&help::grouped(Cli::command()).try_get_matches_from(words)?);
    attempt(words).unwrap_or_else(|mistake| {
        policy::with_unquoted_command(words).find_map(|words| attempt(&words).ok()).unwrap_or_else(|| mistake.exit())
    })
}

fn run(command: Cli) -> anyhow::Result<ExitCode> {
    match command {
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
    }
}
