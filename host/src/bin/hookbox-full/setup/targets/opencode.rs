//! OpenCode has no hooks in its settings, so Hookbox writes a plugin that calls it.

use super::{AgentHook, Edits, File, Finding, Invocation, Registered, Scope, Site, Target, Wanted};
use crate::disk;
use anyhow::{Result, bail};
use hookbox::settings::Entry;
use hookbox::store::files;
use hookbox::text;
use serde_json::{Map, Value, json};
use std::path::PathBuf;

pub struct OpenCode;

const PLUGIN: &str = include_str!("opencode.js");
/// Starts the one line of the plugin that differs between machines.
const COMMANDS: &str = "const COMMANDS = ";

impl Target for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn title(&self) -> &'static str {
        "OpenCode"
    }

    fn folder(&self, site: &Site) -> PathBuf {
        site.folder("XDG_CONFIG_HOME", ".config").join("opencode")
    }

    fn files(&self, site: &Site) -> Vec<File> {
        vec![
            File::user(self.folder(site).join("plugins/hookbox.js")).for_hookbox(),
            File::shared(site.root.join(".opencode/plugins/hookbox.js")).for_hookbox(),
        ]
    }

    fn item(&self, wanted: &Wanted, _scope: Scope) -> Value {
        let Invocation { program, args } = &wanted.invocation;
        json!({"words": Vec::from_iter(std::iter::once(program).chain(args)), "timeout": wanted.seconds * 1000})
    }

    fn line(&self, _invocation: &Invocation, _scope: Scope) -> Option<String> {
        None
    }

    fn registered(&self, file: &File) -> Result<Vec<Registered>> {
        let entry = |(event, command): (String, Value)| {
            let invocation = Invocation::of(serde_json::from_value(command["words"].clone()).ok()?)?;
            invocation.is_plain().then(|| Registered { file: file.clone(), event, invocation })
        };
        Ok(commands(&read(file)?).into_iter().flatten().filter_map(entry).collect())
    }

    fn register(&self, edits: &mut Edits, file: &File, wanted: &[Wanted]) -> Result<()> {
        let before = read(file)?;
        if !before.is_empty() && commands(&before).is_none() {
            bail!("{} is not the plugin that Hookbox writes; move it away", file.path.display());
        }
        let commands: Value = wanted.iter().map(|wanted| (wanted.event, self.item(wanted, file.scope))).collect();
        let plugin = PLUGIN.replacen(&format!("{COMMANDS}{{}}"), &format!("{COMMANDS}{commands}"), 1);
        edits.script(&file.path, before, if wanted.is_empty() { String::new() } else { plugin });
        Ok(())
    }

    fn obstacles(&self, _site: &Site) -> Vec<Finding> {
        let is_pure = std::env::var("OPENCODE_PURE").is_ok_and(|value| matches!(value.as_str(), "1" | "true"));
        Vec::from_iter(is_pure.then(|| Finding::fault("OPENCODE_PURE switches all plugins off", "unset it")))
    }

    fn caveats(&self) -> &'static [&'static str] {
        &["It fires no event after a tool that throws an error."]
    }

    fn import(&self, _hook: &AgentHook) -> Result<Entry> {
        bail!("OpenCode's plugins run inside it")
    }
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
