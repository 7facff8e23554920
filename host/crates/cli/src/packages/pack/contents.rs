//! What a pack's files say.

use super::archive::{self, Files};
use crate::packages::package::Package;
use anyhow::{Context, Result, bail, ensure};
use hookbox_common::text;
use hookbox_engine::pack::parse_settings;
use hookbox_engine::settings::Include;
use hookbox_engine::settings::module::{PACKED, Source};
use hookbox_engine::settings::parse::{SIZE_LIMIT, SettingsFile, jsonc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::Path;

pub(super) const SETTINGS: &str = "settings.json";
pub(super) const ABOUT: &str = "pack.json";
pub(crate) const CASES: &str = "cases";

/// What a pack says about itself.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct About {
    pub name: String,
    pub version: String,
    pub description: String,
}

/// A pack whose files are intact and whose settings have no mistake.
pub(crate) struct Pack {
    pub about: About,
    pub(super) files: Files,
    pub(super) settings: SettingsFile,
    json: Value,
}

impl Pack {
    pub(crate) fn open(bytes: &[u8]) -> Result<Self> {
        let pack = Self::new(archive::decode(bytes)?, Path::new(""))?;
        for path in pack.named_files()? {
            pack.carried(&path)?;
        }
        Ok(pack)
    }

    /// `folder` is for messages.
    pub(super) fn new(files: Files, folder: &Path) -> Result<Self> {
        let mut about = About::default();
        if let Some(bytes) = files.get(ABOUT) {
            let path = folder.join(ABOUT);
            let text = jsonc::decode(&path, bytes)?;
            let reader = jsonc::Reader::new(&path, &text);
            if let Some(root) = reader.root()? {
                about = reader.typed(&root, |_, _| true)?;
            }
        }
        let path = folder.join(SETTINGS);
        let bytes = files.get(SETTINGS).with_context(|| format!("it has no {SETTINGS}"))?;
        ensure!(bytes.len() <= SIZE_LIMIT, "{SETTINGS} is larger than the limit of {}", text::size(SIZE_LIMIT));
        let text = jsonc::decode(&path, bytes)?;
        let settings = parse_settings(&path, &text)?;
        let reader = jsonc::Reader::new(&path, &text);
        let root = reader.root()?.with_context(|| format!("{} is empty", path.display()))?;
        let json = reader.value(&jsonc_parser::ast::Value::Object(root))?;
        Ok(Self { about, files, settings, json })
    }

    pub(crate) fn encode(&self) -> Result<Vec<u8>> {
        archive::encode(&self.files)
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub(crate) fn includes(&self) -> impl Iterator<Item = &Include> {
        self.settings.packs.iter().map(|pack| &pack.include)
    }

    /// The plugins and packs that its settings name, and that it must therefore hold.
    pub(super) fn named_files(&self) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        for entry in self.settings.hooks.iter().map(|listed| &listed.definition.entry) {
            let Some(module) = &entry.module else { continue };
            match Source::parse(module, Path::new(""))? {
                Source::File(_) => paths.push(archive::inside(module)?),
                Source::Remote(_) if entry.sha256.is_none() => bail!("{module} needs a `sha256`"),
                Source::Packed(_) => bail!("{module} is in another pack; `include` that"),
                Source::Remote(_) | Source::Builtin(_) => {}
            }
        }
        for include in self.includes() {
            if let Source::File(_) = Source::parse(&include.source, Path::new(""))? {
                let path = archive::inside(&include.source)?;
                ensure!(!path.is_empty() && path != SETTINGS, "it includes itself, which is a cycle");
                paths.push(path);
            }
        }
        Ok(paths)
    }

    /// A plugin or a pack in it, with the signature that lay beside that.
    pub(super) fn carried(&self, written: &str) -> Result<Package> {
        let path = archive::inside(written)?;
        let bytes = self.files.get(&path).with_context(|| format!("it names `{written}`, which it does not hold"))?;
        let signature = self.files.get(&format!("{path}.minisig")).map(|bytes| text::decode(bytes).into());
        Ok(Package::new(bytes.clone(), signature))
    }

    /// Its settings as one line that names no file and no other pack, and the plugins that this pins.
    pub(crate) fn standalone_settings(&self) -> Result<(String, Vec<Package>)> {
        let mut json = self.json.clone();
        let mut plugins: Vec<(String, Package)> = Vec::new();
        for entry in entries(&mut json) {
            let Some(module) = entry["module"].as_str() else { continue };
            if !matches!(Source::parse(module, Path::new(""))?, Source::File(_)) {
                continue;
            }
            let path = archive::inside(module)?;
            let place = match plugins.iter().position(|(known, _)| *known == path) {
                Some(place) => place,
                None => {
                    let plugin = self.carried(&path)?;
                    plugin.description().with_context(|| path.clone())?;
                    plugins.push((path.clone(), plugin));
                    plugins.len() - 1
                }
            };
            let plugin = &plugins[place].1;
            plugin.check_pin(&path, entry["sha256"].as_str())?;
            entry["module"] = format!("{PACKED}{path}").into();
            entry["sha256"] = plugin.sha256.clone().into();
        }
        if let Some(keys) = json.as_object_mut() {
            keys.shift_remove("include");
        }
        Ok((json.to_string(), plugins.into_iter().map(|(_, plugin)| plugin).collect()))
    }
}

/// Every hook under the key `hooks`.
fn entries(settings: &mut Value) -> impl Iterator<Item = &mut Value> {
    let events = settings.get_mut("hooks").and_then(Value::as_object_mut);
    let groups = events.into_iter().flat_map(|events| events.values_mut()).filter_map(Value::as_array_mut).flatten();
    groups.filter_map(|group| group.get_mut("hooks")?.as_array_mut()).flatten()
}
