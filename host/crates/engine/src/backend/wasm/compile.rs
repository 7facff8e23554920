//! Turns a module into native code that starts from a snapshot taken after `configure`.

use super::bindings::Hook as Exports;
use super::cache::{COMPILER_PATIENCE, Cache, Compiled, Recipe};
use super::guest::Guest;
use super::integrity::Verify;
use super::link;
use super::plugin::{self, Plugin};
use crate::description;
use crate::store::lease::Lease;
use hookbox_common::{Context, Result, text, without_panic};
use std::sync::mpsc::{self, RecvTimeoutError};
use wasmtime::component::{Component, Instance, Lift, WasmList};
use wasmtime::{Engine, Store};
use wasmtime_wizer::{ComponentInstanceState, Wizer};

pub(super) fn compile(engine: &Engine, cache: &Cache, recipe: &Recipe) -> Result<Plugin> {
    let (bytes, stamp) = recipe.module.read()?;
    description::check_interface(&bytes).context(&recipe.module)?;
    let key = recipe.content_key(&text::sha256(&bytes));
    // A cache that cannot be written makes every event slow, but changes no decision.
    let Ok(lease) = cache.lock(&key) else {
        let cached = cache.load(engine, &key, Verify::Always);
        return Plugin::link(cached.map_or_else(|| build(engine, &bytes, recipe), Ok)?, recipe);
    };
    let compiled = while_renewing(&lease, || -> Result<Compiled> {
        if let Some(cached) = cache.load(engine, &key, Verify::Always) {
            return Ok(cached);
        }
        let built = build(engine, &bytes, recipe)?;
        let saved = cache.save(&key, &built).ok().and_then(|()| cache.load(engine, &key, Verify::Always));
        Ok(saved.unwrap_or(built))
    })?;
    _ = cache.alias(&key, &recipe.quick_key(stamp), compiled.is_snapshot);
    drop(lease);
    Plugin::link(compiled, recipe)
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

/// Whatever keeps a plugin from being snapshotted, a rejected config included, is met again when
/// the plain plugin is configured for an event, and is reported then.
fn build(engine: &Engine, bytes: &[u8], recipe: &Recipe) -> Result<Compiled> {
    let compile = |bytes: &[u8]| Component::from_binary(engine, bytes);
    let plain = |component| Compiled { component, is_snapshot: false };
    let mut wizer = Wizer::new();
    wizer.keep_init_func(true);
    // Wizer refuses some components by panicking.
    let instrumented = without_panic(|| wizer.instrument_component(bytes).ok()).ok().flatten();
    let instrumented = instrumented.and_then(|(context, bytes)| Some((context, compile(&bytes).ok()?)));
    let Some((context, instrumented)) = instrumented else {
        return compile(bytes).map(plain).context(format_args!("{} is not a valid component", recipe.module));
    };
    let snapshot = async {
        let Ok(Some(mut configured)) = tokio::time::timeout(recipe.timeout, configure(&instrumented, recipe)).await
        else {
            return None;
        };
        compile(&wizer.snapshot_component(&context, &mut configured).await.ok()?).ok()
    };
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().context("cannot start the compiler")?;
    let snapshot = without_panic(|| runtime.block_on(snapshot)).ok().flatten();
    runtime.shutdown_background();
    // The instrumented component is the original with a few more exports, so it serves as it.
    Ok(snapshot.map_or_else(|| plain(instrumented), |component| Compiled { component, is_snapshot: true }))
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
