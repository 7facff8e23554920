//! Times the library in this process, beside bare Wasmtime. `hookbox-bench` starts it.
//!
//! Usage: hookbox-bench-library MINIMAL_WASM ITS_SETTINGS EVENT [KIND EVENT EVENT EVENT EVENT]...

use hookbox::{Agent, Hookbox, Options};
use std::time::{Duration, Instant};
use wasmtime::component::{Component, HasSelf, Linker, ResourceTable};
use wasmtime::{Config, Engine, InstanceAllocationStrategy, Store};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

mod wit {
    wasmtime::component::bindgen!({ path: "../../wit", exports: { default: async } });
}
use wit::hookbox::hook::types;

struct Bare(WasiCtx, ResourceTable);

impl WasiView for Bare {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.0, table: &mut self.1 }
    }
}

impl types::Host for Bare {}

/// The median time of a call, in microseconds.
async fn median(mut call: impl AsyncFnMut()) -> f64 {
    call().await;
    let (begun, mut samples) = (Instant::now(), Vec::new());
    while begun.elapsed() < Duration::from_millis(500) || samples.len() < 3 {
        let started = Instant::now();
        call().await;
        samples.push(started.elapsed());
    }
    samples.sort();
    samples[samples.len() / 2].as_secs_f64() * 1e6
}

async fn bare(wasm: &str, allocation: InstanceAllocationStrategy) -> f64 {
    let engine = Engine::new(Config::new().allocation_strategy(allocation)).unwrap();
    let component = Component::from_file(&engine, wasm).unwrap();
    let mut linker = Linker::new(&engine);
    linker.allow_shadowing(true).define_unknown_imports_as_traps(&component).unwrap();
    wasmtime_wasi::p2::add_to_linker_async(&mut linker).unwrap();
    types::add_to_linker::<_, HasSelf<_>>(&mut linker, |bare| bare).unwrap();
    let linked = wit::HookPre::new(linker.instantiate_pre(&component).unwrap()).unwrap();
    let event = types::Event {
        kind: types::EventKind::BeforeTool,
        name: "BeforeTool".into(),
        agent: "claude".into(),
        session: String::new(),
        project_root: "/".into(),
        cwd: "/".into(),
        home: "/".into(),
        detail: None,
        prompt: None,
        reply: None,
        model: None,
        tool: None,
    };
    median(async || {
        let mut store = Store::new(&engine, Bare(WasiCtx::builder().build(), ResourceTable::new()));
        let exports = linked.instantiate_async(&mut store).await.unwrap();
        exports.call_configure(&mut store, &"{}".into()).await.unwrap().unwrap();
        exports.call_on_event(&mut store, &event).await.unwrap().unwrap();
    })
    .await
}

async fn through(host: &Hookbox, event: &str) -> f64 {
    let (event, claude) = (std::fs::read(event).unwrap(), "claude".parse::<Agent>().unwrap());
    median(async || {
        let report = host.handle(claude, &event).await;
        assert!(!report.runs.is_empty() && report.decision.message.is_empty(), "{:?}", report.decision);
        std::hint::black_box(report.answer());
    })
    .await
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [wasm, config, event, sized @ ..] = &args[..] else {
        panic!("run this through tests/bench/run");
    };
    let minimal = Hookbox::new(Options { config: Some(config.into()), ..Options::default() });
    let default = Hookbox::new(Options::default());
    let rows = [
        ("Bare Wasmtime, a minimal plugin", bare(wasm, InstanceAllocationStrategy::OnDemand).await),
        ("Bare Wasmtime, with its pooling allocator", bare(wasm, InstanceAllocationStrategy::pooling()).await),
        ("Hookbox, the same plugin", through(&minimal, event).await),
        ("Hookbox, default policy", through(&default, event).await),
    ];
    println!("\n### Through the library\n\n| | µs for each event | Ratio |\n|---|--:|--:|");
    for (name, time) in rows {
        println!("| {name} | {time:.0} | {:.2} |", time / rows[0].1);
    }
    println!("\n| Default policy, ms for each event | 200 B | 100 kB | 1 MB | 10 MB |\n|---|--:|--:|--:|--:|");
    for kind in sized.chunks(5) {
        print!("| {} |", kind[0]);
        for event in &kind[1..] {
            print!(" {:.2} |", through(&default, event).await / 1e3);
        }
        println!();
    }
}
