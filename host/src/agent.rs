//! The agents whose JSON the library reads.

use crate::{Error, ErrorKind};
use std::fmt;

/// A coding agent whose protocol Hookbox speaks. Get one by its name: `"claude".parse()`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Agent(pub(crate) hookbox_agents::Agent);

impl Agent {
    /// The agent that sends portable events and gets portable decisions.
    pub const GENERIC: Self = Self(hookbox_agents::Agent::GENERIC);

    /// Every agent.
    pub fn all() -> impl Iterator<Item = Self> {
        hookbox_agents::Agent::ALL.into_iter().map(Self)
    }

    /// Its name in settings and on the command line.
    pub fn name(self) -> &'static str {
        self.0.name()
    }
}

impl std::str::FromStr for Agent {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        name.parse().map(Self).map_err(|fault| Error::new(ErrorKind::UnknownAgent, &fault))
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
