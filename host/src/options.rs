//! How a program sets its host up.

use crate::{Error, ErrorKind};
use hookbox_engine::settings::InMemory;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// How a [`Hookbox`](crate::Hookbox) is set up. Start from the default, then set fields.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// Where the hooks come from.
    pub settings: Settings,
    /// How long each event may take. Hooks that are still running then are stopped, and an action
    /// that they have not judged is refused. By default only each hook's own `timeout` applies.
    pub deadline: Option<Duration>,
    /// Whether command hooks run, as they do by default. If not, they are reported as skipped.
    pub run_commands: bool,
    /// Hookbox's folders.
    pub dirs: Dirs,
}

impl Default for Options {
    fn default() -> Self {
        Self { settings: Settings::default(), deadline: None, run_commands: true, dirs: Dirs::default() }
    }
}

/// Where the hooks come from. The default is the files that `hookbox run` reads. The system's
/// settings apply in every case.
#[derive(Debug, Clone, Default)]
pub struct Settings(Source);

#[derive(Debug, Clone, Default)]
enum Source {
    #[default]
    Standard,
    File(PathBuf),
    Memory(Box<InMemory>),
}

impl Settings {
    /// Uses this text in place of the user's settings file. The built-in guards and the project's
    /// approved hooks still run.
    ///
    /// `path` is the file that the text counts as, and is never opened. Messages name it, relative
    /// modules start in its folder, and plugins' state is kept under it.
    ///
    /// # Errors
    /// The first mistake in the text is an error of the kind [`ErrorKind::Settings`].
    pub fn parse(path: impl AsRef<Path>, text: &str) -> Result<Self, Error> {
        match InMemory::parse(path.as_ref(), text) {
            Ok(settings) => Ok(Self(Source::Memory(Box::new(settings)))),
            Err(fault) => Err(Error::new(ErrorKind::Settings, &fault)),
        }
    }

    /// Uses this file's hooks in place of the built-in, user and project ones, as `--config` does.
    pub fn only_file(path: impl Into<PathBuf>) -> Self {
        Self(Source::File(path.into()))
    }
}

/// Hookbox's folders. By default they are those of `hookbox run`. None need exist.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Dirs {
    /// This holds the user's `settings.json`.
    pub config: PathBuf,
    /// This holds compiled plugins.
    pub cache: PathBuf,
    /// This holds approvals, fetched plugins, plugins' state and the log.
    pub state: PathBuf,
}

impl Default for Dirs {
    fn default() -> Self {
        let standard = hookbox_engine::store::Dirs::from_env();
        Self { config: standard.config, cache: standard.cache, state: standard.state }
    }
}

impl Options {
    pub(crate) fn into_engine(self) -> hookbox_engine::Hookbox {
        // A relative folder would move with the process, perhaps into a repository.
        let absolute = |folder: PathBuf| std::path::absolute(&folder).unwrap_or(folder);
        let mut options = hookbox_engine::Options { run_commands: self.run_commands, ..Default::default() };
        options.dirs.config = absolute(self.dirs.config);
        options.dirs.cache = absolute(self.dirs.cache);
        options.dirs.state = absolute(self.dirs.state);
        options.dirs.runtime = options.dirs.state.join("runtime");
        match self.settings.0 {
            Source::Standard => hookbox_engine::Hookbox::new(options),
            Source::File(path) => {
                options.config = Some(absolute(path));
                hookbox_engine::Hookbox::new(options)
            }
            Source::Memory(settings) => hookbox_engine::Hookbox::new(options).with_user_settings(*settings),
        }
    }
}
