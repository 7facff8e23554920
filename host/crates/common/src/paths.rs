//! Finds where a path really leads, also when its end does not exist yet.

use std::path::{Component, Path, PathBuf};

/// This is Linux's limit. Opening a path with more links fails, so the rest can be taken as written.
const LINK_LIMIT: usize = 40;

/// This stands for the home folder where there is none. A relative one would lead into a repository,
/// which must not supply settings or native code.
pub const NO_HOME: &str = "/nonexistent";

/// The user's home folder. Where there is none, it is a folder that does not exist.
pub fn home() -> PathBuf {
    known_home().unwrap_or_else(|| NO_HOME.into())
}

pub fn known_home() -> Option<PathBuf> {
    named_home().filter(|home| home.is_absolute())
}

/// The C library looks users up through shared libraries, and loading one crashes a static executable.
#[cfg(target_os = "linux")]
fn named_home() -> Option<PathBuf> {
    use std::os::unix::ffi::OsStrExt;
    if let Some(home) = std::env::var_os("HOME").filter(|home| !home.is_empty()) {
        return Some(home.into());
    }
    let user = rustix::process::getuid().as_raw().to_string();
    std::fs::read("/etc/passwd").ok()?.split(|byte| *byte == b'\n').find_map(|line| {
        match line.split(|byte| *byte == b':').collect::<Vec<_>>()[..] {
            [_, _, id, _, _, home, ..] if id == user.as_bytes() => Some(std::ffi::OsStr::from_bytes(home).into()),
            _ => None,
        }
    })
}

#[cfg(not(target_os = "linux"))]
fn named_home() -> Option<PathBuf> {
    std::env::home_dir()
}

/// This process's working folder, or the root if that is gone.
pub fn working_folder() -> PathBuf {
    std::env::current_dir().unwrap_or_else(|_| "/".into())
}

/// Makes `written` absolute. `~` stands for `home`.
pub fn absolute(written: &str, base: &Path, home: &Path) -> PathBuf {
    match Path::new(written).strip_prefix("~") {
        Ok(rest) => home.join(rest),
        Err(_) if cfg!(windows) => base.join(with_drive(written).as_deref().unwrap_or(written)),
        Err(_) => base.join(written),
    }
}

/// On Windows, editors write `/C:/Users` and Git's shell writes `/c/Users`.
fn with_drive(written: &str) -> Option<String> {
    let path = written.strip_prefix('/')?;
    let (first, rest) = path.split_once('/').unwrap_or((path, ""));
    match first.as_bytes() {
        [letter, b':'] if letter.is_ascii_alphabetic() => Some(format!("{first}/{rest}")),
        [letter] if letter.is_ascii_alphabetic() && !Path::new(&written[..2]).exists() => {
            Some(format!("{first}:/{rest}"))
        }
        _ => None,
    }
}

/// Follows the `..` and symlinks of an absolute path, as the kernel would.
pub fn resolve(path: &Path) -> PathBuf {
    resolve_near(path, Path::new(""))
}

/// Like [`resolve`], with no look at the folders that it shares with the resolved path `known`.
pub fn resolve_near(path: &Path, known: &Path) -> PathBuf {
    let mut walk = Walk { known, ..Walk::new(LINK_LIMIT) };
    if cfg!(windows) {
        walk.follow(&as_windows_reads(path));
    } else {
        walk.follow(path);
    }
    if cfg!(any(windows, target_os = "macos")) { walk.as_on_disk().unwrap_or(walk.at) } else { walk.at }
}

/// Like [`resolve_near`], but a symlink at the path's end is itself what is meant.
pub fn resolve_entry(path: &Path, known: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if path.is_symlink() => resolve_near(folder, known).join(name),
        _ => resolve_near(path, known),
    }
}

