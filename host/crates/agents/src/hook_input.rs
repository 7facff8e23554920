//! What a command hook is given: its stdin, and its environment variables.

use super::Call;
use crate::{Event, EventKind, ToolCall};
use serde::Serialize;
use serde_json::Value;
use std::borrow::Cow;

/// A borrowed field of the hook's stdin. Events can be large, so nothing is copied.
#[derive(Serialize)]
#[serde(untagged)]
enum Field<'a> {
    Json(Cow<'a, Value>),
    Text(Cow<'a, str>),
}

#[derive(Serialize)]
struct Stdin<'a, F> {
    #[serde(flatten)]
    fields: Fields<'a>,
    hookbox: View<'a, F>,
}

struct Fields<'a>(Vec<(&'a str, Field<'a>)>);

impl Serialize for Fields<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, field)| (key, field)))
    }
}

/// What a hook finds under `hookbox`.
#[derive(Serialize)]
struct View<'a, F> {
    #[serde(flatten)]
    event: &'a Event,
    #[serde(flatten)]
    facts: &'a F,
}

fn text<'a>(text: impl Into<Cow<'a, str>>) -> Field<'a> {
    Field::Text(text.into())
}

fn owned<'a>(value: impl Into<Value>) -> Field<'a> {
    Field::Json(Cow::Owned(value.into()))
}

/// The agent's payload, with the portable view and the documented fields that the agent left out.
/// `spelling` is the event's name in the hook's settings, and `facts` has further keys for the view.
pub fn stdin(call: &Call, spelling: &str, facts: &impl Serialize) -> Vec<u8> {
    let event = call.event();
    let mut fields = vec![("hook_event_name", text(spelling))];
    if let Some(tool) = &event.tool {
        fields.push(("tool_name", text(tool_name(event, tool, spelling))));
        fields.extend(tool_input(call, tool, spelling).map(|input| ("tool_input", Field::Json(input))));
        fields.push(("tool_input_json", text(input_text(call, tool))));
    }
    let sent = call.payload().as_object().into_iter().flatten();
    let sent = sent.map(|(key, value)| (key.as_str(), Field::Json(Cow::Borrowed(value))));
    fields.extend(sent.chain(documented_fields(call)));

    let mut seen = std::collections::BTreeSet::from(["hookbox"]);
    fields.retain(|(key, _)| seen.insert(*key));
    let stdin = Stdin { fields: Fields(fields), hookbox: View { event, facts } };
    let mut json = serde_json::to_vec(&stdin).expect("text keys always serialise");
    json.push(b'\n');
    json
}

/// The agent's payload alone, for a hook written for that agent.
pub fn native_stdin(payload: &Value) -> Vec<u8> {
    format!("{payload}\n").into_bytes()
}

/// Whether settings name the event by its portable name, under which tools have theirs too.
pub fn is_deepv_spelling(event: &Event, spelling: &str) -> bool {
    event.kind.name() == Some(spelling)
}

fn tool_name<'a>(event: &Event, tool: &'a ToolCall, spelling: &str) -> &'a str {
    if is_deepv_spelling(event, spelling) { &tool.name } else { &tool.native_name }
}

/// DeepV's guide gives `read_file` a `path`, which DeepV itself calls something else.
fn tool_input<'a>(call: &'a Call, tool: &ToolCall, spelling: &str) -> Option<Cow<'a, Value>> {
    let mut input = call.tool_input()?;
    if let (true, "read_file", Some(path)) =
        (is_deepv_spelling(call.event(), spelling), &*tool.name, tool.paths.first())
        && let Some(object) = input.to_mut().as_object_mut()
    {
        object.entry("path").or_insert_with(|| path.written.as_str().into());
    }
    Some(input)
}

/// The fields of DeepV's guide and of claw's command runner.
fn documented_fields(call: &Call) -> Vec<(&str, Field<'_>)> {
    let event = call.event();
    let mut fields =
        vec![("session_id", text(&event.session)), ("cwd", text(&event.cwd)), ("timestamp", text(timestamp(call)))];
    let detail_key = match event.kind {
        EventKind::SessionStart => "source",
        EventKind::SessionEnd => "reason",
        EventKind::PreCompress => "trigger",
        EventKind::Notification => "notification_type",
        _ => "detail",
    };
    fields.extend(event.detail.as_ref().map(|detail| (detail_key, text(detail))));
    if matches!(event.kind, EventKind::BeforeAgent | EventKind::AfterAgent) {
        fields.push(("prompt", text(event.prompt.as_deref().unwrap_or_default())));
    }
    if event.kind == EventKind::AfterAgent {
        fields.push(("response", text(event.reply.as_deref().unwrap_or_default())));
    }
    if let Some(model) = &event.model {
        let borrowed = |value| Field::Json(Cow::Borrowed(value));
        fields.push(("model", text(&model.name)));
        fields.extend(model.request.as_ref().map(|request| ("contents", borrowed(&request["messages"]))));
        fields.extend(model.response.as_ref().map(|response| ("response", borrowed(response))));
    }
    if let Some(tool) = &event.tool {
        fields.push(("tool_output", tool.output.as_ref().map_or(owned(Value::Null), text)));
        fields.push(("tool_result_is_error", owned(tool.is_error)));
        if tool.output.is_some()
            && let Some(response) = call.tool_output()
        {
            fields.push(("tool_response", Field::Json(response)));
        }
    }
    fields
}

fn timestamp(call: &Call) -> String {
    let sent = call.payload()["timestamp"].as_str().map(String::from);
    sent.unwrap_or_else(|| format!("{:.3}", jiff::Timestamp::now()))
}

/// The variables to set, or with `None` to remove, so that none is inherited from an outer agent.
pub fn variables<'a>(call: &'a Call, spelling: &'a str, root: &'a str) -> Vec<(&'static str, Option<Cow<'a, str>>)> {
    let event = call.event();
    let tool = event.tool.as_ref();
    let claw_spelling = match spelling {
        "BeforeTool" => "PreToolUse",
        "AfterTool" => "PostToolUse",
        other => other,
    };
    let mut variables = vec![
        ("DEEPV_SESSION_ID", Some((&event.session).into())),
        ("DEEPV_HOOK_EVENT", Some((&event.name).into())),
        ("DEEPV_TIMESTAMP", Some(timestamp(call).into())),
        ("HOOK_EVENT", Some(claw_spelling.into())),
        ("HOOK_TOOL_NAME", tool.map(|tool| tool_name(event, tool, spelling).into())),
        ("HOOK_TOOL_INPUT", tool.map(|tool| input_text(call, tool).into())),
        ("HOOK_TOOL_IS_ERROR", tool.map(|tool| if tool.is_error { "1" } else { "0" }.into())),
        ("HOOK_TOOL_OUTPUT", event.output().map(Cow::from)),
    ];
    variables.extend(PROJECT_VARIABLES.map(|name| (name, Some(root.into()))));
    variables
}

/// The variables that hold the project's root.
pub const PROJECT_VARIABLES: [&str; 3] = ["HOOKBOX_PROJECT_DIR", "CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"];

/// The input as claw sent it, to the byte, unless a hook has changed it since.
fn input_text<'a>(call: &'a Call, tool: &'a ToolCall) -> &'a str {
    let payload = call.payload();
    let is_current = |text: &&str| match serde_json::from_str::<Value>(text) {
        Ok(input) => input == payload["tool_input"],
        Err(_) => payload["tool_input"]["raw"] == *text,
    };
    payload["tool_input_json"].as_str().filter(is_current).unwrap_or(&tool.arguments)
}
