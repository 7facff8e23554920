//! Packs: settings with their plugins and cases, in one file.

mod archive;
mod contents;
mod folder;
mod layers;
mod resolved;
mod summary;

pub(crate) use archive::is_pack;
pub(crate) use contents::{CASES, Pack};
pub(crate) use layers::fetch_packs;
pub(super) use layers::{Trial, sync_packs};
pub(crate) use resolved::Resolved;
pub(super) use summary::Difference;
pub(crate) use summary::Summary;
