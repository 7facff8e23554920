//! Wasmtime's settings, and the clock that interrupts a guest that only computes.

use hookbox_common::{Context, Result};
use std::sync::LazyLock;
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
/// It covers what a guard touches on a usual event. A large one leaves no more than this behind.
const KEEP_RESIDENT: usize = 384 << 10;

/// Whether `ulimit -v` leaves too little room to reserve 4 GiB for each memory. Guests are then
/// compiled to check their bounds, which is slower.
pub(super) static IS_CRAMPED: LazyLock<bool> = LazyLock::new(|| {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::As).current.is_some_and(|limit| limit < 128 << 30);
    #[cfg(not(unix))]
    false
});

pub(super) fn new(can_compile: bool, is_pooled: bool) -> Result<Engine> {
    let mut config = Config::new();
    config.epoch_interruption(true).wasm_memory64(false);
    // Failures are reported by the guest's own message, so nothing ever walks its stack.
    config.wasm_backtrace_max_frames(None).generate_address_map(false);
    // On macOS, Wasmtime's Mach-port thread aborts when a signal, such as the clock's, interrupts it.
    config.macos_use_mach_ports(false);
    #[cfg(feature = "compiler")]
    config.enable_compiler(can_compile).native_unwind_info(cfg!(windows));
    if *IS_CRAMPED {
        config.memory_reservation(0).memory_reservation_for_growth(64 << 20).memory_guard_size(64 << 10);
    }
    // A pool needs a terabyte of address space, which not every system gives.
    if is_pooled
        && !*IS_CRAMPED
        && let Ok(pooled) = Engine::new(config.clone().allocation_strategy(pool()))
    {
        return Ok(pooled);
    }
    Engine::new(&config).context("cannot start Wasmtime")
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
