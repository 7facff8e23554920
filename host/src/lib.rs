//! Hookbox runs an agent's hooks, both shell commands and sandboxed WebAssembly components,
//! through one pipeline. This library never prints or exits.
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

pub use hookbox_agents::{Agent, Answer, Decision, Verdict};
pub use hookbox_common::Error;
pub use hookbox_engine::{HookRun, Hookbox, Options, Report, RunResult};
