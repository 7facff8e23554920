//! Remembers each import, so that it can be taken back.

use super::edits::Edits;
use super::site::{Scope, Site};
use super::targets::Target;
use crate::disk;
use crate::ui;
use anyhow::{Context, Result, ensure};
use hookbox::store::files;
use hookbox::text;
use hookbox::trust::Approvals;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::fs;
use std::path::PathBuf;

const FORMAT_VERSION: u32 = 1;
const SIZE_LIMIT: usize = 256 << 20;

/// An item of an event's list in some file.
#[derive(Serialize, Deserialize)]
pub struct Item {
    pub file: PathBuf,
    pub event: String,
    pub value: Value,
}

#[derive(Serialize, Deserialize)]
struct Snapshot {
    file: PathBuf,
    /// The text before the import, if the file was there.
    before: Option<String>,
    /// The digest of the text after it.
    after: String,
}

#[derive(Serialize, Deserialize)]
pub struct Import {
    snapshots: Vec<Snapshot>,
    /// From the agent's files.
    removed: Vec<Item>,
    /// To Hookbox's settings.
    added: Vec<Item>,
}

impl Import {
    pub fn new(edits: &Edits, removed: Vec<Item>, added: Vec<Item>) -> Self {
        let snapshots = edits.changes().map(|change| Snapshot {
            file: change.path.into(),
            before: change.path.exists().then(|| change.before.into()),
            after: text::sha256(change.after),
        });
        Self { snapshots: snapshots.collect(), removed, added }
    }

    /// A file that is as the import left it gets its old text back. In any other, only the hooks move.
    fn reverse(&self, edits: &mut Edits, site: &Site) -> Result<()> {
        for Snapshot { file, before, after } in self.snapshots.iter().rev() {
            let document = edits.document(file)?;
            if text::sha256(document.text()) == *after {
                document.restore(before.clone())?;
                continue;
            }
            let settings = document.value()?;
            for item in self.removed.iter().filter(|item| item.file == *file && !holds(&settings, item)) {
                document.push(&["hooks", &item.event], &item.value)?;
            }
            for item in self.added.iter().filter(|item| item.file == *file) {
                let list = document.value()?["hooks"][&item.event].take();
                match list.as_array().and_then(|list| list.iter().rposition(|group| *group == item.value)) {
                    Some(index) => document.remove(&["hooks", &item.event, &index.to_string()])?,
                    None => ui::warning(format_args!(
                        "an imported group under {} in {} has been edited or removed; if it is still there, \
                         remove it, or it runs twice",
                        item.event,
                        site.show(file)
                    )),
                }
            }
        }
        Ok(())
    }
}

/// Whether the hook is already back, perhaps among others in its old group.
fn holds(settings: &Value, item: &Item) -> bool {
    let has_it = |group: &Value| {
        group["matcher"] == item.value["matcher"]
            && group["hooks"].as_array().is_some_and(|hooks| hooks.contains(&item.value["hooks"][0]))
    };
    settings["hooks"][&item.event].as_array().into_iter().flatten().any(|other| *other == item.value || has_it(other))
}

/// The imports from one agent into one settings file, oldest first.
#[derive(Serialize, Deserialize)]
pub struct Imports {
    version: u32,
    imports: Vec<Import>,
    #[serde(skip)]
    path: PathBuf,
}

impl Imports {
    pub fn load(target: &dyn Target, site: &Site, scope: Scope) -> Result<Self> {
        let owner =
            if scope == Scope::User { "user".into() } else { text::sha256(site.root.as_os_str().as_encoded_bytes()) };
        let path = site.loaded.dirs().state.join(format!("imports/{}-{owner}.json", target.name()));
        let stored: Self = match disk::if_there(&path, files::read(&path, SIZE_LIMIT))? {
            Some(bytes) => serde_json::from_slice(&bytes).with_context(|| disk::cannot_read(&path))?,
            None => Self { version: FORMAT_VERSION, imports: Vec::new(), path: PathBuf::new() },
        };
        ensure!(stored.version == FORMAT_VERSION, "{} is from a newer Hookbox; upgrade it", path.display());
        Ok(Self { path, ..stored })
    }

    pub fn is_empty(&self) -> bool {
        self.imports.is_empty()
    }

    pub fn record(mut self, import: Import) -> Result<()> {
        self.imports.push(import);
        files::write_private(&self.path, &serde_json::to_vec(&self)?).with_context(|| disk::cannot_write(&self.path))
    }

    pub fn reverse(&self, edits: &mut Edits, site: &Site) -> Result<()> {
        self.imports.iter().rev().try_for_each(|import| import.reverse(edits, site))
    }

    /// Ends an undo whose edits have been written.
    pub fn forget(&self, target: &dyn Target, site: &Site, scope: Scope) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        if scope == Scope::Project {
            withdraw_approvals(target, site)?;
        }
        fs::remove_file(&self.path).with_context(|| format!("cannot remove {}", self.path.display()))
    }
}

/// An approved hook goes on running after it has left the project's file, and the agent now runs
/// these itself.
fn withdraw_approvals(target: &dyn Target, site: &Site) -> Result<()> {
    let (dirs, listed) = (site.loaded.dirs(), site.loaded.policy.project_file(&site.root)?);
    let (gone, kept): (Vec<_>, Vec<_>) = Approvals::load(dirs, &site.root)?.hooks.into_iter().partition(|approval| {
        let is_native = approval.definition.agent.as_deref() == Some(target.name());
        is_native && !listed.iter().any(|hook| hook.definition == approval.definition)
    });
    if !gone.is_empty() {
        Approvals::save(dirs, &site.root, kept)?;
    }
    Ok(())
}
