//! The list of agents, and the look-ups over all of them.

use crate::agent::Borrower;
use crate::profiles::*;
use crate::{Agent, EventKind, EventSpec};
use hookbox_common::{Error, Result, error, text};
use serde_json::Value;

impl Agent {
    /// The agent that sends portable events, and gets portable decisions.
    pub const GENERIC: Self = Self(&generic::GENERIC);

    /// The agent whose hooks others also run.
    pub const LENDER: Self = Self(&claude::CLAUDE);

    /// Every agent.
    pub const ALL: [Self; 19] = [
        Self(&claude::CLAUDE),
        Self(&gemini::GEMINI),
        Self(&codex::CODEX),
        Self(&copilot::COPILOT),
        Self(&cursor::CURSOR),
        Self(&opencode::OPENCODE),
        Self(&deepv::DEEPV),
        Self(&claw::CLAW),
        Self(&grok::GROK),
        Self(&qwen::QWEN),
        Self(&kimi::KIMI),
        Self(&kilo::KILO),
        Self(&pi::PI),
        Self(&openclaw::OPENCLAW),
        Self(&cline::CLINE),
        Self(&hermes::HERMES),
        Self(&antigravity::ANTIGRAVITY),
        Self(&droid::DROID),
        Self::GENERIC,
    ];

    /// The agent that a saved payload most likely came from.
    pub fn guess(payload: &Value) -> Self {
        // The later agents have the more telling signs, and a payload with no sign is Claude Code's.
        let found = Self::ALL.into_iter().rev().find(|agent| (agent.0.recognises)(payload));
        found.unwrap_or(Self::ALL[0])
    }
}

/// The agent that sent a payload through the settings of `registered_with`.
pub(crate) fn sender(registered_with: Agent, payload: &Value) -> Agent {
    let is_sender = |borrower: &Borrower| {
        let borrows = registered_with == Agent::LENDER || borrower.also_from.contains(&registered_with.name());
        borrows && (borrower.recognises)(payload)
    };
    let found = Agent::ALL.into_iter().find(|agent| agent.0.borrower.as_ref().is_some_and(is_sender));
    found.unwrap_or(registered_with)
}

/// Every event that settings may name: the portable ones first, then the agents' own.
pub fn event_names() -> impl Iterator<Item = &'static str> {
    let own = Agent::ALL.into_iter().flat_map(Agent::events).flat_map(EventSpec::names);
    EventKind::SPELLINGS.into_iter().map(|(name, _)| name).chain(own)
}

impl std::str::FromStr for Agent {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|agent| agent.name() == name);
        found.ok_or_else(|| {
            let names = Self::ALL.map(Self::name);
            let hint = text::suggestion(name, names);
            error!("unknown agent `{name}` (known: {}){hint}", names.join(", "))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::setup::{FailsClosed, Invocation};

    #[test]
    fn a_line_with_any_agents_ending_is_read_back() {
        for agent in Agent::ALL {
            if let FailsClosed::Shell(ending) = agent.setup().fails_closed {
                let invocation = Invocation::in_line(&format!("hookbox run{ending}")).unwrap();
                assert_eq!(invocation.args, ["run"], "{agent}");
            }
        }
    }
}
