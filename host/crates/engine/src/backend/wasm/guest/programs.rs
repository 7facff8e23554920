//! The interface `programs`.

use super::Guest;
use crate::backend::wasm::bindings::programs as wit;

impl wit::Host for Guest {
    async fn run(&mut self, name: String, _args: Vec<String>, _stdin: String) -> wasmtime::Result<wit::ProgramOutput> {
        Err(hookbox_common::error!("it tried to start `{name}`, which its grant `run` does not name").into())
    }
}
