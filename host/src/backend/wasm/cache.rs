//! Compiled plugins on disk. They are loaded as native code, so only files that no one else could
//! have written are used.
//!
//! An entry is named by the digest of all that went into it. Hashing a module is too slow for
//! every event, so it has a second name, a hard link, made from the state of the module's file.

use super::engine::IS_CRAMPED;
use super::link::Imports;
use super::{LinkHttp, Runtime};
use crate::settings::module::Module;
use crate::settings::{Hook, Limits};
use crate::store::Dirs;
use crate::store::files::{self, Stamp};
use crate::text;
use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use wasmtime::Engine;
use wasmtime::component::Component;

/// Wasmtime itself compares only its major version, so a compiler fix would go unused without
/// this. It does check the processor's features and the engine's settings on loading.
const ENGINE: [&str; 3] = [env!("CARGO_PKG_VERSION"), wasmtime_environ::VERSION, std::env::consts::ARCH];
/// Each file ending, and whether it holds a snapshot taken after `configure`.
const FORMS: [(&str, bool); 2] = [("snapshot", true), ("plain", false)];
const SIZE_LIMIT: u64 = 1 << 30;
const UNUSED_LIFE: Duration = Duration::from_secs(30 * 24 * 3600);

/// All that goes into a compiled plugin.
pub(super) struct Recipe {
    pub module: Module,
    pub config: String,
    pub limits: Limits,
    pub timeout: Duration,
    pub link_http: Option<LinkHttp>,
    pub imports: Arc<Imports>,
}

impl Recipe {
    pub fn new(module: Module, hook: &Hook, runtime: &Runtime) -> Self {
        let entry = hook.entry();
        Self {
            module,
            config: entry.config.as_ref().map_or_else(|| "{}".into(), ToString::to_string),
            limits: entry.limits,
            timeout: hook.timeout(),
            imports: runtime.imports.clone(),
            link_http: runtime.toolchain.filter(|_| !entry.grants.http.is_empty()).map(|toolchain| toolchain.link_http),
        }
    }

    pub fn content_key(&self, sha256: &str) -> String {
        let uses_http = if self.link_http.is_some() { "http" } else { "" };
        let checks_bounds = if *IS_CRAMPED { "bounds" } else { "" };
        text::key(ENGINE.into_iter().chain([sha256, &self.config, uses_http, checks_bounds]))
    }

    /// Also stands for the checks that the module has passed: its digest, keys and size.
    pub fn quick_key(&self, stamp: Option<Stamp>) -> String {
        match &self.module {
            Module::Builtin(builtin) => self.content_key(builtin.sha256),
            file => self.content_key(&format!("{file:?} {stamp:?}")),
        }
    }
}

pub(super) struct Compiled {
    pub component: Component,
    pub is_snapshot: bool,
}

#[derive(Clone)]
pub(super) struct Cache {
    folder: PathBuf,
}

impl Cache {
    pub fn new(dirs: &Dirs) -> Self {
        Self { folder: dirs.cache.clone() }
    }

    fn path(&self, key: &str, is_snapshot: bool) -> PathBuf {
        self.folder.join(format!("{key}.{}", FORMS[usize::from(!is_snapshot)].0))
    }

    /// An entry that is cut short, or is for another machine, counts as absent.
    pub fn load(&self, engine: &Engine, key: &str) -> Option<Compiled> {
        fs::metadata(&self.folder).ok().filter(is_only_ours)?;
        FORMS.into_iter().find_map(|(_, is_snapshot)| {
            let path = self.path(key, is_snapshot);
            fs::symlink_metadata(&path).ok().filter(|file| file.is_file() && is_only_ours(file))?;
            // SAFETY: only this user can write the file or its folder, and Hookbox never changes
            // an entry in place.
            let component = unsafe { Component::deserialize_file(engine, &path) }.ok()?;
            Some(Compiled { component, is_snapshot })
        })
    }

    /// Waits until no other process is compiling this entry.
    pub fn lock(&self, key: &str) -> io::Result<File> {
        self.secure()?;
        let lock = files::open_private(&self.folder.join(format!("{key}.lock")), File::options().write(true))?;
        lock.lock()?;
        Ok(lock)
    }

    /// Whoever could write to the folder may have swapped entries, so all of them go.
    fn secure(&self) -> io::Result<()> {
        files::create_private_folder(&self.folder)?;
        #[cfg(unix)]
        if !is_only_ours(&fs::metadata(&self.folder)?) {
            fs::set_permissions(&self.folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
            if !is_only_ours(&fs::metadata(&self.folder)?) {
                return Err(io::Error::other("the cache belongs to another user"));
            }
            files::remove_old(&self.folder, "", Duration::ZERO);
        }
        Ok(())
    }

    pub fn save(&self, key: &str, compiled: &Compiled) -> io::Result<()> {
        let bytes = compiled.component.serialize().map_err(io::Error::other)?;
        self.prune();
        files::write_private(&self.path(key, compiled.is_snapshot), &bytes)
    }

    /// Gives an entry a second name.
    pub fn alias(&self, key: &str, alias: &str, is_snapshot: bool) -> io::Result<()> {
        if key == alias {
            return Ok(());
        }
        let (entry, link) = (self.path(key, is_snapshot), self.path(alias, is_snapshot));
        _ = fs::remove_file(&link);
        // Some file systems have no hard links.
        fs::hard_link(&entry, &link).or_else(|_| files::write_private(&link, &fs::read(&entry)?))
    }

    /// Drops what has not been used for a month, and the longest unused of what is over the limit.
    fn prune(&self) {
        files::remove_old(&self.folder, ".tmp", Duration::from_secs(3600));
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut entries: Vec<_> = entries.filter_map(|entry| describe(&entry.path())).collect();
        entries.sort();
        let mut total = 0;
        for (unused, size, path) in entries {
            total += size;
            if unused > UNUSED_LIFE || total > SIZE_LIMIT {
                _ = fs::remove_file(path);
            }
        }
    }
}

fn describe(path: &Path) -> Option<(Duration, u64, PathBuf)> {
    let metadata = fs::symlink_metadata(path).ok()?;
    let since_read = metadata.accessed().ok().and_then(|time| time.elapsed().ok());
    let unused = since_read.unwrap_or(Duration::MAX).min(files::age(&metadata));
    Some((unused, metadata.len(), path.into()))
}

#[cfg(unix)]
fn is_only_ours(metadata: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    metadata.uid() == rustix::process::geteuid().as_raw() && metadata.mode() & 0o022 == 0
}

/// The folder inherits the access rules of the user's profile.
#[cfg(not(unix))]
fn is_only_ours(_: &Metadata) -> bool {
    true
}
