//! The root key `undo`.

use schemars::JsonSchema;
use serde::Deserialize;

/// The copies that `hookbox undo` restores.
#[derive(Debug, Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct UndoSettings {}
