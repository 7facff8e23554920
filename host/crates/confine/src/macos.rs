//! Confines a process with Seatbelt, through the system's own launcher.
#![allow(unsafe_code, reason = "descriptors are closed between fork and exec")]

use crate::refusal::Refused;
use crate::{Access, cannot_confine, seatbelt};
use hookbox_common::Result;
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{Pid, Signal, kill_process_group};
use std::os::fd::BorrowedFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

const LAUNCHER: &str = "/usr/bin/sandbox-exec";

pub(crate) struct Enforcer {
    group: Option<Pid>,
}

impl Enforcer {
    pub(crate) fn prepare(access: &Access, temp: &Path, program: &Path) -> Result<(Self, Command)> {
        if !Path::new(LAUNCHER).exists() {
            return Err(cannot_confine(format_args!("{LAUNCHER} is missing"), "upgrade Hookbox"));
        }
        let mut command = Command::new(LAUNCHER);
        command.arg("-p").arg(seatbelt::profile(access, temp)).arg("--").arg(program);
        let open = std::fs::read_dir("/dev/fd").map_err(|fault| cannot_confine(fault, "try again"))?;
        let numbers = open.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        let inherited: Vec<i32> = numbers.filter(|number| *number > 2).collect();
        // SAFETY: the closure makes only system calls, which fail harmlessly on a closed descriptor.
        unsafe {
            command.pre_exec(move || {
                for number in &inherited {
                    _ = fcntl_setfd(BorrowedFd::borrow_raw(*number), FdFlags::CLOEXEC);
                }
                Ok(())
            });
        }
        Ok((Self { group: None }, command))
    }

    pub(crate) fn watch(&mut self, process: Result<u32, &std::io::Error>) -> Result<()> {
        self.group = process.ok().and_then(|id| Pid::from_raw(id.cast_signed()));
        Ok(())
    }

    /// Seatbelt tells only the system's log what it refuses.
    pub(crate) fn refused(&self) -> Vec<Refused> {
        Vec::new()
    }
}

impl Drop for Enforcer {
    fn drop(&mut self) {
        if let Some(group) = self.group {
            _ = kill_process_group(group, Signal::KILL);
        }
    }
}
