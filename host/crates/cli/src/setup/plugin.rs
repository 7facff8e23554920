//! For an agent with no hooks in its settings, Hookbox writes a plugin that calls it.

use super::edits::Edits;
use super::registration::Registered;
use super::this_machine::ThisMachine;
use crate::disk;
use anyhow::{Context, Result, bail};
use hookbox_agents::Agent;
use hookbox_agents::setup::{File, Invocation, Plugin, Switches, Wanted};
use hookbox_common::text;
use hookbox_engine::store::files;
use serde_json::{Map, Value};
use std::path::Path;

/// Starts the one line of the plugin that differs between machines.
const COMMANDS: &str = "const COMMANDS = ";

pub(super) fn registered(file: &File) -> Result<Vec<Registered>> {
    let entry = |(event, command): (String, Value)| {
        let invocation = Invocation::of(serde_json::from_value(command["words"].clone()).ok()?)?;
        invocation.is_plain().then(|| Registered { file: file.clone(), event, invocation })
    };
    Ok(commands(&read(&file.path)?).into_iter().flatten().filter_map(entry).collect())
}

pub(super) fn register(
    agent: Agent,
    machine: &ThisMachine,
    edits: &mut Edits,
    file: &File,
    plugin: &Plugin,
    wanted: &[Wanted],
) -> Result<()> {
    let before = read(&file.path)?;
    if !before.is_empty() && commands(&before).is_none() {
        bail!("{} is not the plugin that Hookbox writes; move it away", file.path.display());
    }
    let commands: Value = wanted.iter().map(|wanted| (wanted.event, agent.entry(wanted, file.scope))).collect();
    let source = plugin.source().replacen(&format!("{COMMANDS}{{}}"), &format!("{COMMANDS}{commands}"), 1);
    edits.script(&file.path, before, if wanted.is_empty() { String::new() } else { source });
    if let Some((name, manifest)) = plugin.manifest {
        let path = file.path.with_file_name(name);
        edits.script(&path, read(&path)?, if wanted.is_empty() { String::new() } else { manifest.into() });
    }
    match &plugin.switches {
        Some(switches) if wanted.is_empty() => switch_off(machine, edits, switches),
        Some(switches) => switch_on(machine, edits, switches),
        None => Ok(()),
    }
}

fn switch_on(machine: &ThisMachine, edits: &mut Edits, switches: &Switches) -> Result<()> {
    let path = (switches.file)(machine);
    let document = edits.document(&path).context(switches.if_unreadable)?;
    // The agent will keep its keys in this file.
    if !path.exists() {
        document.keep_private();
    }
    for key in switches.keys {
        document.set(&Vec::from_iter(key.split('.')), &Value::Bool(true))?;
    }
    Ok(())
}

fn switch_off(machine: &ThisMachine, edits: &mut Edits, switches: &Switches) -> Result<()> {
    // Without the plugin its switches do nothing, so a file that cannot be read may keep them.
    let Ok(document) = edits.document(&(switches.file)(machine)) else { return Ok(()) };
    for key in switches.keys.iter().rev() {
        document.remove(&Vec::from_iter(key.split('.')))?;
    }
    Ok(())
}

/// An absent file reads as empty.
fn read(path: &Path) -> Result<String> {
    let bytes = disk::if_there(path, files::read(path, 1 << 20))?;
    Ok(text::decode(&bytes.unwrap_or_default()).into())
}

fn commands(plugin: &str) -> Option<Map<String, Value>> {
    let (_, rest) = plugin.split_once(COMMANDS)?;
    serde_json::Deserializer::from_str(rest).into_iter().next()?.ok()
}
