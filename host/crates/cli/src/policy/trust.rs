//! `hookbox trust`.

use super::review::{self, Item};
use crate::loaded::{Loaded, Settings};
use crate::ui::{self, BOLD};
use anyhow::Result;
use hookbox_common::project;
use hookbox_engine::pack;
use hookbox_engine::settings::{Exception, Hook, Standing};
use hookbox_engine::trust::{Approval, Approvals, Pins};
use serde_json::json;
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
    /// Withdraw every approval for this project, and refuse the rules that need none
    #[arg(long, visible_alias = "refuse", conflicts_with_all = ["show", "json"])]
    revoke: bool,
    /// Print the review as JSON. Without --yes, nothing is approved
    #[arg(long)]
    json: bool,
}

/// One project's file, beside what is approved of it.
struct Review<'a> {
    root: &'a Path,
    /// The hooks that the file is compared with.
    stored: Vec<Approval>,
    /// Whether the file is a version that was approved before the last one, and so changes no approval.
    is_earlier_version: bool,
    items: Vec<Item>,
    new_exceptions: Vec<Exception>,
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let mut loaded = Settings::default().load();
    let only_shows = args.show || (args.json && !args.yes);
    // A pack cannot be reviewed until it is here. Nothing in it runs before the user agrees.
    if !only_shows && !args.revoke && loaded.policy.hooks.iter().any(|hook| pack::is_stand_in(&hook.definition)) {
        crate::packages::fetch_packs(&loaded).iter().for_each(|fault| ui::error(format_args!("{fault:#}")));
        loaded = Settings::default().load();
    }
    let dirs = loaded.dirs();
    let (mut is_fine, mut reviews) = (true, Vec::new());
    let has_approvals = |root: &Path| !Approvals::load(dirs, root).is_ok_and(|approvals| approvals.hooks().is_empty());
    let has_hooks = |root: &&PathBuf| root.join(project::SETTINGS).exists() || has_approvals(root);
    let roots: Vec<_> = loaded.policy.projects.iter().filter(has_hooks).collect();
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
            Approvals::refusal().save(dirs, root)?;
            let root = root.display();
            ui::say(format_args!(
                "No hook of {root} is approved any more, and its rules are off until `hookbox trust`."
            ));
            continue;
        }
        let mut review = survey(&loaded, root)?;
        is_fine &= decide(args, &loaded, &mut review)?;
        is_fine &= review.items.iter().all(|item| item.fault.is_none());
        reviews
            .push(json!({"root": root.to_string_lossy(), "hooks": review.items, "exceptions": review.new_exceptions}));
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
fn survey<'a>(loaded: &Loaded, root: &'a Path) -> Result<Review<'a>> {
    let approvals = Approvals::load(loaded.dirs(), root).unwrap_or_default();
    let file = loaded.policy.project_file(loaded.dirs(), root)?;
    // Its hooks would look removed.
    if let Some(missing) = file.hooks.iter().find(|hook| pack::is_stand_in(&hook.definition)) {
        missing.fault.clone().map_or(Ok(()), Err)?;
    }
    let mut items: Vec<Item> = file.hooks.into_iter().map(|hook| pin(loaded, hook)).collect();
    let listed = file.exceptions.into_iter().map(|listed| listed.exception);
    let new_exceptions = listed.filter(|exception| !approvals.has_exception(exception)).collect();

    let now: Vec<Approval> = items.iter().filter_map(|item| item.now.clone()).collect();
    let is_earlier_version = now.len() == items.len() && approvals.is_earlier_version_whole(&now);
    let stored = if is_earlier_version { now } else { approvals.hooks().to_vec() };
    let mut unmatched = stored.clone();
    let same_entry = |item: &Item, old: &Approval| item.hook.definition == old.definition;
    let same_name = |item: &Item, old: &Approval| item.hook.definition.is_form_of(&old.definition);
    for is_earlier_form in [same_entry, same_name] as [fn(&Item, &Approval) -> bool; 2] {
        for item in items.iter_mut().filter(|item| item.before.is_none()) {
            item.before =
                unmatched.iter().position(|old| is_earlier_form(item, old)).map(|index| unmatched.remove(index));
        }
    }
    for old in unmatched {
        let mut hooks = loaded.policy.hooks.iter();
        let hook = hooks.find(|hook| hook.origin.root.as_deref() == Some(root) && hook.definition == old.definition);
        items.extend(hook.map(|hook| Item { hook: hook.clone(), before: Some(old), now: None, fault: None }));
    }
    Ok(Review { root, stored, is_earlier_version, items, new_exceptions })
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
fn decide(args: &Args, loaded: &Loaded, review: &mut Review) -> Result<bool> {
    let (dirs, root) = (loaded.dirs(), review.root);
    let has_same_hooks = review.stored == agreed_hooks(&review.items);
    let is_current = has_same_hooks
        && review.new_exceptions.is_empty()
        && Approvals::load(dirs, root).is_ok_and(|approvals| !approvals.is_refused);
    let say = |text: &str| (!args.json).then(|| ui::line(&[(BOLD, &text)]));
    if !args.json {
        review::show(root, &review.items, !has_same_hooks && is_reordered(&review.items, &review.stored), dirs);
        review::show_exceptions(&review.new_exceptions);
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
        if review.items.iter().any(|item| item.before.is_none()) && loaded.policy.hooks.iter().any(Hook::is_unapproved)
        {
            say("The project's rules apply all the same, unless you run `hookbox trust --revoke`.");
        }
        return Ok(false);
    }
    for item in &mut review.items {
        if let Some(Err(fault)) = item.now.as_ref().map(|approval| make_ready(loaded, &item.hook, approval)) {
            ui::error(format_args!("`{}` cannot be approved: {fault:#}", item.hook.name()));
            item.refuse(&fault);
        }
    }
    review.items.iter().flat_map(|item| &item.now).for_each(|approval| review::keep_texts(root, approval, dirs));
    save(loaded, review)?;
    let mut count = ui::count(review.items.iter().filter(|item| item.now.is_some()).count(), "hook");
    if !review.new_exceptions.is_empty() {
        count += &format!(" and {}", ui::count(review.new_exceptions.len(), "exception"));
    }
    say(&if is_current { format!("Nothing new to approve: {count} approved.") } else { format!("Approved {count}.") });
    Ok(true)
}

