//! Short-lived notes from one run of Hookbox to the next. A note that cannot be read counts as
//! absent, so none needs a migration.

use super::{Dirs, files};
use crate::Decision;
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::time::Duration;

const NOTE_LIFE: Duration = Duration::from_secs(3600);
/// Long enough for the user to answer a prompt between an agent's two events.
const TWIN_LIFE: Duration = Duration::from_secs(60);

/// A piece of text under a key.
pub(crate) struct Note(PathBuf);

impl Note {
    pub fn new(dirs: &Dirs, kind: &str, key: &str) -> Self {
        Self(dirs.runtime.join(format!("notes/{kind}-{key}")))
    }

    pub fn write(&self, text: &str) -> io::Result<()> {
        files::remove_old(self.0.parent().unwrap_or(&self.0), "", NOTE_LIFE);
        files::write_private(&self.0, text.as_bytes())
    }

    pub fn read(&self) -> Option<String> {
        let metadata = fs::metadata(&self.0).ok()?;
        fs::read_to_string(&self.0).ok().filter(|_| files::age(&metadata) <= NOTE_LIFE)
    }

    /// Reads the note and removes it. Of several takers, only one gets it.
    pub fn take(&self) -> Option<String> {
        let text = self.read()?;
        fs::remove_file(&self.0).ok().map(|()| text)
    }
}

/// The decision on an action, for the other events that the agent fires for it.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Judged {
    pub key: String,
    /// The routes that have had this decision. The same route again is a new action.
    pub routes: Vec<String>,
    /// The hooks that have judged it, by their place in the policy.
    pub hooks: Vec<usize>,
    pub decision: Decision,
}

/// One of a fixed number of files, so nothing piles up. A clash only means judging again.
pub(crate) struct TwinSlot(File);

impl TwinSlot {
    pub fn open(dirs: &Dirs, key: &str) -> io::Result<Self> {
        let path = dirs.runtime.join(format!("twins/{}", &key[..2]));
        files::open_private(&path, File::options().read(true).write(true)).map(Self)
    }

    /// Waits while a twin that arrived at the same moment is being judged.
    pub async fn lock(&self) -> io::Result<()> {
        files::lock(&self.0).await
    }

    pub fn recall(&mut self, key: &str, route: &str) -> Option<Judged> {
        let mut json = Vec::new();
        self.0.read_to_end(&mut json).ok()?;
        let judged: Judged = serde_json::from_slice(&json).ok()?;
        let is_fresh = files::age(&self.0.metadata().ok()?) <= TWIN_LIFE;
        (is_fresh && judged.key == key && !judged.routes.iter().any(|seen| seen == route)).then_some(judged)
    }

    pub fn keep(&mut self, judged: &Judged) -> io::Result<()> {
        let json = serde_json::to_vec(judged)?;
        self.0.rewind()?;
        self.0.write_all(&json)?;
        self.0.set_len(json.len() as u64)
    }
}
