//! Reads an agent's own command hook in Hookbox's terms.

use super::{AgentHook, Layout, Setup, by_event};
use crate::EventSpec;
use hookbox_common::{Result, bail, error};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;

/// The keys that mean the same on every agent.
const SHARED_KEYS: &[&str] = &["type", "command", "timeout", "name", "description", "statusMessage"];
/// Keys in which people keep notes, and which no agent reads.
const NOTE_KEYS: &[&str] = &["id", "comment", "_comment", "$comment"];
/// The fields of an `async` hook's answer that an agent gives to the model on a later turn.
pub const LATE_ANSWER_FIELDS: [&str; 2] = ["additionalContext", "systemMessage"];

/// A command hook, with the agent's defaults written out.
pub struct CommandHook {
    /// Its name in messages.
    pub name: Option<String>,
    /// The user's note on the hook.
    pub description: Option<String>,
    /// Its shell text, or with `args` its program.
    pub command: String,
    /// The shell text that takes its place on Windows.
    pub command_windows: Option<String>,
    /// The name of the shell that reads it.
    pub shell: Option<String>,
    /// The tool calls that it runs on, written as in Claude Code.
    pub condition: Option<String>,
    /// Whether the agent goes on without waiting for it.
    pub is_async: bool,
    /// The arguments of a hook that is started with no shell.
    pub args: Option<Vec<String>>,
    /// The environment variables that the hook adds.
    pub env: BTreeMap<String, String>,
    /// Where it starts, from the project's root. With none, it starts in the event's folder.
    pub cwd: Option<String>,
    /// How long it may take.
    pub timeout_ms: u32,
    /// Whether its failure stops the action.
    pub blocks_on_failure: bool,
    /// Whether it starts together with its neighbours.
    pub is_parallel: bool,
}

impl Setup {
    /// Reads one of the agent's hooks. `spec` is its event, if the agent has that.
    pub(crate) fn import(&self, spec: Option<&EventSpec>, hook: &AgentHook) -> Result<CommandHook> {
        let (wording, handler) = (&self.wording, &hook.handler);
        if hook.member.is_none() && spec.is_some_and(|spec| wording.needs_group(spec)) {
            bail!("it is not in a group, so the agent does not run it");
        }
        let kind = &handler["type"];
        if !(kind.is_null() || wording.command_types.iter().any(|known| kind == known)) {
            bail!("Hookbox cannot run hooks of the type {kind}");
        }
        let Some(command) = hook.command().filter(|text| !text.trim().is_empty()) else {
            bail!("it has no command for this operating system");
        };
        if handler["asyncRewake"] == true {
            bail!("its `asyncRewake` wakes the model, which only the agent can do");
        }
        let is_known = |key: &str| match key {
            "matcher" => hook.member.is_none(),
            "event" => matches!(hook.file.layout, Layout::OneList) || handler["event"] == hook.event,
            "args" => wording.program.is_some(),
            _ if wording.program == Some(key) || wording.windows_command == Some(key) => true,
            _ if NOTE_KEYS.contains(&key) || wording.ignored_keys.contains(&key) => true,
            _ => SHARED_KEYS.contains(&key) || wording.has(key),
        };
        let is_timeout = |key: &str| wording.timeout.is_some_and(|(own, _)| own == key);
        let mut keys = handler.as_object().into_iter().flatten();
        if let Some((key, _)) = keys.find(|(key, value)| !is_known(key) && !is_timeout(key) && **value != false) {
            bail!("Hookbox does not know what `{key}` means to this agent");
        }
        let is_async = read_key(hook, "async", "`true` or `false`")?.unwrap_or(false);
        // An event's short default keeps the agent from waiting, which it does not do for these.
        let default_seconds = by_event(wording.default_seconds, if is_async { "*" } else { &hook.event });
        let (timeout_key, unit_ms) = wording.timeout.unwrap_or(("timeout", 1000));
        let timeout_ms = match handler.get(timeout_key).or(handler.get("timeout")).map(serde_json::Value::as_f64) {
            Some(Some(timeout)) if timeout > 0.0 => timeout * f64::from(unit_ms),
            Some(_) => bail!("its timeout is not a positive number"),
            None => default_seconds.unwrap_or_default() * 1000.0,
        };
        let text = |key| handler[key].as_str().map(String::from);
        let args: Option<Vec<String>> = read_key(hook, "args", "all text")?;
        let imported = CommandHook {
            name: text("name"),
            description: text("description").or_else(|| text("statusMessage")),
            command: command.into(),
            command_windows: wording.windows_command.and_then(text),
            shell: if args.is_none() { read_key(hook, "shell", "text")? } else { None },
            condition: read_key(hook, "if", "text")?,
            is_async,
            args,
            env: read_key(hook, "env", "all text")?.unwrap_or_default(),
            cwd: Some(text("cwd").unwrap_or_else(|| ".".into())),
            timeout_ms: timeout_ms.ceil() as u32,
            blocks_on_failure: handler["onFailure"] == "block" || handler["failClosed"] == true,
            is_parallel: true,
        };
        (self.adjust_imported)(hook, imported)
    }
}

/// The value of one of a hook's keys. `expected` says what it must be, to follow "is not".
fn read_key<T: DeserializeOwned>(hook: &AgentHook, key: &str, expected: &str) -> Result<Option<T>> {
    Option::deserialize(&hook.handler[key]).map_err(|_| error!("its `{key}` is not {expected}"))
}
