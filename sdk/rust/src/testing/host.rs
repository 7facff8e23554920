//! A host that keeps everything in memory, and reads shell text as the real one does.
#![cfg_attr(target_family = "wasm", allow(dead_code, reason = "a real plugin takes its facts from the real host"))]

use super::{HOME, PROJECT};
use crate::{Analysis, CallDetails, Checkout, Event, FileKind, Host, Outcome, Plugin, Result, Scope, Shell, Word};
use shell_analysis::{Disk, Followed, Script, Source, path};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::path::Path;

/// A [`Host`] that keeps everything in memory. Run a plugin that asks for commands through [`Self::judge`].
#[derive(Debug, Default)]
pub struct FakeHost {
    /// What [`Host::payload`] returns.
    pub payload: String,
    /// Symlinks for [`Host::resolve`] and `relocations`, from absolute path to absolute path.
    pub links: BTreeMap<String, String>,
    /// What [`Host::approved_files`] returns.
    pub approved_files: Vec<String>,
    /// What `project_roots` returns after the project's own root.
    pub worktrees: Vec<String>,
    /// What `agent_files` returns for each kind.
    pub agent_files: BTreeMap<FileKind, Vec<String>>,
    /// The absolute paths for which `is_folder` holds.
    pub folders: Vec<String>,
    /// The branch of the project's repository. With none, there is no repository.
    pub branch: Option<String>,
    /// What `changed_files` returns. With any, the repository is dirty.
    pub changed_files: Vec<String>,
    /// What `details` returns.
    pub details: Option<CallDetails>,
    /// What `run` gives, and what it was asked.
    pub programs: crate::programs::Fake,
    /// The scripts that commands run.
    pub scripts: crate::scripts::Fake,
    /// The secrets whose values are known.
    pub secrets: crate::secrets::Fake,
    /// What is at stake in the project, and the copies that the plugin has had kept.
    pub undo: crate::undo::Fake,
    /// The lines that the plugin has logged.
    pub logged: RefCell<Vec<String>>,
    /// The rule that the plugin has named for the latest event.
    pub rule: RefCell<Option<String>>,
    /// The plugin's state.
    pub state: RefCell<BTreeMap<(Scope, String), String>>,
    /// The event that [`Self::judge`] was last given.
    pub event: RefCell<Option<Event>>,
}

impl FakeHost {
    /// Has the plugin judge an event, with the facts of that event.
    ///
    /// # Errors
    /// If the plugin fails.
    pub fn judge(&self, plugin: &impl Plugin, event: &Event) -> Result<Outcome> {
        self.event.replace(Some(event.clone()));
        self.rule.take();
        plugin.on_event(event, self)
    }

    fn project_root(&self) -> String {
        self.event.borrow().as_ref().map_or(PROJECT.into(), |event| event.project_root.clone())
    }

    /// Has `follow` read the event's shell text, if there is any.
    fn read_text<T: Default>(&self, follow: impl FnOnce(&Source, &[&str], &dyn Disk) -> T) -> T {
        let event = self.event.borrow();
        let event = event.as_ref().expect("a plugin that asks for commands is tested through `FakeHost::judge`");
        let (Some(tool), Some(text)) = (&event.tool, event.command()) else {
            return T::default();
        };
        let shell = match tool.shell {
            Shell::Posix => shell_analysis::Shell::Posix,
            Shell::Powershell => shell_analysis::Shell::Powershell,
            Shell::Cmd => shell_analysis::Shell::Cmd,
        };
        let source = Source::of_tool(&tool.name, text, shell, &event.home, &event.project_root);
        follow(&source, &[&event.cwd], &FakeDisk(self))
    }

    fn follow(&self) -> Followed {
        self.read_text(|source, folders, disk| shell_analysis::follow(source, folders, disk))
    }

    pub(crate) fn followed_scripts(&self) -> Vec<Script> {
        if !self.follow().may_run_scripts {
            return Vec::new();
        }
        self.read_text(|source, folders, disk| shell_analysis::follow_scripts(source, folders, disk))
    }

    pub(crate) fn appended_by(&self, index: usize) -> Vec<Word> {
        self.follow().appended(index)
    }

    pub(crate) fn is_malformed(&self) -> bool {
        self.follow().has_syntax_error
    }

