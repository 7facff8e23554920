//! The threads that judge events. Reading files and running plugins would stall the caller's executor.

use hookbox_common::{Context, Error, Result, without_panic};
use std::sync::OnceLock;
use tokio::runtime::{Builder, Runtime};
use tokio::task::AbortHandle;

/// No more plugins than this run at once, so further threads would be idle.
const MOST_THREADS: usize = 16;
/// With two, one event that waits for a file does not hold up the others.
const FEWEST_THREADS: usize = 2;

/// It is empty as long as the threads could not be started.
pub(crate) struct Workers(OnceLock<Runtime>);

/// Stops a task when its caller no longer waits for it, which also kills its command hooks.
struct AbortOnDrop(AbortHandle);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Workers {
    pub(crate) fn start() -> Self {
        let workers = Self(OnceLock::new());
        // After a failure, each event tries again and reports the cause.
        _ = workers.runtime();
        workers
    }

    pub(crate) async fn run<T: Send + 'static>(&self, work: impl Future<Output = T> + Send + 'static) -> Result<T> {
        let task = self.runtime()?.spawn(work);
        let _abort = AbortOnDrop(task.abort_handle());
        task.await.context("Hookbox's thread stopped").map_err(Error::own)
    }

    fn runtime(&self) -> Result<&Runtime> {
        if let Some(runtime) = self.0.get() {
            return Ok(runtime);
        }
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let mut builder = Builder::new_multi_thread();
        builder.enable_all().thread_name("hookbox").worker_threads(cores.clamp(FEWEST_THREADS, MOST_THREADS));
        // Tokio panics if it gets no thread, or no descriptors for its signals.
        let built = without_panic(|| builder.build().map_err(Error::new)).flatten();
        let runtime = built.context("Hookbox could not start its threads").map_err(Error::own)?;
        if let Err(spare) = self.0.set(runtime) {
            spare.shutdown_background();
        }
        self.runtime()
    }
}

impl Drop for Workers {
    /// Dropping a runtime waits for its threads, and panics inside another runtime.
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}
