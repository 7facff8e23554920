use super::{repository, with};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

/// Builds one of the workspace's plugins from source, and returns its path.
pub(crate) fn guest(package: &str) -> PathBuf {
    static BUILT: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let target_dir = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("plugins");
    let mut built = BUILT.lock().unwrap();
    if built.insert(package.into()) {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--quiet", "--profile", "plugin", "--target", "wasm32-wasip2", "--package", package]);
        assert!(cargo.arg("--target-dir").arg(&target_dir).current_dir(repository("")).status().unwrap().success());
    }
    target_dir.join(format!("wasm32-wasip2/plugin/{}.wasm", package.replace('-', "_")))
}

/// A wasm hook that answers as its script says. See `tests/guests/puppet`.
///
/// The script travels in the hook's config, so each distinct one is compiled once.
pub(crate) fn puppet(script: Value) -> Value {
    json!({"type": "wasm", "module": guest("puppet"), "config": script})
}

/// A puppet that holds every grant for outcomes.
pub(crate) fn mighty_puppet(script: Value) -> Value {
    with(
        puppet(script),
        json!({"grants": {"approve": true, "modifyInput": true, "modifyOutput": true, "context": true}}),
    )
}
