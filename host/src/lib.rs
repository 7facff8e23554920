//! Hookbox runs an agent's hooks, both shell commands and sandboxed WebAssembly components,
//! through one pipeline. This library never prints or exits, and works on threads of its own, so
//! any executor can await it.
//!
//! An agent embeds it like this:
//!
//! ```no_run
#![doc = include_str!("../examples/typed.rs")]
//! ```
//!
//! [`Hookbox::judge`] takes an [`Event`], and [`Hookbox::handle`] takes any [`Agent`]'s JSON. Their
//! [`Report`] holds the portable [`Decision`], and words it in that agent's protocol with
//! [`Report::answer`].
#![deny(missing_docs)]

mod agent;
mod decision;
mod error;
mod event;
mod host;
mod options;
mod report;
mod workers;

pub use agent::Agent;
pub use decision::{Decision, ToolSelection};
pub use error::{Error, ErrorKind};
pub use event::{Access, Event, EventKind, Model, Shell, Tool, ToolPath};
pub use hookbox_agents::Verdict;
pub use host::Hookbox;
pub use options::{Dirs, Options, Settings};
pub use report::{Answer, HookRun, Outcome, Report, RunResult};
