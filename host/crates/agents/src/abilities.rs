//! The vocabulary of each agent's table of events.

use crate::EventKind;

/// Something that an agent lets a hook do on an event.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ability {
    /// A hook can stop the action, object to a result, or keep the turn going.
    Deny,
    /// A hook can have the user confirm.
    Ask,
    /// A hook can skip the permission prompt.
    Approve,
    /// A hook can end the turn.
    Halt,
    /// A hook can change the tool's input, the model request or the choice of tools.
    RewriteInput,
    /// A hook can change the tool's output or the model's response.
    RewriteOutput,
    /// A hook can add text for the model.
    Context,
    /// A hook can show text to the user.
    Message,
    /// A hook can approve or halt, but only on the later event that is marked [`Self::Enforces`].
    Defers(&'static Ability),
    /// The event enforces what an earlier event deferred.
    Enforces,
}

/// One event of one agent.
#[derive(Debug, Clone, Copy)]
pub struct EventSpec {
    /// The agent's name for it.
    pub name: &'static str,
    /// A second spelling that the agent uses.
    pub alias: Option<&'static str>,
    /// Its portable meaning.
    pub kind: EventKind,
    /// What a hook can do on it.
    pub abilities: &'static [Ability],
    /// Whether a deny counts only as exit code 2.
    pub denies_by_exit_code: bool,
}

impl EventSpec {
    /// An event that the agent's table does not list, such as one from a later release.
    pub(super) const UNKNOWN: Self = Self::new("", EventKind::Other, &[]);

    pub(super) const fn new(name: &'static str, kind: EventKind, abilities: &'static [Ability]) -> Self {
        Self { name, alias: None, kind, abilities, denies_by_exit_code: false }
    }

    /// An event with no portable meaning, on which a hook can only observe.
    pub(super) const fn observed(name: &'static str) -> Self {
        Self::new(name, EventKind::Other, &[])
    }

    pub(super) const fn or(mut self, alias: &'static str) -> Self {
        self.alias = Some(alias);
        self
    }

    pub(super) const fn by_exit_code(mut self) -> Self {
        self.denies_by_exit_code = true;
        self
    }

    /// Every spelling of the event.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        std::iter::once(self.name).chain(self.alias)
    }

    /// Whether the table lists the ability.
    pub fn can(&self, ability: Ability) -> bool {
        self.abilities.contains(&ability)
    }
}
