//! Where each agent keeps its hooks, and how it words them. One module for each agent.

mod claude;
mod claw;
mod codex;
mod copilot;
mod cursor;
mod deepv;
mod gemini;
mod opencode;
mod replacing;
mod settings;

pub use replacing::{check_nothing_hidden, hidden_registrations};
pub use settings::listed;

use super::edits::Edits;
use super::finding::Finding;
use super::listing::Listed;
use super::registration::{Invocation, Registered, Wanted};
use super::site::{Scope, Site};
use anyhow::{Context, Result, bail};
use hookbox::settings::{Entry, OnFailure};
use hookbox::{Agent, paths};
use serde_json::Value;
use std::path::PathBuf;

pub const ALL: [&dyn Target; 8] = [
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

/// The agents that have a folder or a program on this machine, or call Hookbox in this project.
pub fn present(site: &Site) -> Vec<&'static dyn Target> {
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

    /// What keeps the agent from calling Hookbox here, although it is registered.
    fn obstacles(&self, _site: &Site) -> Vec<Finding> {
        Vec::new()
    }

    /// Gaps in what it enforces that its table of events does not show.
    fn caveats(&self) -> &'static [&'static str] {
        &[]
    }

    /// The hook in Hookbox's terms. The error says why it has to stay where it is.
    fn import(&self, hook: &Listed, site: &Site) -> Result<Entry>;

    /// A file with hooks that `import` cannot edit.
    fn unreachable_hooks(&self, _site: &Site, _scope: Scope) -> Option<PathBuf> {
        None
    }
}

/// The parts of a command hook that the agents share. It may hold only the `keys` that the caller
/// deals with. `timeout` counts in units of `unit_ms`.
fn command_entry(hook: &Listed, keys: &[&str], default_timeout: f64, unit_ms: f64) -> Result<Entry> {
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
fn grouped(hook: &Listed) -> Result<&Listed> {
    hook.member.map(|_| hook).context("it is not in a group, so the agent does not run it")
}

/// A group of one hook. It has no matcher, which every agent takes for all tools.
fn group(mut handler: Value, wanted: &Wanted) -> Value {
    if wanted.fails_closed {
        handler["onFailure"] = "block".into();
    }
    serde_json::json!({"hooks": [handler]})
}
