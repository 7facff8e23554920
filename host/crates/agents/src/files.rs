//! Where the agents keep their hooks and logins.

pub use crate::agent_files::{Files, HookFile, Move, Scope, moves};

use crate::Agent;

/// The files of every agent.
pub fn all() -> impl Iterator<Item = &'static Files> {
    Agent::ALL.into_iter().map(Agent::files)
}
