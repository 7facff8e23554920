//! The files that the user's and the system's hooks run. No approval pins them, so whoever can
//! change one can switch its hook off.

use crate::policy::Policy;
use crate::settings::module::Source;
use crate::settings::{Hook, Layer};
use crate::trust::named_files::{self, SCRIPT_ENDINGS};
use hookbox_common::paths;
use std::path::{Path, PathBuf};

/// The resolved files. `project` and `home` are resolved.
pub(super) fn find(policy: &Policy, project: &Path, home: &Path) -> Vec<PathBuf> {
    let is_the_users = |hook: &&Hook| matches!(hook.origin.layer, Layer::System | Layer::User | Layer::Config);
    let mut files = Vec::new();
    for hook in policy.hooks.iter().filter(is_the_users) {
        if hook.is_wasm() {
            files.extend(module_file(hook));
        }
        if !hook.is_wasm() || hook.entry().grants().unconfined {
            files.extend(scripts(hook, project, home));
        }
    }
    files.sort();
    files.dedup();
    files.iter().map(|file| paths::resolve_near(file, home)).collect()
}

/// The scripts among the files that a command names. Editing the others, such as a `package.json`
/// that it looks at, is ordinary work.
fn scripts(hook: &Hook, project: &Path, home: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    // Each search finds only what is below its root, and relative names start in the project.
    for root in [project, home.ancestors().last().unwrap_or(home)] {
        files.extend(named_files::find(hook.entry(), root).iter().map(|name| root.join(name)));
    }
    files.retain(|file| file.extension().is_none_or(|ending| SCRIPT_ENDINGS.iter().any(|script| ending == *script)));
    files
}

fn module_file(hook: &Hook) -> Option<PathBuf> {
    match Source::of(hook) {
        Ok(Source::File(file)) => Some(file),
        _ => None,
    }
}
