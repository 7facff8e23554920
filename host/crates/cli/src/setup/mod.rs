//! Puts Hookbox into the agents, and proves that it works there.

mod agent_files;
mod convert;
mod doctor;
mod edits;
mod entries;
mod finding;
mod health;
mod ignored_files;
mod import;
mod install;
mod listing;
mod met_tools;
mod plugin;
mod probe;
mod program;
mod record;
mod registration;
mod replacing;
mod returning;
mod site;
mod undo;

pub(crate) use doctor::unregistered_events;

use crate::ui::{self, BOLD, GOOD, PLAIN};
use anyhow::Result;
use hookbox_engine::store::{Dirs, once};
use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Register Hookbox with an agent, or with every agent on this machine
    Install(install::Args),
    /// Take Hookbox out of an agent, and give back the hooks that were imported from it
    Uninstall(install::Args),
    Import(import::Args),
    /// Let one refused call through, on an agent that cannot ask
    Allow {
        /// The id in the agent's message
        id: String,
    },
    Doctor(doctor::Args),
}

impl Command {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self {
            Self::Install(args) => install::install(&args),
            Self::Uninstall(args) => install::uninstall(&args),
            Self::Import(args) => import::run(&args),
            Self::Allow { id } => allow(&id),
            Self::Doctor(args) => doctor::run(&args),
        }
    }
}

fn allow(id: &str) -> Result<ExitCode> {
    let request = once::allow(&Dirs::from_env(), id.trim())?;
    let what = format_args!(" {} for {} in {}:", request.tool, request.agent, request.cwd);
    ui::line(&[(GOOD, &"Allowed once:"), (PLAIN, &what)]);
    ui::indented(BOLD, 2, &request.input);
    ui::say("It was held because:");
    ui::indented(PLAIN, 2, &request.reason);
    ui::say("Have the agent try again within the hour.");
    Ok(ExitCode::SUCCESS)
}

/// The help for an argument that names an agent with settings.
fn agent_help(start: &str) -> String {
    format!("{start}: {}", Vec::from_iter(agent_files::installable().map(hookbox_agents::Agent::name)).join(", "))
}
