//! Hooks that misbehave: `tests/guests/rogue`, and hand-made components for what Rust cannot say.

use crate::support::*;
use serde_json::{Value, json};

/// A hook that follows the orders in the event's command. The timeout suits a busy machine.
pub(super) fn rogue(keys: Value) -> Value {
    with(json!({"type": "wasm", "module": guest("rogue"), "timeout": 60_000}), keys)
}

pub(super) fn granted(grants: Value) -> Value {
    rogue(json!({"grants": grants}))
}

/// A component that denies every event, giving its config as the reason.
#[derive(Default, Clone, Copy)]
pub(super) struct Handmade<'a> {
    /// More for the component, such as imports.
    pub outer: &'a str,
    /// More for its core module.
    pub inner: &'a str,
    /// Instructions to run before it answers.
    pub on_event: &'a str,
}

impl Handmade<'_> {
    pub(super) fn bytes(self) -> Vec<u8> {
        let holes = [("(;outer;)", self.outer), ("(;inner;)", self.inner), ("(;on-event;)", self.on_event)];
        let text =
            holes.iter().fold(include_str!("handmade.wat").to_owned(), |text, (hole, code)| text.replace(hole, code));
        wat::parse_str(text).unwrap()
    }

    /// Writes it into the project, and returns its hook.
    pub(super) fn hook(self, world: &World, keys: Value) -> Value {
        let module = world.write("handmade.wasm", self.bytes());
        with(json!({"type": "wasm", "module": module, "timeout": 60_000}), keys)
    }
}

/// A component that denies every event with this reason, whatever its config.
pub(super) fn denier(reason: &str) -> Vec<u8> {
    let inner = format!(r#"(data (i32.const 512) "{reason}")"#);
    let on_event = format!("(global.set $text (i32.const 512)) (global.set $length (i32.const {}))", reason.len());
    Handmade { inner: &inner, on_event: &on_event, ..Handmade::default() }.bytes()
}
