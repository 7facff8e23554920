//! What a guest may not do even inside a granted folder. WASI keeps the guest itself in, but not
//! what it leaves behind for the agent and the user, who follow links and run git hooks.

use super::guest::Guest;
use super::{disk, failure, listing};
use hookbox_common::{error, paths};
use hookbox_confine::Writable;
use std::path::{Path, PathBuf};
use wasmtime::StoreContextMut;
use wasmtime::component::{Linker, Resource};
use wasmtime_wasi::filesystem::WasiFilesystemView;
use wasmtime_wasi::p2::FsResult;
use wasmtime_wasi::p2::bindings::filesystem::preopens;
use wasmtime_wasi::p2::bindings::filesystem::types::{
    Descriptor, DescriptorFlags, DescriptorType, ErrorCode, Host, HostDescriptor, NewTimestamp, OpenFlags, PathFlags,
};

/// The version under which `wasmtime-wasi` defines the interface.
const INTERFACE: &str = "wasi:filesystem/types@0.2.12";
const PREOPENS: &str = "wasi:filesystem/preopens@0.2.12";

pub(super) type Handle = Resource<Descriptor>;
pub(super) type Store<'a> = StoreContextMut<'a, Guest>;
pub(super) type Answer<T> = wasmtime::Result<(Result<T, ErrorCode>,)>;

pub(super) fn define_preopens(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    linker.instance(PREOPENS)?.func_wrap("get-directories", |mut store: Store, (): ()| {
        let guest = store.data_mut();
        let folders = preopens::Host::get_directories(&mut guest.filesystem())?;
        for (folder, name) in &folders {
            guest.opened.insert(folder.rep(), paths::resolve(Path::new(name)));
        }
        Ok((folders,))
    })
}

pub(super) fn tighten(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    let mut types = linker.instance(INTERFACE)?;
    for function in ["[method]descriptor.symlink-at", "[method]descriptor.link-at"] {
        types.func_new(function, |_, _, _, _| {
            Err(error!("it tried to create a symlink or hard link, which no plugin may").into())
        })?;
    }
    disk::meter(&mut types)?;
    listing::define(&mut types)?;
    types.func_wrap_async("[method]descriptor.open-at", |store, call| Box::new(open(store, call)))?;
    types.func_wrap_async("[method]descriptor.rename-at", |store, call| Box::new(rename(store, call)))?;
    types.func_wrap_async("[method]descriptor.unlink-file-at", |store, call| Box::new(remove_file(store, call)))?;
    types.func_wrap_async("[method]descriptor.remove-directory-at", |store, call| {
        Box::new(remove_folder(store, call))
    })?;
    types.func_wrap_async("[method]descriptor.set-times", |store, call| Box::new(set_times(store, call)))?;
    types.func_wrap_async("[method]descriptor.set-times-at", |store, call| Box::new(set_times_at(store, call)))?;
    types.func_wrap_async("[method]descriptor.create-directory-at", |store, call| Box::new(create_folder(store, call)))
}

async fn open(mut store: Store<'_>, call: (Handle, PathFlags, String, OpenFlags, DescriptorFlags)) -> Answer<Handle> {
    let (folder, path_flags, path, open_flags, flags) = call;
    let guest = store.data_mut();
    let kind = kind_of(guest, &folder, path_flags, &path).await;
    let real = locate(guest, &folder, path_flags, &path);
    let writes =
        flags.contains(DescriptorFlags::WRITE) || open_flags.intersects(OpenFlags::CREATE | OpenFlags::TRUNCATE);
    if writes {
        refuse_protected(guest, &real, Writable::may_change)?;
    }
    if open_flags.contains(OpenFlags::CREATE) {
        guest.disk.spend(kind.map_or(disk::ENTRY_SIZE, |_| 0))?;
    }
    // Opening a FIFO blocks a thread that no timeout can free.
    if !matches!(
        kind,
        None | Some(DescriptorType::RegularFile | DescriptorType::Directory | DescriptorType::SymbolicLink)
    ) {
        return Err(error!("it tried to open a FIFO, socket or device").with_detail(path).into());
    }
    let opened = guest.filesystem().open_at(folder, path_flags, path.clone(), open_flags, flags).await;
    if let Ok(file) = &opened {
        guest.opened.insert(file.rep(), real);
    }
    answer_for(guest, opened, if writes { "write" } else { "read" }, &path)
}

/// Moving a relative symlink, or a folder that holds one, changes where it leads.
async fn rename(mut store: Store<'_>, (folder, from, to_folder, to): (Handle, String, Handle, String)) -> Answer<()> {
    let guest = store.data_mut();
    refuse_protected(guest, &locate(guest, &folder, PathFlags::empty(), &from), Writable::may_replace)?;
    refuse_protected(guest, &locate(guest, &to_folder, PathFlags::empty(), &to), Writable::may_replace)?;
    if !matches!(kind_of(guest, &folder, PathFlags::empty(), &from).await, None | Some(DescriptorType::RegularFile)) {
        return Err(error!("it tried to move a folder or symlink, and may move only files").with_detail(from).into());
    }
    let renamed = guest.filesystem().rename_at(folder, from, to_folder, to.clone()).await;
    answer_for(guest, renamed, "write", &to)
}

