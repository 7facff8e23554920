//! Getting plugins onto a machine and into its settings, and publishing them.
#![allow(dead_code)]

pub mod edit;

use hookbox::settings::Hook;
use hookbox::settings::module::Module;
use hookbox::store::Dirs;
use std::process::ExitCode;

/// Downloads a hook's remote module, unless it is here already.
pub fn fetch_pinned(hook: &Hook, dirs: &Dirs) -> anyhow::Result<()> {
    if hook.is_wasm()
        && matches!(hookbox::settings::module::Source::of(hook)?, hookbox::settings::module::Source::Remote(_))
    {
        Module::of(hook, dirs)?.read()?;
    }
    Ok(())
}

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {}
    }
}

#[derive(clap::Subcommand)]
pub enum PluginCommand {}

impl PluginCommand {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {}
    }
}
