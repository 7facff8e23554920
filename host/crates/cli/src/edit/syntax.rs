//! The three syntaxes in which agents keep their hooks.
//!
//! A change to TOML or YAML is read back before it counts, so a file that the edit would get
//! wrong is refused and never damaged.

use super::json::{self, Put};
use super::{splice, toml, yaml};
use anyhow::{Result, bail};
use serde_json::{Map, Value};
use std::path::Path;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Syntax {
    Json,
    Toml,
    Yaml,
}

impl Syntax {
    pub(super) fn of(path: &Path) -> Self {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("toml") => Self::Toml,
            Some("yaml" | "yml") => Self::Yaml,
            _ => Self::Json,
        }
    }

    /// What the text says.
    pub(super) fn value(self, text: &str) -> Result<Value> {
        match self {
            Self::Json => json::value(text),
            Self::Toml => toml::value(text),
            Self::Yaml => yaml::value(text),
        }
    }

    /// Appends to the list at a place. `None` is a file that is absent.
    pub(super) fn extend(self, text: Option<&str>, place: &[&str], items: &[Value]) -> Result<Option<String>> {
        let push = match self {
            Self::Json => return json::put(text, place, Put::Items(items)).map(Some),
            Self::Toml => toml::push,
            Self::Yaml => yaml::push,
        };
        let mut expected = self.value(text.unwrap_or_default())?;
        list_at(&mut expected, place)?.extend_from_slice(items);
        self.edit(text, place, expected, |text| items.iter().try_for_each(|item| push(text, place, item)))
    }

    /// Removes items of the list at a place. With nothing left, there is no file.
    pub(super) fn remove_items(self, text: &str, place: &[&str], indices: &[usize]) -> Result<Option<String>> {
        let remove = match self {
            Self::Json => return json::remove_items(text, place, indices),
            Self::Toml => toml::remove,
            Self::Yaml => yaml::remove,
        };
        let mut expected = self.value(text)?;
        let list = list_at(&mut expected, place)?;
        for index in indices.iter().rev() {
            list.remove(*index);
        }
        self.edit(Some(text), place, expected, |text| {
            indices.iter().rev().try_for_each(|index| remove(text, place, *index))
        })
    }

    /// Changes TOML or YAML, and refuses the result unless it says what is `expected`.
    fn edit(
        self,
        original: Option<&str>,
        place: &[&str],
        expected: Value,
        change: impl FnOnce(&mut String) -> Result<()>,
    ) -> Result<Option<String>> {
        // A file with no final line ending stays so. That also tells an empty file from one that Hookbox made.
        let lacks_final_newline = original.is_some_and(|text| !text.ends_with('\n'));
        let mut text = original.unwrap_or_default().to_owned();
        let newline = splice::newline(&text);
        if lacks_final_newline && !text.is_empty() {
            text.push_str(newline);
        }
        let changed = change(&mut text);
        if lacks_final_newline {
            text = text.strip_suffix(newline).or(text.strip_suffix('\n')).unwrap_or(&text).to_owned();
        }
        let read_back = changed.and_then(|()| self.value(&text));
        if !read_back.is_ok_and(|value| without_empty(value) == without_empty(expected)) {
            let (cause, next_step) = match self {
                Self::Toml => ("in an inline table", "give it a [table] of its own"),
                _ => ("through an anchor, an alias or a merge key", "write it out in plain lines"),
            };
            bail!("`{}` cannot be edited safely as it is written, such as {cause}; {next_step}", place.join("."));
        }
        Ok(if text.is_empty() && !lacks_final_newline { None } else { Some(text) })
    }
}

fn list_at<'a>(mut value: &'a mut Value, place: &[&str]) -> Result<&'a mut Vec<Value>> {
    for key in place {
        value = match (&*value, key.parse::<usize>()) {
            (Value::Array(items), Ok(index)) if index < items.len() => &mut value[index],
            (Value::Null | Value::Object(_), _) => &mut value[*key],
            _ => bail!("`{}` must be a list inside mappings", place.join(".")),
        };
    }
    if value.is_null() {
        *value = Value::Array(Vec::new());
    }
    match value {
        Value::Array(list) => Ok(list),
        _ => bail!("`{}` must be a list", place.join(".")),
    }
}

/// An empty list or mapping says the same as none.
fn without_empty(value: Value) -> Value {
    match value {
        Value::Object(object) => {
            let entries = object.into_iter().map(|(key, value)| (key, without_empty(value)));
            let kept: Map<_, _> = entries.filter(|(_, value)| !value.is_null()).collect();
            if kept.is_empty() { Value::Null } else { kept.into() }
        }
        Value::Array(items) if items.is_empty() => Value::Null,
        other => other,
    }
}
