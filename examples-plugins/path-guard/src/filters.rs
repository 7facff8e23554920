//! The filters of searches, such as `*.{pem,key}` or `*.env*`, as the paths that they are aimed at.

use hookbox_sdk::shell::{Error, path};

/// The most patterns that the braces of one filter may come to.
const MAX_PATTERNS: usize = 1_000;

/// The filter with each choice of its braces.
///
/// # Errors
/// If there are too many to judge.
pub fn without_braces(filter: &str) -> Result<Vec<String>, Error> {
    let (mut pending, mut patterns) = (vec![filter.to_owned()], Vec::new());
    let mut made = 0;
    while let Some(pattern) = pending.pop() {
        let Some((start, choices, end)) = innermost_braces(&pattern) else {
            patterns.push(pattern);
            continue;
        };
        for choice in choices.split(',') {
            made += 1 + pattern.len() / path::MAX_LENGTH;
            if made > MAX_PATTERNS {
                return Err(Error::TooManyPaths);
            }
            pending.push([start, choice, end].concat());
        }
    }
    Ok(patterns)
}

fn innermost_braces(pattern: &str) -> Option<(&str, &str, &str)> {
    let (start, rest) = pattern.rsplit_once('{')?;
    let (choices, end) = rest.split_once('}')?;
    Some((start, choices, end))
}

/// What a pattern such as `*.env*` matches when the stars around its name stand for nothing.
pub fn shortest_match(pattern: &str) -> Option<String> {
    let (folder, name) = path::split(pattern);
    let core = name.trim_matches('*');
    (core != name && core.contains(char::is_alphanumeric)).then(|| [folder, "/", core].concat())
}
