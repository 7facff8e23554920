//! For an agent with no hooks in its settings, Hookbox writes a plugin that calls it.

use super::edits::Edits;
use super::registration::Registered;
use crate::disk;
use anyhow::{Result, bail};
use hookbox_agents::Agent;
use hookbox_agents::setup::{File, Invocation, Plugin, Wanted};
use hookbox_common::text;
use hookbox_engine::store::files;
use serde_json::{Map, Value};

/// Starts the one line of the plugin that differs between machines.
const COMMANDS: &str = "const COMMANDS = ";

pub(super) fn registered(file: &File) -> Result<Vec<Registered>> {
    let entry = |(event, command): (String, Value)| {
        let invocation = Invocation::of(serde_json::from_value(command["words"].clone()).ok()?)?;
        invocation.is_plain().then(|| Registered { file: file.clone(), event, invocation })
    };
    Ok(commands(&read(file)?).into_iter().flatten().filter_map(entry).collect())
}

pub(super) fn register(agent: Agent, edits: &mut Edits, file: &File, plugin: &Plugin, wanted: &[Wanted]) -> Result<()> {
    let before = read(file)?;
    if !before.is_empty() && commands(&before).is_none() {
        bail!("{} is not the plugin that Hookbox writes; move it away", file.path.display());
    }
    let commands: Value = wanted.iter().map(|wanted| (wanted.event, agent.entry(wanted, file.scope))).collect();
    let source = plugin.source.join("\n").replacen(&format!("{COMMANDS}{{}}"), &format!("{COMMANDS}{commands}"), 1);
    edits.script(&file.path, before, if wanted.is_empty() { String::new() } else { source });
    Ok(())
}

/// An absent file reads as empty.
fn read(file: &File) -> Result<String> {
    let bytes = disk::if_there(&file.path, files::read(&file.path, 1 << 20))?;
    Ok(text::decode(&bytes.unwrap_or_default()).into())
}

fn commands(plugin: &str) -> Option<Map<String, Value>> {
    let (_, rest) = plugin.split_once(COMMANDS)?;
    serde_json::Deserializer::from_str(rest).into_iter().next()?.ok()
}
