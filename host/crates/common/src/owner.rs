//! Root often runs with another user's home folder, under `sudo -E` or in a container. What it
//! makes there must be that user's, and what it has left behind must not stop them.

use std::fs::{self, File, Metadata};
use std::path::{Path, PathBuf};

#[cfg(unix)]
use std::os::unix::fs::MetadataExt;

#[cfg(unix)]
const ROOT: u32 = 0;

#[cfg(unix)]
fn this_user() -> u32 {
    static USER: std::sync::LazyLock<u32> = std::sync::LazyLock::new(|| rustix::process::geteuid().as_raw());
    *USER
}

/// Whether this user owns a file, and no one else may write it. On Windows, files inherit the
/// access rules of the user's profile.
pub fn is_only_ours(file: &Metadata) -> bool {
    #[cfg(unix)]
    return file.uid() == this_user() && file.mode() & 0o022 == 0;
    #[cfg(not(unix))]
    {
        _ = file;
        true
    }
}

/// Whether this is root, and an ordinary user could put something else at `path`.
pub fn is_unsafe_for_root(path: &Path) -> bool {
    #[cfg(unix)]
    if this_user() == ROOT {
        const STICKY: u32 = 0o1000;
        let is_open_to_others = |folder: &Metadata| {
            let has_other_writers = folder.mode() & 0o002 != 0 || (folder.mode() & 0o020 != 0 && folder.gid() != ROOT);
            has_other_writers && folder.mode() & STICKY == 0
        };
        // In a user namespace, the machine's own root shows under another id.
        let is_machines_root = |user| fs::metadata("/").is_ok_and(|top| top.uid() == user);
        return path.ancestors().any(|place| {
            fs::metadata(place).is_ok_and(|folder| {
                (folder.uid() != ROOT && !is_machines_root(folder.uid()))
                    || (place != path && is_open_to_others(&folder))
            })
        });
    }
    _ = path;
    false
}

/// If this is root, gives a file that it has just made at `path` to the owner of its folder.
pub fn give_to_folder_owner(file: &File, path: &Path) {
    #[cfg(unix)]
    if this_user() == ROOT
        && let Some(Ok(folder)) = path.parent().map(fs::metadata)
        && folder.uid() != ROOT
    {
        // Some file systems have one owner for all, and refuse this.
        _ = std::os::unix::fs::fchown(file, Some(folder.uid()), Some(folder.gid()));
    }
    _ = (file, path);
}

/// Like [`give_to_folder_owner`], for a folder that has just been made.
pub fn give_folder_away(path: &Path) {
    #[cfg(unix)]
    if this_user() == ROOT {
        use rustix::fs::{Mode, OFlags};
        if let Ok(folder) =
            rustix::fs::open(path, OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty())
        {
            give_to_folder_owner(&folder.into(), path);
        }
    }
    _ = path;
}

/// The file or folder on the way to `path` that root has left in one of this user's folders.
pub fn left_by_root(path: &Path) -> Option<PathBuf> {
    #[cfg(unix)]
    if this_user() != ROOT {
        let belongs_to = |user, place: &Path| fs::metadata(place).is_ok_and(|file| file.uid() == user);
        let is_in_ours = |place: &Path| place.parent().is_some_and(|folder| belongs_to(this_user(), folder));
        return path.ancestors().find(|place| belongs_to(ROOT, place) && is_in_ours(place)).map(Into::into);
    }
    _ = path;
    None
}

/// The command that gives this user what root has left at `place`.
pub fn command_to_take_back(place: &Path) -> String {
    let place = place.to_string_lossy();
    format!("sudo chown -R \"$(id -u)\" {}", shlex::try_quote(&place).unwrap_or_default())
}

/// The end of a message about `path`, if root has put it out of this user's reach.
pub fn advice(path: &Path) -> String {
    match left_by_root(path) {
        Some(place) => format!("; root owns it, so run `{}`", command_to_take_back(&place)),
        None => String::new(),
    }
}

/// Renames what root has left on the way to a file of Hookbox's that cannot be opened.
/// It leaves a folder that can be read, or that is not Hookbox's.
pub fn move_aside(path: &Path) {
    let own_folder = path.ancestors().find(|folder| folder.ends_with("hookbox"));
    if let (Some(place), Some(own_folder)) = (left_by_root(path), own_folder)
        && place.starts_with(own_folder)
        && fs::read_dir(&place).is_err()
    {
        _ = fs::rename(&place, place.with_added_extension(format!("root-{}", std::process::id())));
    }
}
