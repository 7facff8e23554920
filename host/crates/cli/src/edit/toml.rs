//! Edits a list in TOML. Every function takes text that is empty or ends with a line ending.

use super::splice;
use anyhow::{Context, Result, anyhow, bail};
use serde::Serialize;
use serde_json::Value;
use std::ops::Range;
use toml_edit::ser::ValueSerializer;
use toml_edit::{Array, Document, Item, Key, Table};

pub(super) fn value(text: &str) -> Result<Value> {
    // The library's own message quotes the line, which may hold an agent's key.
    toml_edit::de::from_str(text).map_err(|error| {
        let line = text[..error.span().unwrap_or_default().start].matches('\n').count() + 1;
        anyhow!("{} at line {line}", error.message())
    })
}

/// Appends to the list at a place. Unless the list is in brackets, the item is a `[[table]]` at the end of the file.
pub(super) fn push(text: &mut String, place: &[&str], item: &Value) -> Result<()> {
    let document = Document::parse(text.clone())?;
    let item = item.serialize(ValueSerializer::new())?;
    if let Some(array) = find(&document, place).and_then(Item::as_array) {
        match item_ranges(array).last() {
            Some(last) => text.insert_str(last.end, &format!(", {item}")),
            None => text.insert_str(array.span().unwrap_or_default().start + 1, &item.to_string()),
        }
        return Ok(());
    }
    let toml_edit::Value::InlineTable(table) = item else {
        bail!("`{}` can hold only tables", place.join("."));
    };
    let keys: Vec<String> = place.iter().map(|key| Key::new(*key).to_string()).collect();
    let blank_line = if text.is_empty() { "" } else { "\n" };
    let end = text.len();
    splice::insert(text, end, &format!("{blank_line}[[{}]]\n{}", keys.join("."), table.into_table()));
    Ok(())
}

/// Removes an item of the list at a place. The comments above and below a table stay.
pub(super) fn remove(text: &mut String, place: &[&str], index: usize) -> Result<()> {
    let document = Document::parse(text.clone())?;
    let list = find(&document, place).context("the list is not there")?;
    if let Some(array) = list.as_array() {
        splice::cut_between_commas(text, &item_ranges(array), index);
        return Ok(());
    }
    let table = list.get(index).and_then(Item::as_table).context("the item is not there")?;
    let mut sections = Vec::new();
    collect_sections(table, &mut sections);
    sections.sort_by_key(|section| section.start);
    for section in sections.iter().rev() {
        let mut start = splice::line_start(text, section.start);
        let line_above = splice::line_start(text, start.saturating_sub(1));
        if text[line_above..start].trim().is_empty() {
            start = line_above;
        }
        let end = splice::next_line(text, section.end);
        splice::cut(text, start..end);
    }
    Ok(())
}

fn find<'a>(document: &'a Document<String>, place: &[&str]) -> Option<&'a Item> {
    place.iter().try_fold(document.as_item(), |item, key| match key.parse::<usize>() {
        Ok(index) => item.get(index),
        Err(_) => item.get(key),
    })
}

fn item_ranges(array: &Array) -> Vec<Range<usize>> {
    array.iter().filter_map(toml_edit::Value::span).collect()
}

/// Finds the text from header to last value, for a table and each table within it.
fn collect_sections(table: &Table, sections: &mut Vec<Range<usize>>) {
    if let Some(header) = table.span()
        && !table.is_dotted()
        && !table.is_implicit()
    {
        let values_end = table.get_values().iter().filter_map(|(_, value)| value.span()).map(|span| span.end).max();
        sections.push(header.start..values_end.unwrap_or(header.end));
    }
    for (_, item) in table {
        match item {
            Item::Table(inner) => collect_sections(inner, sections),
            Item::ArrayOfTables(list) => list.iter().for_each(|inner| collect_sections(inner, sections)),
            Item::Value(_) | Item::None => {}
        }
    }
}
