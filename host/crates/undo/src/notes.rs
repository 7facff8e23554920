//! What the store remembers of a session: its turn, and the folders that its agent made.
//!
//! Each note is a file, whose time says when. That is the clock by which other files are dated too.

use crate::Store;
use crate::checkpoint::project_key;
use crate::store::wait_for;
use crate::targets::{exists, means_missing};
use hookbox_common::files::birth_time;
use hookbox_common::{private, text};
use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use walkdir::WalkDir;

const PENDING: &str = "pending";
/// A folder that appears later than this was made by someone else, after the call was refused.
const MAKING_LIMIT: Duration = Duration::from_secs(10 * 60);
/// A larger folder is not looked through.
const ENTRY_LIMIT: usize = 200_000;

/// The notes of one session in one project.
pub struct Notes {
    folder: PathBuf,
    prefix: String,
}

impl Store {
    pub fn notes(&self, root: &Path, agent: &str, session: &str) -> Notes {
        Notes { folder: self.path("notes"), prefix: format!("{}-{}", project_key(root), text::key([agent, session])) }
    }

    /// Waits for the turns' checkpoints that are being written.
    pub fn wait_for_turns(&self) {
        for note in self.path("notes").read_dir().into_iter().flatten().flatten() {
            if note.path().extension().is_some_and(|ending| ending == PENDING) {
                _ = File::open(note.path()).and_then(|note| wait_for(&note));
            }
        }
    }
}

impl Notes {
    fn path(&self, ending: &str) -> PathBuf {
        self.folder.join(format!("{}.{ending}", self.prefix))
    }

    /// An empty, locked file for the report on the turn's checkpoint. It stays locked until that has been written.
    /// There is none if an earlier checkpoint is still being made, since no tool has run after that began.
    pub fn start_turn(&self) -> io::Result<Option<File>> {
        let file = private::open_private(&self.path(PENDING), File::options().write(true))?;
        match file.try_lock() {
            Ok(()) => file.set_len(0).map(|()| Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(fault)) => Err(fault),
        }
    }

    /// That file, if no tool has waited for its lock yet.
    pub fn pending_turn(&self) -> Option<File> {
        File::open(self.path(PENDING)).ok()
    }

    /// Notes that the tools may run. Gives the reports on this turn and the one before, unless another call has been first.
    pub fn release_turn(&self) -> Option<(Vec<u8>, Vec<u8>)> {
        let turn = self.path("turn");
        let earlier = fs::read(&turn).unwrap_or_default();
        fs::rename(self.path(PENDING), &turn).ok()?;
        Some((fs::read(&turn).unwrap_or_default(), earlier))
    }

    /// When the turn's checkpoint was done, which is before any of its tools ran.
    pub fn turn_started(&self) -> Option<SystemTime> {
        self.path("turn").metadata().and_then(|note| note.modified()).ok()
    }

    fn folder_note(&self, folder: &Path) -> PathBuf {
        self.path(&format!("{}.folder", project_key(folder)))
    }

    /// Notes the outermost missing folder on the way to this resolved one.
    pub fn add_folder(&self, folder: &Path) -> io::Result<()> {
        let is_missing = |folder: &&Path| exists(folder) == Some(false);
        let Some(outermost) = folder.ancestors().take_while(is_missing).last() else {
            return Ok(());
        };
        let mut note = private::open_private(&self.folder_note(outermost), File::options().write(true).truncate(true))?;
        note.write_all(outermost.as_os_str().as_encoded_bytes())
    }

    /// Whether the resolved `path` lies in a noted folder, and holds nothing that was moved in from before.
    pub fn is_agents_own(&self, path: &Path) -> bool {
        path.ancestors().any(|folder| {
            let noted = self.folder_note(folder).metadata().and_then(|note| note.modified());
            noted.is_ok_and(|noted| was_made_after(folder, noted) && holds_nothing_older(path, noted))
        })
    }
}

fn was_made_after(folder: &Path, noted: SystemTime) -> bool {
    match folder.symlink_metadata() {
        Ok(_) => birth_time(folder).is_none_or(|born| born >= noted && born <= noted + MAKING_LIMIT),
        Err(fault) => means_missing(&fault),
    }
}

/// A move keeps a file's birth time, and from another disk the time of its last write.
fn holds_nothing_older(path: &Path, noted: SystemTime) -> bool {
    let is_newer = |file: &Path, found: Metadata| {
        found.modified().is_ok_and(|written| written >= noted) && birth_time(file).is_none_or(|born| born >= noted)
    };
    WalkDir::new(path).follow_root_links(false).into_iter().enumerate().all(|(count, entry)| {
        match entry.and_then(|entry| Ok((entry.metadata()?, entry))) {
            Ok((found, entry)) => count < ENTRY_LIMIT && is_newer(entry.path(), found),
            Err(fault) => fault.io_error().is_some_and(means_missing),
        }
    })
}
