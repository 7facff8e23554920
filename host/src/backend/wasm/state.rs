//! A plugin's private state. One event is one transaction: the first use takes a lock, and the
//! changes are written only if the plugin succeeds, all of them or none.

use super::bindings::types::Scope;
use crate::error::{Context, Result, bail};
use crate::settings::Hook;
use crate::store::{Dirs, files};
use crate::{Event, text};
use cap_std::fs::Dir;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

const FORMAT_VERSION: u32 = 1;
const SESSION_LIFE: Duration = Duration::from_secs(30 * 24 * 3600);
/// What a key costs beyond its text, so that empty values are not free.
const KEY_OVERHEAD: usize = 16;
/// One for each scope that has changed. Both are written before either is renamed, and renaming the
/// first commits both. Only the lock's holder writes, so they need no unique names.
const DRAFTS: [&str; 2] = ["first-draft", "second-draft"];

pub(super) struct State {
    dirs: Arc<Dirs>,
    /// What makes the state this hook's own. A name alone would let one project take another's.
    owner: [Vec<u8>; 3],
    session: [String; 2],
    quota: usize,
    open: Option<Open>,
}

struct Open {
    path: PathBuf,
    /// The folder and its lock, or why it cannot be made, as on a full disk. It then holds nothing.
    folder: io::Result<(Dir, File)>,
    tables: BTreeMap<String, Table>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Table {
    version: u32,
    /// Its file's name, so that a draft can be put in its place after a crash.
    file: String,
    values: BTreeMap<String, String>,
    #[serde(skip)]
    size: usize,
    #[serde(skip)]
    has_changed: bool,
    #[serde(skip)]
    is_new: bool,
}

fn cost(key: &str, value: &str) -> usize {
    key.len() + value.len() + KEY_OVERHEAD
}

impl State {
    pub fn new(hook: &Hook, root: &Path, event: &Event, dirs: &Arc<Dirs>) -> Self {
        let module = hook.entry().module.as_deref().unwrap_or_default();
        // A tag changes with each version, and the state should outlive an update.
        let unversioned = match module.strip_prefix("oci://").and_then(|address| address.rsplit_once('/')) {
            Some((_, last)) => &module[..module.len() - last.len() + last.find([':', '@']).unwrap_or(last.len())],
            None => module,
        };
        let name = hook.entry().name.as_deref().unwrap_or(unversioned);
        let bytes = |path: &Path| path.as_os_str().as_encoded_bytes().to_vec();
        Self {
            dirs: dirs.clone(),
            owner: [bytes(&hook.origin.file), name.into(), bytes(root)],
            session: [event.agent.into(), event.session.clone()],
            quota: (hook.entry().limits.state_kib as usize) << 10,
            open: None,
        }
    }

    pub async fn get(&mut self, scope: Scope, key: &str) -> Result<Option<String>> {
        Ok(self.table(scope).await?.values.get(key).cloned())
    }

    pub async fn set(&mut self, scope: Scope, key: String, value: Option<String>) -> Result<()> {
        let quota = self.quota;
        let table = self.table(scope).await?;
        if table.values.get(&key) == value.as_ref() {
            return Ok(());
        }
        table.has_changed = true;
        table.size -= table.values.remove(&key).map_or(0, |old| cost(&key, &old));
        if let Some(value) = value {
            table.size += cost(&key, &value);
            if table.size > quota {
                bail!("it went past its state quota of {} (`limits.stateKiB` raises it)", text::size(quota));
            }
            table.values.insert(key, value);
        }
        Ok(())
    }

    async fn table(&mut self, scope: Scope) -> Result<&mut Table> {
        let open = match self.open.take() {
            Some(open) => open,
            None => {
                let path = self.dirs.runtime.join("plugins").join(text::key(&self.owner));
                Open::new(path).await.context("its state could not be opened")?
            }
        };
        let open = self.open.insert(open);
        let name = match scope {
            Scope::Project => "project.json".into(),
            Scope::Session => format!("session-{}.json", text::key(&self.session)),
        };
        if !open.tables.contains_key(&name) {
            let path = open.path.join(&name);
            let table = open
                .read(&name)
                .context(format_args!("its state in {} is unreadable (deleting it starts afresh)", path.display()))?;
            open.tables.insert(name.clone(), table);
        }
        Ok(open.tables.entry(name).or_default())
    }

    pub fn commit(&mut self) -> io::Result<()> {
        let Some(open) = self.open.take() else {
            return Ok(());
        };
        let changed: Vec<_> = open.tables.values().filter(|table| table.has_changed).collect();
        if changed.is_empty() {
            return Ok(());
        }
        let (folder, _lock) = open.folder?;
        for (draft, table) in DRAFTS.iter().zip(&changed) {
            folder.write(draft, serde_json::to_vec(table)?)?;
        }
        for (draft, table) in DRAFTS.iter().zip(&changed) {
            folder.rename(draft, &folder, &table.file)?;
            if table.is_new {
                files::remove_old(&open.path, "session-", SESSION_LIFE);
            }
        }
        Ok(())
    }
}

/// Finishes or undoes a commit that a crash has cut short.
fn recover(folder: &Dir) -> io::Result<()> {
    let [first, second] = DRAFTS;
    if !folder.exists(second) {
        return Ok(());
    }
    if folder.exists(first) {
        return folder.remove_file(second);
    }
    let table: Table = serde_json::from_slice(&folder.read(second)?)?;
    folder.rename(second, folder, table.file)
}

impl Open {
    async fn new(path: PathBuf) -> io::Result<Self> {
        let lock_path = path.join("lock");
        let lock = files::open_private(&lock_path, File::options().write(true));
        // On a read-only disk, what is there can still be read.
        let folder = match lock.or_else(|fault| File::open(&lock_path).map_err(|_| fault)) {
            Err(fault) if !lock_path.exists() => Err(fault),
            lock => {
                let lock = lock?;
                files::lock(&lock).await?;
                let folder = Dir::open_ambient_dir(&path, cap_std::ambient_authority())?;
                recover(&folder)?;
                Ok((folder, lock))
            }
        };
        Ok(Self { path, folder, tables: BTreeMap::new() })
    }

    fn read(&self, name: &str) -> io::Result<Table> {
        let stored = self.folder.as_ref().map_or(Err(ErrorKind::NotFound.into()), |(folder, _)| folder.read(name));
        let mut table: Table = match stored {
            Ok(json) => serde_json::from_slice(&json)?,
            Err(fault) if fault.kind() == ErrorKind::NotFound => Table { is_new: true, ..Table::default() },
            Err(fault) => return Err(fault),
        };
        if table.version > FORMAT_VERSION {
            return Err(io::Error::other("a newer Hookbox wrote it"));
        }
        (table.version, table.file) = (FORMAT_VERSION, name.into());
        table.size = table.values.iter().map(|(key, value)| cost(key, value)).sum();
        Ok(table)
    }
}
