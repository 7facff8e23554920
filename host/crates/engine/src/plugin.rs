//! Reads a plugin without running it.

pub use crate::backend::wasm::damaged_state;
#[cfg(feature = "compiler")]
pub use crate::backend::wasm::is_cached;
pub use crate::description::{Description, Inspection, SECTION, inspect};
