//! From an agent's call to a decision: settings, approvals, the pipeline, its two back ends and the
//! log. It never prints or exits.

pub mod audit;
mod backend;
pub mod fuzzing;
mod pipeline;
pub mod settings;
pub mod store;
pub mod trust;

pub use backend::wasm::{TICK, tls_client};
pub use pipeline::{HookRun, Hookbox, Options, Plan, Report, RunResult};

/// Reading a plugin without running it.
pub mod plugin {
    pub use crate::backend::wasm::{Description, Inspection, SECTION, damaged_state, inspect, is_cached};
}
