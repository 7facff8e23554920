//! For programs that have no protocol of their own: the portable event in, the decision out.

use super::Ability::{Approve, Ask, Context, Deny, Halt, Message, RewriteInput, RewriteOutput};
use super::tools::{SHELL, Slot, ToolFields};
use super::{Answer, Call, EventSpec, Protocol};
use crate::error::{Context as _, Result, bail};
use crate::{Decision, Event, EventKind as Kind, ModelCall, Shell, TouchedPath, json};
use serde::Deserialize;
use serde_json::Value;

pub(super) struct Generic;

const fn event(name: &'static str, kind: Kind) -> EventSpec {
    EventSpec::new(name, kind, &[Deny, Ask, Approve, Halt, RewriteInput, RewriteOutput, Context, Message])
}

const EVENTS: &[EventSpec] = &[
    event("BeforeTool", Kind::BeforeTool),
    event("AfterTool", Kind::AfterTool),
    event("BeforeAgent", Kind::BeforeAgent),
    event("AfterAgent", Kind::AfterAgent),
    event("BeforeModel", Kind::BeforeModel),
    event("AfterModel", Kind::AfterModel),
    event("BeforeToolSelection", Kind::BeforeToolSelection),
    event("SessionStart", Kind::SessionStart),
    event("SessionEnd", Kind::SessionEnd),
    event("PreCompress", Kind::PreCompress),
    event("Notification", Kind::Notification),
];

/// Parts of the view that the caller may state, where the arguments do not show them.
#[derive(Deserialize, Default)]
#[serde(default)]
struct Stated {
    shell: Shell,
    urls: Vec<String>,
    text: Option<String>,
    paths: Vec<TouchedPath>,
}

impl Protocol for Generic {
    fn name(&self) -> &'static str {
        "generic"
    }

    fn events(&self) -> &'static [EventSpec] {
        EVENTS
    }

    fn tool_names(&self) -> &'static [(&'static str, &'static str)] {
        &[("Bash", SHELL), ("bash", SHELL), ("shell", SHELL)]
    }

    fn event_name<'a>(&self, payload: &'a Value) -> Option<&'a str> {
        payload["event"].as_str()
    }

    fn tool_fields<'a>(&self, _event: &str, payload: &'a Value) -> Option<ToolFields<'a>> {
        let tool = &payload["tool"];
        let name = tool["name"].as_str()?;
        let server = tool["mcp_server"].as_str().map(|server| (server, name));
        Some(ToolFields {
            name,
            mcp: name.split_once("__").or(server),
            input: Slot::Encoded("/tool/arguments"),
            output: Slot::At("/tool/output"),
            is_error: tool["is_error"] == true,
        })
    }

    fn model_fields(&self) -> (Slot, Slot) {
        (Slot::At("/model/request"), Slot::At("/model/response"))
    }

    fn refine(&self, payload: &Value, event: &mut Event) -> Result<()> {
        let text = |key| json::first_text(payload, &[key]).map(String::from);
        event.session = text("session").unwrap_or_default();
        event.project_root = text("project_root").unwrap_or_default();
        event.home = text("home").unwrap_or_default();
        event.detail = text("detail");
        event.reply = text("reply");
        if event.model.is_some() {
            let model = Option::<ModelCall>::deserialize(&payload["model"]).context("the event's `model`")?;
            event.model = Some(model.unwrap_or_default());
        }
        if let Some(tool) = &mut event.tool {
            let stated = Stated::deserialize(&payload["tool"]).context("the event's `tool`")?;
            let command = || json::first_text(&payload["tool"], &["command"]).map(String::from);
            tool.command = tool.command.take().or_else(command);
            match tool.command {
                None if tool.name == SHELL && event.kind == Kind::BeforeTool => {
                    bail!("the shell tool has no command; put it in `tool.arguments.command` or `tool.command`")
                }
                // Whatever the caller calls it, a tool that has a command is a shell.
                Some(_) if tool.name != SHELL => tool.other_names.push(SHELL),
                _ => {}
            }
            tool.text = tool.text.take().filter(|text| !text.is_empty()).or(stated.text);
            tool.shell = stated.shell;
            if tool.urls.is_empty() {
                tool.urls = stated.urls;
            }
            if tool.paths.is_empty() {
                tool.paths = stated.paths;
            }
        }
        Ok(())
    }

    fn recognises(&self, payload: &Value) -> bool {
        self.event_name(payload).is_some()
    }

    fn encode(&self, _call: &Call, decision: &Decision) -> Answer {
        Answer { stdout: serde_json::to_string(decision).expect("a decision has only text keys"), ..Answer::default() }
    }

    fn exit_2_blocks(&self) -> bool {
        false
    }
}
