//! Constructors for a hook's answer.

use crate::{Outcome, Rewrite, Verdict};

impl Outcome {
    /// No opinion: the agent's own permission checks apply.
    pub fn pass() -> Self {
        Self { verdict: Verdict::NoOpinion, reason: None, halt: false, rewrite: None, context: None, message: None }
    }

    /// Skips the user's permission prompt. Needs the grant `approve`.
    pub fn approve(reason: impl Into<String>) -> Self {
        Self::judge(Verdict::Approve, reason.into())
    }

    /// Has the user confirm.
    pub fn ask(reason: impl Into<String>) -> Self {
        Self::judge(Verdict::Ask, reason.into())
    }

    /// Stops the action. The reason reaches the model, so say what to do instead.
    pub fn deny(reason: impl Into<String>) -> Self {
        Self::judge(Verdict::Deny, reason.into())
    }

    /// Ends the agent's turn.
    pub fn halt(reason: impl Into<String>) -> Self {
        Self { halt: true, ..Self::judge(Verdict::NoOpinion, reason.into()) }
    }

    /// Replaces part of the event. Needs the grant `modifyInput` or `modifyOutput`.
    pub fn rewrite(rewrite: Rewrite) -> Self {
        Self { rewrite: Some(rewrite), ..Self::pass() }
    }

    /// Adds text for the model. Needs the grant `context`.
    #[must_use]
    pub fn with_context(mut self, context: impl Into<String>) -> Self {
        self.context = Some(context.into());
        self
    }

    /// Adds text for the user.
    #[must_use]
    pub fn with_message(mut self, message: impl Into<String>) -> Self {
        self.message = Some(message.into());
        self
    }

    fn judge(verdict: Verdict, reason: String) -> Self {
        Self { verdict, reason: Some(reason), ..Self::pass() }
    }
}
