//! Adds and cuts text around the positions that a TOML or YAML parser reports. All other bytes stay.

use std::ops::Range;

/// The line ending that new lines get.
pub(super) fn newline(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// The start of the line that holds a position.
pub(super) fn line_start(text: &str, position: usize) -> usize {
    text[..position].rfind('\n').map_or(0, |found| found + 1)
}

/// The start of the line after the one that holds a position.
pub(super) fn next_line(text: &str, position: usize) -> usize {
    text[position..].find('\n').map_or(text.len(), |found| position + found + 1)
}

/// Inserts text, with the line endings of the file.
pub(super) fn insert(text: &mut String, position: usize, new: &str) {
    text.insert_str(position, &new.replace('\n', newline(text)));
}

/// Cuts an item, and one comma next to it, out of a list in brackets.
pub(super) fn cut_between_commas(text: &mut String, items: &[Range<usize>], index: usize) {
    let item = items[index].clone();
    let comma_before = items[..index].last().and_then(|previous| comma_after(text, previous.end));
    match (comma_before, comma_after(text, item.end)) {
        (Some(comma), _) if text[comma + 1..item.start].trim().is_empty() => cut(text, comma..item.end),
        (_, Some(comma)) if items.get(index + 1).is_some_and(|next| &text[comma..next.start] == ", ") => {
            cut(text, item.start..comma + ", ".len());
        }
        (_, Some(comma)) => {
            cut(text, comma..comma + 1);
            cut(text, item);
        }
        (_, None) => cut(text, item),
    }
}

pub(super) fn cut(text: &mut String, range: Range<usize>) {
    text.replace_range(range, "");
}

/// The comma that follows a position, past any spacing and comments.
pub(super) fn comma_after(text: &str, position: usize) -> Option<usize> {
    let mut rest = text[position..].trim_start();
    while rest.starts_with('#') {
        rest = rest[next_line(rest, 0)..].trim_start();
    }
    rest.starts_with(',').then(|| text.len() - rest.len())
}
