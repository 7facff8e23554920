//! The interface `workspace`: the project, its repository and the agents' files.

use super::{EventAccess, Guest, relocations};
use crate::backend::hook_files;
use crate::backend::wasm::bindings::workspace as wit;
use crate::facts::PATH_LIMIT;
use crate::facts::changes::Wanted;
use hookbox_agents::files;
use hookbox_common::{error, paths, project};
use shell_analysis::Disk;
use std::path::{Path, PathBuf};

/// A search for relocated files lists folders without yielding, so a request must be small.
const RELOCATION_LIMIT: usize = 1_000;

fn portable(files: &[PathBuf]) -> Vec<String> {
    files.iter().map(|file| paths::portable(file)).collect()
}

impl wit::Host for Guest {
    fn project_roots(&mut self) -> wasmtime::Result<Vec<String>> {
        let access = self.event()?;
        Ok(portable(&project::in_every_checkout(&access.project_root, access.home())))
    }

    fn agent_files(&mut self, kind: wit::FileKind) -> wasmtime::Result<Vec<String>> {
        let agents = files::all();
        Ok(match kind {
            wit::FileKind::Settings => agents.flat_map(files::Files::settings).collect(),
            wit::FileKind::Logins => agents.flat_map(|agent| agent.logins).map(ToString::to_string).collect(),
            wit::FileKind::Hooks => {
                let access = self.event()?;
                portable(&hook_files::find(&access.policy, &access.project_root, access.home()))
            }
        })
    }

    fn relocations(&mut self, wanted: Vec<String>) -> wasmtime::Result<Vec<(String, String)>> {
        let access = self.event()?;
        if wanted.len() > RELOCATION_LIMIT || wanted.iter().any(|path| path.len() > PATH_LIMIT) {
            return Err(
                error!("it gave `relocations` more than {RELOCATION_LIMIT} paths, or one that is too long").into()
            );
        }
        let cwd = Path::new(&access.facts.event().cwd);
        let found = relocations::find(&wanted, access.home(), &access.project_root, cwd);
        Ok(found.iter().map(|(usual, real)| (paths::portable(usual), paths::portable(real))).collect())
    }

    fn is_folder(&mut self, path: String) -> wasmtime::Result<bool> {
        Ok(self.event()?.facts.is_folder(&path))
    }

    fn git(&mut self, path: String) -> wasmtime::Result<Option<wit::Checkout>> {
        let facts = &self.event()?.facts;
        let checkout = facts.git().checkout(&facts.resolve_path(&path))?;
        Ok(checkout.map(|checkout| wit::Checkout { root: checkout.root, branch: checkout.branch }))
    }

    async fn is_dirty(&mut self, path: String) -> wasmtime::Result<bool> {
        let facts = &self.event()?.facts;
        Ok(facts.git().is_dirty(&facts.resolve_path(&path)).await?)
    }

    async fn changed_files(&mut self, path: String) -> wasmtime::Result<Vec<String>> {
        let EventAccess { facts, folders, .. } = self.event()?;
        if folders.each.is_empty() {
            return Err(error!("it asked for the names of changed files, which needs the grant `read`").into());
        }
        let mut changed = facts.git().changes(&facts.resolve_path(&path), Wanted::All).await?;
        changed.retain(|file| folders.each.iter().any(|folder| file.starts_with(&folder.real)));
        Ok(portable(&changed))
    }
}
