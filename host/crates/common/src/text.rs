//! Small jobs on text that several modules share.

use sha2::{Digest, Sha256};
use std::borrow::Cow;

/// Turns bytes into text: UTF-8, or whatever a byte order mark says.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match encoding_rs::Encoding::for_bom(bytes) {
        Some((encoding, _)) => encoding.decode(bytes).0,
        // The library would first ask the processor for its features, which in a virtual machine takes 2% of a run.
        None => String::from_utf8_lossy(bytes),
    }
}

/// The SHA-256 of some bytes, in hex.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// A digest of several parts, in which no two lists of parts read the same.
pub fn key<Part: AsRef<[u8]>>(parts: impl IntoIterator<Item = Part>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hex::encode(hasher.finalize())
}

/// Shortens text to at most `limit` UTF-16 units, the measure that agents use, and says so.
pub fn cut(text: &mut String, limit: usize) {
    if text.len() <= limit || text.encode_utf16().nth(limit).is_none() {
        return;
    }
    let mark = format!(" [cut by Hookbox at {limit} characters]");
    let mut room = limit.saturating_sub(mark.len());
    let end = text.char_indices().find(|(_, character)| {
        let fits = character.len_utf16() <= room;
        room = room.saturating_sub(character.len_utf16());
        !fits
    });
    text.truncate(end.map_or(0, |(index, _)| index));
    text.push_str(&mark);
}

/// Whether a character could steer a terminal, reorder what it shows, or hide text from a reader.
pub fn is_unprintable(character: char) -> bool {
    match character {
        '\n' | '\t' => false,
        '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' => true,
        '\u{feff}' | '\u{e0000}'..='\u{e007f}' => true,
        _ => character.is_control(),
    }
}

/// Escapes every character that [`is_unprintable`].
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unprintable(character) {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe.into()
}

/// Like [`printable`], for text that must not start a line of its own.
pub fn one_line(text: &str) -> String {
    printable(text).replace('\n', "\\n")
}

/// The known word that `word` is probably a misspelling of.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.chars().take(64).flat_map(char::to_lowercase).collect();
    known
        .into_iter()
        .map(|known| (strsim::osa_distance(&word, &known.to_lowercase()), known))
        .filter(|(distance, known)| *distance <= known.len().div_ceil(4))
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, known)| known)
}

/// "; did you mean `x`?", or nothing.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(word, known).map_or_else(String::new, |near| format!("; did you mean `{near}`?"))
}

/// A size in the largest binary unit that divides it.
pub fn size(bytes: usize) -> String {
    match bytes.trailing_zeros() {
        20.. => format!("{} MiB", bytes >> 20),
        10.. => format!("{} KiB", bytes >> 10),
        _ => format!("{bytes} bytes"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn cut_text_fits_and_keeps_its_start(text in "\\PC{0,200}", limit in 40..150usize) {
            let mut short = text.clone();
            cut(&mut short, limit);
            prop_assert!(short.encode_utf16().count() <= limit);
            let kept = short.split(" [cut by Hookbox").next().unwrap();
            prop_assert!(text.starts_with(kept));
            prop_assert_eq!(short == text, text.encode_utf16().count() <= limit);
        }

        #[test]
        fn one_line_has_no_controls(text in any::<String>()) {
            prop_assert!(!one_line(&text).contains(|c: char| c.is_control() && c != '\t'));
        }
    }
}
