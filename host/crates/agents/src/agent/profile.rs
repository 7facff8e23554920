//! All that Hookbox knows about one agent. A dialect is its parent with a few fields changed.

use super::{Borrower, Call};
use crate::agent_files::Files;
use crate::hook_exit::Exit;
use crate::localise::Facts;
use crate::setup::Setup;
use crate::slot::Slot;
use crate::tools::ToolFields;
use crate::tools::table::{self, Tool};
use crate::{Ability, Answer, Decision, Event, EventSpec, Outcome, Shell};
use hookbox_common::Result;
use serde_json::Value;

/// How the facts about an agent are known. Each names a release or a date.
#[derive(Debug, Clone, Copy)]
pub enum Evidence {
    /// The test suite runs the real agent.
    Live(&'static str),
    /// They were read in its source.
    Source(&'static str),
    /// They were read in its documentation.
    Docs(&'static str),
}

/// What one agent sends and honours.
pub(crate) struct Profile {
    /// Its name in settings and on the command line.
    pub name: &'static str,
    /// Its name as its makers write it.
    pub title: &'static str,
    /// The release that these facts are about, and how they are known.
    pub evidence: Evidence,
    /// Where it keeps its hooks and logins.
    pub files: Files,
    /// How its settings name a hook.
    pub setup: Setup,
    /// The table of what the agent can do, which drives the fallbacks, `doctor` and the docs.
    pub events: &'static [EventSpec],
    /// Every tool that the agent is known to have.
    pub tools: &'static [Tool],
    /// What it never shows to a hook or cannot enforce, as sentences for the user.
    pub gaps: &'static [&'static str],
    /// The variable in which the agent gives hooks the project's root.
    pub project_variable: Option<&'static str>,
    /// The program and flags with which it runs a hook's command on Unix. `$SHELL` is the user's.
    pub hook_shell: &'static [&'static str],
    /// What its one shell tool starts on Windows.
    pub windows_shell: Shell,
    /// Whether a tool's own working folder shows up as the event's, hiding the session's.
    pub hides_session_folder: bool,
    /// Whether a command that names no folder starts where the one before it ended.
    pub keeps_shell_folder: bool,
    /// Whether exit code 2 stops an action whatever the event, and so suits an unknown one.
    pub exit_2_blocks: bool,
    /// Whether hooks are shown all of a tool's output, and not only its start.
    pub shows_whole_output: bool,
    /// Whether the model also reads a hook's message for the user.
    pub model_reads_messages: bool,
    /// How it runs the hooks in Claude Code's settings, if it does.
    pub borrower: Option<Borrower>,
    /// Whether a saved payload looks like this agent's.
    pub recognises: fn(&Value) -> bool,

    pub event_name: fn(&Value) -> Option<&str>,
    /// Another name for an event that the agent also fires at a moment of another kind.
    pub renamed_event: fn(&str, &Value) -> Option<&'static str>,
    /// Where the payload of the named event keeps the parts of a tool call.
    pub tool_fields: for<'a> fn(&str, &'a Value) -> Option<ToolFields<'a>>,
    /// Where the payload keeps the model's request and response.
    pub model_fields: (Slot, Slot),
    /// Whether the payload says what the tool does, so that its arguments need not.
    pub states_facts: fn(&Value) -> bool,
    /// Corrects the view where the agent differs from the usual field names.
    pub refine: fn(&Value, &mut Event) -> Result<()>,
    /// Turns a made-up payload in the usual layout into what the agent would send.
    pub localise: fn(&mut Value),
    /// Puts into that payload the further facts that the agent has a place for.
    pub add_facts: fn(&mut Value, &Facts),

    /// Whether an ability in the table holds for this very call.
    pub is_able: fn(Ability, &Call) -> bool,
    /// What is the same in two events that the agent fires for one action.
    pub action_key: fn(&Call) -> Option<String>,
    /// What is the same in an event and the later one that enforces its decision.
    pub carry_key: fn(&Call) -> Option<String>,
    /// Makes an after-tool payload from output that travels in an event of another kind.
    pub carried_output: fn(&Call) -> Option<Value>,
    /// What no hook can do, because the agent has left a part of this payload out.
    pub unseen: fn(&Value) -> Option<&'static str>,
    /// Words a decision, which asks only for what the event allows.
    pub encode: fn(&Call, &Decision) -> Answer,

    /// The agent's own matcher rule, for groups written for it.
    pub matches: fn(&str, &Call) -> Result<bool>,
    /// What a hook's exit means to the agent, for groups written for it.
    pub read_hook: fn(&Call, &Exit) -> Result<Outcome>,
}

impl Profile {
    /// Looks a tool up by the agent's name for it, or by its portable one.
    pub(crate) fn tool(&self, name: &str) -> Option<Tool> {
        table::find(self.tools, name)
    }
}
