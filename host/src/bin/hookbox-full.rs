//! The whole command line. `hookbox` hands over to this for everything but its fast path.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[global_allocator]
static ALLOCATOR: hookbox_run::HugePages = hookbox_run::HugePages;

fn main() -> std::process::ExitCode {
    hookbox_cli::main()
}
