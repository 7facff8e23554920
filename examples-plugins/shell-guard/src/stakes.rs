//! Weighs Hookbox's reports on what a step would lose, and puts them into words.

use crate::losses::Risk;
use hookbox_sdk::Host;
use hookbox_sdk::shell::mark;
use hookbox_sdk::undo::{Loss, Report, Stake};
use std::collections::BTreeSet;

/// How many names one sentence gives.
const MAX_NAMES: usize = 5;

pub type Weighed<'a> = (&'a Risk, &'a Report);

/// Whether nothing of a step is lost that git or a copy cannot bring back.
pub fn is_safe(weighed: &[Weighed], host: &dyn Host) -> bool {
    let is_safe = |(risk, report): &Weighed| match report.stake {
        Stake::Nothing | Stake::Kept => true,
        Stake::WholeTree => risk.is_stashed,
        Stake::Unknown => is_in_own_checkout(risk, host),
        Stake::OtherRepository | Stake::TooMuch | Stake::Failed => false,
    };
    !weighed.is_empty() && weighed.iter().all(|pair| pair.0.is_exact && pair.0.is_foreseeable && is_safe(pair))
}

/// Whether the loss stays within a clone that the agent has made outside the project.
fn is_in_own_checkout(risk: &Risk, host: &dyn Host) -> bool {
    let folder = risk.path().map(crate::losses::fixed_start);
    folder.and_then(|folder| host.git(folder)).is_some_and(|checkout| host.is_agents_own(&checkout.root))
}

fn is_alarming((risk, report): &Weighed) -> bool {
    match report.stake {
        _ if risk.is_excused => false,
        Stake::Failed => true,
        Stake::WholeTree => risk.is_exact && !risk.is_stashed,
        Stake::OtherRepository | Stake::TooMuch => risk.is_exact,
        Stake::Nothing | Stake::Kept | Stake::Unknown => false,
    }
}

/// Says what is at stake, if the user has to be asked about it.
pub fn alarm(weighed: &[Weighed]) -> Option<String> {
    let reports: Vec<_> = weighed.iter().filter(|pair| is_alarming(pair)).map(|(_, report)| *report).collect();
    let worst = reports.iter().find(|report| report.reason.is_some()).or(reports.first())?;
    let remark = match (worst.stake, &worst.reason) {
        (Stake::OtherRepository, _) => " That is another repository's work.".into(),
        (_, Some(reason)) => format!(" Hookbox has no full copy, because {}.", mark::show(reason)),
        _ => String::new(),
    };
    let names = names(&reports);
    Some(if names.is_empty() { remark.trim_start().into() } else { format!("At stake: {names}.{remark}") })
}

/// Tells the user how to undo the call, and what could not be kept although nobody is asked.
pub fn message(weighed: &[Weighed]) -> Option<String> {
    let (mut kept, mut not_kept) = (Vec::new(), Vec::new());
    for pair @ (risk, report) in weighed {
        // A precaution against an overwrite mostly keeps files that the call leaves alone.
        let is_likely = risk.is_exact || !matches!(risk.loss, Loss::Overwrite(_) | Loss::Unstage(_));
        match report.stake {
            _ if !is_likely || report.is_scratch || risk.is_stashed => {}
            Stake::Kept | Stake::WholeTree | Stake::OtherRepository => kept.push(*report),
            Stake::TooMuch | Stake::Failed if !is_alarming(pair) => not_kept.push(*report),
            _ => {}
        }
    }
    let mut sentences = Vec::new();
    if !kept.is_empty() {
        // A rehearsal writes no checkpoint.
        let checkpoint = kept.iter().find_map(|report| report.checkpoint.as_deref()).unwrap_or("last");
        sentences.push(format!("Kept a copy of {}. `hookbox undo {checkpoint}` brings it back.", names(&kept)));
    }
    if let Some(reason) = not_kept.iter().find_map(|report| report.reason.as_ref()) {
        sentences.push(format!("Hookbox has no full copy of {}, because {}.", names(&not_kept), mark::show(reason)));
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

/// The first few things at stake. Reports may overlap, so the number of the others is a lower bound.
fn names(reports: &[&Report]) -> String {
    let all: BTreeSet<_> = reports.iter().flat_map(|report| &report.names).collect();
    let mut shown = Vec::new();
    for name in reports.iter().flat_map(|report| &report.names) {
        let name = format!("`{}`", mark::show(name));
        if shown.len() < MAX_NAMES && !shown.contains(&name) {
            shown.push(name);
        }
    }
    let unnamed = reports.iter().map(|report| (report.count as usize).saturating_sub(report.names.len())).max();
    match all.len() - shown.len() + unnamed.unwrap_or(0) {
        0 => shown.join(", "),
        others => format!("{} and {others} more", shown.join(", ")),
    }
}
