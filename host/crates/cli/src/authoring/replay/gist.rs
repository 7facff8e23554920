//! Boils a decision down to what `replay` compares.

use hookbox_agents::Verdict;
use hookbox_engine::AllowedBy;
use hookbox_engine::audit::{HookLine, Line};
use serde::Serialize;

/// What the hooks made of an event, apart from any fallback for the agent or a call that was allowed once.
#[derive(Default, Serialize)]
pub(super) struct Gist {
    pub verdict: Verdict,
    /// Which of `halt`, `rewrite` and `failed` came with it.
    pub effects: Vec<&'static str>,
    pub reasons: Vec<String>,
    /// The rules behind the asks and denies. A hook that named none stands for itself.
    pub rules: Vec<String>,
}

impl Gist {
    /// A hook that `line` skipped counts with its answer in `recorded`.
    pub(super) fn of(line: &Line, recorded: Option<&Line>) -> Self {
        let mut gist = Self::default();
        for hook in line.hooks.iter().filter(|hook| !hook.observed) {
            if hook.outcome != "skipped" {
                gist.add(hook, line);
            } else if let Some(recorded) = recorded {
                for earlier in recorded.hooks.iter().filter(|earlier| earlier.name == hook.name) {
                    gist.add(earlier, recorded);
                }
            }
        }
        // Hookbox itself failed, or took the decision from the agent's other event for this action.
        if line.hooks.is_empty() {
            gist.verdict = line.verdict;
            gist.reasons.extend(line.fault.clone());
        }
        gist.effects.sort_unstable();
        gist.effects.dedup();
        gist
    }

    fn add(&mut self, hook: &HookLine, line: &Line) {
        if crate::log::lifted_by(hook, line) == Some(AllowedBy::Exception) {
            return;
        }
        let has = |effect: &&str| hook.outcome == *effect || hook.effects.iter().any(|own| own == effect);
        self.effects.extend(["failed", "halt", "rewrite"].into_iter().filter(has));
        // The log does not say whether a failure blocked, but a deny that no hook asked for shows it.
        let is_stop = |hook: &HookLine| !hook.observed && hook.is_stop();
        let has_blocked = hook.has_failed() && line.verdict == Verdict::Deny && !line.hooks.iter().any(is_stop);
        let stated = [Verdict::Approve, Verdict::Ask, Verdict::Deny].into_iter().find(|verdict| has(&verdict.word()));
        self.verdict = self.verdict.max(if has_blocked { Verdict::Deny } else { stated.unwrap_or_default() });
        self.reasons.extend(hook.reason.iter().map(|reason| format!("{}: {reason}", hook.name)));
        let rule = hook.rule.as_ref().unwrap_or(&hook.name);
        if (hook.is_stop() || has_blocked) && !self.rules.contains(rule) {
            self.rules.push(rule.clone());
        }
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.verdict == other.verdict && self.effects == other.effects
    }

    /// Whether the call would not simply have gone ahead as it was.
    pub(super) fn interferes(&self) -> bool {
        self.is_stop() || !self.effects.is_empty()
    }

    pub(super) fn is_stop(&self) -> bool {
        matches!(self.verdict, Verdict::Ask | Verdict::Deny) || self.effects.contains(&"halt")
    }

    pub(super) fn words(&self) -> String {
        std::iter::once(self.verdict.word()).chain(self.effects.iter().copied()).collect::<Vec<_>>().join(", ")
    }
}
