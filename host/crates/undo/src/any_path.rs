//! A path that JSON can hold, also if it is not UTF-8.

use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::ops::Deref;
use std::path::{Path, PathBuf};

/// A path that is stored as text if it can be, and otherwise as the system has it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct AnyPath(pub PathBuf);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stored {
    Text(String),
    Raw(OsString),
}

impl From<AnyPath> for Stored {
    fn from(path: AnyPath) -> Self {
        match path.0.into_os_string().into_string() {
            Ok(text) => Self::Text(text),
            Err(raw) => Self::Raw(raw),
        }
    }
}

impl From<Stored> for AnyPath {
    fn from(stored: Stored) -> Self {
        match stored {
            Stored::Text(text) => Self(text.into()),
            Stored::Raw(raw) => Self(raw.into()),
        }
    }
}

impl Deref for AnyPath {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}
