//! Everything that one instance can reach, and the interface `host` of `wit/hook.wit`.

mod commands;
mod programs;
mod relocations;
mod scripts;
mod secrets;
mod undo;
mod workspace;

pub(crate) use secrets::KnownValues;

use super::bindings::{self, host, types};
use super::limits::{Log, Meter};
use super::state::State;
use super::{Runtime, disk, http};
use crate::backend::Subject;
use crate::backend::folders::{Folder, Folders, Held, Setting};
use crate::facts::Facts;
use crate::policy::Policy;
use crate::settings::{Grants, Hook, Limits};
use crate::store::Dirs;
use hookbox_agents::Call;
use hookbox_common::{Context, Result, error, paths, text};
use hookbox_confine::Writable;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use wasmtime::component::ResourceTable;
use wasmtime::{Engine, Store};
use wasmtime_wasi::{FsPerms, WasiCtx, WasiCtxBuilder, WasiCtxView, WasiView};

/// Random bytes are made without yielding, so a request must be small.
const RANDOM_LIMIT: u64 = 1 << 20;
/// A rule's id is a name, and goes into the log.
const RULE_ID_LIMIT: usize = 100;

pub(super) struct Guest {
    pub limits: Limits,
    pub log: Log,
    pub table: ResourceTable,
    pub http: http::Gate,
    pub disk: disk::Budget,
    /// Where each of its open files and folders really is, by handle.
    pub opened: BTreeMap<u32, PathBuf>,
    /// The last thing that it was told it may not do. Its own error rarely says why.
    pub refusal: Option<String>,
    /// The rule that it has named.
    pub rule: Option<String>,
    /// It is made on first use. Seeding its generators takes longer than a small guest does to run.
    wasi: Option<Box<WasiCtx>>,
    meter: Meter,
    event_size: usize,
    /// Held back until `configure` has returned.
    withheld: Option<Withheld>,
    event: Option<EventAccess>,
}

struct Withheld {
    /// Absent if there is no folder or variable to give.
    wasi: Option<Box<WasiCtx>>,
    hosts: Vec<String>,
    event: EventAccess,
}

struct EventAccess {
    grants: Grants,
    call: Call,
    policy: Arc<Policy>,
    /// Where the hook's relative paths start.
    project_root: PathBuf,
    folders: Folders,
    _held_folders: Vec<Held>,
    /// A script of its unconfined programs that is no longer as it was approved.
    changed_script: Option<String>,
    /// Where its programs start. An approval covers the scripts of one checkout only.
    program_root: PathBuf,
    facts: Arc<Facts>,
    dirs: Arc<Dirs>,
    cache_in_use: PathBuf,
    own_folders: Arc<OnceLock<Vec<String>>>,
    state: State,
    /// Whether it has had copies kept on this event.
    has_kept: bool,
}

impl EventAccess {
    fn home(&self) -> &Path {
        Path::new(&self.facts.event().home)
    }
}

fn wasi(log: &Log) -> WasiCtxBuilder {
    let mut builder = WasiCtx::builder();
    builder.stdout(log.clone()).stderr(log.clone()).max_random_size(RANDOM_LIMIT);
    builder
}

fn preopen(folder: &Folder, wasi: &mut WasiCtxBuilder) -> Result<()> {
    // A user's hook runs in many projects, and not all have the folder. In a git worktree,
    // `.git` is a file.
    if !folder.real.is_dir() {
        return Ok(());
    }
    let failed = format_args!("cannot open the granted folder {}", folder.real.display());
    let perms = if folder.is_write { FsPerms::ReadWrite } else { FsPerms::ReadOnly };
    wasi.preopened_dir(&folder.real, paths::portable(&folder.real), perms).context(failed)?;
    if folder.named != folder.real {
        wasi.preopened_dir(&folder.real, paths::portable(&folder.named), perms).context(failed)?;
    }
    Ok(())
}

/// Hookbox's own folders, and each settings file that a symlink leads out of them.
fn own_places(dirs: &Dirs, cache_in_use: &Path, home: &Path) -> Vec<String> {
    let folders = dirs.settings_folders().into_iter().chain(dirs.private_folders_with(cache_in_use));
    let mut places: Vec<_> = folders.map(|folder| paths::resolve_near(&folder, home)).collect();
    for file in [&dirs.system_settings, &dirs.user_settings()] {
        if file.is_symlink() {
            places.push(paths::resolve_near(file, home));
        }
    }
    places.iter().map(|place| paths::portable(place)).collect()
}

impl Guest {
    pub(super) fn without_grants(limits: Limits) -> Self {
        let log = Log::new(&limits);
        let mut table = ResourceTable::new();
        table.set_max_capacity(limits.handles as usize);
        Self {
            wasi: None,
            meter: Meter::new(&limits, 0),
            http: http::Gate::new(&limits),
            disk: disk::Budget::new(&limits),
            opened: BTreeMap::new(),
            refusal: None,
            rule: None,
            limits,
            log,
            table,
            event_size: 0,
            withheld: None,
            event: None,
        }
    }

