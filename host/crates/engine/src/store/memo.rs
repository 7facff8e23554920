//! Short-lived notes from one run of Hookbox to the next. A note that cannot be read counts as
//! absent, so none needs a migration.
//!
//! Commands, outputs and hooks' words may hold secrets. So each text is encrypted under the key by
//! which it is looked up, and that key is stored nowhere.

use super::{Dirs, files};
use hookbox_agents::Verdict;
use hookbox_common::text;
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::time::Duration;

const NOTE_LIFE: Duration = Duration::from_secs(3600);
/// This is long enough for the user to answer a prompt between an agent's two events.
const ACTION_LIFE: Duration = Duration::from_secs(60);
const SWEEP_INTERVAL: Duration = Duration::from_secs(60);
const FORMAT_VERSION: u32 = 1;

fn cipher(key: &str) -> Option<LessSafeKey> {
    UnboundKey::new(&CHACHA20_POLY1305, &Sha256::digest(key)).ok().map(LessSafeKey::new)
}

fn encrypt(key: &str, text: &str) -> Option<String> {
    let nonce: [u8; NONCE_LEN] = ring::rand::generate(&ring::rand::SystemRandom::new()).ok()?.expose();
    let mut bytes = text.as_bytes().to_vec();
    cipher(key)?.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut bytes).ok()?;
    bytes.extend(nonce);
    Some(hex::encode(bytes))
}

fn decrypt(key: &str, stored: &str) -> Option<String> {
    let mut bytes = hex::decode(stored).ok()?;
    let (sealed, nonce) = bytes.split_last_chunk_mut()?;
    let text = cipher(key)?.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), sealed).ok()?;
    String::from_utf8(text.to_vec()).ok()
}

/// The name under which a key's text is stored. It does not give the key away.
fn stored_name(key: &str) -> String {
    text::key(["name", key])
}

fn notes_folder(dirs: &Dirs) -> PathBuf {
    dirs.runtime.join("notes")
}

/// Deletes all that has expired, and the memos of release 0.1.0, which were plain text.
pub(crate) fn remove_expired(dirs: &Dirs) {
    files::remove_old(&notes_folder(dirs), "", NOTE_LIFE);
    files::remove_old(&dirs.runtime.join("actions"), "", NOTE_LIFE);
    _ = fs::remove_dir_all(dirs.runtime.join("twins"));
}

/// Looking at every note for each new one would make a run of stops take quadratic time.
fn remove_expired_if_due(dirs: &Dirs) {
    let marker = notes_folder(dirs).join("swept");
    if !fs::metadata(&marker).is_ok_and(|metadata| files::age(&metadata) < SWEEP_INTERVAL) {
        remove_expired(dirs);
        _ = files::write_short_lived(&marker, b"");
    }
}

/// A piece of text under a key.
pub(crate) struct Note<'a> {
    dirs: &'a Dirs,
    path: PathBuf,
    key: String,
}

impl<'a> Note<'a> {
    pub(crate) fn new(dirs: &'a Dirs, kind: &str, key: &str) -> Self {
        Self { dirs, path: notes_folder(dirs).join(format!("{kind}-{}", stored_name(key))), key: key.into() }
    }

    /// Whether [`Self::write_empty`] works now.
    pub(crate) fn can_be_left(dirs: &Dirs) -> bool {
        let folder = notes_folder(dirs);
        let create = || tempfile::NamedTempFile::new_in(&folder).is_ok();
        create() || (files::create_private_folder(&folder).is_ok() && create())
    }

    pub(crate) fn write(&self, text: &str) -> io::Result<()> {
        remove_expired_if_due(self.dirs);
        let stored = encrypt(&self.key, text).ok_or_else(|| io::Error::other("the system gave no random bytes"))?;
        files::write_short_lived(&self.path, stored.as_bytes())
    }

    /// Leaves the note without its text. Even a full disk mostly has room for that.
    pub(crate) fn write_empty(&self) -> io::Result<()> {
        files::open_private(&self.path, File::options().write(true).truncate(true)).map(drop)
    }

    pub(crate) fn read(&self) -> Option<String> {
        if files::age(&fs::metadata(&self.path).ok()?) > NOTE_LIFE {
            return None;
        }
        let stored = fs::read_to_string(&self.path).ok()?;
        if stored.is_empty() { Some(stored) } else { decrypt(&self.key, &stored) }
    }

    /// Reads the note and removes it. Of several takers, only one gets it.
    pub(crate) fn take(&self) -> Option<String> {
        let text = self.read()?;
        fs::remove_file(&self.path).ok().map(|()| text)
    }
}

/// What happened on the events that an agent has so far fired for one action.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct ActionMemo {
    version: u32,
    action: String,
    /// The routes by which it has come. The same route again is a new action.
    pub routes: Vec<String>,
    answers: BTreeMap<String, String>,
    /// Whether the model has been given the context in the answers.
    pub has_given_context: bool,
    pub rewritten: Option<Rewritten>,
    pub consent: Option<Consent>,
}

/// The agent was told to use another input.
#[derive(Serialize, Deserialize)]
pub(crate) struct Rewritten {
    /// A digest of the new input.
    pub input: String,
    /// The hooks that made it, by their place in the policy.
    pub hooks: Vec<usize>,
}

/// The user let the action through with `hookbox allow`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Consent {
    /// A digest of the folder that the command was to run in, if it was one.
    pub folder: Option<String>,
    /// The hooks that had stopped it, by their place in the policy, each with its verdict.
    pub stops: Vec<(usize, Verdict)>,
}

impl ActionMemo {
    pub(crate) fn answer(&self, key: &str) -> Option<String> {
        let stored = self.answers.get(&stored_name(key))?;
        if stored.is_empty() { Some(String::new()) } else { decrypt(key, stored) }
    }

    pub(crate) fn add_answer(&mut self, key: &str, answer: &str) {
        let stored = if answer.is_empty() { Some(String::new()) } else { encrypt(key, answer) };
        if let Some(stored) = stored {
            self.answers.insert(stored_name(key), stored);
        }
    }
}

/// One of a fixed number of files, so nothing piles up. A clash only means judging again.
pub(crate) struct ActionFile {
    file: File,
    action: String,
}

impl ActionFile {
    /// `action` is a digest in hex.
    pub(crate) fn open(dirs: &Dirs, action: String) -> io::Result<Self> {
        let path = dirs.runtime.join(format!("actions/{}", &action[..2]));
        Ok(Self { file: files::open_private(&path, File::options().read(true).write(true))?, action })
    }

    /// Waits while an event that arrived at the same moment is being judged.
    pub(crate) async fn lock(&self) -> io::Result<()> {
        files::lock(&self.file).await
    }

    /// The memo of this action, unless it has already come by this route.
    pub(crate) fn read(&mut self, route: &str) -> Option<ActionMemo> {
        if files::age(&self.file.metadata().ok()?) > ACTION_LIFE {
            return None;
        }
        let mut json = Vec::new();
        self.file.read_to_end(&mut json).ok()?;
        let memo: ActionMemo = serde_json::from_slice(&json).ok()?;
        let is_new_route = !memo.routes.iter().any(|seen| seen == route);
        (memo.version == FORMAT_VERSION && memo.action == self.action && is_new_route).then_some(memo)
    }

    pub(crate) fn write(&mut self, memo: &mut ActionMemo) -> io::Result<()> {
        memo.version = FORMAT_VERSION;
        memo.action.clone_from(&self.action);
        let json = serde_json::to_vec(memo)?;
        self.file.rewind()?;
        self.file.write_all(&json)?;
        self.file.set_len(json.len() as u64)
    }
}
