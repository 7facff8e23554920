//! The agents' protocols. Nothing outside this folder knows the fields of an agent's events or answers.
//!
//! Each agent is one file in `profiles/`, and one line in [`Agent::ALL`].

mod abilities;
mod answer;
pub(crate) mod borrowed;
mod call;
mod compose;
mod decode;
pub mod files;
pub(crate) mod hook_answer;
pub(crate) mod hook_input;
mod locate;
mod output;
mod profile;
mod profiles;
mod slot;
mod tools;

pub use abilities::{Ability, EventSpec};
pub use answer::Answer;
pub use call::Call;

use crate::error::{Error, Result, error};
use crate::{EventKind, text};
use profile::Profile;
use std::fmt;

/// Resolving a path costs system calls, so their number is bounded.
const PATH_LIMIT: usize = 10_000;

/// A coding agent whose protocol Hookbox speaks.
#[derive(Clone, Copy)]
pub struct Agent(&'static Profile);

impl Agent {
    /// Its name in settings and on the command line.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// Its events, and what a hook can do on each.
    pub fn events(self) -> &'static [EventSpec] {
        self.0.events
    }

    /// Its own names for tools, each with the portable one.
    pub fn tool_names(self) -> impl Iterator<Item = (&'static str, &'static str)> + Clone {
        self.0.tools.iter().map(|tool| (tool.name, tool.portable))
    }

    /// Whether Hookbox knows what this agent's tool does. It takes the agent's or the portable name.
    pub fn knows_tool(self, name: &str) -> bool {
        self.0.tool(name).is_some() || self.tool_names().any(|(_, portable)| portable == name)
    }

    /// What the agent never shows to a hook, or cannot enforce. Each is a sentence for the user.
    pub fn gaps(self) -> &'static [&'static str] {
        self.0.gaps
    }

    /// Looks an event up by the agent's own name for it.
    pub fn event(self, name: &str) -> Option<&'static EventSpec> {
        (self.events().iter()).find(|spec| spec.names().any(|known| known == name))
    }

    /// The variable in which the agent gives hooks the project's root.
    pub fn project_variable(self) -> Option<&'static str> {
        self.0.project_variable
    }

    /// The program and flags with which the agent runs a hook's command on Unix.
    pub fn hook_shell(self) -> Vec<String> {
        let word = |word: &&str| match *word {
            "$SHELL" => std::env::var("SHELL").unwrap_or_else(|_| "sh".into()),
            other => other.into(),
        };
        self.0.hook_shell.iter().map(word).collect()
    }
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

impl PartialEq for Agent {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl fmt::Debug for Agent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
