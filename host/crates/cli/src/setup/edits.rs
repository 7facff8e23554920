//! Changes to several files, all worked out before any is written.

use crate::disk::{Readers, Staged};
use crate::edit::Document;
use anyhow::Result;
use hookbox_common::paths;
use hookbox_engine::store::Dirs;
use std::path::{Path, PathBuf};

/// One file's text before and after. An absent file's is empty.
pub(super) struct Change<'a> {
    pub path: &'a Path,
    pub before: &'a str,
    pub after: &'a str,
}

#[derive(Default)]
pub(super) struct Edits {
    documents: Vec<(PathBuf, Document)>,
    /// Whole files of Hookbox's own, each with its text before and after.
    scripts: Vec<(PathBuf, String, String)>,
}

impl Edits {
    /// Files are written in the order in which they were first asked for.
    pub(super) fn document(&mut self, path: &Path) -> Result<&mut Document> {
        Ok(match self.position(path) {
            Some(index) => &mut self.documents[index].1,
            None => &mut self.documents.push_mut((path.into(), Document::open(path)?)).1,
        })
    }

    /// Has a file written after all that have been asked for so far.
    pub(super) fn write_last(&mut self, path: &Path) {
        if let Some(index) = self.position(path) {
            self.documents[index..].rotate_left(1);
        }
    }

    fn position(&self, path: &Path) -> Option<usize> {
        let target = paths::resolve(path);
        self.documents.iter().position(|(known, _)| paths::resolve(known) == target)
    }

    /// Replaces a file's text. With none left, the file goes.
    pub(super) fn script(&mut self, path: &Path, before: String, after: String) {
        self.scripts.push((path.into(), before, after));
    }

    pub(super) fn changes(&self) -> impl Iterator<Item = Change<'_>> {
        let documents =
            self.documents.iter().map(|(path, file)| Change { path, before: file.original(), after: file.text() });
        let scripts = self.scripts.iter().map(|(path, before, after)| Change { path, before, after });
        documents.chain(scripts).filter(|change| change.before != change.after)
    }

    /// No file changes until all can be written and `when_ready` has succeeded.
    pub(super) fn write(&self, when_ready: impl FnOnce() -> Result<()>) -> Result<()> {
        let _turn = self.changes().next().map(|_| Dirs::from_env().lock_edits()).transpose()?;
        let mut staged = Vec::new();
        for (_, document) in &self.documents {
            staged.extend(document.stage()?);
        }
        for (path, _, after) in self.scripts.iter().filter(|(_, before, after)| before != after) {
            // Deleting a link's target would leave the link dangling.
            let is_kept = !after.is_empty() || path.is_symlink();
            staged.push(Staged::new(path, is_kept.then_some(after.as_bytes()), Readers::AsBefore)?);
        }
        when_ready()?;
        staged.into_iter().try_for_each(Staged::commit)
    }
}
