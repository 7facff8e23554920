//! The whole command line. `hookbox` hands over to this for everything but its fast path.

mod authoring;
mod disk;
#[cfg(unix)]
#[path = "../common/dispositions.rs"]
mod dispositions;
mod edit;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[path = "../common/huge_pages.rs"]
mod huge_pages;
mod loaded;
mod log;
mod manual;
mod packages;
mod policy;
#[path = "../common/run.rs"]
mod run;
mod serve;
mod setup;
mod ui;

use clap::Parser;
use std::process::ExitCode;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[global_allocator]
static ALLOCATOR: huge_pages::HugePages = huge_pages::HugePages;

/// A hook host for coding agents: shell and sandboxed WebAssembly hooks through one pipeline.
#[derive(Parser)]
#[command(name = "hookbox", bin_name = "hookbox", version)]
enum Cli {
    Run(run::Args),
    #[command(flatten)]
    Policy(policy::Command),
    #[command(flatten)]
    Setup(setup::Command),
    Log(log::Args),
    #[command(flatten)]
    Packages(packages::Command),
    #[command(flatten)]
    Authoring(authoring::Command),
    /// Write, build, inspect, sign and publish plugins
    #[command(subcommand)]
    Plugin(PluginCommand),
    Completions(manual::Completions),
    Man(manual::Man),
}

#[derive(clap::Subcommand)]
enum PluginCommand {
    #[command(flatten)]
    Authoring(authoring::PluginCommand),
    #[command(flatten)]
    Packages(packages::PluginCommand),
}

fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    huge_pages::return_large_blocks();
    #[cfg(unix)]
    {
        dispositions::survive_file_size_limit();
        dispositions::allow_waiting_for_children();
    }
    let result = match Cli::parse() {
        Cli::Run(args) => serve::run(&args),
        Cli::Policy(command) => command.run(),
        Cli::Setup(command) => command.run(),
        Cli::Log(args) => log::run(&args),
        Cli::Packages(command) => command.run(),
        Cli::Authoring(command) => command.run(),
        Cli::Plugin(PluginCommand::Authoring(command)) => command.run(),
        Cli::Plugin(PluginCommand::Packages(command)) => command.run(),
        Cli::Completions(args) => args.run(),
        Cli::Man(args) => args.run(),
    };
    result.unwrap_or_else(|fault| {
        ui::error(format_args!("{fault:#}"));
        ExitCode::FAILURE
    })
}

/// Runs the library's async work from a command.
fn block_on<T>(work: impl Future<Output = T>) -> anyhow::Result<T> {
    let runtime = run::runtime(true)?;
    let result = runtime.block_on(work);
    runtime.shutdown_background();
    Ok(result)
}
