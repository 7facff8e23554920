//! Running totals of what a guest uses up. Passing a limit stops the guest.

use super::{engine, failure};
use crate::settings::Limits;
use bytes::Bytes;
use hookbox_common::{Result, bail, error, text};
use std::sync::{Arc, Mutex, PoisonError};
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamError, StreamResult};

/// Sums the growth of all memories and all tables. Wasmtime's own limits apply to each alone.
pub(super) struct Meter {
    memory_limit: usize,
    memory_used: usize,
    table_limit: usize,
    table_used: usize,
}

impl Meter {
    pub(super) fn new(limits: &Limits, event_size: usize) -> Self {
        Self {
            memory_limit: (limits.memory_mib as usize + ((event_size * 4) >> 20)) << 20,
            memory_used: 0,
            table_limit: limits.table_elements as usize,
            table_used: 0,
        }
    }
}

impl wasmtime::ResourceLimiter for Meter {
    fn memory_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> wasmtime::Result<bool> {
        // The guest's own maximum refuses this, so nothing is used up.
        if maximum.is_some_and(|maximum| desired > maximum && maximum < self.memory_limit) {
            return Ok(false);
        }
        self.memory_used = self.memory_used.saturating_add(desired - current);
        if self.memory_used > self.memory_limit {
            let limit = text::size(self.memory_limit);
            return Err(error!("it went past its memory limit of {limit} (`limits.memoryMiB` raises it)").into());
        }
        Ok(true)
    }

    /// Otherwise the guest would be told that it has no more room, and be blamed for crashing.
    fn memory_grow_failed(&mut self, fault: wasmtime::Error) -> wasmtime::Result<()> {
        if failure::is_shortage(&fault) { Err(fault) } else { Ok(()) }
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.table_used = self.table_used.saturating_add(desired - current);
        if self.table_used > self.table_limit {
            let limit = self.table_limit;
            return Err(
                error!("it went past its table limit of {limit} elements (`limits.tableElements` raises it)").into()
            );
        }
        Ok(true)
    }

    fn instances(&self) -> usize {
        engine::INSTANCES as usize
    }

    fn tables(&self) -> usize {
        engine::TABLES as usize
    }

    fn memories(&self) -> usize {
        engine::MEMORIES as usize
    }
}

/// The guest's log, stdout and stderr, as one text.
#[derive(Clone)]
pub(super) struct Log {
    bytes: Arc<Mutex<Vec<u8>>>,
    limit: usize,
}

impl Log {
    pub(super) fn new(limits: &Limits) -> Self {
        Self { bytes: Arc::default(), limit: (limits.log_kib as usize) << 10 }
    }

    pub(super) fn append(&self, more: &[u8]) -> Result<()> {
        let mut bytes = self.bytes.lock().unwrap_or_else(PoisonError::into_inner);
        if bytes.len() + more.len() > self.limit {
            bail!("it went past its log limit of {} (`limits.logKiB` raises it)", text::size(self.limit));
        }
        bytes.extend_from_slice(more);
        Ok(())
    }

    pub(super) fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes.lock().unwrap_or_else(PoisonError::into_inner)).into()
    }
}

impl IsTerminal for Log {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Log {
    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }

    /// Only WASI 0.3 asks for this, and it is not linked.
    fn async_stream(&self) -> Box<dyn tokio::io::AsyncWrite + Send + Sync> {
        Box::new(tokio::io::sink())
    }
}

impl OutputStream for Log {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.append(&bytes).map_err(|fault| StreamError::Trap(fault.into()))
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(64 << 10)
    }
}

#[wasmtime_wasi::async_trait]
impl Pollable for Log {
    async fn ready(&mut self) {}
}
