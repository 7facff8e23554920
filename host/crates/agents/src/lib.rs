//! The portable event and decision, and all that Hookbox knows about each agent. Nothing outside
//! this crate knows the fields of an agent's events, answers or settings.
//!
//! Each agent is one profile in `profiles/`, and one line in [`Agent::ALL`]. The modules below stand
//! in layers, and none uses a later layer.

// These take plain data, and know of no agent.
mod abilities;
mod agent_files;
mod answer;
mod decision;
mod dialect;
mod event;
mod exit_code;
mod hook_exit;
mod localise;
mod locate;
mod machine;
mod output;
mod patterns;
mod place;
pub mod setup;
mod slot;
mod tools;
pub mod transcript;

// This says what an agent, a profile and a call are.
mod agent;

// These work on whichever agent or call they are given.
mod decode;
pub mod hook_answer;
pub mod hook_input;
mod installation;
mod rewrite;

// These are the agents, and the list of them.
mod profiles;
mod registry;

// These need to know which agents there are.
pub mod borrowed;
mod carried;
mod compose;
pub mod files;
pub mod matcher;
mod outside;
mod receive;
mod second_entry;

pub use abilities::{Ability, EventSpec};
pub use agent::{Agent, Call, Evidence};
pub use answer::Answer;
pub use decision::{Decision, Outcome, Rewrite, ToolSelection, Verdict};
pub use event::{Access, Event, EventKind, ModelCall, Shell, ToolCall, TouchedPath};
pub use place::Place;
pub use registry::event_names;
