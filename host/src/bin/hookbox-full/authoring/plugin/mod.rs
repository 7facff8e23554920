//! A plugin's source folder, and the commands that make, build and read plugins.

pub mod build;
pub mod inspect;
mod kits;
pub mod new;
mod toolchain;

use anyhow::{Context, Result, bail, ensure};
use hookbox::plugin::{Description, Inspection};
use hookbox::settings::module::Source;
use hookbox::settings::parse::{SIZE_LIMIT, explain};
use hookbox::store::files;
use hookbox::{Agent, EventKind, matcher, text};
use serde_json::{Map, Value};
use std::borrow::Cow;
use std::path::{Path, PathBuf};

const DESCRIPTION: &str = "plugin.json";
/// Far above the default of `limits.moduleMiB`, which an entry can raise.
const MODULE_LIMIT: usize = 1 << 30;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Language {
    Rust,
    #[value(alias = "ts")]
    Typescript,
    #[value(alias = "py")]
    Python,
}

impl Language {
    const ALL: [Self; 3] = [Self::Typescript, Self::Python, Self::Rust];

    /// The file that shows a folder to hold a plugin in this language.
    fn sign(self) -> &'static str {
        match self {
            Self::Rust => "Cargo.toml",
            Self::Typescript => "src/plugin.ts",
            Self::Python => "src/plugin.py",
        }
    }
}

/// A folder that holds a plugin's source.
#[derive(Clone, PartialEq)]
pub struct Folder {
    pub path: PathBuf,
    language: Language,
}

impl Folder {
    /// Other programs have a `plugin.json` too, so that file alone is not enough.
    pub fn at(path: &Path) -> Option<Self> {
        let language = Language::ALL.into_iter().find(|language| path.join(language.sign()).is_file())?;
        path.join(DESCRIPTION).is_file().then(|| Self { path: path.into(), language })
    }

    /// The plugin that a file or folder lies in.
    pub fn around(path: &Path) -> Option<Self> {
        hookbox::paths::resolve(&std::path::absolute(path).ok()?).ancestors().find_map(Self::at)
    }

    /// Its `plugin.json`, as text and checked.
    fn description(&self) -> Result<(String, Description)> {
        let path = self.path.join(DESCRIPTION);
        let read = || {
            let json = text::decode(&files::read(&path, SIZE_LIMIT)?).into_owned();
            parse_description(&json).map(|description| (json, description))
        };
        read().with_context(|| path.display().to_string())
    }
}

/// Stricter than the host, which must also read what a newer kit has written.
fn parse_description(json: &str) -> Result<Description> {
    let stated: Map<String, Value> = serde_json::from_str(json)?;
    let known: Map<String, Value> = serde_json::from_value(serde_json::json!(Description::default()))?;
    if let Some(key) = stated.keys().find(|key| !known.contains_key(*key) && *key != "$schema") {
        bail!("unknown key `{key}`{}", text::suggestion(key, known.keys().map(String::as_str)));
    }
    let description: Description =
        serde_path_to_error::deserialize(Value::Object(stated)).map_err(|fault| anyhow::anyhow!(explain(&fault)))?;
    check_name(&description.name)?;
    ensure!(!description.events.is_empty(), r#"`events` must name at least one event, such as "BeforeTool""#);
    if let Some(event) = description.events.iter().find(|event| !event_names().any(|known| known == *event)) {
        bail!("unknown event `{event}`{}", text::suggestion(event, event_names()));
    }
    matcher::check(description.matcher.as_deref().unwrap_or_default())?;
    Ok(description)
}

/// Every event that settings may name: the portable ones first, then the agents' own.
pub fn event_names() -> impl Iterator<Item = &'static str> {
    let own = Agent::ALL.into_iter().flat_map(Agent::events).flat_map(|spec| spec.names());
    EventKind::SPELLINGS.into_iter().map(|(name, _)| name).chain(own)
}

/// The name becomes a file's, a crate's and an npm package's.
fn check_name(name: &str) -> Result<()> {
    let is_plain = |letter: char| matches!(letter, 'a'..='z' | '0'..='9' | '-' | '_');
    ensure!(
        name.starts_with(|letter: char| letter.is_ascii_lowercase()) && name.chars().all(is_plain),
        "`{name}` cannot be a plugin's name: start with a lower-case letter, and go on with those, digits, `-` and `_`"
    );
    Ok(())
}

/// Reads a `.wasm` file or `builtin:NAME`, without running it.
pub fn read_module(module: &str) -> Result<(Cow<'static, [u8]>, Inspection)> {
    let bytes: Cow<[u8]> = match Source::parse(module, &std::env::current_dir()?)? {
        Source::Builtin(builtin) => builtin.bytes.into(),
        Source::File(path) => files::read(&path, MODULE_LIMIT).with_context(|| format!("cannot read {module}"))?.into(),
        Source::Remote(address) => bail!("{address} is an address, and this takes a file or `builtin:NAME`"),
    };
    let inspection = hookbox::plugin::inspect(&bytes).with_context(|| module.to_owned())?;
    Ok((bytes, inspection))
}
