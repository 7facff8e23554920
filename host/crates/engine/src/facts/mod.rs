//! What Hookbox works out for hooks. Each fact is worked out when one first asks, once for an event.

pub mod changes;
mod git;
mod kept_shell;
pub mod worker;

pub(crate) use git::Git;
pub use git::{Checkout, StatedFiles, StatedGit};
pub(crate) use kept_shell::KeptShell;
pub use shell_analysis::{Analysis, Command, Gap, Machine, Word};

use hookbox_agents::{Event, Shell};
use hookbox_common::{files, paths};
use serde::Serialize;
use shell_analysis::{Disk, Followed, Script, Source};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// Well past what any system opens. Longer text is not a path.
pub(crate) const PATH_LIMIT: usize = 32 << 10;

/// The facts of one form of a call. A rewrite makes a new form.
#[derive(Debug)]
pub struct Facts {
    event: Arc<Event>,
    /// The folders that the shell may be in, where the event's own is not the whole truth.
    start_folders: Option<Vec<String>>,
    git: Arc<Git>,
    followed: OnceLock<Followed>,
    scripts: OnceLock<Vec<Script>>,
}

/// The facts that a command hook finds on its stdin.
#[derive(Serialize)]
pub struct Summary<'a> {
    #[serde(flatten)]
    analysis: &'a Analysis,
    git: Option<Checkout>,
    #[serde(skip_serializing_if = "Option::is_none")]
    git_error: Option<String>,
}

impl Facts {
    pub(crate) fn new(event: Arc<Event>, git: Git) -> Self {
        Self { event, start_folders: None, git: Arc::new(git), followed: OnceLock::new(), scripts: OnceLock::new() }
    }

    /// The facts if the shell may be in any of these folders.
    pub(crate) fn starting_in(&self, folders: Vec<String>) -> Self {
        Self { start_folders: Some(folders), ..self.after_rewrite(self.event.clone()) }
    }

    /// The facts once a hook has changed the input. The repository is still the same.
    pub(crate) fn after_rewrite(&self, event: Arc<Event>) -> Self {
        Self {
            event,
            start_folders: self.start_folders.clone(),
            git: self.git.clone(),
            followed: OnceLock::new(),
            scripts: OnceLock::new(),
        }
    }

    pub(crate) fn event(&self) -> &Event {
        &self.event
    }

    pub(crate) fn git(&self) -> &Git {
        &self.git
    }

    /// What the event's shell text would run.
    pub fn analysis(&self) -> &Analysis {
        &self.followed().analysis
    }

    pub(crate) fn followed(&self) -> &Followed {
        self.followed.get_or_init(|| match self.source() {
            Some(source) => shell_analysis::follow(&source, self.start_folders(), self),
            None => Followed::default(),
        })
    }

    /// The script files, package scripts and make targets that the event's shell text runs.
    pub(crate) fn scripts(&self) -> &[Script] {
        if !self.followed().may_run_scripts {
            return &[];
        }
        self.scripts.get_or_init(|| match self.source() {
            Some(source) => shell_analysis::follow_scripts(&source, self.start_folders(), self),
            None => Vec::new(),
        })
    }

    fn source(&self) -> Option<Source<'_>> {
        let event = &*self.event;
        let tool = event.tool.as_ref()?;
        let shell = match tool.shell {
            Shell::Posix => shell_analysis::Shell::Posix,
            Shell::Powershell => shell_analysis::Shell::Powershell,
            Shell::Cmd => shell_analysis::Shell::Cmd,
        };
        Some(Source::of_tool(&tool.name, event.command()?, shell, &event.home, &event.project_root))
    }

    fn start_folders(&self) -> &[String] {
        self.start_folders.as_deref().unwrap_or(std::slice::from_ref(&self.event.cwd))
    }

    /// Follows the `..` and symlinks of a path that starts at the event's folder.
    pub(crate) fn resolve_path(&self, path: &str) -> PathBuf {
        let absolute = self.absolute(path);
        if path.len() > PATH_LIMIT {
            return paths::normalise(&absolute);
        }
        paths::resolve_near(&absolute, Path::new(&self.event.cwd))
    }

    fn absolute(&self, path: &str) -> PathBuf {
        paths::absolute(path, Path::new(&self.event.cwd), Path::new(&self.event.home))
    }

    /// The commands and the branch. Most hooks have no use for the branch, so a repository that cannot
    /// be read does not fail them all.
    pub fn summary(&self) -> Summary<'_> {
        let checkout = self.git.checkout(Path::new(&self.event.cwd));
        let git_error = checkout.as_ref().err().map(ToString::to_string);
        Summary { analysis: self.analysis(), git: checkout.ok().flatten(), git_error }
    }
}

impl Disk for Facts {
    fn resolve(&self, path: &str) -> String {
        paths::portable(&self.resolve_path(path))
    }

    fn is_folder(&self, path: &str) -> bool {
        self.absolute(path).is_dir()
    }

    fn branch(&self, folder: &str) -> Option<String> {
        self.git.checkout(&self.resolve_path(folder)).ok()??.branch
    }

    fn read(&self, path: &str, limit: usize) -> io::Result<Vec<u8>> {
        let path = Path::new(path);
        // A test case has only the files that it supplies, which are in its project.
        if matches!(&*self.git, Git::Stated(root, ..) if !path.starts_with(root)) {
            return Err(io::ErrorKind::NotFound.into());
        }
        let metadata = path.metadata()?;
        // Even opening a device can set it going.
        if !metadata.is_file() {
            return Err(io::ErrorKind::NotFound.into());
        }
        if metadata.len() > limit as u64 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        files::read(path, limit)
    }
}
