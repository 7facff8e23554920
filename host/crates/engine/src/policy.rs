//! Adds the layers of settings up to one list of hooks.

mod digests;
mod exceptions;
mod projects;

pub use digests::Digests;
pub use exceptions::PlacedException;
pub use projects::ProjectFile;

use crate::pack;
use crate::settings::parse::{Listed, SettingsFile};
use crate::settings::{Hook, InMemory, Layer, LogSettings, Origin, PAUSE, Root, Standing, defaults, read};
use crate::store::Dirs;
use crate::store::files::Stamp;
use hookbox_common::project::Project;
use hookbox_common::{Error, error, paths, text};
use std::fmt::Write;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// Everything that the settings say for one project.
#[derive(Debug, Default)]
pub struct Policy {
    /// Every hook, in running order.
    pub hooks: Vec<Hook>,
    /// The calls that pass a built-in guard.
    pub exceptions: Vec<PlacedException>,
    /// The folders whose project settings count.
    pub projects: Vec<PathBuf>,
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
    digests: OnceLock<Digests>,
}

impl Policy {
    /// Reads all layers. `config` takes the place of the built-in, user and project hooks, and
    /// `in_memory` that of the user's file.
    pub fn load(dirs: &Dirs, project: &Project, config: Option<&Path>, in_memory: Option<&InMemory>) -> Self {
        let mut policy = Self::default();
        let user_path = in_memory.map_or_else(|| dirs.user_settings(), |settings| settings.path.clone());
        let mut system = policy.read_trusted(&dirs.system_settings, false);
        let mut user = match in_memory {
            Some(settings) => {
                policy.in_memory_digest.clone_from(&settings.digest);
                settings.file.clone()
            }
            None => policy.read_trusted(&user_path, false),
        };
        policy.check_environment(dirs);

        policy.include_packs(&mut system, &dirs.system_settings, Layer::System, dirs);
        let system_keys: Vec<_> = system.roots().filter_map(|root| root.trusted_keys.clone()).collect();
        policy.watched.extend(pack::include(&mut user, &user_path, Layer::User, &system_keys, dirs));
        let mut keys: Vec<_> = system.roots().map(|root| (root, &*dirs.system_settings)).collect();
        if config.is_none() {
            keys.extend(user.roots().map(|root| (root, &*user_path)));
        }
        policy.hooks = defaults::hooks(&keys, config.is_none(), &mut policy.warnings);
        policy.log = system.root.log.or(user.root.log).unwrap_or_default();
        policy.add(Layer::System, &dirs.system_settings, system);
        if let Some(config) = config {
            policy.roots.extend(user.roots().map(|root| (user_path.clone(), root.clone())));
            let config = std::path::absolute(config).unwrap_or_else(|_| config.into());
            let mut file = policy.read_trusted(&config, true);
            policy.include_packs(&mut file, &config, Layer::Config, dirs);
            policy.add(Layer::Config, &config, file);
        } else {
            policy.add(Layer::User, &user_path, user);
            policy.add_projects(dirs, project);
        }
        policy
    }

    fn include_packs(&mut self, file: &mut SettingsFile, path: &Path, layer: Layer, dirs: &Dirs) {
        self.watched.extend(pack::include(file, path, layer, &self.trusted_keys(), dirs));
    }

    fn trusted_keys(&self) -> Vec<Vec<String>> {
        self.roots.iter().filter_map(|(_, keys)| keys.trusted_keys.clone()).collect()
    }

    /// Whether the system's settings have put this hook in force, so that no other layer can excuse a call from it.
    pub fn is_fixed(&self, hook: &Hook) -> bool {
        self.system_file().is_some_and(|file| *file == *hook.origin.file)
    }

    fn system_file(&self) -> Option<&Path> {
        self.roots.first().map(|(file, _)| file.as_path())
    }

    /// What tells this policy from another machine's.
    pub fn digests(&self) -> &Digests {
        self.digests.get_or_init(|| Digests::of(self))
    }

    /// What the approvals of command hooks cover, resolved.
    pub(crate) fn approved_files(&self) -> impl Iterator<Item = PathBuf> {
        let approved = self.hooks.iter().filter_map(|hook| Some((hook.origin.root.as_deref()?, hook.pins())));
        approved.flat_map(|(root, pins)| {
            let names = pins.iter().flat_map(|pins| pins.files.keys());
            names.map(|name| paths::resolve_near(&root.join(name), root))
        })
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
        self.roots.extend(file.roots().map(|root| (path.into(), root.clone())));
        self.problems.extend(file.problems);
        self.add_exceptions(layer, path, file.exceptions, |_| true);
        self.add_hooks(layer, path, None, file.hooks.into_iter().map(|listed| (listed, Standing::Trusted)));
    }

    /// A layer's hooks under the restrictions of its own file and all earlier ones.
    pub fn restricted(
        &self,
        layer: Layer,
        file: &Path,
        root: Option<&Path>,
        hooks: impl Iterator<Item = (Listed, Standing)>,
    ) -> Vec<Hook> {
        let origin =
            Arc::new(Origin { layer, file: file.into(), root: root.map(Box::from), trusted_keys: self.trusted_keys() });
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
        self.warnings.extend(file.warnings.iter().cloned());
        for (key, line) in &file.keys {
            let known = Root::KEYS.into_iter().chain(Root::HOOK_KEYS);
            let warning = if !Root::counts_in(key, layer) {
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
