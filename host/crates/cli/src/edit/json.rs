//! Edits JSON text by cutting and inserting at the parser's positions. The parser's own editing
//! tree reflows what surrounds a change, so its changes cannot be undone exactly.
//!
//! The text alone must tell `remove` what `put` found. So an empty list or object that was already
//! there gets a blank line when it is filled, and one that `put` made does not.

use anyhow::{Result, bail};
use hookbox_engine::settings::parse::jsonc::SYNTAX;
use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, parse_to_ast};
use serde::Serialize;
use serde_json::{Value, json};
use std::ops::Range;

const SPACES: [char; 2] = [' ', '\t'];

#[derive(Clone, Copy)]
pub(super) enum Put<'a> {
    /// The place gets this value.
    Value(&'a Value),
    /// The list at the place gets these at its end. There is at least one.
    Items(&'a [Value]),
}

/// What the text says.
pub(super) fn value(text: &str) -> Result<Value> {
    Ok(Tree::parse(text)?.root.map_or(json!({}), Value::from))
}

/// Puts something at a place. `None` is a file that is absent.
pub(super) fn put(text: Option<&str>, place: &[&str], new: Put) -> Result<String> {
    let tree = Tree::parse(text.unwrap_or_default())?;
    let (text, newline, is_absent) = (tree.text, tree.newline(), text.is_none());
    let nested = |keys: &[&str]| {
        let innermost = match new {
            Put::Value(value) => value.clone(),
            Put::Items(items) => items.into(),
        };
        keys.iter().rev().fold(innermost, |inner, key| json!({ *key: inner }))
    };
    let Some(mut node) = tree.root.as_ref() else {
        let root = tree.pretty(&nested(place), "");
        return Ok(if is_absent { root + newline } else { format!("{text}{newline}{root}{newline}{newline}") });
    };
    let mut depth = 0;
    while let Some(member) = place.get(depth).map(|key| find(node, key)).transpose()?.flatten() {
        node = member.value;
        depth += 1;
    }
    let replaced = |value: &Value| {
        let new = tree.pretty(value, indentation(text, node.start()));
        splice(text, [(node.start()..node.end(), new.as_str())])
    };
    Ok(match (node, &place[depth..], new) {
        (Node::NullKeyword(_), rest, _) => replaced(&nested(rest)),
        (Node::Object(_), [key, rest @ ..], _) => tree.append(node, Some(key), &[nested(rest)]),
        (Node::Array(_), [], Put::Items(items)) => tree.append(node, None, items),
        (_, [], Put::Items(_)) => bail!("`{}` must be a list", place.join(".")),
        (_, [], Put::Value(value)) if Value::from(node.clone()) == *value => text.into(),
        (_, [], Put::Value(value)) => replaced(value),
        _ => bail!("`{}` must be an object", place[..depth].join(".")),
    })
}

/// Removes some items of a list. Each removal parses the text, so neighbours with no comment
/// between them first shrink to the last of them, all at once.
pub(super) fn remove_items(text: &str, place: &[&str], indices: &[usize]) -> Result<Option<String>> {
    let tree = Tree::parse(text)?;
    let items = tree.at(place)?.map(members).unwrap_or_default();
    let (mut cuts, mut left) = (Vec::new(), Vec::new());
    for (position, &index) in indices.iter().enumerate() {
        let next_goes_too = indices.get(position + 1) == Some(&(index + 1));
        let next = if next_goes_too { items.get(index + 1) } else { None };
        match next.filter(|next| text[items[index].span.end..next.span.start].trim() == ",") {
            Some(next) => cuts.push((items[index].span.start..next.span.start, "")),
            None => left.push((index - cuts.len()).to_string()),
        }
    }
    left.iter().rev().try_fold(Some(splice(text, cuts)), |text, index| {
        text.map_or(Ok(None), |text| remove(&text, &[place, &[index]].concat()))
    })
}

/// Removes a place, and what `put` would have made to hold it. That may be the whole file.
pub(super) fn remove(text: &str, place: &[&str]) -> Result<Option<String>> {
    let tree = Tree::parse(text)?;
    let Some((key, outer)) = place.split_last() else {
        return Ok(Some(text.into()));
    };
    let Some(container) = tree.at(outer)? else {
        return Ok(Some(text.into()));
    };
    let Some(Member { span, .. }) = find(container, key)? else {
        return Ok(Some(text.into()));
    };
    let inside = container.start() + 1..container.end() - 1;
    let (before, after) = (&text[inside.start..span.start], &text[span.end..inside.end]);
    if !before.trim().is_empty() || !matches!(after.trim(), "" | ",") {
        return Ok(Some(tree.cut(container, span)));
    }
    let newline = tree.newline();
    let emptied = |spacing| Ok(Some(splice(text, [(inside.clone(), spacing)])));
    let blank_above = before.split_once(&newline.repeat(2)).map(|(spacing, _)| spacing);
    let blank_below = after.strip_prefix(newline).filter(|spacing| spacing.contains('\n') && !spacing.contains(','));
    if let Some(spacing) = blank_above.or(blank_below) {
        return emptied(spacing);
    }
    if !outer.is_empty() {
        return remove(text, outer);
    }
    let (head, tail) = (&text[..container.start()], &text[container.end()..]);
    match head.strip_suffix(newline) {
        Some(head) if tail == newline.repeat(2) => Ok(Some(head.into())),
        _ if head.is_empty() && tail == "\n" => Ok(None),
        _ => emptied(""),
    }
}

/// A property of an object, or an item of a list.
struct Member<'a> {
    key: String,
    span: Range<usize>,
    value: &'a Node<'a>,
}

