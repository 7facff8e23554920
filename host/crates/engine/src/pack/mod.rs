//! Puts the packs that a settings file includes into that file. It reads only what `add`, `update`,
//! `sync` or `trust` has verified and stored, and never a pack itself.

mod record;

pub use crate::settings::Included;
pub use record::Record;

use crate::settings::parse::{self, HOOK_LIMIT, Listed, SettingsFile};
use crate::settings::{Definition, Entry, EntryKind, Layer, ListedException, OnFailure, Root, defaults};
use crate::store::Dirs;
use crate::store::files::Stamp;
use hookbox_common::{Error, Result, bail, error};
use std::path::{Path, PathBuf};

/// Starts the `module` of the hooks that stand in for a pack that cannot be used.
const STAND_IN: &str = "include:";

/// Puts each pack's hooks before the file's own, and its root keys into `file.packs`. `earlier_keys`
/// are the `trustedKeys` of the layers before. Returns the files that the result depends on.
pub fn include(
    file: &mut SettingsFile,
    path: &Path,
    layer: Layer,
    earlier_keys: &[Vec<String>],
    dirs: &Dirs,
) -> Vec<(PathBuf, Option<Stamp>)> {
    let mut watched = Vec::new();
    if file.packs.is_empty() {
        return watched;
    }
    let trusted_keys = trusted_keys(file, layer, earlier_keys);
    let mut packs = std::mem::take(&mut file.packs);
    let mut hooks = Vec::new();
    for pack in &mut packs {
        let room = HOOK_LIMIT.saturating_sub(file.hooks.len() + hooks.len());
        match read(pack, path, &trusted_keys, room, dirs, &mut watched) {
            Ok(parts) => {
                for part in parts {
                    hooks.extend(merge(part, pack, file, path, layer));
                }
            }
            Err(fault) => {
                hooks.extend(stand_ins(pack, &fault));
                pack.fault = Some(fault);
            }
        }
    }
    // Of these keys only one value can count: the file's own, or else the last pack's.
    for root in packs.iter().flat_map(|pack| &pack.roots).rev() {
        file.root.log = file.root.log.or(root.log);
        file.root.undo = file.root.undo.or(root.undo);
    }
    hooks.append(&mut file.hooks);
    file.hooks = hooks;
    file.packs = packs;
    watched
}

/// The lists of keys by which a file's packs must be signed. No pack vouches for itself.
pub fn trusted_keys(file: &SettingsFile, layer: Layer, earlier_keys: &[Vec<String>]) -> Vec<Vec<String>> {
    let mut lists = earlier_keys.to_vec();
    if Root::counts_in("trustedKeys", layer) {
        lists.extend(file.root.trusted_keys.clone());
    }
    lists
}

/// Whether a hook only stands in for a pack that cannot be used.
pub fn is_stand_in(definition: &Definition) -> bool {
    definition.pack.is_some() && definition.entry.module.as_deref().is_some_and(|module| module.starts_with(STAND_IN))
}

/// Parses a pack's settings, and fails on their first mistake. `path` is for messages.
pub fn parse_settings(path: &Path, text: &str) -> Result<SettingsFile> {
    let file = parse::parse(path, text)?;
    if let Some(choices) = &file.root.defaults {
        defaults::validate(choices, path)?;
    }
    let of_hooks = file.hooks.iter().filter_map(|listed| listed.fault.as_ref());
    let of_packs = file.packs.iter().filter_map(|pack| pack.fault.as_ref());
    if let Some(mistake) = file.problems.iter().chain(of_hooks).chain(of_packs).next() {
        return Err(mistake.clone());
    }
    Ok(file)
}

/// The settings of the packs that a pack includes, and then its own.
fn read(
    pack: &Included,
    path: &Path,
    trusted_keys: &[Vec<String>],
    room: usize,
    dirs: &Dirs,
    watched: &mut Vec<(PathBuf, Option<Stamp>)>,
) -> Result<Vec<SettingsFile>> {
    if let Some(fault) = &pack.fault {
        return Err(fault.clone());
    }
    let mut attempt = || {
        let pin = pack.include.pin()?;
        let place = dirs.pack_record(&pin);
        watched.push((place.clone(), Stamp::of(&place).ok()));
        let record = Record::load(dirs, &pin)?;
        record.check_signers(trusted_keys)?;
        let parse = |text: &String| parse_settings(Path::new("settings.json"), text);
        let parts = record.settings.iter().map(parse).collect::<Result<Vec<_>>>()?;
        if parts.iter().map(|part| part.hooks.len()).sum::<usize>() > room {
            bail!("with it, the file has more than the limit of {HOOK_LIMIT} hooks");
        }
        Ok(parts)
    };
    attempt().map_err(|fault: Error| {
        fault.preceded_by(&format!(
            "{}:{}: the pack `{}` cannot be used: ",
            path.display(),
            pack.line,
            pack.include.name()
        ))
    })
}

/// Notes the root keys of one of a pack's settings, and returns its hooks.
fn merge(part: SettingsFile, pack: &mut Included, file: &mut SettingsFile, path: &Path, layer: Layer) -> Vec<Listed> {
    let name = pack.include.name();
    for (key, _) in part.keys.iter().filter(|(key, _)| !Root::counts_in(key, layer)) {
        let warning = format!(
            "`{key}` in the pack `{name}` is ignored here; it counts only if the system or user settings include the pack"
        );
        file.warnings.push(error!("{}:{}", path.display(), pack.line).with_detail(warning));
    }
    pack.roots.push(part.root);
    let of_pack = |listed| ListedException { line: pack.line, pack: Some(name.clone()), ..listed };
    file.exceptions.extend(part.exceptions.into_iter().map(of_pack));
    let mut hooks = part.hooks;
    for listed in &mut hooks {
        listed.line = pack.line;
        listed.definition.pack = Some(name.clone());
    }
    hooks
}

/// Nobody knows what the pack would have judged, so tools are blocked. A prompt goes through, with a warning.
fn stand_ins(pack: &Included, fault: &Error) -> [Listed; 2] {
    [("BeforeTool", None), ("BeforeAgent", Some(OnFailure::Warn))].map(|(event, on_failure)| {
        let entry = Entry {
            kind: EntryKind::Wasm,
            name: Some(pack.include.name()),
            module: Some(format!("{STAND_IN}{}", pack.include.source)),
            sha256: pack.include.pin().ok(),
            on_failure,
            ..Entry::default()
        };
        let definition =
            Definition { event: event.into(), pack: Some(pack.include.name()), entry, ..Definition::default() };
        Listed { definition, line: pack.line, fault: Some(fault.clone()) }
    })
}
