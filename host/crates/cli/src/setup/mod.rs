//! Puts Hookbox into the agents, and proves that it works there.

mod agent_files;
mod called_tools;
mod commands;
mod convert;
mod diagnosis;
mod edits;
mod entries;
mod finding;
mod gaps;
mod health;
mod ignored_files;
mod importing;
mod installing;
mod late_answers;
mod listing;
mod outside;
mod package;
mod plugin;
mod probe;
mod program;
mod record;
mod registration;
mod replacing;
mod returning;
mod this_machine;
mod undo;

pub(crate) use commands::Command;
pub(crate) use commands::status;
pub(crate) use entries::unregistered_events;
