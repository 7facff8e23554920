//! Settings that an embedding program gives as text.

use super::defaults;
use super::parse::{self, SettingsFile};
use hookbox_common::{Context, Result, bail, text};
use std::path::{Path, PathBuf};

/// Settings that take the place of the user's file.
#[derive(Debug, Clone)]
pub struct InMemory {
    /// The file that they count as. It is never opened.
    pub(crate) path: PathBuf,
    pub(crate) file: SettingsFile,
    pub(crate) digest: String,
}

impl InMemory {
    /// Fails on the first mistake, because no `hookbox check` will ever see this text.
    pub fn parse(path: &Path, source: &str) -> Result<Self> {
        let path = std::path::absolute(path).context("the settings need a file name")?;
        if source.trim().is_empty() {
            bail!("{} is empty; write `{{}}` if it is meant to hold nothing", path.display());
        }
        let file = parse::parse(&path, source)?;
        if let Some(choices) = &file.root.defaults {
            defaults::validate(choices, &path)?;
        }
        let entry_faults = file.hooks.iter().filter_map(|listed| listed.fault.as_ref());
        if let Some(mistake) = file.problems.iter().chain(entry_faults).next() {
            return Err(mistake.clone());
        }
        let digest = text::key([path.as_os_str().as_encoded_bytes(), source.as_bytes()]);
        Ok(Self { path, file, digest })
    }
}
