//! What the commands that sign plugins share. Keys and signatures are minisign's.

use super::package::Package;
use crate::ui;
use anyhow::{Context, Result, bail};
use hookbox_common::paths;
use minisign::PublicKey;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

const PASSWORD_VARIABLE: &str = "HOOKBOX_KEY_PASSWORD";
/// Starts the signed comment, so that `push` can spot a stale signature without any key.
pub(super) const DIGEST_LABEL: &str = "sha256:";

#[derive(clap::Args)]
pub(super) struct KeyFile {
    /// The secret key. Its password is asked for, or taken from HOOKBOX_KEY_PASSWORD
    /// [default: ~/.minisign/minisign.key]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
}

impl KeyFile {
    pub(super) fn path(&self) -> Result<PathBuf> {
        let standard = || paths::home().join(".minisign").join("minisign.key");
        Ok(std::path::absolute(self.key.clone().unwrap_or_else(standard))?)
    }
}

/// `None` has the library ask on the terminal.
pub(super) fn password() -> Result<Option<String>> {
    match std::env::var(PASSWORD_VARIABLE) {
        Err(_) if !io::stdin().is_terminal() => {
            bail!("the key needs a password and there is no terminal to ask on; set {PASSWORD_VARIABLE}")
        }
        password => Ok(password.ok()),
    }
}

pub(super) fn show_setting(key: &PublicKey) {
    ui::say(format_args!("To demand this key, put this in the settings: \"trustedKeys\": [\"{}\"]", key.to_base64()));
}

/// Refuses a signature that is malformed, or that says it is for other bytes.
pub(super) fn check_fresh(package: &Package) -> Result<()> {
    let Some(signature) = &package.signature else {
        return Ok(());
    };
    let signature = minisign_verify::Signature::decode(signature).context("its signature is unreadable")?;
    if signature.trusted_comment().strip_prefix(DIGEST_LABEL).is_some_and(|signed| signed != package.sha256) {
        bail!("it has changed since it was signed; run `hookbox plugin sign` again");
    }
    Ok(())
}
