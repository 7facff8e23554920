//! What is at stake in an event's project, and the copies that hooks have kept for `hookbox undo`.

mod stated;
pub(crate) mod turn;

pub use hookbox_undo::{Loss, Report, Stake};

use crate::facts::worker::{Job, Worker};
use crate::facts::{Facts, Git};
use crate::policy::Policy;
use crate::settings::UndoSettings;
use crate::store::Dirs;
use hookbox_agents::Call;
use hookbox_common::{Context, Result, paths, scrub};
use hookbox_undo::{AnyPath, Notes, Request, Store, Workspace};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Copying gives up by itself well before this, unless the disk hangs.
const KEEP_LIMIT: Duration = Duration::from_secs(90);

/// The store, with the limits that the settings give it.
pub fn store(dirs: &Dirs, policy: &Policy) -> Store {
    Store::new(&dirs.state, settings(policy).limits())
}

/// The root key `undo`. `--config` cannot change it.
pub fn settings(policy: &Policy) -> UndoSettings {
    UndoSettings::chosen(policy.roots.iter().take(2).map(|(_, keys)| keys))
}

fn notes(store: &Store, call: &Call) -> Notes {
    store.notes(&call.project().root, call.agent().name(), &call.event().session)
}

/// Answers for one event.
pub(crate) struct Undo<'a> {
    pub call: &'a Call,
    pub facts: &'a Facts,
    pub policy: &'a Policy,
    pub dirs: &'a Dirs,
}

impl Undo<'_> {
    /// Makes a hook's path absolute, and follows no link.
    pub(crate) fn absolute(&self, path: &str) -> PathBuf {
        let event = self.call.event();
        paths::absolute(path, Path::new(&event.cwd), Path::new(&event.home))
    }

    fn workspace(&self) -> Option<Workspace> {
        Workspace::new(&self.call.project().root, Path::new(&self.call.event().home))
    }

    pub(crate) fn exists(&self, path: &str) -> Option<bool> {
        match self.facts.git() {
            Git::Stated(root, _, files) => stated::exists(files, root, &self.facts.resolve_path(path)),
            Git::OnDisk(_) => hookbox_undo::exists(&self.absolute(path)),
        }
    }

    pub(crate) async fn is_committed(&self, path: &str) -> bool {
        let path = self.facts.resolve_path(path);
        match self.facts.git() {
            Git::Stated(root, _, files) => stated::is_committed(files, root, &path),
            Git::OnDisk(disk) if path.is_file() && self.workspace().is_some_and(|project| project.holds(&path)) => {
                disk.worker.ask(Job::IsCommitted(AnyPath(path))).await.unwrap_or(false)
            }
            Git::OnDisk(_) => false,
        }
    }

    pub(crate) fn is_agents_own(&self, path: &str) -> bool {
        matches!(self.facts.git(), Git::OnDisk(_))
            && settings(self.policy).enabled
            && notes(&store(self.dirs, self.policy), self.call).is_agents_own(&self.facts.resolve_path(path))
    }

    /// Gives one report for each loss.
    pub(crate) async fn keep(&self, losses: &[Loss]) -> Vec<Report> {
        let all_unknown = |reason| vec![Report::unknown(reason); losses.len()];
        if !settings(self.policy).enabled {
            return all_unknown("undo is switched off");
        }
        let disk = match self.facts.git() {
            Git::OnDisk(disk) => disk,
            Git::Stated(root, git, files) => {
                return losses.iter().map(|loss| stated::report(files, git.as_ref(), root, loss)).collect();
            }
        };
        let Some(workspace) = self.workspace() else {
            return all_unknown("the agent was not started in a project");
        };
        let glanced: Vec<Option<Report>> = losses.iter().map(|loss| workspace.glance(loss)).collect();
        let open = losses.iter().zip(&glanced).filter(|(_, report)| report.is_none());
        let open: Vec<Loss> = open.map(|(loss, _)| loss.clone()).collect();
        let mut reports = Ok(Vec::new().into_iter());
        if !open.is_empty() {
            let job = Job::Keep(self.request(workspace, disk.is_rehearsal), open);
            let asked = tokio::time::timeout(KEEP_LIMIT, disk.worker.ask::<Vec<Report>>(job)).await;
            reports = asked.context("the disk does not answer").flatten().map(Vec::into_iter);
        }
        let mut next = || match &mut reports {
            Ok(reports) => reports.next().unwrap_or_else(|| Report::unknown("it was not looked at")),
            Err(fault) => Report { stake: Stake::Failed, ..Report::unknown(fault) },
        };
        glanced.into_iter().map(|report| report.unwrap_or_else(&mut next)).collect()
    }

    /// Has the uncommitted work kept while the model thinks. See [`turn::wait`].
    pub(crate) async fn start_turn(&self) -> Result<()> {
        let (Some(worker), Some(workspace)) = (self.worker_that_writes(), self.workspace()) else {
            return Ok(());
        };
        let cause = format!("a turn of {}", self.call.agent().name());
        let request = Request { cause, ..self.request(workspace, false) };
        let pending = notes(&request.store, self.call).start_turn();
        let pending = pending.context(format_args!("cannot write in {}", self.dirs.state.display()))?;
        match pending {
            Some(reply) => worker.start(Job::KeepUncommitted(request), reply).await,
            None => Ok(()),
        }
    }

    /// Without a note, the folder only counts as the user's.
    pub(crate) fn note_folder(&self, path: &str) {
        if self.worker_that_writes().is_some() && !self.call.event().session.is_empty() {
            _ = notes(&store(self.dirs, self.policy), self.call).add_folder(&self.facts.resolve_path(path));
        }
    }

    /// There is none in a rehearsal, or with undo switched off.
    fn worker_that_writes(&self) -> Option<Worker> {
        match self.facts.git() {
            Git::OnDisk(disk) if !disk.is_rehearsal && settings(self.policy).enabled => Some(disk.worker),
            _ => None,
        }
    }

    fn request(&self, workspace: Workspace, is_rehearsal: bool) -> Request {
        let store = store(self.dirs, self.policy);
        let event = self.call.event();
        let cause = match (event.command(), &event.tool) {
            (Some(command), _) => scrub::scrub(command),
            (None, Some(tool)) => scrub::scrub(&tool.native_name),
            (None, None) => event.name.clone(),
        };
        Request { turn_started: notes(&store, self.call).turn_started(), store, workspace, cause, is_rehearsal }
    }
}
