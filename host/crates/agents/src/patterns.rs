//! Matches names against a pattern. Patterns are JavaScript regular expressions, as in the agents.

use hookbox_common::{Context, Result, bail};
use regress::Regex;
use std::sync::{Arc, Mutex, PoisonError, Weak, mpsc};
use std::time::Duration;

/// The regex compiler recurses, so a pattern's length bounds the stack that it needs.
const PATTERN_LIMIT: usize = 2048;
/// The regex engine backtracks, so a match that may take more steps than this is timed.
const QUICK_STEPS: u64 = 10_000_000;
const TIME_LIMIT: Duration = Duration::from_secs(1);
/// The engine takes memory for each repeat of a group, even of one that matches no text.
const REPEAT_LIMIT: u64 = 100_000;
/// The alternative that fits the portable name of every MCP tool.
const OR_ANY_MCP_TOOL: &str = "|.+__.+";

pub fn matches_all(pattern: &str) -> bool {
    matches!(pattern.trim(), "" | "*")
}

/// Says what is wrong with a pattern, if anything.
pub fn check(pattern: &str) -> Result<()> {
    anywhere(pattern.trim(), &[]).map(drop)
}

pub fn check_length(pattern: &str) -> Result<()> {
    if pattern.len() > PATTERN_LIMIT {
        bail!("the matcher is longer than the limit of {PATTERN_LIMIT} bytes");
    }
    Ok(())
}

/// The names in a pattern that only lists some, such as `Edit|Write` or `Edit, Write`.
pub fn listed_names(pattern: &str) -> Option<impl Iterator<Item = &str>> {
    let names = pattern.split(['|', ',']).map(str::trim);
    (!matches_all(pattern) && names.clone().all(is_plain)).then_some(names)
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
    // A built-in guard's matcher is tried on every tool call, so it should cost no regex.
    if let Some(listed) = pattern.strip_suffix(OR_ANY_MCP_TOOL).filter(|listed| is_plain(listed))
        && !names.iter().any(|name| name.contains("__"))
    {
        return Ok(listed.split('|').any(|name| names.contains(&name)));
    }
    let may_match = |start| names.iter().any(|name| name.starts_with(start));
    if !alternatives(pattern).into_iter().map(literal_start).any(may_match) {
        return Ok(false);
    }
    // The pattern is tried on its own first, since `a)|(b` is valid only once wrapped.
    Ok(anywhere(pattern, names)? && anywhere(&format!("^(?:{pattern})$"), names)?)
}

/// Text with which every match of one alternative must start. It rules most groups out with no regex to compile.
fn literal_start(pattern: &str) -> &str {
    let end = pattern.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(pattern.len());
    match pattern[end..].chars().next() {
        Some('?' | '*' | '{') => &pattern[..end.saturating_sub(1)],
        _ => &pattern[..end],
    }
}

/// Whether the pattern matches any part of one of the names.
pub(crate) fn anywhere(pattern: &str, names: &[&str]) -> Result<bool> {
    if matches_all(pattern) {
        return Ok(true);
    }
    check_length(pattern)?;
    if group_repeats(pattern) > REPEAT_LIMIT {
        bail!("the matcher `{pattern}` repeats groups more than the limit of {REPEAT_LIMIT} times");
    }
    let regex =
        Regex::new(pattern).context(format_args!("the matcher `{pattern}` is not a valid regular expression"))?;
    if names.iter().all(|name| most_steps(pattern, name) <= QUICK_STEPS) {
        return Ok(names.iter().any(|name| regex.find(name).is_some()));
    }
    match_in_time(pattern, regex, names)
}

/// The product of the counts in each `(...){count}`.
fn group_repeats(pattern: &str) -> u64 {
    let count = |rest: &str| rest.split([',', '}']).next()?.parse::<u64>().ok().filter(|count| *count > 0);
    pattern.split("){").skip(1).filter_map(count).fold(1, u64::saturating_mul)
}

