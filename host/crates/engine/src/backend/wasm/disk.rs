//! Bounds what a guest adds to its `write` folders in one event. WASI has no such limit.

use super::file_rules::{Answer, Handle, Store, answer};
use super::guest::Guest;
use crate::settings::Limits;
use bytes::Bytes;
use hookbox_common::{Result, bail, text};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use wasmtime::component::{LinkerInstance, Resource};
use wasmtime_wasi::filesystem::WasiFilesystemView;
use wasmtime_wasi::p2::bindings::filesystem::types::HostDescriptor;
use wasmtime_wasi::p2::{DynOutputStream, FsResult, OutputStream, Pollable, StreamError, StreamResult};

/// What a new file or folder counts as, so that empty ones are not free.
pub(super) const ENTRY_SIZE: u64 = 4096;

/// The running total, which the guest's open streams share.
#[derive(Clone)]
pub(super) struct Budget {
    limit: usize,
    used: Arc<AtomicU64>,
}

impl Budget {
    pub(super) fn new(limits: &Limits) -> Self {
        Self { limit: (limits.write_mib as usize) << 20, used: Arc::default() }
    }

    pub(super) fn spend(&self, bytes: u64) -> Result<()> {
        let used = self.used.load(Relaxed).saturating_add(bytes);
        if used > self.limit as u64 {
            bail!("it went past its write limit of {} (`limits.writeMiB` raises it)", text::size(self.limit));
        }
        self.used.store(used, Relaxed);
        Ok(())
    }
}

pub(super) fn meter(types: &mut LinkerInstance<Guest>) -> wasmtime::Result<()> {
    types.func_wrap_async("[method]descriptor.write", |store, call| Box::new(write(store, call)))?;
    types.func_wrap_async("[method]descriptor.set-size", |store, call| Box::new(set_size(store, call)))?;
    types.func_wrap_async("[method]descriptor.write-via-stream", |store, call| Box::new(stream_at(store, call)))?;
    types.func_wrap("[method]descriptor.append-via-stream", |mut store, (file,): (Handle,)| {
        let stream = store.data_mut().filesystem().append_via_stream(file);
        metered(store.data_mut(), stream)
    })
}

async fn write(mut store: Store<'_>, (file, bytes, offset): (Handle, Vec<u8>, u64)) -> Answer<u64> {
    let guest = store.data_mut();
    spend_on_gap(guest, &file, offset).await?;
    guest.disk.spend(bytes.len() as u64)?;
    let written = guest.filesystem().write(file, bytes, offset).await;
    answer(guest, written)
}

async fn set_size(mut store: Store<'_>, (file, size): (Handle, u64)) -> Answer<()> {
    let guest = store.data_mut();
    spend_on_gap(guest, &file, size).await?;
    let resized = guest.filesystem().set_size(file, size).await;
    answer(guest, resized)
}

async fn stream_at(mut store: Store<'_>, (file, offset): (Handle, u64)) -> Answer<Resource<DynOutputStream>> {
    let guest = store.data_mut();
    spend_on_gap(guest, &file, offset).await?;
    let stream = guest.filesystem().write_via_stream(file, offset);
    metered(guest, stream)
}

/// Many file systems fill the space between a file's end and a write beyond it.
async fn spend_on_gap(guest: &mut Guest, file: &Handle, offset: u64) -> Result<()> {
    let size = guest.filesystem().stat(Resource::new_borrow(file.rep())).await.map_or(0, |stat| stat.size);
    guest.disk.spend(offset.saturating_sub(size))
}

fn metered(guest: &mut Guest, mut stream: FsResult<Resource<DynOutputStream>>) -> Answer<Resource<DynOutputStream>> {
    if let Ok(plain) = stream {
        let inner = guest.table.delete(plain)?;
        stream = Ok(guest.table.push(Box::new(Metered { inner, budget: guest.disk.clone() }) as DynOutputStream)?);
    }
    answer(guest, stream)
}

struct Metered {
    inner: DynOutputStream,
    budget: Budget,
}

#[wasmtime_wasi::async_trait]
impl OutputStream for Metered {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.budget.spend(bytes.len() as u64).map_err(|fault| StreamError::Trap(fault.into()))?;
        self.inner.write(bytes)
    }

    fn flush(&mut self) -> StreamResult<()> {
        self.inner.flush()
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        self.inner.check_write()
    }

    async fn cancel(&mut self) {
        self.inner.cancel().await;
    }
}

#[wasmtime_wasi::async_trait]
impl Pollable for Metered {
    async fn ready(&mut self) {
        self.inner.ready().await;
    }
}
