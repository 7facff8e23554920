//! Runs a `wasm` hook. Nothing outside this folder knows Wasmtime.

mod bindings;
mod cache;
#[cfg(feature = "compiler")]
mod compile;
mod disk;
mod engine;
mod failure;
mod file_rules;
mod guest;
mod http;
mod integrity;
mod limits;
mod link;
mod listing;
mod plugin;
mod state;
mod state_files;
mod timeout;

pub use engine::TICK;
pub(crate) use guest::KnownValues;
pub use http::tls_client;
pub use state_files::damaged_state;

use super::{Finished, Subject};
use crate::settings::Hook;
use crate::settings::module::Module;
use crate::store::Dirs;
use cache::{Cache, Recipe};
use futures_util::FutureExt;
use futures_util::future::Shared;
use guest::Guest;
use hookbox_common::{Context, Error, Result, error, without_panic};
use integrity::Verify;
use plugin::Plugin;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread::JoinHandle;
use tokio::sync::{Semaphore, oneshot};
use wasmtime::Engine;
use wasmtime::component::Linker;

/// How many plugins a long-lived host keeps before it starts afresh.
const LOADED_LIMIT: usize = 256;

/// The heavy parts. They are reached only through this table, so that a program which never
/// names it does not carry them.
pub(crate) struct Toolchain {
    compile: fn(&Engine, &Cache, &Recipe, bool) -> Result<Plugin>,
    link_http: LinkHttp,
}

type LinkHttp = fn(&mut Linker<Guest>) -> wasmtime::Result<()>;

#[cfg(feature = "compiler")]
impl Toolchain {
    pub(crate) const FULL: Self = Self { compile: compile::compile, link_http: http::link };
}

type Compiling = Shared<oneshot::Receiver<Result<Arc<Plugin>>>>;

/// A plugin on its way into memory.
#[derive(Clone)]
pub(crate) enum Loading {
    Ready(Arc<Plugin>),
    /// Only its config is new. Until there is a snapshot, its code is configured for each event.
    Reconfigured(Arc<Plugin>, Option<Compiling>),
    Compiling(Compiling),
    NeedsToolchain,
}

impl Loading {
    pub(crate) fn is_compiling(&self) -> bool {
        matches!(self, Self::Compiling(result) if result.peek().is_none())
    }

    fn has_failed(&self) -> bool {
        matches!(self, Self::Compiling(result) if matches!(result.peek(), Some(Ok(Err(_)) | Err(_))))
    }

    async fn plugin(&self) -> Result<Arc<Plugin>> {
        match self {
            Self::Ready(plugin) => Ok(plugin.clone()),
            Self::Reconfigured(code, snapshot) => match snapshot.clone().and_then(FutureExt::now_or_never) {
                Some(Ok(Ok(snapshot))) => Ok(snapshot),
                _ => Ok(code.clone()),
            },
            Self::Compiling(result) => result.clone().await.context("the compiler stopped").map_err(Error::own)?,
            Self::NeedsToolchain => Err(error!("it needs compiling or the network, which this host cannot do").own()),
        }
    }
}

/// Whether the cache holds a wasm hook's compiled plugin, undamaged.
#[cfg(feature = "compiler")]
pub fn is_cached(hook: &Hook, dirs: &Dirs) -> bool {
    let is_pooled = false;
    let runtime = Runtime::new(dirs, is_pooled, Some(&Toolchain::FULL));
    let Ok(module) = Module::of(hook, dirs) else {
        return false;
    };
    let recipe = Recipe::new(module, hook, &runtime);
    recipe.module.stamp().is_ok_and(|stamp| runtime.cache.holds(&recipe.quick_key(stamp)))
}

pub(crate) struct Runtime {
    dirs: Arc<Dirs>,
    /// These are resolved when a plugin first asks.
    own_folders: Arc<OnceLock<Vec<String>>>,
    cache: Cache,
    toolchain: Option<&'static Toolchain>,
    is_pooled: bool,
    pub needs_clock: bool,
    /// Whether plugins are loaded for so few events that a snapshot would not pay.
    pub is_for_one_use: bool,
    /// It is made on first use, so an event that no plugin matches never pays for it.
    engine: OnceLock<Result<Engine>>,
    imports: Arc<link::Imports>,
    loaded: Mutex<BTreeMap<String, Loading>>,
    compilers: Mutex<Vec<JoinHandle<()>>>,
    instances: Semaphore,
}

impl Runtime {
    pub(crate) fn new(dirs: &Dirs, is_pooled: bool, toolchain: Option<&'static Toolchain>) -> Self {
        let dirs = Arc::new(dirs.clone());
        Self {
            cache: Cache::new(dirs.clone()),
            dirs,
            own_folders: Arc::default(),
            toolchain,
            is_pooled,
            needs_clock: true,
            is_for_one_use: false,
            engine: OnceLock::new(),
            imports: Arc::default(),
            loaded: Mutex::default(),
            compilers: Mutex::default(),
            instances: Semaphore::new(engine::CONCURRENT_CALLS as usize),
        }
    }

