//! Finds where a path really leads, also when its end does not exist yet.

use std::path::{Component, Path, PathBuf};

/// As on Linux. Opening a path with more links fails, so the rest can be taken as written.
const LINK_LIMIT: usize = 40;

/// Makes `written` absolute. `~` stands for `home`.
pub fn absolute(written: &str, base: &Path, home: &Path) -> PathBuf {
    match Path::new(written).strip_prefix("~") {
        Ok(rest) => home.join(rest),
        Err(_) => base.join(written),
    }
}

/// Follows the `..` and symlinks of an absolute path, as the kernel would.
pub fn resolve(path: &Path) -> PathBuf {
    let mut walk = Walk::new(LINK_LIMIT);
    walk.follow(path);
    walk.at
}

/// Removes each `..` with the name before it, as Node's `path.resolve` does.
pub(crate) fn normalise(path: &Path) -> PathBuf {
    let mut walk = Walk::new(0);
    walk.follow(path);
    walk.at
}

/// The form that hooks see: text, with `/` between folders.
pub fn portable(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) {
        let plain = text.replace(r"\\?\UNC\", r"\\").replace(r"\\?\", "");
        return plain.replace('\\', "/");
    }
    text.into()
}

struct Walk {
    at: PathBuf,
    links_left: usize,
    /// How many of the last names in `at` do not exist, and so need no look at the disk.
    missing: usize,
}

impl Walk {
    fn new(links_left: usize) -> Self {
        Self { at: PathBuf::new(), links_left, missing: 0 }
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

    fn follow_link(&mut self) {
        use std::io::ErrorKind::{InvalidFilename, NotADirectory, NotFound, PermissionDenied};
        if self.missing > 0 || self.links_left == 0 {
            self.missing += 1;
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
