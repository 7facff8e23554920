//! The results of tools that travel inside another event, each as a call of its own.

use crate::{Call, EventKind, Place};
use serde_json::Value;
use std::sync::Arc;

impl Call {
    /// Whether it carries the results of tools that have had events of their own.
    pub fn is_batch(&self) -> bool {
        self.event().kind == EventKind::Other && self.is_named("PostToolBatch")
    }

    /// Each result in a batch, as the event of a failed tool. A batch does not say which ones failed.
    pub fn batched_results(&self) -> Vec<Self> {
        let mut shared = self.payload().as_object().cloned().unwrap_or_default();
        let Some(Value::Array(results)) = shared.shift_remove("tool_calls") else {
            return Vec::new();
        };
        let place = self.place_in_project();
        let as_failure = |result: &Value| {
            let mut payload = shared.clone();
            payload.extend(result.as_object().cloned().unwrap_or_default());
            let output = payload.shift_remove("tool_response").unwrap_or_default();
            payload.insert("error".into(), output);
            payload.insert("hook_event_name".into(), "PostToolUseFailure".into());
            Self::new(self.agent(), payload.into(), None, place.clone()).without_exit_code()
        };
        results.iter().map(as_failure).collect()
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
    fn place_in_project(&self) -> Place {
        Place { project: Some(self.project.agent_root.clone()), ..self.place.clone() }
    }

    /// Drops an exit code that was read from text which the command itself may have printed.
    fn without_exit_code(mut self) -> Self {
        if let Some(tool) = &mut Arc::make_mut(&mut self.event).tool {
            tool.exit_code = None;
        }
        self
    }
}
