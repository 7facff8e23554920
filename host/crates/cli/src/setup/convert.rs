//! Turns an agent's command hook into one of Hookbox's, and back.

use anyhow::{Context, Result, bail, ensure};
use hookbox_agents::Agent;
use hookbox_agents::setup::{AgentHook, File, Start};
use hookbox_engine::settings::{Definition, Entry, EntryKind, HookShell, OnFailure, condition};
use serde_json::{Value, json};

/// The hook in Hookbox's terms. The error says why it has to stay where it is.
pub(super) fn import(agent: Agent, hook: &AgentHook) -> Result<Entry> {
    let imported = agent.import(hook)?;
    imported.condition.as_deref().map(condition::check).transpose()?;
    let shell = match imported.shell.as_deref() {
        None => None,
        Some("bash") => Some(HookShell::Bash),
        Some("powershell") => Some(HookShell::Powershell),
        Some(_) => bail!("its `shell` is neither `bash` nor `powershell`"),
    };
    Ok(Entry {
        name: imported.name,
        description: imported.description,
        timeout: Some(imported.timeout_ms),
        // The agents cannot stop for a hook that they do not wait for.
        on_failure: (imported.blocks_on_failure && !imported.is_async).then_some(OnFailure::Block),
        is_async: imported.is_async,
        condition: imported.condition,
        command: Some(imported.command),
        command_windows: imported.command_windows,
        shell,
        args: imported.args,
        env: imported.env,
        parallel: imported.is_parallel && !imported.is_async,
        cwd: imported.cwd,
        ..Entry::default()
    })
}

/// The item for an event's list in `file`. The error says why the agent cannot run the hook itself.
pub(super) fn export(agent: Agent, file: &File, definition: &Definition) -> Result<Value> {
    let (wording, entry) = (&agent.setup().wording, &definition.entry);
    check_agent_can_run(agent, entry)?;
    let spec = agent.event(&definition.event).context("the agent has no such event")?;
    // What the agent does with a hook that states nothing need not be written out.
    let bare = wording.item(spec, json!({"command": "true", "async": entry.is_async}), &definition.matcher);
    let usual = import(agent, &AgentHook::alone_in(file, &definition.event, &bare).context("it has no command")?)?;

    let mut handler = if wording.command_types.is_empty() { json!({}) } else { json!({"type": "command"}) };
    let has_own_folder = entry.cwd.is_some() && entry.cwd != usual.cwd;
    let needs_shell = (has_own_folder && !wording.has("cwd")) || (!entry.env.is_empty() && !wording.has("env"));
    match (&entry.args, wording.program) {
        (Some(args), Some(key)) if !needs_shell => {
            handler[key] = json!(entry.command);
            handler["args"] = json!(args);
        }
        _ => {
            let text = shell_text(agent, entry, has_own_folder)?;
            let names_shell = agent.setup().start == Start::SplitLine && (needs_shell || entry.args.is_none());
            handler["command"] = if names_shell { shlex::try_join(["/bin/sh", "-c", &text])? } else { text }.into();
        }
    }
    if let (Some(key), Some(text)) = (wording.windows_command, &entry.command_windows) {
        handler[key] = text.as_str().into();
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
        ("async", entry.is_async, json!(true)),
        ("if", entry.condition.is_some(), json!(entry.condition)),
        ("shell", entry.shell.is_some(), json!(entry.shell)),
        ("onFailure", blocks, json!("block")),
        ("failClosed", blocks, json!(true)),
    ];
    for (key, is_set, value) in optional {
        if is_set && wording.has(key) {
            handler[key] = value;
        }
    }
    let mut item = wording.item(spec, handler, &definition.matcher);
    if wording.has("sequential") && !entry.parallel && !entry.is_async {
        item["sequential"] = true.into();
    }
    Ok((agent.setup().adjust_exported)(item))
}

/// Refuses a hook that would do something else if the agent ran it.
fn check_agent_can_run(agent: Agent, entry: &Entry) -> Result<()> {
    let wording = &agent.setup().wording;
    ensure!(entry.kind == EntryKind::Command, "only Hookbox can run a plugin");
    ensure!(!entry.observe, "it only observes, and the agent would enforce it");
    ensure!(entry.grants.is_none(), "it has `grants`, and the agent would not confine it");
    ensure!(!entry.is_async || wording.has("async"), "the agent has no `async`, and would wait for its decision");
    if let Some(text) = &entry.condition {
        ensure!(wording.has("if"), "the agent has no `if`, and would run it on every call");
        let tool = condition::tool(text)?;
        let is_portable = agent.tool_names().any(|(own, portable)| portable == tool && own != tool);
        ensure!(!is_portable, "its `if` has the portable name `{tool}`, which the agent does not know");
    }
    let needs_posix_text = !entry.env.is_empty() && !wording.has("env");
    if entry.shell == Some(HookShell::Powershell) {
        ensure!(wording.has("shell") && !needs_posix_text, "the agent has no key for all that it sets");
    }
    if entry.command_windows.is_some() {
        ensure!(wording.windows_command.is_some() || !cfg!(windows), "the agent has no `commandWindows`");
    }
    Ok(())
}

/// The command, after shell text that does what the agent has no key for.
fn shell_text(agent: Agent, entry: &Entry, has_own_folder: bool) -> Result<String> {
    let (wording, command) = (agent.setup().wording, entry.command.as_deref().unwrap_or_default());
    let root = agent.project_variable().map_or(".".into(), |name| format!("\"${{{name}}}\""));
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
        if entry.shell == Some(HookShell::Bash) && !wording.has("shell") && agent.hook_shell()[0] != "bash" {
            return Ok(text + &shlex::try_join(["bash", "-c", command])?);
        }
        return Ok(text + command);
    };
    let has_placeholder = command.contains("${") || args.iter().any(|arg| arg.contains("${"));
    ensure!(!has_placeholder, "the agent has no `args`, and would not fill in their variables");
    text += &quote_path(command)?;
    for arg in args {
        text += &format!(" {}", shlex::try_quote(arg)?);
    }
    Ok(text)
}

/// The shell reads `~` as the home folder only outside quotes.
fn quote_path(path: &str) -> Result<String> {
    Ok(match path.strip_prefix("~/") {
        Some(rest) => format!("~/{}", shlex::try_quote(rest)?),
        None if path == "~" => path.into(),
        None => shlex::try_quote(path)?.into(),
    })
}
