//! End-to-end tests, through the real executables and real components. They are one binary,
//! since linking takes longer than most of them do.

mod agents;
mod authoring;
mod compat;
mod confinement;
mod facts;
mod guards;
mod layout;
mod library;
mod logs;
mod pack_sources;
mod packages;
mod pipeline;
mod releases;
mod sandbox;
mod setup;
mod stakes;
mod support;
mod team;
mod undo;
