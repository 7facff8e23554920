//! Where the process that received an event is.

use hookbox_common::paths;
use hookbox_common::project::Project;
use std::path::PathBuf;

/// What the calling process knows about where it is, apart from the event.
#[derive(Debug, Clone)]
pub struct Place {
    /// The user's home folder.
    pub home: PathBuf,
    /// The working folder, for events that name none.
    pub cwd: PathBuf,
    /// The project's root, if the agent says what it is.
    pub project: Option<PathBuf>,
    /// In a test, the project to use in place of the one that would be found.
    pub stand_in: Option<Project>,
}

impl Place {
    /// Reads this process's environment, in which a variable may name the project's root.
    pub(crate) fn of_process(project_variable: Option<&str>) -> Self {
        let variable = project_variable.and_then(std::env::var_os);
        Self {
            home: paths::home(),
            cwd: paths::working_folder(),
            project: variable.filter(|root| !root.is_empty()).map(PathBuf::from),
            stand_in: None,
        }
    }
}
