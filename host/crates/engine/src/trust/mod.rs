//! The user's approvals of project hooks. They are kept outside the project, once for all of a
//! repository's worktrees.

pub(crate) mod named_files;
mod pins;
mod standing;
#[doc(hidden)]
pub mod variables;

pub use crate::settings::{ModulePin, Pins};

use crate::settings::{Definition, Exception};
use crate::store::{Dirs, files, owner};
use hookbox_common::{Context, Result, bail, paths, project, text};
use serde::{Deserialize, Serialize};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

const FORMAT_VERSION: u32 = 2;
const SIZE_LIMIT: usize = 16 << 20;
/// Every event reads the approvals, so the oldest go. Their hooks then wait for approval again.
const EARLIER_LIMIT: usize = 200;

/// One approved hook.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    /// The entry as it was approved. This is what runs, whatever the project's file says now.
    pub definition: Definition,
    /// The contents that were approved with it.
    pub pins: Pins,
}

/// All that the user has approved in one project.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Approvals {
    version: u32,
    /// The project's root, for people who read the file.
    root: String,
    /// The hooks that were approved last, in running order.
    hooks: Vec<Approval>,
    /// Hooks that were approved before those, newest first. Rules are large and have no pins, so
    /// they are only in `earlier_lists`.
    #[serde(default)]
    earlier: Vec<Approval>,
    /// A digest of each list of hooks that was approved before, newest first.
    #[serde(default)]
    earlier_lists: Vec<String>,
    /// Each counts wherever the project's file has it.
    #[serde(default)]
    exceptions: Vec<Exception>,
    /// Whether the user has refused the hooks that would need no approval.
    #[serde(default)]
    pub is_refused: bool,
}

/// The name under which the approvals of the resolved `root` are kept.
pub(crate) fn owner_of(root: &Path) -> PathBuf {
    project::in_repository(root, &paths::resolve_near(&paths::home(), root))
}

impl Approvals {
    pub(crate) fn path(dirs: &Dirs, owner: &Path) -> PathBuf {
        let name = text::sha256(owner.as_os_str().as_encoded_bytes());
        dirs.state.join(format!("approvals/{name}.json"))
    }

    /// No approval, and a refusal of the hooks that need none.
    pub fn refusal() -> Self {
        Self { is_refused: true, ..Self::default() }
    }

    /// Reads the approvals for the project at the resolved `root`.
    pub fn load(dirs: &Dirs, root: &Path) -> Result<Self> {
        let owner = owner_of(root);
        let mut approvals = Self::read(&Self::path(dirs, &owner))?;
        // Version 1 kept a worktree's approvals under its own name.
        if owner != root && !approvals.is_refused {
            let own = Self::read(&Self::path(dirs, root))?;
            if !own.hooks.is_empty() {
                approvals.set_hooks(own.hooks);
            }
        }
        Ok(approvals)
    }

    fn read(path: &Path) -> Result<Self> {
        let unreadable =
            format_args!("cannot read the approvals in {} (`hookbox trust` replaces them)", path.display());
        let approvals: Self = match files::read(path, SIZE_LIMIT) {
            Err(fault) if fault.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            json => serde_json::from_slice(&json.context(unreadable)?).context(unreadable)?,
        };
        if approvals.version > FORMAT_VERSION {
            bail!("the approvals in {} were written by a newer Hookbox; upgrade it", path.display());
        }
        Ok(approvals)
    }

    /// Stores them as the project's.
    pub fn save(mut self, dirs: &Dirs, root: &Path) -> Result<()> {
        let owner = owner_of(root);
        let path = Self::path(dirs, &owner);
        self.version = FORMAT_VERSION;
        self.root = owner.display().to_string();
        let json = serde_json::to_vec(&self).context("cannot encode the approvals")?;
        // Approvals that cannot be read back would stop every event in the project.
        serde_json::from_slice::<Self>(&json).context("these hooks cannot be stored")?;
        if json.len() > SIZE_LIMIT {
            let limit = text::size(SIZE_LIMIT);
            bail!("the approvals are larger than the limit of {limit}; `hookbox trust --revoke` drops the old ones");
        }
        files::write_private(&path, &json)
            .map_err(|fault| format!("{fault}{}", owner::advice(&path)))
            .context(format_args!("cannot write {}", path.display()))?;
        if owner != root {
            _ = std::fs::remove_file(Self::path(dirs, root));
        }
        Ok(())
    }

    /// The hooks that were approved last, in running order.
    pub fn hooks(&self) -> &[Approval] {
        &self.hooks
    }

    /// Approves these hooks. The earlier ones stay approved for the versions of the project that have them.
    pub fn set_hooks(&mut self, hooks: Vec<Approval>) {
        let before = std::mem::replace(&mut self.hooks, hooks);
        let list = digest_of(before.iter().map(|approval| &approval.definition));
        if !before.is_empty() && list != digest_of(self.hooks.iter().map(|approval| &approval.definition)) {
            self.earlier_lists.retain(|known| *known != list);
            self.earlier_lists.insert(0, list);
            self.earlier_lists.truncate(EARLIER_LIMIT);
        }
        let mut earlier: Vec<_> = before.into_iter().filter(|old| !standing::only_tightens(&old.definition)).collect();
        self.earlier.retain(|old| !earlier.contains(old));
        earlier.append(&mut self.earlier);
        earlier.retain(|old| !self.hooks.contains(old));
        earlier.truncate(EARLIER_LIMIT);
        self.earlier = earlier;
    }

    /// Whether exactly these hooks, with these contents, were approved before the last ones.
    pub fn is_earlier_version_whole(&self, hooks: &[Approval]) -> bool {
        let is_known = |approval: &Approval| {
            standing::only_tightens(&approval.definition)
                || self.hooks.contains(approval)
                || self.earlier.contains(approval)
        };
        self.has_earlier_list(hooks.iter().map(|approval| &approval.definition)) && hooks.iter().all(is_known)
    }

    /// Whether these entries were approved as a list, and are not the last such list.
    fn has_earlier_list<'a>(&self, definitions: impl Iterator<Item = &'a Definition> + Clone) -> bool {
        !self.earlier_lists.is_empty()
            && !definitions.clone().eq(self.hooks.iter().map(|approval| &approval.definition))
            && self.earlier_lists.contains(&digest_of(definitions))
    }

    /// Whether this exception counts if the project's file has it.
    pub fn has_exception(&self, exception: &Exception) -> bool {
        self.exceptions.contains(exception)
    }

    /// Approves these exceptions too.
    pub fn add_exceptions(&mut self, exceptions: impl IntoIterator<Item = Exception>) {
        for exception in exceptions {
            if !self.has_exception(&exception) {
                self.exceptions.push(exception);
            }
        }
    }
}

fn digest_of<'a>(definitions: impl Iterator<Item = &'a Definition>) -> String {
    text::key(definitions.map(|definition| serde_json::to_vec(definition).unwrap_or_default()))
}
