//! Lists a folder for a guest a little at a time. WASI's own listing holds the whole folder in the
//! host's memory, once for each handle, where the guest's memory limit does not count it.

use super::file_rules::{Answer, Handle, Store, answer};
use super::guest::Guest;
use cap_std::fs::{Dir, DirEntry, ReadDir};
use std::collections::VecDeque;
use wasmtime::component::{LinkerInstance, Resource, ResourceType};
use wasmtime_wasi::filesystem::Descriptor;
use wasmtime_wasi::p2::FsResult;
use wasmtime_wasi::p2::bindings::filesystem::types::{DescriptorType, DirectoryEntry, ErrorCode};

/// How many entries are read ahead. Each batch is a trip to another thread, where a slow disk
/// cannot keep the timeout from firing.
const BATCH: usize = 128;

struct Listing {
    ahead: VecDeque<FsResult<DirectoryEntry>>,
    /// The rest of the folder. It is closed as soon as it has been read to its end.
    rest: Option<ReadDir>,
}

pub(super) fn define(types: &mut LinkerInstance<Guest>) -> wasmtime::Result<()> {
    types.resource("directory-entry-stream", ResourceType::host::<Listing>(), |mut store, id| {
        store.data_mut().table.delete(Resource::<Listing>::new_own(id))?;
        Ok(())
    })?;
    types.func_wrap_async("[method]descriptor.read-directory", |store, call| Box::new(open(store, call)))?;
    let next_entry = "[method]directory-entry-stream.read-directory-entry";
    types.func_wrap_async(next_entry, |store, call| Box::new(next(store, call)))
}

async fn open(mut store: Store<'_>, (folder,): (Handle,)) -> Answer<Resource<Listing>> {
    let guest = store.data_mut();
    let Descriptor::Dir(folder) = guest.table.get(&folder)? else {
        return Ok((Err(ErrorCode::NotDirectory),));
    };
    let folder = folder.dir.clone();
    let start = move || Dir::reopen_dir(&*folder)?.entries().map(read_batch);
    let listing = match tokio::task::spawn_blocking(start).await? {
        Ok(listing) => Ok(guest.table.push(listing)?),
        Err(fault) if super::failure::is_shortage(&fault) => return Err(fault.into()),
        Err(fault) => Err(fault.into()),
    };
    answer(guest, listing)
}

async fn next(mut store: Store<'_>, (listing,): (Resource<Listing>,)) -> Answer<Option<DirectoryEntry>> {
    let guest = store.data_mut();
    let listing = guest.table.get_mut(&listing)?;
    if listing.ahead.is_empty()
        && let Some(rest) = listing.rest.take()
    {
        *listing = tokio::task::spawn_blocking(|| read_batch(rest)).await?;
    }
    let entry = listing.ahead.pop_front().transpose();
    answer(guest, entry)
}

fn read_batch(mut folder: ReadDir) -> Listing {
    let ahead: VecDeque<_> = folder.by_ref().take(BATCH).map(|entry| describe(&entry?)).collect();
    let has_more = ahead.len() == BATCH;
    Listing { ahead, rest: has_more.then_some(folder) }
}

fn describe(entry: &DirEntry) -> FsResult<DirectoryEntry> {
    // Some file systems list no types, and a file may be deleted before it is asked for its own.
    let kind = entry.metadata().map(|file| file.file_type()).or_else(|_| entry.file_type())?;
    let type_ = if kind.is_dir() {
        DescriptorType::Directory
    } else if kind.is_symlink() {
        DescriptorType::SymbolicLink
    } else if kind.is_file() {
        DescriptorType::RegularFile
    } else {
        DescriptorType::Unknown
    };
    let name = entry.file_name().into_string().map_err(|_| ErrorCode::IllegalByteSequence)?;
    Ok(DirectoryEntry { type_, name })
}
