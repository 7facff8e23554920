//! A tool's output as one text, and the way back into the agent's structure.
//!
//! The text holds all that could reach the model, even for a tool whose shape is unknown: each
//! string on its own lines, and each key that is not a part of the agent's envelope. A key stands
//! before its string as in JSON, since it is often all that marks the string as a secret.

use serde_json::{Map, Value};

/// Keys that hold the main text.
const MAIN: &[&str] =
    &["stdout", "content", "text", "llmContent", "result", "output", "textResultForLlm", "output_for_prompt"];
/// Further keys under which the agents and MCP put text.
#[rustfmt::skip]
const ENVELOPE: &[&str] = &[
    "stderr", "error", "message", "file", "filenames", "lines", "originalFile", "oldString", "newString",
    "structuredPatch", "structuredContent", "parts", "resource", "isError", "prompt", "data", "blob", "base64",
    "text_result_for_llm", "OkayOutput", "content_concise", "raw_output",
];
/// Keys whose values say what kind of result it is, and must survive a rewrite.
#[rustfmt::skip]
const STRUCTURAL: &[&str] = &[
    "type", "mode", "status", "filePath", "mimeType", "media_type", "resultType", "result_type", "agentType",
    "service_tier", "speed", "command", "description",
];
const LONGEST_WORD: usize = 32;
/// Anything shorter may be a token that only looks like encoded media.
const SHORTEST_MEDIA: usize = 256;
/// What stands between a key and its string.
const BETWEEN: &str = "\": \"";

/// How to tell the text of one tool's output from its structure.
#[derive(Clone, Copy)]
pub(super) struct Layout<'a> {
    /// The call's input, which a result often repeats.
    pub arguments: &'a Value,
    /// Keys at the top that the model is never shown.
    pub unseen: &'a [&'a str],
    /// Whether the keys come from a server or an unknown tool, and not from the agent.
    pub keys_are_data: bool,
}

/// What the text shows of one entry of an object.
enum Shown<'a> {
    Nothing,
    Value,
    /// The text shows `"key": "string"`.
    Pair(&'a str),
    /// The key has a line of its own, and the value follows.
    KeyThenValue,
}

/// The text of a message's parts.
pub(super) fn text_of(parts: &Value) -> String {
    Layout { arguments: &Value::Null, unseen: &[], keys_are_data: false }.text(parts)
}

