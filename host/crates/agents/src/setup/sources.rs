//! The places that an agent takes hooks from, beyond the files that Hookbox edits.

use super::{AgentHook, File};
use crate::agent_files::Scope;
use crate::machine::{Machine, entries};
use hookbox_common::{files, text};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const MARKDOWN_LIMIT: usize = 4 << 20;

/// One place that holds hooks.
pub struct Source {
    /// The file or folder.
    pub path: PathBuf,
    /// The name of the agent's plugin or extension that it belongs to.
    pub plugin: Option<String>,
    /// What is known of its hooks.
    pub content: Content,
}

/// What is known of the hooks in one place.
pub enum Content {
    /// These are all of them.
    Listed(Vec<AgentHook>),
    /// It has some, in a form that Hookbox does not read.
    Unlisted,
    /// It may have some.
    Unknown,
}

impl Source {
    /// A file that lists hooks by event, if it is there.
    pub(crate) fn file(machine: &Machine, path: PathBuf) -> Self {
        let settings = (machine.read)(&path);
        if settings.is_null() && path.exists() {
            return Self { path, plugin: None, content: Content::Unknown };
        }
        Self::listing(path, settings)
    }

    fn listing(path: PathBuf, settings: Value) -> Self {
        let hooks = AgentHook::all(&File::at(&path, Scope::User), settings);
        Self { path, plugin: None, content: Content::Listed(hooks) }
    }

    pub(crate) fn of_plugin(self, name: &str) -> Self {
        Self { plugin: Some(name.into()), ..self }
    }
}

/// The hooks of the plugin in `folder`: those in its usual file, and those that its manifests state or name.
/// Each manifest is a file with the value of its `hooks`.
pub(crate) fn plugin_hooks(machine: &Machine, folder: &Path, manifests: &[(PathBuf, Value)]) -> Vec<Source> {
    let mut sources = vec![Source::file(machine, folder.join("hooks/hooks.json"))];
    for (manifest, stated) in manifests {
        for part in stated.as_array().map_or(std::slice::from_ref(stated), Vec::as_slice) {
            match part {
                Value::String(name) => {
                    let path = folder.join(name.trim_start_matches("./"));
                    if sources.iter().all(|source| source.path != path) {
                        sources.push(Source::file(machine, path));
                    }
                }
                _ if part["hooks"].is_object() => sources.push(Source::listing(manifest.clone(), part.clone())),
                _ => sources.push(Source::listing(manifest.clone(), json!({"hooks": part}))),
            }
        }
    }
    sources
}

/// The skills, commands and subagents in `folder` whose front matter has hooks.
pub(crate) fn front_matter_hooks(folder: &Path) -> Vec<Source> {
    let mut paths: Vec<PathBuf> = entries(&folder.join("skills")).iter().map(|skill| skill.join("SKILL.md")).collect();
    paths.extend(entries(&folder.join("commands")));
    paths.extend(entries(&folder.join("agents")));
    paths.retain(|path| has_front_matter_hooks(path));
    paths.into_iter().map(|path| Source { path, plugin: None, content: Content::Unlisted }).collect()
}

fn has_front_matter_hooks(path: &Path) -> bool {
    let bytes = files::read(path, MARKDOWN_LIMIT).unwrap_or_default();
    let markdown = text::decode(&bytes);
    let mut lines = markdown.lines().map(str::trim_end);
    lines.next() == Some("---") && lines.take_while(|line| *line != "---").any(|line| line.starts_with("hooks:"))
}
