//! Turns a module into native code that starts from a snapshot taken after `configure`.

use super::bindings::Hook as Exports;
use super::cache::{COMPILER_PATIENCE, Cache, Compiled, Recipe};
use super::guest::Guest;
use super::integrity::Verify;
use super::link;
use super::plugin::{self, Plugin};
use crate::description;
use crate::store::files::Stamp;
use crate::store::lease::Lease;
use hookbox_common::{Context, Result, text, without_panic};
use std::sync::mpsc::{self, RecvTimeoutError};
use wasmtime::component::{Component, Instance, Lift, WasmList};
use wasmtime::{Engine, Store};
use wasmtime_wizer::{ComponentInstanceState, Wizer};

/// `is_for_one_use` spares the snapshot, which doubles the wait and only makes later events quicker.
pub(super) fn compile(engine: &Engine, cache: &Cache, recipe: &Recipe, is_for_one_use: bool) -> Result<Plugin> {
    let (bytes, stamp) = recipe.module.read()?;
    description::check_interface(&bytes).context(&recipe.module)?;
    let entry = Entry { engine, cache, sha256: &text::sha256(&bytes), stamp };
    let mut wizer = Wizer::new();
    wizer.keep_init_func(true);
    // Wizer refuses some components by panicking.
    let instrumented = without_panic(|| wizer.instrument_component(&bytes).ok()).ok().flatten();
    // The instrumented component is the original with a few more exports, so it serves as it.
    let compile_code = || {
        let with_exports = instrumented.as_ref().and_then(|(_, bytes)| Component::from_binary(engine, bytes).ok());
        let component = with_exports.map_or_else(|| Component::from_binary(engine, &bytes), Ok);
        let component = component.context(format_args!("{} is not a valid component", recipe.module))?;
        Ok(Compiled { component, is_snapshot: false })
    };
    let code = || entry.load_or_build(&recipe.unconfigured(), compile_code);
    if is_for_one_use {
        return Plugin::link(code()?, recipe);
    }
    let compile_snapshot = || {
        let code = code()?;
        let Some((context, _)) = &instrumented else {
            return Ok(code);
        };
        // Whatever keeps a plugin from being snapshotted, a rejected config included, is met again when
        // the plain code is configured for an event, and is reported then.
        let take = async {
            let configured = tokio::time::timeout(recipe.timeout, configure(&code.component, recipe)).await;
            let bytes = wizer.snapshot_component(context, &mut configured.ok()??).await.ok()?;
            Some(Compiled { component: Component::from_binary(engine, &bytes).ok()?, is_snapshot: true })
        };
        let runtime =
            tokio::runtime::Builder::new_current_thread().enable_all().build().context("cannot start the compiler")?;
        let snapshot = without_panic(|| runtime.block_on(take)).ok().flatten();
        runtime.shutdown_background();
        Ok(snapshot.unwrap_or(code))
    };
    Plugin::link(entry.load_or_build(recipe, compile_snapshot)?, recipe)
}

/// One module's place in the cache.
struct Entry<'a> {
    engine: &'a Engine,
    cache: &'a Cache,
    sha256: &'a str,
    stamp: Option<Stamp>,
}

impl Entry<'_> {
    fn load_or_build(&self, recipe: &Recipe, build: impl FnOnce() -> Result<Compiled>) -> Result<Compiled> {
        let (cache, key) = (self.cache, recipe.content_key(self.sha256));
        let load = || cache.load(self.engine, &key, Verify::Always);
        // A cache that cannot be written makes every event slow, but changes no decision.
        let Ok(lease) = cache.lock(&key) else {
            return load().map_or_else(build, Ok);
        };
        let compiled = while_renewing(&lease, || -> Result<Compiled> {
            if let Some(cached) = load() {
                return Ok(cached);
            }
            let built = build()?;
            Ok(cache.save(&key, &built).ok().and_then(|()| load()).unwrap_or(built))
        })?;
        _ = cache.alias(&key, &recipe.quick_key(self.stamp), compiled.is_snapshot);
        Ok(compiled)
    }
}

/// Shows those who wait for the entry that this process has not been stopped.
fn while_renewing<T>(lease: &Lease, work: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        let (_working, finished) = mpsc::channel::<()>();
        let renew = move || {
            while finished.recv_timeout(COMPILER_PATIENCE / 10) == Err(RecvTimeoutError::Timeout) {
                lease.renew();
            }
        };
        // Without the thread, a waiter only compiles the plugin a second time.
        _ = std::thread::Builder::new().spawn_scoped(scope, renew);
        work()
    })
}

struct Configured {
    store: Store<Guest>,
    instance: Instance,
}

async fn configure(component: &Component, recipe: &Recipe) -> Option<Configured> {
    let linked = link::link(component, recipe).ok()?;
    let mut store = Guest::without_grants(recipe.limits).into_store(component.engine());
    let instance = linked.instance_pre().instantiate_async(&mut store).await.ok()?;
    plugin::configure(&Exports::new(&mut store, &instance).ok()?, &mut store, &recipe.config).await.ok()?;
    // A snapshot holds no handles, so one that the guest has kept would go stale.
    if !store.data().table.is_empty() {
        return None;
    }
    store.set_hostcall_fuel(usize::MAX);
    Some(Configured { store, instance })
}

impl Configured {
    /// Calls one of the exports that Wizer added. Its trait leaves no way to fail but a panic.
    async fn export<T: Lift + Send + Sync + 'static>(&mut self, interface: &str, name: &str) -> T {
        let interface = self.instance.get_export_index(&mut self.store, None, interface);
        let export = self.instance.get_export_index(&mut self.store, interface.as_ref(), name).expect("Wizer added it");
        let function = self.instance.get_typed_func::<(), (T,)>(&mut self.store, export).expect("Wizer typed it");
        function.call_async(&mut self.store, ()).await.expect("it only reads the guest's state").0
    }
}

impl ComponentInstanceState for Configured {
    async fn call_func_ret_list_u8(&mut self, interface: &str, name: &str, contents: impl FnOnce(&[u8]) + Send) {
        let list: WasmList<u8> = self.export(interface, name).await;
        contents(list.as_le_slice(&self.store));
    }

    async fn call_func_ret_s32(&mut self, interface: &str, name: &str) -> i32 {
        self.export(interface, name).await
    }

    async fn call_func_ret_s64(&mut self, interface: &str, name: &str) -> i64 {
        self.export(interface, name).await
    }

    async fn call_func_ret_f32(&mut self, interface: &str, name: &str) -> u32 {
        self.export::<f32>(interface, name).await.to_bits()
    }

    async fn call_func_ret_f64(&mut self, interface: &str, name: &str) -> u64 {
        self.export::<f64>(interface, name).await.to_bits()
    }
}
