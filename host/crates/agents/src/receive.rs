//! Makes a call from the bytes that an agent sent.

use crate::{Ability, Agent, Call, Event, EventKind, EventSpec, Place, decode, registry};
use hookbox_common::project::Project;
use hookbox_common::{Result, bail, error, json, without_panic};
use serde_json::{Value, json};
use std::sync::Arc;

impl Place {
    /// Reads this process's environment, as `agent` sets it for hooks.
    pub fn current(agent: Agent) -> Self {
        Self::of_process(agent.project_variable())
    }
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

    /// Reads an event in this process's folders. Even a panic only gives the call a fault.
    pub fn receive(agent: Agent, event: &[u8], name: Option<&str>) -> Self {
        let read = |bytes| Self::read(agent, bytes, name, Place::current(agent));
        without_panic(|| read(event)).unwrap_or_else(|fault| {
            // JSON that is cut short is not decoded, but still says which event it is.
            let cut = event.trim_ascii_end().split_last().map_or(event, |(_, start)| start);
            without_panic(|| read(cut)).unwrap_or_else(|_| read(b"")).with_fault(fault)
        })
    }

    /// Reads an event that is already parsed, as [`Self::read`] does.
    pub fn new(registered_with: Agent, payload: Value, name: Option<&str>, place: Place) -> Self {
        let agent = registry::sender(registered_with, &payload);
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
        match call.check_name().and_then(|()| decode::refresh(&mut call)) {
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
}
