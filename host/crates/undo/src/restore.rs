//! Brings a checkpoint's files back. It deletes nothing, and writes through no symlink.

mod commands;
mod write;

use crate::checkout::Checkouts;
use crate::checkpoint::{mode_of, open_unfollowed, read_link};
use crate::draft::{Draft, Item, Worth};
use crate::store::copy_with_digest;
use crate::targets::means_missing;
use crate::{Checkpoint, Entry, GitResult, Kind, Listed, Moment, Store};
use gix::ObjectId;
use hookbox_common::{Context, Result, bail, error, paths};
use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// What restoring would do with one entry.
#[derive(Debug, Clone)]
pub struct Change {
    pub entry: Entry,
    /// Where it goes. A staged version goes beside its file, since the index is not Hookbox's to write.
    pub path: PathBuf,
    /// What is there now.
    pub present: Option<Metadata>,
    /// Why it cannot be restored.
    pub obstacle: Option<String>,
}

/// All that restoring a checkpoint would do.
pub struct Restoration<'a> {
    store: &'a Store,
    pub listed: Listed,
    pub checkpoint: Checkpoint,
    /// The entries that are not as the checkpoint has them, each folder before what it holds.
    pub changes: Vec<Change>,
    /// The git commands that bring back the branches and stashes that have gone or moved.
    pub commands: Vec<String>,
    /// The chosen paths at which the checkpoint has nothing.
    pub unmatched: Vec<PathBuf>,
    checkouts: Checkouts,
}

impl<'a> Restoration<'a> {
    /// Compares the entries at or below the absolute `chosen` paths with the disk. With no paths, it takes all.
    pub fn plan(store: &'a Store, listed: Listed, chosen: &[PathBuf]) -> Result<Self> {
        let checkpoint = store.read(&listed)?;
        let is_file = |entry: &Entry| !matches!(entry.kind, Kind::Ref { .. } | Kind::Stash { .. });
        let holds =
            |path: &PathBuf| checkpoint.entries.iter().any(|entry| is_file(entry) && entry.path.starts_with(path));
        let unmatched = chosen.iter().filter(|path| !holds(path)).cloned().collect();
        let (changes, commands) = (Vec::new(), Vec::new());
        let mut plan =
            Self { store, listed, checkpoint, changes, commands, unmatched, checkouts: Checkouts::default() };
        for entry in plan.checkpoint.entries.clone() {
            let is_chosen = chosen.is_empty() || chosen.iter().any(|path| entry.path.starts_with(path));
            // The folders above a chosen file get their modes back too.
            let is_on_the_way = entry.kind == Kind::Folder && chosen.iter().any(|path| path.starts_with(&*entry.path));
            if is_file(&entry) && (is_chosen || is_on_the_way) {
                plan.changes.extend(plan.change_for(entry));
            }
        }
        if chosen.is_empty() {
            plan.commands = commands::for_tips(&plan).context("cannot read the repository")?;
        }
        Ok(plan)
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.commands.is_empty()
    }

    fn change_for(&self, entry: Entry) -> Option<Change> {
        let mut path = entry.path.to_path_buf();
        // An old index or ref must not be mixed into a repository that is still there.
        if path.ancestors().any(|git| git.ends_with(".git") && git.symlink_metadata().is_ok()) {
            return None;
        }
        if let Kind::Staged { blob } = &entry.kind {
            if self.is_staged(&path, blob) {
                return None;
            }
            path.add_extension("staged");
        }
        let mut obstacle = self.obstacle_above(&path);
        let mut present = None;
        match path.symlink_metadata() {
            _ if obstacle.is_some() => {}
            Err(fault) if means_missing(&fault) => {}
            Err(fault) => obstacle = Some(fault.to_string()),
            Ok(found) if self.is_same(&entry, &path, &found).unwrap_or(false) => return None,
            Ok(found) if entry.kind == Kind::Folder || !(found.is_file() || found.is_symlink()) => {
                obstacle = Some("something of another kind is there now; move it away first".into());
            }
            Ok(found) => present = Some(found),
        }
        Some(Change { entry, path, present, obstacle })
    }

