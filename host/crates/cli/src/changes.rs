//! `hookbox changes`, through which the small executable learns what is uncommitted.

use crate::ui;
use anyhow::Result;
use hookbox_engine::facts::changes::{self, Wanted};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(long)]
    first: bool,
    root: PathBuf,
}

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    let wanted = if args.first { Wanted::First } else { Wanted::All };
    ui::json(&changes::list(&args.root, wanted).map_err(|fault| fault.to_string()))?;
    Ok(ExitCode::SUCCESS)
}
