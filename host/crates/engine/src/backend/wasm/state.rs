//! A plugin's private state. One event is one transaction: the first use takes a lock, and the
//! changes are written only if the plugin succeeds, all of them or none.

use super::bindings::types::Scope;
use super::state_files::{self, Folder, Stored};
use crate::settings::Hook;
use crate::store::Dirs;
use hookbox_agents::Event;
use hookbox_common::{Context, Error, Result, bail, text};
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

/// What a key costs beyond its text, so that empty values are not free.
const KEY_OVERHEAD: usize = 16;

pub(super) struct State {
    dirs: Arc<Dirs>,
    /// What makes the state this hook's own. A name alone would let one project take another's.
    owner: [Vec<u8>; 3],
    session: [String; 2],
    quota: usize,
    timeout: Duration,
    folder: Option<Folder>,
    project_table: Option<Table>,
    session_table: Option<Table>,
}

/// One scope's values, with this event's changes.
struct Table {
    stored: Stored,
    size: usize,
    has_changed: bool,
}

impl Table {
    fn new(stored: Stored) -> Self {
        let size = stored.values.iter().map(|(key, value)| cost(key, value)).sum();
        Self { stored, size, has_changed: false }
    }
}

fn cost(key: &str, value: &str) -> usize {
    key.len() + value.len() + KEY_OVERHEAD
}

impl State {
    pub(super) fn new(hook: &Hook, root: &Path, event: &Event, dirs: &Arc<Dirs>) -> Self {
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
            timeout: hook.timeout(),
            folder: None,
            project_table: None,
            session_table: None,
        }
    }

    pub(super) async fn get(&mut self, scope: Scope, key: &str) -> Result<Option<String>> {
        Ok(self.table(scope).await?.stored.values.get(key).cloned())
    }

    pub(super) async fn set(&mut self, scope: Scope, key: String, value: Option<String>) -> Result<()> {
        let quota = self.quota;
        let table = self.table(scope).await?;
        if table.stored.values.get(&key) == value.as_ref() {
            return Ok(());
        }
        table.has_changed = true;
        table.size -= table.stored.values.remove(&key).map_or(0, |old| cost(&key, &old));
        if let Some(value) = value {
            table.size += cost(&key, &value);
            if table.size > quota {
                bail!("it went past its state quota of {} (`limits.stateKiB` raises it)", text::size(quota));
            }
            table.stored.values.insert(key, value);
        }
        Ok(())
    }

    async fn table(&mut self, scope: Scope) -> Result<&mut Table> {
        self.read_table(scope).await.context("its state could not be opened").map_err(Error::own)
    }

    async fn read_table(&mut self, scope: Scope) -> io::Result<&mut Table> {
        let folder = match &mut self.folder {
            Some(folder) => folder,
            unopened => {
                let path = state_files::all_plugins(&self.dirs).join(text::key(&self.owner));
                unopened.insert(Folder::open(path, text::key(&self.session), self.timeout).await?)
            }
        };
        Ok(match scope {
            Scope::Project => match &mut self.project_table {
                Some(table) => table,
                unread => unread.insert(Table::new(folder.read_project().await?)),
            },
            Scope::Session => match &mut self.session_table {
                Some(table) => table,
                unread => unread.insert(Table::new(folder.read_session()?)),
            },
        })
    }

    pub(super) fn commit(&mut self) -> io::Result<()> {
        let tables = [self.project_table.take(), self.session_table.take()].into_iter().flatten();
        let changed: Vec<_> = tables.filter(|table| table.has_changed).map(|table| table.stored).collect();
        match self.folder.take() {
            Some(folder) if !changed.is_empty() => folder.commit(&changed),
            _ => Ok(()),
        }
    }
}
