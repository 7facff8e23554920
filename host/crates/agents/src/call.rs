//! One call from an agent: its payload, the portable view of it, and the way back.

use super::borrowed::Borrower;
use super::hook_answer::Exit;
use super::output::Layout;
use super::tools::{self, ToolFields};
use super::{Ability, Agent, Answer, EventSpec, decode};
use crate::{Decision, Event, EventKind, Outcome, Place, Rewrite};
use hookbox_common::project::Project;
use hookbox_common::{Result, bail, error, json, text, without_panic};
use serde_json::{Value, json};
use std::borrow::Cow;
use std::sync::Arc;

/// An event as an agent sent it, with the portable view of it.
#[derive(Debug, Clone)]
pub struct Call {
    agent: Agent,
    /// The agent that Hookbox was registered with, which another may borrow settings from.
    registered_with: Agent,
    name: String,
    spec: &'static EventSpec,
    payload: Arc<Value>,
    place: Place,
    event: Arc<Event>,
    project: Project,
    /// Set if the payload could not be read, in which case the view is nearly empty.
    fault: Option<hookbox_common::Error>,
    is_guess: bool,
    /// The role of each message in the model request, before any rewrite.
    pub(super) sent_roles: Vec<Value>,
    /// The tool's input as the agent sent it, once a hook has changed that.
    sent_input: Option<Value>,
    unseen: Option<&'static str>,
}

impl Call {
    /// Reads an event. `name` says which it is, for agents whose payloads do not.
    ///
    /// This never fails: an unreadable event is a call with a [`fault`](Self::fault), which the
    /// pipeline refuses in the agent's own protocol.
    pub fn read(agent: Agent, bytes: &[u8], name: Option<&str>, place: Place) -> Self {
        match json::parse_event(bytes) {
            Ok(payload) => Self::new(agent, payload, name, place),
            Err(fault) => {
                let sniffed = ["hook_event_name", "event"].iter().find_map(|key| json::sniff(bytes, key));
                Self::blank(agent, name.or(sniffed.as_deref()), place).with_fault(fault)
            }
        }
    }

    /// Like [`Self::read`] in this process's folders, but even a panic only gives the call a fault.
    pub fn receive(agent: Agent, event: &[u8], name: Option<&str>) -> Self {
        let read = |bytes| Self::read(agent, bytes, name, Place::current(agent));
        without_panic(|| read(event)).unwrap_or_else(|fault| {
            // JSON that is cut short is not decoded, but still says which event it is.
            let cut = event.trim_ascii_end().split_last().map_or(event, |(_, start)| start);
            without_panic(|| read(cut)).unwrap_or_else(|_| read(b"")).with_fault(fault)
        })
    }

    /// Like [`Self::read`], for an event that is already parsed.
    pub fn new(registered_with: Agent, payload: Value, name: Option<&str>, place: Place) -> Self {
        let agent = Borrower::sender(registered_with, &payload);
        let own_name = (agent.0.event_name)(&payload);
        let name = if agent == registered_with { name.or(own_name) } else { own_name };
        let name = name.map(|name| (agent.0.renamed_event)(name, &payload).unwrap_or(name));
        let mut call = Self::blank(agent, name, place);
        call.registered_with = registered_with;
        let messages = payload["llm_request"]["messages"].as_array().into_iter().flatten();
        call.sent_roles = messages.map(|message| message["role"].clone()).collect();
        call.unseen = (agent.0.unseen)(&payload);
        call.payload = Arc::new(payload);
        if call.is_guess {
            let fault = error!("the event does not say which event it is; pass --event NAME");
            return call.with_fault(fault);
        }
        match call.check_name().and_then(|()| call.refresh()) {
            Ok(()) => call,
            Err(fault) => call.with_fault(fault),
        }
    }