    /// Finds a hook's plugin in memory or in the cache, or else starts to compile it.
    pub(crate) fn load(&self, hook: &Hook) -> Result<Loading> {
        self.load_verifying(hook, Verify::IfDue).map_err(failure::blame)
    }

    fn load_verifying(&self, hook: &Hook, verify: Verify) -> Result<Loading> {
        if !hook.entry().grants().http.is_empty() && self.toolchain.is_none() {
            return Ok(Loading::NeedsToolchain);
        }
        let recipe = Recipe::new(Module::of(hook, &self.dirs)?, hook, self);
        let stamp = recipe.module.stamp()?;
        let key = recipe.quick_key(stamp);
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if verify == Verify::IfDue
            && let Some(known) = loaded.get(&key).filter(|known| !known.has_failed())
        {
            return Ok(known.clone());
        }
        let engine = self.engine()?;
        let loading = match self.cache.load(engine, &key, verify) {
            Some(compiled) => Loading::Ready(Arc::new(Plugin::link(compiled, &recipe)?)),
            None => {
                let unconfigured = recipe.unconfigured().quick_key(stamp);
                let may_go_ahead = verify == Verify::IfDue;
                let code = may_go_ahead.then(|| self.cache.load(engine, &unconfigured, verify)).flatten();
                let code = code.map(|code| Plugin::link(code, &recipe).map(Arc::new)).transpose()?;
                match (code, self.start_compiling(engine, recipe)?) {
                    (Some(code), snapshot) => Loading::Reconfigured(code, snapshot),
                    (None, Some(compiling)) => Loading::Compiling(compiling),
                    (None, None) => Loading::NeedsToolchain,
                }
            }
        };
        if loaded.len() >= LOADED_LIMIT {
            loaded.clear();
        }
        Ok(loaded.entry(key).insert_entry(loading).get().clone())
    }

    fn engine(&self) -> Result<&Engine> {
        let start = || {
            let engine = engine::new(self.toolchain.is_some(), self.is_pooled)?;
            if self.needs_clock {
                engine::start_clock(&engine)?;
            }
            Ok(engine)
        };
        self.engine.get_or_init(start).as_ref().map_err(|fault| fault.clone().own())
    }

    pub(crate) fn tick(&self) {
        if let Some(Ok(engine)) = self.engine.get() {
            engine.increment_epoch();
        }
    }

    /// Compiles on a thread of its own, so that the work is finished even if the deadline passes.
    fn start_compiling(&self, engine: &Engine, recipe: Recipe) -> Result<Option<Compiling>> {
        let Some(toolchain) = self.toolchain else {
            return Ok(None);
        };
        let (sender, receiver) = oneshot::channel();
        let (engine, cache, is_for_one_use) = (engine.clone(), self.cache.clone(), self.is_for_one_use);
        let compile = move || {
            let plugin =
                without_panic(|| (toolchain.compile)(&engine, &cache, &recipe, is_for_one_use)).map_err(Error::own);
            _ = sender.send(plugin.flatten().map(Arc::new));
        };
        let thread = std::thread::Builder::new().stack_size(8 << 20).spawn(compile);
        let mut compilers = self.compilers.lock().unwrap_or_else(PoisonError::into_inner);
        compilers.retain(|thread| !thread.is_finished());
        compilers.push(thread.context("cannot start the compiler").map_err(Error::own)?);
        Ok(Some(receiver.shared()))
    }

    pub(crate) fn finish_compiling(&self) {
        let compilers = std::mem::take(&mut *self.compilers.lock().unwrap_or_else(PoisonError::into_inner));
        for thread in compilers {
            _ = thread.join();
        }
    }

    pub(crate) async fn run(&self, loading: &Loading, hook: &Hook, subject: Subject<'_>) -> Finished {
        let ready = async { Ok((loading.plugin().await?, Guest::for_event(hook, subject, self)?)) };
        match ready.await {
            Ok((plugin, guest)) => {
                let _slot = self.instances.acquire().await;
                plugin.on_event(guest, hook, subject.call.event()).await
            }
            Err(fault) => Finished::failed(failure::blame(fault)),
        }
    }

    pub(crate) async fn check(&self, hook: &Hook) -> Result<()> {
        http::check_hosts(&hook.entry().grants().http)?;
        let plugin = self.load_verifying(hook, Verify::Always)?.plugin().await?;
        let _slot = self.instances.acquire().await.map_err(|closed| error!("{closed}"))?;
        plugin.check(hook).await
    }
}
