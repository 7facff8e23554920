//! Shell completions and man pages, made from the same definitions as `--help`.

use crate::{Cli, ui};
use anyhow::{Context, Result};
use clap::CommandFactory;
use std::path::PathBuf;
use std::process::ExitCode;

/// Print a shell's completion script
#[derive(clap::Args)]
pub(crate) struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "hookbox", &mut script);
        print(script)
    }
}

/// Print the man page, or write one for each command
#[derive(clap::Args)]
pub(crate) struct Man {
    /// The folder to write all pages to, such as ~/.local/share/man/man1
    folder: Option<PathBuf>,
}

impl Man {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        let Some(folder) = &self.folder else {
            let mut page = Vec::new();
            clap_mangen::Man::new(Cli::command()).render(&mut page)?;
            return print(page);
        };
        let written = std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(Cli::command(), folder));
        written.with_context(|| format!("cannot write in {}", folder.display()))?;
        Ok(ExitCode::SUCCESS)
    }
}

fn print(text: Vec<u8>) -> Result<ExitCode> {
    ui::say(String::from_utf8(text)?.trim_end());
    Ok(ExitCode::SUCCESS)
}
