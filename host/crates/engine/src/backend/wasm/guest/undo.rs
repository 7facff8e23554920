//! The interfaces `stakes` and `undo`.

use super::{EventAccess, Guest};
use crate::backend::wasm::bindings::{stakes, undo as wit};
use crate::backend::wasm::timeout;
use crate::undo::{Loss, Report, Stake, Undo};
use hookbox_common::paths;

impl EventAccess {
    fn undo(&self) -> Undo<'_> {
        Undo { call: &self.call, facts: &self.facts, policy: &self.policy, dirs: &self.dirs }
    }
}

impl stakes::Host for Guest {
    async fn exists(&mut self, path: String) -> wasmtime::Result<Option<bool>> {
        Ok(self.event()?.undo().exists(&path))
    }

    async fn is_committed(&mut self, path: String) -> wasmtime::Result<bool> {
        let undo = self.event()?.undo();
        Ok(undo.is_committed(&path).await)
    }

    async fn is_agents_own(&mut self, path: String) -> wasmtime::Result<bool> {
        Ok(self.event()?.undo().is_agents_own(&path))
    }
}

impl wit::Host for Guest {
    async fn keep(&mut self, losses: Vec<wit::Loss>) -> wasmtime::Result<Vec<wit::Report>> {
        let access = self.event()?;
        if !access.grants.undo {
            return Ok(losses.iter().map(|_| report(Report::unknown("the hook lacks the grant `undo`"))).collect());
        }
        let has_kept = std::mem::replace(&mut access.has_kept, true);
        let undo = access.undo();
        let losses: Vec<Loss> = losses.into_iter().map(|given| loss(given, &undo)).collect();
        let reports = copy(undo.keep(&losses), has_kept).await;
        Ok(reports.into_iter().map(report).collect())
    }

    async fn start_turn(&mut self) -> wasmtime::Result<Result<(), String>> {
        let access = self.event()?;
        if !access.grants.undo {
            return Ok(Err("the hook lacks the grant `undo`".into()));
        }
        let has_kept = std::mem::replace(&mut access.has_kept, true);
        let undo = access.undo();
        Ok(copy(undo.start_turn(), has_kept).await.map_err(|fault| fault.to_string()))
    }

    async fn note_folder(&mut self, path: String) -> wasmtime::Result<()> {
        let access = self.event()?;
        if access.grants.undo {
            access.undo().note_folder(&path);
        }
        Ok(())
    }
}

/// Copying has time limits of its own. The time of a plugin that asks again and again must still run out.
async fn copy<T>(work: impl Future<Output = T>, is_repeat: bool) -> T {
    if is_repeat { work.await } else { timeout::uncounted(work).await }
}

fn loss(given: wit::Loss, undo: &Undo) -> Loss {
    let absolute = |path: String| paths::portable(&undo.absolute(&path));
    match given {
        wit::Loss::Delete(path) => Loss::Delete(absolute(path)),
        wit::Loss::Overwrite(path) => Loss::Overwrite(absolute(path)),
        wit::Loss::Revert(path) => Loss::Revert(absolute(path)),
        wit::Loss::Unstage(path) => Loss::Unstage(absolute(path)),
        wit::Loss::Reset(wit::ResetTo { path, commit }) => Loss::Reset { path: absolute(path), commit },
        wit::Loss::Untracked(path) => Loss::Untracked(absolute(path)),
        wit::Loss::Ignored(path) => Loss::Ignored(absolute(path)),
        wit::Loss::Branch(wit::GitName { folder, name }) => Loss::Branch { folder: absolute(folder), name },
        wit::Loss::Stash(wit::GitName { folder, name }) => Loss::Stash { folder: absolute(folder), name },
        wit::Loss::Worktree(path) => Loss::Worktree(absolute(path)),
    }
}

fn report(report: Report) -> wit::Report {
    let Report { stake, checkpoint, names, count, is_scratch, reason } = report;
    let stake = match stake {
        Stake::Nothing => wit::Stake::Nothing,
        Stake::Kept => wit::Stake::Kept,
        Stake::WholeTree => wit::Stake::WholeTree,
        Stake::OtherRepository => wit::Stake::OtherRepository,
        Stake::TooMuch => wit::Stake::TooMuch,
        Stake::Failed => wit::Stake::Failed,
        Stake::Unknown => wit::Stake::Unknown,
    };
    wit::Report { stake, checkpoint, names, count: u32::try_from(count).unwrap_or(u32::MAX), is_scratch, reason }
}
