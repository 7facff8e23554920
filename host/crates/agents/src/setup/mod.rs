//! How an agent's settings name a hook. It is all data and pure functions: the command line does the
//! reading and writing.

mod entry;
mod import;
mod listing;
mod shared_entry;
mod sources;

pub use crate::agent_files::{Layout, Plugin, Switches};
pub use crate::machine::{Machine, Obstacle};
pub use entry::{FailsClosed, Grouping, Invocation, Start, Wanted, Wording};
pub(crate) use entry::{OR_PRINT_BLOCK, OR_PRINT_DENY, OR_REFUSE, OR_REFUSE_UNLESS_DENIED};
pub use import::{CommandHook, LATE_ANSWER_FIELDS};
pub(crate) use listing::unknown_type;
pub use listing::{AgentHook, File};
pub use shared_entry::{SHARED_PROGRAM, UNLESS_REGISTERED};
pub use sources::{Content, Source};
pub(crate) use sources::{front_matter_hooks, plugin_hooks};

use crate::agent_files::Scope;
use hookbox_common::Result;
use serde_json::Value;
use std::path::PathBuf;

/// Tells which of an agent's hooks the user has switched off.
pub type OffSwitch = Box<dyn Fn(&AgentHook) -> bool>;

/// What `install`, `import` and `doctor` need to know of one agent.
#[derive(Clone, Copy)]
pub struct Setup {
    /// The command that starts it, if that is not its name.
    pub program: Option<&'static str>,
    /// The keys of a hook.
    pub wording: Wording,
    /// How Hookbox's entry starts it, in the user's files.
    pub start: Start,
    /// How the entry starts it in a project's files, if that differs.
    pub start_in_project: Option<Start>,
    /// What refuses the action if Hookbox cannot answer.
    pub fails_closed: FailsClosed,
    /// The agent's caps on a hook's timeout, in seconds, by event. `*` stands for the rest.
    pub longest_timeouts: &'static [(&'static str, u64)],
    /// Events on which any hook takes a job over from the agent.
    pub never_registered: &'static [&'static str],
    /// Events that only repeat another, and are registered only if a hook names them.
    pub redundant_events: &'static [&'static str],
    /// Events with no portable name that are registered even if no hook names them.
    pub further_events: &'static [&'static str],
    /// Events on which it gives the model even the plain text that an `async` hook prints.
    pub late_text_events: &'static [&'static str],
    /// Whether its matchers are regular expressions.
    pub has_regex_matchers: bool,
    /// Whether a hook that is listed twice for an event runs once.
    pub merges_duplicates: bool,
    /// Whether a stronger file's list for an event takes the place of a weaker one's.
    pub replaces_lists: bool,
    /// Whether a file needs `"version": 1`.
    pub needs_version: bool,
    /// The liberties with JSON for which it ignores a whole file.
    pub rejects: &'static [Liberty],
    /// What else in a file keeps the agent from using any of it, to follow "because of".
    pub flaw: fn(&Value, &[AgentHook]) -> Option<String>,
    /// What keeps the agent from calling Hookbox here, although it is registered.
    pub obstacles: fn(&Machine) -> Vec<Obstacle>,
    /// Reads which hooks are switched off.
    pub off_switch: fn(&Machine) -> OffSwitch,
    /// Corrects an imported hook. The error says why it has to stay where it is.
    pub adjust_imported: fn(&AgentHook, CommandHook) -> Result<CommandHook>,
    /// Corrects the item of a hook that goes back to the agent.
    pub adjust_exported: fn(Value) -> Value,
    /// The places with hooks that `import` cannot move, each with the reason.
    pub unmovable: fn(&Machine, Scope) -> Vec<(PathBuf, &'static str)>,
    /// What else it takes hooks from, such as an administrator's files and its enabled plugins.
    pub further_sources: fn(&Machine) -> Vec<Source>,
}

/// A way in which people save JSON that a strict reader refuses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Liberty {
    /// A byte order mark.
    ByteOrderMark,
    /// A comment.
    Comment,
    /// A comma before a closing bracket.
    TrailingComma,
}

/// Claude Code's shape of hooks, with no switch to fail closed.
pub(crate) const USUAL_SETUP: Setup = Setup {
    program: None,
    wording: Wording::USUAL,
    start: Start::Line,
    start_in_project: None,
    fails_closed: FailsClosed::Shell(OR_REFUSE),
    longest_timeouts: &[],
    never_registered: &[],
    redundant_events: &[],
    further_events: &[],
    late_text_events: &[],
    has_regex_matchers: true,
    merges_duplicates: false,
    replaces_lists: false,
    needs_version: false,
    rejects: &[],
    flaw: |_, _| None,
    obstacles: |_| Vec::new(),
    off_switch: |_| Box::new(|hook| hook.settings["disableAllHooks"] == true),
    adjust_imported: |_, imported| Ok(imported),
    adjust_exported: |item| item,
    unmovable: |_, _| Vec::new(),
    further_sources: |_| Vec::new(),
};

impl Setup {
    /// The agent's cap on a hook's timeout, in seconds.
    pub fn longest_timeout(&self, event: &str) -> Option<u64> {
        by_event(self.longest_timeouts, event)
    }
}

fn by_event<T: Copy>(table: &[(&str, T)], event: &str) -> Option<T> {
    table.iter().find(|(name, _)| *name == event || *name == "*").map(|(_, value)| *value)
}
