//! The agents' own files, as the host names them. Each list is fetched once, when it is first needed.

use crate::table::List;
use hookbox_sdk::{FileKind, Host};
use std::cell::OnceCell;

pub struct AgentFiles<'a> {
    host: &'a dyn Host,
    settings: OnceCell<List>,
    logins: OnceCell<List>,
}

impl<'a> AgentFiles<'a> {
    pub fn new(host: &'a dyn Host) -> Self {
        Self { host, settings: OnceCell::new(), logins: OnceCell::new() }
    }

    pub fn settings(&self) -> &List {
        self.settings.get_or_init(|| List::new(self.host.agent_files(FileKind::Settings)))
    }

    pub fn logins(&self) -> &List {
        self.logins.get_or_init(|| List::new(self.host.agent_files(FileKind::Logins)))
    }
}
