//! Makes a checkpoint of the things that have been found, as far as they fit.

use crate::checkpoint::{FORMAT_VERSION, open_unfollowed, project_key, read_link};
use crate::loss::NAME_LIMIT;
use crate::store::{Copied, Locked, size_on_disk};
use crate::{AnyPath, Checkpoint, Entry, Kind, Limits, Listed, Moment, Stake, Workspace};
use hookbox_common::private::Stamp;
use hookbox_common::{Context, Result, text};
use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

const COPY_LIMIT: usize = 20_000;
const TIME_LIMIT: Duration = Duration::from_secs(20);
/// What an entry takes in its checkpoint's file, beside its path.
const ENTRY_SIZE: u64 = 256;
const ID_LENGTH: usize = 7;

/// How much it matters that something is kept, from the most to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Worth {
    /// Changes to tracked files, and commits.
    Tracked,
    Untracked,
    /// The tip of a branch whose commits are safe.
    Name,
    /// It is kept only with other things, so that a folder comes back whole.
    Companion,
}

/// Something to keep.
#[derive(Debug, Clone)]
pub(crate) struct Item {
    pub entry: Entry,
    pub worth: Worth,
    /// The contents of what is no file on the disk.
    pub contents: Option<Vec<u8>>,
}

pub(crate) type Key = (AnyPath, Kind);

impl Item {
    pub(crate) fn new(entry: Entry, worth: Worth) -> Self {
        Self { entry, worth, contents: None }
    }

    pub(crate) fn on_disk(path: PathBuf, found: &Metadata, worth: Worth) -> Self {
        Self::new(Entry::of(path, found), worth)
    }

    pub(crate) fn committed(path: PathBuf, file: &Metadata, blob: gix::ObjectId) -> Self {
        let mut item = Self::on_disk(path, file, Worth::Companion);
        if file.is_file() {
            item.entry.kind = Kind::Committed { blob: blob.to_string() };
            item.entry.stamp = None;
        }
        item
    }

    pub(crate) fn is_at_stake(&self) -> bool {
        self.worth <= Worth::Untracked
    }

    pub(crate) fn key(&self) -> Key {
        (self.entry.path.clone(), self.entry.kind.clone())
    }

    fn size_of_entry(&self) -> u64 {
        ENTRY_SIZE + self.entry.path.as_os_str().len() as u64
    }

    fn size_of_copy(&self) -> u64 {
        if self.entry.needs_copy() { size_on_disk(self.entry.size) } else { 0 }
    }
}

/// A checkpoint that is yet to be written.
pub(crate) struct Draft<'a> {
    moment: Moment,
    cause: &'a str,
    workspace: &'a Workspace,
    chosen: Vec<Item>,
    /// What is not kept, with its name, the stake and the reason.
    pub missed: BTreeMap<Key, (String, Stake, String)>,
}

impl<'a> Draft<'a> {
    /// Chooses what fits: first what matters most, and of that the smallest, so that a huge file costs no other its copy.
    pub(crate) fn new(
        moment: Moment,
        cause: &'a str,
        workspace: &'a Workspace,
        mut items: Vec<Item>,
        limits: Limits,
    ) -> Self {
        items.sort_by(|one, other| {
            (&one.entry.path, &one.entry.kind, one.worth).cmp(&(&other.entry.path, &other.entry.kind, other.worth))
        });
        items.dedup_by(|later, earlier| {
            later.entry.path == earlier.entry.path && later.entry.kind == earlier.entry.kind
        });
        items.sort_by_key(|item| (item.worth, item.entry.size));
        let mut draft = Self { moment, cause, workspace, chosen: Vec::new(), missed: BTreeMap::new() };
        let mut room = limits.of_checkpoint();
        let mut copies = 0;
        for item in items {
            let size = item.size_of_copy().saturating_add(item.size_of_entry());
            if size > room {
                let limit = text::size(limits.of_checkpoint() as usize);
                draft.miss(
                    &item,
                    Stake::TooMuch,
                    format!("a checkpoint holds at most {limit}, a quarter of `undo.maxMiB`"),
                );
            } else if item.entry.needs_copy() && copies == COPY_LIMIT {
                draft.miss(&item, Stake::TooMuch, format!("a checkpoint holds at most {COPY_LIMIT} files"));
            } else {
                room -= size;
                copies += usize::from(item.entry.needs_copy());
                draft.chosen.push(item);
            }
        }
        draft
    }

    fn miss(&mut self, item: &Item, stake: Stake, reason: String) {
        self.missed.insert(item.key(), (item.entry.name(self.workspace), stake, reason));
    }

    pub(crate) fn is_worth_writing(&self) -> bool {
        self.chosen.iter().any(|item| item.worth != Worth::Companion)
    }

    /// Notes that nothing is kept after all.
    pub(crate) fn fail(&mut self, reason: &str) {
        for item in std::mem::take(&mut self.chosen) {
            self.miss(&item, Stake::Failed, reason.into());
        }
    }

