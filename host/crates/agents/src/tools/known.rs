//! Reads the arguments of a tool that is in an agent's table.
//!
//! The agents never give one spelling of an argument two meanings, so the other agents' spellings
//! count beside the tool's own. That covers a release that renames an argument.

use super::table::Input;
use super::{Reading, guess, patch, quoted, references, strings};
use crate::locate::PATH_LIMIT;
use crate::{Access, Shell};
use hookbox_common::{Result, bail, json};
use serde_json::Value;
use std::path::Path;

/// claw wraps input that is not JSON in `raw`.
const COMMAND_KEYS: &[&str] = &["command", "cmd", "raw"];
const FOLDER_KEYS: &[&str] = &["directory", "dir_path", "cwd", "working_directory", "workdir", "Cwd"];
const PATH_KEYS: &[&str] = &["file_path", "filePath", "absolute_path", "path", "notebook_path", "dir_path", "paths"];
const FILTER_KEYS: &[&str] = &["glob", "include", "include_pattern", "file_glob", "Includes"];
pub(super) const TEXT_KEYS: &[&str] =
    &["content", "file_text", "new_string", "newString", "new_str", "new_source", "newText"];
const EDIT_LISTS: &[&str] = &["edits", "ReplacementChunks"];
const URL_KEYS: &[&str] = &["url", "urls"];

impl Reading<'_> {
    /// Fills in the view. It fails if the arguments lack what the tool needs.
    pub(crate) fn read(&mut self, input: Input) -> Result<()> {
        let may_be_patch = matches!(input, Input::Patch | Input::Edit(..) | Input::File(..));
        if may_be_patch && let Some(text) = patch::in_arguments(self.arguments) {
            let named = self.add_paths(self.arguments, "path", Access::Write);
            patch::describe(text, &mut self.call);
            patch::rename(&mut self.call);
            return named.and_then(|()| self.require_path("patch"));
        }
        match input {
            Input::Command(key, shell) => self.read_command(key, shell),
            Input::Typed(key) => {
                self.call.command = self.arguments[key].as_str().map(String::from);
                Ok(())
            }
            Input::File(key, access) => {
                self.add_paths(self.arguments, key, access)?;
                self.require_path(key)
            }
            Input::Folder(key) => self.add_paths(self.arguments, key, Access::Read),
            Input::Search(key) => self.read_search(key),
            Input::Edit(path, text) => self.read_edits(path, text),
            Input::Patch => self.require_path("patch"),
            Input::Fetch(key) => self.read_addresses(key),
            Input::Nothing => Ok(()),
            Input::Anything => {
                guess::read(self);
                Ok(())
            }
            Input::Odd(read) => read(self),
        }
    }

    fn unreadable(&self, key: &str) -> Result<()> {
        bail!("the call of `{}` has no readable `{key}`", hookbox_common::text::one_line(&self.call.native_name))
    }

    fn read_command(&mut self, key: &str, shell: Shell) -> Result<()> {
        self.call.shell = shell;
        self.call.folder = json::first_text(self.arguments, FOLDER_KEYS).map(String::from);
        let command = match self.arguments {
            Value::Object(_) => &self.arguments[command_key(self.arguments, key)],
            whole => whole,
        };
        self.call.command = match command {
            Value::Null => return self.unreadable(key),
            Value::String(text) => Some(text.clone()),
            Value::Array(words) if words.iter().all(Value::is_string) => Some(quoted(strings(command))),
            _ => bail!("the shell tool's command is not text"),
        };
        Ok(())
    }

    fn add_paths(&mut self, arguments: &Value, key: &str, access: Access) -> Result<()> {
        for value in values(arguments, key, PATH_KEYS) {
            let count = value.as_array().map_or(1, Vec::len);
            if strings(value).count() < count {
                return self.unreadable(key);
            }
            for path in strings(value) {
                self.add_path(access, path);
            }
        }
        Ok(())
    }

    /// The path may be under a name that no table has, so a guess comes before a refusal.
    fn require_path(&mut self, key: &str) -> Result<()> {
        if self.call.paths.is_empty() {
            guess::read(self);
        }
        if self.call.paths.is_empty() { self.unreadable(key) } else { Ok(()) }
    }

    /// A search reads its folders, and in each the files that a filter picks.
    fn read_search(&mut self, key: &str) -> Result<()> {
        self.add_paths(self.arguments, key, Access::Read)?;
        let mut folders: Vec<String> = self.call.paths.iter().map(|path| path.written.clone()).collect();
        if folders.is_empty() {
            folders.push(".".into());
        }
        let filters = FILTER_KEYS.iter().flat_map(|key| strings(&self.arguments[key]));
        let patterns: Vec<&str> = filters.flat_map(patterns).collect();
        if folders.len().saturating_mul(patterns.len()) > PATH_LIMIT {
            bail!("the tool call names more than the limit of {PATH_LIMIT} paths");
        }
        for pattern in patterns {
            for folder in &folders {
                self.add_path(Access::Read, &Path::new(folder).join(pattern).to_string_lossy());
            }
        }
        Ok(())
    }

    fn read_edits(&mut self, path_key: &str, text_key: &str) -> Result<()> {
        let further_edits = EDIT_LISTS.iter().filter_map(|key| self.arguments[key].as_array()).flatten();
        let mut texts = Vec::new();
        for edit in std::iter::once(self.arguments).chain(further_edits) {
            self.add_paths(edit, path_key, Access::Write)?;
            texts.extend(values(edit, text_key, TEXT_KEYS).flat_map(strings));
        }
        self.call.text = Some(texts.join("\n"));
        self.require_path(path_key)
    }

    /// Gemini CLI and DeepV take the addresses inside a prompt.
    fn read_addresses(&mut self, key: &str) -> Result<()> {
        let own_key = if key == "prompt" { "url" } else { key };
        let mut addresses: Vec<&str> = values(self.arguments, own_key, URL_KEYS).flat_map(strings).collect();
        if addresses.is_empty() || key == "prompt" {
            match self.arguments["prompt"].as_str().or(self.arguments.as_str()) {
                Some(prompt) => addresses.extend(references::addresses_in(prompt)),
                None if addresses.is_empty() => return self.unreadable(key),
                None => {}
            }
        }
        for address in addresses {
            self.add_url(address);
        }
        Ok(())
    }
}

