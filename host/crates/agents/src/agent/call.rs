//! One call from an agent: its payload, the portable view of it, and the way back. The module
//! `receive` makes a call, and `rewrite` changes one.

use super::Agent;
use crate::hook_exit::Exit;
use crate::tools::ToolFields;
use crate::{Ability, Answer, Decision, Event, EventKind, EventSpec, Outcome, Place};
use hookbox_common::project::Project;
use hookbox_common::{Result, text};
use serde_json::Value;
use std::borrow::Cow;
use std::sync::Arc;

/// An event as an agent sent it, with the portable view of it.
#[derive(Debug, Clone)]
pub struct Call {
    pub(crate) agent: Agent,
    /// The agent that Hookbox was registered with, which another may borrow settings from.
    pub(crate) registered_with: Agent,
    pub(crate) name: String,
    pub(crate) spec: &'static EventSpec,
    pub(crate) payload: Arc<Value>,
    pub(crate) place: Place,
    pub(crate) event: Arc<Event>,
    pub(crate) project: Project,
    /// Why the payload could not be read. The view is then nearly empty.
    pub(crate) fault: Option<hookbox_common::Error>,
    pub(crate) is_guess: bool,
    /// The role of each message in the model request, before any rewrite.
    pub(crate) sent_roles: Vec<Value>,
    /// The tool's input as the agent sent it, once a hook has changed that.
    pub(crate) sent_input: Option<Value>,
    pub(crate) unseen: Option<&'static str>,
}

impl Call {
    /// Marks the call as one that Hookbox itself could not handle.
    #[must_use]
    pub fn with_fault(mut self, fault: hookbox_common::Error) -> Self {
        self.fault = Some(fault);
        self
    }

    /// The agent that sent it.
    pub fn agent(&self) -> Agent {
        self.agent
    }

    /// The agent's own name for the event.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The portable view, with the rewrites so far.
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Shares the portable view with a holder that outlives this borrow.
    pub fn shared_event(&self) -> Arc<Event> {
        self.event.clone()
    }

    /// The agent's payload, with the rewrites so far.
    pub fn payload(&self) -> &Arc<Value> {
        &self.payload
    }

    /// The project that the event belongs to.
    pub fn project(&self) -> &Project {
        &self.project
    }

    /// Why the event cannot be judged, if it cannot.
    pub fn fault(&self) -> Option<&hookbox_common::Error> {
        self.fault.as_ref()
    }

    /// Whether the agent lets a hook do this, on this event.
    pub fn can(&self, ability: Ability) -> bool {
        self.spec.can(ability) && (self.agent.0.is_able)(ability, self)
    }

    /// Whether the agent will let a hook redact all of the output of the tool that is about to run.
    pub fn can_redact_result(&self) -> bool {
        let profile = self.agent.0;
        let mut after_tool = profile.events.iter().filter(|spec| spec.kind == EventKind::AfterTool);
        profile.shows_whole_output
            && after_tool.any(|spec| spec.can(Ability::RewriteOutput))
            && (profile.is_able)(Ability::RewriteOutput, self)
    }

    /// Whether `name` is the agent's own name for the event, in either of its spellings.
    pub fn is_named(&self, name: &str) -> bool {
        self.name == name || self.spec.names().any(|own| own == name)
    }

    /// Whether a deny keeps the agent working, and so could loop.
    pub fn ends_turn(&self) -> bool {
        self.event.kind == EventKind::AfterAgent || self.is_named("SubagentStop") || self.is_named("subagentStop")
    }

    /// Whether a message on this event reaches the user, and not the model.
    pub fn can_tell_user_alone(&self) -> bool {
        self.can(Ability::Message) && !self.agent.0.model_reads_messages
    }

    /// Whether the agent says that a hook has already kept this turn going.
    pub fn was_continued(&self) -> bool {
        self.payload["stop_hook_active"] == true
            || self.payload["stopHookActive"] == true
            || self.payload["loop_count"].as_u64() > Some(0)
    }

    /// The route by which this call came, and a key that is the same for its action on any route.
    pub fn route_and_action(&self) -> Option<(String, String)> {
        let key = (self.agent.0.action_key)(self)?;
        let tool = self.event.tool.as_ref().map_or("", |tool| &tool.native_name);
        let route = format!("{} {} {tool}", self.registered_with, self.name);
        Some((route, text::key([&self.event.session, &self.event.name, &key])))
    }

    /// Links an event that defers its decision to the one that enforces it.
    pub fn carry_key(&self) -> Option<String> {
        let key = (self.agent.0.carry_key)(self)?;
        Some(text::key([self.event.agent, &self.event.session, &key]))
    }

    pub fn matches_natively(&self, pattern: &str) -> Result<bool> {
        (self.agent.0.matches)(pattern, self)
    }

    pub fn read_natively(&self, exit: &Exit) -> Result<Outcome> {
        (self.agent.0.read_hook)(self, exit)
    }

    /// What most agents try a matcher on.
    pub(crate) fn native_subject(&self) -> Option<&str> {
        let tool = self.event.tool.as_ref().map(|tool| tool.native_name.as_str());
        tool.or(self.event.detail.as_deref())
    }

    pub(crate) fn tool_fields(&self) -> Option<ToolFields<'_>> {
        (self.agent.0.tool_fields)(&self.name, &self.payload)
    }

    /// The tool's input, in the agent's shape.
    pub fn tool_input(&self) -> Option<Cow<'_, Value>> {
        Some(self.tool_fields()?.input.get(&self.payload))
    }

    /// What no hook can do, because the agent has left a part of the payload out.
    pub fn unseen(&self) -> Option<&'static str> {
        self.unseen
    }

    /// Whether the hooks' changes to the input have left every argument there. An agent that lays a
    /// new input over the old one can apply no others.
    pub(crate) fn keeps_arguments(&self) -> bool {
        let (Some(Value::Object(old)), Some(new)) = (&self.sent_input, self.tool_input()) else {
            return true;
        };
        old.keys().all(|key| new.get(key).is_some())
    }

    /// The tool's output, in the agent's shape.
    pub(crate) fn tool_output(&self) -> Option<Cow<'_, Value>> {
        Some(self.tool_fields()?.output.get(&self.payload))
    }

    /// Words a decision in the agent's protocol. It must ask only for what the event allows.
    pub fn answer(&self, decision: &Decision) -> Answer {
        let mut answer = (self.agent.0.encode)(self, decision);
        if !self.can(Ability::Message) && answer.stderr.is_empty() {
            answer.stderr.clone_from(&decision.message);
        }
        // The agents void an answer that names the wrong event.
        let needs_exit_code = self.spec.denies_by_exit_code || (self.is_guess && self.agent.0.exit_2_blocks);
        if decision.is_denied() && needs_exit_code {
            answer.exit_code = 2;
            answer.stderr.clone_from(&decision.reason);
        }
        answer
    }
}
