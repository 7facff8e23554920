//! `hookbox trust`.

use super::review::{self, Item};
use crate::loaded::{Loaded, Settings};
use crate::ui::{self, BOLD};
use anyhow::Result;
use hookbox_common::project;
use hookbox_engine::settings::{Hook, Standing};
use hookbox_engine::trust::{Approval, Approvals, Pins};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Review this project's hooks, and approve them
#[derive(clap::Args)]
pub(crate) struct Args {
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

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let loaded = Settings::default().load();
    let dirs = loaded.dirs();
    let (mut is_fine, mut reviews) = (true, Vec::new());
    let has_approvals = |root: &Path| !Approvals::load(dirs, root).is_ok_and(|approvals| approvals.hooks.is_empty());
    let has_hooks = |root: &&PathBuf| root.join(project::SETTINGS).exists() || has_approvals(root);
    let roots: Vec<_> = loaded.project.layers.iter().filter(has_hooks).collect();
    if roots.is_empty() && !args.json {
        ui::say(format_args!(
            "There is no {} in {}, so there is nothing to approve.",
            project::SETTINGS,
            loaded.project.root.display()
        ));
    }
    for root in roots {
        if args.revoke {
            let _turn = dirs.lock_edits()?;
            Approvals::save(dirs, root, Vec::new())?;
            ui::say(format_args!("No hook of {} is approved any more.", root.display()));
            continue;
        }
        let stored = Approvals::load(dirs, root).unwrap_or_default().hooks;
        let mut items = survey(&loaded, root, stored.clone())?;
        is_fine &= decide(args, &loaded, root, &stored, &mut items)?;
        is_fine &= items.iter().all(|item| item.fault.is_none());
        reviews.push(serde_json::json!({"root": root.to_string_lossy(), "hooks": items}));
    }
    // A hook under a misspelt event is in no list, and the user would take it for approved.
    if !args.revoke {
        for (_, problem) in &loaded.policy.unapproved_problems {
            ui::warning(problem);
        }
    }
    if args.json {
        ui::json(&reviews)?;
    }
    Ok(ui::exit_code(is_fine))
}

/// Lays the project's file beside its approvals. What is pinned here is what gets approved, even
/// if the files change while the user reads.
fn survey(loaded: &Loaded, root: &Path, mut approved: Vec<Approval>) -> Result<Vec<Item>> {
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

fn pin(loaded: &Loaded, hook: Hook) -> Item {
    let pins = hook.fault.clone().map_or_else(|| Pins::take(&hook, loaded.dirs()), Err);
    let mut item = Item { hook, before: None, now: None, fault: None };
    match pins {
        Ok(pins) => item.now = Some(Approval { definition: item.hook.definition.clone(), pins }),
        Err(fault) => item.refuse(&fault.into()),
    }
    item
}

/// Returns false if the user declines.
fn decide(args: &Args, loaded: &Loaded, root: &Path, stored: &[Approval], items: &mut [Item]) -> Result<bool> {
    let dirs = loaded.dirs();
    let approvals = |items: &[Item]| items.iter().filter_map(Item::approval).collect::<Vec<_>>();
    let is_current = Approvals::load(dirs, root).is_ok() && stored == approvals(items);
    let say = |text: &str| (!args.json).then(|| ui::line(&[(BOLD, &text)]));
    if !args.json {
        review::show(root, items, !is_current && is_reordered(items, stored), dirs);
    }
    if loaded.policy.trusts(root) {
        say("This project is among the `trustedProjects`, so its hooks need no approval.");
        return Ok(true);
    }
    if args.show || (args.json && !args.yes) {
        say(if is_current { "Nothing is waiting for approval." } else { "Run `hookbox trust` to approve." });
        return Ok(true);
    }
    if !is_current && !args.yes && !ui::confirm("Approve these hooks?")? {
        say("Nothing was approved.");
        return Ok(false);
    }
    for item in items.iter_mut() {
        if let Some(Err(fault)) = item.now.as_ref().map(|approval| make_ready(loaded, &item.hook, approval)) {
            ui::error(format_args!("`{}` cannot be approved: {fault:#}", item.hook.name()));
            item.refuse(&fault);
        }
    }
    items.iter().flat_map(|item| &item.now).for_each(|approval| review::keep_texts(root, approval, dirs));
    save(loaded, root, stored, approvals(items))?;
    let count = ui::count(items.iter().filter(|item| item.now.is_some()).count(), "hook");
    say(&if is_current { format!("Nothing new to approve: {count} approved.") } else { format!("Approved {count}.") });
    Ok(true)
}

/// Saves what the user has agreed to, and keeps what other commands have changed since the
/// approvals were `reviewed`.
fn save(loaded: &Loaded, root: &Path, reviewed: &[Approval], mut agreed: Vec<Approval>) -> Result<()> {
    let _turn = loaded.dirs().lock_edits()?;
    let current = Approvals::load(loaded.dirs(), root).unwrap_or_default().hooks;
    if current != reviewed {
        let listed = loaded.policy.project_file(root)?;
        let rank = |approval: &Approval| listed.iter().position(|hook| hook.definition == approval.definition);
        // `remove` and `update` take a hook out of both the approvals and the project's file.
        agreed.retain(|approval| rank(approval).is_some() || current.contains(approval));
        for added in current.into_iter().filter(|approval| !reviewed.contains(approval)) {
            agreed.retain(|approval| approval.definition != added.definition);
            let later = agreed.iter().position(|approval| rank(approval) > rank(&added));
            agreed.insert(later.unwrap_or(agreed.len()), added);
        }
    }
    Ok(Approvals::save(loaded.dirs(), root, agreed)?)
}

fn is_reordered(items: &[Item], stored: &[Approval]) -> bool {
    let kept = items.iter().filter(|item| item.now.is_some()).filter_map(|item| item.before.as_ref());
    !kept.filter_map(|before| stored.iter().position(|old| old == before)).is_sorted()
}

/// This downloads, compiles and configures what the repository names, so it waits for consent.
fn make_ready(loaded: &Loaded, hook: &Hook, approval: &Approval) -> Result<()> {
    approval.pins.keep_module(hook, loaded.dirs())?;
    let approved = Hook { standing: Standing::Approved(approval.pins.clone()), ..hook.clone() };
    crate::packages::fetch_pinned(&approved, loaded.dirs())?;
    loaded.verify(&approved).map(drop)
}
