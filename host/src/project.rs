//! Finds the project that an event belongs to.

use crate::{Agent, paths};
use std::path::{Path, PathBuf};

/// The folder in a project's root that holds its settings.
pub const FOLDER: &str = ".hookbox";
/// A project's settings, relative to its root.
pub const SETTINGS: &str = ".hookbox/settings.json";

/// What the calling process knows about where it is, apart from the event.
#[derive(Debug, Clone)]
pub struct Place {
    /// The user's home folder.
    pub home: PathBuf,
    /// The working folder, for events that name none.
    pub cwd: PathBuf,
    /// The project's root, if the agent says what it is.
    pub project: Option<PathBuf>,
}

impl Place {
    /// Reads this process's environment, as `agent` sets it for hooks.
    pub fn current(agent: Agent) -> Self {
        let variable = agent.project_variable().and_then(std::env::var_os);
        Self {
            home: paths::home(),
            cwd: std::env::current_dir().unwrap_or_else(|_| "/".into()),
            project: variable.filter(|root| !root.is_empty()).map(PathBuf::from),
        }
    }
}

/// A project's root, and the folders whose settings apply in it.
#[derive(Debug, Clone, Default)]
pub struct Project {
    /// The root, resolved.
    pub root: PathBuf,
    /// The root as the agent sees it, which command hooks get in their variables.
    pub agent_root: PathBuf,
    /// The root and every enclosing folder with settings, outermost first. All of them count, so
    /// that no subfolder or submodule can shadow a policy with one of its own.
    pub layers: Vec<PathBuf>,
}

impl Project {
    /// Looks up from each of `starts`, which are resolved. The first is the working folder.
    pub fn find(named_root: Option<&Path>, starts: &[&Path]) -> Self {
        let named_root = named_root.map(|root| paths::resolve_near(root, starts[0]));
        let mut folders: Vec<&Path> = Vec::new();
        for start in starts.iter().copied().chain(named_root.as_deref()) {
            let unseen = start.ancestors().take_while(|folder| !folders.contains(folder));
            folders.extend(unseen.collect::<Vec<_>>());
        }
        folders.retain(|folder| folder.join(FOLDER).exists());
        let git_root = || starts[0].ancestors().find(|folder| folder.join(".git").exists());
        // Settings in the home folder apply below it, but do not make one project of all that is there.
        let nearest = || folders.iter().copied().find(|folder| *folder != paths::resolve_near(&paths::home(), folder));
        let root = named_root.as_deref().or_else(nearest).or_else(git_root).unwrap_or(starts[0]);
        // The root counts even with its settings gone, since its approved hooks still run.
        if !folders.contains(&root) {
            folders.push(root);
        }
        folders.sort();
        Self { root: root.into(), agent_root: root.into(), layers: folders.into_iter().map(PathBuf::from).collect() }
    }

    /// The project around this process's working folder.
    pub fn here() -> Self {
        Self::find(None, &[&paths::resolve(&Place::current(Agent::GENERIC).cwd)])
    }
}
