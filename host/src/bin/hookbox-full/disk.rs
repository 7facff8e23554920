//! Reads and replaces files that other programs use too.

use anyhow::{Context, Result};
use hookbox::paths;
use hookbox::store::{Dirs, files};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

pub fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// The result of opening or reading a file that may well be absent.
pub fn if_there<T>(path: &Path, result: io::Result<T>) -> Result<Option<T>> {
    match result {
        Err(fault) if fault.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some).with_context(|| cannot_read(path)),
    }
}

/// Makes any other Hookbox that wants to edit wait. The lock is not on the edited file, because
/// saving replaces that.
pub fn take_turn() -> Result<File> {
    let folder = Dirs::from_env().state;
    let lock = || {
        files::create_private_folder(&folder)?;
        let file = File::options().write(true).create(true).truncate(false).open(folder.join("edit.lock"))?;
        file.lock().map(|()| file)
    };
    lock().with_context(|| format!("cannot write in {}", folder.display()))
}

/// Who may read a file once it is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Readers {
    AsBefore,
    OwnerOnly,
}

/// A change to a file that is ready to be made in one step, so that no reader sees half of it.
/// The file's mode, its owner and any symlink to it stay.
pub struct Staged {
    target: PathBuf,
    new: Option<NamedTempFile>,
}

impl Staged {
    /// With no `bytes`, the file is to go.
    pub fn new(path: &Path, bytes: Option<&[u8]>, readers: Readers) -> Result<Self> {
        let stage = || -> io::Result<Self> {
            let target = paths::resolve(&std::path::absolute(path)?);
            let old = fs::metadata(&target).ok();
            if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
                return Err(io::Error::other("it is read-only"));
            }
            let new = bytes.map(|bytes| write_beside(&target, bytes, old, readers)).transpose()?;
            Ok(Self { target, new })
        };
        stage().with_context(|| cannot_write(path))
    }

    pub fn commit(self) -> Result<()> {
        let done = match self.new {
            Some(file) => file.persist(&self.target).map(drop).map_err(io::Error::from),
            None => fs::remove_file(&self.target),
        };
        done.with_context(|| cannot_write(&self.target))
    }
}

fn write_beside(target: &Path, bytes: &[u8], old: Option<fs::Metadata>, readers: Readers) -> io::Result<NamedTempFile> {
    let folder = target.parent().unwrap_or(target);
    fs::create_dir_all(folder)?;
    let mut file = match (&old, readers) {
        // Unlike a temporary file, it gets the usual mode.
        (None, Readers::AsBefore) => tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?,
        _ => NamedTempFile::new_in(folder)?,
    };
    if let Some(old) = old {
        // Only root may give a file away, and only root needs to.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            _ = fchown(file.as_file(), Some(old.uid()), Some(old.gid()));
        }
        if readers == Readers::AsBefore {
            file.as_file().set_permissions(old.permissions())?;
        }
    }
    file.write_all(bytes)?;
    file.as_file().sync_data()?;
    Ok(file)
}

/// Whether a file's mode keeps other users out.
pub fn is_private(path: &Path) -> bool {
    #[cfg(unix)]
    let is_closed = |file: fs::Metadata| std::os::unix::fs::MetadataExt::mode(&file) & 0o004 == 0;
    #[cfg(not(unix))]
    let is_closed = |_| false;
    fs::metadata(path).is_ok_and(is_closed)
}
