//! Keeps a turn's tools from running before its checkpoint is done.

use super::{Report, Stake, notes};
use crate::facts::worker::read_reply;
use crate::policy::Policy;
use crate::store::{Dirs, files};
use hookbox_agents::{Call, EventKind};
use hookbox_common::{Result, text};
use std::time::{Duration, Instant};

const WAIT_LIMIT: Duration = Duration::from_secs(45);

/// Waits for the checkpoint, and gives a notice for the user if it lacks something.
pub(crate) async fn wait(call: &Call, policy: &Policy, dirs: &Dirs, deadline: Option<Instant>) -> Option<String> {
    if call.event().kind != EventKind::BeforeTool {
        return None;
    }
    let notes = notes(&super::store(dirs, policy), call);
    let pending = notes.pending_turn()?;
    // The hooks need time too.
    let spare = deadline.map_or(WAIT_LIMIT, |deadline| deadline.saturating_duration_since(Instant::now()) / 2);
    let has_waited_in_vain = tokio::time::timeout(spare.min(WAIT_LIMIT), files::lock(&pending)).await.is_err();
    let (reply, earlier_reply) = notes.release_turn()?;
    if has_waited_in_vain {
        return Some("Hookbox has not finished keeping your uncommitted work, and the agent goes on.".into());
    }
    let notice = notice_of(read_reply(&reply))?;
    // A file that is too large stays so, and the user has been told.
    if !earlier_reply.is_empty() && notice_of(read_reply(&earlier_reply)).as_ref() == Some(&notice) {
        return None;
    }
    Some(notice)
}

fn notice_of(report: Result<Report>) -> Option<String> {
    let report = match report {
        Ok(report) if report.stake == Stake::Nothing => return None,
        Ok(report) => report,
        Err(fault) => return Some(format!("Hookbox has no copy of your uncommitted work for this turn: {fault}.")),
    };
    let mut names = format!("`{}`", report.names.first()?);
    if report.count > 1 {
        names += &format!(" and {} more", report.count - 1);
    }
    Some(text::one_line(&format!("Hookbox has no copy of {names} for `hookbox undo`, because {}.", report.reason?)))
}
