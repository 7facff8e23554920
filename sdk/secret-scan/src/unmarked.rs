//! Secrets in no provider's format: a random-looking value under a name such as `DB_PASSWORD`.

use crate::assigned::{self, Syntax};
use crate::format::Alphabet::{Bearer, Uuid};
use crate::placeholder::is_filler;
use std::ops::Range;

const SHORTEST: usize = 16;
/// Shorter hexadecimal values are mostly ids.
const SHORTEST_HEX: usize = 32;

/// Ends of the words before "token" and the like that make it a position, a nonce or public.
#[rustfmt::skip]
const HARMLESS_NAMES: &[&str] = &[
    "next", "page", "pagination", "continuation", "cursor", "sync", "resume", "starting", "change", "delta",
    "csrf", "xsrf", "csrfmiddleware", "authenticity", "idempotency", "request", "cancellation", "lock",
    "public", "pub", "publickey", "publishable", "site", "jsonweb", "hashed", "cache", "gpg", "partition", "object",
];
/// Starts of values that are public by design, or that refer to a secret elsewhere.
const HARMLESS_STARTS: &[&str] = &["pk_", "pk.", "phc_", "sb_publishable_", "$", "%", "./", "../", "~/"];

/// Gives the value's place, and leaves in `cursor` how far it read.
pub fn find(text: &[u8], name: Range<usize>, cursor: &mut usize) -> Option<Range<usize>> {
    let start = value_start(text, &name)?;
    let start = start + if text[start..].starts_with(b"base64:") { "base64:".len() } else { 0 };
    let rest = &text[start..];
    let length = rest.iter().take_while(|&&byte| Bearer.has(byte) || b"!@#$%^*".contains(&byte)).count();
    *cursor = start + length;
    // A full stop belongs to the sentence.
    let value = rest[..length].strip_suffix(b".").unwrap_or(&rest[..length]);
    let is_secret = value.len() >= SHORTEST
        && !matches!(rest[length..], [b'(' | b'[' | b'{', ..] | [b':', b':', ..])
        // A stored password hash has fields between dollar signs.
        && value.iter().filter(|&&byte| byte == b'$').count() < 3
        && !HARMLESS_STARTS.iter().any(|start| value.starts_with(start.as_bytes()))
        && looks_random(value)
        && !is_filler(value)
        && !is_harmless_name(text, &name);
    is_secret.then_some(start..start + value.len())
}

/// Where the value starts, if what follows the name gives it one.
fn value_start(text: &[u8], name: &Range<usize>) -> Option<usize> {
    // The name is an HTTP scheme, such as `Bearer `.
    if text[name.end - 1] == b' ' {
        return Some(name.end + assigned::span(text, name.end, b" \"'"));
    }
    let value = assigned::value_of(text, name)?;
    let is_in_table = || text[value.start - 2..value.start].iter().all(|byte| !byte.is_ascii_alphanumeric());
    let gives_value = match value.syntax {
        // One blank makes a line of `.netrc` or of a Dockerfile, or else a sentence.
        Syntax::Blank => &text[name.clone()] == b"password" || text[name.end - 1].is_ascii_uppercase() || is_in_table(),
        _ => true,
    };
    gives_value.then_some(value.start)
}

/// Whether the name that ends in `anchor` is that of a position, a nonce or something public.
pub fn is_harmless_name(text: &[u8], anchor: &Range<usize>) -> bool {
    let (before, end) = (&text[..anchor.start], &text[anchor.clone()]);
    let before = match before {
        [before @ .., b'_' | b'-' | b' '] => before,
        _ => before,
    };
    let follows = |word: &str| before[before.len().saturating_sub(word.len())..].eq_ignore_ascii_case(word.as_bytes());
    // In code, most keys are those of maps. Only among environment variables are most secret.
    end == b"_key" || end == b"Token" && follows("client") || HARMLESS_NAMES.iter().any(|word| follows(word))
}

/// Random text changes between letters, capitals and digits far more often than words and names do.
pub fn looks_random(value: &[u8]) -> bool {
    let hex = value.strip_prefix(b"0x").unwrap_or(value);
    let has_digit = value.iter().any(u8::is_ascii_digit);
    if Uuid.span(hex) == hex.len() {
        // After `0x`, anything shorter than a private key is an address.
        let shortest = if hex.len() < value.len() { 64 } else { SHORTEST_HEX };
        return hex.len() >= shortest && has_digit && hex.iter().any(u8::is_ascii_alphabetic);
    }
    let is_change = |pair: &&[u8]| {
        matches!(
            pair,
            [b'a'..=b'z', b'A'..=b'Z' | b'0'..=b'9'] | [b'A'..=b'Z', b'0'..=b'9'] | [b'0'..=b'9', b'a'..=b'z' | b'A'..=b'Z']
        )
    };
    let changes = value.windows(2).filter(is_change).count();
    changes * if has_digit { 4 } else { 3 } > value.len()
}
