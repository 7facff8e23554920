//! Reads JSON as agents write it.

use crate::{Context, Result, bail, text};
use serde_json::Value;
use std::borrow::Cow;

/// The largest event that Hookbox reads, in bytes.
pub const EVENT_LIMIT: usize = 64 << 20;

/// A parsed value takes up to 300 bytes, however short its text, so their number is bounded too.
const VALUE_LIMIT: usize = 2_000_000;

/// Parses one whole event. `serde_json` refuses nesting deeper than 128.
pub fn parse_event(bytes: &[u8]) -> Result<Value> {
    if bytes.len() > EVENT_LIMIT {
        bail!("the event is larger than the limit of {}", text::size(EVENT_LIMIT));
    }
    let text = text::decode(bytes);
    // On Windows, each program on the event's way may put a byte order mark before it, or a misread one.
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || "\u{feff}\u{ef}\u{bb}\u{bf}".contains(c));
    if text.is_empty() {
        bail!("the event is empty");
    }
    if has_too_many_values(text.as_bytes()) {
        bail!("the event holds more than the limit of {VALUE_LIMIT} JSON values");
    }
    let event: Value = serde_json::from_str(&without_lone_surrogates(text))
        .context("the event is not one JSON object, nested at most 128 deep")?;
    if !event.is_object() {
        bail!("the event is not a JSON object");
    }
    Ok(event)
}

/// The object or list that a string holds as JSON text.
pub fn parse_nested(text: &str) -> Option<Value> {
    if !text.trim_start().starts_with(['{', '[']) || has_too_many_values(text.as_bytes()) {
        return None;
    }
    serde_json::from_str(&without_lone_surrogates(text)).ok()
}

/// Outside a string, one of three marks comes before each value.
fn has_too_many_values(json: &[u8]) -> bool {
    let mut in_string = false;
    let mut is_escaped = false;
    let starts_value = |byte: &&u8| {
        in_string ^= **byte == b'"' && !is_escaped;
        is_escaped = **byte == b'\\' && !is_escaped;
        !in_string && b",[{".contains(byte)
    };
    // The first count ignores strings, and so is quick.
    memchr::memchr3_iter(b',', b'[', b'{', json).nth(VALUE_LIMIT).is_some()
        && json.iter().filter(starts_value).nth(VALUE_LIMIT).is_some()
}

/// JavaScript serialises half of a surrogate pair as an escape that no Rust string can hold.
/// It becomes U+FFFD, as it would on its way to a shell or a file.
pub fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    let unit_at = |start: usize| {
        let digits = json.get(start..start + 6)?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut mended = Cow::Borrowed(json);
    let mut pair_end = 0;
    for start in memchr::memmem::find_iter(json.as_bytes(), b"\\u") {
        let Some(unit @ 0xd800..=0xdfff) = unit_at(start) else {
            continue;
        };
        let backslashes = json[..start].bytes().rev().take_while(|byte| *byte == b'\\');
        if start < pair_end || backslashes.count() % 2 == 1 {
            continue;
        }
        if unit < 0xdc00 && matches!(unit_at(start + 6), Some(0xdc00..=0xdfff)) {
            pair_end = start + 12;
        } else {
            mended.to_mut().replace_range(start + 2..start + 6, "fffd");
        }
    }
    mended
}

/// Finds a string field in an event that could not be parsed.
pub fn sniff(bytes: &[u8], key: &str) -> Option<String> {
    let key = format!("\"{key}\"");
    let start = memchr::memmem::find(bytes, key.as_bytes())? + key.len();
    let rest = bytes[start..].trim_ascii_start().strip_prefix(b":")?;
    let mut values = serde_json::Deserializer::from_slice(rest).into_iter();
    values.next()?.ok()
}

/// The first of `keys` that holds a non-empty string.
pub fn first_text<'a>(object: &'a Value, keys: &[&str]) -> Option<&'a str> {
    let mut texts = keys.iter().filter_map(|key| object[key].as_str());
    texts.find(|text| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_javascript_string_reads_as_its_lossy_form(
            units in prop::collection::vec(prop_oneof![0xd7fe..0xe002u16, Just(0x5c), Just(0x75)], 0..12),
        ) {
            let escape = |unit: &u16| match unit {
                0x5c => "\\\\".into(),
                0x75 => "ud800".into(),
                _ => format!("\\u{unit:04x}"),
            };
            let json = format!("{{\"text\": \"{}\"}}", units.iter().map(escape).collect::<String>());
            let expected = String::from_utf16_lossy(&units).replace('u', "ud800");
            prop_assert_eq!(&parse_event(json.as_bytes()).unwrap()["text"], &expected);
        }
    }
}
