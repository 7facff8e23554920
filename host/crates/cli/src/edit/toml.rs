//! Edits TOML, and keeps its comments and layout.

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde_json::Value;
use toml_edit::ser::ValueSerializer;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

pub(super) fn value(text: &str) -> Result<Value> {
    Ok(toml_edit::de::from_str(text)?)
}

/// Appends to the list at a place. A list that is new is written as `[[tables]]`.
pub(super) fn extend(text: &str, place: &[&str], items: &[Value]) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let mut list = document.as_item_mut();
    for key in place {
        if list.is_none() {
            let mut parent = Table::new();
            parent.set_implicit(true);
            *list = Item::Table(parent);
        }
        list = child(list, key)?;
    }
    if list.is_none() {
        *list = Item::ArrayOfTables(ArrayOfTables::new());
    }
    for item in items {
        match (&mut *list, item.serialize(ValueSerializer::new())?) {
            (Item::ArrayOfTables(tables), toml_edit::Value::InlineTable(table)) => {
                tables.push(table.into_table());
            }
            (Item::Value(toml_edit::Value::Array(array)), value) => array.push(value),
            _ => bail!("`{}` must be a list", place.join(".")),
        }
    }
    Ok(document.to_string())
}

/// Removes items of the list at a place. The comments above a removed table stay.
pub(super) fn remove_items(text: &str, place: &[&str], indices: &[usize]) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let list = place.iter().try_fold(document.as_item_mut(), |item, key| child(item, key))?;
    let mut comments = String::new();
    for index in indices.iter().rev() {
        match list {
            Item::ArrayOfTables(tables) => {
                let above = tables.get(*index).and_then(|table| table.decor().prefix()?.as_str()).unwrap_or_default();
                if above.contains('#') {
                    comments.insert_str(0, above);
                }
                tables.remove(*index);
            }
            Item::Value(toml_edit::Value::Array(array)) => drop(array.remove(*index)),
            _ => bail!("`{}` must be a list", place.join(".")),
        }
    }
    Ok(format!("{document}{comments}"))
}

fn child<'a>(item: &'a mut Item, key: &str) -> Result<&'a mut Item> {
    let found = match key.parse::<usize>() {
        Ok(index) => item.get_mut(index),
        Err(_) => item.get_mut(key),
    };
    found.with_context(|| format!("`{key}` is in something that is not a table"))
}
