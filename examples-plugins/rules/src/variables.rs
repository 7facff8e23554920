//! The event as expressions see it. What an event lacks is empty, so that a rule suits any event.

use hookbox_sdk::{Access, Event, ModelCall, Shell, ToolCall, TouchedPath};
use serde_json::{Result, Value, json};
use std::collections::BTreeSet;
use std::path::Path;

/// An object with one key for each variable. Parsed, JSON takes many times its size, so a field
/// that holds some stays empty unless it is among `reads`.
pub fn of(event: &Event, project_root: &str, reads: &BTreeSet<String>) -> Result<Value> {
    Ok(json!({
        "event": event.name,
        "agent": event.agent,
        "session": event.session,
        "project_root": project_root,
        "cwd": event.cwd,
        "home": event.home,
        "detail": text(Some(&event.detail)),
        "prompt": text(Some(&event.prompt)),
        "reply": text(Some(&event.reply)),
        "model": model(event.model.as_ref(), reads)?,
        "tool": tool(event.tool.as_ref(), reads)?,
    }))
}

/// Of the project's `roots`, one for each worktree, those that hold the call's paths or else its folder.
pub fn roots_in_use<'a>(event: &'a Event, roots: &'a [String]) -> BTreeSet<&'a str> {
    let root_of = |path: &str| {
        let holders = roots.iter().filter(|root| Path::new(path).starts_with(root));
        holders.max_by_key(|root| root.len()).or(roots.first()).unwrap_or(&event.project_root).as_str()
    };
    match event.paths() {
        [] => [root_of(&event.cwd)].into(),
        paths => paths.iter().map(|path| root_of(&path.resolved)).collect(),
    }
}

/// The variables with one item in each list, for checking expressions ahead of any event.
/// An empty object stands for JSON of any shape.
pub fn outline() -> Result<Value> {
    let mut event = hookbox_sdk::testing::read("file");
    if let Some(tool) = &mut event.tool {
        tool.urls.push(String::new());
    }
    of(&event, &event.project_root, &BTreeSet::new())
}

fn model(call: Option<&ModelCall>, reads: &BTreeSet<String>) -> Result<Value> {
    Ok(json!({
        "name": call.map_or("", |call| &call.name),
        "request": object("model.request", text(call.map(|call| &call.request)), reads)?,
        "response": object("model.response", text(call.map(|call| &call.response)), reads)?,
    }))
}

fn tool(call: Option<&ToolCall>, reads: &BTreeSet<String>) -> Result<Value> {
    let shell = call.map_or("", |call| match call.shell {
        Shell::Posix => "posix",
        Shell::Powershell => "powershell",
        Shell::Cmd => "cmd",
    });
    Ok(json!({
        "name": call.map_or("", |call| &call.name),
        "native_name": call.map_or("", |call| &call.native_name),
        "mcp_server": text(call.map(|call| &call.mcp_server)),
        "arguments": object("tool.arguments", call.map_or("", |call| &call.arguments), reads)?,
        "command": text(call.map(|call| &call.command)),
        "shell": shell,
        "urls": call.map_or(&[][..], |call| &call.urls),
        "text": text(call.map(|call| &call.text)),
        "paths": call.iter().flat_map(|call| &call.paths).map(path).collect::<Value>(),
        "output": text(call.map(|call| &call.output)),
        "is_error": call.is_some_and(|call| call.is_error),
    }))
}

fn path(path: &TouchedPath) -> Value {
    let access = match path.access {
        Access::Read => "read",
        Access::Write => "write",
        Access::Delete => "delete",
    };
    json!({"access": access, "written": path.written, "resolved": path.resolved})
}

fn text(field: Option<&Option<String>>) -> &str {
    field.and_then(Option::as_deref).unwrap_or_default()
}

/// JSON that is absent, or not an object, has no keys.
fn object(field: &str, json: &str, reads: &BTreeSet<String>) -> Result<Value> {
    let is_read = reads.contains(field) || field.split_once('.').is_some_and(|(variable, _)| reads.contains(variable));
    if is_read && json.trim_start().starts_with('{') { serde_json::from_str(json) } else { Ok(json!({})) }
}

/// Unlike [`cel::to_value`], this makes whole numbers `int`, as CEL's own literals are.
pub fn to_cel(json: Value) -> cel::Value {
    match json {
        Value::Null => cel::Value::Null,
        Value::Bool(value) => value.into(),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => whole.into(),
            None => number.as_f64().into(),
        },
        Value::String(text) => text.into(),
        Value::Array(items) => items.into_iter().map(to_cel).collect::<Vec<_>>().into(),
        Value::Object(fields) => {
            let fields = fields.into_iter().map(|(key, value)| (key, to_cel(value)));
            fields.collect::<std::collections::HashMap<_, _>>().into()
        }
    }
}
