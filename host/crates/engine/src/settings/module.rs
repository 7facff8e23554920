//! Finds and verifies the bytes of a wasm hook.

use super::{Hook, ModulePin, Standing};
use crate::store::Dirs;
use crate::store::files::{self, Stamp};
use hookbox_common::{Context, Result, bail, error, paths, text};
use std::borrow::Cow;
use std::path::{Path, PathBuf};

const SIGNATURE_LIMIT: usize = 16 << 10;
/// Starts the `module` of a plugin that came in a pack.
pub const PACKED: &str = "pack:";
/// `minisign -l` and old versions sign the bytes themselves, not their hash. That is no weaker.
const ALLOW_LEGACY: bool = true;

/// A plugin that is built from this repository and embedded in Hookbox.
#[derive(Debug)]
pub struct Builtin {
    /// What follows `builtin:`.
    pub name: &'static str,
    /// The digest of `bytes`.
    pub sha256: &'static str,
    /// The component.
    pub bytes: &'static [u8],
}

/// Every embedded plugin.
pub static BUILTINS: &[Builtin] = include!(concat!(env!("OUT_DIR"), "/builtins.rs"));

/// What an entry's `module` names.
#[derive(Debug, Clone)]
pub enum Source {
    /// `builtin:NAME`.
    Builtin(&'static Builtin),
    /// A file on this machine.
    File(PathBuf),
    /// An address, which only `add`, `update`, `sync` and `trust` ever fetch.
    Remote(String),
    /// `pack:PATH`, a plugin that was stored with the pack that holds it.
    Packed(String),
}

impl Source {
    /// Reads a `module` value. A relative path starts at `base`.
    pub fn parse(module: &str, base: &Path) -> Result<Self> {
        if let Some(name) = module.strip_prefix("builtin:") {
            let names = BUILTINS.iter().map(|builtin| builtin.name);
            let found = BUILTINS.iter().find(|builtin| builtin.name == name);
            let unknown = || error!("there is no built-in plugin `{name}`{}", text::suggestion(name, names));
            return found.map(Self::Builtin).ok_or_else(unknown);
        }
        if module.starts_with(PACKED) {
            return Ok(Self::Packed(module.into()));
        }
        Ok(match module.split_once("://") {
            Some(("oci" | "https" | "http", _)) => Self::Remote(module.into()),
            Some((scheme, _)) => bail!("a module cannot come from `{scheme}://`, only from `oci://` or `https://`"),
            None => Self::File(paths::absolute(module, base, &paths::home()).components().collect()),
        })
    }

    /// What a hook's entry names.
    pub fn of(hook: &Hook) -> Result<Self> {
        let base = hook.origin.file.parent().unwrap_or(Path::new(""));
        Self::parse(hook.entry().module.as_deref().unwrap_or_default(), base)
    }
}

/// The bytes that a hook runs, and what they must satisfy.
#[derive(Debug, Clone)]
pub enum Module {
    /// An embedded plugin.
    Builtin(&'static Builtin),
    /// The entry's own file, or Hookbox's copy of an approved or fetched one.
    File {
        /// Where it is.
        path: PathBuf,
        /// The digest that it must have.
        sha256: Option<String>,
        /// Hookbox's copy of the pinned bytes, which runs if the file has gone or changed.
        copy: Option<PathBuf>,
        /// It must be signed by one key of each list.
        trusted_keys: Vec<Vec<String>>,
        /// Whether it came in a pack, whose signers count as its own.
        is_packed: bool,
        /// Its greatest size.
        limit: usize,
        /// What the user can do if it is missing.
        remedy: &'static str,
    },
}

impl Module {
    /// Locates a hook's module. The disk is touched only to choose among several approved ones.
    pub fn of(hook: &Hook, dirs: &Dirs) -> Result<Self> {
        let pinned = hook.entry().sha256.as_ref().map(|digest| digest.to_lowercase());
        let source = Source::of(hook)?;
        let newest = hook.pins().first().and_then(|pins| pins.module.as_ref());
        let approved = if hook.pins().len() > 1 { approved_pin_of_file(hook).or(newest) } else { newest };
        // What a project's hook runs is for its approval to say.
        let may_use_copy = matches!((&source, &hook.standing), (Source::File(_), Standing::Trusted));
        let copy = if may_use_copy { pinned.as_ref().map(|pinned| dirs.module(pinned)) } else { None };
        let is_packed = matches!(source, Source::Packed(_));
        let (path, sha256, remedy) = match (source, approved, pinned) {
            (Source::Builtin(builtin), _, Some(pinned)) if pinned != builtin.sha256 => {
                bail!("builtin:{} has the sha256 {}, not {pinned}", builtin.name, builtin.sha256)
            }
            (Source::Builtin(builtin), ..) => return Ok(Self::Builtin(builtin)),
            (Source::File(_), Some(approved), _) => {
                (dirs.module(&approved.sha256), Some(approved.sha256.clone()), "; run `hookbox trust` again")
            }
            (Source::File(path), None, pinned) => (path, pinned, ""),
            (Source::Remote(_) | Source::Packed(_), _, Some(pinned)) => {
                (dirs.module(&pinned), Some(pinned), "; run `hookbox sync` to fetch it")
            }
            (Source::Remote(address) | Source::Packed(address), _, None) => {
                bail!("{address} needs a `sha256`, which `hookbox add` writes")
            }
        };
        Ok(Self::File {
            path,
            sha256,
            copy,
            trusted_keys: hook.origin.trusted_keys.clone(),
            is_packed,
            limit: (hook.entry().limits.module_mib as usize) << 20,
            remedy,
        })
    }

