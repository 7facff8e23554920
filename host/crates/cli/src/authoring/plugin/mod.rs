//! The commands that make, build and read plugins.

pub(super) mod build;
mod folder;
pub(super) mod inspect;
mod kits;
pub(super) mod new;
pub(super) mod parse;
mod toolchain;

pub(super) use folder::{Folder, check_name};
