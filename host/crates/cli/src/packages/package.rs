//! A plugin's bytes and signature. Nothing is kept until it is verified.

use anyhow::{Context, Result, bail};
use hookbox_common::text;
use hookbox_engine::plugin::{self, Description};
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

impl Package {
    pub(crate) fn new(bytes: Vec<u8>, signature: Option<String>) -> Self {
        let signature = signature.filter(|signature| signature.len() <= SIGNATURE_LIMIT);
        Self { sha256: text::sha256(&bytes), bytes, signature }
    }

    /// Fails for bytes that are not a plugin.
    pub(crate) fn description(&self) -> Result<Description> {
        Ok(plugin::inspect(&self.bytes)?.description.unwrap_or_default())
    }

    /// Checks it against a hook's pin and keys.
    pub(crate) fn verify(&self, hook: &Hook) -> Result<()> {
        let module = hook.entry().module.as_deref().unwrap_or_default();
        if let Some(pinned) = pin(hook).filter(|pinned| *pinned != self.sha256) {
            bail!(
                "{module} has the sha256 {}, not the pinned {pinned}; `hookbox update` reviews a new version",
                self.sha256
            );
        }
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
