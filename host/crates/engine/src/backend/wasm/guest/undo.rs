//! The interfaces `stakes` and `undo`.

use super::Guest;
use crate::backend::wasm::bindings;
use crate::facts::changes::Wanted;
use hookbox_common::error;

impl bindings::stakes::Host for Guest {
    async fn is_committed(&mut self, path: String) -> wasmtime::Result<bool> {
        let facts = &self.event()?.facts;
        let path = facts.resolve_path(&path);
        Ok(facts.git().checkout(&path)?.is_some() && !facts.git().changes(&path, Wanted::All).await?.contains(&path))
    }
}

impl bindings::undo::Host for Guest {
    async fn keep_uncommitted(&mut self) -> wasmtime::Result<()> {
        let access = self.event()?;
        if !access.grants.undo {
            return Err(error!("it asked for a checkpoint, which needs the grant `undo`").into());
        }
        Err(error!("there is no store for checkpoints").into())
    }
}
