//! What a plugin says about itself, and what it really imports, read without running it.

use crate::settings::Grants;
use hookbox_common::{Context, Result, bail, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wasmparser::{Parser, Payload};

/// The interface that this Hookbox implements.
pub(crate) const PACKAGE: &str = "hookbox:hook";
pub(crate) const VERSION: &str = "0.1.";
/// The custom section that holds a plugin's `plugin.json`.
pub const SECTION: &str = "hookbox-plugin";

/// A plugin's `plugin.json`. It is the author's claim, and grants nothing.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Description {
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: String,
    /// What it does, in a line.
    pub description: String,
    /// The events that it should run on.
    pub events: Vec<String>,
    /// The matcher that it should run under.
    pub matcher: Option<String>,
    /// The grants that it wants.
    pub grants: Grants,
    /// The JSON Schema of its config.
    pub config_schema: Option<Value>,
}

/// What can be read from a plugin's bytes.
#[derive(Debug, Default, Serialize)]
pub struct Inspection {
    /// Its self-description, if it has one.
    pub description: Option<Description>,
    /// The interfaces that it imports.
    pub imports: Vec<String>,
}

/// Reads a plugin, and refuses bytes that are not one.
pub fn inspect(bytes: &[u8]) -> Result<Inspection> {
    let outline = check_interface(bytes)?;
    let parse = |json| serde_json::from_str(&text::decode(json)).context("its embedded plugin.json is malformed");
    Ok(Inspection {
        description: outline.description.map(parse).transpose()?,
        imports: outline.imports.into_iter().filter(|name| name.contains(':')).map(String::from).collect(),
    })
}

#[derive(Default)]
pub(crate) struct Outline<'a> {
    imports: Vec<&'a str>,
    exports: Vec<&'a str>,
    description: Option<&'a [u8]>,
}

/// Catches the usual wrong files in a millisecond, before any compiling.
pub(crate) fn check_interface(bytes: &[u8]) -> Result<Outline<'_>> {
    if Parser::is_core_wasm(bytes) {
        bail!("it is a core WebAssembly module, not a component; build it with `hookbox plugin build`");
    }
    if !Parser::is_component(bytes) {
        bail!("it is not a WebAssembly component");
    }
    let outline = outline(bytes).context("it is corrupt or cut off")?;
    let versions =
        outline.imports.iter().filter(|name| name.starts_with(PACKAGE)).filter_map(|name| name.split_once('@'));
    if let Some(version) = versions.map(|(_, version)| version).find(|version| !version.starts_with(VERSION)) {
        bail!("it was built for the interface version {PACKAGE}@{version}, and this Hookbox has {VERSION}x");
    }
    if let Some(missing) = ["on-event", "configure"].iter().find(|name| !outline.exports.contains(name)) {
        bail!("it is not a Hookbox plugin, for it does not export `{missing}`");
    }
    Ok(outline)
}

fn outline(bytes: &[u8]) -> wasmparser::Result<Outline<'_>> {
    let mut outline = Outline::default();
    let mut depth = 0;
    for payload in Parser::new(0).parse_all(bytes) {
        match payload? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::CustomSection(section) if section.name() == SECTION => outline.description = Some(section.data()),
            Payload::ComponentImportSection(imports) if depth == 1 => {
                for import in imports {
                    outline.imports.push(import?.name.name);
                }
            }
            Payload::ComponentExportSection(exports) if depth == 1 => {
                for export in exports {
                    outline.exports.push(export?.name.name);
                }
            }
            _ => {}
        }
    }
    Ok(outline)
}
