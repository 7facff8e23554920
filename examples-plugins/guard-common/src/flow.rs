//! Where a command's output goes, as far as the text just after it says.

use hookbox_sdk::Command;

/// A longer command inside `$(...)` counts as shown.
const LONGEST_CAPTURE: usize = 2_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flow<'a> {
    /// Into the tool's output, or else it cannot be told.
    Shown,
    /// To the command at this index.
    Piped(usize),
    /// Into a `$(...)`, `<(...)` or backticks, which this text comes before.
    Captured(&'a str),
    /// Into `/dev/null`.
    Dropped,
    /// Into a file.
    Saved,
}

/// Follows the output of the command at `index` one step. `commands` are those of `text`.
pub fn of<'a>(text: &'a str, commands: &[Command], index: usize) -> Flow<'a> {
    let Some(mut rest) = commands[index].place.and_then(|place| text.get(place.end..)) else {
        return Flow::Shown;
    };
    let mut flow = None;
    while let Some((operator, target, after)) = redirection(rest) {
        if matches!(operator, ">" | ">>" | ">|" | "1>" | "1>>" | "&>" | "&>>") {
            flow = Some(match target {
                "/dev/null" => Flow::Dropped,
                _ if target.starts_with("/dev/") => Flow::Shown,
                _ => Flow::Saved,
            });
        } else if matches!(operator, ">&" | "1>&") {
            flow = Some(Flow::Shown);
        }
        rest = after;
    }
    flow.unwrap_or_else(|| after_redirections(text, skip_blanks(rest), commands, index))
}

fn after_redirections<'a>(text: &'a str, rest: &str, commands: &[Command], index: usize) -> Flow<'a> {
    let end = text.len() - rest.len();
    if let Some(fallback) = rest.strip_prefix("||") {
        // In `$(a || b)`, both go to the same place.
        let next = command_at(text, fallback, commands, index);
        let is_last = |next: &usize| commands[*next].place.is_some_and(|place| text[place.end..].starts_with(')'));
        return match next.filter(is_last).map(|next| of(text, commands, next)) {
            Some(captured @ Flow::Captured(_)) => captured,
            _ => Flow::Shown,
        };
    }
    if let Some(next) = rest.strip_prefix('|') {
        return command_at(text, next.trim_start_matches('&'), commands, index).map_or(Flow::Shown, Flow::Piped);
    }
    let before = match rest.bytes().next() {
        Some(b')') => before_parenthesis(&text[..end]).and_then(|before| before.strip_suffix(['$', '<'])),
        Some(b'`') => text[..end].rsplit_once('`').map(|(before, _)| before),
        _ => None,
    };
    before.map_or(Flow::Shown, Flow::Captured)
}

/// The command after the one at `index` whose program is the first word of `rest`, which ends `text`.
fn command_at(text: &str, rest: &str, commands: &[Command], index: usize) -> Option<usize> {
    let start = text.len() - skip_blanks(rest.trim_start()).len();
    (index + 1..commands.len()).find(|next| commands[*next].place.is_some_and(|place| place.start == start))
}

fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches([' ', '\t']);
        match text.strip_prefix("\\\n") {
            Some(next_line) => text = next_line,
            None => return text,
        }
    }
}

/// The operator and the target of the redirection that `text` starts with, and what follows them.
fn redirection(text: &str) -> Option<(&str, &str, &str)> {
    let text = skip_blanks(text);
    let signs = text.trim_start_matches(|first: char| first.is_ascii_digit() || first == '&');
    if !signs.starts_with(['<', '>']) {
        return None;
    }
    let after = signs.trim_start_matches(['<', '>', '&', '|']);
    let operator = &text[..text.len() - after.len()];
    let after = skip_blanks(after);
    let (target, rest) = after.split_at(after.find([' ', '\t', '\n', ';', '|', '&', ')', '`']).unwrap_or(after.len()));
    Some((operator, target, rest))
}

/// What comes before the parenthesis that is still open at the end of `text`.
fn before_parenthesis(text: &str) -> Option<&str> {
    let mut depth = 0_usize;
    for (place, byte) in text.bytes().enumerate().rev().take(LONGEST_CAPTURE) {
        match byte {
            b')' => depth += 1,
            b'(' if depth == 0 => return Some(&text[..place]),
            b'(' => depth -= 1,
            _ => {}
        }
    }
    None
}
