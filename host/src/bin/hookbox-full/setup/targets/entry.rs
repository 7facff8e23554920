//! Turns an agent's command hook into one of Hookbox's.

use super::AgentHook;
use anyhow::{Context, Result, bail};
use hookbox::settings::{Entry, OnFailure};

/// The parts of a command hook that the agents share. It may hold only the `keys` that the caller
/// deals with. `timeout` counts in units of `unit_ms`.
pub fn command_entry(hook: &AgentHook, keys: &[&str], default_timeout: f64, unit_ms: f64) -> Result<Entry> {
    let handler = &hook.handler;
    if !(handler["type"].is_null() || handler["type"] == "command") {
        bail!("Hookbox cannot run hooks of the type {}", handler["type"]);
    }
    let command = hook.command().filter(|text| !text.trim().is_empty()).context("it has no command")?;
    let shared = ["type", "command", "timeout", "name", "description", "statusMessage"];
    let is_known =
        |key: &str| shared.contains(&key) || keys.contains(&key) || (key == "matcher" && hook.member.is_none());
    if let Some((key, _)) =
        handler.as_object().into_iter().flatten().find(|(key, value)| !is_known(key) && **value != false)
    {
        bail!("Hookbox has nothing like its `{key}`");
    }
    let timeout = match ["timeoutSec", "timeout"].iter().find_map(|key| handler.get(key)) {
        Some(timeout) => {
            timeout.as_f64().filter(|timeout| *timeout > 0.0).context("its timeout is not a positive number")?
        }
        None => default_timeout,
    };
    let text = |key| handler[key].as_str().map(String::from);
    let fails_closed = handler["onFailure"] == "block" || handler["failClosed"] == true;
    Ok(Entry {
        name: text("name"),
        description: text("description").or_else(|| text("statusMessage")),
        timeout: Some((timeout * unit_ms).ceil() as u32),
        on_failure: fails_closed.then_some(OnFailure::Block),
        command: Some(command.into()),
        args: serde_json::from_value(handler["args"].clone()).context("its `args` are not all text")?,
        env: serde_json::from_value::<Option<_>>(handler["env"].clone())
            .context("its `env` is not all text")?
            .unwrap_or_default(),
        parallel: true,
        // The project's root, where Hookbox would start a user's hook in the tool's folder.
        cwd: Some(text("cwd").unwrap_or_else(|| ".".into())),
        ..Entry::default()
    })
}

/// Refuses a hook that is not in a group, for the agents that ignore those.
pub fn grouped(hook: &AgentHook) -> Result<&AgentHook> {
    hook.member.map(|_| hook).context("it is not in a group, so the agent does not run it")
}
