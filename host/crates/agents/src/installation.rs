//! One agent's set-up on a machine: its files, the hooks in them and Hookbox's entry.

use crate::agent_files::Scope;
use crate::machine::{Machine, json_files};
use crate::setup::{AgentHook, CommandHook, File, Wanted};
use crate::{Agent, EventSpec};
use hookbox_common::{Result, paths};
use serde_json::Value;
use std::collections::BTreeSet;
use std::path::PathBuf;

impl Agent {
    /// The item in an event's list that calls Hookbox, for all tools.
    pub fn entry(self, wanted: &Wanted, scope: Scope) -> Value {
        self.setup().entry(self.files(), self.event(wanted.event).unwrap_or(&EventSpec::UNKNOWN), wanted, scope)
    }

    /// One of the agent's hooks in Hookbox's terms. The error says why it has to stay where it is.
    pub fn import(self, hook: &AgentHook) -> Result<CommandHook> {
        self.setup().import(self.event(&hook.event), hook)
    }
}

impl Machine {
    /// The folder of the user's settings for an agent.
    pub fn folder(&self, agent: Agent) -> PathBuf {
        agent.files().folder_in(&self.home)
    }

    /// The agent's files, weakest first. In the home folder, the user's are not a project's too.
    pub fn files(&self, agent: Agent) -> Vec<File> {
        let folder = self.folder(agent);
        let mut files: Vec<File> = Vec::new();
        for file in agent.files().hooks {
            let path = match (file.scope, file.path.strip_prefix("../")) {
                (Scope::Project, _) => self.root.join(file.path),
                (Scope::User, Some(beside)) => folder.with_file_name(beside),
                (Scope::User, None) => folder.join(file.path),
            };
            if file.replaces_previous && !path.exists() {
                continue;
            } else if file.replaces_previous {
                files.pop();
            }
            let paths = match path.parent() {
                Some(parent) if path.ends_with("*.json") => json_files(parent),
                _ => vec![path],
            };
            let (scope, layout) = (file.scope, file.layout);
            let (is_shared, takes_hookbox) = (file.is_shared, file.takes_hookbox);
            files.extend(paths.into_iter().map(|path| File { path, scope, is_shared, takes_hookbox, layout }));
        }
        let mut seen = BTreeSet::new();
        files.retain(|file| seen.insert(paths::resolve(&file.path)));
        files
    }

    /// The hooks in one file.
    pub fn hooks(&self, file: &File) -> Vec<AgentHook> {
        AgentHook::all(file, (self.read)(&file.path))
    }

    /// The entries in the agent's files that call Hookbox.
    pub(crate) fn registrations(&self, agent: Agent) -> Vec<AgentHook> {
        self.files(agent).iter().flat_map(|file| self.hooks(file)).filter(AgentHook::is_registration).collect()
    }

    /// The paths of the agent's files, weakest first.
    pub(crate) fn paths(&self, agent: Agent) -> Vec<PathBuf> {
        self.files(agent).into_iter().map(|file| file.path).collect()
    }
}
