//! Keeps an event from being judged twice, where a project's committed settings call Hookbox and the
//! user's own do too.

use crate::agent_files::Scope;
use crate::setup::{AgentHook, File, Liberty, Machine};
use crate::{Answer, Call, Decision};
use hookbox_common::files;
use jsonc_parser::ParseOptions;
use serde_json::Value;
use std::path::PathBuf;

const SETTINGS_LIMIT: usize = 16 << 20;

impl Call {
    /// The answer of no opinion, if the agent also sends this event through an entry of the user's own.
    pub fn answer_if_registered(&self) -> Option<Answer> {
        if self.fault.is_some() {
            return None;
        }
        let (home, root) = (self.place.home.clone(), self.project.agent_root.clone());
        let machine = Machine { home, root, system: PathBuf::new(), read: |_| Value::Null };
        let is_borrowed = self.agent != self.registered_with;
        let reads_users_files = !is_borrowed || self.agent.0.borrower.is_some_and(|it| it.reads_user_settings);
        let mut private_files = machine.files(self.registered_with);
        private_files.retain(|file| !file.is_shared && (file.scope == Scope::Project || reads_users_files));
        private_files.iter().any(|file| self.is_sent_through(file)).then(|| self.answer(&Decision::default()))
    }

    fn is_sent_through(&self, file: &File) -> bool {
        let Some(settings) = self.read_as_the_agent_does(file) else {
            return false;
        };
        let is_this_event = |event: &str| match &self.agent.0.borrower {
            Some(borrower) if self.agent != self.registered_with && borrower.fires(event, self) => true,
            _ => self.is_named(event),
        };
        AgentHook::all(file, settings).iter().any(|hook| {
            let judges = hook.invocation().is_some_and(|invocation| invocation.is_plain() && !invocation.gives_way());
            is_this_event(&hook.event) && judges && !hook.has_matcher()
        })
    }

    /// A file that the agent ignores calls nobody.
    fn read_as_the_agent_does(&self, file: &File) -> Option<Value> {
        let text = String::from_utf8(files::read(&file.path, SETTINGS_LIMIT).ok()?).ok()?;
        let allows = |liberty| !self.registered_with.setup().rejects.contains(&liberty);
        let text = if allows(Liberty::ByteOrderMark) { text.trim_start_matches('\u{feff}') } else { &text };
        let syntax = ParseOptions {
            allow_comments: allows(Liberty::Comment),
            allow_trailing_commas: allows(Liberty::TrailingComma),
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            ..ParseOptions::default()
        };
        jsonc_parser::parse_to_ast(text, &Default::default(), &syntax).ok()?.value.map(Value::from)
    }
}
