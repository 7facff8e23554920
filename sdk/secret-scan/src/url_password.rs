//! Passwords in addresses: before the host, or as a parameter of the query.

use crate::placeholder::is_password_stand_in;
use std::ops::Range;

const SHORTEST_PASSWORD: usize = 4;
const UNREAL_DOMAINS: &[&str] = &[".local", ".localhost", ".test", ".invalid", ".example"];

/// Gives the password's place, and leaves in `cursor` how far it read.
pub fn find(text: &[u8], anchor: Range<usize>, cursor: &mut usize) -> Option<Range<usize>> {
    let rest = &text[anchor.end..];
    let in_query = text[anchor.start] != b':';
    let ends = |byte: &u8| match byte {
        b'&' | b'#' | b';' | b')' | b',' => in_query,
        b'/' => !in_query,
        b'"' | b'\'' | b'`' | b'<' | b'>' | b'\\' | ..=b' ' => true,
        _ => false,
    };
    let part = &rest[..rest.iter().position(ends).unwrap_or(rest.len())];
    // The next address's `://` starts at the last byte read.
    *cursor = anchor.end + part.len().saturating_sub(1);
    let password = if in_query {
        (is_mixed(part) && !is_password_stand_in(part)).then_some(0..part.len())?
    } else {
        in_authority(part)?
    };
    Some(anchor.end + password.start..anchor.end + password.end)
}

fn in_authority(authority: &[u8]) -> Option<Range<usize>> {
    let at = authority.iter().rposition(|&byte| byte == b'@')?;
    let colon = authority[..at].iter().position(|&byte| byte == b':')?;
    let (user, password) = (&authority[..colon], &authority[colon + 1..at]);
    let host = authority[at + 1..].split(|byte| b":?#,;)".contains(byte)).next()?;
    let harmless = password.len() < SHORTEST_PASSWORD
        || password == user
        || host.is_empty()
        || user.iter().any(|byte| b"?#[(".contains(byte))
        || user.starts_with(b"${") && !user.ends_with(b"}")
        || is_port_and_query(password)
        || is_password_stand_in(password)
        || (is_local_or_example(host) && is_simple(password));
    (!harmless).then_some(colon + 1..at)
}

/// In `host:8080?to=a@b` the `@` is no part of the authority.
fn is_port_and_query(text: &[u8]) -> bool {
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    (2..=5).contains(&digits) && text.get(digits).is_some_and(|byte| b"?#,;|".contains(byte))
}

fn is_local_or_example(host: &[u8]) -> bool {
    let mut labels = host.split(|&byte| byte == b'.');
    !host.contains(&b'.')
        || matches!(host, b"127.0.0.1" | b"0.0.0.0")
        || labels.any(|label| label == b"example")
        || UNREAL_DOMAINS.iter().any(|end| host.ends_with(end.as_bytes()))
}

fn is_simple(password: &[u8]) -> bool {
    let digits = password.iter().rev().take_while(|byte| byte.is_ascii_digit());
    !is_mixed(password) || is_password_stand_in(&password[..password.len() - digits.count()])
}

/// Whether a password is more than the plain word that an example or a local set-up would use.
fn is_mixed(password: &[u8]) -> bool {
    let has = |class: fn(&u8) -> bool| password.iter().skip(1).any(class);
    let (digit, upper) = (has(u8::is_ascii_digit), has(u8::is_ascii_uppercase));
    password.len() >= 8 && u8::from(digit) + u8::from(upper) + u8::from(has(u8::is_ascii_lowercase)) >= 2
}
