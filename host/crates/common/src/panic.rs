//! Turns a panic into an error.

use crate::{Error, Result, error};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs `work`, and turns a panic into an error.
pub fn without_panic<T>(work: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| describe(&*panic))
}

/// The error for a panic that has been caught.
pub fn describe(panic: &(dyn std::any::Any + Send)) -> Error {
    let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
    error!("Hookbox has a bug, which is worth reporting").with_detail(message.unwrap_or("a panic")).own()
}
