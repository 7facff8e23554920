//! The imports of `wit/secrets.wit`.

use super::Guest;
use crate::backend::wasm::bindings;

impl bindings::secrets::Host for Guest {}
