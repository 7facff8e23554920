//! Everything that one instance can reach, and the host functions of `wit/hook.wit`.

mod hook_files;
mod relocations;

use super::bindings::{self, host, types};
use super::limits::{Log, Meter};
use super::state::State;
use super::{Runtime, disk, folders, http};
use crate::policy::Policy;
use crate::settings::{Hook, Limits};
use crate::store::Dirs;
use hookbox_agents::{Call, files};
use hookbox_common::{Context, Result, error, paths, project};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use wasmtime::component::ResourceTable;
use wasmtime::{Engine, Store};
use wasmtime_wasi::{WasiCtx, WasiCtxBuilder, WasiCtxView, WasiView};

/// Random bytes are made without yielding, so a request must be small.
const RANDOM_LIMIT: u64 = 1 << 20;
/// Well past what any system opens. Longer text is not a path.
const PATH_LIMIT: usize = 32 << 10;
/// A search for relocated files lists folders without yielding, so a request must be small.
const RELOCATION_LIMIT: usize = 1_000;

pub(super) struct Guest {
    pub limits: Limits,
    pub log: Log,
    pub table: ResourceTable,
    pub http: http::Gate,
    pub disk: disk::Budget,
    /// The last thing that it was told it may not do. Its own error rarely says why.
    pub refusal: Option<String>,
    /// It is made on first use. Seeding its generators takes longer than a small guest does to run.
    wasi: Option<Box<WasiCtx>>,
    meter: Meter,
    event_size: usize,
    /// Held back until `configure` has returned.
    withheld: Option<Grants>,
    event: Option<EventAccess>,
}

struct Grants {
    /// Absent if there is no folder or variable to give.
    wasi: Option<Box<WasiCtx>>,
    hosts: Vec<String>,
    event: EventAccess,
}

struct EventAccess {
    payload: Arc<Value>,
    policy: Arc<Policy>,
    /// Where the hook's relative paths start.
    project_root: PathBuf,
    kept_shell: Option<host::ShellCall>,
    cwd: PathBuf,
    home: PathBuf,
    dirs: Arc<Dirs>,
    own_folders: Arc<OnceLock<Vec<String>>>,
    state: State,
}

fn wasi(log: &Log) -> WasiCtxBuilder {
    let mut builder = WasiCtx::builder();
    builder.stdout(log.clone()).stderr(log.clone()).max_random_size(RANDOM_LIMIT);
    builder
}

/// Hookbox's own folders, and each settings file that a symlink leads out of them.
fn own_places(dirs: &Dirs, home: &Path) -> Vec<String> {
    let folders = dirs.settings_folders().into_iter().chain(dirs.private_folders());
    let mut places: Vec<_> = folders.map(|folder| paths::resolve_near(&folder, home)).collect();
    for file in [&dirs.system_settings, &dirs.user_settings()] {
        if file.is_symlink() {
            places.push(paths::resolve_near(file, home));
        }
    }
    places.iter().map(|place| paths::portable(place)).collect()
}

