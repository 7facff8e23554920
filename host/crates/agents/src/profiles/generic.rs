//! A program that has no protocol of its own sends the portable event, and gets the decision.

use super::prelude::*;
use crate::{ModelCall, TouchedPath};
use hookbox_common::Context as _;
use serde::Deserialize;
use std::collections::HashSet;

pub(crate) static GENERIC: Profile = Profile {
    name: "generic",
    title: "Any other program",
    events: EVENTS,
    tools: &[shell(SHELL, "command"), shell("Bash", "command"), shell("bash", "command"), shell("shell", "command")],
    exit_2_blocks: false,
    recognises: |payload| payload["event"].is_string(),
    event_name: |payload| payload["event"].as_str(),
    tool_fields,
    model_fields: (Slot::At("/model/request"), Slot::At("/model/response")),
    states_facts,
    refine,
    ..USUAL
};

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
    shell: Option<Shell>,
    urls: Vec<String>,
    text: Option<String>,
    paths: Vec<TouchedPath>,
}

fn tool_fields<'a>(_event: &str, payload: &'a Value) -> Option<ToolFields<'a>> {
    let tool = &payload["tool"];
    let name = tool["name"].as_str()?;
    let server = tool["mcp_server"].as_str().map(|server| (server, name));
    Some(ToolFields {
        name,
        mcp: name.split_once("__").or(server),
        input: Slot::Encoded("/tool/arguments"),
        output: Slot::At("/tool/output"),
        unseen_output: &[],
        is_error: tool["is_error"] == true,
    })
}

fn refine(payload: &Value, event: &mut Event) -> Result<()> {
    let text = |key| json::first_text(payload, &[key]).map(String::from);
    event.session = text("session").unwrap_or_default();
    event.project_root = text("project_root").unwrap_or_default();
    event.home = text("home").unwrap_or_default();
    event.detail = text("detail");
    event.reply = text("reply");
    if event.model.is_some() {
        event.model = Some(match &payload["model"] {
            Value::String(name) => ModelCall { name: name.clone(), ..ModelCall::default() },
            model => Option::<ModelCall>::deserialize(model).context("the event's `model`")?.unwrap_or_default(),
        });
    }
    if let Some(tool) = &mut event.tool {
        let stated = Stated::deserialize(&payload["tool"]).context("the event's `tool`")?;
        if let Some(command) = json::first_text(&payload["tool"], &["command"]) {
            tool.command.get_or_insert_with(|| command.into());
            // Whatever the caller calls it, a tool whose command is stated is a shell.
            tool.other_names.push(SHELL);
        }
        if tool.command.is_none() && tool.name == SHELL && event.kind == Kind::BeforeTool {
            bail!("the shell tool has no command; put it in `tool.arguments.command` or `tool.command`");
        }
        tool.id = json::first_text(&payload["tool"], &["id"]).map(String::from);
        tool.text = tool.text.take().filter(|text| !text.is_empty()).or(stated.text);
        tool.shell = stated.shell.unwrap_or(tool.shell);
        let urls: HashSet<&String> = stated.urls.iter().collect();
        tool.urls.retain(|url| !urls.contains(url));
        tool.urls.extend(stated.urls);
        // What the caller says about a path is surer than what its argument's name suggests.
        let paths: HashSet<&String> = stated.paths.iter().map(|path| &path.written).collect();
        let is_guess = GENERIC.tool(&tool.native_name).is_none();
        if is_guess {
            tool.paths.retain(|path| !paths.contains(&path.written));
        }
        if is_guess || tool.paths.is_empty() {
            tool.paths.extend(stated.paths);
        }
    }
    if let Some(command) = exit_code::finished_command(event) {
        command.exit_code = exit_code::in_field(&payload["tool"]["exit_code"]);
    }
    Ok(())
}

/// A caller may say what a tool does in place of giving its arguments, or name the tool alone.
fn states_facts(payload: &Value) -> bool {
    let tool = &payload["tool"];
    let has_no_arguments =
        tool["arguments"].as_object().map_or(tool["arguments"].is_null(), |object| object.is_empty());
    let lists = |key| tool[key].as_array().is_some_and(|list| !list.is_empty());
    has_no_arguments || tool["command"].is_string() || lists("paths") || lists("urls")
}
