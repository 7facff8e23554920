//! Times one policy through each way in: a process for each event, `--stream`, and the library.

use crate::lab::Lab;
use crate::timing::Case;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};

/// An agent, with a home whose user settings make the policy.
pub struct Subject<'a> {
    lab: &'a Lab,
    pub name: String,
    agent: String,
}

impl<'a> Subject<'a> {
    pub fn new(lab: &'a Lab, name: &str, agent: &str, settings: Option<Value>) -> Self {
        if let Some(settings) = settings {
            lab.write_settings(name, &settings);
        }
        lab.check(name).output().unwrap();
        Self { lab, name: name.into(), agent: agent.into() }
    }

    pub fn process(&self, event: &Path) -> Case {
        let args = ["run", "--agent", &self.agent, "--deadline", "600000"];
        self.lab.program(&self.name, &self.lab.hookbox, &args, event)
    }

    /// The mean milliseconds for each of `count` copies of an event, start-up included, and the peak megabytes.
    pub fn stream(&self, event: &Path, count: usize) -> (f64, f64) {
        let mut stream = self.process(&self.lab.repeated(event, count));
        stream.command.arg("--stream");
        let (ms, peak_mb) = stream.once();
        fs::remove_file(stream.event).unwrap();
        (ms / count as f64, peak_mb)
    }

    /// The median milliseconds for each event, through the library.
    pub fn embedded(&self, events: &[PathBuf]) -> Vec<f64> {
        self.measure(&self.agent, events)
    }

    /// The same for Wasmtime alone on one plugin: without its pooling allocator, and with it.
    pub fn bare(&self, plugin: &Path) -> Vec<f64> {
        self.measure("bare", &[plugin.into()])
    }

    fn measure(&self, mode: &str, files: &[PathBuf]) -> Vec<f64> {
        let program = std::env::current_exe().unwrap().with_file_name("hookbox-bench-library");
        let output = self.lab.program(&self.name, program, &[mode], &files[0]).command.args(files).output().unwrap();
        assert!(output.status.success(), "{}: {}", self.name, String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().lines().map(|ms| ms.parse().unwrap()).collect()
    }
}
