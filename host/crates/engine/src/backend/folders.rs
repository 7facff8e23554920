//! Checks the `read` and `write` grants by where they really lead, for both back ends.

use super::hook_files;
use crate::policy::Policy;
use crate::settings::Hook;
use crate::store::Dirs;
use hookbox_agents::files::{self, Files};
use hookbox_common::{Context, Result, bail, paths, project};
use hookbox_confine::Writable;
use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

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
/// Through these a hook could read the host's memory and environment.
const KERNEL_FOLDERS: &[&str] = &["/proc", "/sys", "/dev"];

/// All the folders that a hook is given.
#[derive(Default)]
pub(super) struct Folders {
    pub each: Vec<Folder>,
    pub writable: Writable,
}

/// A folder that a hook is given.
pub(super) struct Folder {
    /// The place that the grant names.
    pub named: PathBuf,
    pub real: PathBuf,
    pub is_write: bool,
}

/// What a hook's grants are relative to, and must keep clear of.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    /// The resolved folder at which relative grants start.
    pub root: &'a Path,
    pub policy: &'a Policy,
    pub dirs: &'a Dirs,
}

impl Folders {
    pub(super) fn of(hook: &Hook, setting: Setting) -> Result<Self> {
        let grants = hook.entry().grants();
        let mut folders = Self::default();
        if grants.read.is_empty() && grants.write.is_empty() {
            return Ok(folders);
        }
        let home = paths::resolve(&paths::home());
        let private = setting.dirs.private_folders().into_iter().chain(KERNEL_FOLDERS.iter().map(PathBuf::from));
        let private: Vec<PathBuf> = private.map(|place| paths::resolve_near(&place, &home)).collect();
        if !grants.write.is_empty() {
            folders.writable = protections(hook, setting, &home);
        }
        let reads = grants.read.iter().filter(|folder| !grants.write.contains(folder)).map(|folder| ("read", folder));
        for (key, written) in reads.chain(grants.write.iter().map(|folder| ("write", folder))) {
            let named = paths::normalise(&paths::absolute(written, setting.root, &paths::home()));
            let folder = Folder { real: paths::resolve_near(&named, setting.root), named, is_write: key == "write" };
            let objection = objection(&folder, setting.root, &private)
                .or_else(|| objection_to_writing(&folder, &folders.writable, setting.root, &home))
                .or_else(|| unapproved_link(&folder, written, hook));
            if let Some(objection) = objection {
                bail!("its `{key}` grant for `{written}` is refused, because {objection}");
            }
            if folder.is_write {
                folders.writable.folders.push(folder.real.clone());
            }
            folders.each.push(folder);
        }
        let Writable { folders: granted, protected_places, .. } = &mut folders.writable;
        protected_places.retain(|place| granted.iter().any(|folder| paths::is_within(place, folder)));
        Ok(folders)
    }

    /// Makes the `write` folders that are missing, for as long as the result is kept.
    pub(super) fn make_missing(&self) -> Result<Vec<Held>> {
        let folders = self.writable.folders.iter().filter(|folder| !folder.exists() || folder.is_dir());
        let hold = |folder: &PathBuf| {
            Held::new(folder).context(format_args!("cannot open the granted folder {}", folder.display()))
        };
        folders.map(hold).collect()
    }
}

/// A `write` folder in use. If it was made for the hook and stays empty, it goes again.
pub(super) struct Held {
    /// The folders that were made, innermost first.
    made: Vec<PathBuf>,
    /// Each run holds a shared lock, so that none removes the folder under another.
    lock: Option<File>,
}

impl Held {
    fn new(folder: &Path) -> std::io::Result<Self> {
        let made: Vec<PathBuf> = folder.ancestors().take_while(|place| !place.exists()).map(PathBuf::from).collect();
        if !made.is_empty() {
            std::fs::create_dir_all(folder)?;
        }
        let lock = File::open(folder).ok().filter(|opened| opened.try_lock_shared().is_ok());
        if !folder.exists() {
            // The run that had made it has just ended.
            return Self::new(folder);
        }
        Ok(Self { made, lock })
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if !self.made.is_empty() && self.lock.as_ref().is_none_or(|lock| lock.try_lock().is_ok()) {
            _ = self.made.iter().try_for_each(std::fs::remove_dir);
        }
    }
}

