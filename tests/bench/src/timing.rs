//! Times processes from start to exit. Those compared take turns, so drift hits all alike.

use std::fs::File;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

/// What a pipe holds without a reader. Larger events are read from their file.
const PIPE_SIZE: u64 = 60_000;

pub struct Case {
    pub name: String,
    pub command: Command,
    pub event: PathBuf,
    /// The whole of its answer, so that a run which fails fast is never counted.
    pub answer: Option<&'static str>,
}

pub struct Timing {
    pub name: String,
    pub median_ms: f64,
    pub p99_ms: f64,
    pub peak_mb: f64,
}

impl Case {
    /// Milliseconds, and peak resident megabytes.
    pub fn once(&mut self) -> (f64, f64) {
        let mut event = File::open(&self.event).unwrap();
        let stdin: Stdio = if event.metadata().unwrap().len() < PIPE_SIZE {
            let (reader, mut writer) = std::io::pipe().unwrap();
            let mut bytes = Vec::new();
            event.read_to_end(&mut bytes).unwrap();
            writer.write_all(&bytes).unwrap();
            reader.into()
        } else {
            event.into()
        };
        self.command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::inherit());
        let started = Instant::now();
        #[allow(clippy::zombie_processes, reason = "wait4 reaps it")]
        let mut child = self.command.spawn().unwrap_or_else(|fault| panic!("{}: {fault}", self.name));
        let (mut stdout, mut start) = (child.stdout.take().unwrap(), Vec::new());
        Read::by_ref(&mut stdout).take(4096).read_to_end(&mut start).unwrap();
        std::io::copy(&mut stdout, &mut std::io::sink()).unwrap();
        let (status, peak_kb) = wait(child.id());
        let elapsed = started.elapsed();
        let answer = String::from_utf8_lossy(&start);
        assert!(status == 0, "{} ended with status {status}: {answer}", self.name);
        // Every failure of a hook, or of Hookbox, gives this advice.
        assert!(!answer.contains("`hookbox check`"), "{} failed: {answer}", self.name);
        assert!(
            self.answer.is_none_or(|wanted| answer.lines().next().unwrap_or("") == wanted),
            "{} answered {answer}",
            self.name
        );
        (elapsed.as_secs_f64() * 1e3, peak_kb as f64 * 1024.0 / 1e6)
    }
}

fn wait(pid: u32) -> (i32, i64) {
    let mut status = 0;
    // SAFETY: `rusage` is plain numbers, and both pointers outlive the call.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(pid.cast_signed(), &mut status, 0, &mut usage);
        usage
    };
    (status, usage.ru_maxrss)
}

pub fn interleave(mut cases: Vec<Case>, rounds: usize) -> Vec<Timing> {
    let mut samples = vec![Vec::new(); cases.len()];
    for round in 0..rounds + 2 {
        // A run is slower after a heavy one, so who follows whom changes with each round.
        let mut order: Vec<usize> = (0..cases.len()).collect();
        order.sort_by_key(|index| ((index + 1) * (2 * round + 1)).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        for index in order {
            let sample = cases[index].once();
            // The first rounds fill the caches.
            samples[index].extend((round >= 2).then_some(sample));
        }
    }
    let summary = |(case, mut samples): (Case, Vec<(f64, f64)>)| {
        samples.sort_by(|left, right| left.0.total_cmp(&right.0));
        Timing {
            name: case.name,
            median_ms: samples[samples.len() / 2].0,
            p99_ms: samples[(samples.len() * 99).div_ceil(100) - 1].0,
            peak_mb: samples.iter().map(|sample| sample.1).fold(0.0, f64::max),
        }
    };
    cases.into_iter().zip(samples).map(summary).collect()
}

/// Prints a Markdown table of ratios to the first row.
pub fn table(title: &str, timings: &[Timing]) {
    println!("\n### {title}\n\n| | Median ms | Ratio | p99 ms | Peak MB |\n|---|--:|--:|--:|--:|");
    for Timing { name, median_ms, p99_ms, peak_mb } in timings {
        println!("| {name} | {median_ms:.2} | {:.2} | {p99_ms:.2} | {peak_mb:.0} |", median_ms / timings[0].median_ms);
    }
}