impl Layout<'_> {
    pub(crate) fn text(self, output: &Value) -> String {
        let mut text = String::new();
        self.write(output, &mut text);
        text.pop();
        text
    }

    /// Ends each piece with a newline.
    fn write(self, value: &Value, text: &mut String) {
        match value {
            Value::String(string) if !string.is_empty() => {
                text.reserve(string.len() + 1);
                text.extend([string, "\n"]);
            }
            Value::Array(items) => items.iter().for_each(|item| self.inner().write(item, text)),
            Value::Object(object) => {
                for (key, value) in object {
                    match self.shown(key, value) {
                        Shown::Nothing => {}
                        Shown::Value => self.inner().write(value, text),
                        Shown::Pair(string) => text.extend(["\"", key, BETWEEN, string, "\"\n"]),
                        Shown::KeyThenValue => {
                            text.extend([key, "\n"]);
                            self.inner().write(value, text);
                        }
                    }
                }
            }
            _ => {}
        }
    }

    fn inner(self) -> Self {
        Self { unseen: &[], ..self }
    }

    fn shown<'v>(self, key: &str, value: &'v Value) -> Shown<'v> {
        let is_structural = STRUCTURAL.contains(&key);
        let is_envelope = is_structural || MAIN.contains(&key) || ENVELOPE.contains(&key);
        match value.as_str() {
            _ if self.unseen.contains(&key) => Shown::Nothing,
            Some(string) if is_structural && (self.is_kind(key, string) || self.is_echo(string)) => Shown::Nothing,
            Some(string) if matches!(key, "data" | "blob" | "base64") && is_media(string) => Shown::Nothing,
            _ if is_envelope => Shown::Value,
            Some(string) if !string.is_empty() && !key.contains('"') => Shown::Pair(string),
            _ if self.is_agents_key(key) => Shown::Value,
            _ => Shown::KeyThenValue,
        }
    }

    /// Whether a structural value only names a kind of result. In data, that is so for MCP's own kinds.
    fn is_kind(self, key: &str, value: &str) -> bool {
        let is_media_type = value.split_once('/').is_some_and(|(kind, format)| is_word(kind) && is_word(format));
        let is_block =
            ["text", "image", "audio", "resource", "resource_link", "base64", "success", "MCP"].contains(&value);
        match key {
            "mimeType" | "media_type" | "type" if is_media_type => true,
            "command" | "description" | "filePath" => false,
            _ => is_block || (is_word(value) && !self.keys_are_data),
        }
    }

    fn is_echo(self, string: &str) -> bool {
        self.arguments.as_object().is_some_and(|arguments| arguments.values().any(|argument| argument == string))
    }

    fn is_agents_key(self, key: &str) -> bool {
        !self.keys_are_data && is_word(key)
    }

    /// The output with all its text replaced. With as many lines as before, each goes back to its own
    /// place. Otherwise the main string gets the whole text, and nothing else of the old text stays.
    pub(crate) fn with_text(self, output: &Value, text: &str) -> Value {
        let mut rest = Some(text);
        if let Some(refilled) = self.refilled(output, &mut rest)
            && rest.is_none()
        {
            return refilled;
        }
        let mut cleared = output.clone();
        self.clear(&mut cleared);
        match self.main_string(&cleared, "", true).or_else(|| self.main_string(&cleared, "", false)) {
            Some(pointer) => {
                *cleared.pointer_mut(&pointer).expect("it was just found") = text.into();
                cleared
            }
            None if cleared.is_array() => serde_json::json!([{"type": "text", "text": text}]),
            None => text.into(),
        }
    }

    /// A copy in which each piece is replaced by the next lines of `rest`, if those fit.
    fn refilled(self, value: &Value, rest: &mut Option<&str>) -> Option<Value> {
        Some(match value {
            Value::String(old) if !old.is_empty() => take_lines(rest, newlines(old))?.into(),
            Value::Array(items) => items.iter().map(|item| self.inner().refilled(item, rest)).collect::<Option<_>>()?,
            Value::Object(object) => {
                let mut refilled = Map::new();
                for (key, value) in object {
                    let (new_key, new_value) = match self.shown(key, value) {
                        Shown::Nothing => (key.as_str(), value.clone()),
                        Shown::Value => (key.as_str(), self.inner().refilled(value, rest)?),
                        Shown::Pair(old) => {
                            let pair = take_lines(rest, newlines(key) + newlines(old))?;
                            let (new_key, new) = pair.strip_prefix('"')?.strip_suffix('"')?.split_once(BETWEEN)?;
                            (new_key, new.into())
                        }
                        Shown::KeyThenValue => (take_lines(rest, newlines(key))?, self.inner().refilled(value, rest)?),
                    };
                    // Two secret keys may have become the same mark.
                    let number =
                        if refilled.contains_key(new_key) { refilled.len().to_string() } else { String::new() };
                    refilled.insert(format!("{new_key}{number}"), new_value);
                }
                refilled.into()
            }
            other => other.clone(),
        })
    }

    /// Takes out all that the text shows. The agent's own keys stay, since it checks the shape.
    fn clear(self, value: &mut Value) {
        match value {
            Value::String(string) => string.clear(),
            Value::Array(items) => items.iter_mut().for_each(|item| self.inner().clear(item)),
            Value::Object(object) => object.retain(|key, value| {
                let is_kept = match self.shown(key, value) {
                    Shown::Nothing => return true,
                    Shown::Value => true,
                    Shown::Pair(_) | Shown::KeyThenValue => self.is_agents_key(key),
                };
                self.inner().clear(value);
                is_kept
            }),
            _ => {}
        }
    }

    /// The JSON pointer of the first string of a cleared output, or of the first under a main key.
    fn main_string(self, value: &Value, key: &str, must_be_main: bool) -> Option<String> {
        match value {
            Value::String(string) if string.is_empty() && (!must_be_main || MAIN.contains(&key)) => Some(String::new()),
            Value::Array(items) => items.iter().enumerate().find_map(|(index, item)| {
                Some(format!("/{index}{}", self.inner().main_string(item, key, must_be_main)?))
            }),
            // Only the envelope's keys and plain words are left, which need no escapes.
            Value::Object(object) => {
                let mut seen = object.iter().filter(|(key, _)| !self.unseen.contains(&key.as_str()));
                seen.find_map(|(key, value)| {
                    Some(format!("/{key}{}", self.inner().main_string(value, key, must_be_main)?))
                })
            }
            _ => None,
        }
    }

    /// Takes a hook's whole replacement if it has the old shape. Claude Code would drop any other
    /// and show the original, so then only its text is taken.
    pub(crate) fn with_response(self, output: &Value, new: Value) -> Value {
        let same_shape = match (output, &new) {
            (Value::Object(old), Value::Object(new)) => {
                self.keys_are_data || old.keys().all(|key| new.contains_key(key))
            }
            (Value::Array(_), Value::Array(_)) => true,
            _ => false,
        };
        if same_shape { new } else { self.with_text(output, &self.text(&new)) }
    }
}

