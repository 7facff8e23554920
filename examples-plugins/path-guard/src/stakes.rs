//! Whether a file that is named like a credential has anything to show or to lose.

use crate::env_files::is_env_file;
use hookbox_sdk::shell::{is_one_of, mark, path};
use hookbox_sdk::{Event, Host};
use std::cell::Cell;

const TEMP_FOLDERS: [&str; 5] = ["/tmp", "/private/tmp", "/var/tmp", "/var/folders", "/private/var/folders"];
/// Each question about a commit costs a process. Past this many, a file counts as changed.
const MOST_QUESTIONS: usize = 20;

pub struct Stakes<'a> {
    event: &'a Event,
    host: &'a dyn Host,
    questions: Cell<usize>,
}

impl<'a> Stakes<'a> {
    pub fn new(event: &'a Event, host: &'a dyn Host) -> Self {
        Self { event, host, questions: Cell::new(0) }
    }

    /// Whether the resolved path is one file of a project that is not the user's whole home.
    pub fn is_in_project(&self, file: &str) -> bool {
        let Event { project_root, home, .. } = self.event;
        is_one_file(file) && path::below(file, project_root).is_some() && path::below(home, project_root).is_none()
    }

    /// What git has is no secret from anyone who has the repository, and cannot be lost.
    pub fn is_committed(&self, file: &str) -> bool {
        self.is_in_project(file)
            && self.questions.replace(self.questions.get() + 1) < MOST_QUESTIONS
            && self.host.is_committed(file)
    }

    /// A new file in `.ssh` can grant access, so that is never harmless.
    pub fn is_new(&self, file: &str) -> bool {
        self.is_in_project(file) && !file.contains("/.ssh") && self.host.exists(file) == Some(false)
    }

    /// Whether it is a `.env` file in a temporary folder, or any file in a folder that the agent has made.
    pub fn is_scratch(&self, file: &str) -> bool {
        let Event { project_root, home, .. } = self.event;
        let is_below = |folder: &str| path::below(file, folder).is_some();
        let is_temporary = TEMP_FOLDERS.into_iter().any(is_below) && !is_below(project_root) && !is_below(home);
        if is_temporary && is_env_file(&file.to_ascii_lowercase()) {
            return true;
        }
        // The folders of tools, such as a new `~/.aws`, are in use from the moment that they are made.
        is_one_file(file) && !path::split(file).0.contains("/.") && self.host.is_agents_own(file)
    }

    /// Whether it is a `.pem` file with a private key. Outside the project, only its name can tell.
    pub fn is_pem_with_key(&self, file: &str) -> bool {
        let lower = file.to_ascii_lowercase();
        if !lower.ends_with(".pem") || !is_one_file(file) {
            return false;
        }
        if path::below(file, &self.event.project_root).is_some() {
            return self.host.holds_private_key(file) == Some(true);
        }
        let is_public =
            |word| is_one_of(word, "*cert* *crt *chain ca *ca root* *bundle pub* csr req crl dh* ssl test*");
        let (folder, name) = path::split(&lower);
        let is_in_store =
            folder.split('/').any(|part| is_one_of(part, "certs *ca-cert* ca-trust site-packages node_modules"));
        !is_in_store && !name.split(['.', '-', '_']).any(is_public)
    }
}

fn is_one_file(file: &str) -> bool {
    !mark::is_in(file) && !file.contains(['*', '?', '['])
}
