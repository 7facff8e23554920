//! Lets a command wait for async work.

use hookbox_run::event;

/// Runs the library's async work from a command.
pub(crate) fn block_on<T>(work: impl Future<Output = T>) -> anyhow::Result<T> {
    let runtime = event::runtime(true)?;
    let result = runtime.block_on(work);
    runtime.shutdown_background();
    Ok(result)
}
