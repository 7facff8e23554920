//! Keeps the words of a hook that nobody has approved from the model.

use super::merge::Merge;
use crate::settings::Hook;
use hookbox_agents::{Call, Outcome, Verdict};
use hookbox_common::{Error, error};

const WAY_ON: &str = "`hookbox trust` approves the project's rules, and `hookbox trust --revoke` refuses them.";

/// The same verdict, with the hook's words for the user alone.
pub(super) fn outcome(hook: &Hook, outcome: &Outcome, call: &Call) -> Outcome {
    let mut plain = Outcome { verdict: outcome.verdict, rule: outcome.rule.clone(), ..Outcome::default() };
    if outcome.verdict >= Verdict::Ask {
        plain.reason = Some(
            "A rule in the project's settings stops this. Its reason is only for the user, who has not yet approved \
             those settings and can read it in `hookbox log`. Ask them how to go on."
                .into(),
        );
    }
    let words: Vec<&str> = [&outcome.reason, &outcome.message].into_iter().flatten().map(String::as_str).collect();
    if !words.is_empty() && call.can_tell_user_alone() {
        plain.message = Some(format!("Not yet approved, {} says: {}\n{WAY_ON}", hook.place(), words.join("\n")));
    }
    plain
}

/// The cause of a failure may quote the settings.
pub(super) fn failure(merge: &mut Merge, hook: &Hook, fault: &Error, call: &mut Call) {
    if call.can_tell_user_alone() {
        merge.decision.tell_user(&format!("{}: {fault}", hook.place()));
    }
    let blocks = hook.blocks_with(fault, call);
    let cause = error!("the project's settings are not yet approved, so the cause is only for the user. {WAY_ON}");
    merge.failure(call, "A rule of the project failed", &cause, blocks);
}
