//! Copies Hookbox out of an npm or Python package.
//!
//! Such a package's folder goes with a cleared cache, `npm ci`, a new version of Node or a new virtual
//! environment, and the agents would then refuse every tool.

use crate::disk;
use anyhow::{Context, Result};
use hookbox_engine::store::Dirs;
use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};

/// The large one comes first, so that the small one never lacks it.
const EXECUTABLES: [&str; 2] = ["hookbox-full", "hookbox"];

/// Whether the executable at this resolved path lies in such a package.
pub(super) fn holds(program: &Path) -> bool {
    let is_in_environment = program.ancestors().nth(2).is_some_and(|folder| folder.join("pyvenv.cfg").exists());
    is_in_environment || program.iter().any(|part| part == "node_modules" || part == "site-packages")
}

/// Where the copy of the small executable goes.
pub(super) fn copy_path() -> PathBuf {
    hookbox_common::paths::resolve(&Dirs::executables()).join(format!("hookbox{EXE_SUFFIX}"))
}

/// Each executable of the package whose copy is missing or differs, with the place of that copy.
pub(super) fn outdated(program: &Path) -> Vec<(PathBuf, PathBuf)> {
    let names = EXECUTABLES.map(|name| format!("{name}{EXE_SUFFIX}"));
    let pairs = names.iter().map(|name| (program.with_file_name(name), copy_path().with_file_name(name)));
    pairs.filter(|(original, copy)| fs::read(original).ok() != fs::read(copy).ok()).collect()
}

/// Each copy is replaced in one step, since agents may be running it.
pub(super) fn copy_out(program: &Path) -> Result<()> {
    for (original, copy) in outdated(program) {
        let replace = || -> std::io::Result<()> {
            let folder = copy.parent().unwrap_or(&copy);
            fs::create_dir_all(folder)?;
            let draft = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
            fs::copy(&original, &draft)?;
            Ok(draft.persist(&copy)?)
        };
        replace().with_context(|| disk::cannot_write(&copy))?;
    }
    Ok(())
}
