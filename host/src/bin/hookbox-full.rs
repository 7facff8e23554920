//! The whole command line. `hookbox` hands over to this for everything but its fast path.

#[cfg(all(target_os = "linux", not(target_env = "musl")))]
#[global_allocator]
static ALLOCATOR: hookbox_run::HugePages = hookbox_run::HugePages;

// With musl's own allocator, compiling a plugin and judging a stream take twice as long.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    hookbox_cli::main()
}
