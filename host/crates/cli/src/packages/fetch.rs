//! Gets a package from a file, a built-in, a web address or a registry.

use super::download;
use super::package::{Package, pin};
use super::registry::Repository;
use crate::disk;
use anyhow::{Context, Result, bail};
use hookbox_common::text;
use hookbox_engine::settings::Hook;
use hookbox_engine::settings::module::{self, Module, Source};
use hookbox_engine::store::{Dirs, files};
use oci_client::RegistryOperation;
use reqwest::Url;
use std::path::Path;

/// Those who run a plugin set the real limit on its size.
const AUTHOR_LIMIT_MIB: u32 = 1024;

impl Package {
    /// What a source holds now. A registry is asked for the `pinned` digest, if there is one.
    pub(crate) fn fetch(source: &Source, pinned: Option<&str>, limit_mib: u32) -> Result<Self> {
        match source {
            Source::Builtin(builtin) => Ok(Self::new(builtin.bytes.into(), None)),
            Source::File(path) => Self::read(path, limit_mib),
            Source::Packed(module) => bail!("{module} comes only with its pack"),
            Source::Remote(address) => {
                if address.parse().is_ok_and(|url: Url| url.password().is_some()) {
                    bail!("an address must not hold a password, since it goes into the settings");
                }
                let fetching = async {
                    match address.strip_prefix("oci://") {
                        Some(name) => {
                            Repository::open(name, RegistryOperation::Pull).await?.pull(pinned, limit_mib).await
                        }
                        None => Self::download(address.parse()?, limit_mib).await,
                    }
                };
                crate::runtime::block_on(fetching)?.with_context(|| format!("cannot fetch {address}"))
            }
        }
    }

    fn read(path: &Path, limit_mib: u32) -> Result<Self> {
        let bytes = files::read(path, (limit_mib as usize) << 20);
        Ok(Self::new(bytes.with_context(|| disk::cannot_read(path))?, module::read_signature(path)))
    }

    /// Reads a file or a built-in for its author, and what `open` makes of it. Nothing runs.
    pub(crate) fn inspect<T>(source: &Source, open: fn(&Self) -> Result<T>) -> Result<(Self, T)> {
        let name = match source {
            Source::Builtin(builtin) => builtin.name.into(),
            Source::File(path) => path.to_string_lossy(),
            Source::Remote(address) | Source::Packed(address) => {
                bail!("{address} is an address, and this takes a file or `builtin:NAME`")
            }
        };
        let package = Self::fetch(source, None, AUTHOR_LIMIT_MIB)?;
        let opened = open(&package).with_context(|| name.into_owned())?;
        Ok((package, opened))
    }

    async fn download(url: Url, limit_mib: u32) -> Result<Self> {
        let get = async |url, limit_mib| download::body(download::send(download::get(url)?).await?, limit_mib).await;
        let mut beside = url.clone();
        beside.set_path(&format!("{}.minisig", url.path()));
        let bytes = get(url, limit_mib).await?;
        // Servers say "no such file" in many ways, and some of them look like success.
        let signature = get(beside, 1).await.ok().map(|bytes| text::decode(&bytes).into_owned());
        Ok(Self::new(bytes, signature.filter(|signature| minisign_verify::Signature::decode(signature).is_ok())))
    }
}

/// Downloads a hook's remote module, unless an intact copy is here already.
pub(crate) fn fetch_pinned(hook: &Hook, dirs: &Dirs) -> Result<()> {
    if !hook.is_wasm() || hook.fault.is_some() {
        return Ok(());
    }
    let source = Source::of(hook)?;
    if !matches!(source, Source::Remote(_)) || Module::of(hook, dirs)?.read().is_ok() {
        return Ok(());
    }
    Package::fetch(&source, pin(hook).as_deref(), hook.entry().limits.module_mib)?.keep(hook, dirs)
}
