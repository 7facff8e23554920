//! Everything that one instance can reach, and the host functions of `wit/hook.wit`.

use super::bindings::{self, host, types};
use super::limits::{Log, Meter};
use super::state::State;
use super::{Runtime, disk, folders, http};
use crate::error::{Context, Result, error};
use crate::settings::{Hook, Limits, Policy};
use crate::store::Dirs;
use crate::{Call, paths};
use serde_json::Value;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use wasmtime::component::ResourceTable;
use wasmtime::{Engine, Store};
use wasmtime_wasi::{WasiCtx, WasiCtxBuilder, WasiCtxView, WasiView};

/// Random bytes are made without yielding, so a request must be small.
const RANDOM_LIMIT: u64 = 1 << 20;
/// Well past what any system opens. Longer text is not a path.
const PATH_LIMIT: usize = 32 << 10;

pub(super) struct Guest {
    pub limits: Limits,
    pub log: Log,
    pub table: ResourceTable,
    pub http: http::Gate,
    pub disk: disk::Budget,
    /// The last thing that it was told it may not do. Its own error rarely says why.
    pub refusal: Option<String>,
    /// Made on first use. Seeding its generators takes longer than a small guest does to run.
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

impl Guest {
    pub fn without_grants(limits: Limits) -> Self {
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

    pub fn for_event(hook: &Hook, call: &Call, policy: &Arc<Policy>, runtime: &Runtime) -> Result<Self> {
        let Runtime { dirs, own_folders, .. } = runtime;
        let (entry, event) = (hook.entry(), call.event());
        let mut guest = Self::without_grants(entry.limits);
        guest.event_size = bindings::size(event);
        guest.meter = Meter::new(&entry.limits, guest.event_size);
        let root = hook.root(call.project());
        let folders = folders::granted(hook, root, dirs)?;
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
                cwd: event.cwd.as_str().into(),
                home: event.home.as_str().into(),
                dirs: dirs.clone(),
                own_folders: own_folders.clone(),
                state: State::new(hook, root, event, dirs),
            },
        });
        Ok(guest)
    }

    pub fn into_store(self, engine: &Engine) -> Store<Self> {
        let (result_limit, handles) = (self.result_limit(), self.limits.handles as usize);
        let mut store = Store::new(engine, self);
        store.limiter(|guest| &mut guest.meter);
        store.set_hostcall_fuel(result_limit);
        store.set_max_component_handles(handles);
        store.set_epoch_deadline(1);
        store.epoch_deadline_async_yield_and_update(1);
        store
    }

    /// The most that the guest may hand over at once.
    pub fn result_limit(&self) -> usize {
        ((self.limits.result_kib as usize) << 10) + (self.event_size * 2).next_multiple_of(1 << 10)
    }

    pub fn give_grants(&mut self) {
        let Some(Grants { wasi, hosts, event }) = self.withheld.take() else {
            return;
        };
        self.wasi = wasi.or(self.wasi.take());
        self.http.open_to(hosts);
        self.event = Some(event);
    }

    pub fn commit_state(&mut self) -> Result<()> {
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
        let folders = || dirs.settings_folders().into_iter().chain(dirs.private_folders());
        let resolved = |folder: PathBuf| paths::portable(&paths::resolve_near(&folder, home));
        Ok(own_folders.get_or_init(|| folders().map(resolved).collect()).clone())
    }

    fn approved_files(&mut self) -> wasmtime::Result<Vec<String>> {
        Ok(self.event()?.policy.approved_files().map(|file| paths::portable(&file)).collect())
    }

    async fn get_state(&mut self, scope: types::Scope, key: String) -> wasmtime::Result<Option<String>> {
        Ok(self.event()?.state.get(scope, &key).await?)
    }

    async fn set_state(&mut self, scope: types::Scope, key: String, value: Option<String>) -> wasmtime::Result<()> {
        Ok(self.event()?.state.set(scope, key, value).await?)
    }
}
