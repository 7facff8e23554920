//! Finds where well-known files really are, when a variable or a symlink puts them elsewhere.
//!
//! No file knows which links lead to it, so the search starts from the usual places. One listing of
//! a folder shows all of its links and rules out every path through a name that it lacks.

use hookbox_agents::files::{self, Move, moves};
use hookbox_common::paths;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// No file of settings or credentials lies this many folders deep.
const DEPTH_LIMIT: usize = 64;

/// The variables of shells and common tools. Each agent's own are with its files.
const COMMON_MOVES: &[Move] = &[
    moves("XDG_CONFIG_HOME", "~/.config"),
    moves("XDG_DATA_HOME", "~/.local/share"),
    Move { variable: "ZDOTDIR", usual: "~", part: ".zshrc" },
    Move { variable: "ZDOTDIR", usual: "~", part: ".zshenv" },
    Move { variable: "ZDOTDIR", usual: "~", part: ".zprofile" },
    Move { variable: "ZDOTDIR", usual: "~", part: ".zlogin" },
    Move { variable: "ZDOTDIR", usual: "~", part: ".zlogout" },
    moves("GIT_CONFIG_GLOBAL", "~/.gitconfig"),
    moves("GH_CONFIG_DIR", "~/.config/gh"),
    moves("GNUPGHOME", "~/.gnupg"),
    moves("NETRC", "~/.netrc"),
    moves("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials"),
    moves("CLOUDSDK_CONFIG", "~/.config/gcloud"),
    moves("KUBECONFIG", "~/.kube/config"),
    moves("DOCKER_CONFIG", "~/.docker"),
    moves("CARGO_HOME", "~/.cargo"),
    moves("NPM_CONFIG_USERCONFIG", "~/.npmrc"),
];

/// Each usual place that is on the way to one of `wanted` or directly in it, with the resolved place
/// that it stands for. `home`, `project` and `cwd` are resolved.
pub(super) fn find(wanted: &[String], home: &Path, project: &Path, cwd: &Path) -> BTreeSet<(PathBuf, PathBuf)> {
    let moved = moved_places(home, cwd);
    let lower_usuals: Vec<_> = moved.iter().map(|(usual, _)| in_lower_case(usual)).collect();
    let mut search = Search::default();
    // Comparing text is many times faster than comparing paths, and each write brings hundreds.
    let in_project = format!("{}/", paths::portable(project));
    for path in wanted {
        if let Some(rest) = path.strip_prefix("~/") {
            search.follow(home, home, rest);
        } else if let Some(rest) = path.strip_prefix(&in_project) {
            search.follow(project, project, rest);
        } else {
            let path = paths::absolute(path, cwd, home);
            let top = path.ancestors().last().unwrap_or(&path);
            search.follow(top, top, &paths::portable(path.strip_prefix(top).unwrap_or(&path)));
        }
        if moved.is_empty() {
            continue;
        }
        let path = in_lower_case(&paths::absolute(path, cwd, home));
        for ((usual, real), lower_usual) in moved.iter().zip(&lower_usuals) {
            if let Ok(rest) = path.strip_prefix(lower_usual) {
                search.found.insert((usual.clone(), real.clone()));
                search.follow(usual, real, &paths::portable(rest));
            } else if lower_usual.starts_with(&path) {
                search.found.insert((usual.clone(), real.clone()));
            }
        }
    }
    search.found
}

fn in_lower_case(path: &Path) -> PathBuf {
    path.as_os_str().to_ascii_lowercase().into()
}

/// Each place that a variable moves, and where it now is.
fn moved_places(home: &Path, cwd: &Path) -> Vec<(PathBuf, PathBuf)> {
    let mut moved = Vec::new();
    for Move { variable, usual, part } in files::all().flat_map(files::Files::moves).chain(COMMON_MOVES) {
        let value = std::env::var(variable).unwrap_or_default();
        if value.is_empty() {
            continue;
        }
        let place = |folder: &str| paths::absolute(folder, cwd, home).join(part).components().collect::<PathBuf>();
        let usual = place(usual);
        let named = place(&value);
        if named != usual {
            moved.push((usual, paths::resolve_near(&named, home)));
        }
    }
    moved
}

#[derive(Default)]
struct Search {
    listings: BTreeMap<OsString, Vec<Entry>>,
    found: BTreeSet<(PathBuf, PathBuf)>,
}

/// A subfolder or a symlink. Plain files lead nowhere else.
#[derive(Clone)]
struct Entry {
    name: OsString,
    is_link: bool,
}

impl Search {
    /// Follows `rest` from the folder whose usual name is `usual`, and which is really at `real`.
    fn follow(&mut self, usual: &Path, real: &Path, rest: &str) {
        let mut usual = Cow::Borrowed(usual);
        let mut real = Cow::Borrowed(real);
        for (depth, name) in rest.split('/').filter(|name| !matches!(*name, "" | ".")).enumerate() {
            let entries = self.list(&real);
            let exact = entries.iter().find(|entry| entry.name == name);
            // The file system may ignore letter case.
            let entry = exact.or_else(|| entries.iter().find(|entry| entry.name.eq_ignore_ascii_case(name)));
            let Some(entry) = entry.cloned() else {
                return;
            };
            // A path through a loop of links would otherwise be noted again at each turn.
            if depth > DEPTH_LIMIT {
                return;
            }
            real = self.enter(&usual, &real, &entry).into();
            usual.to_mut().push(name);
        }
        let links: Vec<_> = self.list(&real).iter().filter(|entry| entry.is_link).cloned().collect();
        for link in links {
            self.enter(&usual, &real, &link);
        }
    }

    /// Where an entry leads. A link is noted as found.
    fn enter(&mut self, usual: &Path, real: &Path, entry: &Entry) -> PathBuf {
        let path = real.join(&entry.name);
        if !entry.is_link {
            return path;
        }
        let target = paths::resolve_near(&path, real);
        self.found.insert((usual.join(&entry.name), target.clone()));
        target
    }

    fn list(&mut self, folder: &Path) -> &[Entry] {
        if !self.listings.contains_key(folder.as_os_str()) {
            let entries = folder.read_dir().into_iter().flatten().flatten().filter_map(|entry| {
                let kind = entry.file_type().ok()?;
                (!kind.is_file()).then(|| Entry { name: entry.file_name(), is_link: kind.is_symlink() })
            });
            self.listings.insert(folder.into(), entries.collect());
        }
        &self.listings[folder.as_os_str()]
    }
}
