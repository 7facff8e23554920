//! The interfaces `stakes` and `undo`.

use super::Guest;
use crate::backend::wasm::bindings::{stakes, undo as wit};

fn unknown() -> wit::Report {
    let reason = Some("there is no store for checkpoints".into());
    wit::Report { stake: wit::Stake::Unknown, checkpoint: None, names: Vec::new(), count: 0, is_scratch: false, reason }
}

impl stakes::Host for Guest {
    async fn exists(&mut self, _path: String) -> wasmtime::Result<Option<bool>> {
        Ok(None)
    }

    async fn is_committed(&mut self, _path: String) -> wasmtime::Result<bool> {
        Ok(false)
    }

    async fn is_agents_own(&mut self, _path: String) -> wasmtime::Result<bool> {
        Ok(false)
    }
}

impl wit::Host for Guest {
    async fn keep(&mut self, losses: Vec<wit::Loss>) -> wasmtime::Result<Vec<wit::Report>> {
        Ok(losses.iter().map(|_| unknown()).collect())
    }

    async fn start_turn(&mut self) -> wasmtime::Result<wit::Report> {
        Ok(unknown())
    }

    async fn note_folder(&mut self, _path: String) -> wasmtime::Result<()> {
        let _ = self.event()?.grants.undo;
        Ok(())
    }
}
