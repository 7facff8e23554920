//! Turns a panic into a refusal. An agent takes a hook that crashed for one with no objection.

use crate::error::{Error, Result, error};
use crate::project::Place;
use crate::{Agent, Answer, Call, Decision, Verdict};
use futures_util::FutureExt;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs `work`, and turns a panic into an error.
pub fn without_panic<T>(work: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| describe(&*panic))
}

/// Like [`without_panic`], for a future.
pub(super) async fn catch_panic<T>(work: impl Future<Output = T>) -> Result<T> {
    AssertUnwindSafe(work).catch_unwind().await.map_err(|panic| describe(&*panic))
}

fn describe(panic: &(dyn std::any::Any + Send)) -> Error {
    let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
    error!("Hookbox has a bug, which is worth reporting: {}", message.unwrap_or("a panic")).own()
}

/// The decision when even the usual refusal has failed. It touches neither the payload nor the
/// disk, so output is kept from the model by ending the turn.
pub(super) fn plain_refusal(call: &Call, fault: &Error) -> Decision {
    let kind = call.event().kind;
    // The rest of the message may quote the event.
    let reason = format!("{}.", fault.headline());
    let mut decision = Decision { message: reason.clone(), ..Decision::default() };
    if kind.is_gate() || kind.has_output() {
        decision.judge(Verdict::Deny, &reason);
        decision.halt = kind.has_output();
    }
    decision
}

/// Words a decision, or failing that a refusal.
pub(super) fn answer(call: &Call, decision: &Decision) -> Answer {
    without_panic(|| call.answer(decision))
        .or_else(|fault| without_panic(|| call.answer(&plain_refusal(call, &fault))))
        .unwrap_or_else(|fault| Answer::refusal(&fault))
}

impl Answer {
    /// The answer when Hookbox cannot word one in the agent's protocol. Most agents take exit
    /// code 2 as a refusal.
    pub fn refusal(fault: &Error) -> Self {
        Self { stderr: format!("Hookbox could not check this: {fault}"), exit_code: 2, ..Self::default() }
    }
}

impl Call {
    /// Like [`Self::read`] in this process's folders, but even a panic only gives the call a fault.
    pub fn receive(agent: Agent, event: &[u8], name: Option<&str>) -> Self {
        let read = |bytes| Self::read(agent, bytes, name, Place::current(agent));
        without_panic(|| read(event)).unwrap_or_else(|fault| {
            // JSON that is cut short is not decoded, but still says which event it is.
            let cut = event.trim_ascii_end().split_last().map_or(event, |(_, start)| start);
            without_panic(|| read(cut)).unwrap_or_else(|_| read(b"")).with_fault(fault)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_a_panic_gates_and_output_are_refused_and_a_turn_may_end() {
        let fault = without_panic(|| panic!("hunter2")).unwrap_err();
        assert!(fault.is_own());
        for (name, is_denied, halts) in
            [("BeforeTool", true, false), ("AfterTool", true, true), ("AfterAgent", false, false)]
        {
            let decision = plain_refusal(&Call::receive(Agent::GENERIC, b"", Some(name)), &fault);
            assert_eq!((decision.is_denied(), decision.halt), (is_denied, halts));
            assert!(decision.message.contains("bug") && !decision.reason.contains("hunter2"));
        }
    }
}