fn agreed_hooks(items: &[Item]) -> Vec<Approval> {
    items.iter().filter_map(Item::approval).collect()
}

fn save(loaded: &Loaded, review: &Review) -> Result<()> {
    let _turn = loaded.dirs().lock_edits()?;
    let mut approvals = Approvals::load(loaded.dirs(), review.root).unwrap_or_default();
    if !review.is_earlier_version {
        approvals.set_hooks(with_later_changes(loaded, review, approvals.hooks())?);
    }
    approvals.add_exceptions(review.new_exceptions.clone());
    approvals.is_refused = false;
    Ok(approvals.save(loaded.dirs(), review.root)?)
}

/// What the user has agreed to, with what other commands have changed since the review began.
fn with_later_changes(loaded: &Loaded, review: &Review, current: &[Approval]) -> Result<Vec<Approval>> {
    let mut agreed = agreed_hooks(&review.items);
    if current == review.stored {
        return Ok(agreed);
    }
    let listed = loaded.policy.project_file(loaded.dirs(), review.root)?.hooks;
    let rank = |approval: &Approval| listed.iter().position(|hook| hook.definition == approval.definition);
    // `remove` and `update` take a hook out of both the approvals and the project's file.
    agreed.retain(|approval| rank(approval).is_some() || current.contains(approval));
    for added in current.iter().filter(|approval| !review.stored.contains(approval)) {
        agreed.retain(|approval| approval.definition != added.definition);
        let later = agreed.iter().position(|approval| rank(approval) > rank(added));
        agreed.insert(later.unwrap_or(agreed.len()), added.clone());
    }
    Ok(agreed)
}

fn is_reordered(items: &[Item], stored: &[Approval]) -> bool {
    let kept = items.iter().filter(|item| item.now.is_some()).filter_map(|item| item.before.as_ref());
    !kept.filter_map(|before| stored.iter().position(|old| old == before)).is_sorted()
}

/// This downloads, compiles and configures what the repository names, so it waits for consent.
fn make_ready(loaded: &Loaded, hook: &Hook, approval: &Approval) -> Result<()> {
    approval.pins.keep_module(hook, loaded.dirs())?;
    let approved = Hook { standing: Standing::Approved(vec![approval.pins.clone()]), ..hook.clone() };
    crate::packages::fetch_pinned(&approved, loaded.dirs())?;
    loaded.verify(&approved).map(drop)
}
