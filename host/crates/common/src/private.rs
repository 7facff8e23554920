//! Atomic owner-only writes, and a cheap way to see that a file has changed.

use crate::files::read;
use crate::owner;
use serde::{Deserialize, Serialize};
use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

/// File times advance in ticks of up to 16 ms, so a younger file may change again unnoticed.
const CLOCK_TICK: Duration = Duration::from_millis(20);

/// Creates a folder, and any above it, for the owner alone.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let missing: Vec<_> = path.ancestors().take_while(|folder| !folder.is_dir() && *folder != Path::new("")).collect();
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    for folder in missing.into_iter().rev() {
        match builder.create(folder) {
            Ok(()) => owner::give_folder_away(folder),
            // Another process has just made it.
            Err(_) if folder.is_dir() => {}
            Err(fault) => return Err(fault),
        }
    }
    Ok(())
}

/// Opens a file for the owner alone, creating it and its folder if need be.
pub fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    despite_root(path, || match options.open(path) {
        Err(fault) if fault.kind() == ErrorKind::NotFound => create_private(path, options),
        opened => opened,
    })
}

fn create_private(path: &Path, options: &OpenOptions) -> io::Result<File> {
    create_private_folder(path.parent().unwrap_or(path))?;
    match options.clone().create_new(true).open(path) {
        Ok(file) => {
            owner::give_to_folder_owner(&file, path);
            Ok(file)
        }
        // Another process has just made it, or it is a link to a file that is yet to be made.
        Err(fault) if fault.kind() == ErrorKind::AlreadyExists => options.clone().create(true).open(path),
        Err(fault) => Err(fault),
    }
}

/// Replaces a file in one step, for the owner alone. A crash or a power cut leaves the old or the new content.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let file = stage(path, bytes)?;
    file.as_file().sync_data()?;
    file.persist(path)?;
    // This makes the new name last. Not every system can sync a folder.
    _ = File::open(path.parent().unwrap_or(path)).and_then(|folder| folder.sync_all());
    Ok(())
}

/// Like [`write_private`], and far quicker, for a file that need not outlast a power cut.
pub fn write_short_lived(path: &Path, bytes: &[u8]) -> io::Result<()> {
    stage(path, bytes)?.persist(path)?;
    Ok(())
}

fn stage(path: &Path, bytes: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    let mut file = despite_root(folder, || {
        create_private_folder(folder)?;
        tempfile::NamedTempFile::new_in(folder)
    })?;
    owner::give_to_folder_owner(file.as_file(), path);
    file.write_all(bytes)?;
    Ok(file)
}

/// Tries once more if root had left something in the way.
fn despite_root<T>(path: &Path, attempt: impl Fn() -> io::Result<T>) -> io::Result<T> {
    match attempt() {
        Err(fault) if fault.kind() == ErrorKind::PermissionDenied => {
            owner::move_aside(path);
            attempt()
        }
        result => result,
    }
}

/// How long ago a file was written.
pub fn age(metadata: &Metadata) -> Duration {
    let since = metadata.modified().ok().and_then(|time| time.elapsed().ok());
    since.unwrap_or_default()
}

/// Deletes the files in a folder whose names start with `prefix` and that are older than `limit`.
pub fn remove_old(folder: &Path, prefix: &str, limit: Duration) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_old = || entry.metadata().is_ok_and(|metadata| age(&metadata) > limit);
        if entry.file_name().to_string_lossy().starts_with(prefix) && is_old() {
            _ = fs::remove_file(entry.path());
        }
    }
}

/// Identifies one state of a file without reading it. On Unix it holds the change time, which
/// no program can set back.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    inode: u64,
    size: u64,
    changed_ns: u64,
}

impl std::fmt::Display for Stamp {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}-{}-{}", self.inode, self.size, self.changed_ns)
    }
}

impl Stamp {
    /// Looks at the file that `path` leads to.
    pub fn of(path: &Path) -> io::Result<Self> {
        Self::from_metadata(&fs::metadata(path)?)
    }

    pub fn from_metadata(metadata: &Metadata) -> io::Result<Self> {
        #[cfg(unix)]
        let (inode, changed) = {
            use std::os::unix::fs::MetadataExt;
            let changed = Duration::new(metadata.ctime() as u64, metadata.ctime_nsec() as u32);
            (metadata.ino(), changed)
        };
        #[cfg(not(unix))]
        let (inode, changed) = (0, metadata.modified()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default());
        Ok(Self { inode, size: metadata.len(), changed_ns: changed.as_nanos() as u64 })
    }

    /// Whether any further change is sure to give another stamp.
    pub fn is_settled(&self) -> bool {
        self.age() > CLOCK_TICK
    }

    /// How far the last change is from now.
    pub fn age(&self) -> Duration {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().abs_diff(Duration::from_nanos(self.changed_ns))
    }

    pub fn is_empty(&self) -> bool {
        self.size == 0
    }

    /// Reads a file, with a stamp that stands for exactly these bytes.
    pub fn read(path: &Path, limit: usize) -> io::Result<(Vec<u8>, Self)> {
        for _ in 0..50 {
            let stamp = Self::of(path)?;
            if stamp.is_settled() {
                let bytes = read(path, limit)?;
                if stamp == Self::of(path)? {
                    return Ok((bytes, stamp));
                }
            }
            std::thread::sleep(CLOCK_TICK);
        }
        Err(io::Error::other("it keeps changing"))
    }
}
