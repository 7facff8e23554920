//! Matches names against the `matcher` of a group. Patterns are JavaScript regular expressions,
//! as in the agents.

use crate::Event;
use crate::error::{Context, Result, bail};

/// The regex compiler recurses, so a pattern's length bounds the stack that it needs.
const PATTERN_LIMIT: usize = 2048;

pub(crate) fn matches_all(pattern: &str) -> bool {
    matches!(pattern.trim(), "" | "*")
}

/// The portable rule. An event with nothing to match on passes every matcher.
pub(crate) fn matches_event(pattern: &str, event: &Event) -> Result<bool> {
    let names: Vec<&str> = match (&event.tool, &event.detail) {
        (Some(tool), _) => {
            [tool.native_name.as_str(), &tool.name].into_iter().chain(tool.other_names.iter().copied()).collect()
        }
        (None, Some(detail)) => vec![detail],
        (None, None) => return Ok(true),
    };
    if has_anchor(pattern) { anywhere(pattern.trim(), &names) } else { whole(pattern.trim(), &names) }
}

/// Says what is wrong with a pattern, if anything.
pub fn check(pattern: &str) -> Result<()> {
    anywhere(pattern.trim(), &[]).map(drop)
}

/// Whether the pattern is only names with `|` between them.
pub(crate) fn is_plain(pattern: &str) -> bool {
    (pattern.bytes()).all(|byte| byte.is_ascii_alphanumeric() || b"_-|".contains(&byte))
}

/// Whether the pattern matches the whole of one of the names.
pub(crate) fn whole(pattern: &str, names: &[&str]) -> Result<bool> {
    if matches_all(pattern) {
        return Ok(true);
    }
    if is_plain(pattern) {
        return Ok(pattern.split('|').any(|name| names.contains(&name)));
    }
    if !names.iter().any(|name| name.starts_with(literal_start(pattern))) {
        return Ok(false);
    }
    // On its own first: `a)|(b` is valid only once wrapped.
    Ok(anywhere(pattern, names)? && anywhere(&format!("^(?:{pattern})$"), names)?)
}

/// Text with which every match must start. It rules most groups out with no regex to compile.
fn literal_start(pattern: &str) -> &str {
    let end = pattern.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(pattern.len());
    match pattern[end..].chars().next() {
        _ if pattern.contains('|') => "",
        Some('?' | '*' | '{') => &pattern[..end.saturating_sub(1)],
        _ => &pattern[..end],
    }
}

/// Whether the pattern matches any part of one of the names.
pub(crate) fn anywhere(pattern: &str, names: &[&str]) -> Result<bool> {
    if matches_all(pattern) {
        return Ok(true);
    }
    if pattern.len() > PATTERN_LIMIT {
        bail!("the matcher is longer than the limit of {PATTERN_LIMIT} bytes");
    }
    let regex = regress::Regex::new(pattern)
        .context(format_args!("the matcher `{pattern}` is not a valid regular expression"))?;
    Ok(names.iter().any(|name| regex.find(name).is_some()))
}

/// Whether the pattern has a `^` or `$` that is neither escaped nor inside `[...]`.
fn has_anchor(pattern: &str) -> bool {
    let (mut bytes, mut in_class) = (pattern.bytes(), false);
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'[' | b']' => in_class = byte == b'[',
            b'^' | b'$' if !in_class => return true,
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_shortcuts_agree_with_the_regex(pattern in r"([ab]{1,2}(\?|\*|\+|\{0\}|\.|\|)?){1,3}", name in "[ab]{0,3}") {
            let regex = regress::Regex::new(&format!("^(?:{pattern})$")).unwrap();
            prop_assert_eq!(whole(&pattern, &[&name]), Ok(regex.find(&name).is_some()));
        }
    }
}