fn newlines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

/// Splits off the start of `rest` that holds this many newlines. After the last line, `rest` is `None`.
fn take_lines<'a>(rest: &mut Option<&'a str>, count: usize) -> Option<&'a str> {
    let text = rest.take()?;
    match memchr::memchr_iter(b'\n', text.as_bytes()).nth(count) {
        Some(end) => {
            *rest = Some(&text[end + 1..]);
            Some(&text[..end])
        }
        None if newlines(text) == count => Some(text),
        None => None,
    }
}

/// Whether text reads as a programmer's name for something. A token is longer, or has digits or
/// runs of capitals.
fn is_word(text: &str) -> bool {
    let bytes = text.as_bytes();
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || b"_-".contains(byte);
    let has_capital_run = bytes.windows(2).any(|pair| pair.iter().all(u8::is_ascii_uppercase));
    bytes.len() <= LONGEST_WORD && bytes.iter().all(is_letter) && !has_capital_run
}

fn is_media(text: &str) -> bool {
    text.len() >= SHORTEST_MEDIA && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use serde_json::json;

    const OWN: Layout = Layout { arguments: &Value::Null, unseen: &[], keys_are_data: false };

    fn result() -> impl Strategy<Value = Value> {
        let text = || "[aq\n]{0,6}";
        (text(), text(), prop::collection::vec(text(), 0..3)).prop_map(|(old, content, lines)| {
            json!({"type": "update", "originalFile": old, "file": {"content": content, "numLines": 3}, "lines": lines})
        })
    }

    proptest! {
        #![proptest_config(hookbox_common::seeded())]

        #[test]
        fn redacting_the_text_redacts_each_string_in_place(result in result()) {
            let redacted = OWN.with_text(&result, &OWN.text(&result).replace('q', "[gone]"));
            prop_assert_eq!(redacted.to_string(), result.to_string().replace('q', "[gone]"));
        }

        #[test]
        fn no_old_text_survives(result in result(), new in "[b\n]{0,8}") {
            let result = OWN.with_text(&result, &new);
            prop_assert_eq!(OWN.text(&result).replace('\n', ""), new.replace('\n', ""));
            prop_assert_eq!(&result["type"], "update");
        }
    }
}
