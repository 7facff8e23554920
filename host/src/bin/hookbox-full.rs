//! The whole command line. `hookbox` hands over to this for everything but its fast path.

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: hookbox_run::HugePages = hookbox_run::HugePages;

fn main() -> std::process::ExitCode {
    hookbox_cli::main()
}
