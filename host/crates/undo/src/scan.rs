//! Walks the files at and below a path, and picks those that a loss reaches.

use crate::checkout::{Checkout, Checkouts, Standing};
use crate::draft::{Item, Worth};
use crate::targets::means_missing;
use crate::{Entry, GitResult, Kind, Limits, Stake, Workspace, build_folders, tips};
use gix::index::State;
use gix::index::entry::Mode;
use std::collections::VecDeque;
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// A walk ends once it has picked this many things. Those nearest to its start are found first.
const ITEM_LIMIT: usize = 200_000;

/// Which files a loss reaches.
#[derive(Clone, Copy)]
pub(crate) enum Reach<'a> {
    /// All, with the history of the repositories among them.
    Everything,
    /// The same, without what git makes when it adds a worktree.
    Worktree,
    /// All but the committed ones, and nothing in a `.git`.
    Contents,
    /// What `git status` shows, in nested repositories too.
    Uncommitted,
    /// The changed files, and the untracked ones that are in the way of the index's.
    Unstaged,
    /// The changed and staged files, and the untracked ones that are in the way of this commit's.
    Differing(&'a State),
    /// The versions that only the index has.
    Index,
    Untracked,
    Ignored,
}

/// What has been found for one loss.
#[derive(Default)]
pub(crate) struct Findings {
    pub items: Vec<Item>,
    /// What the loss costs at least, if anything is at stake.
    pub extent: Stake,
    /// What could not be looked at, by name, with the stake and the reason.
    pub gaps: Vec<(String, Stake, String)>,
}

impl Findings {
    pub(crate) fn widen(&mut self, extent: Stake) {
        self.extent = self.extent.max(extent);
    }
}

pub(crate) struct Scanner<'a> {
    pub workspace: &'a Workspace,
    pub checkouts: &'a Checkouts,
    pub limits: Limits,
    /// Hookbox's state folder may lie in the project, and the store must not keep copies of itself.
    pub state_folder: PathBuf,
    pub found: Findings,
}

/// Where a walk is.
#[derive(Clone)]
struct Position<'a> {
    checkout: Option<Rc<Checkout>>,
    reach: Reach<'a>,
    /// Whether this is in another repository, which goes as a whole.
    is_in_other: bool,
    /// Within a `.git`, what its files are worth.
    history: Option<Worth>,
}