/// All that no hook may write, with no folder granted yet.
fn protections(hook: &Hook, Setting { root, policy, dirs }: Setting, home: &Path) -> Writable {
    let names: BTreeSet<&str> =
        files::all().flat_map(Files::own_names).chain(PROTECTED_NAMES.iter().copied()).collect();
    let mut places = Vec::from(dirs.settings_folders());
    places.extend([dirs.user_settings(), dirs.system_settings.clone(), hook.origin.file.to_path_buf()]);
    places.extend([root, home].iter().flat_map(|base| names.iter().map(|name| base.join(name))));
    places.extend([project::SETTINGS, ".git/hooks"].map(|file| root.join(file)));
    places.extend(PROTECTED_PLACES.iter().map(|place| home.join(place)));
    places.extend(files::all().flat_map(|agent| agent.own_places(home, root)));
    places.extend(std::env::var_os("PATH").iter().flat_map(std::env::split_paths));
    if let Ok(running) = std::env::current_exe() {
        let suffix = std::env::consts::EXE_SUFFIX;
        places.extend(["hookbox", "hookbox-full"].map(|name| running.with_file_name(format!("{name}{suffix}"))));
        places.push(running);
    }
    places.retain(|place| place.has_root());
    places.sort();
    places.dedup();
    let resolve = |place: &PathBuf| paths::resolve_near(place, if place.starts_with(root) { root } else { home });
    let mut protected_places: Vec<PathBuf> = places.iter().map(resolve).collect();
    protected_places.extend(policy.approved_files());
    protected_places.extend(hook_files::find(policy, root, home));
    Writable { folders: Vec::new(), protected_names: names.into_iter().collect(), protected_places }
}

/// A repository could otherwise widen an approved grant by turning its folder into a symlink.
fn unapproved_link(folder: &Folder, written: &str, hook: &Hook) -> Option<String> {
    let root = hook.origin.root.as_deref().filter(|_| !hook.pins().is_empty())?;
    let mut approved = hook.pins().iter().filter_map(|pins| pins.links.get(written));
    let is_approved = folder.real == folder.named || approved.any(|real| root.join(real) == folder.real);
    (!is_approved).then(|| {
        format!("a symlink now leads it to {}, which was not approved; run `hookbox trust`", folder.real.display())
    })
}

fn overlaps(one: &Path, other: &Path) -> bool {
    paths::is_within(one, other) || paths::is_within(other, one)
}

fn objection(folder: &Folder, root: &Path, private: &[PathBuf]) -> Option<String> {
    let real = &folder.real;
    if !real.starts_with(root) && folder.named.ancestors().any(|above| paths::resolve(above).starts_with(root)) {
        return Some(format!("a symlink leads it out of the project, to {}", real.display()));
    }
    private.iter().find(|place| overlaps(place, real)).map(|place| format!("it overlaps {}", place.display()))
}

/// A project's folder may hold what is protected, which then stays unwritable. Elsewhere, such a
/// folder would also hold what no list knows, such as a shell's start-up files.
fn objection_to_writing(folder: &Folder, protections: &Writable, root: &Path, home: &Path) -> Option<String> {
    if !folder.is_write {
        return None;
    }
    let real = &folder.real;
    let is_in_project = real.starts_with(root) && !home.starts_with(root);
    let collides = |place: &&PathBuf| if is_in_project { paths::is_within(real, place) } else { overlaps(real, place) };
    // An agent may keep its worktrees in its own folder, and each is a project all the same.
    let holds_project = |place: &&PathBuf| is_in_project && root.parent().is_some_and(|above| above.starts_with(place));
    let mut places = protections.protected_places.iter().filter(|place| !holds_project(place));
    if let Some(place) = places.find(collides) {
        return Some(format!("it overlaps {}", place.display()));
    }
    if real.strip_prefix(root).unwrap_or(real).iter().any(|name| protections.is_protected_name(name)) {
        return Some("it lies inside git's, an agent's or Hookbox's own folder".into());
    }
    None
}
