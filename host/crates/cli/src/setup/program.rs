//! Chooses the path by which the agents start Hookbox.
//!
//! A package manager keeps each version in a folder of its own, and points a link at the current
//! one. An upgrade removes the folder, so only a path through the link lasts.

use hookbox_common::paths;
use std::env;
use std::path::{Component, Path, PathBuf};

/// `hookbox` puts the name by which it was started in this variable.
const STARTED_AS: &str = "HOOKBOX_STARTED_AS";
const LINK_LIMIT: usize = 40;

/// The small executable, which lies beside this one, with all links followed.
pub(super) fn real() -> std::io::Result<PathBuf> {
    Ok(paths::resolve(&env::current_exe()?).with_file_name(file_name()))
}

/// The best path to `real`: the link that the user ran, one that is `registered` already, or one on `PATH`.
pub(super) fn lasting(real: &Path, registered: impl Iterator<Item = PathBuf>) -> PathBuf {
    let on_path = which::which_all(file_name()).into_iter().flatten().filter_map(|path| absolute(&path));
    let mut candidates = started_through().into_iter().chain(registered).chain(on_path);
    let is_link_to_it = |path: &PathBuf| path.is_absolute() && path != real && paths::resolve(path) == real;
    candidates.find(|path| is_link_to_it(path) && !ends_with_the_session(path)).unwrap_or_else(|| real.into())
}

/// Whether a shell finds `real` by its name alone.
pub(super) fn is_on_path(real: &Path) -> bool {
    which::which(file_name()).is_ok_and(|found| paths::resolve(&found) == real)
}

fn file_name() -> String {
    format!("hookbox{}", env::consts::EXE_SUFFIX)
}

/// The path that the user ran, and each link that it leads through. All get Hookbox's own file name,
/// since that is how its entries are recognised.
fn started_through() -> Vec<PathBuf> {
    let typed = PathBuf::from(env::var_os(STARTED_AS).or_else(|| env::args_os().next()).unwrap_or_default());
    let is_bare_name = typed.components().count() == 1;
    let first = if is_bare_name { which::which(&typed).ok() } else { Some(typed) };
    let next = |link: &PathBuf| absolute(&link.parent()?.join(link.read_link().ok()?));
    let chain = std::iter::successors(first.and_then(|path| absolute(&path)), next);
    chain.take(LINK_LIMIT).map(|path| path.with_file_name(file_name())).collect()
}

/// Makes a path absolute and free of `..`, and keeps the links that come after the last `..`.
fn absolute(path: &Path) -> Option<PathBuf> {
    let whole = working_folder()?.join(path);
    let parts: Vec<Component> = whole.components().collect();
    let Some(last_step_up) = parts.iter().rposition(|part| *part == Component::ParentDir) else {
        return Some(parts.iter().collect());
    };
    let mut path = paths::resolve(&parts[..=last_step_up].iter().collect::<PathBuf>());
    path.extend(&parts[last_step_up + 1..]);
    Some(path)
}

/// The shell's name for the working folder still has the links that led there.
fn working_folder() -> Option<PathBuf> {
    let real = env::current_dir().ok()?;
    let named = env::var_os("PWD").map(PathBuf::from);
    Some(named.filter(|named| named.is_absolute() && paths::resolve(named) == real).unwrap_or(real))
}

/// Version managers keep links for each shell in the runtime folder, which is emptied at logout.
fn ends_with_the_session(path: &Path) -> bool {
    let runtime = env::var_os("XDG_RUNTIME_DIR").filter(|folder| !folder.is_empty());
    runtime.is_some_and(|folder| path.starts_with(folder)) || path.starts_with("/proc") || path.starts_with("/dev/fd")
}
