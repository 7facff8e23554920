//! `hookbox run` for one event, and what makes a process start fast and answer whatever it inherits:
//! its allocators, signals and streams. All the unsafe code of the executables is here.

#[cfg(target_os = "linux")]
mod arena;
#[cfg(unix)]
pub mod dispositions;
pub mod event;
mod full;
#[cfg(target_os = "linux")]
mod huge_pages;
pub mod quick;
#[cfg(unix)]
mod signals;
pub mod stdio;

#[cfg(target_os = "linux")]
pub use {arena::Arena, huge_pages::HugePages};

/// Sets the allocator's thresholds and the signals that both executables rely on.
pub fn prepare_process() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    huge_pages::return_large_blocks();
    #[cfg(unix)]
    dispositions::survive_file_size_limit();
}
