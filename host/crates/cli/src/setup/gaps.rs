//! What an agent cannot do for a policy, in sentences.

use hookbox_agents::{Ability, Agent, EventKind};

/// All that the agent never shows to a hook or cannot enforce, in sentences.
pub(super) fn of(agent: Agent) -> Vec<&'static str> {
    [limits(agent).as_slice(), agent.gaps()].concat()
}

/// What the agent's table of events means for a policy.
fn limits(agent: Agent) -> Vec<&'static str> {
    let of_kind = |kind| agent.events().iter().filter(move |spec| spec.kind == kind);
    let can = |kind, ability| of_kind(kind).next().is_some_and(|spec| spec.can(ability));
    let (stops, redacts) =
        (can(EventKind::BeforeTool, Ability::Deny), can(EventKind::AfterTool, Ability::RewriteOutput));
    let limits = [
        (!stops, "It cannot stop a tool: a deny is shown and logged, and the tool runs."),
        (
            stops && !can(EventKind::BeforeTool, Ability::Ask),
            "It cannot ask: such a call is denied, with an id for `hookbox allow`.",
        ),
        (
            stops && !can(EventKind::BeforeTool, Ability::RewriteInput),
            "It cannot change a tool's input: such a call is denied.",
        ),
        (!redacts, "It cannot redact a tool's output."),
        (!can(EventKind::BeforeAgent, Ability::Deny), "It cannot refuse a prompt."),
    ];
    limits.into_iter().filter_map(|(applies, limit)| applies.then_some(limit)).collect()
}
