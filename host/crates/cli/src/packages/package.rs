//! The bytes and signature of a plugin or a pack. Nothing is kept until it is verified.

use super::pack::{self, Pack};
use anyhow::{Context, Result, bail, ensure};
use hookbox_common::text;
use hookbox_engine::plugin::{self, Description, Inspection};
use hookbox_engine::settings::Hook;
use hookbox_engine::settings::module::{self, Source};
use hookbox_engine::store::Dirs;

/// A real signature has about 300 bytes. One too long to read back must not replace a good one.
const SIGNATURE_LIMIT: usize = 8 << 10;

pub(crate) struct Package {
    pub bytes: Vec<u8>,
    pub sha256: String,
    pub signature: Option<String>,
}

/// What a package turns out to be.
pub(crate) enum Contents {
    Plugin(Box<Inspection>),
    Pack(Box<Pack>),
}

impl Package {
    pub(crate) fn new(bytes: Vec<u8>, signature: Option<String>) -> Self {
        let signature = signature.filter(|signature| signature.len() <= SIGNATURE_LIMIT);
        Self { sha256: text::sha256(&bytes), bytes, signature }
    }

    pub(crate) fn is_pack(&self) -> bool {
        pack::is_pack(&self.bytes)
    }

    /// Reads it without running anything.
    pub(crate) fn contents(&self) -> Result<Contents> {
        if self.is_pack() {
            return Ok(Contents::Pack(Pack::open(&self.bytes)?.into()));
        }
        Ok(Contents::Plugin(self.inspection()?.into()))
    }

    /// Fails for bytes that are not a plugin.
    pub(crate) fn inspection(&self) -> Result<Inspection> {
        ensure!(!self.is_pack(), "it is a pack, not a plugin");
        Ok(plugin::inspect(&self.bytes)?)
    }

    /// Fails for bytes that are not a plugin.
    pub(crate) fn description(&self) -> Result<Description> {
        Ok(self.inspection()?.description.unwrap_or_default())
    }

    /// `source` is for the message.
    pub(super) fn check_pin(&self, source: &str, pinned: Option<&str>) -> Result<()> {
        if let Some(pinned) = pinned.filter(|pinned| !pinned.eq_ignore_ascii_case(&self.sha256)) {
            bail!(
                "{source} has the sha256 {}, not the pinned {pinned}; `hookbox update` reviews a new version",
                self.sha256
            );
        }
        Ok(())
    }

    /// Checks it against a hook's pin and keys.
    pub(crate) fn verify(&self, hook: &Hook) -> Result<()> {
        let module = hook.entry().module.as_deref().unwrap_or_default();
        self.check_pin(module, pin(hook).as_deref())?;
        if !matches!(Source::of(hook)?, Source::Builtin(_)) {
            module::verify(&self.bytes, self.signature.as_deref(), &hook.origin.trusted_keys)
                .with_context(|| module.to_owned())?;
        }
        Ok(())
    }

    /// Verifies it, and keeps it under its digest. An address runs from there, and so does a file
    /// that has gone or changed.
    pub(crate) fn keep(&self, hook: &Hook, dirs: &Dirs) -> Result<()> {
        self.verify(hook)?;
        if hook.entry().sha256.is_some() {
            module::keep(dirs, &self.bytes, self.signature.as_deref())?;
        }
        Ok(())
    }
}

pub(super) fn pin(hook: &Hook) -> Option<String> {
    hook.entry().sha256.as_deref().map(str::to_lowercase)
}
