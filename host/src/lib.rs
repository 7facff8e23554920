//! Hookbox runs an agent's hooks, both shell commands and sandboxed WebAssembly components,
//! through one pipeline. This library is all of it but the command line. It never prints or exits.
//!
//! An agent embeds it like this, on a Tokio runtime with its time and I/O drivers on:
//!
//! ```no_run
#![doc = include_str!("../examples/embed.rs")]
//! ```
//!
//! [`Hookbox::handle`] takes any [`Agent`]'s JSON. Its [`Report`] holds the portable [`Decision`],
//! and words it in that agent's protocol with [`Report::answer`].
#![deny(missing_docs)]

pub mod agents;
pub mod audit;
mod backend;
mod decision;
mod error;
mod event;
#[doc(hidden)]
pub mod fuzzing;
mod json;
pub mod matcher;
pub mod paths;
mod pipeline;
pub mod project;
pub mod settings;
pub mod store;
pub mod text;
pub mod trust;

pub use agents::{Ability, Agent, Answer, Call};
pub use backend::wasm::TICK;
pub use decision::{Decision, Outcome, Rewrite, ToolSelection, Verdict};
pub use error::{Error, Result};
pub use event::{Access, Event, EventKind, ModelCall, Shell, ToolCall, TouchedPath};
pub use json::EVENT_LIMIT;
pub use pipeline::{HookRun, Hookbox, Options, Plan, Report, RunResult, without_panic};

/// Reading a plugin, and what is stored for it, without running it.
pub mod plugin {
    pub use crate::backend::wasm::{Description, Inspection, SECTION, damaged_state, inspect, is_cached};
}

/// Starts an HTTP client that trusts the system's root certificates.
pub fn tls_client() -> reqwest::ClientBuilder {
    // It fails only if the program has chosen a provider already, which then stays.
    #[allow(deprecated, reason = "the other provider needs a much heavier C build on every platform")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder().user_agent(concat!("hookbox/", env!("CARGO_PKG_VERSION")))
}

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