/// An upper bound on the ways in which a pattern can be laid over a name.
fn most_steps(pattern: &str, name: &str) -> u64 {
    let places = name.len() as u64 + 1;
    let ways = |(previous, byte)| match (previous, byte) {
        (b')', b'*' | b'+' | b'{') => u64::MAX,
        (_, b'*' | b'+' | b'{') => places,
        (_, b'?' | b'|') => 2,
        _ => 1,
    };
    pattern.bytes().zip(pattern.bytes().skip(1)).map(ways).fold(places, u64::saturating_mul)
}

/// A match cannot be interrupted, and an agent that times out runs the tool. So it gets a thread.
fn match_in_time(pattern: &str, regex: Regex, names: &[&str]) -> Result<bool> {
    /// The patterns of threads that are still at work past the limit. They get no second one.
    static OVERDUE: Mutex<Vec<Weak<str>>> = Mutex::new(Vec::new());
    let overdue = || OVERDUE.lock().unwrap_or_else(PoisonError::into_inner);
    if !overdue().iter().any(|running| running.upgrade().as_deref() == Some(pattern)) {
        let (sender, receiver) = mpsc::channel();
        let (running, names) = (Arc::<str>::from(pattern), Vec::from_iter(names.iter().map(ToString::to_string)));
        let mark = Arc::downgrade(&running);
        let work = move || {
            _ = sender.send(names.iter().any(|name| regex.find(name).is_some()));
            drop(running);
        };
        std::thread::Builder::new().spawn(work).context("cannot try the matcher")?;
        if let Ok(is_match) = receiver.recv_timeout(TIME_LIMIT) {
            return Ok(is_match);
        }
        overdue().retain(|running| running.strong_count() > 0);
        overdue().push(mark);
    }
    bail!("the matcher `{pattern}` took longer than the limit of {TIME_LIMIT:?}; give it fewer repeats that overlap")
}

pub(crate) fn has_anchor(pattern: &str) -> bool {
    operators(pattern).any(|(_, byte)| matches!(byte, b'^' | b'$'))
}

/// Splits a pattern at each `|` that is in no group.
fn alternatives(pattern: &str) -> Vec<&str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (index, byte) in operators(pattern) {
        match byte {
            b'(' => depth += 1,
            b')' => depth -= 1,
            b'|' if depth == 0 => parts.push(&pattern[std::mem::replace(&mut start, index + 1)..index]),
            _ => {}
        }
    }
    parts.push(&pattern[start..]);
    parts
}

/// The bytes that are neither escaped nor inside `[...]`, with their places.
fn operators(pattern: &str) -> impl Iterator<Item = (usize, u8)> {
    let (mut is_escaped, mut in_class) = (false, false);
    pattern.bytes().enumerate().filter(move |(_, byte)| {
        let was_escaped = std::mem::take(&mut is_escaped);
        match byte {
            _ if was_escaped => {}
            b'\\' => is_escaped = true,
            b'[' | b']' => in_class = *byte == b'[',
            _ => return !in_class,
        }
        false
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(hookbox_common::seeded())]

        #[test]
        fn the_shortcut_for_mcp_tools_agrees_with_the_regex(listed in r"[ab](\|[ab_])?", name in "[ab_]{0,5}") {
            let regex = Regex::new(&format!("^(?:{listed}{OR_ANY_MCP_TOOL})$")).unwrap();
            prop_assert_eq!(whole(&(listed + OR_ANY_MCP_TOOL), &[&name]), Ok(regex.find(&name).is_some()));
        }

        #[test]
        fn the_shortcuts_agree_with_the_regex(pattern in r"(([ab]{1,2}|\(a\|b\)|\[a\|\(\]|\\\|)(\?|\*|\+|\{0\}|\.|\|)?){1,4}", name in "[ab]{0,3}") {
            let regex = Regex::new(&format!("^(?:{pattern})$")).unwrap();
            prop_assert_eq!(whole(&pattern, &[&name]), Ok(regex.find(&name).is_some()));
        }
    }
}
