//! Which branch is checked out, read from `.git`.

use super::repository::{SIZE_LIMIT, path_in};
use crate::{Context, Result, bail, files};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// A repository that keeps its refs in tables has this in place of its real `HEAD`.
const HEAD_OF_REFTABLE: &str = "ref: refs/heads/.invalid";

/// The checkout that git would work on in some folder. A submodule has its own.
#[derive(Debug, Clone)]
pub struct Head {
    /// The checkout's top folder.
    pub root: PathBuf,
    /// It is absent if `HEAD` is detached.
    pub branch: Option<String>,
    /// Whether the repository keeps its refs in tables, and not in files.
    pub uses_reftable: bool,
}

impl Head {
    /// Looks at and above the resolved `path`.
    pub fn around(path: &Path) -> Result<Option<Self>> {
        for root in path.ancestors() {
            let marker = root.join(".git");
            let git_folder = match marker.metadata() {
                Ok(metadata) if metadata.is_dir() => marker,
                Ok(_) => path_in(&marker, "gitdir:").unwrap_or(marker),
                Err(_) => continue,
            };
            let file = git_folder.join("HEAD");
            match files::read(&file, SIZE_LIMIT) {
                // Git too passes over what is no repository.
                Err(fault) if matches!(fault.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
                read => {
                    let head = read.context(format_args!("cannot read {}", file.display()))?;
                    return Self::new(root, &git_folder, String::from_utf8_lossy(&head).trim()).map(Some);
                }
            }
        }
        Ok(None)
    }

    fn new(root: &Path, git_folder: &Path, head: &str) -> Result<Self> {
        let uses_reftable = head == HEAD_OF_REFTABLE;
        let reference = if uses_reftable {
            head_in_reftable(git_folder)?
        } else {
            head.strip_prefix("ref:").map(|name| name.trim().to_owned())
        };
        let branch = reference.and_then(|name| Some(name.strip_prefix("refs/heads/")?.to_owned()));
        Ok(Self { root: root.into(), branch, uses_reftable })
    }
}

/// Only git itself reads that format. Looking one ref up starts no program that a config can name.
fn head_in_reftable(git_folder: &Path) -> Result<Option<String>> {
    let mut git = Command::new("git");
    git.arg("--no-pager")
        .arg("--git-dir")
        .arg(git_folder)
        .args(["symbolic-ref", "--quiet", "HEAD"])
        .stdin(Stdio::null());
    let output =
        git.output().context("this repository keeps its refs in a reftable, and git, which reads that, did not run")?;
    match output.status.code() {
        Some(0) => Ok(Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())),
        Some(1) => Ok(None),
        _ => bail!("git could not read the reftable in {}; it needs version 2.45 or later", git_folder.display()),
    }
}
