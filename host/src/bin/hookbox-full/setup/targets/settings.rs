//! Reads and changes the JSON settings that most agents have.

use super::File;
use crate::packages::edit::Document;
use crate::setup::finding::Finding;
use crate::setup::listing::{self, Listed};
use crate::setup::registration::Registered;
use crate::setup::site::Site;
use anyhow::Result;
use serde_json::Value;
use std::path::Path;

/// What a file says, or nothing if it cannot be read.
pub fn value(path: &Path) -> Value {
    Document::open(path).map(|document| document.value()).unwrap_or_default()
}

pub fn listed(file: &File) -> Vec<Listed> {
    Listed::all(file, &value(&file.path))
}

pub fn registered(file: &File) -> Result<Vec<Registered>> {
    let hooks = Listed::all(file, &Document::open(&file.path)?.value()).into_iter();
    let for_all = hooks.filter(|hook| hook.is_registration() && !hook.has_matcher());
    let entry = |hook: Listed| Some(Registered { invocation: hook.invocation()?, file: hook.file, event: hook.event });
    Ok(for_all.filter_map(entry).collect())
}

/// Entries that are already right stay where they are, since Codex ties its approval to the place.
pub fn register(document: &mut Document, file: &File, mut items: Vec<(&str, Value)>) -> Result<()> {
    let hooks = Listed::all(file, &document.value());
    let mut stale = Vec::new();
    for hook in hooks.iter().filter(|hook| hook.is_registration()) {
        match items.iter().position(|(event, item)| *event == hook.event && *item == hook.written) {
            Some(index) => drop(items.remove(index)),
            None => stale.push(hook),
        }
    }
    listing::remove(document, &stale)?;
    items.iter().try_for_each(|(event, item)| document.push(&["hooks", event], item))
}

/// The strongest of the files that sets a switch, if it sets it to `bad`.
pub fn switched<'a>(files: impl DoubleEndedIterator<Item = &'a Path>, pointer: &str, bad: bool) -> Option<&'a Path> {
    let (path, is_on) = files.rev().find_map(|path| Some((path, value(path).pointer(pointer)?.as_bool()?)))?;
    (is_on == bad).then_some(path)
}

pub fn switched_off(site: &Site, path: &Path, key: &str) -> Finding {
    Finding::fault(format!("`{key}` in {} switches Hookbox off", site.show(path)), format!("remove `{key}` there"))
}

/// For an agent that ignores a whole file, with Hookbox in it, over one flaw that `flaw` names.
pub fn ignored_files(site: &Site, files: &[File], flaw: impl Fn(&File) -> Option<String>) -> Vec<Finding> {
    let ours = files.iter().filter(|file| registered(file).is_ok_and(|entries| !entries.is_empty()));
    let finding = |file: &File| {
        let text = format!("the agent ignores the hooks in {}, because of {}", site.show(&file.path), flaw(file)?);
        Some(Finding::fault(text, "remove that from the file"))
    };
    ours.filter_map(finding).collect()
}

/// A comment or a trailing comma.
pub fn loose_syntax(file: &File) -> Option<String> {
    let fault = serde_json::from_str::<Value>(Document::open(&file.path).ok()?.text()).err()?;
    Some(format!("the comment or trailing comma at line {}", fault.line()))
}

/// The first hook whose `type` the agent does not know.
pub fn unknown_type<'a>(hooks: impl IntoIterator<Item = &'a Listed>, known: &[&str]) -> Option<String> {
    let mut types = hooks.into_iter().filter_map(|hook| Some((hook.handler["type"].as_str()?, &hook.event)));
    let (kind, event) = types.find(|(kind, _)| !known.contains(kind))?;
    Some(format!("the hook of type `{kind}` under {event}"))
}
