//! `hookbox man`. The pages are made from the same definitions as `--help`.

use crate::ui;
use anyhow::{Context, Result};
use std::path::PathBuf;
use std::process::ExitCode;

/// Print the man page, or write one for each command
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder to write all pages to, such as ~/.local/share/man/man1
    folder: Option<PathBuf>,
}

pub(crate) fn run(args: &Args, definition: clap::Command) -> Result<ExitCode> {
    if let Some(folder) = &args.folder {
        let written = std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(definition, folder));
        written.with_context(|| format!("cannot write in {}", folder.display()))?;
    } else {
        let mut page = Vec::new();
        clap_mangen::Man::new(definition).render(&mut page)?;
        ui::say(String::from_utf8(page)?.trim_end());
    }
    Ok(ExitCode::SUCCESS)
}
