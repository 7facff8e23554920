//! The three syntaxes in which agents keep their hooks.
//!
//! A change to TOML or YAML is read back before it counts, so a file that the library would get
//! wrong is refused and never damaged.

use super::json::{self, Put};
use super::{toml, yaml};
use anyhow::{Result, bail, ensure};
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
        let edit = match self {
            Self::Json => return json::put(text, place, Put::Items(items)).map(Some),
            Self::Toml => toml::extend,
            Self::Yaml => yaml::extend,
        };
        self.checked(text, place, |text| edit(text, place, items), |list| list.extend_from_slice(items))
    }

    /// Removes items of the list at a place. With nothing left, there is no file.
    pub(super) fn remove_items(self, text: &str, place: &[&str], indices: &[usize]) -> Result<Option<String>> {
        let edit = match self {
            Self::Json => return json::remove_items(text, place, indices),
            Self::Toml => toml::remove_items,
            Self::Yaml => yaml::remove_items,
        };
        let remove = |list: &mut Vec<Value>| indices.iter().rev().for_each(|index| drop(list.remove(*index)));
        self.checked(Some(text), place, |text| edit(text, place, indices), remove)
    }

    /// Makes an edit to the text, and the same change to the list in what it says, and compares the two.
    fn checked(
        self,
        text: Option<&str>,
        place: &[&str],
        edit: impl FnOnce(&str) -> Result<String>,
        change: impl FnOnce(&mut Vec<Value>),
    ) -> Result<Option<String>> {
        let text = text.unwrap_or_default();
        let mut expected = self.value(text)?;
        change(list_at(&mut expected, place)?);
        // Both libraries end the lines that they add with a bare newline.
        let mut edited = edit(&text.replace("\r\n", "\n"))?;
        if text.contains("\r\n") {
            edited = edited.replace('\n', "\r\n");
        }
        let is_right = self.value(&edited).is_ok_and(|value| without_empty(value) == without_empty(expected));
        let place = place.join(".");
        ensure!(is_right, "`{place}` is written in a way that Hookbox cannot edit safely, such as with an alias");
        Ok(if edited.trim().is_empty() { None } else { Some(edited) })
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
