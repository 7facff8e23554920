//! `hookbox sign`.

use super::keys::{DIGEST_LABEL, KeyFile, password, show_setting};
use super::package::Package;
use crate::disk::cannot_write;
use crate::ui::{self, GOOD};
use anyhow::{Context, Result, bail};
use hookbox_common::text;
use hookbox_engine::settings::module::{self, Source};
use hookbox_engine::store::files;
use minisign::{KeyAlgorithm, PublicKey, SecretKey, SecretKeyBox};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const KEY_LIMIT: usize = 16 << 10;

/// Sign a plugin or a pack. The signature goes beside it, as FILE.minisig
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The .wasm or .hookpack file
    file: PathBuf,
    #[command(flatten)]
    key: KeyFile,
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let (package, _) = Package::inspect(&Source::File(args.file.clone()), Package::contents)?;
    let path = args.key.path()?;
    let secret = read_key(&path).with_context(|| format!("cannot use the secret key {}", path.display()))?;
    let public = PublicKey::from_secret_key(&secret)?;
    let comment = format!("{DIGEST_LABEL}{}", package.sha256);
    let signature = minisign::sign(Some(&public), &secret, &package.bytes[..], Some(&comment), None)?;
    let beside = module::signature_path(&args.file);
    fs::write(&beside, signature.to_bytes()).with_context(|| cannot_write(&beside))?;
    ui::line(&[(GOOD, &format_args!("Wrote {}.", beside.display()))]);
    show_setting(&public);
    Ok(ExitCode::SUCCESS)
}

fn read_key(path: &Path) -> Result<SecretKey> {
    if !path.exists() {
        bail!("there is no such file; `hookbox plugin keygen` makes a key");
    }
    let bytes = files::read(path, KEY_LIMIT)?;
    let boxed = || SecretKeyBox::from_string(text::decode(&bytes).trim());
    let key = match boxed()?.into_unencrypted_secret_key() {
        Err(fault) if fault.to_string().contains("encrypted") => boxed()?.into_secret_key(password()?)?,
        key => key?,
    };
    if key.algorithm() != KeyAlgorithm::Ed25519 {
        bail!("Hookbox verifies only Ed25519 signatures");
    }
    Ok(key)
}
