//! Settings files, and the hooks that they define.

pub mod condition;
pub(crate) mod defaults;
mod exception;
mod grants;
mod hook;
mod in_memory;
mod include;
pub mod module;
pub mod parse;
mod pins;
mod read;
mod task;
mod types;
mod undo;

pub use defaults::GUARDS;
pub use exception::{Exception, LIFTABLE_GUARDS, ListedException};
pub use grants::{AllowedGrants, CommandHooks, Grant, GrantName, Grants};
pub use hook::{Hook, Layer, Origin, Standing};
pub use in_memory::InMemory;
pub use include::{Include, Included};
pub use pins::{ModulePin, Pins};
pub(crate) use read::PAUSE;
pub use read::read;
pub use task::Task;
pub use types::{Defaults, Definition, Entry, EntryKind, Group, HookShell, Limits, LogSettings, OnFailure, Root};
pub use undo::UndoSettings;