impl Scanner<'_> {
    /// Takes a resolved path in the workspace.
    pub(crate) fn scan(&mut self, start: &Path, reach: Reach) {
        // A checkout's top folder is first seen from outside, so that the walk enters it like any other.
        let is_nested = !self.workspace.is_root(start) && matches!(reach, Reach::Everything);
        let checkout = self.checkouts.around(if is_nested { start.parent().unwrap_or(start) } else { start });
        let position = Position { checkout, reach, is_in_other: false, history: None };
        self.add_staged_versions(start, &position);
        if matches!(reach, Reach::Index) || self.is_in_build_folder(start, &position) {
            return;
        }
        let mut folders = VecDeque::new();
        self.visit(start.into(), start.symlink_metadata(), &position, &mut folders);
        while let Some((folder, position)) = folders.pop_front() {
            if let Err(fault) = self.list(&folder, position, &mut folders) {
                self.add_unreadable(&folder, &fault);
            }
            if self.found.items.len() > ITEM_LIMIT {
                let reason = format!("it holds more than {ITEM_LIMIT} files");
                return self.found.gaps.push((self.workspace.name_of(start), Stake::TooMuch, reason));
            }
        }
    }

    fn is_in_build_folder(&self, path: &Path, position: &Position) -> bool {
        let top = self.workspace.root_of(path).unwrap_or(path);
        let top = position
            .checkout
            .as_ref()
            .map(|checkout| &*checkout.root)
            .filter(|root| root.starts_with(top))
            .unwrap_or(top);
        let mut above = path.ancestors().skip(1).take_while(|folder| folder.starts_with(top) && *folder != top);
        above.any(|folder| !position.tracks(folder) && build_folders::is_generated(folder, position.ignores(folder)))
    }

    fn list<'r>(
        &mut self,
        folder: &Path,
        position: Position<'r>,
        folders: &mut VecDeque<(PathBuf, Position<'r>)>,
    ) -> io::Result<()> {
        let entries = folder.read_dir()?.collect::<io::Result<Vec<_>>>()?;
        let is_checkout = position.history.is_none() && entries.iter().any(|entry| entry.file_name() == ".git");
        let Some(position) = (if is_checkout { self.enter_checkout(folder, position) } else { Some(position) }) else {
            return Ok(());
        };
        for entry in entries {
            self.visit(entry.path(), entry.metadata(), &position, folders);
        }
        Ok(())
    }

    /// Gives nothing if the loss does not reach into this checkout.
    fn enter_checkout<'r>(&mut self, root: &Path, outside: Position<'r>) -> Option<Position<'r>> {
        if outside.checkout.as_ref().is_some_and(|checkout| checkout.root == root) {
            return Some(outside);
        }
        let reach = match outside.reach {
            Reach::Everything | Reach::Worktree | Reach::Contents | Reach::Uncommitted => outside.reach,
            // `git clean -ff` deletes whole repositories.
            Reach::Untracked if !outside.tracks(root) => Reach::Everything,
            Reach::Ignored if outside.ignores(root) => Reach::Everything,
            _ => return None,
        };
        let checkout = self.checkouts.around(root).filter(|checkout| checkout.root == root);
        let inside = Position { checkout, reach, is_in_other: !self.workspace.is_root(root), history: None };
        self.add_staged_versions(root, &inside);
        Some(inside)
    }

    fn visit<'r>(
        &mut self,
        path: PathBuf,
        metadata: io::Result<Metadata>,
        position: &Position<'r>,
        folders: &mut VecDeque<(PathBuf, Position<'r>)>,
    ) {
        let metadata = match metadata {
            Ok(metadata) => metadata,
            Err(fault) => return self.add_unreadable(&path, &fault),
        };
        let mut position = position.clone();
        if position.history.is_none() && path.file_name().is_some_and(|name| name == ".git") {
            if !matches!(position.reach, Reach::Everything | Reach::Worktree) {
                return;
            }
            let Some(worth) = self.worth_of_history(&path, &metadata, position.reach) else {
                return;
            };
            position.history = Some(worth);
        }
        if metadata.is_dir() {
            if path != self.state_folder && (self.workspace.is_root(&path) || position.enters(&path)) {
                if position.reach.removes_folders() && !position.tracks_unless_doomed(&path) {
                    self.add(Item::on_disk(path.clone(), &metadata, Worth::Companion), &position);
                }
                folders.push_back((path, position));
            }
        } else if (metadata.is_file() || metadata.is_symlink())
            && let Some(item) = position.pick(path, &metadata)
        {
            self.add(item, &position);
        }
    }

    /// A repository's history is work if it has commits that no remote has. That is one thing at stake, not its files.
    fn worth_of_history(&mut self, git: &Path, metadata: &Metadata, reach: Reach) -> Option<Worth> {
        let root = git.parent()?;
        if !metadata.is_dir() {
            return matches!(reach, Reach::Everything).then_some(Worth::Companion);
        }
        if self.workspace.is_root(root) {
            return None;
        }
        let checkout = self.checkouts.around(root).filter(|checkout| checkout.root == root);
        if checkout.is_none_or(|checkout| tips::has_unpushed(&checkout.repository).unwrap_or(true)) {
            self.found.widen(Stake::OtherRepository);
            self.found.items.push(Item::on_disk(git.into(), metadata, Worth::Tracked));
        }
        Some(Worth::Companion)
    }

    fn add(&mut self, item: Item, position: &Position) {
        if position.is_in_other && item.is_at_stake() && !matches!(position.reach, Reach::Contents | Reach::Uncommitted)
        {
            self.found.widen(Stake::OtherRepository);
        }
        self.found.items.push(item);
    }

    fn add_staged_versions(&mut self, start: &Path, position: &Position) {
        let Some(checkout) = &position.checkout else {
            return;
        };
        if matches!(position.reach, Reach::Contents | Reach::Unstaged | Reach::Untracked | Reach::Ignored) {
            return;
        }
        for (path, entry) in checkout.only_in_index(start) {
            match self.staged_version(checkout, &path, entry) {
                Ok(item) => self.add(item, position),
                Err(fault) => self.add_gap(&path, format!("its staged version cannot be read: {fault}")),
            }
        }
    }

    fn staged_version(&self, checkout: &Checkout, path: &Path, staged: &gix::index::Entry) -> GitResult<Item> {
        let size = checkout.repository.find_header(staged.id)?.size();
        let mode = if staged.mode == Mode::FILE_EXECUTABLE { 0o755 } else { 0o644 };
        // The file may be private, and the index does not say.
        let mode = path.metadata().map_or(mode, |file| mode & (crate::checkpoint::mode_of(&file) | 0o700));
        let entry = Entry::new(path.into(), Kind::Staged { blob: staged.id.to_string() }, mode, size);
        let mut item = Item::new(entry, Worth::Tracked);
        if size <= self.limits.of_checkpoint() {
            item.contents = Some(checkout.repository.find_object(staged.id)?.detach().data);
        }
        Ok(item)
    }

    fn add_unreadable(&mut self, path: &Path, fault: &io::Error) {
        if !means_missing(fault) {
            self.add_gap(path, format!("it cannot be read: {fault}"));
        }
    }

    fn add_gap(&mut self, path: &Path, reason: String) {
        self.found.gaps.push((self.workspace.name_of(path), Stake::Failed, reason));
    }
}

