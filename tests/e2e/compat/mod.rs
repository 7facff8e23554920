//! What a release built and stored still works. `tests/compat` has the data.

mod interface;
#[cfg(target_os = "linux")]
mod machine;
#[cfg(target_os = "linux")]
mod stored;
