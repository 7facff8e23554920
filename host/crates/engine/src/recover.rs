//! Turns a panic into a refusal. An agent takes a hook that crashed for one with no objection.

use futures_util::FutureExt;
use hookbox_agents::{Answer, Call, Decision, Verdict};
use hookbox_common::{Error, Result, panic, without_panic};
use std::panic::AssertUnwindSafe;

/// Like [`without_panic`], for a future.
pub(crate) async fn catch_panic<T>(work: impl Future<Output = T>) -> Result<T> {
    AssertUnwindSafe(work).catch_unwind().await.map_err(|caught| panic::describe(&*caught))
}

/// The decision when even the usual refusal has failed. It touches neither the payload nor the
/// disk, so output is kept from the model by ending the turn.
pub(crate) fn plain_refusal(call: &Call, fault: &Error) -> Decision {
    let kind = call.event().kind;
    // The rest of the message may quote the event.
    let reason = format!("{}.", fault.summary());
    let mut decision = Decision { message: reason.clone(), ..Decision::default() };
    if kind.is_gate() || kind.has_output() {
        decision.judge(Verdict::Deny, &reason);
        decision.halt = kind.has_output();
    }
    decision
}

/// Words a decision, or failing that a refusal.
pub(crate) fn answer(call: &Call, decision: &Decision) -> Answer {
    without_panic(|| call.answer(decision))
        .or_else(|fault| without_panic(|| call.answer(&plain_refusal(call, &fault))))
        .unwrap_or_else(|fault| Answer::refusal(&fault))
}

#[cfg(test)]
mod tests {
    use super::*;
    use hookbox_agents::Agent;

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