    /// A call that holds nothing but its name. Without one, it is taken for the event on which
    /// a refusal counts most.
    fn blank(agent: Agent, name: Option<&str>, place: Place) -> Self {
        let of_kind = |kind| agent.events().iter().find(|spec| spec.kind == kind);
        let guess = || {
            let gates = [EventKind::BeforeTool, EventKind::BeforeAgent].into_iter().filter_map(of_kind);
            gates.into_iter().find(|spec| spec.can(Ability::Deny))
        };
        let own = name.and_then(|name| agent.event(name));
        let spec = match name {
            Some(name) => own.or_else(|| of_kind(EventKind::parse(name)?)),
            None => guess(),
        };
        let spec = spec.unwrap_or(&EventSpec::UNKNOWN);
        let own_name = match name {
            Some(name) if own.is_some() || spec.name.is_empty() => name,
            _ => spec.name,
        };
        Self {
            agent,
            registered_with: agent,
            name: own_name.into(),
            spec,
            payload: Arc::new(json!({})),
            place,
            event: Arc::new(Event {
                kind: spec.kind,
                name: spec.kind.name().unwrap_or(own_name).into(),
                agent: agent.name(),
                ..Event::default()
            }),
            project: Project::default(),
            fault: None,
            is_guess: name.is_none(),
            sent_roles: Vec::new(),
            sent_input: None,
            unseen: None,
        }
    }

    /// An unknown name may be a newer agent's event. A misspelt or misdirected one that went
    /// by with no opinion would switch every guard off, so it is refused.
    fn check_name(&mut self) -> Result<()> {
        if !self.spec.name.is_empty() {
            return Ok(());
        }
        let (name, agent) = (self.name.clone(), self.agent);
        let is_gate = |other: &Agent| other.event(&name).is_some_and(|spec| spec.kind.is_gate());
        let is_misspelt =
            |known: &&str| name.len() < 64 && strsim::osa_distance(&known.to_lowercase(), &name.to_lowercase()) < 2;
        let near = agent.events().iter().flat_map(EventSpec::names).find(is_misspelt);
        let is_word =
            !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-:".contains(&byte));
        let hint = match (Agent::ALL.into_iter().find(is_gate), near) {
            (Some(other), _) => format!("; it is one of {other}, so pass --agent {other}"),
            (None, Some(near)) => format!("; did you mean `{near}`?"),
            (None, None) if is_word => return Ok(()),
            (None, None) => String::new(),
        };
        *self = Self::blank(agent, None, self.place.clone());
        bail!("`{name}` is not an event of {agent}{hint}")
    }

    /// Marks the call as one that Hookbox itself could not handle.
    #[must_use]
    pub fn with_fault(mut self, fault: hookbox_common::Error) -> Self {
        self.fault = Some(fault);
        self
    }

    /// Drops an exit code that was read from text which the command itself may have printed.
    pub(super) fn without_exit_code(mut self) -> Self {
        if let Some(tool) = &mut Arc::make_mut(&mut self.event).tool {
            tool.exit_code = None;
        }
        self
    }

    fn refresh(&mut self) -> Result<()> {
        let (mut event, project) = decode::view(self.agent.0, &self.name, self.spec, &self.payload, &self.place)?;
        // Some agents give the exit code in the output's text, which a hook may since have rewritten.
        if let (Some(old), Some(new)) = (&self.event.tool, &mut event.tool) {
            new.exit_code = old.exit_code;
            new.is_error |= old.exit_code.is_some_and(|code| code != 0);
        }
        self.event = Arc::new(event);
        self.project = project;
        Ok(())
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

    /// The same view, for a holder that outlives this borrow.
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

    /// Whether `name` is the agent's own name for the event, in either of its spellings.
    pub fn is_named(&self, name: &str) -> bool {
        self.name == name || self.spec.names().any(|own| own == name)
    }

    /// Whether a deny keeps the agent working, and so could loop.
    pub fn ends_turn(&self) -> bool {
        self.event.kind == EventKind::AfterAgent || self.is_named("SubagentStop") || self.is_named("subagentStop")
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
    pub(super) fn native_subject(&self) -> Option<&str> {
        let tool = self.event.tool.as_ref().map(|tool| tool.native_name.as_str());
        tool.or(self.event.detail.as_deref())
    }

    fn tool_fields(&self) -> Option<ToolFields<'_>> {
        (self.agent.0.tool_fields)(&self.name, &self.payload)
    }

    /// The tool's input, in the agent's shape.
    pub fn tool_input(&self) -> Option<Cow<'_, Value>> {
        Some(self.tool_fields()?.input.get(&self.payload))
    }

    /// The tool's input as the agent sent it, if a hook has changed that.
    pub(super) fn sent_input(&self) -> Option<&Value> {
        self.sent_input.as_ref()
    }

