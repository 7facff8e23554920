//! A throwaway machine for each test, and the events and plugins that tests feed it.

mod events;
mod guests;
mod repositories;
mod world;

pub(crate) use events::*;
pub(crate) use guests::*;
pub(crate) use repositories::*;
pub(crate) use world::*;

use std::path::{Path, PathBuf};

/// A path in this repository.
pub(crate) fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

/// Asserts that text holds every one of the parts.
#[track_caller]
pub(crate) fn assert_has(text: impl AsRef<str>, parts: &[&str]) {
    for part in parts {
        assert!(text.as_ref().contains(part), "expected `{part}` in: {}", text.as_ref());
    }
}

/// Waits for what another process is about to do, which may include compiling a plugin.
#[track_caller]
pub(crate) fn eventually(mut holds: impl FnMut() -> bool) {
    for _ in 0..12_000 {
        if holds() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    panic!("it did not happen within four minutes");
}
