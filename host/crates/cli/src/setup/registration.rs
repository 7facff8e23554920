//! What an agent's settings should say to have Hookbox called.

use super::program;
use super::this_machine::ThisMachine;
use hookbox_agents::setup::{File, Invocation, SHARED_PROGRAM, UNLESS_REGISTERED, Wanted};
use hookbox_agents::{Ability, Agent, EventKind, EventSpec};
use hookbox_common::paths;
use hookbox_engine::settings::{Definition, Hook, Layer};

/// The longest that any agent gives a hook by default. Hookbox holds each hook to its own timeout,
/// so the agent's only has to outlast them.
const USUAL_HOOK_SECONDS: u64 = 600;
const DEADLINE_SPARE_SECONDS: u64 = 30;
const ANSWER_SPARE_SECONDS: u64 = 10;

/// An entry that is there.
pub(super) struct Registered {
    pub file: File,
    pub event: String,
    pub invocation: Invocation,
}

impl Registered {
    /// Whether it is one that a team commits.
    pub(super) fn is_shared(&self) -> bool {
        self.file.is_shared && self.invocation.is_shared()
    }
}

/// The entries for the hooks in force and for `more`, keeping the `earlier` events: those may be
/// there for another project's sake.
pub(super) fn wanted(agent: Agent, machine: &ThisMachine, more: &[Definition], earlier: &[Registered]) -> Vec<Wanted> {
    let hooks = hooks_in_force(agent, machine).map(|hook| &hook.definition).chain(more).collect::<Vec<_>>();
    let program =
        program::lasting(&machine.program, earlier.iter().map(|entry| entry.invocation.program.clone().into()));
    entries_for(agent, &paths::portable(&program), &hooks, earlier)
}

/// Like [`wanted`], for entries that a team commits. Nothing of this user's or this machine's goes into them.
pub(super) fn wanted_by_project(
    agent: Agent,
    machine: &ThisMachine,
    more: &[Definition],
    earlier: &[Registered],
) -> Vec<Wanted> {
    let of_project = machine.loaded.policy.hooks.iter().filter(|hook| hook.origin.layer == Layer::Project);
    let mut hooks: Vec<_> = of_project.map(|hook| &hook.definition).chain(more).collect();
    hooks.retain(|hook| hook.agent.as_ref().is_none_or(|name| name == agent.name()));
    let mut all = entries_for(agent, SHARED_PROGRAM, &hooks, earlier);
    // Where a project's list takes the place of the user's, there is no other entry to give way to.
    if !agent.setup().replaces_lists {
        all.iter_mut().for_each(|wanted| wanted.invocation.args.push(UNLESS_REGISTERED.into()));
    }
    all
}

fn entries_for(agent: Agent, program: &str, hooks: &[&Definition], earlier: &[Registered]) -> Vec<Wanted> {
    let mut all = Vec::new();
    for spec in agent.events().iter().filter(|spec| !agent.setup().never_registered.contains(&spec.name)) {
        let spelling = |event: &str| spec.names().find(|name| *name == event);
        let named = hooks.iter().filter(|hook| spelling(&hook.event).is_some());
        let kept = earlier.iter().find_map(|entry| spelling(&entry.event));
        if !is_always_wanted(agent, spec) && named.clone().next().is_none() && kept.is_none() {
            continue;
        }
        // The spelling picks the payload's dialect, which a hook written for the agent relies on.
        let native = named.filter(|hook| hook.agent.is_some()).find_map(|hook| spelling(&hook.event));
        let event = native.or(kept).unwrap_or(spec.name);
        let awaited = hooks.iter().filter(|hook| listens(hook, spec) && !hook.entry.is_async);
        let longest = awaited.filter_map(|hook| hook.entry.timeout).max().unwrap_or(0);
        let needed =
            USUAL_HOOK_SECONDS.max(longest.div_ceil(1000).into()) + DEADLINE_SPARE_SECONDS + ANSWER_SPARE_SECONDS;
        let seconds = agent.setup().longest_timeout(spec.name).map_or(needed, |cap| cap.min(needed));
        let deadline = deadline_ms(seconds).to_string();
        let args = ["run", "--agent", agent.name(), "--event", event, "--deadline", &deadline];
        all.push(Wanted {
            event,
            invocation: Invocation { program: program.into(), args: args.map(String::from).into() },
            seconds,
            fails_closed: (spec.kind.is_gate() || spec.kind.has_output()) && spec.can(Ability::Deny),
        });
    }
    all
}

/// Whether a hook is listed under this event, by the agent's name for it or the portable one.
pub(super) fn listens(hook: &Definition, spec: &EventSpec) -> bool {
    spec.names().any(|name| name == hook.event) || EventKind::parse(&hook.event) == Some(spec.kind)
}

/// Leaves time to answer before the agent gives up.
fn deadline_ms(agent_seconds: u64) -> u64 {
    let timeout = agent_seconds * 1000;
    (timeout - (timeout / 6).min(ANSWER_SPARE_SECONDS * 1000)).min(u32::MAX.into())
}

/// The hooks in force that may run on this agent.
pub(super) fn hooks_in_force<'a>(agent: Agent, machine: &'a ThisMachine) -> impl Iterator<Item = &'a Hook> + use<'a> {
    let name = agent.name();
    let approved = machine.loaded.policy.hooks.iter().filter(|hook| !hook.is_skipped());
    approved.filter(move |hook| hook.definition.agent.as_ref().is_none_or(|agent| agent == name))
}

/// Every portable event is registered, so that a hook added later fires without a new install.
fn is_always_wanted(agent: Agent, spec: &EventSpec) -> bool {
    (spec.kind != EventKind::Other || spec.can(Ability::Enforces) || agent.setup().further_events.contains(&spec.name))
        && !agent.setup().redundant_events.contains(&spec.name)
}
