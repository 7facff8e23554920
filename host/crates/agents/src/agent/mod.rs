//! A coding agent, its profile and one call from it. They are one module because a call names its
//! profile, and a profile's functions take a call. Nothing here knows which agents there are.

mod borrower;
mod call;
mod profile;

pub use borrower::Borrower;
pub use call::Call;
pub use profile::Evidence;
pub(crate) use profile::Profile;

use crate::EventSpec;
use crate::agent_files::Files;
use crate::setup::Setup;
use std::fmt;

/// A coding agent whose protocol Hookbox speaks.
#[derive(Clone, Copy)]
pub struct Agent(pub(crate) &'static Profile);

impl Agent {
    /// Its name in settings and on the command line.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// Its name as its makers write it.
    pub fn title(self) -> &'static str {
        self.0.title
    }

    /// The release that Hookbox's facts are about, and how they are known.
    pub fn evidence(self) -> Evidence {
        self.0.evidence
    }

    /// Where it keeps its hooks and logins.
    pub fn files(self) -> &'static Files {
        &self.0.files
    }

    /// How its settings name a hook.
    pub fn setup(self) -> &'static Setup {
        &self.0.setup
    }

    /// Whether a command that names no folder starts where the one before it ended.
    pub fn keeps_shell_folder(self) -> bool {
        self.0.keeps_shell_folder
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

    /// Whether it gives PowerShell the command that a hook has for Windows. Every agent that has such a key does.
    pub fn runs_windows_commands_in_powershell(self) -> bool {
        self.0.setup.wording.windows_command.is_some()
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
