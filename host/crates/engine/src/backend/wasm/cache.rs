//! Compiled plugins on disk. They are loaded as native code, so only files that no one else could
//! have written are used.
//!
//! An entry is named by the digest of all that went into it. Hashing a module is too slow for
//! every event, so it has a second name, a hard link, made from the state of the module's file.
#![allow(unsafe_code, reason = "loading native code is unsafe")]

use super::engine::IS_CRAMPED;
use super::integrity::{self, Verify};
use super::link::Imports;
use super::{LinkHttp, Runtime};
use crate::settings::module::Module;
use crate::settings::{Hook, Limits};
use crate::store::files::{self, Stamp};
use crate::store::lease::{Lease, Waiter};
use crate::store::{Dirs, owner};
use hookbox_common::text;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use wasmtime::Engine;
use wasmtime::component::Component;

/// Wasmtime itself compares only its major version, so a compiler fix would go unused without
/// this. It does check the processor's features and the engine's settings on loading.
/// A snapshot may hold the agents' files, so the digest of their profiles counts too.
const ENGINE: [&str; 4] =
    [env!("CARGO_PKG_VERSION"), env!("PROFILES_SHA256"), wasmtime_environ::VERSION, std::env::consts::ARCH];
/// The layout of an entry's file. It is part of every name, so entries of another layout are never opened.
const FORMAT_VERSION: &str = "2";
/// How long a compiler may give no sign of life before another process compiles in its place.
pub(super) const COMPILER_PATIENCE: Duration = Duration::from_secs(2);
const LOCK_POLL: Duration = Duration::from_millis(10);
/// Each file ending, and whether it holds a snapshot taken after `configure`.
const FORMS: [(&str, bool); 2] = [("snapshot", true), ("plain", false)];
const SIZE_LIMIT: u64 = 1 << 30;
const UNUSED_LIFE: Duration = Duration::from_secs(30 * 24 * 3600);

/// All that goes into a compiled plugin.
#[derive(Clone)]
pub(super) struct Recipe {
    pub module: Module,
    pub config: String,
    pub limits: Limits,
    pub timeout: Duration,
    pub link_http: Option<LinkHttp>,
    pub imports: Arc<Imports>,
}

impl Recipe {
    pub(super) fn new(module: Module, hook: &Hook, runtime: &Runtime) -> Self {
        let entry = hook.entry();
        let link_http = match runtime.toolchain {
            Some(toolchain) if !entry.grants().http.is_empty() => Some(toolchain.link_http),
            _ => None,
        };
        Self {
            module,
            config: entry.config.as_ref().map_or_else(|| "{}".into(), ToString::to_string),
            limits: entry.limits,
            timeout: hook.timeout(),
            imports: runtime.imports.clone(),
            link_http,
        }
    }

    /// The recipe of the code alone, which serves for every config. No real config is empty.
    pub(super) fn unconfigured(&self) -> Self {
        Self { config: String::new(), ..self.clone() }
    }

    pub(super) fn content_key(&self, sha256: &str) -> String {
        let uses_http = if self.link_http.is_some() { "http" } else { "" };
        let checks_bounds = if *IS_CRAMPED { "bounds" } else { "" };
        text::key(ENGINE.into_iter().chain([FORMAT_VERSION, sha256, &self.config, uses_http, checks_bounds]))
    }

    /// This key also stands for the checks that the module has passed: its digest, keys and size.
    pub(super) fn quick_key(&self, stamp: Option<Stamp>) -> String {
        match &self.module {
            Module::Builtin(builtin) => self.content_key(builtin.sha256),
            Module::File { path, sha256, copy, trusted_keys, is_packed, limit, remedy: _ } => {
                // JSON keeps the parts apart, whatever they hold.
                let copy = copy.as_deref().map(Path::to_string_lossy);
                let parts =
                    serde_json::json!([path.to_string_lossy(), sha256, copy, trusted_keys, is_packed, limit, stamp]);
                self.content_key(&parts.to_string())
            }
        }
    }
}

#[derive(Clone)]
pub(super) struct Compiled {
    pub component: Component,
    pub is_snapshot: bool,
}

#[derive(Clone)]
pub(super) struct Cache {
    dirs: Arc<Dirs>,
    /// It is chosen when the first plugin is loaded.
    folder: OnceLock<PathBuf>,
}

