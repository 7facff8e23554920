//! Which files a hook may change. Plugins and confined processes are both held to this.

use hookbox_common::paths;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// The `write` folders, without what is protected inside them. Every path is resolved.
#[derive(Debug, Clone, Default)]
pub struct Writable {
    /// The granted folders.
    pub folders: Vec<PathBuf>,
    /// Names that are protected at any depth, whether they exist or not.
    pub protected_names: Vec<&'static str>,
    /// Single files and folders that are protected.
    pub protected_places: Vec<PathBuf>,
}

impl Writable {
    /// Whether the path lies in a granted folder, protected or not.
    pub fn holds(&self, path: &Path) -> bool {
        self.folders.iter().any(|folder| path.starts_with(folder))
    }

    /// Whether the file or folder may be created or changed.
    pub fn may_change(&self, path: &Path) -> bool {
        let mut parts_inside = self.folders.iter().filter_map(|folder| path.strip_prefix(folder).ok());
        parts_inside.any(|inside| !inside.iter().any(|name| self.is_protected_name(name)))
            && !self.protected_places.iter().any(|place| paths::is_within(path, place))
    }

    /// Whether it may be removed, or something else be put in its place. That would also change all
    /// that lies below it.
    pub fn may_replace(&self, path: &Path) -> bool {
        self.may_change(path)
            && path.parent().is_some_and(|parent| self.holds(parent))
            && !self.protected_places.iter().any(|place| paths::is_within(place, path))
    }

    /// Whether a file or folder of this name is protected anywhere.
    pub fn is_protected_name(&self, name: &OsStr) -> bool {
        // Windows ignores trailing dots and spaces, and like macOS letter case.
        let name = name.to_string_lossy();
        self.protected_names.iter().any(|protected| protected.eq_ignore_ascii_case(name.trim_end_matches(['.', ' '])))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..Config::default() })]

        #[test]
        fn only_what_is_clear_of_every_protection_may_change(
            parts in prop::collection::vec(prop::sample::select(vec!["a", "bin", "Tools", "tools", ".git", ".GIT.", ".gitx"]), 1..5)
        ) {
            let writable = Writable {
                folders: vec!["/p".into()],
                protected_names: vec![".git"],
                protected_places: vec!["/p/tools/bin".into()],
            };
            let inside = parts.join("/").to_lowercase();
            let is_protected = parts.contains(&".git") || parts.contains(&".GIT.") || inside.starts_with("tools/bin");
            let path = Path::new("/p").join(parts.join("/"));
            prop_assert_eq!(writable.may_change(&path), !is_protected);
            prop_assert_eq!(writable.may_replace(&path), !is_protected && inside != "tools");
            prop_assert!(!writable.may_change(&Path::new("/pp").join(&inside)));
        }
    }
}
