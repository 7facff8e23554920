//! Adds a project's settings to a policy, as far as the user has approved them.

use super::Policy;
use crate::pack;
use crate::settings::parse::SettingsFile;
use crate::settings::{Hook, Layer, ListedException, Standing, read};
use crate::store::{Dirs, owner};
use crate::trust::{self, Approvals};
use hookbox_common::project::{self, Project};
use hookbox_common::{Result, error, paths};
use std::path::{Path, PathBuf};

/// Each costs a compiled plugin and a matcher, for which nobody has agreed to pay. Further ones wait.
const UNAPPROVED_LIMIT: usize = 16;

/// What a project's file says now, with its packs.
pub struct ProjectFile {
    /// Its hooks, each waiting for approval.
    pub hooks: Vec<Hook>,
    /// Its exceptions.
    pub exceptions: Vec<ListedException>,
}

/// A folder that may have settings.
struct Folder<'a> {
    root: &'a Path,
    /// Its name in every checkout of its repository.
    owner: PathBuf,
    has_settings: bool,
}

impl Policy {
    pub(super) fn add_projects(&mut self, dirs: &Dirs, project: &Project) {
        let mut folders = Vec::new();
        for root in &project.layers {
            let has_settings = self.watch(&root.join(project::SETTINGS));
            folders.push(Folder { root, owner: trust::owner_of(root), has_settings });
        }
        let mut owners: Vec<&Path> = Vec::new();
        for folder in folders.iter().filter(|folder| counts(folder, &folders, project)) {
            let first_new = self.hooks.len();
            self.add_project(dirs, folder);
            if owners.contains(&&*folder.owner) {
                self.drop_repeats(first_new);
            }
            owners.push(&folder.owner);
            self.projects.push(folder.root.into());
        }
        for hook in self.hooks.iter_mut().filter(|hook| hook.is_unapproved()).skip(UNAPPROVED_LIMIT) {
            hook.standing = Standing::Waiting;
        }
    }

    fn add_project(&mut self, dirs: &Dirs, folder: &Folder) {
        let (root, path) = (folder.root, folder.root.join(project::SETTINGS));
        let file = if folder.has_settings { read(&path, Some(root)) } else { Ok(SettingsFile::default()) };
        let (mut file, fault) = match file {
            Ok(file) => (file, None),
            Err(fault) => (SettingsFile::default(), Some(fault)),
        };
        self.include_packs(&mut file, &path, Layer::Project, dirs);
        self.warn_of_ignored_keys(Layer::Project, &path, &file);
        if self.trusts(root) {
            self.faults.extend(fault);
            self.problems.append(&mut file.problems);
            self.add_exceptions(Layer::Project, &path, file.exceptions, |_| true);
            let hooks = file.hooks.into_iter().map(|listed| (listed, Standing::Trusted));
            return self.add_hooks(Layer::Project, &path, Some(root), hooks);
        }
        let problems = file.problems.into_iter().chain(fault);
        self.unapproved_problems.extend(problems.map(|problem| (path.clone(), problem)));
        let approvals = self.approvals(dirs, folder);
        self.add_exceptions(Layer::Project, &path, file.exceptions, |exception| approvals.has_exception(exception));
        self.add_hooks(Layer::Project, &path, Some(root), approvals.reconcile(file.hooks).into_iter());
    }

    /// A call that reaches into a second checkout does not run a hook twice.
    fn drop_repeats(&mut self, first_new: usize) {
        let mut new = self.hooks.split_off(first_new);
        let earlier = self.hooks.iter().filter(|hook| hook.origin.layer == Layer::Project);
        new.retain(|hook| !earlier.clone().any(|other| other.definition == hook.definition));
        self.hooks.append(&mut new);
    }

    fn approvals(&mut self, dirs: &Dirs, folder: &Folder) -> Approvals {
        let path = Approvals::path(dirs, &folder.owner);
        let is_worktree = folder.owner != folder.root;
        let has_own = is_worktree && self.watch(&Approvals::path(dirs, folder.root));
        if !self.watch(&path) && !has_own {
            return Approvals::default();
        }
        let fault = match Approvals::load(dirs, folder.root) {
            Ok(approvals) => return approvals,
            Err(fault) => fault,
        };
        // A folder that root has made for itself holds none of this user's approvals.
        let store = path.parent().unwrap_or(&path);
        if owner::left_by_root(store).is_none() || std::fs::read_dir(store).is_ok() {
            self.faults.push(fault);
            return Approvals::default();
        }
        owner::move_aside(store);
        if owner::left_by_root(store).is_some() {
            self.problems.push(error!("nothing can be kept in {}{}", dirs.state.display(), owner::advice(store)));
        }
        Approvals::default()
    }

    /// Reads a project's file afresh.
    pub fn project_file(&self, dirs: &Dirs, root: &Path) -> Result<ProjectFile> {
        let path = root.join(project::SETTINGS);
        let mut file = if path.exists() { read(&path, Some(root))? } else { SettingsFile::default() };
        pack::include(&mut file, &path, Layer::Project, &self.trusted_keys(), dirs);
        let waiting = file.hooks.into_iter().map(|listed| (listed, Standing::Waiting));
        let hooks = self.restricted(Layer::Project, &path, Some(root), waiting);
        Ok(ProjectFile { hooks, exceptions: file.exceptions })
    }

    /// Whether the project, or the repository of which it is a worktree, is among the `trustedProjects`.
    pub fn trusts(&self, root: &Path) -> bool {
        let mut folders =
            self.roots.iter().flat_map(|(file, keys)| keys.trusted_projects.iter().map(move |folder| (file, folder)));
        folders.any(|(file, folder)| {
            let trusted = paths::resolve(&paths::absolute(folder, file.parent().unwrap_or(file), &paths::home()));
            root.starts_with(&trusted) || trust::owner_of(root).starts_with(&trusted)
        })
    }
}

/// A worktree goes by its own settings. If it has none, as when they are not committed, it goes by the
/// main checkout's.
fn counts(folder: &Folder, all: &[Folder], project: &Project) -> bool {
    let mut twins = all.iter().filter(|other| other.owner == folder.owner && other.root != folder.root);
    let gives_way_to = |other: &Folder| project.in_this_checkout(folder.root) == other.root;
    if folder.has_settings {
        return !twins.any(|other| other.has_settings && gives_way_to(other));
    }
    !twins.any(|other| other.has_settings || gives_way_to(other))
}
