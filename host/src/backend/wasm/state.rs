//! A plugin's private state. One event is one transaction: the first use takes a lock, and the
//! changes are written only if the plugin succeeds.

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
    folder: Dir,
    _lock: File,
    tables: BTreeMap<String, Table>,
}

#[derive(Default, Serialize, Deserialize)]
struct Table {
    version: u32,
    values: BTreeMap<String, String>,
    #[serde(skip)]
    size: usize,
    #[serde(skip)]
    has_changed: bool,
}

fn cost(key: &str, value: &str) -> usize {
    key.len() + value.len() + KEY_OVERHEAD
}

impl State {
    pub fn new(hook: &Hook, root: &Path, event: &Event, dirs: &Arc<Dirs>) -> Self {
        let module = hook.entry().module.as_deref().unwrap_or_default();
        // An address changes with each version, and the state should outlive an update.
        let name =
            if module.contains("://") { hook.name() } else { hook.entry().name.as_deref().unwrap_or(module).into() };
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
            let table = open.read(&name).context(format_args!("its state in {} could not be read", path.display()))?;
            open.tables.insert(name.clone(), table);
        }
        Ok(open.tables.entry(name).or_default())
    }

    pub fn commit(&mut self) -> io::Result<()> {
        let Some(open) = self.open.take() else {
            return Ok(());
        };
        for (name, table) in open.tables.iter().filter(|(_, table)| table.has_changed) {
            // Only the lock's holder writes, so one draft name is enough.
            open.folder.write("draft", serde_json::to_vec(table)?)?;
            open.folder.rename("draft", &open.folder, name)?;
        }
        Ok(())
    }
}

impl Open {
    async fn new(path: PathBuf) -> io::Result<Self> {
        let lock = files::open_private(&path.join("lock"), File::options().write(true))?;
        files::lock(&lock).await?;
        Ok(Self {
            folder: Dir::open_ambient_dir(&path, cap_std::ambient_authority())?,
            path,
            _lock: lock,
            tables: BTreeMap::new(),
        })
    }

    fn read(&self, name: &str) -> io::Result<Table> {
        let mut table: Table = match self.folder.read(name) {
            Ok(json) => serde_json::from_slice(&json)?,
            Err(fault) if fault.kind() == ErrorKind::NotFound => {
                files::remove_old(&self.path, "session-", SESSION_LIFE);
                Table::default()
            }
            Err(fault) => return Err(fault),
        };
        if table.version > FORMAT_VERSION {
            return Err(io::Error::other("a newer Hookbox wrote it"));
        }
        table.version = FORMAT_VERSION;
        table.size = table.values.iter().map(|(key, value)| cost(key, value)).sum();
        Ok(table)
    }
}
