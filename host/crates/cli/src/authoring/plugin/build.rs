//! `hookbox plugin build`.

use super::folder::{DESCRIPTION, Folder, Language};
use super::toolchain;
use crate::disk::{Readers, Staged};
use crate::loaded::Settings;
use crate::ui;
use anyhow::{Context, Result};
use hookbox_common::{paths, text};
use hookbox_engine::settings::Hook;
use hookbox_engine::settings::module::Source;
use std::fs;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};
use wasm_encoder::{CustomSection, Section};

/// The component's last section, which holds the digest of what it was built from.
const SOURCES_SECTION: &str = "hookbox-sources";
/// Outside `src/`, the files that may go into a component.
const SOURCE_ENDINGS: [&str; 9] = [".ts", ".mts", ".js", ".mjs", ".cjs", ".json", ".py", ".wit", "requirements.txt"];
/// Where `hookbox test` builds.
const DRAFT: &str = ".draft.wasm";

/// Build the plugin in this folder, and print the path of its .wasm
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The plugin's folder, or one inside it
    #[arg(default_value = ".")]
    folder: PathBuf,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let found = if args.folder.exists() { Folder::around(&args.folder) } else { None };
    let folder = found.with_context(|| {
        let markers = Language::ALL.map(Language::marker_file).join(", ");
        format!(
            "there is no plugin in `{}`: a plugin's folder has {DESCRIPTION} and one of {markers}. \
             `hookbox plugin new` makes one",
            args.folder.display()
        )
    })?;
    let output = folder.output()?;
    let sha256 = folder.build(&output)?;
    warn_of_pin(&output, &sha256);
    ui::say(output.display());
    Ok(())
}

impl Folder {
    /// A component of the source as it is now. It leaves the last `plugin build` alone, which an
    /// agent may be using.
    pub(crate) fn draft(&self) -> Result<PathBuf> {
        let (output, draft) = (self.output()?, self.path.join(DRAFT));
        // Cargo knows best what is current. The other toolchains are slow, and never give the same
        // bytes twice, so that Hookbox would have to compile their output again.
        if self.language != Language::Rust {
            let digest = self.digest()?;
            let is_current = |path: &&PathBuf| fs::read(path).is_ok_and(|bytes| bytes.ends_with(digest.as_bytes()));
            if let Some(current) = [&output, &draft].into_iter().find(is_current) {
                return Ok(current.clone());
            }
        }
        self.build(&draft).map(|_| draft)
    }

    fn output(&self) -> Result<PathBuf> {
        Ok(self.path.join(format!("{}.wasm", self.description()?.1.name)))
    }

    /// Returns the component's digest.
    fn build(&self, output: &Path) -> Result<String> {
        let (json, _) = self.description()?;
        toolchain::install(self)?;
        let digest = if self.language == Language::Rust { None } else { Some(self.digest()?) };
        let mut bytes = toolchain::compile(self)?;
        let digest = digest.as_deref().map(|digest| (SOURCES_SECTION, digest));
        for (name, text) in [(hookbox_engine::plugin::SECTION, json.as_str())].into_iter().chain(digest) {
            CustomSection { name: name.into(), data: text.as_bytes().into() }.append_to(&mut bytes);
        }
        hookbox_engine::plugin::inspect(&bytes).context("the toolchain's output cannot be used")?;
        if !fs::read(output).is_ok_and(|old| old == bytes) {
            Staged::new(output, Some(&bytes), Readers::AsBefore)?.commit()?;
        }
        Ok(text::sha256(bytes))
    }

    /// Stands for all the source in the folder.
    fn digest(&self) -> Result<String> {
        let mut listing = String::new();
        for entry in WalkDir::new(&self.path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_own) {
            // A link that leads nowhere, such as an editor's lock, is no source.
            let Ok(entry) = entry else { continue };
            let name = paths::portable(entry.path().strip_prefix(&self.path)?);
            let is_source = name.starts_with("src/") || SOURCE_ENDINGS.iter().any(|ending| name.ends_with(ending));
            let is_test = name.starts_with("cases/") || name.starts_with("tests/");
            if is_source && !is_test && entry.file_type().is_file() {
                let bytes = fs::read(entry.path()).with_context(|| format!("cannot read {name}"))?;
                listing += &format!("{} {name}\n", text::sha256(bytes));
            }
        }
        Ok(text::sha256(listing))
    }
}

fn warn_of_pin(output: &Path, sha256: &str) {
    let is_outdated = |hook: &&Hook| {
        hook.entry().sha256.as_ref().is_some_and(|pinned| !pinned.eq_ignore_ascii_case(sha256))
            && matches!(Source::of(hook), Ok(Source::File(path)) if paths::resolve(&path) == output)
    };
    if let Some(hook) = Settings::default().load().policy.hooks.iter().find(is_outdated) {
        ui::warning(format_args!(
            "{} pins an earlier build, and fails until you run `hookbox update {}`",
            hook.place(),
            hook.name()
        ));
    }
}

/// Whether an entry is the author's, and not something that a tool keeps there.
pub(crate) fn is_own(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_cache = || ["CACHEDIR.TAG", "pyvenv.cfg"].iter().any(|sign| entry.path().join(sign).exists());
    entry.depth() == 0 || !(name.starts_with('.') || name == "node_modules" || name == "__pycache__" || is_cache())
}
