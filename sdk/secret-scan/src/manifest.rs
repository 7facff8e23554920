//! The values in a Kubernetes `Secret`, whatever their names, in YAML or in indented JSON.

use crate::assigned::{position, span};
use crate::placeholder::is_password_stand_in;
use std::ops::Range;

/// How far from its data the kind of an object is looked for.
const REACH: usize = 4_000;

/// `anchor` is the field `data` or `stringData`, up to the end of its line.
pub fn find(text: &[u8], anchor: Range<usize>, cursor: &mut usize) -> Vec<Range<usize>> {
    let before = &text[anchor.start.saturating_sub(REACH)..anchor.start];
    let own_line = before.rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
    let depth = span(own_line, 0, b" ");
    if !matches!(&own_line[depth..], b"" | b"\"" | b"string" | b"\"string") {
        return Vec::new();
    }
    let mut values = Vec::new();
    *cursor = anchor.end;
    for line in text[anchor.end..].split_inclusive(|byte| *byte == b'\n') {
        if span(line, 0, b" ") <= depth {
            break;
        }
        values.extend(value_in(line).map(|value| *cursor + value.start..*cursor + value.end));
        *cursor += line.len();
    }
    if values.is_empty() {
        return values;
    }
    let after = &text[*cursor..text.len().min(*cursor + REACH)];
    let kind = kind_among(after.split(|byte| *byte == b'\n'), depth)
        .or_else(|| kind_among(before.rsplit(|byte| *byte == b'\n').skip(1), depth));
    if kind == Some(b"Secret") { values } else { Vec::new() }
}

fn value_in(line: &[u8]) -> Option<Range<usize>> {
    let start = position(line, ": ")? + 2;
    let start = start + span(line, start, b" \"'");
    let length = line[start..].iter().rposition(|byte| !b" \r\n\"',".contains(byte))? + 1;
    (length >= 4 && !is_password_stand_in(&line[start..start + length])).then_some(start..start + length)
}

/// The field `kind` of the object whose fields have this depth.
fn kind_among<'a>(lines: impl Iterator<Item = &'a [u8]>, depth: usize) -> Option<&'a [u8]> {
    let is_inside = |line: &&[u8]| span(line, 0, b" ") >= depth && !line.starts_with(b"---");
    let mut fields = lines.take_while(is_inside).map(|line| &line[depth..]);
    let kind = fields.find_map(|field| field.strip_prefix(b"kind: ").or(field.strip_prefix(b"\"kind\": \"")))?;
    kind.split(|byte| !byte.is_ascii_alphabetic()).next()
}
