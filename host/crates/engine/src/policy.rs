//! Adds the layers of settings up to one list of hooks.

use crate::settings::parse::{Listed, SettingsFile};
use crate::settings::{Hook, InMemory, Layer, LogSettings, Origin, PAUSE, Root, Standing, defaults, read};
use crate::store::files::Stamp;
use crate::store::{Dirs, owner};
use crate::trust::Approvals;
use hookbox_common::project::{self, Project};
use hookbox_common::{Error, Result, error, paths, text};
use std::fmt::Write;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Everything that the settings say for one project.
#[derive(Debug, Default)]
pub struct Policy {
    /// Every hook, in running order.
    pub hooks: Vec<Hook>,
    /// Files that count but cannot be read. Nothing can be judged until they are mended.
    pub faults: Vec<Error>,
    /// Mistakes that belong to no hook. The user is told on every event.
    pub problems: Vec<Error>,
    /// Unapproved project files that have mistakes. Only `check` and `trust` show what they are,
    /// since the text comes from the repository.
    pub unapproved_problems: Vec<(PathBuf, Error)>,
    /// Things that work but are probably not meant. Only `check` shows them.
    pub warnings: Vec<Error>,
    /// The decision log's settings.
    pub log: LogSettings,
    /// The root keys of the system and user files, or of `--config`'s, in that order.
    pub roots: Vec<(PathBuf, Root)>,
    watched: Vec<(PathBuf, Option<Stamp>)>,
    /// The digest of the settings that came from memory, which have no stamp.
    in_memory_digest: String,
}

impl Policy {
    /// Reads all layers. `config` takes the place of the built-in, user and project hooks, and
    /// `in_memory` that of the user's file.
    pub fn load(dirs: &Dirs, project: &Project, config: Option<&Path>, in_memory: Option<&InMemory>) -> Self {
        let mut policy = Self::default();
        let user_path = in_memory.map_or_else(|| dirs.user_settings(), |settings| settings.path.clone());
        let system = policy.read_trusted(&dirs.system_settings, false);
        let user = match in_memory {
            Some(settings) => {
                policy.in_memory_digest.clone_from(&settings.digest);
                settings.file.clone()
            }
            None => policy.read_trusted(&user_path, false),
        };
        policy.check_environment(dirs);

        let mut keys = vec![(&system.root, &*dirs.system_settings)];
        if config.is_none() {
            keys.push((&user.root, &*user_path));
        }
        policy.hooks = defaults::hooks(&keys, config.is_none(), &mut policy.warnings);
        policy.log = system.root.log.or(user.root.log).unwrap_or_default();
        policy.add(Layer::System, &dirs.system_settings, system);
        if let Some(config) = config {
            policy.roots.push((user_path, user.root));
            let config = std::path::absolute(config).unwrap_or_else(|_| config.into());
            let file = policy.read_trusted(&config, true);
            policy.add(Layer::Config, &config, file);
        } else {
            policy.add(Layer::User, &user_path, user);
            for root in &project.layers {
                policy.add_project(dirs, root);
            }
            policy.drop_hooks_that_the_worktree_repeats(project);
        }
        policy
    }

    /// What the approvals of command hooks cover, resolved.
    pub(crate) fn approved_files(&self) -> impl Iterator<Item = PathBuf> {
        let approved = self.hooks.iter().filter_map(|hook| Some((hook.origin.root.as_deref()?, hook.pins()?)));
        approved.flat_map(|(root, pins)| pins.files.keys().map(|name| paths::resolve_near(&root.join(name), root)))
    }

    /// Whether loading again would give the same policy.
    pub(crate) fn is_current(&self) -> bool {
        (self.watched.iter()).all(|(path, stamp)| Stamp::of(path).ok() == *stamp)
    }

    /// Text that is the same for two policies read from the same files.
    pub(crate) fn fingerprint(&self) -> String {
        let mut fingerprint = self.in_memory_digest.clone();
        for (path, stamp) in &self.watched {
            _ = write!(fingerprint, "\0{}\0", path.display());
            if let Some(stamp) = stamp {
                _ = write!(fingerprint, "{stamp}");
            }
        }
        fingerprint
    }

    /// Whether [`Self::is_current`] can be relied on from now on.
    pub(crate) fn is_settled(&self) -> bool {
        self.faults.is_empty() && self.watched.iter().flat_map(|(_, stamp)| stamp).all(Stamp::is_settled)
    }

    /// Tells the user of settings that the environment keeps from being read. Blocking would protect
    /// nothing, since whoever sets a variable can unset it.
    fn check_environment(&mut self, dirs: &Dirs) {
        if dirs.config.starts_with(paths::NO_HOME) && paths::known_home().is_none() {
            self.problems.push(error!("no user settings were read, because HOME names no folder; set it"));
        }
        let Some(named) = dirs.named_system_settings() else {
            return;
        };
        let names = format_args!("HOOKBOX_SYSTEM_SETTINGS names {}", named.display());
        let was_read = self.watched.iter().any(|(file, stamp)| *file == named && stamp.is_some());
        if named.is_relative() {
            self.problems.push(error!("{names}, which is not read because it is relative; give its whole path"));
        } else if !was_read && !named.exists() {
            self.problems.push(error!("{names}, which does not exist; create it, or unset the variable"));
        } else if named != dirs.system_settings {
            self.warnings.push(error!("{names}, which is not read because {} exists", dirs.system_settings.display()));
        }
    }

