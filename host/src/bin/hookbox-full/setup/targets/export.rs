//! Turns one of Hookbox's command hooks into an agent's own.

use super::{AgentHook, File, Target};
use anyhow::{Context, Result, ensure};
use hookbox::settings::{Definition, Entry, EntryKind, OnFailure};
use serde_json::{Value, json};

/// Which of a hook's keys an agent has, and under what names.
pub struct Wording {
    /// Whether hooks stand in groups, which then hold the matcher.
    pub has_groups: bool,
    /// The key for the timeout, and the milliseconds in its unit.
    pub timeout: Option<(&'static str, u32)>,
    /// The key for the program of a hook with `args`.
    pub program: Option<&'static str>,
    pub description: Option<&'static str>,
    /// Those of `name`, `env`, `cwd`, `sequential`, `onFailure` and `failClosed` that it reads.
    pub keys: &'static [&'static str],
}

impl Wording {
    pub const PLAIN: Self =
        Self { has_groups: true, timeout: Some(("timeout", 1000)), program: None, description: None, keys: &[] };

    fn has(&self, key: &str) -> bool {
        self.keys.contains(&key)
    }

    fn item(&self, mut handler: Value, definition: &Definition) -> Value {
        let mut item = json!({});
        if !definition.matcher.is_empty() {
            item["matcher"] = definition.matcher.as_str().into();
        }
        if !self.has_groups {
            if let Some(matcher) = item.get("matcher") {
                handler["matcher"] = matcher.clone();
            }
            return handler;
        }
        if self.has("sequential") && !definition.entry.parallel {
            item["sequential"] = true.into();
        }
        item["hooks"] = json!([handler]);
        item
    }
}

/// The item for an event's list in `file`. The error says why the agent cannot run the hook itself.
pub fn export(target: &dyn Target, file: &File, definition: &Definition) -> Result<Value> {
    let (wording, entry) = (target.wording(), &definition.entry);
    ensure!(entry.kind == EntryKind::Command, "only Hookbox can run a plugin");
    ensure!(!entry.observe, "it only observes, and the agent would enforce it");
    ensure!(target.agent().event(&definition.event).is_some(), "the agent has no such event");
    // What the agent does with a hook that states nothing need not be written out.
    let bare = wording.item(json!({"command": "true"}), definition);
    let usual = target.import(&AgentHook::alone_in(file, &definition.event, &bare).context("it has no command")?)?;

    let mut handler = json!({"type": "command"});
    let has_own_folder = entry.cwd.is_some() && entry.cwd != usual.cwd;
    let needs_shell = (has_own_folder && !wording.has("cwd")) || (!entry.env.is_empty() && !wording.has("env"));
    match (&entry.args, wording.program) {
        (Some(args), Some(key)) if !needs_shell => {
            handler[key] = json!(entry.command);
            handler["args"] = json!(args);
        }
        _ => handler["command"] = shell_text(target, entry, has_own_folder)?.into(),
    }
    if let Some((key, unit_ms)) = wording.timeout
        && let Some(timeout) = entry.timeout.filter(|timeout| Some(*timeout) != usual.timeout)
    {
        handler[key] = timeout.div_ceil(unit_ms).into();
    }
    if let (Some(key), Some(description)) = (wording.description, &entry.description) {
        handler[key] = description.as_str().into();
    }
    let blocks = entry.on_failure == Some(OnFailure::Block);
    let optional = [
        ("name", entry.name.is_some(), json!(entry.name)),
        ("env", !entry.env.is_empty(), json!(entry.env)),
        ("cwd", has_own_folder, json!(entry.cwd)),
        ("onFailure", blocks, json!("block")),
        ("failClosed", blocks, json!(true)),
    ];
    for (key, is_set, value) in optional {
        if is_set && wording.has(key) {
            handler[key] = value;
        }
    }
    Ok(target.adjust_exported(wording.item(handler, definition)))
}

/// The command, after shell text that does what the agent has no key for.
fn shell_text(target: &dyn Target, entry: &Entry, has_own_folder: bool) -> Result<String> {
    let (wording, command) = (target.wording(), entry.command.as_deref().unwrap_or_default());
    let root = target.agent().project_variable().map_or(".".into(), |name| format!("\"${{{name}}}\""));
    let mut text = String::new();
    if let Some(folder) = &entry.cwd
        && has_own_folder
        && !wording.has("cwd")
    {
        let start = if folder.starts_with(['/', '~']) { String::new() } else { format!("{root}/") };
        text += &format!("cd {start}{} || exit 1; ", quote_path(folder)?);
    }
    if !wording.has("env") {
        for (name, value) in &entry.env {
            text += &format!("export {}={}; ", shlex::try_quote(name)?, shlex::try_quote(value)?);
        }
    }
    ensure!(!cfg!(windows) || (text.is_empty() && entry.args.is_none()), "the agent has no key for all that it sets");
    let Some(args) = &entry.args else {
        return Ok(text + command);
    };
    let has_placeholder = command.contains("${") || args.iter().any(|arg| arg.contains("${"));
    ensure!(!has_placeholder, "the agent has no `args`, and would not fill in their variables");
    Ok(format!("{text}{} {}", quote_path(command)?, shlex::try_join(args.iter().map(String::as_str))?))
}

/// The shell reads `~` as the home folder only outside quotes.
fn quote_path(path: &str) -> Result<String> {
    Ok(match path.strip_prefix("~/") {
        Some(rest) => format!("~/{}", shlex::try_quote(rest)?),
        None if path == "~" => path.into(),
        None => shlex::try_quote(path)?.into(),
    })
}