impl Cache {
    pub(super) fn new(dirs: Arc<Dirs>) -> Self {
        Self { dirs, folder: OnceLock::new() }
    }

    pub(super) fn folder(&self) -> &Path {
        self.folder.get_or_init(|| self.dirs.cache_in_use().into())
    }

    fn path(&self, key: &str, is_snapshot: bool) -> PathBuf {
        self.folder().join(format!("{key}.{}", FORMS[usize::from(!is_snapshot)].0))
    }

    /// The files under this key that no one else could have written, and whether each is a snapshot.
    fn entries(&self, key: &str) -> impl Iterator<Item = (PathBuf, Metadata, bool)> {
        let is_private = fs::metadata(self.folder()).is_ok_and(|folder| owner::is_only_ours(&folder));
        let forms = if is_private { &FORMS[..] } else { &[] };
        forms.iter().filter_map(move |&(_, is_snapshot)| {
            let path = self.path(key, is_snapshot);
            let file = fs::symlink_metadata(&path).ok()?;
            (file.is_file() && owner::is_only_ours(&file)).then_some((path, file, is_snapshot))
        })
    }

    pub(super) fn holds(&self, key: &str) -> bool {
        self.entries(key).any(|(path, file, _)| integrity::is_intact(&path, &file, Verify::Always).unwrap_or(false))
    }

    /// An entry that is damaged, or is for another machine, counts as absent.
    pub(super) fn load(&self, engine: &Engine, key: &str, verify: Verify) -> Option<Compiled> {
        self.entries(key).find_map(|(path, file, is_snapshot)| {
            if !integrity::is_intact(&path, &file, verify).ok()? {
                return None;
            }
            // SAFETY: only this user can write the file or its folder, it is as Hookbox wrote it,
            // and Hookbox never changes an entry in place.
            let component = match unsafe { Component::deserialize_file(engine, &path) } {
                Ok(mapped) => mapped,
                // Code cannot run from a file on a `noexec` disk, and copying it beats compiling it.
                // SAFETY: as above.
                Err(_) => unsafe { Component::deserialize(engine, fs::read(&path).ok()?) }.ok()?,
            };
            Some(Compiled { component, is_snapshot })
        })
    }

    /// Waits until no other process is at work on this entry.
    pub(super) fn lock(&self, key: &str) -> io::Result<Lease> {
        self.secure()?;
        let mut waiter = Waiter::new(self.folder().join(format!("{key}.lock")), COMPILER_PATIENCE);
        loop {
            if let Some(lease) = waiter.try_take()? {
                return Ok(lease);
            }
            std::thread::sleep(LOCK_POLL);
        }
    }

    /// Whoever could write to the folder may have swapped entries, so all of them go.
    fn secure(&self) -> io::Result<()> {
        let folder = self.folder();
        owner::move_aside(folder);
        files::create_private_folder(folder)?;
        #[cfg(unix)]
        if !owner::is_only_ours(&fs::metadata(folder)?) {
            fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
            if !owner::is_only_ours(&fs::metadata(folder)?) {
                return Err(io::Error::other("the cache belongs to another user"));
            }
            files::remove_old(folder, "", Duration::ZERO);
        }
        Ok(())
    }

    pub(super) fn save(&self, key: &str, compiled: &Compiled) -> io::Result<()> {
        let mut bytes = compiled.component.serialize().map_err(io::Error::other)?;
        integrity::append_digest(&mut bytes);
        self.prune();
        files::write_private(&self.path(key, compiled.is_snapshot), &bytes)
    }

    /// Gives an entry a second name.
    pub(super) fn alias(&self, key: &str, alias: &str, is_snapshot: bool) -> io::Result<()> {
        if key == alias {
            return Ok(());
        }
        let entry = self.path(key, is_snapshot);
        let link = self.path(alias, is_snapshot);
        _ = fs::remove_file(&link);
        // Some file systems have no hard links.
        fs::hard_link(&entry, &link).or_else(|_| files::write_private(&link, &fs::read(&entry)?))
    }

    /// Drops what has not been used for a month, and the longest unused of what is over the limit.
    fn prune(&self) {
        files::remove_old(self.folder(), ".tmp", Duration::from_secs(3600));
        let entries = fs::read_dir(self.folder()).into_iter().flatten().flatten();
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
