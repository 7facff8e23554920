//! The JavaScript that an agent loads to call Hookbox, and what the agent needs beside it.

use crate::machine::Machine;
use std::path::PathBuf;

/// One agent's plugin.
pub struct Plugin {
    /// The module that joins the agent's plugin interface to the bridge.
    pub(crate) adapter: &'static str,
    /// The name and text of a file that has to stand beside it.
    pub manifest: Option<(&'static str, &'static str)>,
    /// The settings without which the agent does not use it.
    pub switches: Option<Switches>,
}

/// Keys of a JSON file that have to be `true`.
pub struct Switches {
    /// Finds the file.
    pub file: fn(&Machine) -> PathBuf,
    /// Each key has dots between its parts.
    pub keys: &'static [&'static str],
    /// What the user is told if the file is in a form that Hookbox cannot edit.
    pub if_unreadable: &'static str,
}

impl Plugin {
    /// A plugin that the agent loads just because it is there.
    pub(crate) const fn new(adapter: &'static str) -> Self {
        Self { adapter, manifest: None, switches: None }
    }
}
