//! Knows which processes belong to a confined tree. None can change its group unseen, so the tree is
//! exactly the members of these groups.

use super::check;
use super::request::EVERY_PROCESS;
use rustix::io::Errno;
use rustix::process::{Pid, Signal, kill_process_group, test_kill_process, test_kill_process_group};
use std::io;

/// A process may be just about to change its group as the first round goes by.
const KILL_ROUNDS: usize = 3;

/// The groups, oldest first.
#[derive(Default)]
pub(super) struct Groups(Vec<Pid>);

fn pid(id: i32) -> io::Result<Pid> {
    if id <= 0 {
        return Err(Errno::INVAL.into());
    }
    Pid::from_raw(id).ok_or(Errno::INVAL.into())
}

impl Groups {
    pub(super) fn led_by(process: i32) -> Self {
        Self(pid(process).into_iter().collect())
    }

    fn has_member(&self, process: Pid) -> io::Result<bool> {
        // SAFETY: the call takes a number, and returns one. It is 0 for the kernel's own threads.
        let group = check(unsafe { libc::getpgid(process.as_raw_pid()) }.into())?;
        Ok(self.0.iter().any(|known| group == libc::c_long::from(known.as_raw_pid())))
    }

    /// `target` is as `kill` takes it.
    pub(super) fn may_affect(&self, target: i32) -> io::Result<bool> {
        match target {
            0 => Ok(true),
            EVERY_PROCESS => Ok(false),
            1.. => self.has_member(pid(target)?),
            _ => {
                let group = pid(target.saturating_neg())?;
                test_kill_process_group(group)?;
                Ok(self.0.contains(&group))
            }
        }
    }

    /// Whether a process may move into a group, or with 0 into a new one, which is then noted.
    pub(super) fn may_regroup(&mut self, process: i32, group: i32) -> io::Result<bool> {
        let mover = pid(process)?;
        if !self.has_member(mover)? {
            return Ok(false);
        }
        if group != 0 && group != process {
            return Ok(self.0.contains(&pid(group)?));
        }
        // The id of a group that has ended may go to a stranger.
        self.0.retain(|group| test_kill_process_group(*group).is_ok() || test_kill_process(*group).is_ok());
        if !self.0.contains(&mover) {
            self.0.push(mover);
        }
        Ok(true)
    }

    pub(super) fn kill(&mut self) {
        let groups = std::mem::take(&mut self.0);
        for _ in 0..KILL_ROUNDS {
            for group in &groups {
                _ = kill_process_group(*group, Signal::KILL);
            }
        }
    }
}
