//! One `hookbox run --stream`, given one event at a time.

use crate::support::*;
use serde_json::Value;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

/// Only a hang takes this long, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(240);

pub(super) struct Session {
    child: Child,
    answers: Receiver<String>,
}

impl Session {
    pub(super) fn start(world: &World) -> Self {
        let mut command = world.command(&["run", "--agent", "generic", "--stream"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (lines, (sender, answers)) = (BufReader::new(child.stdout.take().unwrap()).lines(), channel());
        std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { child, answers }
    }

    pub(super) fn send(&mut self, event: &Value) {
        self.child.stdin.as_ref().unwrap().write_all(format!("{event}\n").as_bytes()).unwrap();
    }

    #[track_caller]
    pub(super) fn decide(&mut self, event: &Value) -> Value {
        self.send(event);
        serde_json::from_str(&self.answers.recv_timeout(PATIENCE).expect("an answer")).unwrap()
    }

    /// The most memory that the process has held, where the system tells.
    pub(super) fn peak_mib(&self) -> Option<usize> {
        let status =
            cfg!(target_os = "linux").then(|| std::fs::read_to_string(format!("/proc/{}/status", self.child.id())))?;
        let kib: usize =
            status.unwrap().split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap();
        Some(kib >> 10)
    }

    /// Kills it, and returns the answers that were not yet taken.
    pub(super) fn kill(mut self) -> Vec<Value> {
        self.child.kill().unwrap();
        self.answers.iter().filter_map(|line| serde_json::from_str(&line).ok()).collect()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
