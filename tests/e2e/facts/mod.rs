//! What every hook can learn about commands and repositories, and the rules that are written on it.

#[cfg(unix)]
mod command_hooks;
mod cookbook;
#[cfg(unix)]
mod git;
mod rules;
mod scripts;
mod testing;

use crate::support::*;
use serde_json::{Value, json};

/// A world whose only policy is these rules, under the user's root key.
fn with_rules(rules: Value) -> World {
    let world = World::new();
    world.user_settings(json!({"defaults": false, "rules": rules}));
    world
}

/// A `builtin:rules` hook that holds the grants that a rule can use.
fn granted(rules: Value) -> Value {
    let grants = json!({"approve": true, "context": true});
    json!({"type": "wasm", "module": "builtin:rules", "grants": grants, "config": {"rules": rules}})
}
