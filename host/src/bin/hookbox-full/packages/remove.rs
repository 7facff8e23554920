//! `hookbox remove`.

use super::target::{self, Choice, Target};
use crate::ui::{self, GOOD};
use anyhow::Result;
use hookbox::settings::Hook;
use std::process::ExitCode;

/// Take a hook out of the user's settings, or else out of the project's
#[derive(clap::Args)]
pub struct Args {
    /// The hook's name or module
    name: String,
    #[command(flatten)]
    choice: Choice,
    /// Has no effect, as `remove` does not ask
    #[arg(long, short, hide = true)]
    yes: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let loaded = args.choice.load();
    let (targets, mut known) = (args.choice.targets(&loaded)?, Vec::new());
    for target in &targets {
        let listed = target.hooks_in(&target.open()?);
        if listed.iter().any(|placed| placed.is_called(&args.name)) {
            remove(target, &args.name)?;
            ui::line(&[(GOOD, &format_args!("Removed `{}` from {}.", args.name, target.file.display()))]);
            return Ok(ExitCode::SUCCESS);
        }
        known.extend(listed.iter().map(|placed| placed.hook.name()));
    }
    Err(target::not_found(&args.name, &targets, &known))
}

fn remove(target: &Target, word: &str) -> Result<()> {
    let mut removed = Vec::new();
    target.change(|document| {
        while let Some(placed) = target.hooks_in(document).into_iter().rfind(|placed| placed.is_called(word)) {
            let place = placed.place();
            document.remove(if placed.is_alone { &place[..3] } else { &place })?;
            removed.push(placed.hook);
        }
        Ok(())
    })?;
    target.drop_empty_folder();
    // An approved hook would otherwise run on, also in a form that the file has since lost.
    target.change_approvals(|approvals| {
        for hook in &removed {
            approvals.retain(|approval| {
                let approved = Hook { definition: approval.definition.clone(), ..hook.clone() };
                approved.definition.event != hook.definition.event || approved.name() != hook.name()
            });
        }
    })
}
