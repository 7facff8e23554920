//! Pins the contents that an approval covers, and notices a change in them.

use super::named_files;
use crate::settings::module::{self, Module, Source};
use crate::settings::{Hook, ModulePin, Pins, Standing};
use crate::store::Dirs;
use crate::store::files;
use hookbox_common::{Context, Result, bail, paths, text};
use std::io::ErrorKind;
use std::path::Path;

const FILE_LIMIT: usize = 256 << 20;
const FOLDER_LIMIT: usize = 10_000;

impl Pins {
    /// Pins what a project's hook would run now. It only reads, so it needs no consent.
    pub fn take(hook: &Hook, dirs: &Dirs) -> Result<Self> {
        let mut pins = Self::default();
        let root = root_of(hook);
        let entry = hook.entry();
        if let Some(pattern) = entry.files.iter().find(|name| name.contains(['*', '?'])) {
            bail!("`files` takes files and folders, not a pattern such as `{pattern}`");
        }
        for name in named_files::find(entry, root) {
            pins.files.insert(name.clone(), fingerprint(root, &name, Path::new(""))?);
        }
        if hook.is_wasm()
            && let Source::File(_) = Source::of(hook)?
        {
            let (bytes, stamp) = listed_module(hook, dirs)?.read()?;
            crate::description::inspect(&bytes).context(entry.module.as_deref().unwrap_or_default())?;
            pins.module = Some(ModulePin { sha256: text::sha256(bytes), stamp });
        }
        for folder in entry.grants().read.iter().chain(&entry.grants().write) {
            let named = paths::normalise(&paths::absolute(folder, root, &paths::home()));
            let real = paths::resolve(&named);
            if real != named {
                pins.links.insert(folder.clone(), paths::portable(real.strip_prefix(root).unwrap_or(&real)));
            }
        }
        Ok(pins)
    }

    /// Keeps the copy of the pinned module that will run, whatever becomes of the project's file.
    pub fn keep_module(&self, hook: &Hook, dirs: &Dirs) -> Result<()> {
        let (Some(pin), Ok(Source::File(path))) = (&self.module, Source::of(hook)) else {
            return Ok(());
        };
        let (bytes, _) = listed_module(hook, dirs)?.read()?;
        if text::sha256(&bytes) != pin.sha256 {
            bail!("{} changed while it was being reviewed", path.display());
        }
        module::keep(dirs, &bytes, module::read_signature(&path).as_deref()).map(drop)
    }

    fn changed_script(&self, root: &Path) -> Option<&str> {
        // Version 1 of the approvals named a folder's files by their whole paths.
        let is_same = |name: &str, pinned: &String| {
            fingerprint(root, name, Path::new("")).as_ref() == Ok(pinned)
                || (root.join(name).is_dir() && fingerprint(root, name, root).as_ref() == Ok(pinned))
        };
        self.files.iter().find(|(name, pinned)| !is_same(name, pinned)).map(|(name, _)| name.as_str())
    }
}

impl Hook {
    /// One of the project's files that it runs, unless they are all as in one of its approvals.
    pub(crate) fn changed_script(&self) -> Option<&str> {
        let (newest, earlier) = self.pins().split_first()?;
        let changed = newest.changed_script(root_of(self))?;
        earlier.iter().all(|pins| pins.changed_script(root_of(self)).is_some()).then_some(changed)
    }

    /// What about an approved hook has changed since, if anything.
    pub fn change(&self) -> Option<&str> {
        match &self.standing {
            Standing::Approved(pins) => {
                let has_module = pins.iter().any(|pins| pins.module.is_some());
                if has_module && module::approved_pin_of_file(self).is_none() {
                    return Some("its module");
                }
                self.changed_script()
            }
            Standing::Outdated(_) | Standing::Superseded(_) => Some("its entry"),
            Standing::Trusted | Standing::Unapproved | Standing::Waiting | Standing::Refused => None,
        }
    }
}

/// The module in the project, not Hookbox's copy of an approved one.
fn listed_module(hook: &Hook, dirs: &Dirs) -> Result<Module> {
    Module::of(&Hook { standing: Standing::Waiting, ..hook.clone() }, dirs)
}

fn root_of(hook: &Hook) -> &Path {
    hook.origin.root.as_deref().unwrap_or(Path::new("/"))
}

/// A file's digest, or a folder's. What lies outside the project is pinned by where it is. A folder's
/// files are named as if the project were at `shown_root`.
fn fingerprint(root: &Path, name: &str, shown_root: &Path) -> Result<String> {
    let target = paths::resolve(&root.join(name));
    if !target.starts_with(root) {
        return Ok(format!("outside the project, at {}", target.display()));
    }
    if !target.is_dir() {
        return match files::read_beneath(root, &target, FILE_LIMIT) {
            Err(fault) if matches!(fault.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok("absent".into()),
            bytes => bytes.map(text::sha256).context(format_args!("cannot read {name}")),
        };
    }
    let mut parts = Vec::new();
    for (count, entry) in walkdir::WalkDir::new(&target).sort_by_file_name().into_iter().enumerate() {
        let entry = entry.context(format_args!("cannot read {name}"))?;
        if count > FOLDER_LIMIT {
            bail!("{name} holds more than the limit of {FOLDER_LIMIT} files");
        }
        let shown = |path: &Path| path.strip_prefix(root).map_or(path.into(), |inside| shown_root.join(inside));
        let path = shown(entry.path()).to_string_lossy().into_owned();
        if !entry.path().is_dir() {
            parts.extend([path, fingerprint(root, &entry.path().to_string_lossy(), shown_root)?]);
        } else if entry.path_is_symlink() {
            parts.extend([path, paths::portable(&shown(&paths::resolve(entry.path())))]);
        }
    }
    Ok(text::key(parts))
}
