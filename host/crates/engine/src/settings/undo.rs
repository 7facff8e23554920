//! The root key `undo`.

use super::types::Root;
use hookbox_undo::Limits;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_untagged::UntaggedEnumVisitor;
use std::num::NonZeroU32;
use std::time::Duration;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// The copies that `hookbox undo` restores.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct UndoSettings {
    /// Whether copies are kept. Without them, the guards judge a command by its text alone.
    pub enabled: bool,
    /// The most space that the copies of all projects take. One checkpoint takes at most a quarter.
    #[serde(rename = "maxMiB")]
    pub max_mib: NonZeroU32,
    /// How long a checkpoint is kept.
    pub max_days: NonZeroU32,
}

impl Default for UndoSettings {
    fn default() -> Self {
        let (max_mib, max_days) = const { (NonZeroU32::new(2048).unwrap(), NonZeroU32::new(14).unwrap()) };
        Self { enabled: true, max_mib, max_days }
    }
}

/// The root key as it is written.
#[derive(JsonSchema)]
#[serde(untagged)]
#[allow(dead_code, reason = "it only describes the key in the schema")]
pub(super) enum UndoKey {
    /// Whether copies are kept.
    Enabled(bool),
    Settings(UndoSettings),
}

/// `"undo": false` is short for `{ "enabled": false }`. An untagged enum would not name the key of a mistake.
pub(super) fn switch_or_settings<'de, D: Deserializer<'de>>(key: D) -> Result<Option<UndoSettings>, D::Error> {
    UntaggedEnumVisitor::new()
        .unit(|| Ok(None))
        .bool(|enabled| Ok(Some(UndoSettings { enabled, ..UndoSettings::default() })))
        .map(|settings| settings.deserialize().map(Some))
        .deserialize(key)
}

impl UndoSettings {
    /// The first file that has the key decides.
    pub(crate) fn chosen<'a>(files: impl IntoIterator<Item = &'a Root>) -> Self {
        files.into_iter().find_map(|keys| keys.undo).unwrap_or_default()
    }

    pub(crate) fn limits(self) -> Limits {
        Limits { bytes: u64::from(self.max_mib.get()) << 20, age: DAY * self.max_days.get() }
    }
}
