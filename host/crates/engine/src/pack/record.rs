//! All that an event needs of a verified pack.
//!
//! The file has a line with the digest of the pack's pin and of the rest, then a heading, and then a
//! line for each pack's settings.

use crate::settings::module;
use crate::store::{Dirs, files, owner};
use hookbox_common::{Context, Result, bail, error, text};
use serde::{Deserialize, Serialize};
use std::io::ErrorKind;

const FORMAT_VERSION: u32 = 1;
const SIZE_LIMIT: usize = 64 << 20;

/// A pack's settings, and who signed it.
#[derive(Debug, PartialEq)]
pub struct Record {
    /// The public keys against which its signature has been verified.
    pub signers: Vec<String>,
    /// The settings of the packs that it includes and then its own, each as one line of JSON.
    pub settings: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Heading {
    version: u32,
    signers: Vec<String>,
}

impl Record {
    /// Reads the record of the pack with this digest, unless a byte of it has changed.
    pub fn load(dirs: &Dirs, sha256: &str) -> Result<Self> {
        let path = dirs.pack_record(sha256);
        let bytes = files::read(&path, SIZE_LIMIT).map_err(|fault| match fault.kind() {
            ErrorKind::NotFound => error!("it is not on this machine yet; run `hookbox sync` to fetch it"),
            _ => error!("cannot read {} ({fault}); run `hookbox sync`", path.display()),
        })?;
        let damaged = || error!("{} has changed since it was stored; run `hookbox sync` to replace it", path.display());
        let (digest, body) = str::from_utf8(&bytes).ok().and_then(|text| text.split_once('\n')).ok_or_else(damaged)?;
        if digest != text::key([sha256, body]) {
            return Err(damaged());
        }
        let mut lines = body.lines();
        let heading: Heading = serde_json::from_str(lines.next().unwrap_or_default()).map_err(|_| damaged())?;
        if heading.version > FORMAT_VERSION {
            bail!("{} was written by a newer Hookbox; upgrade it, or run `hookbox sync`", path.display());
        }
        Ok(Self { signers: heading.signers, settings: lines.map(String::from).collect() })
    }

    /// Stores it for the pack with this digest. Those who signed the same bytes earlier stay on record.
    pub fn save(mut self, dirs: &Dirs, sha256: &str) -> Result<()> {
        let stored = Self::load(dirs, sha256).ok();
        self.signers.extend(stored.iter().flat_map(|stored| stored.signers.clone()));
        self.signers.sort();
        self.signers.dedup();
        if stored.as_ref() == Some(&self) {
            return Ok(());
        }
        let heading = Heading { version: FORMAT_VERSION, signers: self.signers };
        let heading = serde_json::to_string(&heading).context("cannot encode the pack")?;
        let body = format!("{heading}\n{}", self.settings.join("\n"));
        let path = dirs.pack_record(sha256);
        files::write_private(&path, format!("{}\n{body}", text::key([sha256, &body])).as_bytes())
            .map_err(|fault| format!("{fault}{}", owner::advice(&path)))
            .context(format_args!("cannot write {}", path.display()))
    }

    pub(super) fn check_signers(&self, trusted_keys: &[Vec<String>]) -> Result<()> {
        if !trusted_keys.iter().all(|keys| module::has_signer(keys, &self.signers)) {
            bail!("it is not known to be signed by one of the `trustedKeys`; run `hookbox sync` to check that");
        }
        Ok(())
    }
}
