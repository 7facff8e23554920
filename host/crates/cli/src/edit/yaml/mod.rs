//! Edits a list in YAML. Every function takes text that is empty or ends with a line ending.
//!
//! A list or mapping goes with its last child, unless it was there, empty, before Hookbox filled it.
//! The text itself shows that: by [`WAS_EMPTY`] after its key, or in brackets by a comma after its last child.

mod tree;

use super::splice;
use anyhow::{Context, Result, anyhow, bail};
use serde_json::{Value, json};
use serde_saphyr::NonFiniteFloatPolicy;
use tree::{Node, Style};

/// It turns the old value, such as `{}` or `null`, into a comment.
const WAS_EMPTY: &str = " # before Hookbox:";
const INDENT: usize = 2;

pub(super) fn value(text: &str) -> Result<Value> {
    let options = serde_saphyr::options! { non_finite_float_policy: NonFiniteFloatPolicy::AsString };
    // The library's snippet quotes the lines around, which may hold an agent's keys.
    match serde_saphyr::from_str_with_options(text, options).map_err(|error| anyhow!("{}", error.without_snippet()))? {
        Value::Null => Ok(json!({})),
        mapping @ Value::Object(_) => Ok(mapping),
        _ => bail!("it is not a mapping of keys to values"),
    }
}

/// Appends to the list at a place, making it and the mappings on the way to it.
pub(super) fn push(text: &mut String, place: &[&str], item: &Value) -> Result<()> {
    let root = Node::parse(text)?.unwrap_or_default();
    let path = path_to(&root, place);
    let node = path[path.len() - 1];
    let missing_keys = &place[path.len() - 1..];
    let is_in_block = path.iter().rev().nth(1).is_some_and(|parent| parent.style == Style::Block);
    match (node.style, node.children.last()) {
        (Style::Flow, Some(last)) => text.insert_str(last.range.end, &format!(", {}", flow(missing_keys, item))),
        (Style::Flow, None) if !is_in_block || text[node.whole()].contains('\n') => {
            text.insert_str(node.range.start + 1, &format!("{},", flow(missing_keys, item)));
        }
        (_, last) if path.len() == 1 => {
            let lines = block(missing_keys, item, last.map_or(0, |last| last.indentation(text)));
            splice::insert(text, document_end(text), &lines);
        }
        (_, Some(last)) => {
            let lines = block(missing_keys, item, last.indentation(text));
            splice::insert(text, splice::next_line(text, last.range.end), &lines);
        }
        (_, None) => {
            let value_start = after_colon(text, node).context("its key has no colon")?;
            let lines = block(missing_keys, item, node.indentation(text) + INDENT);
            splice::insert(text, splice::next_line(text, value_start), &lines);
            text.insert_str(value_start, WAS_EMPTY);
        }
    }
    Ok(())
}

/// Removes an item of the list at a place, and what [`push`] would have made to hold it.
pub(super) fn remove(text: &mut String, place: &[&str], index: usize) -> Result<()> {
    let root = Node::parse(text)?.unwrap_or_default();
    let index = index.to_string();
    let place = [place, &[&index]].concat();
    let path = path_to(&root, &place);
    if path.len() <= place.len() {
        bail!("the item is behind an alias");
    }
    // Text is cut from the end backwards, so the positions that are still needed stay right.
    for depth in (0..place.len()).rev() {
        let (parent, child) = (path[depth], path[depth + 1]);
        let is_emptied = parent.children.len() == 1;
        if parent.style == Style::Flow {
            let was_empty = splice::comma_after(text, child.range.end).is_some();
            let is_in_brackets = depth > 0 && path[depth - 1].style == Style::Flow;
            if is_emptied && !was_empty && is_in_brackets && !text[parent.whole()].contains('\n') {
                continue;
            }
            let siblings: Vec<_> = parent.children.iter().map(Node::whole).collect();
            splice::cut_between_commas(text, &siblings, parent.position(place[depth]).unwrap_or_default());
            return Ok(());
        }
        // A key has lost its one child already, and the comments below it stay.
        let is_item = depth + 1 == place.len();
        let start = child.first_line(text);
        let end = splice::next_line(text, if is_item { child.range.end } else { start });
        splice::cut(text, start..end);
        let Some(value_start) = after_colon(text, parent) else { break };
        let rest_of_line = &text[value_start..splice::next_line(text, value_start)];
        if is_emptied && rest_of_line.starts_with(WAS_EMPTY) {
            splice::cut(text, value_start..value_start + WAS_EMPTY.len());
            break;
        }
        if !is_emptied || !rest_of_line.trim().is_empty() {
            break;
        }
    }
    Ok(())
}

/// The root, and each node that is there on the way to a place.
fn path_to<'a>(root: &'a Node, place: &[&str]) -> Vec<&'a Node> {
    let mut path = vec![root];
    let mut node = root;
    for key in place {
        let Some(position) = node.position(key) else { break };
        node = &node.children[position];
        path.push(node);
    }
    path
}

fn after_colon(text: &str, node: &Node) -> Option<usize> {
    let key_end = node.key.as_ref()?.range.end;
    Some(key_end + text[key_end..].find(':')? + 1)
}

/// A line of three dots ends the document before the file ends.
fn document_end(text: &str) -> usize {
    text.find("\n...").map_or(text.len(), |found| found + 1)
}

/// An item in a list below these keys, as lines. Its values are written as JSON, which is YAML too.
fn block(keys: &[&str], item: &Value, indentation: usize) -> String {
    let margin = " ".repeat(indentation);
    if let Some((key, inner_keys)) = keys.split_first() {
        return format!("{margin}{key}:\n{}", block(inner_keys, item, indentation + INDENT));
    }
    let lines: Vec<String> = match item.as_object() {
        Some(fields) => fields.iter().map(|(key, value)| format!("{key}: {value}")).collect(),
        None => vec![item.to_string()],
    };
    format!("{margin}- {}\n", lines.join(&format!("\n{margin}  ")))
}

/// The same for a place in brackets.
fn flow(keys: &[&str], item: &Value) -> String {
    match keys {
        [] => item.to_string(),
        [key] => format!("{}: [{item}]", json!(key)),
        [key, inner_keys @ ..] => format!("{}: {{{}}}", json!(key), flow(inner_keys, item)),
    }
}
