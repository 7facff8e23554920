//! The user's approvals of project hooks, which are kept outside the project.

pub(crate) mod named_files;
mod pins;
#[doc(hidden)]
pub mod variables;

pub use crate::settings::{ModulePin, Pins};

use crate::settings::parse::Listed;
use crate::settings::{Definition, Standing};
use crate::store::{Dirs, files, owner};
use hookbox_common::{Context, Result, bail, text};
use serde::{Deserialize, Serialize};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

const FORMAT_VERSION: u32 = 1;
const SIZE_LIMIT: usize = 16 << 20;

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
    /// The approved hooks, in running order.
    pub hooks: Vec<Approval>,
}

impl Approvals {
    pub(crate) fn path(dirs: &Dirs, root: &Path) -> PathBuf {
        let name = text::sha256(root.as_os_str().as_encoded_bytes());
        dirs.state.join(format!("approvals/{name}.json"))
    }

    /// Reads the approvals for the project at the resolved `root`.
    pub fn load(dirs: &Dirs, root: &Path) -> Result<Self> {
        let path = Self::path(dirs, root);
        let unreadable =
            format_args!("cannot read the approvals in {} (`hookbox trust` replaces them)", path.display());
        let approvals: Self = match files::read(&path, SIZE_LIMIT) {
            Err(fault) if fault.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            json => serde_json::from_slice(&json.context(unreadable)?).context(unreadable)?,
        };
        if approvals.version > FORMAT_VERSION {
            bail!("the approvals in {} were written by a newer Hookbox; upgrade it", path.display());
        }
        Ok(approvals)
    }

    /// Replaces the project's approvals. With none, the project is untrusted again.
    pub fn save(dirs: &Dirs, root: &Path, hooks: Vec<Approval>) -> Result<()> {
        let path = Self::path(dirs, root);
        let approvals = Self { version: FORMAT_VERSION, root: root.display().to_string(), hooks };
        let json = serde_json::to_vec(&approvals).context("cannot encode the approvals")?;
        // Approvals that cannot be read back would stop every event in the project.
        serde_json::from_slice::<Self>(&json).context("these hooks cannot be stored")?;
        if json.len() > SIZE_LIMIT {
            bail!("these hooks are larger than the limit of {}", text::size(SIZE_LIMIT));
        }
        files::write_private(&path, &json)
            .map_err(|fault| format!("{fault}{}", owner::advice(&path)))
            .context(format_args!("cannot write {}", path.display()))
    }

    /// Lays the project's file beside the approvals: first the approved hooks, in their approved
    /// order, and then whatever else the file has.
    pub(crate) fn reconcile(self, listed: Vec<Listed>) -> Vec<(Listed, Standing)> {
        let mut listed: Vec<Option<Listed>> = listed.into_iter().map(Some).collect();
        let mut hooks = Vec::new();
        for Approval { definition, pins } in self.hooks {
            let is_same = |entry: &mut Listed| entry.fault.is_none() && entry.definition == definition;
            hooks.push(match listed.iter_mut().find_map(|entry| entry.take_if(is_same)) {
                // Equal entries can still differ in the order of a config's keys.
                Some(same) => (Listed { definition, ..same }, Standing::Approved(pins)),
                None => (Listed { definition, line: 0, fault: None }, Standing::Outdated(pins)),
            });
        }
        hooks.extend(listed.into_iter().flatten().map(|entry| (entry, Standing::Waiting)));
        hooks
    }
}