/// The call, if it goes to a shell that stays wherever earlier commands have left it.
fn kept_shell(call: &Call) -> Option<host::ShellCall> {
    if !call.agent().keeps_shell_folder() {
        return None;
    }
    call.event().command()?;
    let input = call.tool_input().unwrap_or_default();
    let folders = [&call.payload()["cwd"], &input["cwd"], &input["working_directory"]];
    let states_folder = folders.iter().any(|folder| folder.as_str().is_some_and(|folder| !folder.is_empty()));
    Some(host::ShellCall { states_folder, route: call.name().into() })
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
            refusal: None,
            limits,
            log,
            table,
            event_size: 0,
            withheld: None,
            event: None,
        }
    }

    pub(super) fn for_event(hook: &Hook, call: &Call, policy: &Arc<Policy>, runtime: &Runtime) -> Result<Self> {
        let Runtime { dirs, own_folders, .. } = runtime;
        let entry = hook.entry();
        let event = call.event();
        let mut guest = Self::without_grants(entry.limits);
        guest.event_size = bindings::size(event);
        guest.meter = Meter::new(&entry.limits, guest.event_size);
        let project = call.project();
        let root = project.in_this_checkout(hook.root(project));
        let folders = folders::granted(hook, &root, dirs)?;
        // Settings in the home folder are about whichever project is below it.
        let project_root = if root == Path::new(&event.home) { project.root.clone() } else { root };
        let state_root = hook.origin.root.as_deref().unwrap_or(&project.state_root);
        let mut granted = None;
        for folder in folders {
            folder.open(granted.get_or_insert_with(|| wasi(&guest.log)))?;
        }
        for (name, value) in entry.grants.env.iter().filter_map(|name| Some((name, std::env::var(name).ok()?))) {
            granted.get_or_insert_with(|| wasi(&guest.log)).env(name, value);
        }
        guest.withheld = Some(Grants {
            wasi: granted.map(|mut builder| Box::new(builder.build())),
            hosts: entry.grants.http.clone(),
            event: EventAccess {
                payload: call.payload().clone(),
                policy: policy.clone(),
                project_root,
                kept_shell: kept_shell(call),
                cwd: event.cwd.as_str().into(),
                home: event.home.as_str().into(),
                dirs: dirs.clone(),
                own_folders: own_folders.clone(),
                state: State::new(hook, state_root, event, dirs),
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
        let Some(Grants { wasi, hosts, event }) = self.withheld.take() else {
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
        Ok(self.event()?.payload.to_string())
    }

    fn resolve(&mut self, path: String) -> wasmtime::Result<String> {
        let event = self.event()?;
        let absolute = paths::absolute(&path, &event.cwd, &event.home);
        let is_too_long = path.len() > PATH_LIMIT;
        let resolved =
            if is_too_long { paths::normalise(&absolute) } else { paths::resolve_near(&absolute, &event.cwd) };
        Ok(paths::portable(&resolved))
    }

    fn own_folders(&mut self) -> wasmtime::Result<Vec<String>> {
        let EventAccess { dirs, own_folders, home, .. } = self.event()?;
        Ok(own_folders.get_or_init(|| own_places(dirs, home)).clone())
    }

    fn approved_files(&mut self) -> wasmtime::Result<Vec<String>> {
        Ok(self.event()?.policy.approved_files().map(|file| paths::portable(&file)).collect())
    }

    fn project_roots(&mut self) -> wasmtime::Result<Vec<String>> {
        let EventAccess { project_root, home, .. } = self.event()?;
        Ok(project::in_every_checkout(project_root, home).iter().map(|root| paths::portable(root)).collect())
    }

    fn agent_files(&mut self, kind: host::FileKind) -> wasmtime::Result<Vec<String>> {
        let EventAccess { policy, project_root, home, .. } = self.event()?;
        let agents = files::all();
        Ok(match kind {
            host::FileKind::Settings => agents.flat_map(files::Files::settings).collect(),
            host::FileKind::Logins => agents.flat_map(|agent| agent.logins).map(ToString::to_string).collect(),
            host::FileKind::Hooks => {
                hook_files::find(policy, project_root, home).iter().map(|file| paths::portable(file)).collect()
            }
        })
    }

    fn relocations(&mut self, wanted: Vec<String>) -> wasmtime::Result<Vec<(String, String)>> {
        let EventAccess { home, project_root, cwd, .. } = self.event()?;
        if wanted.len() > RELOCATION_LIMIT || wanted.iter().any(|path| path.len() > PATH_LIMIT) {
            return Err(
                error!("it gave `relocations` more than {RELOCATION_LIMIT} paths, or one that is too long").into()
            );
        }
        let found = relocations::find(&wanted, home, project_root, cwd);
        Ok(found.iter().map(|(usual, real)| (paths::portable(usual), paths::portable(real))).collect())
    }

    fn is_folder(&mut self, path: String) -> wasmtime::Result<bool> {
        let event = self.event()?;
        Ok(paths::absolute(&path, &event.cwd, &event.home).is_dir())
    }

    fn kept_shell(&mut self) -> wasmtime::Result<Option<host::ShellCall>> {
        Ok(self.event()?.kept_shell.clone())
    }

    async fn get_state(&mut self, scope: types::Scope, key: String) -> wasmtime::Result<Option<String>> {
        Ok(self.event()?.state.get(scope, &key).await?)
    }

    async fn set_state(&mut self, scope: types::Scope, key: String, value: Option<String>) -> wasmtime::Result<()> {
        Ok(self.event()?.state.set(scope, key, value).await?)
    }
}