/// Before it looks at the disk, Windows takes out each `..`, and the dots and spaces that end a
/// name. What follows a colon names a stream of the same file.
fn as_windows_reads(path: &Path) -> PathBuf {
    let plain = without_device_prefix(path);
    let full = std::path::absolute(&plain).unwrap_or(plain);
    let file = |component: Component| match (component, component.as_os_str().to_str()) {
        (Component::Normal(_), Some(name)) => {
            name.split(':').next().unwrap_or(name).trim_end_matches(['.', ' ']).into()
        }
        _ => component.as_os_str().to_owned(),
    };
    full.components().map(file).collect()
}

/// Turns `\\?\C:\a` and `\\.\C:\a` into `C:\a`, and `\\?\UNC\host\share` into `\\host\share`.
fn without_device_prefix(path: &Path) -> PathBuf {
    let text = path.to_string_lossy().replace('/', r"\");
    match [r"\\?\", r"\\.\"].iter().find_map(|prefix| text.strip_prefix(prefix)) {
        Some(rest) if rest.get(1..2) == Some(":") => rest.into(),
        Some(rest) if rest.get(..4).is_some_and(|start| start.eq_ignore_ascii_case(r"UNC\")) => {
            format!(r"\\{}", &rest[4..]).into()
        }
        _ => path.into(),
    }
}

/// Removes each `..` with the name before it, as Node's `path.resolve` does.
pub fn normalise(path: &Path) -> PathBuf {
    let mut walk = Walk::new(0);
    walk.follow(path);
    walk.at
}

/// Whether `path` is `folder` or lies in it. Letter case is ignored, as macOS and Windows ignore it.
pub fn is_within(path: &Path, folder: &Path) -> bool {
    let mut names = path.iter();
    folder.iter().all(|wanted| names.next().is_some_and(|name| name.eq_ignore_ascii_case(wanted)))
}

/// The form that hooks see: text, with `/` between folders.
pub fn portable(path: &Path) -> String {
    if cfg!(windows) {
        return without_device_prefix(path).to_string_lossy().replace('\\', "/");
    }
    path.to_string_lossy().into()
}

struct Walk<'a> {
    at: PathBuf,
    /// A path with no link in it.
    known: &'a Path,
    links_left: usize,
    /// How many of the last names in `at` do not exist, and so need no look at the disk.
    missing: usize,
}

impl Walk<'_> {
    fn new(links_left: usize) -> Self {
        Self { at: PathBuf::new(), known: Path::new(""), links_left, missing: 0 }
    }

    fn follow(&mut self, path: &Path) {
        for component in path.components() {
            match component {
                Component::Prefix(_) | Component::RootDir => self.at.push(component),
                Component::CurDir => {}
                Component::ParentDir => {
                    self.at.pop();
                    self.missing = self.missing.saturating_sub(1);
                }
                Component::Normal(name) => {
                    self.at.push(name);
                    self.follow_link();
                }
            }
        }
    }

    /// Where a file has many spellings, by letter case or short names, this is the stored one.
    fn as_on_disk(&self) -> Option<PathBuf> {
        let mut existing = self.at.ancestors().skip(self.missing);
        let (known, stored) = existing.find_map(|known| Some((known, known.canonicalize().ok()?)))?;
        let mut path = without_device_prefix(&stored);
        path.extend(self.at.strip_prefix(known).ok()?);
        Some(path)
    }

    fn follow_link(&mut self) {
        use std::io::ErrorKind::{InvalidFilename, NotADirectory, NotFound, PermissionDenied};
        if self.missing > 0 || self.links_left == 0 {
            self.missing += 1;
            return;
        }
        if self.known.starts_with(&self.at) {
            return;
        }
        match self.at.read_link() {
            Ok(target) => {
                self.links_left -= 1;
                self.at.pop();
                self.follow(&target);
            }
            Err(error) => {
                let ends = [NotFound, NotADirectory, PermissionDenied, InvalidFilename];
                // An error of std's own, not the kernel's, means a NUL in the name.
                self.missing += usize::from(ends.contains(&error.kind()) || error.raw_os_error().is_none());
            }
        }
    }
}
