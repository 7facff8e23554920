//! From an agent's call to a decision: settings, approvals, the pipeline, its two back ends and the
//! log. It never prints or exits.
#![cfg_attr(not(feature = "compiler"), allow(unused, reason = "only the compiler uses some parts"))]

pub mod allow;
pub mod audit;
mod backend;
mod description;
pub mod facts;
#[cfg(feature = "compiler")]
pub mod fuzzing;
pub mod pack;
mod pipeline;
pub mod plugin;
mod policy;
mod recover;
mod report;
pub mod settings;
pub mod store;
pub mod trust;
pub mod undo;

pub use backend::wasm::{TICK, tls_client};
pub use hookbox_confine as confine;
pub use pipeline::{Hookbox, Options, Plan};
pub use policy::{Digests, PlacedException, Policy, ProjectFile};
pub use report::{Allowed, AllowedBy, HookRun, Report, RunResult, SkipCause, Skipped};
