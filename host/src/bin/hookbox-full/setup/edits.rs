//! Changes to several files, all worked out before any is written.

use super::site::Site;
use crate::packages::edit::Document;
use crate::ui::{self, BAD, DIM, GOOD};
use anyhow::{Context, Result};
use hookbox::paths;
use hookbox::store::files;
use std::fs;
use std::path::{Path, PathBuf};

/// One file's text before and after. An absent file's is empty.
pub struct Change<'a> {
    pub path: &'a Path,
    pub before: &'a str,
    pub after: &'a str,
}

#[derive(Default)]
pub struct Edits {
    documents: Vec<(PathBuf, Document)>,
    /// Whole files of Hookbox's own, each with its text before and after.
    scripts: Vec<(PathBuf, String, String)>,
}

impl Edits {
    /// Files are written in the order in which they were last asked for.
    pub fn document(&mut self, path: &Path) -> Result<&mut Document> {
        let target = paths::resolve(path);
        let entry = match self.documents.iter().position(|(known, _)| paths::resolve(known) == target) {
            Some(index) => self.documents.remove(index),
            None => (path.into(), Document::open(path)?),
        };
        Ok(&mut self.documents.push_mut(entry).1)
    }

    /// Replaces a file's text. With none left, the file goes.
    pub fn script(&mut self, path: &Path, before: String, after: String) {
        self.scripts.push((path.into(), before, after));
    }

    pub fn changes(&self) -> impl Iterator<Item = Change<'_>> {
        let documents =
            self.documents.iter().map(|(path, file)| Change { path, before: file.original(), after: file.text() });
        let scripts = self.scripts.iter().map(|(path, before, after)| Change { path, before, after });
        documents.chain(scripts).filter(|change| change.before != change.after)
    }

    /// Writes the changes, or in a dry run shows them.
    pub fn finish(&self, site: &Site, is_dry_run: bool) -> Result<()> {
        if is_dry_run {
            self.changes().for_each(|change| show(site, &change));
            return Ok(());
        }
        self.documents.iter().try_for_each(|(_, document)| document.save())?;
        for (path, _, after) in self.scripts.iter().filter(|(_, before, after)| before != after) {
            let written = match after.as_str() {
                "" => fs::remove_file(path),
                text => files::write_private(&paths::resolve(path), text.as_bytes()),
            };
            written.with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

fn show(site: &Site, change: &Change) {
    ui::indented(ui::BOLD, 2, &format!("Would change {}", site.show(change.path)));
    // Without context, since the lines around may hold an agent's keys.
    let diff = similar::TextDiff::from_lines(change.before, change.after).unified_diff().context_radius(0).to_string();
    for line in diff.lines() {
        let style = match line.chars().next() {
            Some('+') => GOOD,
            Some('-') => BAD,
            _ => DIM,
        };
        ui::indented(style, 2, line);
    }
}
