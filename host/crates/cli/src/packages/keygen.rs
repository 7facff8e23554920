//! `hookbox plugin keygen`.

use super::keys::{KeyFile, password, show_setting};
use crate::disk::cannot_write;
use crate::ui::{self, GOOD};
use anyhow::{Context, Result, bail};
use hookbox_engine::store::files;
use minisign::{KeyAlgorithm, KeyPair};
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

/// Make a key pair for signing plugins
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    key: KeyFile,
    /// Leave the secret key unencrypted, for a CI system's secret store
    #[arg(long)]
    no_password: bool,
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let secret = args.key.path()?;
    let public = secret.with_extension("pub");
    if secret == public {
        bail!("--key names the secret key, so it cannot end in .pub");
    }
    if let Some(taken) = [&secret, &public].into_iter().find(|path| path.exists()) {
        bail!("{} exists already, and a key is never replaced; name another with --key", taken.display());
    }
    let pair = if args.no_password {
        KeyPair::generate_unencrypted_keypair(KeyAlgorithm::Ed25519)?
    } else {
        KeyPair::generate_encrypted_keypair(KeyAlgorithm::Ed25519, password()?)?
    };
    create_private(&secret, &pair.sk.to_box(None)?.to_bytes()).with_context(|| cannot_write(&secret))?;
    fs::write(&public, pair.pk.to_box()?.to_bytes()).with_context(|| cannot_write(&public))?;
    ui::line(&[(GOOD, &format_args!("Wrote the secret key {} and {}.", secret.display(), public.display()))]);
    show_setting(&pair.pk);
    Ok(ExitCode::SUCCESS)
}

fn create_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    files::create_private_folder(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    Ok(file.persist_noclobber(path).map(drop)?)
}
