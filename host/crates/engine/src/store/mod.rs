//! Hookbox's own files: where they are, and how they are read and written.

mod dirs;
pub mod files;
pub(crate) mod lease;
pub(crate) mod memo;

pub use dirs::Dirs;
pub use hookbox_common::owner;
