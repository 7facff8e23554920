//! Holds the store to its limits.

use crate::Listed;
use crate::store::{Locked, Store, size_on_disk};
use hookbox_common::{Context, Result, private};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::time::{Duration, SystemTime};

const SWEEP_INTERVAL: Duration = Duration::from_secs(60 * 60);
/// The record is padded to this length, so that it is overwritten in place, also on a full disk.
const RECORD_LENGTH: usize = 128;

/// Spares adding up the whole store for each checkpoint. It is raised before a write, so it is never too low.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Usage {
    pub bytes: u64,
    swept: SystemTime,
}

impl Store {
    /// Drops the checkpoints that the limits no longer allow.
    pub fn tidy(&self) -> Result<()> {
        if !self.path("checkpoints").exists() {
            return Ok(());
        }
        self.lock()?.make_room(0, None).map(drop)
    }
}

impl Locked<'_> {
    /// Drops old checkpoints, but not the `spared` one, until `bytes` more fit. Gives the usage without those.
    pub(crate) fn make_room(&self, bytes: u64, spared: Option<&Listed>) -> Result<Usage> {
        let limits = self.store.limits;
        let recorded = fs::read(self.store.path("usage.json")).unwrap_or_default();
        let usage = match serde_json::from_slice::<Usage>(&recorded) {
            Ok(usage) if usage.bytes + bytes <= limits.bytes && is_within(usage.swept, SWEEP_INTERVAL) => usage,
            Ok(usage) if usage.bytes + bytes <= limits.bytes => self.sweep(limits.bytes - bytes, spared)?,
            _ => self.sweep(limits.bytes.saturating_sub(bytes.max(limits.of_checkpoint())), spared)?,
        };
        self.record(usage, bytes).context("cannot write in the store")?;
        Ok(usage)
    }

    pub(crate) fn record(&self, usage: Usage, added: u64) -> io::Result<()> {
        let record = serde_json::to_string(&Usage { bytes: usage.bytes + added, ..usage })?;
        let mut file = private::open_private(&self.store.path("usage.json"), File::options().write(true))?;
        file.write_all(format!("{record:RECORD_LENGTH$}").as_bytes())
    }

    /// Keeps the newest checkpoints that fit in `room`, and only their copies.
    fn sweep(&self, room: u64, spared: Option<&Listed>) -> Result<Usage> {
        let store = self.store;
        let mut all = store.list()?;
        all.sort_by_key(|listed| Some(listed) != spared);
        let mut needed = BTreeMap::new();
        let mut bytes = 0;
        for listed in &all {
            let file = store.checkpoint_path(listed);
            let is_young = is_within(listed.time, store.limits.age) || Some(listed) == spared;
            let (size, copies) = if is_young { self.cost_of(listed, &needed)? } else { Default::default() };
            if is_young && (bytes + size <= room || Some(listed) == spared) {
                bytes += size;
                needed.extend(copies);
            } else {
                _ = fs::remove_file(file);
            }
        }
        for copy in store.path("copies").read_dir().into_iter().flatten().flatten() {
            if !needed.contains_key(&*copy.file_name().to_string_lossy()) {
                _ = fs::remove_file(copy.path());
            }
        }
        _ = fs::remove_file(self.unfinished());
        private::remove_old(&store.path("notes"), "", store.limits.age);
        Ok(Usage { bytes, swept: SystemTime::now() })
    }

    /// The space that a checkpoint takes beyond the `counted` copies, and its other copies with their sizes.
    fn cost_of(&self, listed: &Listed, counted: &BTreeMap<String, u64>) -> Result<(u64, BTreeMap<String, u64>)> {
        let file = self.store.checkpoint_path(listed);
        // A file that cannot be read just now must not lose its copies. One that is damaged has no use for them.
        let text = fs::read(&file).context(format_args!("cannot read {}", file.display()))?;
        let entries = serde_json::from_slice::<crate::Checkpoint>(&text).map(|read| read.entries).unwrap_or_default();
        let mut copies: BTreeMap<_, _> =
            entries.into_iter().filter_map(|entry| Some((entry.copy?, size_on_disk(entry.size)))).collect();
        copies.retain(|digest, _| !counted.contains_key(digest));
        Ok((size_on_disk(text.len() as u64) + copies.values().sum::<u64>(), copies))
    }
}

/// A time in the future counts as now.
fn is_within(time: SystemTime, limit: Duration) -> bool {
    time.elapsed().unwrap_or_default() <= limit
}
