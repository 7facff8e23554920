//! Finds the hooks that an agent runs by itself, where no setting of Hookbox's reaches them.

use crate::Agent;
use crate::agent_files::{Layout, Scope};
use crate::machine::entries;
use crate::setup::{Content, File, Machine, Source};
use std::path::PathBuf;

impl Machine {
    /// Every place from which the agent runs hooks here, without Hookbox's entries and what is switched off.
    pub fn hooks_outside(&self, agent: Agent) -> Vec<Source> {
        let mut sources = Vec::new();
        for file in self.files(agent).into_iter().chain(self.borrowed_files(agent)) {
            match file.layout {
                Layout::Plugin(_) => sources.extend(other_plugins(&file)),
                _ => {
                    sources.push(Source { content: Content::Listed(self.hooks(&file)), path: file.path, plugin: None })
                }
            }
        }
        for (path, _) in [Scope::User, Scope::Project].into_iter().flat_map(|it| (agent.setup().unmovable)(self, it)) {
            let mut source = Source::file(self, path);
            if !matches!(&source.content, Content::Listed(hooks) if !hooks.is_empty()) {
                source.content = Content::Unlisted;
            }
            // In the home folder, the project's files are the user's.
            if sources.iter().all(|known| known.path != source.path) {
                sources.push(source);
            }
        }
        sources.extend((agent.setup().further_sources)(self));
        let is_off = (agent.setup().off_switch)(self);
        for source in &mut sources {
            if let Content::Listed(hooks) = &mut source.content {
                hooks.retain(|hook| hook.handler.is_object() && !hook.is_registration() && !is_off(hook));
            }
        }
        sources
    }

    /// The files of other agents whose hooks this one runs too.
    fn borrowed_files(&self, agent: Agent) -> Vec<File> {
        let Some(borrower) = &agent.0.borrower else {
            return Vec::new();
        };
        let lenders =
            Agent::ALL.into_iter().filter(|it| *it == Agent::LENDER || borrower.also_from.contains(&it.name()));
        let mut files: Vec<File> = lenders.flat_map(|lender| self.files(lender)).collect();
        files.retain(|file| file.scope == Scope::Project || borrower.reads_user_settings);
        files
    }
}

/// The scripts beside Hookbox's own plugin, any of which may hook the agent.
fn other_plugins(ours: &File) -> Vec<Source> {
    let mut paths: Vec<PathBuf> = ours.path.parent().map(entries).unwrap_or_default();
    paths.retain(|path| {
        *path != ours.path && path.extension().is_some_and(|it| it == "js" || it == "mjs" || it == "ts")
    });
    paths.into_iter().map(|path| Source { path, plugin: None, content: Content::Unknown }).collect()
}
