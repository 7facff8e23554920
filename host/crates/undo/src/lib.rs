//! Works out what a call would lose, keeps copies of that, and brings them back.
//!
//! It only ever reads a repository, and runs no program that a config names.

mod any_path;
mod assess;
mod build_folders;
mod checkout;
mod checkpoint;
mod draft;
mod keep;
mod loss;
mod notes;
mod pack;
mod restore;
mod scan;
mod store;
mod sweep;
mod targets;
#[cfg(test)]
mod tests;
mod tips;
mod workspace;

pub use any_path::AnyPath;
pub use checkout::is_committed;
pub use checkpoint::{Checkpoint, Entry, Kind, Listed, Moment};
pub use keep::{Request, keep, keep_uncommitted};
pub use loss::{Loss, Report, Stake};
pub use notes::Notes;
pub use restore::{Change, Restoration};
pub use store::{Limits, Store};
pub use targets::exists;
pub use workspace::Workspace;

/// The git library has several error types.
type GitResult<T> = Result<T, Box<dyn std::error::Error>>;
