//! The hooks of Claude Code's enabled plugins.

use super::CLAUDE;
use crate::profiles::prelude::*;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// `settings` are the files that can enable a plugin, weakest first.
pub(super) fn sources(machine: &Machine, settings: &[PathBuf]) -> Vec<Source> {
    let mut switches = BTreeMap::new();
    for path in settings {
        switches.extend((machine.read)(path)["enabledPlugins"].as_object().cloned().unwrap_or_default());
    }
    switches.retain(|_, switch| *switch != false);
    let moved = std::env::var_os("CLAUDE_CODE_PLUGIN_CACHE_DIR").map(PathBuf::from);
    let store = moved.unwrap_or_else(|| machine.folder(Agent(&CLAUDE)).join("plugins"));
    let mut sources = Vec::new();
    for id in switches.keys() {
        sources.extend(of_one(machine, &store, id).into_iter().map(|source| source.of_plugin(id)));
    }
    sources
}

fn of_one(machine: &Machine, store: &Path, id: &str) -> Vec<Source> {
    let (name, marketplace) = id.split_once('@').unwrap_or((id, ""));
    let known = &(machine.read)(&store.join("known_marketplaces.json"))[marketplace];
    let location = known["installLocation"].as_str().map_or(store.join("marketplaces").join(marketplace), Into::into);
    let catalogue_path = location.join(".claude-plugin/marketplace.json");
    let catalogue = (machine.read)(&catalogue_path);
    let mut offers = catalogue["plugins"].as_array().into_iter().flatten();
    let offer = offers.find(|offer| offer["name"] == name).unwrap_or(&Value::Null);

    let in_marketplace = offer["source"].as_str().map(|path| location.join(path.trim_start_matches("./")));
    let mut folders = [installed(machine, store, id), in_marketplace];
    // A marketplace on this disk is loaded where it is, and not from the copy.
    if known["source"]["source"] == "directory" {
        folders.reverse();
    }
    let Some(folder) = folders.into_iter().flatten().find(|folder| folder.is_dir()) else {
        return vec![Source { path: store.into(), plugin: None, content: Content::Unknown }];
    };
    let manifest = folder.join(".claude-plugin/plugin.json");
    let stated = (machine.read)(&manifest)["hooks"].clone();
    let mut sources = plugin_hooks(machine, &folder, &[(manifest, stated), (catalogue_path, offer["hooks"].clone())]);
    let usual = folder.join("hooks/hooks.json");
    if (machine.read)(&usual)["modules"].as_array().is_some_and(|modules| !modules.is_empty()) {
        sources.push(Source { path: usual, plugin: None, content: Content::Unlisted });
    }
    sources.extend(front_matter_hooks(&folder));
    sources
}

/// The folder of the copy that was installed for this project, or else for the user, or else for any project.
fn installed(machine: &Machine, store: &Path, id: &str) -> Option<PathBuf> {
    let listed = &(machine.read)(&store.join("installed_plugins.json"))["plugins"][id];
    // The first version of the file has one record in place of a list.
    let records = listed.as_array().map_or(std::slice::from_ref(listed), Vec::as_slice);
    let is_for_here = |record: &&Value| record["projectPath"].as_str().is_some_and(|it| machine.root == Path::new(it));
    let for_user = records.iter().find(|record| record["projectPath"].is_null());
    let record = records.iter().find(is_for_here).or(for_user).or(records.first())?;
    record["installPath"].as_str().map(PathBuf::from)
}
