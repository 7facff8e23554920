//! Checks the `read` and `write` grants by where they really lead.

use crate::settings::Hook;
use crate::store::Dirs;
use hookbox_agents::files::{self, Files};
use hookbox_common::{Context, Result, bail, paths, project};
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use wasmtime_wasi::{FsPerms, WasiCtxBuilder};

/// Files and folders from which git, an editor or Hookbox takes code to run, wherever they are.
/// Each agent's profile adds its own.
const PROTECTED_NAMES: &[&str] =
    &[project::FOLDER, ".git", ".github", ".gitconfig", ".githooks", ".husky", ".vscode", ".mcp.json"];
/// The folders in the home folder from which a login takes code.
const PROTECTED_PLACES: &[&str] = &[
    ".ssh",
    ".local/bin",
    ".config/autostart",
    ".config/fish",
    ".config/systemd",
    "Library/LaunchAgents",
    "AppData/Roaming/Microsoft/Windows/Start Menu",
    ".config/git",
];
static ALL_PROTECTED_NAMES: LazyLock<BTreeSet<&str>> =
    LazyLock::new(|| files::all().flat_map(Files::own_names).chain(PROTECTED_NAMES.iter().copied()).collect());
/// Through these a plugin could read the host's memory and environment.
const KERNEL_FOLDERS: &[&str] = &["/proc", "/sys", "/dev"];
/// A write grant is searched for protected names on every event.
const SEARCH_LIMIT: usize = 50_000;

/// A folder that a guest is given.
pub(super) struct Folder {
    /// Where the guest sees it: the place that the grant names.
    named: PathBuf,
    pub real: PathBuf,
    perms: FsPerms,
}

impl Folder {
    pub(super) fn open(&self, wasi: &mut WasiCtxBuilder) -> Result<()> {
        let failed = format_args!("cannot open the granted folder {}", self.real.display());
        if self.perms == FsPerms::ReadWrite {
            std::fs::create_dir_all(&self.real).context(failed)?;
        }
        // A user's hook runs in many projects, and not all have the folder. In a git worktree,
        // `.git` is a file.
        if !self.real.is_dir() {
            return Ok(());
        }
        wasi.preopened_dir(&self.real, paths::portable(&self.real), self.perms).context(failed)?;
        if self.named != self.real {
            wasi.preopened_dir(&self.real, paths::portable(&self.named), self.perms).context(failed)?;
        }
        Ok(())
    }
}

pub(super) fn is_protected_name(name: &str) -> bool {
    // Windows ignores trailing dots and spaces, and like macOS letter case.
    ALL_PROTECTED_NAMES.iter().any(|protected| protected.eq_ignore_ascii_case(name.trim_end_matches(['.', ' '])))
}

/// The hook's folders in the project at the resolved `root`.
pub(super) fn granted(hook: &Hook, root: &Path, dirs: &Dirs) -> Result<Vec<Folder>> {
    let grants = hook.entry().grants();
    let reads = grants.read.iter().filter(|folder| !grants.write.contains(folder));
    let all = reads.map(|folder| ("read", folder, FsPerms::ReadOnly));
    let all = all.chain(grants.write.iter().map(|folder| ("write", folder, FsPerms::ReadWrite)));
    all.map(|(key, written, perms)| {
        let home = paths::home();
        let named = paths::normalise(&paths::absolute(written, root, &home));
        let folder = Folder { real: paths::resolve(&named), named, perms };
        match objection(&folder, hook, root, &home, dirs).or_else(|| unapproved_link(&folder, written, hook)) {
            Some(objection) => bail!("its `{key}` grant for `{written}` is refused, because {objection}"),
            None => Ok(folder),
        }
    })
    .collect()
}

/// A repository could otherwise widen an approved grant by turning its folder into a symlink.
fn unapproved_link(folder: &Folder, written: &str, hook: &Hook) -> Option<String> {
    let approved = hook.pins()?.links.get(written).map_or(&*folder.named, Path::new);
    (folder.real != approved && folder.real != folder.named).then(|| {
        format!("a symlink now leads it to {}, which was not approved; run `hookbox trust`", folder.real.display())
    })
}

/// Letter case is ignored, as macOS and Windows ignore it.
fn overlaps(one: &Path, other: &Path) -> bool {
    one.iter().zip(other).all(|(one, other)| one.eq_ignore_ascii_case(other))
}

fn objection(folder: &Folder, hook: &Hook, root: &Path, home: &Path, dirs: &Dirs) -> Option<String> {
    let real = &folder.real;
    if !real.starts_with(root) && folder.named.ancestors().any(|above| paths::resolve(above).starts_with(root)) {
        return Some(format!("a symlink leads it out of the project, to {}", real.display()));
    }
    let mut forbidden: Vec<PathBuf> =
        dirs.private_folders().into_iter().chain(KERNEL_FOLDERS.iter().map(PathBuf::from)).collect();
    let is_write = folder.perms == FsPerms::ReadWrite;
    if is_write {
        forbidden.extend(dirs.settings_folders());
        forbidden.extend([dirs.user_settings(), dirs.system_settings.clone(), hook.origin.file.to_path_buf()]);
        forbidden.extend([root, home].iter().flat_map(|base| ALL_PROTECTED_NAMES.iter().map(|name| base.join(name))));
        forbidden.extend([project::SETTINGS, ".git/hooks"].map(|file| root.join(file)));
        forbidden.extend(PROTECTED_PLACES.iter().map(|place| home.join(place)));
        forbidden.extend(files::all().flat_map(|agent| agent.own_places(home, root)));
        forbidden.extend(std::env::var_os("PATH").iter().flat_map(std::env::split_paths));
        forbidden.extend(std::env::current_exe());
    }
    let mut places = forbidden.iter().filter(|place| place.has_root()).map(|place| paths::resolve(place));
    if let Some(place) = places.find(|place| overlaps(place, real)) {
        return Some(format!("it overlaps {}", place.display()));
    }
    is_write.then(|| protected_inside(real, root)).flatten()
}

/// Finds a nested repository or agent folder, or one that the folder itself lies in.
fn protected_inside(folder: &Path, root: &Path) -> Option<String> {
    let is_protected = |name: &OsStr| name.to_str().is_some_and(is_protected_name);
    if folder.strip_prefix(root).unwrap_or(folder).iter().any(is_protected) {
        return Some("it lies inside git's, an agent's or Hookbox's own folder".into());
    }
    walkdir::WalkDir::new(folder).into_iter().flatten().enumerate().find_map(|(count, entry)| {
        if count > SEARCH_LIMIT {
            return Some(format!("it holds more than the limit of {SEARCH_LIMIT} files"));
        }
        // Writing through a dangling link would create what it names.
        let links_to_one =
            entry.path_is_symlink() && entry.path().read_link().is_ok_and(|to| to.iter().any(is_protected));
        (is_protected(entry.file_name()) || links_to_one).then(|| format!("it overlaps {}", entry.path().display()))
    })
}
