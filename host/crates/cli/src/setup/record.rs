//! Remembers what each import changed, so that taking it back can restore the exact text.
//!
//! The record is only an aid. The hooks themselves go back from Hookbox's settings, with or without it.

use super::edits::Edits;
use super::this_machine::ThisMachine;
use crate::disk;
use anyhow::{Context, Result, ensure};
use hookbox_agents::Agent;
use hookbox_agents::files::Scope;
use hookbox_common::text;
use hookbox_engine::store::files;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};

const FORMAT_VERSION: u32 = 1;
const SIZE_LIMIT: usize = 256 << 20;

/// An item of an event's list in some file.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Item {
    pub file: PathBuf,
    pub event: String,
    pub value: Value,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Snapshot {
    pub file: PathBuf,
    /// The text before the import, if the file was there.
    pub before: Option<String>,
    /// The digest of the text after it.
    pub after: String,
    /// Whether some users could not read the file. The import may have deleted it, and its mode with it.
    /// Early records do not say.
    pub was_private: Option<bool>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Import {
    pub snapshots: Vec<Snapshot>,
    /// The items that left the agent's files.
    pub removed: Vec<Item>,
    /// The items that Hookbox's settings gained.
    added: Vec<Item>,
}

impl Import {
    pub(super) fn new(edits: &Edits, removed: Vec<Item>, added: Vec<Item>) -> Self {
        let snapshots = edits.changes().map(|change| Snapshot {
            file: change.path.into(),
            before: change.path.exists().then(|| change.before.into()),
            after: text::sha256(change.after),
            was_private: Some(disk::is_private(change.path, change.path)),
        });
        Self { snapshots: snapshots.collect(), removed, added }
    }
}

/// The imports from one agent into one settings file, oldest first.
#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    version: u32,
    pub imports: Vec<Import>,
    #[serde(skip)]
    path: PathBuf,
    /// Says why the stored record was not used, if it could not be read.
    #[serde(skip)]
    pub warning: Option<String>,
}

impl Record {
    pub(super) fn load(agent: Agent, machine: &ThisMachine, scope: Scope) -> Result<Self> {
        let owner = if scope == Scope::User {
            "user".into()
        } else {
            text::sha256(machine.root.as_os_str().as_encoded_bytes())
        };
        let path = machine.loaded.dirs().state.join(format!("imports/{}-{owner}.json", agent.name()));
        let mut empty = Self { version: FORMAT_VERSION, imports: Vec::new(), path: path.clone(), warning: None };
        let stored = match read(&path) {
            Ok(Some(stored)) => stored,
            Ok(None) => return Ok(empty),
            Err(fault) => {
                empty.warning = Some(format!("going on without the record of earlier imports: {fault:#}"));
                return Ok(empty);
            }
        };
        ensure!(stored.version == FORMAT_VERSION, "{} is from a newer Hookbox; upgrade it", path.display());
        Ok(Self { path, ..stored })
    }

    pub(super) fn add(mut self, import: Import) -> Result<()> {
        self.imports.push(import);
        self.save()
    }

    fn save(&self) -> Result<()> {
        files::write_private(&self.path, &serde_json::to_vec(self)?).with_context(|| disk::cannot_write(&self.path))
    }

    /// Notes changes to Hookbox's own entries, after which a file can still get its exact text back.
    pub(super) fn follow(mut self, edits: &Edits) -> Result<()> {
        let mut has_changed = false;
        for snapshot in self.imports.iter_mut().flat_map(|import| &mut import.snapshots) {
            if let Some(change) = edits.changes().find(|change| change.path == snapshot.file)
                && text::sha256(change.before) == snapshot.after
            {
                snapshot.after = text::sha256(change.after);
                has_changed = true;
            }
        }
        if has_changed { self.save() } else { Ok(()) }
    }

    pub(super) fn delete(&self) -> Result<()> {
        if self.path.is_file() {
            fs::remove_file(&self.path).with_context(|| format!("cannot remove {}", self.path.display()))?;
        }
        Ok(())
    }
}

fn read(path: &Path) -> Result<Option<Record>> {
    let bytes = disk::if_there(path, files::read(path, SIZE_LIMIT))?;
    bytes.map(|bytes| serde_json::from_slice(&bytes)).transpose().with_context(|| disk::cannot_read(path))
}
