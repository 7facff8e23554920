//! What a checkpoint holds, as it is stored.

use crate::{AnyPath, Workspace};
use hookbox_common::private::Stamp;
use hookbox_common::text;
use serde::{Deserialize, Serialize};
use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

pub(crate) const FORMAT_VERSION: u32 = 1;
const KEY_LENGTH: usize = 16;

/// Copies that were kept at one moment.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Checkpoint {
    pub(crate) version: u32,
    /// The call or turn that it was made for, with possible credentials hidden.
    pub cause: String,
    pub workspace: Workspace,
    pub entries: Vec<Entry>,
    /// The first names of what could not be kept.
    pub left_out: Vec<String>,
    pub left_out_count: usize,
}

/// One thing in a checkpoint.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// Resolved. For a tip, it is the root of its checkout.
    pub path: AnyPath,
    pub kind: Kind,
    pub mode: u32,
    pub size: u64,
    /// The SHA-256 under which the store has its copy.
    pub(crate) copy: Option<String>,
    /// The state of the file that the copy is sure to be of. While that lasts, it is not read again.
    pub(crate) stamp: Option<Stamp>,
}

/// What an entry is.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Folder,
    File,
    /// Its copy is the text of its target.
    Link,
    /// A file that git has, and that goes together with others that it does not have. It has no copy.
    Committed {
        blob: String,
    },
    /// A version of a file that only the index has.
    Staged {
        blob: String,
    },
    /// The tip of a branch or tag, or a detached `HEAD`. Its copy is a pack of what no other ref leads to.
    Ref {
        name: String,
        target: String,
    },
    /// A stash, with such a pack.
    Stash {
        number: usize,
        target: String,
        message: String,
    },
}

impl Entry {
    pub(crate) fn new(path: PathBuf, kind: Kind, mode: u32, size: u64) -> Self {
        Self { path: AnyPath(path), kind, mode, size, copy: None, stamp: None }
    }

    /// The entry for what is on the disk.
    pub(crate) fn of(path: PathBuf, found: &Metadata) -> Self {
        if found.is_dir() {
            return Self::new(path, Kind::Folder, mode_of(found), 0);
        }
        let kind = if found.is_symlink() { Kind::Link } else { Kind::File };
        Self { stamp: Stamp::from_metadata(found).ok(), ..Self::new(path, kind, mode_of(found), found.len()) }
    }

    /// Whether the store holds contents for it.
    pub fn needs_copy(&self) -> bool {
        !matches!(self.kind, Kind::Folder | Kind::Committed { .. })
    }

    /// What people call it.
    pub fn name(&self, workspace: &Workspace) -> String {
        match &self.kind {
            Kind::Ref { name, .. } => match name.strip_prefix("refs/heads/") {
                Some(branch) => format!("branch {branch}"),
                None => name.replacen("refs/tags/", "tag ", 1),
            },
            Kind::Stash { number, .. } => format!("stash {number}"),
            Kind::Staged { .. } => format!("{} (staged)", workspace.name_of(&self.path)),
            _ => workspace.name_of(&self.path),
        }
    }
}

/// When a checkpoint was made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Moment {
    Turn,
    Call,
    Restore,
}

impl Moment {
    pub fn word(self) -> &'static str {
        match self {
            Self::Turn => "turn",
            Self::Call => "call",
            Self::Restore => "restore",
        }
    }
}

/// What the name of a checkpoint's file says, so that finding one reads no other.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Listed {
    pub time: SystemTime,
    pub(crate) project: String,
    pub moment: Moment,
    pub id: String,
}

impl Listed {
    pub(crate) fn file_name(&self) -> String {
        let time = self.time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_nanos();
        format!("{time}-{}-{}-{}.json", self.project, self.moment.word(), self.id)
    }

    pub(crate) fn parse(file_name: &str) -> Option<Self> {
        let parts: Vec<&str> = file_name.strip_suffix(".json")?.split('-').collect();
        let [time, project, moment, id] = parts[..] else {
            return None;
        };
        Some(Self {
            time: SystemTime::UNIX_EPOCH + Duration::from_nanos(time.parse().ok()?),
            project: project.into(),
            moment: [Moment::Turn, Moment::Call, Moment::Restore].into_iter().find(|known| known.word() == moment)?,
            id: id.into(),
        })
    }

    /// Whether it is of the project at this resolved root.
    pub fn is_of(&self, root: &Path) -> bool {
        self.project == project_key(root)
    }
}

/// What stands for a project in the names of files.
pub(crate) fn project_key(root: &Path) -> String {
    text::sha256(root.as_os_str().as_encoded_bytes())[..KEY_LENGTH].into()
}

/// A file's permissions, as Unix has them.
pub(crate) fn mode_of(file: &Metadata) -> u32 {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::mode(file) & 0o7777;
    #[cfg(not(unix))]
    if file.permissions().readonly() { 0o444 } else { 0o644 }
}

/// Opens a regular file. It may have become a link or a pipe since it was found.
pub(crate) fn open_unfollowed(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NOFOLLOW | libc::O_NONBLOCK);
    let file = options.read(true).open(path)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other("it is not a regular file")) }
}

pub(crate) fn read_link(path: &Path) -> io::Result<Vec<u8>> {
    Ok(path.read_link()?.into_os_string().into_encoded_bytes())
}
