//! Says in plain words what a hook or an exception does. Each fact has a line, so that a change shows alone.

use crate::ui;
use hookbox_common::text;
use hookbox_engine::settings::{Definition, Entry, EntryKind, Exception, Limits, OnFailure, Pins};
use serde_json::{Map, Value};

/// A longer config gets a line for each value.
const CONFIG_LINE_LIMIT: usize = 60;

/// Every key of an entry that changes what it does must show here.
pub(crate) fn hook(definition: &Definition, pins: &Pins) -> String {
    let entry = &definition.entry;
    let matcher = if definition.matcher.is_empty() { String::new() } else { format!(", for `{}`", definition.matcher) };
    let agent = definition.agent.as_ref().map_or(String::new(), |agent| format!(", only in {agent}"));
    let mut lines = vec![format!("When: {}{matcher}{agent}", definition.event)];
    lines.extend(definition.pack.iter().map(|pack| format!("From the pack: {pack}")));
    lines.extend(entry.name.iter().map(|name| format!("Named: {name}")));
    lines.extend(entry.description.iter().map(|note| format!("Its author says: {note}")));
    lines.extend(match entry.kind {
        EntryKind::Command => command(definition),
        EntryKind::Wasm => plugin(entry, pins),
    });
    lines.extend(entry.grants().each().map(|grant| format!("May: {}", ui::grant(grant))));
    lines.extend(pins.links.iter().map(|(folder, real)| format!("Note: `{folder}` is a symlink to {real}")));
    lines.extend(pins.files.iter().map(|(name, pin)| match hex::decode(pin) {
        Ok(_) => format!("Covers: {name} (sha256 {pin:.12})"),
        Err(_) => format!("Covers: {name} ({pin})"),
    }));
    lines.extend(entry.condition.iter().map(|condition| format!("Only if: {condition}")));
    lines.extend(entry.is_async.then(|| "The agent does not wait for it, and it decides nothing".into()));
    lines.extend(entry.timeout.map(|timeout| format!("Timeout: {timeout} ms")));
    lines.extend(entry.on_failure.map(|choice| match choice {
        OnFailure::Block => "If it fails: block".into(),
        OnFailure::Warn => "If it fails: warn".into(),
    }));
    lines.extend(entry.observe.then(|| "Only observes: its answers are logged and change nothing".into()));
    lines.extend(entry.parallel.then(|| "Starts together with its neighbours".into()));
    lines.iter().map(|line| text::one_line(line) + "\n").collect()
}

fn command(definition: &Definition) -> Vec<String> {
    let entry = &definition.entry;
    let args = entry.args.iter().flatten().map(|arg| format!(" {arg:?}")).collect::<String>();
    let how = if entry.has_confining_grants() { "confined" } else { "with all your rights" };
    let mut lines = vec![format!("Runs {how}: {}{args}", entry.command.as_deref().unwrap_or_default())];
    lines.extend(entry.command_windows.iter().map(|command| format!("On Windows: {command}")));
    lines.extend(entry.shell.map(|shell| format!("In the shell: {}", serde_json::json!(shell))));
    lines.extend(definition.bare.then(|| "In a login shell".into()));
    lines.extend(entry.cwd.iter().map(|folder| format!("In the folder: {folder}")));
    lines.extend(entry.env.iter().map(|(name, value)| format!("With the variable: {name}={value}")));
    lines
}

fn plugin(entry: &Entry, pins: &Pins) -> Vec<String> {
    let mut lines = vec![format!("Runs in the sandbox: {}", entry.module.as_deref().unwrap_or_default())];
    let digest = pins.module.as_ref().map(|module| &module.sha256).or(entry.sha256.as_ref());
    lines.extend(digest.map(|digest| format!("Digest: sha256 {digest}")));
    lines.extend(entry.config.iter().flat_map(config));
    lines.push(format!("May: {}", ui::WITHOUT_GRANTS));
    lines.extend((entry.limits != Limits::default()).then(|| format!("Limits: {}", serde_json::json!(entry.limits))));
    lines
}

pub(crate) fn config(config: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    match config.as_object() {
        Some(keys) if config["rules"].is_array() || config.to_string().len() > CONFIG_LINE_LIMIT => {
            for (key, value) in keys {
                match value.as_array() {
                    Some(rules) if key == "rules" => lines.extend(rules.iter().map(rule)),
                    _ => list_values(&format!("Config {key}"), value, &mut lines),
                }
            }
        }
        _ => lines.push(format!("Config: {config}")),
    }
    lines
}

fn rule(rule: &Value) -> String {
    let Some(mut keys) = rule.as_object().filter(|_| rule["when"].is_string()).cloned() else {
        return format!("Rule: {rule}");
    };
    let mut line = String::from("Rule");
    for (key, before) in [("id", " "), ("verdict", ": "), ("when", " when ")] {
        line.extend(take_text(&mut keys, key).map(|text| format!("{before}{text}")));
    }
    for (key, value) in keys {
        line += &format!("; {key}: {value}");
    }
    line
}

fn take_text(keys: &mut Map<String, Value>, key: &str) -> Option<String> {
    let text = keys.get(key)?.as_str()?.to_owned();
    keys.shift_remove(key);
    Some(text)
}

/// Gives each value and each item of a list a line.
pub(crate) fn list_values(key: &str, value: &Value, lines: &mut Vec<String>) {
    match value {
        Value::Object(object) if !object.is_empty() => {
            for (inner, value) in object {
                list_values(&format!("{key}.{inner}"), value, lines);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            lines.extend(items.iter().map(|item| text::one_line(&format!("{key}: {item}"))));
        }
        _ => lines.push(text::one_line(&format!("{key}: {value}"))),
    }
}

/// What an exception lets pass, to follow "it may".
pub(crate) fn exception(exception: &Exception) -> String {
    let mut parts = Vec::from_iter(exception.tool.clone());
    parts.extend(exception.command.iter().map(|command| format!("`{command}`")));
    parts.extend((!exception.paths.is_empty()).then(|| format!("of `{}`", exception.paths.join("`, `"))));
    parts.extend(exception.arguments.iter().map(|arguments| format!("with {arguments}")));
    // Nothing proves that a description is that of the input with this digest.
    parts.extend(exception.sha256.iter().map(|digest| format!("input that is not shown (sha256 {digest:.12})")));
    parts.extend(exception.folder.iter().map(|folder| format!("in the folder `{folder}`")));
    parts.extend(exception.project.iter().map(|project| format!("in the project `{project}`")));
    text::one_line(&format!("let {} past {}'s rule `{}`", parts.join(" "), exception.guard, exception.rule))
}
