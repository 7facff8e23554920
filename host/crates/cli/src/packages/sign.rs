//! `hookbox plugin keygen` and `hookbox plugin sign`. Keys and signatures are minisign's.

use super::package::Package;
use crate::disk::cannot_write;
use crate::ui::{self, GOOD};
use anyhow::{Context, Result, bail};
use hookbox_common::{paths, text};
use hookbox_engine::settings::module::{self, Source};
use hookbox_engine::store::files;
use minisign::{KeyAlgorithm, KeyPair, PublicKey, SecretKey, SecretKeyBox};
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const PASSWORD_VARIABLE: &str = "HOOKBOX_KEY_PASSWORD";
const KEY_LIMIT: usize = 16 << 10;
/// Starts the signed comment, so that `push` can spot a stale signature without any key.
const DIGEST_LABEL: &str = "sha256:";

#[derive(clap::Args)]
struct KeyFile {
    /// The secret key. Its password is asked for, or taken from HOOKBOX_KEY_PASSWORD
    /// [default: ~/.minisign/minisign.key]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
}

impl KeyFile {
    fn path(&self) -> Result<PathBuf> {
        let standard = || paths::home().join(".minisign").join("minisign.key");
        Ok(std::path::absolute(self.key.clone().unwrap_or_else(standard))?)
    }
}

/// `None` has the library ask on the terminal.
fn password() -> Result<Option<String>> {
    match std::env::var(PASSWORD_VARIABLE) {
        Err(_) if !io::stdin().is_terminal() => {
            bail!("the key needs a password and there is no terminal to ask on; set {PASSWORD_VARIABLE}")
        }
        password => Ok(password.ok()),
    }
}

/// Make a key pair for signing plugins
#[derive(clap::Args)]
pub(crate) struct Keygen {
    #[command(flatten)]
    key: KeyFile,
    /// Leave the secret key unencrypted, for a CI system's secret store
    #[arg(long)]
    no_password: bool,
}

impl Keygen {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        let secret = self.key.path()?;
        let public = secret.with_extension("pub");
        if secret == public {
            bail!("--key names the secret key, so it cannot end in .pub");
        }
        if let Some(taken) = [&secret, &public].into_iter().find(|path| path.exists()) {
            bail!("{} exists already, and a key is never replaced; name another with --key", taken.display());
        }
        let pair = if self.no_password {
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
}

fn create_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    files::create_private_folder(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    Ok(file.persist_noclobber(path).map(drop)?)
}

fn show_setting(key: &PublicKey) {
    ui::say(format_args!("To demand this key, put this in the settings: \"trustedKeys\": [\"{}\"]", key.to_base64()));
}

/// Sign a plugin. The signature goes beside it, as FILE.minisig
#[derive(clap::Args)]
pub(crate) struct Sign {
    /// The .wasm file
    file: PathBuf,
    #[command(flatten)]
    key: KeyFile,
}

impl Sign {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        let (package, _) = Package::inspect(&Source::File(self.file.clone()))?;
        let path = self.key.path()?;
        let secret = read_key(&path).with_context(|| format!("cannot use the secret key {}", path.display()))?;
        let public = PublicKey::from_secret_key(&secret)?;
        let comment = format!("{DIGEST_LABEL}{}", package.sha256);
        let signature = minisign::sign(Some(&public), &secret, &package.bytes[..], Some(&comment), None)?;
        let beside = module::signature_path(&self.file);
        fs::write(&beside, signature.to_bytes()).with_context(|| cannot_write(&beside))?;
        ui::line(&[(GOOD, &format_args!("Wrote {}.", beside.display()))]);
        show_setting(&public);
        Ok(ExitCode::SUCCESS)
    }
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