    /// Output that this event carries to the model although it is of another kind, as the event
    /// after a tool that the agent never fires for it.
    pub fn carried_output(&self) -> Option<Self> {
        let mut payload = (self.agent.0.carried_output)(self)?;
        payload["session_id"] = self.event.session.as_str().into();
        payload["cwd"] = self.event.cwd.as_str().into();
        Some(Self::new(self.agent, payload, None, self.place_in_project()))
    }

    /// Where a call that is made from this one takes place.
    pub(super) fn place_in_project(&self) -> Place {
        Place { project: Some(self.project.agent_root.clone()), ..self.place.clone() }
    }

    /// What no hook can do, because the agent has left a part of the payload out.
    pub fn unseen(&self) -> Option<&'static str> {
        self.unseen
    }

    /// Whether the hooks' changes to the input have left every argument there. An agent that lays a
    /// new input over the old one can apply no others.
    pub(super) fn keeps_arguments(&self) -> bool {
        let (Some(Value::Object(old)), Some(new)) = (&self.sent_input, self.tool_input()) else {
            return true;
        };
        old.keys().all(|key| new.get(key).is_some())
    }

    /// The tool's output, in the agent's shape.
    pub(super) fn tool_output(&self) -> Option<Cow<'_, Value>> {
        Some(self.tool_fields()?.output.get(&self.payload))
    }

    /// Applies a rewrite to the payload and rebuilds the view. Returns whether anything changed.
    pub fn rewrite(&mut self, rewrite: Rewrite) -> Result<bool> {
        use EventKind::{AfterModel, AfterTool, BeforeModel, BeforeTool};
        let (input, output) = self.tool_fields().map(|fields| (fields.input, fields.output)).unzip();
        let (request, response) = self.agent.0.model_fields;
        let slot = match (&rewrite, self.event.kind) {
            (Rewrite::Command(_), BeforeTool) if self.event.command().is_some() => input,
            (Rewrite::Arguments(Value::Object(_)), BeforeTool) => input,
            (Rewrite::Output(_) | Rewrite::Response(_), AfterTool) => output,
            (Rewrite::ModelRequest(Value::Object(_)), BeforeModel) => Some(request),
            (Rewrite::ModelResponse(Value::Object(_)), BeforeModel | AfterModel) => Some(response),
            _ => None,
        };
        let Some(slot) = slot else {
            bail!("its rewrite does not fit this {} event", self.event.name);
        };
        let mut value = slot.get(&self.payload).into_owned();
        let new_command = if let Rewrite::Command(command) = &rewrite { Some(command.clone()) } else { None };
        let changes_input = rewrite.changes_input();
        match rewrite {
            Rewrite::Command(command) => {
                tools::set_command(&mut value, self.event.command().unwrap_or_default(), command)
            }
            Rewrite::Output(text) => self.with_layout(|layout| layout.replace_text(&mut value, &text)),
            Rewrite::Response(new) => self.with_layout(|layout| layout.replace_whole(&mut value, new)),
            Rewrite::ModelRequest(Value::Object(keys)) => {
                let request = self.event.model.as_ref().and_then(|model| model.request.as_ref()?.as_object());
                value =
                    request.into_iter().flatten().map(|(key, old)| (key.clone(), old.clone())).chain(keys).collect();
            }
            Rewrite::Arguments(new) | Rewrite::ModelRequest(new) | Rewrite::ModelResponse(new) => value = new,
            Rewrite::ToolSelection(_) => {}
        }
        let old = slot.get(&self.payload);
        if *old == value {
            return Ok(false);
        }
        let old = old.into_owned();
        slot.set(Arc::make_mut(&mut self.payload), value);
        let mut refreshed = self.refresh();
        if new_command.is_some() && refreshed.is_ok() && self.event.command() != new_command.as_deref() {
            refreshed = Err(error!("its new command has no place in this tool's arguments"));
        }
        if refreshed.is_err() {
            slot.set(Arc::make_mut(&mut self.payload), old);
            self.refresh()?;
        } else if changes_input {
            self.sent_input.get_or_insert(old);
        }
        refreshed.map(|()| true)
    }

    fn with_layout(&self, change: impl FnOnce(Layout)) {
        if let Some(fields) = self.tool_fields() {
            change(fields.layout(self.agent.0, &fields.input.get(&self.payload)));
        }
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
