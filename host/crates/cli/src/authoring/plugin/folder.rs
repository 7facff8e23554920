//! A plugin's source folder and its description.

use crate::disk;
use anyhow::{Context, Result, ensure};
use hookbox_agents::{event_names, matcher};
use hookbox_common::text;
use hookbox_engine::plugin::Description;
use hookbox_engine::settings::parse::{SIZE_LIMIT, jsonc};
use hookbox_engine::store::files;
use serde_json::Value;
use std::path::{Path, PathBuf};

pub(super) const DESCRIPTION: &str = "plugin.json";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Language {
    Rust,
    #[value(alias = "ts")]
    Typescript,
    #[value(alias = "py")]
    Python,
}

impl Language {
    pub(super) const ALL: [Self; 3] = [Self::Typescript, Self::Python, Self::Rust];

    /// The file that shows a folder to hold a plugin in this language.
    pub(super) fn marker_file(self) -> &'static str {
        match self {
            Self::Rust => "Cargo.toml",
            Self::Typescript => "src/plugin.ts",
            Self::Python => "src/plugin.py",
        }
    }
}

/// A folder that holds a plugin's source.
#[derive(Clone, PartialEq)]
pub(crate) struct Folder {
    pub path: PathBuf,
    pub(super) language: Language,
}

impl Folder {
    /// Other programs have a `plugin.json` too, so that file alone is not enough.
    pub(crate) fn at(path: &Path) -> Option<Self> {
        let language = Language::ALL.into_iter().find(|language| path.join(language.marker_file()).is_file())?;
        path.join(DESCRIPTION).is_file().then(|| Self { path: path.into(), language })
    }

    /// The plugin that a file or folder lies in.
    pub(crate) fn around(path: &Path) -> Option<Self> {
        hookbox_common::paths::resolve(&std::path::absolute(path).ok()?).ancestors().find_map(Self::at)
    }

    /// Its `plugin.json`, as text and checked.
    pub(super) fn description(&self) -> Result<(String, Description)> {
        let path = self.path.join(DESCRIPTION);
        let bytes = files::read(&path, SIZE_LIMIT).with_context(|| disk::cannot_read(&path))?;
        let json = jsonc::decode(&path, &bytes)?;
        let reader = jsonc::Reader::new(&path, &json);
        let root = reader.root()?.with_context(|| format!("{} is empty", path.display()))?;
        let description = reader.typed(&root, |_, _| true)?;
        check_description(&json, &description).with_context(|| path.display().to_string())?;
        Ok((json.to_string(), description))
    }
}

/// Stricter than the host, which must also read what a newer kit has written.
fn check_description(json: &str, description: &Description) -> Result<()> {
    let keys = |object: Value| Vec::from_iter(object.as_object().into_iter().flat_map(|object| object.keys().cloned()));
    let stated = serde_json::from_str(json).context("the kits read it too, so it takes no comment or trailing comma");
    let (stated, known) = (keys(stated?), keys(serde_json::json!(description)));
    for key in stated.iter().filter(|key| *key != "$schema") {
        ensure!(known.contains(key), "unknown key `{key}`{}", text::suggestion(key, known.iter().map(String::as_str)));
    }
    check_name(&description.name, "plugin")?;
    ensure!(
        stated.iter().any(|key| key == "events"),
        r#"`events` is missing; name some, as in ["BeforeTool"], or write [] if the plugin suits any"#
    );
    for event in &description.events {
        let is_known = event_names().any(|known| known == event);
        ensure!(is_known, "unknown event `{event}`{}", text::suggestion(event, event_names()));
    }
    Ok(matcher::check(description.matcher.as_deref().unwrap_or_default())?)
}

/// The name becomes a file's, a crate's and an npm package's.
pub(crate) fn check_name(name: &str, what: &str) -> Result<()> {
    let is_plain = |letter: char| matches!(letter, 'a'..='z' | '0'..='9' | '-' | '_');
    ensure!(
        name.starts_with(|letter: char| letter.is_ascii_lowercase()) && name.chars().all(is_plain),
        "`{name}` cannot be a {what}'s name: start with a lower-case letter, and go on with those, digits, `-` and `_`"
    );
    Ok(())
}