fn members<'a>(container: &'a Node<'a>) -> Vec<Member<'a>> {
    let member = |key, start, value: &'a Node<'a>| Member { key, span: start..value.end(), value };
    match container {
        Node::Object(object) => {
            object.properties.iter().map(|each| member(each.name.as_str().into(), each.start(), &each.value)).collect()
        }
        Node::Array(list) => list
            .elements
            .iter()
            .enumerate()
            .map(|(index, each)| member(index.to_string(), each.start(), each))
            .collect(),
        _ => Vec::new(),
    }
}

fn find<'a>(container: &'a Node<'a>, key: &str) -> Result<Option<Member<'a>>> {
    let mut found = members(container).into_iter().filter(|member| member.key == key);
    match (found.next(), found.next()) {
        (_, Some(_)) => bail!("`{key}` is given twice"),
        (only, None) => Ok(only),
    }
}

struct Tree<'a> {
    text: &'a str,
    root: Option<Node<'a>>,
    /// Where each token starts, and whether it is a comma.
    tokens: Vec<(usize, bool)>,
}

impl<'a> Tree<'a> {
    fn parse(text: &'a str) -> Result<Self> {
        let collect = CollectOptions { comments: CommentCollectionStrategy::Off, tokens: true };
        let parsed = parse_to_ast(text, &collect, &SYNTAX)?;
        let tokens = parsed.tokens.iter().flatten().map(|each| (each.range.start, each.token == Token::Comma));
        Ok(Self { text, tokens: tokens.collect(), root: parsed.value })
    }

    fn at(&'a self, place: &[&str]) -> Result<Option<&'a Node<'a>>> {
        let step = |node: Option<&'a Node<'a>>, key: &&str| match node {
            Some(node) => Ok(find(node, key)?.map(|member| member.value)),
            None => Ok(None),
        };
        place.iter().try_fold(self.root.as_ref(), step)
    }

