//! Applies a hook's rewrite to a call.

use crate::output::Layout;
use crate::{Call, EventKind, Rewrite, decode, tools};
use hookbox_common::{Result, bail, error};
use serde_json::Value;
use std::sync::Arc;

impl Call {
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
        let new_command = if let Rewrite::Command(command) = &rewrite { Some(command.clone()) } else { None };
        let changes_input = rewrite.changes_input();
        let old = slot.get(&self.payload);
        let value = self.rewritten(&old, rewrite);
        if *old == value {
            return Ok(false);
        }
        let old = slot.replace(Arc::make_mut(&mut self.payload), value);
        let mut refreshed = decode::refresh(self);
        if new_command.is_some() && refreshed.is_ok() && self.event.command() != new_command.as_deref() {
            refreshed = Err(error!("its new command has no place in this tool's arguments"));
        }
        if refreshed.is_err() {
            slot.set(Arc::make_mut(&mut self.payload), old);
            decode::refresh(self)?;
        } else if changes_input {
            self.sent_input.get_or_insert(old);
        }
        refreshed.map(|()| true)
    }

    /// What a rewrite makes of the value that it is about.
    fn rewritten(&self, old: &Value, rewrite: Rewrite) -> Value {
        match rewrite {
            Rewrite::Command(command) => {
                let mut input = old.clone();
                tools::set_command(&mut input, self.event.command().unwrap_or_default(), command);
                input
            }
            Rewrite::Output(text) => self.with_layout(|layout| layout.with_text(old, &text)),
            Rewrite::Response(new) => self.with_layout(|layout| layout.with_response(old, new)),
            Rewrite::ModelRequest(Value::Object(keys)) => {
                let request = self.event.model.as_ref().and_then(|model| model.request.as_ref()?.as_object());
                request.into_iter().flatten().map(|(key, old)| (key.clone(), old.clone())).chain(keys).collect()
            }
            Rewrite::Arguments(new) | Rewrite::ModelRequest(new) | Rewrite::ModelResponse(new) => new,
            Rewrite::ToolSelection(_) => old.clone(),
        }
    }

    fn with_layout(&self, change: impl FnOnce(Layout) -> Value) -> Value {
        let fields = self.tool_fields().expect("only a tool call has an output to rewrite");
        change(fields.layout(self.agent.0.tools, &fields.input.get(&self.payload)))
    }
}
