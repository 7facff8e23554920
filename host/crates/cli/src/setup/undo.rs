//! Gives an agent its hooks back, for `import --undo` and `uninstall`.
//!
//! The agent gets the hooks before it stops calling Hookbox, and only then do they leave Hookbox's
//! settings. So they run somewhere at every moment, and a second run finishes a first that was cut short.

use super::agent_files;
use super::edits::Edits;
use super::finding::Finding;
use super::listing;
use super::record::Record;
use super::registration;
use super::returning::{self, Returning};
use super::this_machine::ThisMachine;
use crate::disk;
use crate::edit::Document;
use anyhow::Result;
use hookbox_agents::Agent;
use hookbox_agents::files::Scope;
use hookbox_agents::setup::{AgentHook, File};
use hookbox_common::text;
use hookbox_engine::trust::Approvals;
use serde_json::Value;
use std::path::PathBuf;

pub(super) struct Undo<'a> {
    agent: Agent,
    machine: &'a ThisMachine,
    scope: Scope,
    record: Record,
    /// Hookbox's own settings file.
    settings: PathBuf,
    /// What that file says, unless it is missing or cannot be read.
    content: Option<Value>,
    pub edits: Edits,
    /// Each names a file that could not be read.
    pub warnings: Vec<String>,
    /// The hooks that cannot go back.
    pub left_behind: Vec<Finding>,
}

impl<'a> Undo<'a> {
    /// Plans the changes. With `uninstalls`, Hookbox's own entries leave the agent's files too.
    pub(super) fn plan(agent: Agent, machine: &'a ThisMachine, scope: Scope, uninstalls: bool) -> Result<Self> {
        let settings = machine.own_settings(scope);
        let mut warnings = Vec::new();
        let content = match Document::open(&settings).and_then(|document| document.value()) {
            Ok(content) => settings.exists().then_some(content),
            // Broken settings refuse every call, so they must not also keep Hookbox installed.
            Err(fault) if uninstalls => {
                warnings.push(format!("{fault:#}; to give back hooks from that file, mend it and uninstall again"));
                None
            }
            Err(fault) => return Err(fault),
        };
        let record = Record::load(agent, machine, scope)?;
        warnings.extend(record.warning.clone());
        let mut undo = Self {
            agent,
            machine,
            scope,
            record,
            settings,
            content,
            edits: Edits::default(),
            warnings,
            left_behind: Vec::new(),
        };

        let (hooks, outdated) = undo.choose();
        let restored = undo.restore_unchanged_files()?;
        // Without the settings, the old text is the only copy of the hooks.
        if undo.content.is_some() && !outdated.is_empty() {
            undo.take_out(&restored, hooks.iter().chain(&outdated))?;
        }
        if uninstalls {
            undo.unregister()?;
        } else if !hooks.is_empty() && !undo.has_portable_hooks() {
            undo.remove_shared_entries()?;
        }
        undo.give_back(&hooks)?;
        for entry in agent_files::all_registered(agent, machine) {
            undo.edits.write_last(&entry.file.path);
        }
        if undo.content.is_some() && !(uninstalls && disk::is_read_only(&undo.settings)) {
            undo.clear_settings()?;
        }
        Ok(undo)
    }

    /// Whether there is anything to take back.
    pub(super) fn is_needed(&self) -> bool {
        !self.record.imports.is_empty() || self.edits.changes().next().is_some()
    }

    /// The hooks that go back, and the recorded ones that have been edited or removed since.
    fn choose(&mut self) -> (Vec<Returning>, Vec<Returning>) {
        let mut recorded = returning::recorded(self.agent, self.machine, self.scope, &self.record);
        let content = self.content.clone().unwrap_or_default();
        let mut hooks = Vec::new();
        for hook in returning::marked(self.agent, &self.settings, self.scope, content.clone()) {
            match returning::in_agents_words(self.agent, self.machine, &hook, &mut recorded) {
                Ok(worded) => hooks.extend(worded),
                Err(why) => {
                    let name = hook.command().or(hook.handler["module"].as_str()).unwrap_or_default();
                    let text = format!("`{name}` under {} cannot go back: {why}", hook.event);
                    let fix = format!("move it from {} yourself", self.machine.show(&self.settings));
                    self.left_behind.push(Finding::warning(text, fix));
                }
            }
        }
        // A group without its mark now serves every agent. It stays, and this agent gets the original.
        let mut shared = AgentHook::all(&File::at(&self.settings, self.scope), content);
        shared.retain(|hook| hook.written()["agent"].is_null());
        hooks.extend(recorded.extract_if(.., |old| {
            let command = old.meaning.as_ref().and_then(|meaning| meaning.entry.command.as_deref());
            command.is_some() && shared.iter().any(|hook| hook.command() == command)
        }));
        (hooks, recorded)
    }