    /// The state of its file. A built-in has none.
    pub(crate) fn stamp(&self) -> Result<Option<Stamp>> {
        match self {
            Self::Builtin(_) => Ok(None),
            Self::File { path, copy, remedy, .. } => Stamp::of(path)
                .or_else(|fault| copy.as_ref().and_then(|copy| Stamp::of(copy).ok()).ok_or(fault))
                .map(Some)
                .map_err(|fault| error!("cannot read the module {} ({fault}){remedy}", path.display())),
        }
    }

    /// Its bytes, checked against its digest and keys, and the state of the file that held them.
    pub fn read(&self) -> Result<(Cow<'static, [u8]>, Option<Stamp>)> {
        let (path, copy) = match self {
            Self::Builtin(builtin) => return Ok((builtin.bytes.into(), None)),
            Self::File { path, copy, .. } => (path, copy),
        };
        let stamp = self.stamp()?;
        self.read_from(path).or_else(|fault| {
            let (bytes, _) = copy.as_ref().and_then(|copy| self.read_from(copy).ok()).ok_or(fault)?;
            // The pin decides the bytes, so they are right for any state of the file.
            Ok((bytes, stamp))
        })
    }

    fn read_from(&self, path: &Path) -> Result<(Cow<'static, [u8]>, Option<Stamp>)> {
        let (sha256, trusted_keys, is_packed, limit, remedy) = match self {
            Self::Builtin(builtin) => return Ok((builtin.bytes.into(), None)),
            Self::File { sha256, trusted_keys, is_packed, limit, remedy, .. } => {
                (sha256, trusted_keys, *is_packed, *limit, *remedy)
            }
        };
        let (bytes, stamp) = Stamp::read(path, limit).map_err(|fault| {
            let key = if fault.to_string().contains("limit") { "; `limits.moduleMiB` raises it" } else { "" };
            error!("cannot read the module {} ({fault}){key}", path.display())
        })?;
        if let Some(wanted) = sha256 {
            let actual = text::sha256(&bytes);
            if actual != *wanted {
                let remedy =
                    if remedy.is_empty() { "; if you changed it, `hookbox update` pins it anew" } else { remedy };
                bail!("{} has the sha256 {actual}, not the pinned {wanted}{remedy}", path.display());
            }
        }
        if !trusted_keys.is_empty() {
            // A pack's signature covers the plugins in it.
            let signers = if is_packed { pack_signers(path) } else { Vec::new() };
            let unmet: Vec<_> = trusted_keys.iter().filter(|keys| !has_signer(keys, &signers)).cloned().collect();
            verify(&bytes, read_signature(path).as_deref(), &unmet).context(path.display())?;
        }
        Ok((bytes.into(), Some(stamp)))
    }
}

/// The approval that the hook's module has as it is now, if it is a file.
pub(crate) fn approved_pin_of_file(hook: &Hook) -> Option<&ModulePin> {
    let Ok(Source::File(path)) = Source::of(hook) else {
        return None;
    };
    let mut pins = hook.pins().iter().filter_map(|pins| pins.module.as_ref());
    let stamp = Stamp::of(&path).ok()?;
    if let Some(pin) = pins.clone().find(|pin| pin.stamp == Some(stamp)) {
        return Some(pin);
    }
    let digest = text::sha256(files::read(&path, (hook.entry().limits.module_mib as usize) << 20).ok()?);
    pins.find(|pin| pin.sha256 == digest)
}

impl std::fmt::Display for Module {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Builtin(builtin) => write!(formatter, "builtin:{}", builtin.name),
            Self::File { path, .. } => path.display().fmt(formatter),
        }
    }
}

