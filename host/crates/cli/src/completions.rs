//! `hookbox completions`.

use crate::ui;
use anyhow::Result;
use std::process::ExitCode;

/// Print a shell's completion script
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

pub(crate) fn run(args: &Args, mut definition: clap::Command) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut definition, "hookbox", &mut script);
    ui::say(String::from_utf8(script)?.trim_end());
    Ok(ExitCode::SUCCESS)
}