/// The values under the tool's own key and under the usual ones.
fn values<'a>(arguments: &'a Value, own: &str, usual: &'static [&str]) -> impl Iterator<Item = &'a Value> {
    let others = usual.iter().copied().filter(move |key| *key != own);
    std::iter::once(own).chain(others).map(move |key| &arguments[key]).filter(|value| !value.is_null())
}

/// The patterns in a filter that pick files. Blanks, and commas outside braces, separate them.
fn patterns(filter: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    let parts = filter.split(move |character: char| {
        match character {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && (character == ',' || character.is_whitespace())
    });
    let picking = parts.filter(|part| !part.starts_with('!')).map(|part| {
        // A pattern that is all but a file's name is listed as that file.
        let name = part.trim_start_matches("**/").trim_end_matches('*');
        if name.contains(['*', '?', '[', '{']) { part } else { name }
    });
    picking.filter(|pattern| !pattern.is_empty())
}

fn command_key<'a>(arguments: &Value, own: &'a str) -> &'a str {
    let mut keys = std::iter::once(own).chain(COMMAND_KEYS.iter().copied());
    keys.find(|key| !arguments[key].is_null()).unwrap_or(own)
}

/// Replaces the shell text in a tool's arguments, which is `old` now.
pub(crate) fn set_command(arguments: &mut Value, old: &str, new: String) {
    let usual_key = command_key(arguments, "command");
    match arguments {
        Value::Object(object) => {
            let holder = object.iter().find(|(key, value)| *value == old && guess::holds_command(key));
            let key = holder.map_or(usual_key, |(key, _)| key).to_owned();
            object.insert(key, new.into());
        }
        Value::Null => arguments["command"] = new.into(),
        _ => *arguments = new.into(),
    }
}
