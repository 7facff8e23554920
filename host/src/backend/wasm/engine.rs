//! Wasmtime's settings, and the clock that interrupts a guest that only computes.

use crate::error::{Context, Result};
use std::time::Duration;
use wasmtime::{Config, Engine, PoolingAllocationConfig};

/// How many plugins run at once in one host. More have to wait.
pub(super) const CONCURRENT_CALLS: u32 = 16;
/// The memories, tables and core instances that one component may have.
pub(super) const MEMORIES: u32 = 4;
pub(super) const TABLES: u32 = 16;
pub(super) const INSTANCES: u32 = 200;

/// How often running plugins are made to yield, and so how far one can overshoot its timeout.
pub const TICK: Duration = Duration::from_millis(20);
/// What a pooled slot keeps mapped, since clearing a page is cheaper than faulting it in again.
const KEEP_RESIDENT: usize = 2 << 20;

pub(super) fn new(can_compile: bool, is_pooled: bool) -> Result<Engine> {
    let mut config = Config::new();
    config.epoch_interruption(true).wasm_memory64(false);
    // Failures are reported by the guest's own message, so nothing ever walks its stack.
    config.wasm_backtrace_max_frames(None).generate_address_map(false);
    if !cfg!(windows) {
        config.native_unwind_info(false);
    }
    config.enable_compiler(can_compile);
    // A pool needs address space that a limit on the process may not leave.
    let pooled = is_pooled.then(|| Engine::new(config.clone().allocation_strategy(pool())).ok());
    pooled.flatten().map_or_else(|| Engine::new(&config), Ok).context("cannot start Wasmtime")
}

fn pool() -> PoolingAllocationConfig {
    // Compiling runs `configure`, outside the count of calls.
    let calls = CONCURRENT_CALLS * 4;
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(calls).total_stacks(calls).total_core_instances(calls * INSTANCES);
    pool.total_memories(calls * MEMORIES).max_memories_per_module(MEMORIES);
    pool.total_tables(calls * TABLES).max_tables_per_module(TABLES).table_elements(1 << 20);
    pool.max_core_instance_size(64 << 20).max_component_instance_size(64 << 20);
    pool.linear_memory_keep_resident(KEEP_RESIDENT).table_keep_resident(KEEP_RESIDENT);
    pool.pagemap_scan(wasmtime::Enabled::Auto);
    pool
}

/// At each tick a running guest yields, which lets the timeout around it fire.
pub(super) fn start_clock(engine: &Engine) -> Result<()> {
    let engine = engine.weak();
    let tick = move || {
        std::thread::sleep(TICK);
        while let Some(engine) = engine.upgrade() {
            engine.increment_epoch();
            drop(engine);
            std::thread::sleep(TICK);
        }
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(tick).context("cannot start the sandbox's clock")?;
    Ok(())
}
