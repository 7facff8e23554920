//! The agents' protocols. Nothing outside this folder knows the fields of an agent's events or answers.
//!
//! Each agent is one module that implements [`Protocol`], and one line in [`Agent::ALL`].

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
mod patch;
mod tools;

mod claude;
mod claw;
mod codex;
mod copilot;
mod cursor;
mod deepv;
mod gemini;
mod generic;
mod opencode;

pub use abilities::{Ability, EventSpec};
pub use answer::Answer;
pub use call::Call;

use crate::error::{Error, Result, error};
use crate::{Decision, Event, EventKind, Outcome, Shell, matcher, text};
use hook_answer::Exit;
use serde_json::Value;
use std::fmt;
use tools::{Slot, ToolFields};

/// A coding agent whose protocol Hookbox speaks.
#[derive(Clone, Copy)]
pub struct Agent(&'static dyn Protocol);

impl Agent {
    /// Portable events in, portable decisions out.
    pub const GENERIC: Self = Self(&generic::Generic);

    /// Every agent.
    pub const ALL: [Self; 9] = [
        Self(&claude::Claude),
        Self(&gemini::Gemini),
        Self(&codex::Codex),
        Self(&copilot::Copilot),
        Self(&cursor::Cursor),
        Self(&opencode::OpenCode),
        Self(&deepv::DeepV),
        Self(&claw::Claw),
        Self::GENERIC,
    ];

    /// Its name in settings and on the command line.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// Its events, and what a hook can do on each.
    pub fn events(self) -> &'static [EventSpec] {
        self.0.events()
    }

    /// Its own names for tools, each with the portable one.
    pub fn tool_names(self) -> &'static [(&'static str, &'static str)] {
        self.0.tool_names()
    }

    /// Whether Hookbox knows what this agent's tool does. It takes the agent's or the portable name.
    pub fn knows_tool(self, name: &str) -> bool {
        self.tool_names().iter().any(|(own, portable)| *own == name || *portable == name)
    }

    /// What the agent never shows to a hook, or cannot enforce. Each is a sentence for the user.
    pub fn gaps(self) -> &'static [&'static str] {
        &[]
    }

    /// Looks an event up by the agent's own name for it.
    pub fn event(self, name: &str) -> Option<&'static EventSpec> {
        (self.events().iter()).find(|spec| spec.names().any(|known| known == name))
    }

    /// The variable in which the agent gives hooks the project's root.
    pub fn project_variable(self) -> Option<&'static str> {
        self.0.project_variable()
    }

    /// The program and flags with which the agent runs a hook's command on Unix.
    pub fn hook_shell(self) -> Vec<String> {
        self.0.hook_shell()
    }
}

/// Every event that settings may name: the portable ones first, then the agents' own.
pub fn event_names() -> impl Iterator<Item = &'static str> {
    let own = Agent::ALL.into_iter().flat_map(Agent::events).flat_map(EventSpec::names);
    EventKind::SPELLINGS.into_iter().map(|(name, _)| name).chain(own)
}

/// For an agent whose one shell tool starts another shell on Windows.
fn set_windows_shell(event: &mut Event, shell: Shell) {
    if let (true, Some(tool)) = (cfg!(windows), &mut event.tool) {
        tool.shell = shell;
    }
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

/// What one agent sends and honours. The defaults are the habits that most agents share.
trait Protocol: Sync {
    fn name(&self) -> &'static str;

    /// The table of what the agent can do, which drives the fallbacks, `doctor` and the docs.
    fn events(&self) -> &'static [EventSpec];

    /// The agent's tool names, each with its portable name. Others keep their own.
    fn tool_names(&self) -> &'static [(&'static str, &'static str)];

    /// The variable in which the agent gives hooks the project's root.
    fn project_variable(&self) -> Option<&'static str> {
        None
    }

    /// Whether a tool's own working folder shows up as the event's, hiding the session's.
    fn hides_session_folder(&self) -> bool {
        false
    }

    /// Whether the payload is this agent's, although it came through Claude Code's settings.
    fn borrows_claude_settings(&self, _payload: &Value) -> bool {
        false
    }

    /// Whether a saved payload looks like this agent's. [`Agent::guess`] asks in a set order.
    fn recognises(&self, _payload: &Value) -> bool {
        false
    }

    /// Turns a made-up payload in the usual layout into what the agent would send.
    fn localise(&self, _payload: &mut Value) {}

    fn event_name<'a>(&self, payload: &'a Value) -> Option<&'a str> {
        payload["hook_event_name"].as_str()
    }

    /// Where the payload keeps the parts of a tool call.
    fn tool_fields<'a>(&self, _event: &str, payload: &'a Value) -> Option<ToolFields<'a>> {
        ToolFields::usual(payload)
    }

    /// Where the payload keeps the model's request and response.
    fn model_fields(&self) -> (Slot, Slot) {
        (Slot::At("/llm_request"), Slot::At("/llm_response"))
    }

    /// Corrects the view where the agent differs from the usual field names.
    fn refine(&self, _payload: &Value, _event: &mut Event) -> Result<()> {
        Ok(())
    }

    /// Whether an ability in the table holds for this very event.
    fn is_able(&self, _ability: Ability, _event: &Event) -> bool {
        true
    }

    /// What is the same in two events that the agent fires for one action.
    fn twin_key(&self, _call: &Call) -> Option<String> {
        None
    }

    /// What is the same in an event and the later one that enforces its decision.
    fn carry_key(&self, _call: &Call) -> Option<String> {
        None
    }

    /// Words a decision that has been fitted to the event's abilities.
    fn encode(&self, call: &Call, decision: &Decision) -> Answer;

    /// Whether exit code 2 stops an action whatever the event, and so suits an unknown one.
    fn exit_2_blocks(&self) -> bool {
        true
    }

    /// The agent's own matcher rule, for groups written for it.
    fn matches(&self, pattern: &str, call: &Call) -> Result<bool> {
        call.native_subject().map_or(Ok(true), |subject| matcher::anywhere(pattern, &[subject]))
    }

    /// What a hook's exit means to the agent, for groups written for it.
    fn read_hook(&self, call: &Call, exit: &Exit) -> Result<Outcome> {
        hook_answer::portable(call, exit)
    }

    fn hook_shell(&self) -> Vec<String> {
        vec!["sh".into(), "-c".into()]
    }
}
