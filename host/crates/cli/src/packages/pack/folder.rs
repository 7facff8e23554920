//! Gathers a pack's files from its source folder. Whatever else lies there stays out.

use super::archive::{self, Files};
use super::contents::{ABOUT, CASES, Pack, SETTINGS};
use crate::disk;
use anyhow::{Context, Result, bail, ensure};
use hookbox_common::{paths, text};
use hookbox_engine::settings::parse::{SettingsFile, jsonc};
use hookbox_engine::settings::{Entry, Root};
use hookbox_engine::store::files;
use std::path::Path;
use walkdir::WalkDir;

impl Pack {
    pub(crate) fn gather(folder: &Path) -> Result<Self> {
        let mut files = Files::new();
        add_text(&mut files, folder, SETTINGS)?;
        if is_there(folder, ABOUT) {
            add_text(&mut files, folder, ABOUT)?;
        }
        for path in case_files(folder)? {
            add_text(&mut files, folder, &path)?;
        }
        let mut pack = Self::new(files, folder)?;
        for path in pack.named_files()? {
            ensure!(!folder.join(&path).is_dir(), "`{path}` is a folder; pack it first, and name that file");
            let bytes = read(folder, &path)?;
            let signature = format!("{path}.minisig");
            add(&mut pack.files, path, bytes)?;
            if is_there(folder, &signature) {
                add_text(&mut pack.files, folder, &signature)?;
            }
        }
        check_root_keys(&pack.settings)?;
        for listed in &pack.settings.hooks {
            if let Some(script) = own_script(&listed.definition.entry, folder) {
                bail!(
                    "{}:{}: this hook names `{script}`, but a pack holds no scripts, and its commands run in the \
                     project; write a plugin, or name a program that each machine has",
                    folder.join(SETTINGS).display(),
                    listed.line
                );
            }
        }
        Ok(pack)
    }
}

/// A misspelt restriction would restrict nothing, on every machine that includes the pack.
fn check_root_keys(settings: &SettingsFile) -> Result<()> {
    for (key, line) in &settings.keys {
        if let Some(near) = text::nearest(key, Root::KEYS.into_iter().chain(Root::HOOK_KEYS)) {
            ensure!(near == key, "{SETTINGS}:{line}: `{key}` would be ignored; did you mean `{near}`?");
        }
    }
    for key in settings.root.trusted_keys.iter().flatten() {
        let is_key = minisign_verify::PublicKey::from_base64(key.trim()).is_ok();
        ensure!(is_key, "`{key}` in `trustedKeys` is not a minisign public key");
    }
    Ok(())
}

fn is_there(folder: &Path, path: &str) -> bool {
    folder.join(path).symlink_metadata().is_ok()
}

fn case_files(folder: &Path) -> Result<Vec<String>> {
    let mut found = Vec::new();
    if !is_there(folder, CASES) {
        return Ok(found);
    }
    let is_visible = |entry: &walkdir::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
    for entry in WalkDir::new(folder.join(CASES)).follow_root_links(false).into_iter().filter_entry(is_visible) {
        let entry = entry.with_context(|| disk::cannot_read(&folder.join(CASES)))?;
        let path = paths::portable(entry.path().strip_prefix(folder)?);
        if entry.path_is_symlink() {
            return Err(archive::link(&path));
        }
        if !entry.file_type().is_dir() && [".json", ".jsonc"].iter().any(|end| path.to_lowercase().ends_with(end)) {
            found.push(path);
            archive::check_count(found.len())?;
        }
    }
    Ok(found)
}

fn read(folder: &Path, path: &str) -> Result<Vec<u8>> {
    let mut on_the_way = Path::new(path).ancestors().filter(|part| !part.as_os_str().is_empty());
    if let Some(link) = on_the_way.find(|part| folder.join(part).is_symlink()) {
        return Err(archive::link(&paths::portable(link)));
    }
    let file = folder.join(path);
    files::read(&file, archive::SIZE_LIMIT).with_context(|| disk::cannot_read(&file))
}

/// Checkouts of one commit differ in their line ends, and must give the same pack.
fn add_text(files: &mut Files, folder: &Path, path: &str) -> Result<()> {
    let bytes = read(folder, path)?;
    let text = jsonc::decode(&folder.join(path), &bytes)?.replace("\r\n", "\n");
    add(files, path.into(), text.into_bytes())
}

fn add(files: &mut Files, path: String, bytes: Vec<u8>) -> Result<()> {
    files.insert(path, bytes);
    archive::check_count(files.len())?;
    archive::check_size(files.values().map(|bytes| bytes.len() as u64).sum())
}

/// A file of the folder that a hook's command names. Once the pack is in use, that name would mean
/// whatever a project has put there.
fn own_script<'a>(entry: &'a Entry, folder: &Path) -> Option<&'a str> {
    let commands = entry.command.iter().chain(&entry.command_windows).chain(entry.args.iter().flatten());
    let texts = commands.chain(entry.grants().run.values().flatten());
    let mut words = texts.flat_map(|text| text.split(|c: char| c.is_whitespace() || "\"'`;|&()<>=".contains(c)));
    let start = folder.join(entry.cwd.as_deref().unwrap_or_default());
    words.find(|word| archive::inside(word).is_ok_and(|path| start.join(path).is_file()))
}