/// Where minisign keeps a file's signature.
pub fn signature_path(module: &Path) -> PathBuf {
    module.with_added_extension("minisig")
}

/// The signature beside a module, if there is one.
pub fn read_signature(module: &Path) -> Option<String> {
    let bytes = files::read(&signature_path(module), SIGNATURE_LIMIT).ok()?;
    Some(text::decode(&bytes).into())
}

/// Checks, offline, that one key of each list made the signature.
pub fn verify(bytes: &[u8], signature: Option<&str>, trusted_keys: &[Vec<String>]) -> Result<()> {
    for keys in trusted_keys {
        let Some(signature) = signature else {
            bail!("it has no signature, and `trustedKeys` demands one");
        };
        let signature = minisign_verify::Signature::decode(signature).context("its signature is unreadable")?;
        let mut is_signed = false;
        for key in keys {
            let key = minisign_verify::PublicKey::from_base64(key.trim())
                .context(format_args!("`{key}` in `trustedKeys` is not a minisign public key"))?;
            is_signed |= key.verify(bytes, &signature, ALLOW_LEGACY).is_ok();
        }
        if !is_signed {
            bail!("it is not signed by any of the `trustedKeys`, or has changed since it was signed");
        }
    }
    Ok(())
}

/// Whether a list of `trustedKeys` has one of the keys that are known to have signed something.
pub(crate) fn has_signer(keys: &[String], signers: &[String]) -> bool {
    keys.iter().any(|key| signers.iter().any(|signer| signer == key.trim()))
}

fn signers_path(module: &Path) -> PathBuf {
    module.with_added_extension("signers")
}

/// The keys that have signed a pack with this kept plugin in it.
fn pack_signers(module: &Path) -> Vec<String> {
    let bytes = files::read(&signers_path(module), SIGNATURE_LIMIT).unwrap_or_default();
    text::decode(&bytes).lines().map(String::from).collect()
}

/// Notes the keys that have signed a pack with the kept plugin of this digest in it.
pub fn add_pack_signers(dirs: &Dirs, sha256: &str, signers: &[String]) -> Result<()> {
    let module = dirs.module(sha256);
    let mut known = pack_signers(&module);
    let new: Vec<String> = signers.iter().filter(|signer| !known.contains(signer)).cloned().collect();
    if new.is_empty() {
        return Ok(());
    }
    known.extend(new);
    let path = signers_path(&module);
    files::write_private(&path, known.join("\n").as_bytes()).context(format_args!("cannot write {}", path.display()))
}

/// Keeps a copy of a plugin under its digest, which it returns.
pub fn keep(dirs: &Dirs, bytes: &[u8], signature: Option<&str>) -> Result<String> {
    let sha256 = text::sha256(bytes);
    keep_at(&dirs.module(&sha256), bytes, signature)?;
    Ok(sha256)
}

/// Keeps a plugin or a pack, with its signature beside it.
pub fn keep_at(path: &Path, bytes: &[u8], signature: Option<&str>) -> Result<()> {
    let failed = format!("cannot write {}", path.display());
    if let Some(signature) = signature {
        files::write_private(&signature_path(path), signature.as_bytes()).context(&failed)?;
    }
    if !files::read(path, bytes.len()).is_ok_and(|kept| kept == bytes) {
        files::write_private(path, bytes).context(&failed)?;
    }
    Ok(())
}
