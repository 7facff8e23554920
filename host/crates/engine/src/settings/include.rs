//! The root key `include`, which pins packs.

use super::types::Root;
use hookbox_common::{Error, Result, bail, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A pack, whose settings count as if they were written in this file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Include {
    /// Its name in messages and commands. By default, the last part of `source`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// A pack's file, or an `oci://` or `https://` address.
    pub source: String,
    /// The pack's digest in hex, which `hookbox add` writes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
}

impl Include {
    /// Its `name`, or else its source's.
    pub fn name(&self) -> String {
        let last = self.source.rsplit(['/', '\\']).next().unwrap_or_default();
        let of_source = last.split([':', '@', '?']).next().unwrap_or_default().trim_end_matches(".hookpack");
        let name = self.name.as_deref().unwrap_or(of_source);
        if name.is_empty() { "unnamed".into() } else { text::one_line(name) }
    }

    /// The digest that the pack must have.
    pub fn pin(&self) -> Result<String> {
        match &self.sha256 {
            Some(digest) if digest.len() == 64 && hex::decode(digest).is_ok() => Ok(digest.to_lowercase()),
            Some(_) => bail!("`sha256` must be 64 hex digits"),
            None => bail!("it needs a `sha256`, which `hookbox update` writes"),
        }
    }
}

/// One entry of a file's `include`.
#[derive(Debug, Clone)]
pub struct Included {
    /// What it says. With a `fault`, only as much as could be made out.
    pub include: Include,
    /// Where it starts.
    pub line: usize,
    /// Why the pack cannot be used.
    pub fault: Option<Error>,
    /// Once the pack has been read: the root keys of the packs that it includes, and then its own.
    pub roots: Vec<Root>,
}