    /// Gives the checkpoint's id, unless nothing could be copied. Making room does not drop the `spared` checkpoint.
    pub(crate) fn write(&mut self, locked: &Locked, spared: Option<&Listed>) -> Result<Option<String>> {
        let previous = locked.store.latest(self.workspace.root(), self.moment);
        if let Some((_, previous)) = &previous {
            self.reuse_copies(previous);
        }
        let uncopied = self.chosen.iter().filter(|item| item.entry.copy.is_none());
        let planned = uncopied.map(Item::size_of_copy).chain(self.chosen.iter().map(Item::size_of_entry)).sum();
        let usage = locked.make_room(planned, spared)?;
        let added = self.copy_all(locked);
        let written = if self.is_worth_writing() { self.write_entries(locked, previous).map(Some) } else { Ok(None) };
        let Ok(Some((id, size))) = written else {
            for copy in added {
                _ = fs::remove_file(locked.store.copy_path(&copy.digest));
            }
            _ = locked.record(usage, 0);
            return written.map(|_| None).context("the checkpoint cannot be written");
        };
        _ = locked.record(usage, size + added.iter().map(|copy| size_on_disk(copy.size)).sum::<u64>());
        Ok(Some(id))
    }

    /// Takes over the copies of the files that have not been written since.
    fn reuse_copies(&mut self, previous: &Checkpoint) {
        let stamped = previous.entries.iter().filter(|entry| entry.stamp.is_some());
        let known: BTreeMap<_, _> = stamped.map(|entry| (entry.path.as_os_str(), entry)).collect();
        for Item { entry, .. } in &mut self.chosen {
            if let Some(old) = known.get(entry.path.as_os_str()).filter(|old| old.stamp == entry.stamp) {
                entry.copy.clone_from(&old.copy);
            }
        }
    }

    /// Gives the copies that are new to the store.
    fn copy_all(&mut self, locked: &Locked) -> Vec<Copied> {
        let started = Instant::now();
        let mut added = Vec::new();
        for mut item in std::mem::take(&mut self.chosen) {
            let is_copied = item.entry.copy.as_ref().is_some_and(|copy| locked.has_copy(copy, item.entry.size));
            if is_copied || !item.entry.needs_copy() {
                self.chosen.push(item);
            } else if started.elapsed() > TIME_LIMIT {
                self.miss(&item, Stake::TooMuch, format!("copying takes more than {} seconds", TIME_LIMIT.as_secs()));
            } else {
                match copy(&mut item, locked) {
                    Ok(copied) => {
                        item.entry.copy = Some(copied.digest.clone());
                        item.entry.size = copied.size;
                        self.chosen.push(item);
                        if copied.is_new {
                            added.push(copied);
                        }
                    }
                    Err(fault) => self.miss(&item, Stake::Failed, format!("copying failed: {fault}")),
                }
            }
        }
        added
    }

    /// Gives the id, and the space that the checkpoint's file adds. One that only repeats the previous takes its place.
    fn write_entries(&self, locked: &Locked, previous: Option<(Listed, Checkpoint)>) -> io::Result<(String, u64)> {
        let mut entries: Vec<Entry> = self.chosen.iter().map(|item| item.entry.clone()).collect();
        entries.sort_by(|one, other| (&one.path, &one.kind).cmp(&(&other.path, &other.kind)));
        let checkpoint = Checkpoint {
            version: FORMAT_VERSION,
            cause: self.cause.into(),
            workspace: self.workspace.clone(),
            entries,
            left_out: self.missed.values().take(NAME_LIMIT).map(|(name, ..)| name.clone()).collect(),
            left_out_count: self.missed.len(),
        };
        let time = SystemTime::now();
        let project = project_key(self.workspace.root());
        let repeated = previous.filter(|(_, previous)| is_repeat(&checkpoint, previous)).map(|(listed, _)| listed);
        let id = match &repeated {
            Some(listed) => listed.id.clone(),
            None => {
                let now = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_nanos();
                text::key([project.as_bytes(), &now.to_le_bytes()])[..ID_LENGTH].into()
            }
        };
        let listed = Listed { time, project, moment: self.moment, id };
        let bytes = serde_json::to_vec(&checkpoint)?;
        locked.write(&locked.store.checkpoint_path(&listed), &bytes)?;
        let has_replaced = repeated.is_some_and(|old| fs::remove_file(locked.store.checkpoint_path(&old)).is_ok());
        Ok((listed.id, if has_replaced { 0 } else { size_on_disk(bytes.len() as u64) }))
    }
}

fn is_repeat(new: &Checkpoint, old: &Checkpoint) -> bool {
    let is_same = |(new, old): (&Entry, &Entry)| {
        new.path == old.path && new.kind == old.kind && new.mode == old.mode && new.copy == old.copy
    };
    new.cause == old.cause
        && new.entries.len() == old.entries.len()
        && new.entries.iter().zip(&old.entries).all(is_same)
}

fn copy(item: &mut Item, locked: &Locked) -> io::Result<Copied> {
    let entry = &mut item.entry;
    // A file that is this young may be written again and keep its stamp.
    entry.stamp = entry.stamp.filter(Stamp::is_settled);
    match (&item.contents, &entry.kind) {
        (Some(contents), _) => locked.add_copy(&contents[..]),
        (None, Kind::Link) => locked.add_copy(&read_link(&entry.path)?[..]),
        (None, _) => {
            let file = open_unfollowed(&entry.path)?;
            // A log may grow as fast as it is read.
            let size = file.metadata()?.len();
            locked.add_copy(file.take(size))
        }
    }
}
