//! `hookbox remove`.

use super::destination::{self, Choice, Destination};
use crate::ui::{self, GOOD};
use anyhow::Result;
use hookbox_engine::settings::Hook;
use std::process::ExitCode;

/// Take a hook or a pack out of the settings. It looks in the user's, and then in the project's
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The hook's name or module, or the pack's name or source
    name: String,
    #[command(flatten)]
    choice: Choice,
    /// Has no effect, as `remove` does not ask
    #[arg(long, short, hide = true)]
    yes: bool,
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let loaded = args.choice.load();
    let (destinations, mut known) = (args.choice.destinations(&loaded)?, Vec::new());
    for destination in &destinations {
        let listed = destination.hooks()?;
        if listed.iter().any(|placed| placed.is_called(&args.name)) {
            remove(destination, &args.name)?;
            ui::line(&[(GOOD, &format_args!("Removed `{}` from {}.", args.name, destination.file.display()))]);
            return Ok(ExitCode::SUCCESS);
        }
        known.extend(listed.iter().map(|placed| placed.hook.name()));
        let packs = destination::packs_in(&destination.open()?)?;
        if packs.iter().any(|placed| placed.is_called(&args.name, &destination.file)) {
            remove_pack(destination, &args.name)?;
            ui::line(&[(GOOD, &format_args!("Removed the pack `{}` from {}.", args.name, destination.file.display()))]);
            return Ok(ExitCode::SUCCESS);
        }
        known.extend(packs.iter().map(|placed| placed.include.name()));
    }
    Err(destination::not_found(&args.name, &destinations, &known))
}

fn remove_pack(destination: &Destination, word: &str) -> Result<()> {
    let mut names = Vec::new();
    destination.change(|document| {
        for placed in destination::packs_in(document)?.iter().rev() {
            if placed.is_called(word, &destination.file) {
                document.remove(&["include", &placed.index])?;
                names.push(Some(placed.include.name()));
            }
        }
        Ok(())
    })?;
    destination.drop_empty_folder();
    destination.change_approvals(|approvals| approvals.retain(|approval| !names.contains(&approval.definition.pack)))
}

fn remove(destination: &Destination, word: &str) -> Result<()> {
    let mut removed = Vec::new();
    destination.change(|document| {
        while let Some(placed) = destination.hooks_in(document)?.into_iter().rfind(|placed| placed.is_called(word)) {
            let place = placed.place();
            document.remove(if placed.is_alone { &place[..3] } else { &place })?;
            removed.push(placed.hook);
        }
        Ok(())
    })?;
    destination.drop_empty_folder();
    // An approved hook would otherwise run on, also in a form that the file has since lost.
    destination.change_approvals(|approvals| {
        for hook in &removed {
            approvals.retain(|approval| {
                let approved = Hook { definition: approval.definition.clone(), ..hook.clone() };
                approved.definition.pack.is_some()
                    || approved.definition.event != hook.definition.event
                    || approved.name() != hook.name()
            });
        }
    })
}
