//! Where each agent keeps its hooks, and how it words them. One module for each agent.

mod claude;
mod claw;
mod codex;
mod copilot;
mod cursor;
mod deepv;
mod entry;
mod export;
mod gemini;
mod opencode;
mod replacing;
mod settings;

pub use export::export;
pub use replacing::{check_nothing_hidden, hidden_registrations};
pub use settings::{ignored_files, listed};

use super::edits::Edits;
use super::finding::Finding;
use super::listing::AgentHook;
use super::registration::{Invocation, Registered, Wanted};
use super::site::{Scope, Site};
use crate::edit::Document;
use anyhow::{Context, Result};
use entry::{command_entry, grouped};
use export::Wording;
use hookbox::settings::Entry;
use hookbox::{Agent, paths};
use serde_json::Value;
use std::path::{Path, PathBuf};

const ALL: [&dyn Target; 8] = [
    &claude::Claude,
    &gemini::Gemini,
    &codex::Codex,
    &copilot::Copilot,
    &cursor::Cursor,
    &opencode::OpenCode,
    &deepv::DeepV,
    &claw::Claw,
];

pub fn of(agent: Agent) -> Result<&'static dyn Target> {
    let found = ALL.into_iter().find(|target| target.agent() == agent);
    found.with_context(|| format!("`{agent}` has no settings; its caller runs `hookbox run --agent {agent}` itself"))
}

/// The agent that the user has named, or else all that are here.
pub fn chosen(agent: Option<Agent>, site: &Site) -> Result<Vec<&'static dyn Target>> {
    agent.map_or_else(|| Ok(present(site)), |agent| Ok(vec![of(agent)?]))
}

/// The agents that have a folder or a program on this machine, or call Hookbox in this project.
fn present(site: &Site) -> Vec<&'static dyn Target> {
    let is_present = |target: &&dyn Target| {
        target.folder(site).is_dir() || which::which(target.program()).is_ok() || !registered(*target, site).is_empty()
    };
    ALL.into_iter().filter(is_present).collect()
}

/// The agent's files, weakest first. In the home folder, the user's are not a project's too.
pub fn files(target: &dyn Target, site: &Site) -> Vec<File> {
    let mut seen = std::collections::BTreeSet::new();
    target.files(site).into_iter().filter(|file| seen.insert(paths::resolve(&file.path))).collect()
}

/// The file that `install` writes to.
pub fn home_of(target: &dyn Target, site: &Site, scope: Scope) -> Result<File> {
    let found = files(target, site).into_iter().find(|file| file.scope == scope && file.takes_hookbox);
    found.context("here the project's settings are the user's own; leave out --project, or go to a project")
}

/// Hookbox's entries in all of the agent's files that can be read.
pub fn registered(target: &dyn Target, site: &Site) -> Vec<Registered> {
    files(target, site).iter().flat_map(|file| target.registered(file).unwrap_or_default()).collect()
}

/// One of an agent's settings files.
#[derive(Clone)]
pub struct File {
    pub path: PathBuf,
    pub scope: Scope,
    /// Whether it is usually committed.
    pub is_shared: bool,
    /// Whether it is the one that `install` writes to.
    pub takes_hookbox: bool,
}

impl File {
    /// Any file that lists hooks.
    pub fn at(path: &Path, scope: Scope) -> Self {
        Self { scope, ..Self::user(path.into()) }
    }

    fn user(path: PathBuf) -> Self {
        Self { path, scope: Scope::User, is_shared: false, takes_hookbox: false }
    }

    fn shared(path: PathBuf) -> Self {
        Self { is_shared: true, ..Self::local(path) }
    }

    /// A project's file that is kept out of version control.
    fn local(path: PathBuf) -> Self {
        Self { scope: Scope::Project, ..Self::user(path) }
    }

    fn for_hookbox(self) -> Self {
        Self { takes_hookbox: true, ..self }
    }
}

pub trait Target {
    /// Its name in Hookbox's settings.
    fn name(&self) -> &'static str;

    fn title(&self) -> &'static str;

    fn agent(&self) -> Agent {
        self.name().parse().expect("each target is an agent")
    }

    /// The command that starts it.
    fn program(&self) -> &'static str {
        self.name()
    }

    /// The folder of the user's settings.
    fn folder(&self, site: &Site) -> PathBuf;

    /// The files that may hold hooks, weakest first.
    fn files(&self, site: &Site) -> Vec<File>;

    /// The item in an event's list that calls Hookbox.
    fn item(&self, wanted: &Wanted, scope: Scope) -> Value;

    /// The shell text in such an item, or `None` where no shell is involved.
    fn line(&self, invocation: &Invocation, _scope: Scope) -> Option<String> {
        Some(invocation.line())
    }

    /// The agent's cap on a hook's timeout, in seconds.
    fn longest_timeout(&self, _event: &str) -> Option<u64> {
        None
    }

    /// Events on which any hook takes a job over from the agent.
    fn never_registered(&self) -> &'static [&'static str] {
        &[]
    }

    /// Events that only repeat another, and are registered only if a hook names them.
    fn redundant_events(&self) -> &'static [&'static str] {
        &[]
    }

    fn has_regex_matchers(&self) -> bool {
        true
    }

    /// Whether a hook that is listed twice for an event runs once.
    fn merges_duplicates(&self) -> bool {
        false
    }

    /// Whether a stronger file's list for an event takes the place of a weaker one's.
    fn replaces_lists(&self) -> bool {
        false
    }

    fn registered(&self, file: &File) -> Result<Vec<Registered>> {
        settings::registered(file)
    }

    /// Makes the file call Hookbox on these events and no others.
    fn register(&self, edits: &mut Edits, file: &File, wanted: &[Wanted]) -> Result<()> {
        let items = wanted.iter().map(|wanted| (wanted.event, self.item(wanted, file.scope)));
        settings::register(edits.document(&file.path)?, file, items.collect())
    }

    /// What in a file keeps the agent from using any of it, to follow "because of".
    fn flaw(&self, _file: &File) -> Option<String> {
        None
    }

    /// What else keeps the agent from calling Hookbox here, although it is registered.
    fn obstacles(&self, _site: &Site) -> Vec<Finding> {
        Vec::new()
    }

    /// Gaps in what it enforces that its table of events does not show.
    fn caveats(&self) -> &'static [&'static str] {
        &[]
    }

    /// Tells which of its hooks the user has switched off.
    fn off_switch(&self, _site: &Site) -> Box<dyn Fn(&AgentHook) -> bool> {
        Box::new(|_| false)
    }

    /// The hook in Hookbox's terms. The error says why it has to stay where it is.
    fn import(&self, hook: &AgentHook) -> Result<Entry>;

    /// How it words a hook that goes back to it.
    fn wording(&self) -> Wording {
        Wording::PLAIN
    }

    /// Changes what [`Wording`] cannot describe in the item of such a hook.
    fn adjust_exported(&self, item: Value) -> Value {
        item
    }

    /// Appends an item to an event's list.
    fn add_hook(&self, document: &mut Document, event: &str, item: &Value) -> Result<()> {
        document.push(&["hooks", event], item)
    }

    /// A file with hooks that `import` cannot edit.
    fn unreachable_hooks(&self, _site: &Site, _scope: Scope) -> Option<PathBuf> {
        None
    }
}

/// A group of one hook. It has no matcher, which every agent takes for all tools.
fn group(mut handler: Value, wanted: &Wanted) -> Value {
    if wanted.fails_closed {
        handler["onFailure"] = "block".into();
    }
    serde_json::json!({"hooks": [handler]})
}
