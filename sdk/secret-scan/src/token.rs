//! Matches the text around an anchor against a token's shape.
//! Each function gives the secret's place, and leaves in `cursor` how far it read.

use crate::format::{Part, Run};
use crate::placeholder;
use std::ops::Range;

/// A prefix this long does not occur by chance, so it counts even in the middle of a word.
/// Stripe's `sk_test_` is shorter, and is the end of `task_test_`.
const UNMISTAKABLE_PREFIX: usize = 9;

pub fn prefixed(text: &[u8], anchor: Range<usize>, parts: &[Part], cursor: &mut usize) -> Option<Range<usize>> {
    let before = &text[..anchor.start];
    // A presigned address shows its key's id by design.
    if (anchor.len() < UNMISTAKABLE_PREFIX && !ends_word(before)) || before.ends_with(b"-Credential=") {
        return None;
    }
    let end = body(text, anchor.end, parts, cursor)?;
    // A name in code goes on where a token would end.
    let is_name = matches!(text[end..], [b'(', ..] | [b'_', b'a'..=b'z' | b'A'..=b'Z', ..]) && anchor.len() <= 4;
    (!is_name && is_real(&text[anchor.end..end], parts)).then_some(anchor.start..end)
}

pub fn infixed(
    text: &[u8],
    anchor: Range<usize>,
    lead: Run,
    parts: &[Part],
    cursor: &mut usize,
) -> Option<Range<usize>> {
    let before = text[..anchor.start].iter().rev().take(lead.max);
    let length = lead.alphabet.span(before);
    if length < lead.min {
        return None;
    }
    let range = anchor.start - length..body(text, anchor.end, parts, cursor)?;
    is_real(&text[range.clone()], parts).then_some(range)
}

pub fn named(text: &[u8], anchor: Range<usize>, run: Run, cursor: &mut usize) -> Option<Range<usize>> {
    let after = text[anchor.end..].iter();
    let separator = after.take_while(|byte| b" \t\"'`\\:=>,]".contains(byte)).count();
    if separator == 0 {
        return None;
    }
    let parts = [Part::Chars(run)];
    let start = anchor.end + separator;
    let end = body(text, start, &parts, cursor)?;
    is_real(&text[start..end], &parts).then_some(start..end)
}

/// Where the parts end, if they start at `start` and no letter or digit follows them.
fn body(text: &[u8], start: usize, parts: &[Part], cursor: &mut usize) -> Option<usize> {
    *cursor = start;
    for part in parts {
        let rest = &text[*cursor..];
        let (length, fits) = match part {
            Part::Text(fixed) if rest.starts_with(fixed.as_bytes()) => (fixed.len(), true),
            Part::Text(_) => (0, false),
            Part::Chars(run) => {
                let length = run.alphabet.span(rest.iter().take(run.max));
                (length, length >= run.min)
            }
        };
        *cursor += length;
        if !fits {
            return None;
        }
    }
    if text.get(*cursor).is_some_and(u8::is_ascii_alphanumeric) {
        return None;
    }
    // A full stop belongs to the sentence.
    Some(*cursor - usize::from(text[*cursor - 1] == b'.'))
}

fn is_real(body: &[u8], parts: &[Part]) -> bool {
    let has_both_cases = parts.iter().any(|part| matches!(part, Part::Chars(run) if run.alphabet.has_both_cases()));
    !(placeholder::is_filler(body)
        || has_both_cases && (placeholder::is_words(body) || placeholder::is_long_name(body)))
}

/// Whether a new word can start after `text`. Escapes and colour codes end in a letter or digit,
/// yet separate words.
fn ends_word(text: &[u8]) -> bool {
    match text {
        [.., b'\\', b'n' | b'r' | b't']
        | [.., b'%', _, _]
        | [.., b'\\', b'x', _, _]
        | [.., b'\\', b'u', _, _, _, _] => true,
        [rest @ .., b'm' | b'K'] => {
            let mut code = rest.iter().rev().take(24);
            code.find(|byte| !matches!(byte, b'0'..=b'9' | b';')) == Some(&b'[')
        }
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}
