//! The files that the user's and the system's hooks run. No approval pins them, so whoever can
//! change one can switch its hook off.

use crate::paths;
use crate::settings::module::Source;
use crate::settings::{Hook, Layer, Policy};
use std::path::{Path, PathBuf};

/// The resolved files. `home` is resolved.
pub(super) fn find(policy: &Policy, home: &Path) -> Vec<PathBuf> {
    let is_the_users = |hook: &&Hook| matches!(hook.origin.layer, Layer::System | Layer::User | Layer::Config);
    let mut files = Vec::new();
    for hook in policy.hooks.iter().filter(is_the_users) {
        if hook.is_wasm() {
            files.extend(module_file(hook));
        }
    }
    files.sort();
    files.dedup();
    files.iter().map(|file| paths::resolve_near(file, home)).collect()
}

fn module_file(hook: &Hook) -> Option<PathBuf> {
    match Source::of(hook) {
        Ok(Source::File(file)) => Some(file),
        _ => None,
    }
}
