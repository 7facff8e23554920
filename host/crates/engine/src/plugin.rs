//! Reads a plugin without running it.

pub use crate::backend::wasm::{damaged_state, is_cached};
pub use crate::description::{Description, Inspection, SECTION, inspect};
