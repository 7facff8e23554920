//! The body of a private key in PEM, OpenSSH, PGP, SSH2 or PuTTY armour.
//!
//! Keys reach an agent with line numbers, diff signs, quotes and escapes around their lines, or
//! with one end cut off. So this looks for long runs of base64 near the armour, not for a grammar.

use crate::format::Alphabet::Base64;
use std::ops::Range;

/// A run of base64 this long is a line of a key, not a word of the text around it.
const SHORTEST_LINE: usize = 40;
/// The smallest real key has 64 characters. Less is an excerpt in a manual.
const SHORTEST_KEY: usize = 60;
/// The most bytes of headers and decoration between two lines of a key.
const WIDEST_GAP: usize = 400;
/// The armour's own line, a PGP checksum and a short last line.
const SHORT_LINES_AT_END: usize = 3;

#[derive(Default)]
pub struct PrivateKeys {
    /// The end of the last armour or key seen, past which a search backwards need not go.
    floor: usize,
}

impl PrivateKeys {
    pub fn find(&mut self, text: &[u8], anchor: Range<usize>) -> Option<Range<usize>> {
        let key = self.next_to(text, anchor.clone());
        self.floor = self.floor.max(anchor.end).max(key.as_ref().map_or(0, |key| key.end));
        key
    }

    fn next_to(&self, text: &[u8], anchor: Range<usize>) -> Option<Range<usize>> {
        if text[anchor.start] != b'-' {
            return after_header(text, anchor.end);
        }
        let rest = &text[anchor.end..];
        let label = rest.iter().take_while(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b' '));
        let label = &rest[..label.count()];
        let name = label.trim_ascii_end();
        if !name.ends_with(b"PRIVATE KEY") && !name.ends_with(b"PRIVATE KEY BLOCK") {
            None
        } else if text[..anchor.end].ends_with(b"END ") {
            before_footer(text, self.floor.min(anchor.start)..anchor.start)
        } else {
            let dashes = rest[label.len()..].iter().take(5);
            let dashes = dashes.take_while(|&&byte| byte == b'-').count();
            after_header(text, anchor.end + label.len() + dashes)
        }
    }
}

fn after_header(text: &[u8], start: usize) -> Option<Range<usize>> {
    let (mut first, mut end, mut size) = (None, start, 0);
    let mut position = start;
    while position < text.len() && position - end <= WIDEST_GAP {
        let rest = &text[position..];
        if rest.starts_with(b"----") || rest.starts_with(b"Private-") {
            if is_footer(rest) && first.is_some() {
                let last_line = trim_end(&text[end..position]).len();
                size += last_line;
                end += last_line;
            }
            // A diff puts one more dash before the footer.
            if !rest.starts_with(b"------") {
                break;
            }
        }
        let length = Base64.span(rest);
        if is_key_line(&rest[..length]) {
            first.get_or_insert(position);
            size += length;
            end = position + length;
        }
        position += match rest {
            [b'\\', b'n' | b'r', ..] => 2,
            _ => length.max(1),
        };
    }
    (size >= SHORTEST_KEY).then_some(first?..end)
}

/// The end of a key whose start was cut off, as by `tail`.
fn before_footer(text: &[u8], window: Range<usize>) -> Option<Range<usize>> {
    let (mut first, mut size) = (None, 0);
    let mut line_end = window.end;
    for (count, line) in text[window.clone()].rsplit(|&b| b == b'\n').enumerate() {
        let line_start = line_end - line.len();
        if line.split(|&byte| !Base64.has(byte)).any(is_key_line) {
            first = Some(line_start);
            size += line.len();
        } else if first.is_some() || count >= SHORT_LINES_AT_END {
            break;
        }
        line_end = line_start.saturating_sub(1);
    }
    if size < SHORTEST_KEY {
        return None;
    }
    let body = first?..window.end;
    Some(body.start..body.start + trim_end(&text[body]).len())
}

fn is_footer(text: &[u8]) -> bool {
    [&b"-----END "[..], b"---- END ", b"Private-MAC"].iter().any(|footer| text.starts_with(footer))
}

fn is_key_line(run: &[u8]) -> bool {
    let capitals = || run.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    // Random base64 is two fifths capitals. Paths, names and hashes have far fewer.
    run.len() >= SHORTEST_LINE && capitals() * 7 >= run.len() && run.iter().any(u8::is_ascii_lowercase)
}

/// Drops the line break, real or escaped, before a footer.
fn trim_end(mut text: &[u8]) -> &[u8] {
    while let [rest @ .., b'\\', b'n' | b'r'] | [rest @ .., b'\n' | b'\r' | b' ' | b'\t' | b'-'] = text {
        text = rest;
    }
    text
}
