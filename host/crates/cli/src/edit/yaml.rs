//! Edits YAML, and keeps its comments and layout. An item is written as JSON, which is YAML too.

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use yaml_edit::{Document, Mapping, YamlFile};

pub(super) fn value(text: &str) -> Result<Value> {
    match serde_saphyr::from_str(text)? {
        Value::Null => Ok(json!({})),
        mapping @ Value::Object(_) => Ok(mapping),
        _ => bail!("it is not a mapping of keys to values"),
    }
}

/// Appends to the list at a place, making it and the mappings on the way to it.
pub(super) fn extend(text: &str, place: &[&str], items: &[Value]) -> Result<String> {
    let file: YamlFile = text.parse()?;
    for item in items {
        let mut mappings = mappings_on_the_way(&file, place)?;
        let depth = mappings.len() - 1;
        let parent = mappings.remove(depth);
        match parent.get_sequence(place[depth]) {
            Some(list) => list.push(item.to_string().parse::<Document>()?.as_mapping().context("it is no mapping")?),
            None => {
                let new: Document = nested(&place[depth + 1..], item, parent.is_flow_style()).parse()?;
                match (new.as_mapping(), new.as_sequence()) {
                    (Some(mapping), _) => parent.set(place[depth], mapping),
                    (_, Some(list)) => parent.set(place[depth], list),
                    _ => bail!("the new entry cannot be written"),
                };
            }
        }
    }
    Ok(file.to_string())
}

/// Removes items of the list at a place, and what `extend` would have made to hold them.
pub(super) fn remove_items(text: &str, place: &[&str], indices: &[usize]) -> Result<String> {
    let file: YamlFile = text.parse()?;
    let mappings = mappings_on_the_way(&file, place)?;
    let parent = &mappings[mappings.len() - 1];
    let list = parent.get_sequence(place[mappings.len() - 1]).context("the list is written as an alias")?;
    let was_there_empty = list.is_flow_style() && !parent.is_flow_style();
    if indices.len() < list.len() || was_there_empty {
        indices.iter().rev().for_each(|index| drop(list.remove(*index)));
        return Ok(file.to_string());
    }
    let outlasts = |mapping: &Mapping| mapping.len() > 1 || mapping.is_flow_style();
    match mappings.iter().rposition(outlasts) {
        Some(depth) => drop(mappings[depth].remove(place[depth])),
        None => return Ok(text.split_inclusive('\n').filter(|line| line.trim_start().starts_with('#')).collect()),
    }
    Ok(file.to_string())
}

/// The root, and each mapping that is there on the way to the list.
fn mappings_on_the_way(file: &YamlFile, place: &[&str]) -> Result<Vec<Mapping>> {
    let mut mappings = vec![file.ensure_document().as_mapping().context("it is not a mapping of keys to values")?];
    for key in &place[..place.len() - 1] {
        match mappings[mappings.len() - 1].get_mapping(*key) {
            Some(inner) => mappings.push(inner),
            None => break,
        }
    }
    Ok(mappings)
}

/// A list of one item under these keys.
fn nested(keys: &[&str], item: &Value, is_flow_style: bool) -> String {
    if is_flow_style {
        return keys.iter().rev().fold(json!([item]), |inner, key| json!({ *key: inner })).to_string();
    }
    let lines = keys.iter().map(|key| format!("{key}:")).chain([format!("- {item}")]);
    lines.enumerate().map(|(depth, line)| format!("{}{line}\n", "  ".repeat(depth))).collect()
}