    fn newline(&self) -> &'static str {
        if self.text.split('\n').next().is_some_and(|line| line.ends_with('\r')) { "\r\n" } else { "\n" }
    }

    /// One level of indentation.
    fn step(&self) -> &str {
        let first = self.root.iter().flat_map(members).next();
        first.map(|first| indentation(self.text, first.span.start)).filter(|step| !step.is_empty()).unwrap_or("  ")
    }

    fn pretty(&self, value: &Value, indentation: &str) -> String {
        let formatter = serde_json::ser::PrettyFormatter::with_indent(self.step().as_bytes());
        let mut writer = serde_json::Serializer::with_formatter(Vec::new(), formatter);
        value.serialize(&mut writer).expect("memory takes any JSON value");
        String::from_utf8_lossy(&writer.into_inner()).replace('\n', &format!("{}{indentation}", self.newline()))
    }

    fn comma_after(&self, end: usize) -> Option<Range<usize>> {
        let (start, is_comma) = *self.tokens.get(self.tokens.partition_point(|(start, _)| *start < end))?;
        is_comma.then_some(start..start + 1)
    }

    /// Adds one property with this `key`, or items with none.
    fn append(&self, container: &Node, key: Option<&str>, values: &[Value]) -> String {
        let (text, newline) = (self.text, self.newline());
        let (open, close) = (container.start() + 1, container.end() - 1);
        let last = members(container).pop().map(|last| last.span);
        let outer = indentation(text, container.start());
        let inner = match &last {
            Some(last) if text[open..last.start].contains('\n') => indentation(text, last.start).into(),
            _ => format!("{outer}{}", self.step()),
        };
        let label = key.map(|key| format!("{}: ", json!(key))).unwrap_or_default();
        let on_own_line = |value| format!("{newline}{inner}{label}{}", self.pretty(value, &inner));
        let line = values.iter().map(on_own_line).collect::<Vec<_>>().join(",");
        let compact = || values.iter().map(|value| format!("{label}{value}")).collect::<Vec<_>>().join(", ");
        let content_end = text[..close].trim_end().len();
        let line_end = text[content_end..close].find(['\r', '\n']).map(|offset| content_end + offset);
        let insert = |at: usize, new: String| splice(text, [(at..at, new.as_str())]);
        match (last, line_end) {
            (None, None) if open == content_end => insert(close, format!("{newline}{line}{newline}{outer}")),
            (None, _) if open == content_end => insert(open, line + newline),
            (None, Some(end)) => insert(end, line),
            (None, None) => insert(content_end, compact()),
            (Some(last), None) => insert(last.end, format!(", {}", compact())),
            (Some(last), Some(end)) if self.comma_after(last.end).is_some() => insert(end, line + ","),
            (Some(last), Some(end)) => splice(text, [(last.end..last.end, ","), (end..end, &line)]),
        }
    }

    /// Takes a member and one comma out of a container that holds more. Comments stay.
    fn cut(&self, container: &Node, span: Range<usize>) -> String {
        let text = self.text;
        let previous = members(container).into_iter().rfind(|member| member.span.end <= span.start);
        let (comma_before, comma) = (previous.and_then(|it| self.comma_after(it.span.end)), self.comma_after(span.end));
        let end = comma.as_ref().filter(|comma| text[span.end..comma.start].trim().is_empty()).unwrap_or(&span).end;
        let (head, tail) = (text[..span.start].trim_end_matches(SPACES), text[end..].trim_start_matches(SPACES));
        let whole = match (&comma_before, head.strip_suffix('\n')) {
            (_, Some(above)) if tail.starts_with(['\r', '\n']) => {
                above.strip_suffix('\r').unwrap_or(above).len()..text.len() - tail.len()
            }
            (Some(comma), _) if comma.end == head.len() => return splice(text, [(comma.start..span.end, "")]),
            _ if end > span.end => span.start..text.len() - tail.len(),
            _ => span,
        };
        let spare_comma = comma.or(comma_before).filter(|comma| !whole.contains(&comma.start));
        let mut cuts: Vec<_> = spare_comma.into_iter().chain([whole]).collect();
        cuts.sort_by_key(|cut| cut.start);
        splice(text, cuts.into_iter().map(|cut| (cut, "")))
    }
}

/// The spaces that start the line around a position.
fn indentation(text: &str, position: usize) -> &str {
    let line = text[..position].rsplit('\n').next().unwrap_or_default();
    &line[..line.len() - line.trim_start_matches(SPACES).len()]
}

/// Replaces ranges, which must be in order.
fn splice<'a>(text: &str, changes: impl IntoIterator<Item = (Range<usize>, &'a str)>) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for (range, new) in changes {
        result.extend([&text[copied..range.start], new]);
        copied = range.end;
    }
    result + &text[copied..]
}