impl Reach<'_> {
    fn removes_folders(self) -> bool {
        !matches!(self, Self::Contents | Self::Unstaged | Self::Differing(_) | Self::Index)
    }
}

impl Position<'_> {
    fn tracks(&self, folder: &Path) -> bool {
        self.checkout.as_ref().is_some_and(|checkout| checkout.tracks(folder))
    }

    /// A folder with tracked files in it stays, unless everything goes.
    fn tracks_unless_doomed(&self, folder: &Path) -> bool {
        !matches!(self.reach, Reach::Everything) && self.tracks(folder)
    }

    fn ignores(&self, folder: &Path) -> bool {
        self.checkout.as_ref().is_some_and(|checkout| checkout.ignores(folder, true))
    }

    /// Whether git would overwrite or delete this untracked path, to make room for the files that it writes.
    fn is_in_the_way(&self, path: &Path) -> bool {
        let Some(checkout) = &self.checkout else {
            return false;
        };
        let written = if let Reach::Differing(commit) = self.reach { commit } else { &checkout.index };
        let name = checkout.name_of(path);
        written.entry_by_path(name.as_ref()).is_some() || written.file_directory_conflict(name.as_ref()).is_some()
    }

    fn enters(&self, folder: &Path) -> bool {
        if self.history.is_some() || self.tracks(folder) {
            return true;
        }
        let is_ignored = self.ignores(folder);
        let is_reached = match self.reach {
            Reach::Everything | Reach::Worktree | Reach::Contents | Reach::Ignored => true,
            Reach::Uncommitted | Reach::Untracked => !is_ignored,
            Reach::Unstaged | Reach::Differing(_) | Reach::Index => self.is_in_the_way(folder),
        };
        is_reached && (!build_folders::is_generated(folder, is_ignored) || folder.join(".git").exists())
    }

    fn pick(&self, path: PathBuf, file: &Metadata) -> Option<Item> {
        if let Some(worth) = self.history {
            return Some(Item::on_disk(path, file, worth));
        }
        let standing = self.checkout.as_ref().map_or(Standing::Untracked, |checkout| checkout.standing(&path, file));
        let is_reached = match (standing, self.reach) {
            (Standing::Committed(blob), Reach::Everything) => return Some(Item::committed(path, file, blob)),
            (Standing::Committed(_), _) | (_, Reach::Index) => false,
            (_, Reach::Everything | Reach::Worktree | Reach::Contents) => true,
            (_, Reach::Uncommitted) => standing != Standing::Ignored,
            (_, Reach::Untracked) => standing == Standing::Untracked,
            (_, Reach::Ignored) => standing == Standing::Ignored,
            (Standing::Modified, _) => true,
            (Standing::Staged, reach) => matches!(reach, Reach::Differing(_)),
            (Standing::Untracked | Standing::Ignored, _) => self.is_in_the_way(&path),
        };
        let is_tracked = matches!(standing, Standing::Staged | Standing::Modified);
        if !is_reached || (!is_tracked && build_folders::is_generated_file(&path)) {
            return None;
        }
        Some(Item::on_disk(path, file, if is_tracked { Worth::Tracked } else { Worth::Untracked }))
    }
}