    fn is_staged(&self, path: &Path, blob: &str) -> bool {
        self.checkouts.around(path).is_some_and(|checkout| {
            let staged = checkout.index.entry_by_path(checkout.name_of(path).as_ref());
            staged.is_some_and(|staged| staged.id == blob)
        })
    }

    fn obstacle_above(&self, path: &Path) -> Option<String> {
        let workspace = &self.checkpoint.workspace;
        if !workspace.holds(path) || paths::normalise(path) != path {
            return Some("it is outside the project".into());
        }
        let no_folder =
            path.ancestors().skip(1).find(|above| above.symlink_metadata().is_ok_and(|found| !found.is_dir()))?;
        Some(format!("{} is no longer a folder; move it away first", workspace.name_of(no_folder)))
    }

    fn is_same(&self, entry: &Entry, path: &Path, found: &Metadata) -> Result<bool, Box<dyn std::error::Error>> {
        let digest = |contents: &mut dyn Read| copy_with_digest(contents, io::sink()).map(|(digest, _)| Some(digest));
        Ok(match &entry.kind {
            Kind::Folder => found.is_dir(),
            Kind::Link => found.is_symlink() && digest(&mut &read_link(path)?[..])? == entry.copy,
            _ if !found.is_file() || found.len() != entry.size || mode_of(found) != entry.mode => false,
            Kind::Committed { .. } => digest(&mut open_unfollowed(path)?)? == digest(&mut self.open(entry)?)?,
            _ => digest(&mut open_unfollowed(path)?)? == entry.copy,
        })
    }

    /// The contents that the checkpoint has for an entry.
    pub fn open(&self, entry: &Entry) -> Result<Box<dyn Read>> {
        match (&entry.kind, &entry.copy) {
            (Kind::Committed { blob }, _) => {
                let contents = self.read_blob(&entry.path, blob).context("git no longer has it")?;
                if contents.len() as u64 != entry.size {
                    bail!("git converts it when it is checked out, so `git restore` has to bring it back");
                }
                Ok(Box::new(io::Cursor::new(contents)))
            }
            (_, Some(copy)) => Ok(Box::new(File::open(self.store.copy_path(copy)).context("its copy cannot be read")?)),
            (_, None) => Ok(Box::new(io::empty())),
        }
    }

    fn read_blob(&self, path: &Path, blob: &str) -> GitResult<Vec<u8>> {
        let checkout = self.checkouts.around(path).ok_or("its repository is gone")?;
        Ok(checkout.repository.find_object(ObjectId::from_hex(blob.as_bytes())?)?.detach().data)
    }

    /// Keeps what is about to be overwritten, and then restores. Gives the id of that checkpoint, if there
    /// was something to keep. A change that could not be made has an `obstacle` afterwards.
    pub fn apply(&mut self) -> Result<Option<String>> {
        let locked = self.store.lock()?;
        // The disk may have changed while the user was reading.
        self.changes =
            std::mem::take(&mut self.changes).into_iter().filter_map(|old| self.change_for(old.entry)).collect();
        let present =
            |change: &Change| Some(Item::on_disk(change.path.clone(), change.present.as_ref()?, Worth::Tracked));
        let cause = format!("hookbox undo {}", self.listed.id);
        let items = self.changes.iter().filter_map(present).collect();
        let mut draft = Draft::new(Moment::Restore, &cause, &self.checkpoint.workspace, items, self.store.limits);
        let mut kept_as = None;
        if draft.is_worth_writing() {
            kept_as = draft
                .write(&locked, Some(&self.listed))
                .map_err(|fault| error!("nothing was changed, because {fault}"))?;
        }
        for change in &mut self.changes {
            if let Some((_, _, reason)) = present(change).and_then(|item| draft.missed.get(&item.key())) {
                change.obstacle = Some(format!("what is there now cannot be kept ({reason}); move it away first"));
            }
        }
        write::all(self);
        Ok(kept_as)
    }
}
