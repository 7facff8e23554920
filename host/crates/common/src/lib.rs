//! What every part of Hookbox needs: its error, and text, JSON, paths and projects as it reads them.

mod error;
pub mod files;
pub mod json;
pub mod owner;
pub mod panic;
pub mod paths;
pub mod private;
pub mod project;
pub mod scrub;
pub mod text;

pub use error::{Context, Error, ErrorKind, Result};
pub use panic::without_panic;

/// The settings of every property test, which make it repeatable.
#[cfg(any(test, feature = "testing"))]
pub fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
