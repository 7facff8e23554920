//! The folder that holds one plugin's state: its locks, and saving all of an event's changes or none.
//!
//! An event first locks its session, and locks the project only if it uses that scope. So sessions
//! wait for each other only over what they share, and no two events can each wait for the other.

use super::timeout;
use crate::store::lease::{Lease, Waiter};
use crate::store::{Dirs, files, owner};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

const FORMAT_VERSION: u32 = 1;
const SESSION_LIFE: Duration = Duration::from_secs(30 * 24 * 3600);
const PROJECT_FILE: &str = "project.json";
/// With the project locked, there is one draft for each scope that has changed. Both are written
/// before either is renamed, and renaming the first commits both.
const DRAFTS: [&str; 2] = ["first-draft", "second-draft"];
const LOCK_POLL: Duration = Duration::from_millis(2);
/// How long a lock's holder may take beyond its plugin's timeout before it counts as stopped.
const GRACE: Duration = Duration::from_secs(2);

/// One scope's file.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Stored {
    version: u32,
    /// Its file's name, so that a draft can be put in its place after a crash.
    file: String,
    pub values: BTreeMap<String, String>,
    #[serde(skip)]
    is_new: bool,
}

pub(super) struct Folder {
    path: PathBuf,
    session: String,
    patience: Duration,
    leases: Vec<Lease>,
    is_project_locked: bool,
    /// Why a lock could not be had, as on a read-only or full disk. State can then only be read.
    lock_fault: Option<io::Error>,
}

impl Folder {
    /// Locks the session with the digest `session`, for a plugin that may run for `timeout`.
    pub(super) async fn open(path: PathBuf, session: String, timeout: Duration) -> io::Result<Self> {
        let patience = timeout + GRACE;
        let mut folder =
            Self { path, session, patience, leases: Vec::new(), is_project_locked: false, lock_fault: None };
        folder.lock(&folder.of_session("lock")).await;
        // A commit that a crash has cut short may hold this session's last changes.
        if folder.path.join(DRAFTS[1]).exists() {
            folder.lock_project().await?;
        }
        Ok(folder)
    }

    /// Sessions share 256 locks and drafts, so that these do not pile up.
    fn of_session(&self, name: &str) -> String {
        format!("{name}-{}", &self.session[..2])
    }

    async fn lock(&mut self, name: &str) {
        let mut waiter = Waiter::new(self.path.join(name), self.patience);
        let taken = timeout::uncounted(async {
            loop {
                if let Some(lease) = waiter.try_take()? {
                    return Ok(lease);
                }
                tokio::time::sleep(LOCK_POLL).await;
                self.leases.iter().for_each(Lease::renew);
            }
        });
        match taken.await {
            Ok(lease) => self.leases.push(lease),
            Err(fault) => self.lock_fault = Some(fault),
        }
    }

    async fn lock_project(&mut self) -> io::Result<()> {
        if self.is_project_locked {
            return Ok(());
        }
        self.lock("lock").await;
        self.is_project_locked = true;
        self.recover()
    }

    /// Finishes or undoes a commit that a crash has cut short.
    fn recover(&self) -> io::Result<()> {
        let [first, second] = DRAFTS.map(|draft| self.path.join(draft));
        if self.lock_fault.is_some() || !second.exists() {
            return Ok(());
        }
        let draft: Stored = serde_json::from_slice(&fs::read(&second)?).unwrap_or_default();
        match Path::new(&draft.file).file_name() {
            Some(name) if !first.exists() => fs::rename(second, self.path.join(name)),
            _ => fs::remove_file(second),
        }
    }

    pub(super) async fn read_project(&mut self) -> io::Result<Stored> {
        self.lock_project().await?;
        self.read(PROJECT_FILE.into())
    }

    pub(super) fn read_session(&self) -> io::Result<Stored> {
        self.read(format!("session-{}.json", self.session))
    }

    fn read(&self, name: String) -> io::Result<Stored> {
        let path = self.path.join(&name);
        let refusal = |problem: String| io::Error::other(format!("{} {problem}", path.display()));
        let stored: Stored = match fs::read(&path) {
            Ok(json) => serde_json::from_slice(&json)
                .map_err(|_| refusal("is damaged; `hookbox doctor` mends that, as does deleting it".into()))?,
            Err(fault) if self.holds_nothing(&fault) => Stored { is_new: true, ..Stored::default() },
            Err(fault) => return Err(refusal(format!("is unreadable ({fault}){}", owner::advice(&path)))),
        };
        if stored.version > FORMAT_VERSION {
            return Err(refusal("was written by a newer Hookbox; upgrade, or delete it to start afresh".into()));
        }
        Ok(Stored { version: FORMAT_VERSION, file: name, ..stored })
    }

    /// Nothing can have been saved in a folder that cannot be made, or that root has made for itself.
    fn holds_nothing(&self, fault: &io::Error) -> bool {
        match fault.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => true,
            ErrorKind::PermissionDenied => owner::left_by_root(&self.path).is_some(),
            _ => false,
        }
    }

    pub(super) fn commit(mut self, changed: &[Stored]) -> io::Result<()> {
        if let Some(fault) = self.lock_fault.take() {
            return Err(io::Error::other(format!("{fault}{}", owner::advice(&self.path))));
        }
        self.check_locks()?;
        let drafts = match self.is_project_locked {
            true => DRAFTS.map(|draft| self.path.join(draft)).to_vec(),
            false => vec![self.path.join(self.of_session("draft"))],
        };
        for (draft, stored) in drafts.iter().zip(changed) {
            let mut file = files::open_private(draft, File::options().write(true).truncate(true))?;
            file.write_all(&serde_json::to_vec(stored)?)?;
            // Otherwise a power cut could keep the new name and lose the content.
            file.sync_data()?;
            self.check_locks()?;
        }
        for (draft, stored) in drafts.iter().zip(changed) {
            fs::rename(draft, self.path.join(&stored.file))?;
        }
        if changed.iter().any(|stored| stored.is_new) {
            files::remove_old(&self.path, "session-", SESSION_LIFE);
        }
        Ok(())
    }

    fn check_locks(&self) -> io::Result<()> {
        self.leases.iter().for_each(Lease::renew);
        if self.leases.iter().all(Lease::is_held) {
            return Ok(());
        }
        Err(io::Error::other("Hookbox was paused for so long that other events went ahead; try again"))
    }
}

pub(super) fn all_plugins(dirs: &Dirs) -> PathBuf {
    dirs.runtime.join("plugins")
}

/// The files of plugins' state that hold no state, as a failing disk can leave them.
pub fn damaged_state(dirs: &Dirs) -> Vec<PathBuf> {
    let is_damaged = |path: &PathBuf| {
        let Ok(json) = fs::read(path) else {
            return false;
        };
        let content: serde_json::Value = serde_json::from_slice(&json).unwrap_or_default();
        let is_newer = content["version"].as_u64() > Some(FORMAT_VERSION.into());
        !is_newer && serde_json::from_slice::<Stored>(&json).is_err()
    };
    let entries = walkdir::WalkDir::new(all_plugins(dirs)).into_iter().flatten();
    let paths = entries.map(walkdir::DirEntry::into_path);
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "json")).filter(is_damaged).collect()
}
