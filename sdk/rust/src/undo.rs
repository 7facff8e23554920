//! Says what a call would lose, and has copies kept for `hookbox undo`.

use crate::Host;
pub use crate::glue::hookbox::hook::undo::{GitName, Loss, Report, ResetTo, Stake};
#[cfg(target_family = "wasm")]
use crate::glue::hookbox::hook::{stakes, undo};
use std::cell::{Cell, RefCell};

impl dyn Host + '_ {
    /// Whether anything is at the path, a broken symlink included. `None` if Hookbox cannot tell.
    pub fn exists(&self, path: &str) -> Option<bool> {
        #[cfg(not(target_family = "wasm"))]
        return self.facts().undo.existing.as_ref().map(|existing| existing.contains(&self.resolve(path)));
        #[cfg(target_family = "wasm")]
        stakes::exists(path)
    }

    /// Whether the path leads to a file of the project that is just as the checked-out commit has it.
    pub fn is_committed(&self, path: &str) -> bool {
        #[cfg(not(target_family = "wasm"))]
        return self.facts().undo.committed.contains(&self.resolve(path));
        #[cfg(target_family = "wasm")]
        stakes::is_committed(path)
    }

    /// Whether the path lies in a folder that the agent made in this session, and holds nothing older.
    pub fn is_agents_own(&self, path: &str) -> bool {
        #[cfg(not(target_family = "wasm"))]
        return self.facts().undo.is_agents_own(&self.resolve(path));
        #[cfg(target_family = "wasm")]
        stakes::is_agents_own(path)
    }

    /// Keeps what these losses would cost, in one checkpoint, and gives a report for each.
    /// Without the grant `undo`, every stake is [`Stake::Unknown`].
    pub fn keep(&self, losses: &[Loss]) -> Vec<Report> {
        #[cfg(not(target_family = "wasm"))]
        return losses.iter().map(|loss| self.facts().undo.keep(loss)).collect();
        #[cfg(target_family = "wasm")]
        undo::keep(losses)
    }

    /// Marks the start of a turn, and has the project's uncommitted work kept. It needs the grant `undo`.
    ///
    /// # Errors
    /// If that could not begin.
    pub fn start_turn(&self) -> Result<(), String> {
        #[cfg(not(target_family = "wasm"))]
        return self.facts().undo.start_turn();
        #[cfg(target_family = "wasm")]
        undo::start_turn()
    }

    /// Says that the call is about to make this folder. It needs the grant `undo`.
    pub fn note_folder(&self, path: &str) {
        #[cfg(not(target_family = "wasm"))]
        self.facts().undo.noted_folders.borrow_mut().push(self.resolve(path));
        #[cfg(target_family = "wasm")]
        undo::note_folder(path);
    }
}

impl Report {
    /// A report for a unit test. If the stake is one that leaves a copy, its checkpoint is `1`.
    pub fn new(stake: Stake, names: &[&str]) -> Self {
        let is_kept = matches!(stake, Stake::Kept | Stake::WholeTree | Stake::OtherRepository);
        Self {
            stake,
            checkpoint: is_kept.then(|| "1".into()),
            names: names.iter().map(ToString::to_string).collect(),
            count: names.len() as u32,
            is_scratch: false,
            reason: None,
        }
    }
}

/// What is at stake for a [`FakeHost`](crate::testing::FakeHost). By default it cannot tell.
#[derive(Debug, Default)]
pub struct Fake {
    /// The absolute paths for which `exists` holds. With `None`, it cannot tell.
    pub existing: Option<Vec<String>>,
    /// The absolute paths for which `is_committed` holds.
    pub committed: Vec<String>,
    /// The absolute folders that the agent has made.
    pub agents_own: Vec<String>,
    /// What `keep` says of each loss.
    pub reports: Vec<(Loss, Report)>,
    /// What `keep` says of any other loss. With `None`, it cannot tell.
    pub otherwise: Option<Report>,
    /// The losses that the plugin has given to `keep`.
    pub losses: RefCell<Vec<Loss>>,
    /// The absolute folders that the plugin has given to `note_folder`.
    pub noted_folders: RefCell<Vec<String>>,
    /// How often the plugin has called `start_turn`.
    pub turns: Cell<u32>,
    /// The error that `start_turn` gives.
    pub turn_error: Option<String>,
}

#[cfg(not(target_family = "wasm"))]
impl Fake {
    fn is_agents_own(&self, path: &str) -> bool {
        self.agents_own.iter().any(|folder| std::path::Path::new(path).starts_with(folder))
    }

    fn keep(&self, loss: &Loss) -> Report {
        self.losses.borrow_mut().push(loss.clone());
        match self.reports.iter().find(|(known, _)| known == loss) {
            Some((_, report)) => report.clone(),
            None => self.otherwise.clone().unwrap_or_else(|| Report::new(Stake::Unknown, &[])),
        }
    }

    fn start_turn(&self) -> Result<(), String> {
        self.turns.set(self.turns.get() + 1);
        self.turn_error.clone().map_or(Ok(()), Err)
    }
}
