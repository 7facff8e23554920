//! Compares files with what git has of them. Git's filters are programs, so none runs: a filtered
//! file counts as changed once it has been touched.

use crate::GitResult;
use crate::checkpoint::{mode_of, open_unfollowed, read_link};
use gix::ObjectId;
use gix::bstr::{BStr, BString, ByteSlice};
use gix::index::entry::{Flags, Mode, Stage};
use gix::index::{Entry, State, extension};
use gix::objs::Kind::Blob;
use gix::worktree::stack::state::ignore::Source;
use hookbox_common::project::Head;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, SystemTime};

/// What git has of a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    /// The checked-out commit has it as it is, as this blob.
    Committed(ObjectId),
    /// Only the index has it as it is.
    Staged,
    Modified,
    Untracked,
    Ignored,
}

pub(crate) struct Checkout {
    pub root: PathBuf,
    pub repository: gix::Repository,
    pub index: gix::index::File,
    /// The paths whose entry in the index is not as the checked-out commit has it.
    staged: BTreeSet<BString>,
    excludes: RefCell<gix::worktree::Stack>,
    trusts_modes: bool,
}

/// The checkouts that have been opened. One that cannot be read counts as none, so all its files are kept.
#[derive(Default)]
pub(crate) struct Checkouts(RefCell<BTreeMap<PathBuf, Option<Rc<Checkout>>>>);

impl Checkouts {
    /// The checkout that holds the resolved `path`.
    pub(crate) fn around(&self, path: &Path) -> Option<Rc<Checkout>> {
        // A link to a checkout is no part of it.
        let start = if path.is_symlink() { path.parent()? } else { path };
        let head = Head::around(start).ok()??;
        if head.uses_reftable {
            return None;
        }
        let mut opened = self.0.borrow_mut();
        opened.entry(head.root).or_insert_with_key(|root| Checkout::open(root).ok().map(Rc::new)).clone()
    }
}

/// Whether the file at the resolved `path` is just as the checked-out commit has it.
pub fn is_committed(path: &Path) -> bool {
    match (Checkouts::default().around(path), path.symlink_metadata()) {
        (Some(checkout), Ok(file)) => matches!(checkout.standing(path, &file), Standing::Committed(_)),
        _ => false,
    }
}

impl Checkout {
    fn open(root: &Path) -> GitResult<Self> {
        let repository = gix::open(root)?;
        // Checking the index's digest would take as long as all the rest.
        let skips_digest = true;
        let (file, hash) = (repository.index_path(), repository.object_hash());
        let index = gix::index::File::at_or_default(file, hash, skips_digest, Default::default())?;
        let mut staged = BTreeSet::new();
        let head = repository.head_tree_id_or_empty()?.detach();
        let top = Folder { tree: Some(head), cached: index.tree(), entries: index.entries(), name_start: 0 };
        top.find_staged(&repository, &index, &mut staged)?;
        let excludes = repository.excludes(&index, None, Source::WorktreeThenIdMappingIfNotSkipped)?.detach().into();
        let trusts_modes = cfg!(unix) && repository.filesystem_options()?.executable_bit;
        Ok(Self { root: root.into(), repository, index, staged, excludes, trusts_modes })
    }

    /// Git's name for a path in this checkout.
    pub(crate) fn name_of(&self, path: &Path) -> BString {
        let name = path.as_os_str().as_encoded_bytes().get(self.root.as_os_str().len() + 1..).unwrap_or_default();
        gix::path::to_unix_separators_on_windows(name.as_bstr()).into_owned()
    }

    /// Whether git tracks the folder, or anything in it.
    pub(crate) fn tracks(&self, folder: &Path) -> bool {
        folder == self.root || self.index.path_is_directory(self.name_of(folder).as_ref())
    }

