//! The imports of `wit/scripts.wit`.

use super::Guest;
use crate::backend::wasm::bindings;

impl bindings::scripts::Host for Guest {}
