//! Settings files, and the policy that their layers add up to.

mod defaults;
mod grants;
mod hook;
pub mod module;
pub mod parse;
mod policy;
mod types;

pub use defaults::GUARDS;
pub use grants::{AllowedGrants, Grant, GrantName, Grants};
pub use hook::{Hook, Layer, Origin, Standing};
pub use policy::{Policy, read};
pub use types::{Defaults, Definition, Entry, EntryKind, Group, Limits, LogSettings, OnFailure, Root};
