//! Starts a process that, with all its children, can reach only what it is granted.
//!
//! Linux uses Landlock and seccomp, which need no privilege and no namespace, and so work on a stock
//! Ubuntu and in a container. macOS uses Seatbelt. Anywhere else, nothing is started.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
mod refusal;
#[cfg(any(target_os = "macos", test))]
mod seatbelt;
mod toolchain;
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
mod unsupported;
mod writable;

pub use refusal::Refusals;
pub use writable::Writable;

#[cfg(target_os = "linux")]
use linux as system;
#[cfg(target_os = "macos")]
use macos as system;
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
use unsupported as system;

use hookbox_common::{Context, Error, ErrorKind, Result, paths};
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// What a process may reach, beyond the system's and its toolchain's files. Every path is resolved.
#[derive(Debug, Clone, Default)]
pub struct Access {
    /// The project's root. It is not readable for being that.
    pub project: PathBuf,
    /// Files and folders that it may read and run.
    pub readable: Vec<PathBuf>,
    /// What it may also change.
    pub writable: Writable,
    /// Local sockets that it may connect to.
    pub sockets: Vec<PathBuf>,
    /// Whether it may use the network.
    pub network: bool,
}

/// The confinement of one process. Dropping it kills all that is left of the process's tree, and
/// removes its temp folder.
pub struct Confinement {
    enforcer: system::Enforcer,
    access: Access,
    _temp: TempDir,
}

impl Confinement {
    /// Gives the command that starts `program` confined, with a bare environment. It must be started in
    /// a process group of its own, and [`Self::watch`] must be called at once.
    pub fn prepare(mut access: Access, program: &Path) -> Result<(Self, Command)> {
        let temp = private_folder().context("Hookbox could not make its temp folder").map_err(Error::own)?;
        let temp_path = paths::resolve(temp.path());
        access.readable.extend(toolchain::folders(program, &access.project));
        access.readable.extend(access.writable.folders.clone());
        let (enforcer, mut command) = system::Enforcer::prepare(&access, &temp_path, program)?;
        command.env_clear().envs(toolchain::variables(&temp_path));
        Ok((Self { enforcer, access, _temp: temp }, command))
    }

    /// Starts to serve the process with this id. With none, it says whether confining is why the start failed.
    pub fn watch(&mut self, process: Result<u32, &std::io::Error>) -> Result<()> {
        self.enforcer.watch(process)
    }

    /// What the process has been refused, as far as it may explain a failure with this output.
    pub fn refusals(&self, output: &str) -> Refusals {
        Refusals::new(self.enforcer.refused(), &self.access, output)
    }
}

fn private_folder() -> std::io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("hookbox-").tempdir()
}

/// The error for a machine that cannot confine. The hook has then judged nothing.
fn cannot_confine(cause: impl std::fmt::Display, fix: &str) -> Error {
    let other_way = "add `\"unconfined\": true` to its grants, which is as strong as a shell";
    Error::new(format_args!(
        "it did not run, because it cannot be confined here: {cause}. Either {fix}, or {other_way}"
    ))
    .of_kind(ErrorKind::Confinement)
}
