//! Keeps what a call or a turn puts at stake, and reports on it.

use crate::checkout::Checkouts;
use crate::draft::{Draft, Item, Worth};
use crate::scan::{Findings, Reach, Scanner};
use crate::{Loss, Moment, Report, Stake, Store, Workspace};
use hookbox_common::files::birth_time;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::time::SystemTime;

/// Where copies are to be kept, and why.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Request {
    pub store: Store,
    pub workspace: Workspace,
    /// What `hookbox undo` lists as the checkpoint's cause.
    pub cause: String,
    /// When the session's turn started, if that is known.
    pub turn_started: Option<SystemTime>,
    /// Only report what would be kept.
    pub is_rehearsal: bool,
}

/// Keeps what the losses would cost, in one checkpoint, and gives a report for each.
pub fn keep(request: &Request, losses: &[Loss]) -> Vec<Report> {
    let checkouts = Checkouts::default();
    let found: Vec<Findings> = losses.iter().map(|loss| request.scanner(&checkouts).assess(loss, losses)).collect();
    let (draft, checkpoint) = request.write(Moment::Call, &found);
    let report = |found: &Findings| {
        let mut report = request.report(found, &draft);
        report.is_scratch = report.stake == Stake::Kept && request.is_scratch(found);
        if has_work(found) {
            report.checkpoint.clone_from(&checkpoint);
        }
        report
    };
    found.iter().map(report).collect()
}

/// Keeps the project's uncommitted work. Its report names only what is not kept.
pub fn keep_uncommitted(request: &Request) -> Report {
    let checkouts = Checkouts::default();
    let mut scanner = request.scanner(&checkouts);
    scanner.scan(request.workspace.root(), Reach::Uncommitted);
    let mut found = [scanner.found];
    let (draft, checkpoint) = request.write(Moment::Turn, &found);
    if checkpoint.is_none() && !request.is_rehearsal {
        // Old copies must also go while the tree stays clean.
        _ = request.store.tidy();
    }
    found[0].items.retain(|item| draft.missed.contains_key(&item.key()));
    Report { checkpoint, ..request.report(&found[0], &draft) }
}

fn has_work(found: &Findings) -> bool {
    found.items.iter().any(|item| item.worth != Worth::Companion)
}

impl Request {
    fn scanner<'a>(&'a self, checkouts: &'a Checkouts) -> Scanner<'a> {
        Scanner {
            workspace: &self.workspace,
            checkouts,
            limits: self.store.limits,
            state_folder: self.store.state_folder(),
            found: Findings::default(),
        }
    }

    fn write(&self, moment: Moment, found: &[Findings]) -> (Draft<'_>, Option<String>) {
        let mut items = Vec::new();
        if found.iter().any(has_work) {
            items.extend(found.iter().flat_map(|found| found.items.iter().cloned()));
        }
        let mut draft = Draft::new(moment, &self.cause, &self.workspace, items, self.store.limits);
        if self.is_rehearsal || !draft.is_worth_writing() {
            return (draft, None);
        }
        match self.store.lock().and_then(|locked| draft.write(&locked, None)) {
            Ok(checkpoint) => (draft, checkpoint),
            Err(fault) => {
                draft.fail(&fault.to_string());
                (draft, None)
            }
        }
    }

    fn report(&self, found: &Findings, draft: &Draft) -> Report {
        let at_stake: Vec<&Item> = found.items.iter().filter(|item| item.is_at_stake()).collect();
        let missed = at_stake.iter().filter_map(|item| draft.missed.get(&item.key()));
        let mut gaps: Vec<_> = missed.chain(&found.gaps).collect();
        gaps.sort_by_key(|(_, stake, _)| std::cmp::Reverse(*stake));
        let mut kept: Vec<String> = at_stake.iter().map(|item| item.entry.name(&self.workspace)).collect();
        kept.sort();
        let mut seen = BTreeSet::new();
        let not_kept = gaps.iter().filter(|(_, stake, _)| *stake != Stake::Unknown).map(|(name, ..)| name.clone());
        let names: Vec<String> = not_kept.chain(kept).filter(|name| seen.insert(name.clone())).collect();
        let stake = if names.is_empty() { Stake::Nothing } else { found.extent.max(Stake::Kept) };
        match gaps.first() {
            Some((_, worst, reason)) if *worst > stake => {
                Report { reason: Some(reason.clone()), ..Report::of(*worst, names) }
            }
            _ => Report::of(stake, names),
        }
    }

    /// An editor may save a file as a new one, so a young file is scratch only if the turn's checkpoint lacks it.
    fn is_scratch(&self, found: &Findings) -> bool {
        let Some(turn_started) = self.turn_started else {
            return false;
        };
        let is_young = |item: &Item| {
            item.worth == Worth::Untracked && birth_time(&item.entry.path.0).is_some_and(|born| born >= turn_started)
        };
        let at_stake = || found.items.iter().filter(|item| item.is_at_stake());
        if !at_stake().all(is_young) {
            return false;
        }
        let turn = self.store.latest(self.workspace.root(), Moment::Turn);
        let older: BTreeSet<_> = turn.iter().flat_map(|(_, turn)| &turn.entries).map(|entry| &entry.path).collect();
        !at_stake().any(|item| older.contains(&item.entry.path))
    }
}
