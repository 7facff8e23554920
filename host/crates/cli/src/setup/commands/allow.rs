//! `hookbox allow`.

use crate::ui::{self, BOLD, GOOD, PLAIN};
use anyhow::Result;
use hookbox_engine::store::{Dirs, once};
use std::process::ExitCode;

/// Let one refused call through, on an agent that cannot ask
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The id in the agent's message
    id: String,
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let request = once::allow(&Dirs::from_env(), args.id.trim())?;
    let what = format_args!(" {} for {} in {}:", request.tool, request.agent, request.cwd);
    ui::line(&[(GOOD, &"Allowed once:"), (PLAIN, &what)]);
    ui::indented(BOLD, 2, &request.input);
    ui::say("It was held because:");
    ui::indented(PLAIN, 2, &request.reason);
    ui::say("Have the agent try again within the hour.");
    Ok(ExitCode::SUCCESS)
}
