//! Times the library in this process, beside bare Wasmtime. `hookbox-bench` starts it.
//!
//! Usage: hookbox-bench-library bare PLUGIN | AGENT EVENT...
//! It prints one median a line, in milliseconds.

use hookbox::{Agent, Hookbox, Options, RunResult};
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

/// The median time of a call, in milliseconds.
async fn median(mut call: impl AsyncFnMut()) -> f64 {
    call().await;
    let (begun, mut samples) = (Instant::now(), Vec::new());
    while begun.elapsed() < Duration::from_millis(250) || samples.len() < 5 {
        let started = Instant::now();
        call().await;
        samples.push(started.elapsed());
    }
    samples.sort();
    samples[samples.len() / 2].as_secs_f64() * 1e3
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

async fn through(host: &Hookbox, agent: Agent, event: &str) -> f64 {
    let event = std::fs::read(event).unwrap();
    median(async || {
        let report = host.handle(agent, &event).await;
        let has_failed = report.runs.iter().any(|run| matches!(run.result, RunResult::Failed(_)));
        assert!(report.fault.is_none() && !has_failed, "{:?}", report.decision);
        std::hint::black_box(report.answer());
    })
    .await
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let (mode, files) = args.split_first().expect("run this through tests/bench/run");
    if mode == "bare" {
        for allocation in [InstanceAllocationStrategy::OnDemand, InstanceAllocationStrategy::pooling()] {
            println!("{}", bare(&files[0], allocation).await);
        }
        return;
    }
    let host = Hookbox::new(Options::default());
    for event in files {
        println!("{}", through(&host, mode.parse().unwrap(), event).await);
    }
}
