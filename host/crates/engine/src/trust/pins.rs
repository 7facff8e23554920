//! The contents that an approval covers, and how a change in them is noticed.

use super::named_files;
use crate::settings::module::{self, Module, Source};
use crate::settings::{Hook, Standing};
use crate::store::Dirs;
use crate::store::files::{self, Stamp};
use hookbox_common::{Context, Result, bail, paths, text};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

const FILE_LIMIT: usize = 256 << 20;
const FOLDER_LIMIT: usize = 10_000;

/// The contents that were approved with an entry.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pins {
    /// For a wasm hook, its file. Built-ins and addresses are pinned by the entry itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub module: Option<ModulePin>,
    /// For a command, the project files that it names or lists, each with its digest.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
    /// For a wasm hook, each granted folder that is reached through a symlink, with where it leads.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub links: BTreeMap<String, String>,
}

/// An approved module.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ModulePin {
    /// Its digest, under which Hookbox keeps the copy that runs.
    pub sha256: String,
    /// The project's file as it was then, so that an unchanged one need not be read.
    stamp: Option<Stamp>,
}

impl PartialEq for ModulePin {
    fn eq(&self, other: &Self) -> bool {
        self.sha256 == other.sha256
    }
}

impl Pins {
    /// Pins what a project's hook would run now. It only reads, so it needs no consent.
    pub fn take(hook: &Hook, dirs: &Dirs) -> Result<Self> {
        let (mut pins, root, entry) = (Self::default(), root_of(hook), hook.entry());
        if !hook.is_wasm() {
            if let Some(pattern) = entry.files.iter().find(|name| name.contains(['*', '?'])) {
                bail!("`files` takes files and folders, not a pattern such as `{pattern}`");
            }
            for name in named_files::find(entry, root) {
                pins.files.insert(name.clone(), fingerprint(root, &name)?);
            }
            return Ok(pins);
        }
        if let Source::File(_) = Source::of(hook)? {
            let (bytes, stamp) = listed_module(hook, dirs)?.read()?;
            crate::plugin::inspect(&bytes).context(entry.module.as_deref().unwrap_or_default())?;
            pins.module = Some(ModulePin { sha256: text::sha256(bytes), stamp });
        }
        for folder in entry.grants.read.iter().chain(&entry.grants.write) {
            let named = paths::normalise(&paths::absolute(folder, root, &paths::home()));
            let real = paths::resolve(&named);
            pins.links.extend((real != named).then(|| (folder.clone(), paths::portable(&real))));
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

    /// The first pinned file that is no longer as it was approved.
    pub(crate) fn changed_file(&self, hook: &Hook) -> Option<&str> {
        if let (Some(pin), Ok(Source::File(path))) = (&self.module, Source::of(hook)) {
            let limit = (hook.entry().limits.module_mib as usize) << 20;
            let is_same = Stamp::of(&path).ok() == pin.stamp
                || files::read(&path, limit).is_ok_and(|bytes| text::sha256(bytes) == pin.sha256);
            return (!is_same).then_some("its module");
        }
        let has_changed = |(name, pinned): &(&String, &String)| fingerprint(root_of(hook), name).as_ref() != Ok(pinned);
        self.files.iter().find(has_changed).map(|(name, _)| name.as_str())
    }
}

impl Hook {
    /// What about an approved hook has changed since, if anything.
    pub fn change(&self) -> Option<&str> {
        match &self.standing {
            Standing::Approved(pins) => pins.changed_file(self),
            Standing::Outdated(_) => Some("its entry"),
            Standing::Trusted | Standing::Waiting => None,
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

/// A file's digest, or a folder's. What lies outside the project is pinned by where it is.
fn fingerprint(root: &Path, name: &str) -> Result<String> {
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
        let path = entry.path().to_string_lossy();
        if !entry.path().is_dir() {
            parts.extend([path.to_string(), fingerprint(root, &path)?]);
        } else if entry.path_is_symlink() {
            parts.extend([path.into(), paths::portable(&paths::resolve(entry.path()))]);
        }
    }
    Ok(text::key(parts))
}
