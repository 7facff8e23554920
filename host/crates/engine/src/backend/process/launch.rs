//! The one way in which a hook's process is set up: confined by the hook's grants, or not at all.

use crate::backend::folders::Folders;
use crate::settings::{Grants, Hook};
use hookbox_common::project::shared_git_folder;
use hookbox_common::{Result, paths};
use hookbox_confine::{Access, Confinement};
use std::path::{Path, PathBuf};
use tokio::process::Command;

/// A process that is ready to start.
pub(crate) struct Process {
    pub command: Command,
    pub(super) confinement: Option<Confinement>,
}

impl Process {
    /// It holds all the user's rights, and inherits every variable.
    pub(crate) fn unconfined(program: &Path) -> Self {
        Self { command: Command::new(program), confinement: None }
    }

    /// It holds these grants, and no more. `access` is where their folders are.
    pub(crate) fn confined(program: &Path, grants: &Grants, mut access: Access) -> Result<Self> {
        access.network = grants.network;
        let (confinement, command) = Confinement::prepare(access, program)?;
        let mut command = Command::from(command);
        command.envs(grants.env.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        Ok(Self { command, confinement: Some(confinement) })
    }
}

/// What the granted folders let a process reach. It may also read the scripts among `words`, which the
/// settings tell it to run in `start`.
pub(in crate::backend) fn access(folders: &Folders, project: &Path, words: &[String], start: &Path) -> Access {
    let mut access = Access { project: project.into(), writable: folders.writable.clone(), ..Access::default() };
    for folder in &folders.each {
        if folder.is_write && is_socket(&folder.real) {
            access.sockets.push(folder.real.clone());
        } else if !folder.is_write {
            access.readable.push(folder.real.clone());
        }
    }
    // What a main checkout has in `.git`, a linked worktree has elsewhere.
    if folders.each.iter().any(|folder| project.starts_with(&folder.real)) {
        access.readable.extend(shared_git_folder(project));
    }
    access.writable.folders.retain(|folder| !access.sockets.contains(folder));
    let is_code = |(place, word): &(usize, &String)| Hook::is_script_name(word) || (*place == 0 && word.contains('/'));
    let scripts = words.iter().enumerate().filter(is_code).filter_map(|(_, word)| script(word, start, project));
    access.readable.extend(scripts);
    access
}

fn script(word: &str, start: &Path, project: &Path) -> Option<PathBuf> {
    let named = paths::normalise(&paths::absolute(word, start, &paths::home()));
    let real = paths::resolve_near(&named, project);
    // A repository could make its script a link to anything.
    let leaves = |folder: &Path| named.starts_with(folder) && !real.starts_with(folder);
    if real.is_file() && !leaves(project) { Some(real) } else { None }
}

#[cfg(unix)]
fn is_socket(path: &Path) -> bool {
    use std::os::unix::fs::FileTypeExt;
    path.metadata().is_ok_and(|found| found.file_type().is_socket())
}

#[cfg(not(unix))]
fn is_socket(_path: &Path) -> bool {
    false
}