async fn create_folder(mut store: Store<'_>, (folder, path): (Handle, String)) -> Answer<()> {
    let guest = store.data_mut();
    refuse_protected(guest, &locate(guest, &folder, PathFlags::empty(), &path), Writable::may_change)?;
    guest.disk.spend(disk::ENTRY_SIZE)?;
    let created = guest.filesystem().create_directory_at(folder, path.clone()).await;
    answer_for(guest, created, "write", &path)
}

async fn remove_file(mut store: Store<'_>, (folder, path): (Handle, String)) -> Answer<()> {
    let guest = store.data_mut();
    refuse_protected(guest, &locate(guest, &folder, PathFlags::empty(), &path), Writable::may_replace)?;
    let removed = guest.filesystem().unlink_file_at(folder, path.clone()).await;
    answer_for(guest, removed, "write", &path)
}

async fn remove_folder(mut store: Store<'_>, (folder, path): (Handle, String)) -> Answer<()> {
    let guest = store.data_mut();
    refuse_protected(guest, &locate(guest, &folder, PathFlags::empty(), &path), Writable::may_change)?;
    let removed = guest.filesystem().remove_directory_at(folder, path.clone()).await;
    answer_for(guest, removed, "write", &path)
}

async fn set_times(mut store: Store<'_>, (file, read, changed): (Handle, NewTimestamp, NewTimestamp)) -> Answer<()> {
    let guest = store.data_mut();
    refuse_protected(guest, &locate(guest, &file, PathFlags::empty(), ""), Writable::may_change)?;
    let set = guest.filesystem().set_times(file, read, changed).await;
    answer(guest, set)
}

async fn set_times_at(
    mut store: Store<'_>,
    call: (Handle, PathFlags, String, NewTimestamp, NewTimestamp),
) -> Answer<()> {
    let (folder, flags, path, read, changed) = call;
    let guest = store.data_mut();
    refuse_protected(guest, &locate(guest, &folder, flags, &path), Writable::may_change)?;
    let set = guest.filesystem().set_times_at(folder, flags, path.clone(), read, changed).await;
    answer_for(guest, set, "write", &path)
}

/// Where a path really leads. Only a guest that may write needs to have that worked out.
fn locate(guest: &Guest, base: &Handle, flags: PathFlags, path: &str) -> PathBuf {
    let (Some(base), Some(_)) = (guest.opened.get(&base.rep()), guest.writable()) else {
        return PathBuf::new();
    };
    // A slash at its end makes the system follow a link.
    let follows = flags.contains(PathFlags::SYMLINK_FOLLOW) || path.ends_with('/') || path.ends_with("/.");
    if follows { paths::resolve_near(&base.join(path), base) } else { paths::resolve_entry(&base.join(path), base) }
}

/// WASI itself refuses what lies outside the `write` folders.
fn refuse_protected(guest: &Guest, real: &Path, is_allowed: fn(&Writable, &Path) -> bool) -> wasmtime::Result<()> {
    if guest.writable().is_some_and(|writable| writable.holds(real) && !is_allowed(writable, real)) {
        let refusal = error!("it tried to create or change git's, an agent's or Hookbox's own files, or a program");
        return Err(refusal.with_detail(real.display()).into());
    }
    Ok(())
}

async fn kind_of(guest: &mut Guest, folder: &Handle, flags: PathFlags, path: &str) -> Option<DescriptorType> {
    let stat = guest.filesystem().stat_at(Resource::new_borrow(folder.rep()), flags, path.into()).await;
    stat.ok().map(|stat| stat.type_)
}

pub(super) fn answer<T>(guest: &mut Guest, result: FsResult<T>) -> Answer<T> {
    Ok((match result {
        Ok(value) => Ok(value),
        Err(fault) => Err(guest.filesystem().convert_error_code(fault)?),
    },))
}

/// A path that leaves the grant only gets an error, since a plugin that walks a folder meets such links.
fn answer_for<T>(guest: &mut Guest, result: FsResult<T>, grant: &str, path: &str) -> Answer<T> {
    let answer = answer(guest, result)?;
    // WASI has no code for running out of descriptors, and a guard may take the error for "no such file".
    if matches!(answer.0, Err(ErrorCode::Io))
        && let Err(fault) = std::fs::File::open("/")
        && failure::is_shortage(&fault)
    {
        return Err(fault.into());
    }
    if matches!(answer.0, Err(ErrorCode::NotPermitted)) {
        guest.refusal = Some(format!("it was refused `{path}`, which leads outside its `{grant}` grant"));
    }
    Ok(answer)
}
