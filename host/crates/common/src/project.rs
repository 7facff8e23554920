//! Finds the project that an event belongs to.

mod head;
mod repository;

pub use head::Head;
pub use repository::shared_git_folder;

use crate::paths;
use repository::Checkout;
use std::path::{Path, PathBuf};

/// The folder in a project's root that holds its settings.
pub const FOLDER: &str = ".hookbox";
/// A project's settings, relative to its root.
pub const SETTINGS: &str = ".hookbox/settings.json";

/// A project's root, and the folders whose settings apply in it.
#[derive(Debug, Clone, Default)]
pub struct Project {
    /// The root of the checkout in which the session started, resolved. Outside a repository, it is
    /// the nearest folder with settings, or else the folder in which the session started.
    pub root: PathBuf,
    /// The root as the agent sees it, which command hooks get in their variables.
    pub agent_root: PathBuf,
    /// The root and every enclosing folder with settings, outermost first. All of them count, so
    /// that no subfolder or submodule can shadow a policy with one of its own. In a linked worktree,
    /// the same folders of the main checkout count too.
    pub layers: Vec<PathBuf>,
    /// The folder under whose name plugins' state is stored, which must not change within a session.
    pub state_root: PathBuf,
    /// The repository's main checkout, if `root` is a linked worktree.
    main_checkout: Option<PathBuf>,
}

impl Project {
    /// Finds the project of a session that works in `session_folder`, for an event in `event_folder`.
    /// Both are resolved, as `home` is. `named_root` is the folder that the agent calls its project.
    pub fn find(named_root: Option<&Path>, session_folder: &Path, event_folder: &Path, home: &Path) -> Self {
        let named_root = named_root.map(|root| paths::resolve_near(root, event_folder));
        let start = named_root.as_deref().unwrap_or(session_folder);
        let starts = [event_folder, session_folder, start];
        let mut layers = folders_with_settings(&starts);

        // Settings in the home folder apply below it, but do not make one project of all that is there.
        let with_settings = || layers.iter().map(PathBuf::as_path).filter(|folder| *folder != home);
        let nearest = |below: &Path| {
            with_settings().filter(|folder| below.starts_with(folder)).max_by_key(|folder| folder.as_os_str().len())
        };
        let checkout = Checkout::around(start, home);
        let root = checkout.as_ref().map(|checkout| &*checkout.root).or_else(|| nearest(start)).unwrap_or(start);
        let as_agent_sees = |folder: &Path| -> PathBuf {
            let git_root = || folder.ancestors().find(|above| above.join(".git").exists());
            let named = named_root.as_deref().or_else(|| nearest(folder)).or_else(|| nearest(session_folder));
            named.or_else(git_root).unwrap_or(folder).into()
        };
        let agent_root = as_agent_sees(event_folder);
        let state_root =
            if event_folder == session_folder { agent_root.clone() } else { as_agent_sees(session_folder) };
        let root = root.to_path_buf();

        let main_checkout = checkout.as_ref().and_then(Checkout::main).map(PathBuf::from);
        if let Some(main) = &main_checkout {
            let in_main: Vec<_> = starts.iter().filter_map(|folder| moved(folder, &root, main)).collect();
            layers.extend(folders_with_settings(&in_main.iter().map(PathBuf::as_path).collect::<Vec<_>>()));
        }
        // A root counts even with its settings gone, since its approved hooks still run.
        layers.extend([&root, &agent_root].into_iter().chain(&main_checkout).cloned());
        layers.sort();
        layers.dedup();
        Self { root, agent_root, layers, state_root, main_checkout }
    }

    /// The project around this process's working folder.
    pub fn here() -> Self {
        Self::around(&paths::resolve(&paths::working_folder()))
    }

    /// The project around a resolved folder.
    pub fn around(folder: &Path) -> Self {
        Self::find(None, folder, folder, &paths::resolve_near(&paths::home(), folder))
    }

    /// The same settings for a copy of the project at the resolved `root`, as if that were a worktree.
    #[must_use]
    pub fn copied_to(&self, root: &Path) -> Self {
        let main_checkout = Some(self.agent_root.clone());
        Self { root: root.into(), agent_root: root.into(), main_checkout, ..self.clone() }
    }

    /// For a folder of the main checkout, the same folder in the worktree that the session is in.
    pub fn in_this_checkout(&self, folder: &Path) -> PathBuf {
        match &self.main_checkout {
            Some(main) if !folder.starts_with(&self.root) => moved(folder, main, &self.root).unwrap_or(folder.into()),
            _ => folder.into(),
        }
    }
}

/// The resolved `folder`, and then the same folder in each other checkout of its repository.
pub fn in_every_checkout(folder: &Path, home: &Path) -> Vec<PathBuf> {
    let mut folders = vec![folder.to_path_buf()];
    if let Some(checkout) = Checkout::around(folder, home) {
        let others = checkout.others().into_iter().filter(|other| !home.starts_with(other));
        folders.extend(others.filter_map(|other| moved(folder, &checkout.root, &other)));
    }
    folders
}

/// The name that the resolved `folder` has in every checkout of its repository. That is its place in the
/// main checkout, or in a bare repository's own folder.
pub fn in_repository(folder: &Path, home: &Path) -> PathBuf {
    let Some(checkout) = Checkout::around(folder, home) else {
        return folder.into();
    };
    moved(folder, &checkout.root, checkout.repository()).unwrap_or(folder.into())
}

/// The folders at or above any of `starts` that hold settings.
fn folders_with_settings(starts: &[&Path]) -> Vec<PathBuf> {
    let mut folders: Vec<&Path> = Vec::new();
    for start in starts {
        let unseen = start.ancestors().take_while(|folder| !folders.contains(folder));
        folders.extend(unseen.collect::<Vec<_>>());
    }
    folders.into_iter().filter(|folder| folder.join(FOLDER).exists()).map(PathBuf::from).collect()
}

/// The place below `to` that `path` has below `from`.
fn moved(path: &Path, from: &Path, to: &Path) -> Option<PathBuf> {
    Some(to.components().chain(path.strip_prefix(from).ok()?.components()).collect())
}
