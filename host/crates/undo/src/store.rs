//! The folder that holds the checkpoints of all projects.
//!
//! Each copy is a file in `copies/`, named after its digest. A checkpoint's own file is written last, and every
//! file gets its name only once it is whole, so a killed process leaves no half of one.

use crate::checkpoint::{FORMAT_VERSION, project_key};
use crate::{AnyPath, Checkpoint, Listed, Moment};
use hookbox_common::{Context, Result, bail, error, paths, private};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// How long to wait for another process that is writing.
const LOCK_PATIENCE: Duration = Duration::from_secs(30);
const BUFFER_SIZE: usize = 128 << 10;
/// A file takes whole blocks of the disk.
const BLOCK_SIZE: u64 = 4 << 10;

/// The bounds of the store.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Limits {
    pub bytes: u64,
    pub age: Duration,
}

impl Limits {
    /// One checkpoint must not push out all the others.
    pub(crate) fn of_checkpoint(self) -> u64 {
        self.bytes / 4
    }
}

pub(crate) fn size_on_disk(size: u64) -> u64 {
    size.checked_next_multiple_of(BLOCK_SIZE).unwrap_or(u64::MAX)
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Store {
    state: AnyPath,
    pub(crate) limits: Limits,
}

impl Store {
    /// The store in Hookbox's state folder.
    pub fn new(state: &Path, limits: Limits) -> Self {
        Self { state: AnyPath(state.into()), limits }
    }

    pub(crate) fn state_folder(&self) -> PathBuf {
        paths::resolve(&self.state)
    }

    /// Each format has a folder of its own, so that no release sweeps up another's copies.
    fn folder(&self) -> PathBuf {
        self.state.join("undo").join(format!("v{FORMAT_VERSION}"))
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }

    pub(crate) fn copy_path(&self, digest: &str) -> PathBuf {
        self.path("copies").join(digest)
    }

    pub(crate) fn checkpoint_path(&self, listed: &Listed) -> PathBuf {
        self.path("checkpoints").join(listed.file_name())
    }

    /// Every project's checkpoints, the newest first.
    pub fn list(&self) -> Result<Vec<Listed>> {
        let folder = self.path("checkpoints");
        let files = match folder.read_dir() {
            Err(fault) if fault.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            files => files.context(format_args!("cannot read {}", folder.display()))?,
        };
        let mut all: Vec<_> = files.flatten().filter_map(|file| Listed::parse(file.file_name().to_str()?)).collect();
        all.sort_by(|one, other| other.cmp(one));
        Ok(all)
    }

    pub fn read(&self, listed: &Listed) -> Result<Checkpoint> {
        let failed = format_args!("cannot read the checkpoint {}", listed.id);
        let bytes = fs::read(self.checkpoint_path(listed)).context(failed)?;
        let checkpoint: Checkpoint = serde_json::from_slice(&bytes).context(failed)?;
        if checkpoint.version != FORMAT_VERSION {
            bail!("{failed}: it has version {}, and this Hookbox reads {FORMAT_VERSION}", checkpoint.version);
        }
        Ok(checkpoint)
    }

    /// A project's newest checkpoint of one kind.
    pub(crate) fn latest(&self, root: &Path, moment: Moment) -> Option<(Listed, Checkpoint)> {
        let project = project_key(root);
        let listed =
            self.list().ok()?.into_iter().find(|listed| listed.project == project && listed.moment == moment)?;
        let checkpoint = self.read(&listed).ok()?;
        Some((listed, checkpoint))
    }

    /// Waits until no other process is changing the store.
    pub(crate) fn lock(&self) -> Result<Locked<'_>> {
        let folder = self.folder();
        let failed = format_args!("cannot write in {}", folder.display());
        let file = private::open_private(&self.path("lock"), File::options().write(true)).context(failed)?;
        if !wait_for(&file).context(failed)? {
            return Err(error!("another process has held {} for too long", self.path("lock").display()));
        }
        for folder in ["copies", "checkpoints"] {
            private::create_private_folder(&self.path(folder)).context(failed)?;
        }
        Ok(Locked { store: self, _lock: file })
    }
}

/// Takes a file's lock, and says whether that came in time.
pub(crate) fn wait_for(file: &File) -> io::Result<bool> {
    let started = Instant::now();
    while started.elapsed() < LOCK_PATIENCE {
        match file.try_lock() {
            Ok(()) => return Ok(true),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(2)),
            Err(TryLockError::Error(fault)) => return Err(fault),
        }
    }
    Ok(false)
}

/// The store, while no other process changes it.
pub(crate) struct Locked<'a> {
    pub store: &'a Store,
    _lock: File,
}

/// A copy that has been made.
pub(crate) struct Copied {
    pub digest: String,
    pub size: u64,
    /// Whether the store did not have these contents yet.
    pub is_new: bool,
}

impl Locked<'_> {
    /// Whether the store has the whole of a copy. A power cut can leave an empty one.
    pub(crate) fn has_copy(&self, digest: &str, size: u64) -> bool {
        self.store.copy_path(digest).metadata().is_ok_and(|copy| copy.len() == size)
    }

    pub(crate) fn add_copy(&self, contents: impl Read) -> io::Result<Copied> {
        let (digest, size) = self.write_unfinished(contents)?;
        let is_new = !self.has_copy(&digest, size);
        if is_new {
            fs::rename(self.unfinished(), self.store.copy_path(&digest))?;
        } else {
            fs::remove_file(self.unfinished())?;
        }
        Ok(Copied { digest, size, is_new })
    }

    /// Writes a file in one step. Waiting for the disk would cost more than all the rest, so it does not.
    pub(crate) fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.write_unfinished(bytes)?;
        fs::rename(self.unfinished(), path)
    }

    /// There is one writer at a time, so one name will do, and the next reuses what a killed one has left.
    pub(crate) fn unfinished(&self) -> PathBuf {
        self.store.path("unfinished")
    }

    fn write_unfinished(&self, contents: impl Read) -> io::Result<(String, u64)> {
        let file = private::open_private(&self.unfinished(), File::options().write(true).truncate(true))?;
        // Half a copy must not go on filling the disk.
        copy_with_digest(contents, file).inspect_err(|_| _ = fs::remove_file(self.unfinished()))
    }
}

/// Gives the SHA-256 and the size of what it has copied.
pub(crate) fn copy_with_digest(from: impl Read, mut to: impl Write) -> io::Result<(String, u64)> {
    let mut from = BufReader::with_capacity(BUFFER_SIZE, from);
    let mut digest = Sha256::new();
    let mut size = 0;
    loop {
        let bytes = from.fill_buf()?;
        let count = bytes.len();
        if count == 0 {
            return Ok((hex::encode(digest.finalize()), size));
        }
        digest.update(bytes);
        to.write_all(bytes)?;
        size += count as u64;
        from.consume(count);
    }
}
