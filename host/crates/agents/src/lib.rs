//! The portable event and decision, and all that Hookbox knows about each agent. Nothing outside
//! this crate knows the fields of an agent's events, answers or settings.
//!
//! Each agent is one profile in `profiles/`, and one line in [`Agent::ALL`].

mod abilities;
mod agent;
mod answer;
pub mod borrowed;
mod call;
mod compose;
mod decision;
mod decode;
mod event;
mod exit_code;
pub mod files;
pub mod hook_answer;
pub mod hook_input;
mod localise;
mod locate;
pub mod matcher;
mod output;
mod place;
mod profile;
mod profiles;
pub mod setup;
mod slot;
mod tools;

pub use abilities::{Ability, EventSpec};
pub use agent::{Agent, event_names};
pub use answer::Answer;
pub use call::Call;
pub use decision::{Decision, Outcome, Rewrite, ToolSelection, Verdict};
pub use event::{Access, Event, EventKind, ModelCall, Shell, ToolCall, TouchedPath};
pub use place::Place;
pub use profile::Evidence;
