//! A plugin's timeout, which stands still while the plugin waits its turn behind other runs of it.

use super::engine::TICK;
use std::cell::Cell;
use std::pin::pin;
use std::time::Duration;
use tokio::time::{Instant, timeout_at};

tokio::task_local! {
    /// When the running plugin's time is up. There is no such moment while it waits.
    static DEADLINE: Cell<Option<Instant>>;
}

/// Runs `work`, unless it takes longer than `limit`.
pub(super) async fn within<T>(limit: Duration, work: impl Future<Output = T>) -> Option<T> {
    let mut work = pin!(work);
    let watched = async {
        loop {
            let next_look = DEADLINE.with(Cell::get).unwrap_or_else(|| Instant::now() + TICK);
            if let Ok(result) = timeout_at(next_look, &mut work).await {
                return Some(result);
            }
            if DEADLINE.with(Cell::get).is_some_and(|deadline| deadline <= Instant::now()) {
                return None;
            }
        }
    };
    DEADLINE.scope(Cell::new(Some(Instant::now() + limit)), watched).await
}

/// Waits without using up the time of the plugin that is running.
pub(super) async fn uncounted<T>(wait: impl Future<Output = T>) -> T {
    let started = Instant::now();
    let deadline = DEADLINE.try_with(Cell::take).ok().flatten();
    let result = wait.await;
    if let Some(deadline) = deadline {
        DEADLINE.with(|moment| moment.set(Some(deadline + started.elapsed())));
    }
    result
}