    pub(crate) fn analysis(&self) -> Analysis {
        self.follow().analysis
    }

    pub(crate) fn input_of(&self, index: usize) -> Option<Word> {
        self.follow().input(index).cloned()
    }

    pub(crate) fn call_details(&self) -> CallDetails {
        self.details.clone().unwrap_or(CallDetails { id: None, exit_code: None, permission_mode: None })
    }

    pub(crate) fn set_rule(&self, id: &str) {
        self.rule.replace(Some(id.into()));
    }

    pub(crate) fn checkout_at(&self, path: &str) -> Option<Checkout> {
        let path = self.resolve(path);
        let root = self.roots().into_iter().find(|root| path::below(&path, root).is_some())?;
        Some(Checkout { root, branch: Some(self.branch.clone()?) })
    }

    pub(crate) fn is_dirty_at(&self, path: &str) -> bool {
        !self.changes_at(path).is_empty()
    }

    pub(crate) fn changes_at(&self, path: &str) -> Vec<String> {
        if self.checkout_at(path).is_some() { self.changed_files.clone() } else { Vec::new() }
    }

    pub(crate) fn roots(&self) -> Vec<String> {
        [self.project_root()].into_iter().chain(self.worktrees.clone()).collect()
    }

    pub(crate) fn files_of_agents(&self, kind: FileKind) -> Vec<String> {
        self.agent_files.get(&kind).cloned().unwrap_or_default()
    }

    pub(crate) fn relocations_of(&self, paths: &[String]) -> Vec<(String, String)> {
        let paths: Vec<_> = paths.iter().map(|path| Self::default().resolve(path)).collect();
        let is_asked_for =
            |link: &Path| paths.iter().map(Path::new).any(|path| path.starts_with(link) || link.parent() == Some(path));
        self.links.clone().into_iter().filter(|(link, _)| is_asked_for(Path::new(link))).collect()
    }

    pub(crate) fn has_folder(&self, path: &str) -> bool {
        self.folders.contains(&self.resolve(path))
    }
}

struct FakeDisk<'a>(&'a FakeHost);

impl Disk for FakeDisk<'_> {
    fn resolve(&self, path: &str) -> String {
        self.0.resolve(path)
    }

    fn is_folder(&self, path: &str) -> bool {
        self.0.has_folder(path)
    }

    fn branch(&self, folder: &str) -> Option<String> {
        self.0.checkout_at(folder)?.branch
    }

    fn read(&self, file: &str, limit: usize) -> io::Result<Vec<u8>> {
        let root = self.0.project_root();
        match self.0.scripts.files.iter().find(|(name, _)| path::join(&root, name) == file) {
            Some((_, text)) if text.len() > limit => Err(io::ErrorKind::FileTooLarge.into()),
            Some((_, text)) => Ok(text.clone().into_bytes()),
            None => Err(io::ErrorKind::NotFound.into()),
        }
    }
}

impl Host for FakeHost {
    fn log(&self, message: &str) {
        self.logged.borrow_mut().push(message.into());
    }

    fn payload(&self) -> String {
        self.payload.clone()
    }

    fn resolve(&self, path: &str) -> String {
        let absolute = match path.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => format!("{HOME}{rest}"),
            _ => path::join(PROJECT, path),
        };
        path::follow_links(&absolute, &self.links)
    }

    fn own_folders(&self) -> Vec<String> {
        [".config", ".cache", ".local/state"]
            .map(|base| format!("{HOME}/{base}/hookbox"))
            .into_iter()
            .chain(["/etc/hookbox".into()])
            .collect()
    }

    fn approved_files(&self) -> Vec<String> {
        self.approved_files.clone()
    }

    fn get_state(&self, scope: Scope, key: &str) -> Option<String> {
        self.state.borrow().get(&(scope, key.into())).cloned()
    }

    fn set_state(&self, scope: Scope, key: &str, value: Option<&str>) {
        let mut state = self.state.borrow_mut();
        match value {
            Some(value) => state.insert((scope, key.into()), value.into()),
            None => state.remove(&(scope, key.into())),
        };
    }

    fn fake(&self) -> Option<&FakeHost> {
        Some(self)
    }
}
