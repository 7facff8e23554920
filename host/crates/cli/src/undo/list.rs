//! The list of a project's checkpoints.

use crate::ui;
use anyhow::Result;
use hookbox_common::paths;
use hookbox_undo::{Checkpoint, Listed, Store};
use serde_json::json;

const SHOWN_NAMES: usize = 3;
const CAUSE_WIDTH: usize = 50;

pub(super) fn show(store: &Store, all: &[Listed], limit: usize, as_json: bool) -> Result<()> {
    let mut shown = Vec::new();
    for listed in all.iter().take(if limit == 0 { usize::MAX } else { limit }) {
        match store.read(listed) {
            Ok(checkpoint) => shown.push((listed, checkpoint)),
            Err(fault) => ui::warning(fault),
        }
    }
    if as_json {
        let objects = shown.iter().map(|(listed, checkpoint)| {
            json!({
                "id": listed.id, "time": time(listed), "moment": listed.moment.word(), "cause": checkpoint.cause,
                "root": paths::portable(checkpoint.workspace.root()), "kept": names(checkpoint),
                "notKept": checkpoint.left_out, "notKeptCount": checkpoint.left_out_count,
            })
        });
        return ui::json(&objects.collect::<Vec<_>>());
    }
    if all.is_empty() {
        ui::say("This project has no checkpoint. One is made when an agent's turn starts with uncommitted work.");
        return Ok(());
    }
    ui::table(&["ID", "TIME", "CAUSE", "KEPT"], shown.iter().map(|(listed, checkpoint)| row(listed, checkpoint)))?;
    if all.len() > shown.len() {
        ui::say(format_args!("There are {} in all, which `-n 0` lists.", all.len()));
    }
    ui::say("\n`hookbox undo ID --diff` shows what would change, and `hookbox undo ID` restores.");
    Ok(())
}

fn row(listed: &Listed, checkpoint: &Checkpoint) -> Vec<String> {
    let mut cause: String = checkpoint.cause.chars().take(CAUSE_WIDTH).collect();
    if cause != checkpoint.cause {
        cause += "...";
    }
    let names = names(checkpoint);
    let mut kept = some_of(&names, names.len());
    if checkpoint.left_out_count > 0 {
        kept += &format!(" ({} not kept)", checkpoint.left_out_count);
    }
    vec![listed.id.clone(), time(listed), cause, kept]
}

fn names(checkpoint: &Checkpoint) -> Vec<String> {
    let copied = checkpoint.entries.iter().filter(|entry| entry.needs_copy());
    copied.map(|entry| entry.name(&checkpoint.workspace)).collect()
}

/// The first few of `count` names.
pub(super) fn some_of(names: &[String], count: usize) -> String {
    let first = &names[..names.len().min(SHOWN_NAMES)];
    match count.saturating_sub(first.len()) {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

/// As `hookbox log` shows a time.
pub(super) fn time(listed: &Listed) -> String {
    format!("{:.0}", jiff::Timestamp::try_from(listed.time).unwrap_or_default())
}