    pub(crate) fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let mode = if is_folder { Mode::DIR } else { Mode::FILE };
        let mut excludes = self.excludes.borrow_mut();
        let found = excludes.at_entry(self.name_of(path).as_bstr(), Some(mode), &self.repository.objects);
        found.is_ok_and(|patterns| patterns.is_excluded())
    }

    pub(crate) fn standing(&self, path: &Path, file: &Metadata) -> Standing {
        let name = self.name_of(path);
        match self.index.entry_by_path(name.as_ref()) {
            None if self.ignores(path, false) => Standing::Ignored,
            None => Standing::Untracked,
            Some(entry) if !self.is_as_indexed(entry, path, file) => Standing::Modified,
            Some(_) if self.staged.contains(&name) => Standing::Staged,
            Some(entry) => Standing::Committed(entry.id),
        }
    }

    /// The staged versions at or below `start` that are neither committed nor in their file.
    pub(crate) fn only_in_index(&self, start: &Path) -> Vec<(PathBuf, &Entry)> {
        let mut versions = Vec::new();
        for name in &self.staged {
            let (Some(entry), Ok(inside)) = (self.index.entry_by_path(name.as_ref()), name.to_path()) else {
                continue;
            };
            let path: PathBuf = self.root.components().chain(inside.components()).collect();
            let is_in_file = || path.symlink_metadata().is_ok_and(|file| self.is_as_indexed(entry, &path, &file));
            if path.starts_with(start) && holds_file(entry) && !is_in_file() {
                versions.push((path, entry));
            }
        }
        versions
    }

    /// Flags such as `assume-unchanged` are passed over, since they hide changes from `git status`.
    fn is_as_indexed(&self, entry: &Entry, path: &Path, file: &Metadata) -> bool {
        let is_executable = mode_of(file) & 0o100 != 0;
        let has_other_mode =
            self.trusts_modes && file.is_file() && is_executable != (entry.mode == Mode::FILE_EXECUTABLE);
        if !holds_file(entry) || file.is_dir() || file.is_symlink() != (entry.mode == Mode::SYMLINK) || has_other_mode {
            return false;
        }
        // The index holds the last 32 bits of the size, or 0 for a file that has to be read.
        if entry.stat.size != 0 && entry.stat.size != file.len() as u32 {
            return false;
        }
        self.is_untouched(entry, file) || self.blob_of(path, file).is_ok_and(|blob| blob == entry.id)
    }

    /// Whether the file's times show that it has not been written since git looked at it.
    fn is_untouched(&self, entry: &Entry, file: &Metadata) -> bool {
        let stat = &entry.stat;
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            if (stat.ctime.secs, stat.ctime.nsecs) != (file.ctime() as u32, file.ctime_nsec() as u32) {
                return false;
            }
        }
        let written = Duration::new(stat.mtime.secs.into(), stat.mtime.nsecs);
        let indexed = self.index.timestamp();
        // A file that is as young as the index may have been written again within one tick of the clock.
        let is_older = written < Duration::new(indexed.unix_seconds() as u64, indexed.nanoseconds());
        is_older && stat.size == file.len() as u32 && file.modified().ok() == Some(SystemTime::UNIX_EPOCH + written)
    }

    fn blob_of(&self, path: &Path, file: &Metadata) -> GitResult<ObjectId> {
        let hash = self.repository.object_hash();
        if file.is_symlink() {
            return Ok(gix::objs::compute_hash(hash, Blob, &read_link(path)?)?);
        }
        let mut progress = gix::progress::Discard;
        Ok(gix::objs::compute_stream_hash(hash, Blob, &mut open_unfollowed(path)?, file.len(), &mut progress, || {
            false
        })?)
    }
}

/// Whether an entry of the index holds a file's contents, and is no submodule, conflict or placeholder.
fn holds_file(entry: &Entry) -> bool {
    let is_folder = entry.mode.is_submodule() || entry.mode.is_sparse();
    !is_folder && entry.stage() == Stage::Unconflicted && !entry.flags.contains(Flags::INTENT_TO_ADD)
}

/// One folder, as the checked-out commit and the index have it.
struct Folder<'a> {
    tree: Option<ObjectId>,
    /// The tree that the index is known to stand for, which spares reading an unchanged one.
    cached: Option<&'a extension::Tree>,
    entries: &'a [Entry],
    /// Where the names in this folder start, in the entries' paths.
    name_start: usize,
}

impl Folder<'_> {
    fn find_staged(
        &self,
        repository: &gix::Repository,
        index: &State,
        staged: &mut BTreeSet<BString>,
    ) -> GitResult<()> {
        let Some(tree) = self.tree else {
            staged.extend(self.entries.iter().map(|entry| entry.path(index).to_owned()));
            return Ok(());
        };
        if self.cached.is_some_and(|cached| cached.num_entries.is_some() && cached.id == tree) {
            return Ok(());
        }
        let tree = repository.find_tree(tree)?;
        let committed: BTreeMap<&BStr, _> =
            tree.decode()?.entries.into_iter().map(|item| (item.filename, item)).collect();
        let mut rest = self.entries;
        while let Some(entry) = rest.first() {
            let path = entry.path(index);
            let Some((name, _)) = path[self.name_start..].split_once_str("/") else {
                let item = committed.get(path[self.name_start..].as_bstr());
                if !item.is_some_and(|item| item.oid == entry.id && Mode::from(item.mode) == entry.mode) {
                    staged.insert(path.to_owned());
                }
                rest = &rest[1..];
                continue;
            };
            let prefix = &path[..=self.name_start + name.len()];
            let count = rest.iter().take_while(|entry| entry.path(index).starts_with(prefix)).count();
            let inner = Folder {
                tree: committed.get(name.as_bstr()).filter(|item| item.mode.is_tree()).map(|item| item.oid.to_owned()),
                cached: self.cached.and_then(|cached| cached.children.iter().find(|child| *child.name == *name)),
                entries: &rest[..count],
                name_start: prefix.len(),
            };
            inner.find_staged(repository, index, staged)?;
            rest = &rest[count..];
        }
        Ok(())
    }
}
