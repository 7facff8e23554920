//! What happened to one call.

use crate::facts::Facts;
use crate::policy::Policy;
use crate::settings::{Hook, Layer};
use hookbox_agents::{Answer, Call, Decision, Outcome};
use hookbox_common::Error;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::time::Duration;

/// The decision on a call, and how it came about.
#[derive(Debug)]
pub struct Report {
    /// The call, with all rewrites applied.
    pub call: Call,
    /// What can be worked out about that call.
    pub facts: Arc<Facts>,
    /// The decision, adapted to what the agent can do.
    pub decision: Decision,
    /// Each run of a hook, in order. After a rewrite, a hook may appear again.
    pub runs: Vec<HookRun>,
    /// The project hooks on this event that did not run as the project's file has them.
    pub skipped: Vec<Skipped>,
    /// The stops that a person has lifted.
    pub allowed: Vec<Allowed>,
    /// The policy that judged it.
    pub policy: Arc<Policy>,
    /// Why Hookbox itself could not judge the call.
    pub fault: Option<Error>,
    /// The time from planning to deciding.
    pub elapsed: Duration,
}

impl Report {
    /// The decision in the agent's protocol.
    pub fn answer(&self) -> Answer {
        crate::recover::answer(&self.call, &self.decision)
    }
}

/// A project hook that did not run as the project's file has it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    /// Its name, which the user may not have approved.
    pub name: String,
    /// Why it did not.
    pub cause: SkipCause,
}

/// Why a project hook did not run as the project's file has it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SkipCause {
    /// It waits for its first approval.
    Waiting,
    /// It has changed since it was approved.
    Changed,
    /// The user has refused the project's hooks.
    Refused,
}

/// A stop that a person has lifted.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Allowed {
    /// The name of the hook that stopped the call.
    pub hook: String,
    /// The id of the rule that it named.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// How it was lifted.
    pub by: AllowedBy,
}

/// The ways in which a person lifts a stop.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AllowedBy {
    /// With `hookbox allow`, for one call.
    Once,
    /// With an exception in the settings.
    Exception,
}

/// One run of one hook.
#[derive(Debug)]
pub struct HookRun {
    /// The hook's name.
    pub name: String,
    /// The layer that it came from.
    pub layer: Layer,
    /// Whether it only observes, so that its answer changed nothing.
    pub observed: bool,
    /// Whether it is `async`, which also only observes.
    pub is_async: bool,
    /// What it answered.
    pub result: RunResult,
    /// What it logged.
    pub log: String,
    /// How long it ran, compiling apart.
    pub elapsed: Duration,
}

impl HookRun {
    pub(crate) fn new(hook: &Hook, result: RunResult) -> Self {
        Self {
            name: hook.name(),
            layer: hook.origin.layer,
            observed: hook.entry().cannot_decide(),
            is_async: hook.entry().is_async,
            result,
            log: String::new(),
            elapsed: Duration::ZERO,
        }
    }

    /// The id of the rule that its answer rests on.
    pub fn rule(&self) -> Option<&str> {
        match &self.result {
            RunResult::Answered(outcome) => outcome.rule.as_deref(),
            RunResult::Failed(_) | RunResult::Skipped => None,
        }
    }
}

/// How a run ended.
#[derive(Debug)]
pub enum RunResult {
    /// The hook answered.
    Answered(Box<Outcome>),
    /// The hook failed.
    Failed(Error),
    /// It starts programs, and this host starts none.
    Skipped,
}

impl From<Result<Outcome, Error>> for RunResult {
    fn from(result: Result<Outcome, Error>) -> Self {
        match result {
            Ok(outcome) => Self::Answered(outcome.into()),
            Err(fault) => Self::Failed(fault),
        }
    }
}