    /// Notes a file's state, and returns whether it is there.
    fn watch(&mut self, path: &Path) -> bool {
        let mut stamp = Stamp::of(path);
        let mut is_dangling = false;
        if stamp.is_err() {
            match nearest_existing(path.parent().unwrap_or(path)) {
                Nearest::Folder(folder) => {
                    // Some editors move the old file away before they write the new one.
                    if !folder.is_settled() {
                        std::thread::sleep(PAUSE);
                        stamp = Stamp::of(path);
                    }
                    is_dangling = path.is_symlink();
                }
                Nearest::DanglingLink => is_dangling = true,
                Nearest::Above => {}
            }
        }
        let is_absent =
            stamp.as_ref().is_err_and(|fault| matches!(fault.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory));
        self.watched.push((path.into(), stamp.ok()));
        // Linked dotfiles that have moved, or a share that is not mounted, are not "no settings".
        !is_absent || is_dangling
    }

    fn read_trusted(&mut self, path: &Path, is_required: bool) -> SettingsFile {
        if !self.watch(path) && !is_required {
            return SettingsFile::default();
        }
        let file = read(path, None).and_then(|file| {
            let defaults = file.root.defaults.as_ref();
            defaults.map_or(Ok(()), |defaults| defaults::validate(defaults, path)).map(|()| file)
        });
        file.unwrap_or_else(|fault| {
            self.faults.push(fault);
            SettingsFile::default()
        })
    }

    fn add(&mut self, layer: Layer, path: &Path, file: SettingsFile) {
        self.warn_of_ignored_keys(layer, path, &file);
        self.roots.push((path.into(), file.root));
        self.problems.extend(file.problems);
        self.add_hooks(layer, path, None, file.hooks.into_iter().map(|listed| (listed, Standing::Trusted)));
    }

    fn add_project(&mut self, dirs: &Dirs, root: &Path) {
        let path = root.join(project::SETTINGS);
        let file = if self.watch(&path) { read(&path, Some(root)) } else { Ok(SettingsFile::default()) };
        let (mut file, fault) = match file {
            Ok(file) => (file, None),
            Err(fault) => (SettingsFile::default(), Some(fault)),
        };
        self.warn_of_ignored_keys(Layer::Project, &path, &file);
        if self.trusts(root) {
            self.faults.extend(fault);
            self.problems.append(&mut file.problems);
            let hooks = file.hooks.into_iter().map(|listed| (listed, Standing::Trusted));
            return self.add_hooks(Layer::Project, &path, Some(root), hooks);
        }
        let problems = file.problems.into_iter().chain(fault);
        self.unapproved_problems.extend(problems.map(|problem| (path.clone(), problem)));
        let approvals = self.approvals(dirs, root);
        self.add_hooks(Layer::Project, &path, Some(root), approvals.reconcile(file.hooks).into_iter());
    }

    /// The main checkout's hooks stand in for those of a worktree beside it, until those are approved.
    fn drop_hooks_that_the_worktree_repeats(&mut self, project: &Project) {
        let is_repeated = |hook: &Hook| {
            let Some(root) = hook.origin.root.as_deref() else {
                return false;
            };
            let in_worktree = project.in_this_checkout(root);
            !in_worktree.starts_with(root)
                && self.hooks.iter().any(|other| {
                    other.origin.root.as_deref() == Some(&in_worktree)
                        && !matches!(other.standing, Standing::Waiting)
                        && other.definition == hook.definition
                })
        };
        if project.layers.len() > 1 {
            self.hooks = self.hooks.iter().filter(|hook| !is_repeated(hook)).cloned().collect();
        }
    }

    /// Whether a worktree's waiting hook is a built-in that runs all the same, approved in the main checkout.
    /// Any other hook could name files that differ between the two.
    pub(crate) fn has_stand_in(&self, waiting: &Hook, project: &Project) -> bool {
        let is_built_in = waiting.entry().module.as_deref().is_some_and(|module| module.starts_with("builtin:"));
        is_built_in
            && self.hooks.iter().any(|other| {
                matches!(other.standing, Standing::Approved(_) | Standing::Outdated(_))
                    && other.definition == waiting.definition
                    && other.origin.root.as_deref().map(|root| project.in_this_checkout(root)).as_deref()
                        == waiting.origin.root.as_deref()
            })
    }

