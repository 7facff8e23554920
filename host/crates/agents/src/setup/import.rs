//! Reads an agent's own command hook in Hookbox's terms.

use super::{AgentHook, Layout, Setup, by_event};
use crate::EventSpec;
use hookbox_common::{Result, bail, error};
use serde::Deserialize;
use std::collections::BTreeMap;

/// The keys that mean the same on every agent.
const SHARED_KEYS: &[&str] = &["type", "command", "timeout", "name", "description", "statusMessage"];

/// A command hook, with the agent's defaults written out.
pub struct CommandHook {
    /// Its name in messages.
    pub name: Option<String>,
    /// The user's note on the hook.
    pub description: Option<String>,
    /// Its shell text, or with `args` its program.
    pub command: String,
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
            bail!("it has no command");
        };
        let is_known = |key: &str| match key {
            "matcher" => hook.member.is_none(),
            "event" => matches!(hook.file.layout, Layout::OneList),
            "args" => wording.program.is_some(),
            _ => SHARED_KEYS.contains(&key) || wording.has(key) || wording.program == Some(key),
        };
        let is_timeout = |key: &str| wording.timeout.is_some_and(|(own, _)| own == key);
        let mut keys = handler.as_object().into_iter().flatten();
        if let Some((key, _)) = keys.find(|(key, value)| !is_known(key) && !is_timeout(key) && **value != false) {
            bail!("Hookbox has nothing like its `{key}`");
        }
        let (timeout_key, unit_ms) = wording.timeout.unwrap_or(("timeout", 1000));
        let timeout_ms = match handler.get(timeout_key).or(handler.get("timeout")).map(serde_json::Value::as_f64) {
            Some(Some(timeout)) if timeout > 0.0 => timeout * f64::from(unit_ms),
            Some(_) => bail!("its timeout is not a positive number"),
            None => by_event(wording.default_seconds, &hook.event).unwrap_or_default() * 1000.0,
        };
        let text = |key| handler[key].as_str().map(String::from);
        let env = Option::deserialize(&handler["env"]).map_err(|_| error!("its `env` is not all text"))?;
        let imported = CommandHook {
            name: text("name"),
            description: text("description").or_else(|| text("statusMessage")),
            command: command.into(),
            args: Option::deserialize(&handler["args"]).map_err(|_| error!("its `args` are not all text"))?,
            env: env.unwrap_or_default(),
            cwd: Some(text("cwd").unwrap_or_else(|| ".".into())),
            timeout_ms: timeout_ms.ceil() as u32,
            blocks_on_failure: handler["onFailure"] == "block" || handler["failClosed"] == true,
            is_parallel: true,
        };
        (self.adjust_imported)(hook, imported)
    }
}
