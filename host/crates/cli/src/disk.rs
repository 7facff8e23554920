//! Reads and replaces files that other programs use too.

use anyhow::{Context, Result};
use hookbox_common::paths;
use hookbox_engine::store::owner;
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

pub(crate) fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

pub(crate) fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// The result of opening or reading a file that may well be absent.
pub(crate) fn if_there<T>(path: &Path, result: io::Result<T>) -> Result<Option<T>> {
    match result {
        Err(fault) if fault.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some).with_context(|| cannot_read(path)),
    }
}

/// Who may read a file once it is written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Readers {
    AsBefore,
    OwnerOnly,
}

/// A change to a file that is ready to be made in one step, so that no reader sees half of it.
/// The file's mode, its owner and any symlink to it stay.
pub(crate) struct Staged {
    target: PathBuf,
    step: Step,
}

enum Step {
    Replace(NamedTempFile),
    Remove,
    /// This serves a file that cannot be replaced: it is a mount of its own, or its folder is closed to writing.
    Overwrite(File, Vec<u8>),
}

impl Staged {
    /// With no `bytes`, the file is to go.
    pub(crate) fn new(path: &Path, bytes: Option<&[u8]>, readers: Readers) -> Result<Self> {
        let stage = || -> io::Result<Self> {
            let target = paths::resolve(&std::path::absolute(path)?);
            if is_read_only(&target) {
                return Err(io::Error::other("it is read-only"));
            }
            let step = match bytes {
                _ if target.exists() && !can_replace(&target) => {
                    Step::Overwrite(open_in_place(&target, readers)?, bytes.unwrap_or(b"{}\n").into())
                }
                Some(bytes) => Step::Replace(write_beside(&target, bytes, readers)?),
                None => Step::Remove,
            };
            Ok(Self { target, step })
        };
        stage().with_context(|| cannot_write(path))
    }

    pub(crate) fn commit(self) -> Result<()> {
        let done = match self.step {
            Step::Replace(file) => file.persist(&self.target).map(drop).map_err(io::Error::from),
            Step::Remove => fs::remove_file(&self.target),
            Step::Overwrite(file, bytes) => overwrite(file, bytes),
        };
        done.with_context(|| cannot_write(&self.target))?;
        // A power cut must not keep a later change and lose this one. Not every system can sync a folder.
        _ = File::open(folder_of(&self.target)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

pub(crate) fn is_read_only(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.permissions().readonly())
}

fn can_replace(target: &Path) -> bool {
    use io::ErrorKind::{CrossesDevices, PermissionDenied, ReadOnlyFilesystem};
    // No hard link can cross from one mount to another, and neither can a rename.
    match tempfile::Builder::new().make_in(folder_of(target), |link| fs::hard_link(target, link)) {
        Err(fault) if matches!(fault.kind(), CrossesDevices | ReadOnlyFilesystem) => false,
        // Some file systems have no hard links.
        Err(fault) if fault.kind() == PermissionDenied => tempfile::tempfile_in(folder_of(target)).is_ok(),
        _ => true,
    }
}

#[cfg_attr(not(unix), expect(unused_variables))]
fn open_in_place(target: &Path, readers: Readers) -> io::Result<File> {
    let file = File::options().write(true).open(target)?;
    #[cfg(unix)]
    if readers == Readers::OwnerOnly {
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    }
    Ok(file)
}

/// Spaces may follow JSON, so the file is whole after each step. A full disk stops the first one.
fn overwrite(mut file: File, mut bytes: Vec<u8>) -> io::Result<()> {
    let (old_length, new_length) = (file.seek(SeekFrom::End(0))? as usize, bytes.len());
    file.write_all(&b" ".repeat(new_length.saturating_sub(old_length)))?;
    bytes.resize(new_length.max(old_length), b' ');
    file.rewind()?;
    file.write_all(&bytes)?;
    file.set_len(new_length as u64)?;
    file.sync_data()
}

fn write_beside(target: &Path, bytes: &[u8], readers: Readers) -> io::Result<NamedTempFile> {
    let (folder, old) = (folder_of(target), fs::metadata(target).ok());
    let missing: Vec<&Path> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
    fs::create_dir_all(folder)?;
    missing.into_iter().rev().for_each(owner::give_folder_away);
    let mut file = match (&old, readers) {
        // Unlike a temporary file, it gets the usual mode.
        (None, Readers::AsBefore) => tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?,
        _ => NamedTempFile::new_in(folder)?,
    };
    if let Some(old) = old {
        let permissions = take_ownership_from(&old, file.as_file());
        if readers == Readers::AsBefore {
            file.as_file().set_permissions(permissions)?;
        }
    } else {
        owner::give_to_folder_owner(file.as_file(), target);
    }
    file.write_all(bytes)?;
    file.as_file().sync_data()?;
    Ok(file)
}

/// Gives `new` the old file's owner and group, as far as that is allowed. Returns the permissions
/// with which it is no more open than the old one.
#[cfg(unix)]
fn take_ownership_from(old: &fs::Metadata, new: &File) -> fs::Permissions {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    // Only root may give a file away, and only root needs to.
    _ = fchown(new, Some(old.uid()), None);
    if fchown(new, None, Some(old.gid())).is_ok() {
        return old.permissions();
    }
    let for_others = old.mode() & 0o007;
    fs::Permissions::from_mode(old.mode() & (0o707 | for_others << 3))
}

#[cfg(not(unix))]
fn take_ownership_from(old: &fs::Metadata, _new: &File) -> fs::Permissions {
    old.permissions()
}

/// Whether some users are kept from reading `path`, by its mode or by a folder that does not hold `other` too.
pub(crate) fn is_private(path: &Path, other: &Path) -> bool {
    let (path, other) = (paths::resolve(path), paths::resolve(other));
    let mut own_folders = path.ancestors().skip(1).take_while(|folder| !other.starts_with(folder));
    lacks_mode(&path, 0o044) || own_folders.any(|folder| lacks_mode(folder, 0o011))
}

/// Whether a file's mode gives its group and all others nothing, or a folder that does not hold `other` does.
pub(crate) fn is_for_owner_only(path: &Path, other: &Path) -> bool {
    let (path, other) = (paths::resolve(path), paths::resolve(other));
    let mut own_folders = path.ancestors().skip(1).take_while(|folder| !other.starts_with(folder));
    let is_closed = |path: &Path, group, others| lacks_mode(path, group) && lacks_mode(path, others);
    is_closed(&path, 0o040, 0o004) || own_folders.any(|folder| is_closed(folder, 0o010, 0o001))
}

#[cfg(unix)]
fn lacks_mode(path: &Path, bits: u32) -> bool {
    fs::metadata(path).is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & bits != bits)
}

#[cfg(not(unix))]
fn lacks_mode(_path: &Path, _bits: u32) -> bool {
    false
}
