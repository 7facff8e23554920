//! The variables of a makefile, and the references to them.

use crate::limits::MAX_DEPTH;
use crate::{Error, Result, mark, path};
use std::collections::{BTreeMap, BTreeSet};

/// What a makefile needs from the command that reads it.
pub(crate) trait Setting {
    /// The folder in which make runs.
    fn folder(&self) -> &str;

    /// A variable of the environment, if it is known.
    fn variable(&self, name: &str) -> Option<String>;

    /// Whether a value must be kept from hooks. With `is_included`, another makefile has loaded it.
    fn is_secret(&self, name: &str, value: &str, is_included: bool) -> bool;

    /// The resolved path and the text of a file.
    fn read(&self, name: &str) -> Result<Option<(String, String)>>;

    /// Counts work against the command's limit.
    fn spend(&self, bytes: usize) -> Result<()>;
}

pub(crate) struct Variables<'a> {
    pub(super) setting: &'a dyn Setting,
    /// Each value as text that is yet to be expanded.
    values: BTreeMap<String, String>,
    /// Those that the command line sets, and the makefile cannot change.
    fixed: BTreeSet<String>,
    /// Those that an included makefile sets.
    included: BTreeSet<String>,
}

impl<'a> Variables<'a> {
    pub(super) fn new(setting: &'a dyn Setting) -> Self {
        Self { setting, values: BTreeMap::new(), fixed: BTreeSet::new(), included: BTreeSet::new() }
    }

    pub(super) fn is_defined(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }

    pub(super) fn spend(&self, bytes: usize) -> Result<()> {
        self.setting.spend(bytes)
    }

    /// Sets a variable to plain text, whatever the makefile says.
    pub fn fix(&mut self, name: &str, value: &str) {
        self.values.insert(name.into(), value.replace('$', "$$"));
        self.fixed.insert(name.into());
    }

    pub(super) fn assign(&mut self, name: &str, operator: &str, value: &str, is_included: bool) -> Result<()> {
        let is_set = self.is_defined(name) || self.setting.variable(name).is_some();
        if self.fixed.contains(name) || operator == "?=" && is_set {
            return Ok(());
        }
        let value = match (operator, self.values.get(name)) {
            ("!=", _) => mark::UNKNOWN.into(),
            ("+=", Some(old)) => format!("{old} {value}"),
            _ if operator.starts_with(':') => self.expand(value)?.replace('$', "$$"),
            _ => value.to_owned(),
        };
        self.spend(value.len() / 4)?;
        self.values.insert(name.into(), value);
        if is_included {
            self.included.insert(name.into());
        }
        Ok(())
    }

    pub fn expand(&self, text: &str) -> Result<String> {
        self.expand_at(text, 0)
    }

    fn expand_at(&self, mut text: &str, depth: usize) -> Result<String> {
        if depth == MAX_DEPTH {
            return Err(Error::TooDeep);
        }
        self.spend(text.len() + 1)?;
        let mut expanded = String::new();
        while let Some((before, after)) = text.split_once('$') {
            expanded += before;
            let (reference, rest) = split_reference(after);
            expanded += &self.reference(reference, depth + 1)?;
            text = rest;
        }
        Ok(expanded + text)
    }

    /// What `$(reference)` gives.
    fn reference(&self, reference: &str, depth: usize) -> Result<String> {
        let folder = self.setting.folder();
        let value = match reference.split_once(' ') {
            None if reference == "$" => return Ok("$".into()),
            None => return self.value(&self.expand_at(reference, depth)?, depth),
            Some(("shell", "pwd")) => folder.into(),
            Some(("strip", text)) => self.expand_at(text, depth)?.trim().into(),
            Some(("abspath" | "realpath", file)) => path::normalize(&path::join(folder, &self.expand_at(file, depth)?)),
            Some(("info" | "warning", _)) => String::new(),
            Some(("error", _)) => "exit 1;".into(),
            Some(_) => mark::UNKNOWN.into(),
        };
        self.spend(value.len())?;
        Ok(value)
    }

    fn value(&self, name: &str, depth: usize) -> Result<String> {
        let value = match (self.values.get(name), name) {
            (Some(text), _) => {
                let value = self.expand_at(text, depth)?;
                let is_secret = self.setting.is_secret(name, &value, self.included.contains(name));
                return Ok(if is_secret { mark::UNKNOWN.into() } else { value });
            }
            (None, "MAKE") => "make".into(),
            (None, "RM") => "rm -f".into(),
            (None, "CURDIR") => self.setting.folder().into(),
            (None, _) => self.setting.variable(name).unwrap_or_else(|| mark::UNKNOWN.into()),
        };
        self.spend(value.len())?;
        Ok(value)
    }
}

/// Splits what follows a `$` into the reference, without its brackets, and the rest.
fn split_reference(text: &str) -> (&str, &str) {
    let (opener, closer) = match text.chars().next() {
        Some('(') => (b'(', b')'),
        Some('{') => (b'{', b'}'),
        letter => return text.split_at(letter.map_or(0, char::len_utf8)),
    };
    let mut open = 0;
    let end = text.bytes().position(|byte| {
        open += i32::from(byte == opener) - i32::from(byte == closer);
        open == 0
    });
    end.map_or(("", ""), |end| (&text[1..end], &text[end + 1..]))
}
