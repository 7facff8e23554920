//! Reads and changes the JSON settings that most agents have.

use super::{File, Target};
use crate::edit::Document;
use crate::setup::finding::Finding;
use crate::setup::listing::{self, AgentHook};
use crate::setup::registration::Registered;
use crate::setup::site::Site;
use anyhow::Result;
use hookbox::settings::parse::jsonc;
use serde_json::Value;
use std::path::{Path, PathBuf};

/// What a file says, or nothing if it cannot be read.
pub fn value(path: &Path) -> Value {
    Document::open(path).and_then(|document| document.value()).unwrap_or_default()
}

pub fn listed(file: &File) -> Vec<AgentHook> {
    AgentHook::all(file, value(&file.path))
}

pub fn registered(file: &File) -> Result<Vec<Registered>> {
    let hooks = AgentHook::all(file, Document::open(&file.path)?.value()?).into_iter();
    let for_all = hooks.filter(|hook| hook.is_registration() && !hook.has_matcher());
    let entry =
        |hook: AgentHook| Some(Registered { invocation: hook.invocation()?, file: hook.file, event: hook.event });
    Ok(for_all.filter_map(entry).collect())
}

/// Entries that are already right stay where they are, since Codex ties its approval to the place.
pub fn register(document: &mut Document, file: &File, mut items: Vec<(&str, Value)>) -> Result<()> {
    let hooks = AgentHook::all(file, document.value()?);
    let mut stale = Vec::new();
    for hook in hooks.iter().filter(|hook| hook.is_registration()) {
        match items.iter().position(|(event, item)| *event == hook.event && item == hook.written()) {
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

pub fn managed_only(path: &Path, key: &str) -> Finding {
    let text = format!("`{key}` in {} switches Hookbox off", path.display());
    Finding::fault(text, "have an administrator register Hookbox in that file")
}

/// The files that hold some of these entries, and that the agent cannot use because of a flaw.
pub fn ignored_files(target: &dyn Target, site: &Site, entries: &[Registered]) -> Vec<Finding> {
    let finding = |together: &[Registered]| {
        let file = &together[0].file;
        let text = format!("the agent runs no hook in {}, because of {}", site.show(&file.path), target.flaw(file)?);
        Some(Finding::fault(text, "save the file as plain UTF-8, without that"))
    };
    entries.chunk_by(|one, next| one.file.path == next.file.path).filter_map(finding).collect()
}

pub fn byte_order_mark(file: &File) -> Option<String> {
    Some(format!("its byte order mark ({})", Document::open(&file.path).ok()?.marked_encoding()?.name()))
}

/// For an agent that takes comments.
pub fn trailing_comma(file: &File) -> Option<String> {
    let syntax = jsonc_parser::ParseOptions { allow_trailing_commas: false, ..jsonc::SYNTAX };
    let document = Document::open(&file.path).ok()?;
    let fault = jsonc_parser::parse_to_ast(document.text(), &Default::default(), &syntax).err()?;
    Some(format!("the trailing comma at line {}", fault.line_display()))
}

/// A comment or a trailing comma.
pub fn loose_syntax(file: &File) -> Option<String> {
    let fault = serde_json::from_str::<Value>(Document::open(&file.path).ok()?.text()).err()?;
    Some(format!("the comment or trailing comma at line {}", fault.line()))
}

/// The first hook whose `type` the agent does not know.
pub fn unknown_type<'a>(hooks: impl IntoIterator<Item = &'a AgentHook>, known: &[&str]) -> Option<String> {
    let mut types = hooks.into_iter().filter_map(|hook| Some((hook.handler["type"].as_str()?, &hook.event)));
    let (kind, event) = types.find(|(kind, _)| !known.contains(kind))?;
    Some(format!("the hook of type `{kind}` under {event}"))
}

/// The JSON files in a folder, in the order of their names.
pub fn json_files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = walkdir::WalkDir::new(folder).min_depth(1).max_depth(1).sort_by_file_name().into_iter().flatten();
    entries
        .map(walkdir::DirEntry::into_path)
        .filter(|path| path.extension().is_some_and(|extension| extension == "json"))
}
