//! Control characters that stand, inside a word, for text known only at run time.
//!
//! Being part of the text, they survive variables, pipes and `eval` with no extra bookkeeping.
//! Hooks are given typed pieces in their place.

/// Any text, or none.
pub const UNKNOWN: char = '\u{1}';
/// Text fetched from the address that follows.
pub const DOWNLOAD: char = '\u{2}';
/// A path component: the entries that a search picks, at any depth.
pub const SOME: char = '\u{3}';
/// A path component: every entry, at any depth.
pub const ALL: char = '\u{4}';
/// Separates the elements of an array.
pub(crate) const NEXT: char = '\u{5}';
/// The name of a pipe, as from `<(...)`, that holds the text that follows.
pub(crate) const PIPE: char = '\u{6}';

pub(crate) fn is_mark(char: char) -> bool {
    matches!(char, UNKNOWN..=PIPE)
}

/// Whether the text has any mark.
pub fn is_in(text: &str) -> bool {
    text.bytes().any(|byte| is_mark(byte.into()))
}

/// Whether a character may be part of the address after [`DOWNLOAD`], which has to stay one word
/// when a shell reads it as code.
pub(crate) fn fits_address(char: char) -> bool {
    char.is_ascii_alphanumeric() || ":/._-~%+".contains(char)
}

/// Whether part of the word could be anything.
pub fn is_unknown(word: &str) -> bool {
    word.bytes().any(|byte| matches!(byte.into(), UNKNOWN | DOWNLOAD | PIPE))
}

/// A word as one short line, fit to be quoted in a reason.
pub fn show(word: &str) -> String {
    const MAX_CHARS: usize = 120;
    let mut shown = String::new();
    for (index, char) in word.chars().enumerate() {
        match char {
            _ if index == MAX_CHARS => return shown + "…",
            SOME | ALL => shown.push_str("**"),
            _ if char.is_whitespace() => shown.push(' '),
            _ if char.is_control() => shown.push('…'),
            _ => shown.push(char),
        }
    }
    shown
}
