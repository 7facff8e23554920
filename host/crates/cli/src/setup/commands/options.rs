//! The arguments that several set-up commands take.

use crate::setup::agent_files;
use hookbox_agents::Agent;
use hookbox_agents::files::Scope;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(help = agent_help("The agent, or by default all that are here"))]
    pub(super) agent: Option<Agent>,
    #[command(flatten)]
    pub(super) options: Options,
}

#[derive(clap::Args)]
pub(super) struct Options {
    /// Change this project's settings, and not the user's
    #[arg(long)]
    project: bool,
    /// Sum the changes up, and make none
    #[arg(long, default_value_if("diff", "true", "true"))]
    pub dry_run: bool,
    /// Show the changes line by line, and make none
    #[arg(long)]
    pub diff: bool,
}

impl Options {
    pub(super) fn scope(&self) -> Scope {
        if self.project { Scope::Project } else { Scope::User }
    }
}

/// The help for an argument that names an agent with settings.
pub(super) fn agent_help(start: &str) -> String {
    format!("{start}: {}", Vec::from_iter(agent_files::installable().map(Agent::name)).join(", "))
}