    pub(super) fn for_event(hook: &Hook, subject: Subject, runtime: &Runtime) -> Result<Self> {
        let Subject { call, facts, policy, .. } = subject;
        let Runtime { dirs, own_folders, .. } = runtime;
        let entry = hook.entry();
        let event = call.event();
        let mut guest = Self::without_grants(entry.limits);
        guest.event_size = bindings::size(event);
        guest.meter = Meter::new(&entry.limits, guest.event_size);
        let project = call.project();
        let root = hook.grants_root(project);
        let folders = Folders::of(hook, Setting { root: &root, policy, dirs })?;
        let held_folders = folders.make_missing()?;
        // Settings in the home folder are about whichever project is below it.
        let project_root = if root == Path::new(&event.home) { project.root.clone() } else { root };
        let has_approved_scripts = hook.has_pinned_files();
        let program_root = match hook.origin.root.as_deref() {
            Some(approved_root) if has_approved_scripts => approved_root.into(),
            _ => project_root.clone(),
        };
        let state_root = hook.origin.root.as_deref().unwrap_or(&project.state_root);
        let mut granted = None;
        for folder in &folders.each {
            preopen(folder, granted.get_or_insert_with(|| wasi(&guest.log)))?;
        }
        for (name, value) in entry.grants().env.iter().filter_map(|name| Some((name, std::env::var(name).ok()?))) {
            granted.get_or_insert_with(|| wasi(&guest.log)).env(name, value);
        }
        guest.withheld = Some(Withheld {
            wasi: granted.map(|mut builder| Box::new(builder.build())),
            hosts: entry.grants().http.clone(),
            event: EventAccess {
                grants: entry.grants().clone(),
                call: call.clone(),
                policy: policy.clone(),
                project_root,
                program_root,
                folders,
                _held_folders: held_folders,
                changed_script: hook.changed_script().map(text::one_line),
                facts: facts.clone(),
                dirs: dirs.clone(),
                cache_in_use: runtime.cache.folder().into(),
                own_folders: own_folders.clone(),
                state: State::new(hook, state_root, event, dirs),
                has_kept: false,
            },
        });
        Ok(guest)
    }

    pub(super) fn into_store(self, engine: &Engine) -> Store<Self> {
        let result_limit = self.result_limit();
        let handles = self.limits.handles as usize;
        let mut store = Store::new(engine, self);
        store.limiter(|guest| &mut guest.meter);
        store.set_hostcall_fuel(result_limit);
        store.set_max_component_handles(handles);
        store.set_epoch_deadline(1);
        store.epoch_deadline_async_yield_and_update(1);
        store
    }

    /// The most that the guest may hand over at once.
    pub(super) fn result_limit(&self) -> usize {
        ((self.limits.result_kib as usize) << 10) + (self.event_size * 2).next_multiple_of(1 << 10)
    }

    pub(super) fn give_grants(&mut self) {
        let Some(Withheld { wasi, hosts, event }) = self.withheld.take() else {
            return;
        };
        self.wasi = wasi.or(self.wasi.take());
        self.http.open_to(hosts);
        self.event = Some(event);
    }

    /// Where the hook's relative paths start.
    pub(super) fn project_root(&mut self) -> Result<String> {
        Ok(paths::portable(&self.event()?.project_root))
    }

    pub(super) fn writable(&self) -> Option<&Writable> {
        self.event.as_ref().map(|event| &event.folders.writable).filter(|writable| !writable.folders.is_empty())
    }

    pub(super) fn commit_state(&mut self) -> Result<()> {
        self.event.as_mut().map_or(Ok(()), |event| event.state.commit().context("its state could not be saved"))
    }

    fn event(&mut self) -> Result<&mut EventAccess> {
        self.event.as_mut().ok_or_else(|| error!("it called the host for more than `log`, with no event to judge"))
    }
}

impl WasiView for Guest {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let ctx = self.wasi.get_or_insert_with(|| Box::new(wasi(&self.log).build()));
        WasiCtxView { ctx, table: &mut self.table }
    }
}

impl types::Host for Guest {}

impl host::Host for Guest {
    fn log(&mut self, message: String) -> wasmtime::Result<()> {
        self.log.append(message.as_bytes())?;
        Ok(self.log.append(b"\n")?)
    }

    fn payload(&mut self) -> wasmtime::Result<String> {
        Ok(self.event()?.call.payload().to_string())
    }

    fn resolve(&mut self, path: String) -> wasmtime::Result<String> {
        Ok(paths::portable(&self.event()?.facts.resolve_path(&path)))
    }

    fn own_folders(&mut self) -> wasmtime::Result<Vec<String>> {
        let access = self.event()?;
        Ok(access.own_folders.get_or_init(|| own_places(&access.dirs, &access.cache_in_use, access.home())).clone())
    }

    fn approved_files(&mut self) -> wasmtime::Result<Vec<String>> {
        Ok(self.event()?.policy.approved_files().map(|file| paths::portable(&file)).collect())
    }

    fn details(&mut self) -> wasmtime::Result<host::CallDetails> {
        let event = self.event()?.facts.event();
        let tool = event.tool.as_ref();
        Ok(host::CallDetails {
            id: tool.and_then(|tool| tool.id.clone()),
            exit_code: tool.and_then(|tool| tool.exit_code),
            permission_mode: event.permission_mode.clone(),
        })
    }

    fn name_rule(&mut self, id: String) -> wasmtime::Result<()> {
        self.event()?;
        self.rule = Some(text::one_line(&id[..id.floor_char_boundary(RULE_ID_LIMIT)]));
        Ok(())
    }

    async fn get_state(&mut self, scope: types::Scope, key: String) -> wasmtime::Result<Option<String>> {
        Ok(self.event()?.state.get(scope, &key).await?)
    }

    async fn set_state(&mut self, scope: types::Scope, key: String, value: Option<String>) -> wasmtime::Result<()> {
        Ok(self.event()?.state.set(scope, key, value).await?)
    }
}