    fn approvals(&mut self, dirs: &Dirs, root: &Path) -> Approvals {
        let path = Approvals::path(dirs, root);
        if !self.watch(&path) {
            return Approvals::default();
        }
        let fault = match Approvals::load(dirs, root) {
            Ok(approvals) => return approvals,
            Err(fault) => fault,
        };
        // A folder that root has made for itself holds none of this user's approvals.
        let folder = path.parent().unwrap_or(&path);
        if owner::left_by_root(folder).is_none() || std::fs::read_dir(folder).is_ok() {
            self.faults.push(fault);
            return Approvals::default();
        }
        owner::move_aside(folder);
        if owner::left_by_root(folder).is_some() {
            self.problems.push(error!("nothing can be kept in {}{}", dirs.state.display(), owner::advice(folder)));
        }
        Approvals::default()
    }

    /// The hooks in a project's file as it is now, each waiting for approval.
    pub fn project_file(&self, root: &Path) -> Result<Vec<Hook>> {
        let path = root.join(project::SETTINGS);
        let listed = if path.exists() { read(&path, Some(root))?.hooks } else { Vec::new() };
        Ok(self.restricted(
            Layer::Project,
            &path,
            Some(root),
            listed.into_iter().map(|listed| (listed, Standing::Waiting)),
        ))
    }

    /// Whether the project is among the `trustedProjects`.
    pub fn trusts(&self, root: &Path) -> bool {
        let mut folders =
            self.roots.iter().flat_map(|(file, keys)| keys.trusted_projects.iter().map(move |folder| (file, folder)));
        folders.any(|(file, folder)| {
            root.starts_with(paths::resolve(&paths::absolute(folder, file.parent().unwrap_or(file), &paths::home())))
        })
    }

    /// A layer's hooks under the restrictions of its own file and all earlier ones.
    pub fn restricted(
        &self,
        layer: Layer,
        file: &Path,
        root: Option<&Path>,
        hooks: impl Iterator<Item = (Listed, Standing)>,
    ) -> Vec<Hook> {
        let origin = Arc::new(Origin {
            layer,
            file: file.into(),
            root: root.map(Box::from),
            trusted_keys: self.roots.iter().filter_map(|(_, keys)| keys.trusted_keys.clone()).collect(),
        });
        let restrict = |(listed, standing)| {
            let mut hook = Hook::new(listed, &origin, standing);
            hook.fault = hook.fault.take().or_else(|| self.restriction_on(&hook));
            hook
        };
        hooks.map(restrict).collect()
    }

    fn add_hooks(
        &mut self,
        layer: Layer,
        file: &Path,
        root: Option<&Path>,
        hooks: impl Iterator<Item = (Listed, Standing)>,
    ) {
        self.hooks.extend(self.restricted(layer, file, root, hooks));
    }

    fn restriction_on(&self, hook: &Hook) -> Option<Error> {
        self.roots.iter().find_map(|(file, keys)| {
            if let Some(objection) = keys.command_hooks.and_then(|allowed| allowed.objection_to(hook.entry())) {
                return Some(error!("{objection} by `commandHooks` in {}", file.display()));
            }
            let grant = keys.allowed_grants.as_ref()?.first_refused(hook.entry().grants())?;
            Some(error!("the grant `{grant}` is not among the `allowedGrants` of {}", file.display()))
        })
    }

    fn warn_of_ignored_keys(&mut self, layer: Layer, path: &Path, file: &SettingsFile) {
        for (key, line) in &file.keys {
            let is_ignored = match layer {
                Layer::Project => Root::KEYS.contains(&key.as_str()),
                Layer::Config => matches!(key.as_str(), "defaults" | "trustedProjects" | "log" | "undo"),
                _ => false,
            };
            let known = Root::KEYS.into_iter().chain(Root::HOOK_KEYS);
            let warning = if is_ignored {
                format!("`{key}` is ignored here; it counts only in the system and user settings")
            } else if known.clone().any(|known| known == key) {
                continue;
            } else if let Some(near) = text::nearest(key, known) {
                format!("`{key}` is ignored; did you mean `{near}`?")
            } else {
                continue;
            };
            // A misspelt restriction restricts nothing, which must not go unnoticed.
            let near = text::nearest(key, ["commandHooks", "allowedGrants", "trustedKeys", "rules"]);
            let list = if near.is_some() && layer != Layer::Project { &mut self.problems } else { &mut self.warnings };
            list.push(error!("{}:{line}", path.display()).with_detail(warning));
        }
    }
}

/// The nearest thing that exists, from a missing file's folder upwards.
enum Nearest {
    /// The folder itself.
    Folder(Stamp),
    DanglingLink,
    /// A folder above it.
    Above,
}

fn nearest_existing(folder: &Path) -> Nearest {
    let Some((place, mut metadata)) =
        folder.ancestors().find_map(|place| Some((place, place.symlink_metadata().ok()?)))
    else {
        return Nearest::Above;
    };
    if metadata.is_symlink() {
        match place.metadata() {
            Ok(target) => metadata = target,
            Err(_) => return Nearest::DanglingLink,
        }
    }
    match Stamp::from_metadata(&metadata) {
        Ok(stamp) if place == folder => Nearest::Folder(stamp),
        _ => Nearest::Above,
    }
}
