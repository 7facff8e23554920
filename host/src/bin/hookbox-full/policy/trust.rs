//! `hookbox trust`.

use super::review::{self, Item};
use super::{Loaded, Settings, check};
use crate::ui::{self, BOLD};
use anyhow::Result;
use hookbox::project;
use hookbox::settings::{Hook, Standing};
use hookbox::trust::{Approval, Approvals, Pins};
use std::path::Path;
use std::process::ExitCode;

/// Review this project's hooks, and approve them
#[derive(clap::Args)]
pub struct Args {
    /// Approve without asking, for CI
    #[arg(long, short)]
    yes: bool,
    /// Only show the hooks, and what has changed since they were approved
    #[arg(long, conflicts_with = "yes")]
    show: bool,
    /// Withdraw every approval for this project
    #[arg(long, conflicts_with_all = ["show", "json"])]
    revoke: bool,
    /// Print the review as JSON. Without --yes, nothing is approved
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let loaded = Settings::default().load();
    let dirs = loaded.host.dirs();
    let (mut is_fine, mut reviews) = (true, Vec::new());
    let has_approvals = |root: &Path| !Approvals::load(dirs, root).is_ok_and(|approvals| approvals.hooks.is_empty());
    let roots: Vec<_> = loaded
        .project
        .layers
        .iter()
        .filter(|root| root.join(project::SETTINGS).exists() || has_approvals(root))
        .collect();
    if roots.is_empty() && !args.json {
        ui::say(format_args!(
            "There is no {} in {}, so there is nothing to approve.",
            project::SETTINGS,
            loaded.project.root.display()
        ));
    }
    for root in roots {
        if args.revoke {
            Approvals::save(dirs, root, Vec::new())?;
            ui::say(format_args!("No hook of {} is approved any more.", root.display()));
            continue;
        }
        let items = survey(&loaded, root)?;
        is_fine &= items.iter().all(|item| item.fault.is_none());
        is_fine &= decide(args, &loaded, root, &items)?;
        reviews.push(serde_json::json!({"root": root.to_string_lossy(), "hooks": items}));
    }
    if args.json {
        ui::json(&reviews)?;
    }
    Ok(ui::exit_code(is_fine))
}

/// Lays the project's file beside its approvals. What is pinned here is what gets approved, even
/// if the files change while the user reads.
fn survey(loaded: &Loaded, root: &Path) -> Result<Vec<Item>> {
    let dirs = loaded.host.dirs();
    let mut approved = Approvals::load(dirs, root).unwrap_or_default().hooks;
    let listed = loaded.policy.project_file(root)?;
    let mut items: Vec<Item> = listed.into_iter().map(|hook| pin(loaded, hook)).collect();
    let same_entry = |item: &Item, old: &Approval| item.hook.definition == old.definition;
    let same_name = |item: &Item, old: &Approval| {
        let renamed = Hook { definition: old.definition.clone(), ..item.hook.clone() };
        item.hook.definition.event == old.definition.event && item.hook.name() == renamed.name()
    };
    for is_earlier_form in [same_entry, same_name] as [fn(&Item, &Approval) -> bool; 2] {
        for item in items.iter_mut().filter(|item| item.before.is_none()) {
            item.before =
                approved.iter().position(|old| is_earlier_form(item, old)).map(|index| approved.remove(index));
        }
    }
    let outdated = loaded.policy.hooks.iter().filter(|hook| matches!(hook.standing, Standing::Outdated(_)));
    for old in approved {
        let hook = outdated
            .clone()
            .find(|hook| hook.origin.root.as_deref() == Some(root) && hook.definition == old.definition);
        items.extend(hook.map(|hook| Item { hook: hook.clone(), before: Some(old), now: None, fault: None }));
    }
    Ok(items)
}

fn pin(loaded: &Loaded, mut hook: Hook) -> Item {
    let pinned = (|| {
        hook.fault.clone().map_or(Ok(()), Err)?;
        let pins = Pins::take(&hook, loaded.host.dirs())?;
        hook.standing = Standing::Approved(pins.clone());
        check::fault(loaded, &hook).map(|()| pins)
    })();
    Item {
        fault: pinned.as_ref().err().map(|fault| format!("{fault:#}")),
        now: pinned.ok().map(|pins| Approval { definition: hook.definition.clone(), pins }),
        before: None,
        hook,
    }
}

/// Returns false if the user declines.
fn decide(args: &Args, loaded: &Loaded, root: &Path, items: &[Item]) -> Result<bool> {
    let dirs = loaded.host.dirs();
    // A hook that has become unusable keeps its last approval, so a bad edit drops no guard.
    let kept = |item: &Item| item.now.clone().or_else(|| item.before.clone().filter(|_| item.fault.is_some()));
    let approvals: Vec<Approval> = items.iter().filter_map(kept).collect();
    let is_current = Approvals::load(dirs, root).is_ok_and(|stored| stored.hooks == approvals);
    let say = |text: &str| (!args.json).then(|| ui::line(&[(BOLD, &text)]));
    if !args.json {
        review::show(root, items, dirs);
    }
    if loaded.policy.trusts(root) {
        say("This project is among the `trustedProjects`, so its hooks need no approval.");
        return Ok(true);
    }
    if !is_current && !args.yes && (args.show || args.json) {
        return Ok(true);
    }
    if !is_current && !args.yes && !ui::confirm("Approve these hooks?")? {
        say("Nothing was approved.");
        return Ok(false);
    }
    let count = ui::count(approvals.len(), "hook");
    if !args.show {
        approvals.iter().for_each(|approval| review::keep_texts(root, approval, dirs));
        Approvals::save(dirs, root, approvals)?;
    }
    say(&if is_current { format!("Nothing new to approve: {count} approved.") } else { format!("Approved {count}.") });
    Ok(true)
}
