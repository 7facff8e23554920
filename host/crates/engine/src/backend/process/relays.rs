//! Finds the processes that may still pass on what a hook printed before it exited.

use tokio::process::ChildStdin;

/// The processes in a hook's group that read from a pipe of the hook's own making, as `tee` does.
/// A background job has no input, or else the hook's. Only Linux can tell them apart.
pub(super) struct Relays {
    #[cfg(target_os = "linux")]
    group: Option<u32>,
    #[cfg(target_os = "linux")]
    hooks_input: Option<u64>,
}

#[cfg(target_os = "linux")]
impl Relays {
    pub(super) fn new(group: Option<u32>, hooks_input: &ChildStdin) -> Self {
        Self { group, hooks_input: rustix::fs::fstat(hooks_input).ok().map(|pipe| pipe.st_ino) }
    }

    pub(super) fn exist(&self) -> bool {
        use std::os::unix::fs::{FileTypeExt, MetadataExt};
        let is_relay = |process: std::path::PathBuf| {
            let stat = std::fs::read_to_string(process.join("stat")).ok()?;
            let group: u32 = stat.rsplit_once(')')?.1.split_whitespace().nth(2)?.parse().ok()?;
            if Some(group) != self.group {
                return None;
            }
            let input = process.join("fd/0").metadata().ok()?;
            Some(input.file_type().is_fifo() && Some(input.ino()) != self.hooks_input)
        };
        let mut processes = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        processes.any(|process| is_relay(process.path()) == Some(true))
    }
}

#[cfg(not(target_os = "linux"))]
impl Relays {
    pub(super) fn new(_group: Option<u32>, _hooks_input: &ChildStdin) -> Self {
        Self {}
    }

    pub(super) fn exist(&self) -> bool {
        false
    }
}
