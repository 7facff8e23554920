//! What happened to one event.

use crate::{Decision, Error, ErrorKind};
use hookbox_agents::Verdict;
use std::time::Duration;

/// The decision on an event, and how it came about.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Report {
    /// The decision, adapted to what the agent can do.
    pub decision: Decision,
    /// Each run of a hook, in order. After a rewrite, a hook may appear again.
    pub runs: Vec<HookRun>,
    /// Why Hookbox itself could not judge the event. The decision already accounts for it.
    pub fault: Option<Error>,
    /// The time from choosing the hooks to deciding.
    pub elapsed: Duration,
    answer: Answer,
}

/// A decision in an agent's protocol, as `hookbox run` would give it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    /// One line of JSON, or plain text for an agent that reads no JSON.
    pub stdout: String,
    /// Messages that the protocol has no place for.
    pub stderr: String,
    /// The process's exit code.
    pub exit_code: u8,
}

/// One run of one hook.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct HookRun {
    /// The hook's name.
    pub name: String,
    /// Whether it only observes, so that its answer changed nothing.
    pub observed: bool,
    /// How it ended.
    pub result: RunResult,
    /// What it logged, which may hold secrets.
    pub log: String,
    /// How long it ran, apart from compiling.
    pub elapsed: Duration,
}

/// How a hook's run ended.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum RunResult {
    /// The hook answered.
    Answered(Outcome),
    /// The hook failed.
    Failed(Error),
    /// It is a command, and [`Options::run_commands`](crate::Options::run_commands) is off.
    Skipped,
}

/// One hook's judgement.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// Its verdict.
    pub verdict: Verdict,
    /// Its reason.
    pub reason: Option<String>,
    /// Whether it ended the agent's turn.
    pub halt: bool,
}

impl Report {
    pub(crate) fn from_engine(report: hookbox_engine::Report) -> Self {
        let hookbox_agents::Answer { stdout, stderr, exit_code } = report.answer();
        Self {
            decision: Decision::from_engine(report.decision),
            runs: report.runs.into_iter().map(HookRun::from_engine).collect(),
            fault: report.fault.map(|fault| Error::from_engine(&fault, ErrorKind::Host)),
            elapsed: report.elapsed,
            answer: Answer { stdout, stderr, exit_code },
        }
    }

    /// The decision that Hookbox made, in the agent's protocol.
    pub fn answer(&self) -> Answer {
        self.answer.clone()
    }
}

impl HookRun {
    fn from_engine(run: hookbox_engine::HookRun) -> Self {
        let result = match run.result {
            hookbox_engine::RunResult::Answered(outcome) => {
                RunResult::Answered(Outcome { verdict: outcome.verdict, reason: outcome.reason, halt: outcome.halt })
            }
            hookbox_engine::RunResult::Failed(fault) => RunResult::Failed(Error::from_engine(&fault, ErrorKind::Hook)),
            hookbox_engine::RunResult::Skipped => RunResult::Skipped,
        };
        Self { name: run.name, observed: run.observed, result, log: run.log, elapsed: run.elapsed }
    }
}
