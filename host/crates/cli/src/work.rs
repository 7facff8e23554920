//! `hookbox work`, which does for the small executable what needs the git library.

use anyhow::{Context, Result};
use hookbox_engine::facts::worker::Job;
use std::io::{self, Write};
use std::process::ExitCode;

pub(crate) fn run() -> Result<ExitCode> {
    let job: Job = serde_json::from_reader(io::stdin().lock()).context("cannot read the job on stdin")?;
    io::stdout().write_all(&job.reply())?;
    io::stdout().flush()?;
    Ok(ExitCode::SUCCESS)
}
