//! A tool's output as one text, and the way back into the agent's structure.
//!
//! The text is every string in the structure, joined by newlines. So a redactor sees all that
//! could reach the model, even for a tool whose shape is unknown.

use serde_json::{Map, Value};

/// Keys whose values say what kind of result it is, and must survive a rewrite.
const STRUCTURAL: &[&str] = &[
    "type",
    "mode",
    "status",
    "filePath",
    "mimeType",
    "media_type",
    "resultType",
    "result_type",
    "returnDisplay",
    "agentId",
    "agentType",
    "resolvedModel",
    "harnessSectionHash",
    "service_tier",
    "speed",
];
/// Keys that hold the main text.
const MAIN: &[&str] = &["stdout", "content", "text", "llmContent", "result", "output"];

pub(super) fn text_of(output: &Value) -> String {
    fn collect<'a>(value: &'a Value, texts: &mut Vec<&'a str>) {
        match value {
            Value::String(text) if !text.is_empty() => texts.push(text),
            Value::Array(items) => items.iter().for_each(|item| collect(item, texts)),
            Value::Object(object) => {
                let is_text = text_keys(object);
                let values = object.iter().filter(|(key, _)| is_text(key));
                values.for_each(|(_, value)| collect(value, texts));
            }
            _ => {}
        }
    }
    let mut texts = Vec::new();
    collect(output, &mut texts);
    texts.join("\n")
}

/// Replaces all the text. With as many lines as before, each goes back to its own string.
/// Otherwise the main string gets the whole text and the others are emptied.
pub(super) fn replace_text(output: &mut Value, text: &str) {
    if output.is_null() {
        *output = "".into();
    }
    let mut strings = Vec::new();
    collect_mut(output, "", &mut strings);
    let line_count = |text: &str| memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1;
    let used = || strings.iter().filter(|(_, old)| !old.is_empty());
    if used().map(|(_, old)| line_count(old)).sum::<usize>() == line_count(text) {
        let mut ends = memchr::memchr_iter(b'\n', text.as_bytes());
        let mut start = 0;
        for (_, old) in strings.into_iter().filter(|(_, old)| !old.is_empty()) {
            let end = ends.nth(line_count(old) - 1).unwrap_or(text.len());
            text[start..end].clone_into(old);
            start = end + 1;
        }
        return;
    }
    let main = strings.iter().position(|(key, _)| MAIN.contains(key));
    for (index, (_, old)) in strings.into_iter().enumerate() {
        old.clear();
        if index == main.unwrap_or(0) {
            old.push_str(text);
        }
    }
}

/// Takes a hook's whole replacement if it has the old shape. Claude Code would drop any other
/// and show the original, so then only its text is taken.
pub(super) fn replace_whole(output: &mut Value, new: Value) {
    let same_shape = match (&*output, &new) {
        (Value::Object(old), Value::Object(new)) => old.keys().all(|key| new.contains_key(key)),
        (Value::Array(_), Value::Array(_)) => true,
        _ => false,
    };
    if same_shape {
        *output = new;
    } else {
        replace_text(output, &text_of(&new));
    }
}

fn collect_mut<'a>(value: &'a mut Value, key: &'a str, strings: &mut Vec<(&'a str, &'a mut String)>) {
    match value {
        Value::String(text) => strings.push((key, text)),
        Value::Array(items) => items.iter_mut().for_each(|item| collect_mut(item, key, strings)),
        Value::Object(object) => {
            let is_text = text_keys(object);
            let values = object.iter_mut().filter(|(key, _)| is_text(key));
            values.for_each(|(key, value)| collect_mut(value, key, strings));
        }
        _ => {}
    }
}

/// Tells the object's text from its structure and its encoded media.
fn text_keys(object: &Map<String, Value>) -> impl Fn(&str) -> bool + use<> {
    let is_media = object.contains_key("mimeType") || object.contains_key("media_type");
    move |key| !(STRUCTURAL.contains(&key) || key == "base64" || (is_media && matches!(key, "data" | "blob")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use serde_json::json;

    fn result() -> impl Strategy<Value = Value> {
        let text = || "[ax\n]{0,6}";
        (text(), text(), prop::collection::vec(text(), 0..3)).prop_map(|(old, content, lines)| {
            json!({"type": "update", "originalFile": old, "file": {"content": content, "numLines": 3}, "lines": lines})
        })
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn redacting_the_text_redacts_each_string_in_place(result in result()) {
            let mut redacted = result.clone();
            replace_text(&mut redacted, &text_of(&result).replace('x', "[gone]"));
            prop_assert_eq!(redacted.to_string(), result.to_string().replace('x', "[gone]"));
        }

        #[test]
        fn no_old_text_survives(mut result in result(), new in "[b\n]{0,8}") {
            replace_text(&mut result, &new);
            prop_assert_eq!(text_of(&result).replace('\n', ""), new.replace('\n', ""));
            prop_assert_eq!(&result["type"], "update");
        }
    }
}
