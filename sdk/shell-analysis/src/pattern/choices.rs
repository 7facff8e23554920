//! One word of a pattern: choices such as `delete|rm|purge-*`.

use crate::{is_one_of, mark};

/// # Errors
/// If the word could never match what its writer meant. The message follows "the pattern".
pub(super) fn check(word: &str) -> Result<(), String> {
    if word.contains(['&', ';', '<', '>', '\'', '"', '`', '(', ')']) {
        return Err(format!("has shell syntax in `{word}`; it describes one command, in plain words"));
    }
    // Word processors and chat programs put these in place of `-` and quotes, or add them unseen.
    let is_typographic =
        |char: &char| matches!(char, '\u{ad}' | '\u{200b}'..='\u{201f}' | '\u{2212}' | '\u{feff}' | '\u{ff5c}');
    if let Some(char) = word.chars().find(is_typographic) {
        return Err(format!("has the character {} in `{word}`; type it in plain ASCII", char.escape_unicode()));
    }
    for choice in word.split('|') {
        if choice.is_empty() {
            return Err(format!("has an empty choice in `{word}`; write `a|b`, without spaces"));
        }
        let text =
            if choice.starts_with('-') { choice.split_once('=').map_or(choice, |(_, value)| value) } else { choice };
        if text.trim_matches('*').contains('*') {
            return Err(format!("has a `*` inside `{choice}`; it may stand only at the start or the end"));
        }
    }
    Ok(())
}

/// Whether an operand is one of the choices, which are in lower case.
pub(super) fn is_operand(operand: &str, choices: &str) -> bool {
    if operand.bytes().any(|byte| byte.is_ascii_uppercase()) {
        is_one_of(&operand.to_ascii_lowercase(), choices)
    } else {
        is_one_of(operand, choices)
    }
}

/// Whether marked text is one of the choices, or could be once its unknown pieces are filled in.
pub(super) fn could_be(word: &str, choices: &str) -> bool {
    let is_unknown = |char| matches!(char, mark::UNKNOWN | mark::DOWNLOAD);
    let Some((start, _)) = word.split_once(is_unknown) else {
        return is_one_of(word, choices);
    };
    // What follows the mark of a download is its address, and no part of the word.
    let end = if word.contains(mark::DOWNLOAD) { "" } else { word.rsplit(is_unknown).next().unwrap_or("") };
    choices.split('|').any(|choice| {
        let text = choice.trim_matches('*');
        let start_fits =
            choice.starts_with('*') || text.starts_with(start) || choice.ends_with('*') && start.starts_with(text);
        let end_fits = choice.ends_with('*') || text.ends_with(end) || choice.starts_with('*') && end.ends_with(text);
        start_fits && end_fits
    })
}
