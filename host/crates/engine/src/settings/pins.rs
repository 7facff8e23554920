//! What an approval records about a hook's files.

use crate::store::files::Stamp;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The contents that were approved with an entry.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pins {
    /// For a wasm hook, its file. Built-ins and addresses are pinned by the entry itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub module: Option<ModulePin>,
    /// For a command, the project files that it names or lists, each with its digest.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
    /// For a wasm hook, each granted folder that is reached through a symlink, with where it leads.
    /// A place in the project is relative to its root.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub links: BTreeMap<String, String>,
}

/// An approved module.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ModulePin {
    /// Its digest, under which Hookbox keeps the copy that runs.
    pub sha256: String,
    /// The project's file as it was then, so that an unchanged one need not be read.
    pub(crate) stamp: Option<Stamp>,
}

impl PartialEq for ModulePin {
    fn eq(&self, other: &Self) -> bool {
        self.sha256 == other.sha256
    }
}
