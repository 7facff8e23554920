//! Counts what came of each rule's stops, for `log --summary` and `report`.

use hookbox_engine::AllowedBy;
use hookbox_engine::audit::{HookLine, Line};
use serde::Serialize;

/// The runs on a line that asked, denied or halted. A hook that ran again after a rewrite counts once.
pub(crate) fn stops<'a>(line: &'a Line) -> impl Iterator<Item = &'a HookLine> {
    let runs = line.hooks.iter().enumerate().filter(|(index, hook)| {
        let is_same = |earlier: &HookLine| {
            earlier.is_stop()
                && (&earlier.name, &earlier.rule, earlier.observed) == (&hook.name, &hook.rule, hook.observed)
        };
        hook.is_stop() && !line.hooks[..*index].iter().any(is_same)
    });
    runs.map(|(_, hook)| hook)
}

/// How a person had lifted this hook's stop, if one had.
pub(crate) fn lifted_by(hook: &HookLine, line: &Line) -> Option<AllowedBy> {
    line.allowed.iter().find(|stop| stop.hook == hook.name && stop.rule == hook.rule).map(|stop| stop.by)
}

/// Each call that a rule objected to is in one of these counts.
#[derive(Default, Clone, Copy, Serialize)]
pub(crate) struct RuleCounts {
    /// A halt counts here too.
    pub deny: u64,
    pub ask: u64,
    /// The calls that passed because of `hookbox allow`.
    pub allowed_once: u64,
    /// The calls that passed because of an exception.
    pub excepted: u64,
    /// The calls that passed because the hook only observes.
    pub observed: u64,
}

impl RuleCounts {
    pub(crate) fn add(&mut self, hook: &HookLine, line: &Line) {
        let count = match lifted_by(hook, line) {
            _ if hook.observed => &mut self.observed,
            Some(AllowedBy::Once) => &mut self.allowed_once,
            Some(AllowedBy::Exception) => &mut self.excepted,
            None if hook.outcome == "ask" => &mut self.ask,
            None => &mut self.deny,
        };
        *count += 1;
    }

    pub(crate) fn stops(&self) -> u64 {
        self.deny + self.ask
    }
}