    /// Gives each file that is as an import left it its old text back. Returns those files.
    fn restore_unchanged_files(&mut self) -> Result<Vec<PathBuf>> {
        let mut restored = Vec::new();
        for snapshot in self.record.imports.iter().flat_map(|import| &import.snapshots).rev() {
            if snapshot.file == self.settings && self.content.is_none() {
                continue;
            }
            let document = self.edits.document(&snapshot.file)?;
            let was_private = snapshot.was_private.unwrap_or_else(|| disk::is_private(&self.settings, &snapshot.file));
            if was_private && !snapshot.file.exists() {
                document.keep_private();
            }
            if text::sha256(document.text()) == snapshot.after {
                document.restore(snapshot.before.clone())?;
                restored.push(snapshot.file.clone());
            }
        }
        Ok(restored)
    }

    /// Takes the old forms out of the restored files. The unchanged hooks go too, to come back in order.
    fn take_out<'b>(&mut self, restored: &[PathBuf], hooks: impl Iterator<Item = &'b Returning> + Clone) -> Result<()> {
        for path in restored.iter().filter(|path| **path != self.settings) {
            let document = self.edits.document(path)?;
            let listed =
                AgentHook::all(&returning::file_at(self.agent, self.machine, path, self.scope), document.value()?);
            let was_imported =
                |hook: &&AgentHook| hooks.clone().any(|old| old.item.file == *path && is_item(hook, old));
            listing::remove(document, &listed.iter().filter(was_imported).collect::<Vec<_>>())?;
        }
        Ok(())
    }

    fn files(&self) -> Vec<File> {
        self.machine.files(self.agent).into_iter().filter(|file| file.scope == self.scope).collect()
    }

    fn unregister(&mut self) -> Result<()> {
        for file in self.files() {
            // Another file's mistakes are no reason to stay installed.
            if file.takes_hookbox || agent_files::registered_in(&file).is_ok() {
                agent_files::register(self.agent, self.machine, &mut self.edits, &file, &[])?;
            }
        }
        Ok(())
    }

    /// Whether Hookbox's settings have hooks or rules that are not marked for any one agent.
    fn has_portable_hooks(&self) -> bool {
        let content = self.content.clone().unwrap_or_default();
        let has_rules = !content["rules"].is_null();
        has_rules
            || AgentHook::all(&File::at(&self.settings, self.scope), content)
                .iter()
                .any(|it| it.written()["agent"].is_null())
    }

    /// With its hooks back, a project has no cause to make everyone install Hookbox.
    fn remove_shared_entries(&mut self) -> Result<()> {
        for file in self.files().iter().filter(|file| file.is_shared) {
            let Ok(document) = self.edits.document(&file.path) else { continue };
            let mut entries = AgentHook::all(file, document.value().unwrap_or_default());
            entries.retain(|hook| hook.is_registration() && hook.invocation().is_some_and(|it| it.is_shared()));
            listing::remove(document, &entries.iter().collect::<Vec<_>>())?;
        }
        Ok(())
    }

    /// Adds the hooks that the agent's files do not hold already.
    fn give_back(&mut self, hooks: &[Returning]) -> Result<()> {
        let mut files = self.files();
        for hook in hooks {
            if !files.iter().any(|file| file.path == hook.item.file) {
                files.insert(0, File::at(&hook.item.file, self.scope));
            }
        }
        let mut present = Vec::new();
        for file in &files {
            let content = self.edits.document(&file.path).and_then(|document| document.value()).unwrap_or_default();
            let listed = AgentHook::all(file, content).into_iter();
            present.extend(listed.map(|hook| (returning::meaning(self.agent, &hook), hook)));
        }
        for hook in hooks {
            let has_same_meaning = |meaning: &Option<_>| meaning.is_some() && *meaning == hook.meaning;
            match present.iter().position(|(meaning, other)| is_item(other, hook) || has_same_meaning(meaning)) {
                Some(index) => drop(present.remove(index)),
                None => {
                    let path = self.file_that_counts(&files, hook);
                    let file = returning::file_at(self.agent, self.machine, &path, self.scope);
                    let document = self.edits.document(&path)?;
                    agent_files::add_hook(self.agent, document, &file, &hook.item.event, &hook.item.value)?;
                    // A command may hold a token, which Hookbox's settings kept private.
                    if disk::is_private(&self.settings, &path) && !disk::is_for_owner_only(&path, &self.settings) {
                        document.keep_private();
                    }
                }
            }
        }
        Ok(())
    }

    /// On some agents, a stronger file's list would hide a hook in the file that it came from.
    fn file_that_counts(&mut self, files: &[File], hook: &Returning) -> PathBuf {
        if self.agent.setup().replaces_lists {
            for stronger in files.iter().rev().take_while(|file| file.path != hook.item.file) {
                let content = self.edits.document(&stronger.path).and_then(|document| document.value());
                if content.is_ok_and(|content| content["hooks"][&hook.item.event].is_array()) {
                    return stronger.path.clone();
                }
            }
        }
        hook.item.file.clone()
    }

    fn clear_settings(&mut self) -> Result<()> {
        let document = self.edits.document(&self.settings)?;
        let mut leaving = returning::marked(self.agent, &self.settings, self.scope, document.value()?);
        leaving.retain(|hook| returning::can_return(self.agent, self.machine, hook));
        listing::remove(document, &leaving.iter().collect::<Vec<_>>())?;
        self.edits.write_last(&self.settings);
        Ok(())
    }

    /// Ends an undo whose edits have been written. Returns whether any approval was withdrawn.
    pub(super) fn finish(&self) -> Result<bool> {
        let has_withdrawn = self.scope == Scope::Project && self.withdraw_approvals()?;
        self.record.delete()?;
        Ok(has_withdrawn)
    }

    /// An approved hook goes on running after it has left the project's file, and the agent now runs
    /// these itself.
    fn withdraw_approvals(&self) -> Result<bool> {
        let (dirs, root) = (self.machine.loaded.dirs(), &self.machine.root);
        let _turn = dirs.lock_edits()?;
        let file = self.machine.loaded.policy.project_file(dirs, root);
        let (Ok(file), Ok(mut approvals)) = (file, Approvals::load(dirs, root)) else {
            return Ok(false);
        };
        let (gone, kept): (Vec<_>, Vec<_>) = approvals.hooks().iter().cloned().partition(|approval| {
            let is_native = approval.definition.agent.as_deref() == Some(self.agent.name());
            is_native && !file.hooks.iter().any(|hook| hook.definition == approval.definition)
        });
        if !gone.is_empty() {
            approvals.set_hooks(kept);
            approvals.save(dirs, root)?;
        }
        Ok(!gone.is_empty())
    }

    /// A warning if another settings file holds hooks for the agent, and nothing calls Hookbox any more.
    pub(super) fn stranded_hooks(&self) -> Option<Finding> {
        if !agent_files::registered(self.agent, self.machine).is_empty() {
            return None;
        }
        let mut hooks = registration::hooks_in_force(self.agent, self.machine);
        let hook = hooks.find(|hook| hook.definition.agent.is_some() && *hook.origin.file != *self.settings)?;
        let name = self.agent.name();
        let scope = if hook.origin.root.is_some() { Scope::Project } else { Scope::User };
        let text = format!("the hooks for {name} in {} no longer run", self.machine.show(&hook.origin.file));
        Some(Finding::warning(text, format!("run `hookbox import {name}{} --undo` to move them back", scope.flag())))
    }
}

fn is_item(hook: &AgentHook, returning: &Returning) -> bool {
    hook.event == returning.item.event && hook.alone() == returning.item.value
}
