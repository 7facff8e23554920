//! A pack together with the packs that it includes, and how that is kept on a machine.

use super::archive::SIZE_LIMIT_MIB;
use super::contents::Pack;
use crate::packages::package::Package;
use anyhow::{Context, Result, bail, ensure};
use hookbox_engine::pack::Record;
use hookbox_engine::settings::Include;
use hookbox_engine::settings::module::{self, Source};
use hookbox_engine::store::Dirs;
use std::path::Path;

/// The most packs that one may include, directly or not.
const INCLUDE_LIMIT: usize = 16;

pub(crate) struct Resolved {
    pub package: Package,
    pub pack: Pack,
    parts: Parts,
}

/// What has been gathered from a pack and those that it includes.
#[derive(Default)]
struct Parts {
    /// Each one's settings, with the included before the including.
    settings: Vec<String>,
    plugins: Vec<Package>,
    /// Those that came from an address.
    fetched: Vec<Package>,
    /// The digests of the included packs. One that is reached in two ways counts once.
    included: Vec<String>,
    /// The `trustedKeys` that they set.
    keys: Vec<String>,
}

/// A pack on the way down to an included one.
struct Step {
    name: String,
    source: String,
}

impl Resolved {
    /// Opens a pack that came from `source`, and fetches what it includes by address and is not here yet.
    pub(crate) fn new(package: Package, source: &str, dirs: &Dirs) -> Result<Self> {
        let pack = Pack::open(&package.bytes)?;
        let mut parts = Parts::default();
        parts.add(&pack, &mut vec![Step { name: pack.about.name.clone(), source: source.into() }], dirs)?;
        Ok(Self { package, pack, parts })
    }

    /// Does the same for a pack whose signature must be by one key of each list. That is checked first.
    pub(in crate::packages) fn signed(
        package: Package,
        source: &str,
        keys: &[Vec<String>],
        dirs: &Dirs,
    ) -> Result<Self> {
        module::verify(&package.bytes, package.signature.as_deref(), keys).with_context(|| source.to_owned())?;
        Self::new(package, source, dirs).with_context(|| source.to_owned())
    }

    /// Makes sure that a pinned pack is ready for events. It uses no network if an intact copy is here.
    pub(in crate::packages) fn sync(include: &Include, file: &Path, keys: &[Vec<String>], dirs: &Dirs) -> Result<Self> {
        let source = Source::parse(&include.source, file.parent().unwrap_or(file))?;
        let package = pinned(include, &source, keys, dirs)?;
        let resolved = Self::signed(package, &include.source, keys, dirs)?;
        resolved.keep(keys, dirs)?;
        Ok(resolved)
    }

    /// The settings of the packs that it includes, and then its own.
    pub(crate) fn settings(&self) -> &[String] {
        &self.parts.settings
    }

    /// Keeps it, with a note of which of these keys, and of those that it sets itself, have signed it.
    pub(in crate::packages) fn keep(&self, keys: &[Vec<String>], dirs: &Dirs) -> Result<()> {
        let Package { bytes, signature, .. } = &self.package;
        let has_signed = |key: &&String| module::verify(bytes, signature.as_deref(), &[vec![key.to_string()]]).is_ok();
        self.keep_signed_by(keys.iter().flatten().chain(&self.parts.keys).filter(has_signed), dirs)
    }

    /// Keeps it in throwaway folders as if its own `trustedKeys` had signed it, since it is tried before it is signed.
    pub(crate) fn keep_for_trial(&self, dirs: &Dirs) -> Result<()> {
        self.keep_signed_by(self.parts.keys.iter(), dirs)
    }

    fn keep_signed_by<'a>(&self, signers: impl Iterator<Item = &'a String>, dirs: &Dirs) -> Result<()> {
        let signers: Vec<String> = signers.map(|key| key.trim().into()).collect();
        for pack in self.parts.fetched.iter().chain([&self.package]) {
            module::keep_at(&dirs.pack(&pack.sha256), &pack.bytes, pack.signature.as_deref())?;
        }
        for plugin in &self.parts.plugins {
            // Nobody has checked this signature, so it must not replace one that may be in use.
            let is_first = module::read_signature(&dirs.module(&plugin.sha256)).is_none();
            let signature = if is_first { plugin.signature.as_deref() } else { None };
            module::keep(dirs, &plugin.bytes, signature)?;
            module::add_pack_signers(dirs, &plugin.sha256, &signers)?;
        }
        // Events go by the record, so it comes last.
        Ok(Record { signers, settings: self.parts.settings.clone() }.save(dirs, &self.package.sha256)?)
    }
}

/// The kept copy of a pinned pack if that will do, and else what its source has under that digest.
fn pinned(include: &Include, source: &Source, keys: &[Vec<String>], dirs: &Dirs) -> Result<Package> {
    let pin = include.pin()?;
    if let Ok(kept) = Package::fetch(&Source::File(dirs.pack(&pin)), None, SIZE_LIMIT_MIB)
        && kept.sha256 == pin
        && module::verify(&kept.bytes, kept.signature.as_deref(), keys).is_ok()
    {
        return Ok(kept);
    }
    let package = Package::fetch(source, Some(&pin), SIZE_LIMIT_MIB)?;
    package.check_pin(&include.source, Some(&pin))?;
    Ok(package)
}

impl Parts {
    /// `way` leads from the outermost pack to this one.
    fn add(&mut self, pack: &Pack, way: &mut Vec<Step>, dirs: &Dirs) -> Result<()> {
        for include in pack.includes() {
            self.include(pack, include, way, dirs).with_context(|| format!("cannot include {}", include.source))?;
        }
        let (settings, plugins) = pack.standalone_settings()?;
        self.settings.push(settings);
        self.plugins.extend(plugins);
        self.keys.extend(pack.settings.root.trusted_keys.iter().flatten().cloned());
        Ok(())
    }

    /// The outer pack pins the inner one, so its signature covers both.
    fn include(&mut self, outer: &Pack, include: &Include, way: &mut Vec<Step>, dirs: &Dirs) -> Result<()> {
        let source = Source::parse(&include.source, Path::new(""))?;
        let is_address = matches!(source, Source::Remote(_));
        let package = if is_address {
            ensure!(way.iter().all(|step| step.source != include.source), "it includes itself, which is a cycle");
            ensure!(include.sha256.is_some(), "it needs a `sha256`");
            pinned(include, &source, &[], dirs)?
        } else {
            outer.carried(&include.source)?
        };
        package.check_pin(&include.source, include.sha256.as_deref())?;
        let pack = Pack::open(&package.bytes)?;
        let name = &pack.about.name;
        if !name.is_empty() && way.iter().any(|step| step.name == *name) {
            bail!("the pack `{name}` would include a version of itself, which is a cycle");
        }
        if self.included.contains(&package.sha256) {
            return Ok(());
        }
        ensure!(self.included.len() < INCLUDE_LIMIT, "that is more than the limit of {INCLUDE_LIMIT} included packs");
        self.included.push(package.sha256.clone());
        way.push(Step { name: name.clone(), source: include.source.clone() });
        self.add(&pack, way, dirs)?;
        way.pop();
        if is_address {
            self.fetched.push(package);
        }
        Ok(())
    }
}
