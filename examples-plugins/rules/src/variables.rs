//! The event as expressions see it. What an event lacks is empty, so that a rule suits any event.

use crate::check::Needs;
use crate::facts::{self, Unknowns};
use cel::Context;
use hookbox_sdk::{
    Access, Analysis, CallDetails, Command, CommandPath, Event, Machine, ModelCall, Shell, ToolCall, TouchedPath,
};
use serde_json::{Map, Result, Value, json};
use std::collections::BTreeSet;
use std::path::Path;

const OF_EVENT: [&str; 11] =
    ["event", "agent", "session", "project_root", "cwd", "home", "detail", "prompt", "reply", "model", "tool"];

/// An object with one key for each of the event's variables that a rule reads. Parsed, JSON takes many
/// times its size, so a field that holds some stays empty unless a rule reads it.
pub fn of(event: &Event, project_root: &str, needs: &Needs) -> Result<Value> {
    let mut variables = Map::new();
    for name in OF_EVENT.into_iter().filter(|name| needs.reads_part_of(name)) {
        let value = match name {
            "event" => event.name.as_str().into(),
            "agent" => event.agent.as_str().into(),
            "session" => event.session.as_str().into(),
            "project_root" => project_root.into(),
            "cwd" => event.cwd.as_str().into(),
            "home" => event.home.as_str().into(),
            "detail" => text(Some(&event.detail)).into(),
            "prompt" => text(Some(&event.prompt)).into(),
            "reply" => text(Some(&event.reply)).into(),
            "model" => model(event.model.as_ref(), needs)?,
            _ => tool(event.tool.as_ref(), needs)?,
        };
        variables.insert(name.into(), value);
    }
    Ok(variables.into())
}

/// Of the project's `roots`, one for each worktree, those that hold the call's paths or else its folder.
pub fn roots_in_use<'a>(event: &'a Event, commands: &[Command], roots: &'a [String]) -> BTreeSet<&'a str> {
    let root_of =
        |path: &str| roots.iter().filter(|root| Path::new(path).starts_with(root)).max_by_key(|root| root.len());
    let local = commands.iter().filter(|command| command.machine == Machine::Local);
    let of_commands = local.flat_map(|command| &command.paths).filter(|path| !path.is_guess);
    let of_tool = event.paths().iter().map(|path| path.resolved.as_str());
    let paths = of_tool.chain(of_commands.map(|path| path.resolved.marked()));
    let mut in_use: BTreeSet<_> = paths.filter_map(root_of).map(String::as_str).collect();
    if in_use.is_empty() {
        in_use.insert(root_of(&event.cwd).or(roots.first()).unwrap_or(&event.project_root));
    }
    in_use
}

/// The variables with one item in each list, for checking expressions ahead of any event.
/// An empty object stands for JSON of any shape.
pub fn outline() -> Result<Value> {
    let mut event = hookbox_sdk::testing::read("file");
    if let Some(tool) = &mut event.tool {
        tool.urls.push("https://a".into());
        tool.arguments = "{}".into();
    }
    let path = CommandPath { access: Access::Read, written: "".into(), resolved: "".into(), is_guess: false };
    let command =
        Command { args: vec!["".into()], paths: vec![path], urls: vec!["https://a".into()], ..Command::default() };
    let analysis = Analysis { commands: vec![command], ..Analysis::default() };
    let mut values = of(&event, &event.project_root, &Needs::of_whole(&OF_EVENT))?;
    facts::add_commands(
        &mut values,
        &event,
        &analysis,
        &Needs::of_whole(&["commands", "paths", "urls"]),
        Unknowns::Null,
    );
    facts::add_details(&mut values, CallDetails { id: None, exit_code: Some(0), permission_mode: None });
    facts::add_git(&mut values, None, Some(false));
    Ok(values)
}

/// The functions together with the variables, which are the keys of an object.
pub fn context<'a>(functions: &'a Context<'static, 'static>, variables: Value) -> Context<'a, 'static> {
    let mut context = functions.new_inner_scope();
    if let Value::Object(variables) = variables {
        for (name, value) in variables {
            context.add_variable_from_value(name, to_cel(value));
        }
    }
    context
}

fn model(call: Option<&ModelCall>, needs: &Needs) -> Result<Value> {
    Ok(json!({
        "name": call.map_or("", |call| &call.name),
        "request": object("model.request", text(call.map(|call| &call.request)), needs)?,
        "response": object("model.response", text(call.map(|call| &call.response)), needs)?,
    }))
}

fn tool(call: Option<&ToolCall>, needs: &Needs) -> Result<Value> {
    let shell = call.map_or("", |call| match call.shell {
        Shell::Posix => "posix",
        Shell::Powershell => "powershell",
        Shell::Cmd => "cmd",
    });
    Ok(json!({
        "name": call.map_or("", |call| &call.name),
        "native_name": call.map_or("", |call| &call.native_name),
        "mcp_server": text(call.map(|call| &call.mcp_server)),
        "arguments": object("tool.arguments", call.map_or("", |call| &call.arguments), needs)?,
        "command": text(call.map(|call| &call.command)),
        "shell": shell,
        "urls": call.map_or(&[][..], |call| &call.urls),
        "text": text(call.map(|call| &call.text)),
        "paths": call.iter().flat_map(|call| &call.paths).map(path).collect::<Value>(),
        "output": text(call.map(|call| &call.output)),
        "is_error": call.is_some_and(|call| call.is_error),
    }))
}

pub fn path(path: &TouchedPath) -> Value {
    json!({"access": path.access, "written": path.written, "resolved": path.resolved})
}

fn text(field: Option<&Option<String>>) -> &str {
    field.and_then(Option::as_deref).unwrap_or_default()
}

/// JSON that is absent, or not an object, has no keys.
fn object(field: &str, json: &str, needs: &Needs) -> Result<Value> {
    if needs.reads(field) && json.trim_start().starts_with('{') { serde_json::from_str(json) } else { Ok(json!({})) }
}

/// Unlike [`cel::to_value`], this makes whole numbers `int`, as CEL's own literals are.
fn to_cel(json: Value) -> cel::Value {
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
