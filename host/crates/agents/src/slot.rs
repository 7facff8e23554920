//! Where a payload keeps a value, and the way to put a changed one back.

use hookbox_common::json;
use serde_json::{Map, Value};
use std::borrow::Cow;

/// Where a payload keeps a value.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    /// The value is at this JSON pointer.
    At(&'static str),
    /// The value is at this JSON pointer, perhaps as JSON text inside a string.
    Encoded(&'static str),
    /// The value is an object at this JSON pointer, and holds its text under these keys as lists of bytes.
    WithBytes(&'static str, &'static [&'static str]),
    /// The value is made of these keys of the payload itself.
    Spread(&'static [&'static str]),
}

impl Slot {
    pub(crate) fn get(self, payload: &Value) -> Cow<'_, Value> {
        let at = |pointer| payload.pointer(pointer).unwrap_or(&Value::Null);
        match self {
            Self::At(pointer) => Cow::Borrowed(at(pointer)),
            Self::Encoded(pointer) => match at(pointer).as_str().and_then(json::parse_nested) {
                Some(inner) => Cow::Owned(inner),
                None => Cow::Borrowed(at(pointer)),
            },
            Self::WithBytes(pointer, keys) => {
                let mut object = at(pointer).clone();
                for key in keys {
                    if let Some(text) = text_from_bytes(&object[key]) {
                        object[key] = text.into();
                    }
                }
                Cow::Owned(object)
            }
            Self::Spread(keys) => {
                let present = keys.iter().filter_map(|key| Some(((*key).into(), payload.get(key)?.clone())));
                Cow::Owned(present.collect::<Map<_, _>>().into())
            }
        }
    }

    /// Puts a value in, and returns the old one.
    pub(crate) fn replace(self, payload: &mut Value, value: Value) -> Value {
        let old = match self {
            // A tool's output can be too large to copy.
            Self::At(pointer) => make_room(payload, pointer).take(),
            _ => self.get(payload).into_owned(),
        };
        self.set(payload, value);
        old
    }

    pub(crate) fn set(self, payload: &mut Value, mut value: Value) {
        match self {
            Self::At(pointer) => *make_room(payload, pointer) = value,
            Self::Encoded(pointer) => {
                let place = make_room(payload, pointer);
                let was_text = place.is_string() && !value.is_string();
                *place = if was_text { value.to_string().into() } else { value };
            }
            Self::WithBytes(pointer, keys) => {
                let place = make_room(payload, pointer);
                for key in keys.iter().filter(|key| place[**key].is_array()) {
                    if let Some(text) = value[key].as_str() {
                        value[key] = text.as_bytes().into();
                    }
                }
                *place = value;
            }
            Self::Spread(keys) => {
                for key in keys {
                    *make_room(payload, &format!("/{key}")) = value[key].clone();
                }
            }
        }
    }
}

/// The place at a JSON pointer. Whatever is in the way and is no object becomes one.
fn make_room<'a>(payload: &'a mut Value, pointer: &str) -> &'a mut Value {
    let mut place = payload;
    for key in pointer.split('/').skip(1) {
        if !place.is_object() {
            *place = Map::new().into();
        }
        place = &mut place[key];
    }
    place
}

fn text_from_bytes(list: &Value) -> Option<String> {
    let bytes: Vec<u8> = serde::Deserialize::deserialize(list).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
