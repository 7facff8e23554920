//! `hookbox undo`.

mod diff;
mod list;

use crate::loaded::Settings;
use crate::ui::{self, BAD, BOLD, CAUTION, DIM, GOOD, PLAIN};
use anyhow::{Result, bail};
use hookbox_common::paths;
use hookbox_undo::{Change, Kind, Listed, Restoration, Store};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// A longer list of changes is cut, unless it is a diff.
const SHOWN_CHANGES: usize = 40;

/// List the kept copies of your work, or bring some back
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The checkpoint to restore. `last` is the newest that would change something
    #[arg(value_name = "ID|last")]
    checkpoint: Option<String>,
    /// Restore only these files and folders
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Only show how the files would change
    #[arg(long, conflicts_with = "yes")]
    diff: bool,
    /// Restore without asking
    #[arg(short, long, requires = "checkpoint")]
    yes: bool,
    /// List the last N checkpoints, or with 0 all of them
    #[arg(short = 'n', long, value_name = "N", default_value_t = 20, conflicts_with_all = ["checkpoint", "diff"])]
    limit: usize,
    /// Print the list as JSON, with every file
    #[arg(long, conflicts_with_all = ["checkpoint", "diff"])]
    json: bool,
}

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    let loaded = Settings::default().load();
    let store = hookbox_engine::undo::store(loaded.dirs(), &loaded.policy);
    store.wait_for_turns();
    let all = store.list()?;
    if args.checkpoint.is_none() && !args.diff {
        if !hookbox_engine::undo::settings(&loaded.policy).enabled {
            ui::warning("no new copies are kept, because `undo.enabled` is false");
        }
        list::show(&store, &of_this_project(all), args.limit, args.json)?;
        return Ok(ExitCode::SUCCESS);
    }
    let chosen: Vec<PathBuf> = args.paths.iter().map(|path| absolute(path)).collect();
    let mut plan = match args.checkpoint.as_deref() {
        None | Some("last") => last(&store, of_this_project(all), &chosen)?,
        Some(id) => match all.into_iter().find(|listed| listed.id == id) {
            Some(listed) => Restoration::plan(&store, listed, &chosen)?,
            None => bail!("there is no checkpoint `{id}`; `hookbox undo` lists them"),
        },
    };
    if let Some(path) = plan.unmatched.first() {
        bail!("the checkpoint {} does not have {}", plan.listed.id, plan.checkpoint.workspace.name_of(path));
    }
    ui::batch(|| show(&plan, args.diff));
    let mut is_whole = true;
    if !args.diff && !plan.changes.is_empty() {
        if !args.yes && !ui::confirm("Restore these?")? {
            bail!("nothing was changed");
        }
        is_whole = restore(&mut plan)?;
    }
    if !plan.commands.is_empty() {
        ui::say("Hookbox never writes in a repository. To bring the commits back, run:");
        plan.commands.iter().for_each(|command| ui::indented(BOLD, 2, command));
    }
    Ok(ui::exit_code(is_whole))
}

/// The checkpoints of the nearest folder that has some. A project that is no repository has no other mark of its root.
fn of_this_project(mut all: Vec<Listed>) -> Vec<Listed> {
    let here = paths::resolve(&paths::working_folder());
    let own_root = hookbox_common::project::Project::here().root;
    let is_repository = own_root.join(".git").exists();
    let root = here
        .ancestors()
        .find(|folder| (is_repository && *folder == own_root) || all.iter().any(|listed| listed.is_of(folder)));
    all.retain(|listed| root.is_some_and(|root| listed.is_of(root)));
    all
}

/// The last name is not followed, since a link may be the very thing to restore.
fn absolute(path: &Path) -> PathBuf {
    let path = paths::working_folder().join(path);
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => paths::resolve(folder).join(name),
        _ => paths::resolve(&path),
    }
}

/// A prompt after the mishap makes a newer checkpoint, which has nothing to bring back.
fn last<'a>(store: &'a Store, all: Vec<Listed>, chosen: &[PathBuf]) -> Result<Restoration<'a>> {
    let mut newest = None;
    for listed in all {
        let plan = Restoration::plan(store, listed, chosen)?;
        if !plan.unmatched.is_empty() {
            continue;
        }
        if !plan.is_empty() {
            return Ok(plan);
        }
        newest.get_or_insert(plan);
    }
    match newest {
        Some(plan) => Ok(plan),
        None if chosen.is_empty() => bail!("this project has no checkpoint"),
        None => bail!("no checkpoint has all those paths; `hookbox undo --json` lists every file"),
    }
}

fn show(plan: &Restoration, with_diff: bool) {
    let (listed, checkpoint) = (&plan.listed, &plan.checkpoint);
    let heading = format_args!("  {}  {}", list::time(listed), checkpoint.cause);
    ui::line(&[(BOLD, &listed.id), (PLAIN, &heading)]);
    let changes: Vec<&Change> = plan.changes.iter().filter(|change| is_worth_naming(plan, change)).collect();
    let shown = if with_diff { changes.len() } else { SHOWN_CHANGES };
    for change in changes.iter().take(shown) {
        let name = checkpoint.workspace.name_of(&change.path);
        match (&change.obstacle, &change.present) {
            (Some(obstacle), _) => ui::line(&[(BAD, &"  blocked    "), (PLAIN, &format_args!("{name}: {obstacle}"))]),
            (None, Some(_)) => ui::line(&[(CAUTION, &"  overwrite  "), (PLAIN, &name)]),
            (None, None) => ui::line(&[(GOOD, &"  create     "), (PLAIN, &name)]),
        }
        if with_diff && change.obstacle.is_none() {
            diff::show(plan, change);
        }
    }
    if changes.len() > shown {
        ui::indented(DIM, 2, &format!("and {} more, which --diff shows", changes.len() - shown));
    }
    if checkpoint.left_out_count > 0 {
        let names = list::some_of(&checkpoint.left_out, checkpoint.left_out_count);
        ui::line(&[(CAUTION, &"  not kept   "), (PLAIN, &names)]);
    }
    if plan.is_empty() {
        ui::say("Everything is already as this checkpoint has it.");
    }
}

/// A folder goes without saying if something in it is named. That follows it at once.
fn is_worth_naming(plan: &Restoration, change: &Change) -> bool {
    if change.entry.kind != Kind::Folder || change.obstacle.is_some() {
        return true;
    }
    let next = plan.changes.partition_point(|other| other.entry.path <= change.entry.path);
    !plan.changes.get(next).is_some_and(|next| next.path.starts_with(&change.path))
}

/// Returns whether all came back.
fn restore(plan: &mut Restoration) -> Result<bool> {
    let kept_as = plan.apply()?;
    let mut files = 0;
    let mut is_whole = true;
    for change in &plan.changes {
        match &change.obstacle {
            Some(obstacle) => {
                ui::error(format_args!(
                    "{} was not restored: {obstacle}",
                    plan.checkpoint.workspace.name_of(&change.path)
                ));
                is_whole = false;
            }
            None if change.entry.kind != Kind::Folder => files += 1,
            None => {}
        }
    }
    ui::say(format_args!("Restored {}.", ui::count(files, "file")));
    if let Some(id) = kept_as {
        ui::say(format_args!("What was there before is kept: `hookbox undo {id}` brings it back."));
    }
    Ok(is_whole)
}
